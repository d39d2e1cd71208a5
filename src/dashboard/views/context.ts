import { createContext } from "preact";
import { useContext } from "preact/hooks";
import type { Action, Role, Status } from "../../web/schemas.ts";
import type { Api } from "../live/api.ts";
import type { Subject } from "../model/attention.ts";
import type { Feed } from "../model/feed.ts";

/** What every view may ask for, once a status has come. */
export interface Cluster extends Feed {
  readonly status: Status;
  readonly api: Api;
  readonly role: Role;
  /** Opens its details. */
  readonly inspect: (subject: Subject) => void;
  /** Opens its plan. */
  readonly propose: (action: Action) => void;
}

export const ClusterContext = createContext<Cluster | undefined>(undefined);

export function useCluster(): Cluster {
  const cluster = useContext(ClusterContext);
  if (!cluster) throw new Error("This view needs a ClusterContext.");
  return cluster;
}
