import type { Overview } from "../cluster/overview.ts";
import type { Replication } from "../store/client-store.ts";
import { formatEndpoint } from "../store/sentinel-set.ts";

export interface StoreStatus {
  /** The node that holds the primary. Absent for an operator's own store. */
  readonly primary?: string;
  /** The primary's, as `HOST:PORT`. */
  readonly address: string;
  /** How many other copies keep up with the primary. */
  readonly followers: number;
  /** How many copies there should be, with the primary. Absent for an operator's own store. */
  readonly copies?: number;
}

export function storeStatusOf({ primary, followers }: Replication, { nodes }: Overview): StoreStatus {
  const copies = nodes.filter(({ keepsStore }) => keepsStore).length;
  const holder = nodes.find(({ address, storePort }) => address === primary.host && storePort === primary.port);
  return { primary: holder?.name, address: formatEndpoint(primary), followers, copies: copies || undefined };
}
