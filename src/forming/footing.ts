// The address and the ports that a node takes on its machine.
import { SystoleError } from "../client/errors.ts";
import type { Site } from "../cluster/ledger.ts";
import { SYSTEM_DIR } from "../daemon/founding.ts";
import { findRedisServer } from "../servers/command.ts";
import { claimPort, MACHINE_POOL, obstacleToListening } from "../servers/ports.ts";
import { claimSite } from "../servers/site.ts";
import type { Endpoint } from "../store/sentinel-set.ts";

/** The machine's own node has the same ports everywhere, so that one firewall rule fits all. */
const SYSTEM_PORTS = { joinPort: 7390, storePort: 7391, sentinelPort: 7392 };

export interface Placement {
  readonly address?: string;
  readonly joinPort?: number;
  readonly storePort?: number;
  readonly sentinelPort?: number;
}

export interface Footing {
  readonly door: Endpoint;
  /** Absent with the operator's own store. */
  readonly site?: Site;
}

/** A port that is left undefined is drawn. */
export function portsFor(dir: string, wanted: Placement): Placement {
  const usual: Placement = dir === SYSTEM_DIR ? SYSTEM_PORTS : {};
  const { joinPort = usual.joinPort, storePort = usual.storePort, sentinelPort = usual.sentinelPort } = wanted;
  const ports = [joinPort, storePort, sentinelPort].filter((port) => port !== undefined);
  if (new Set(ports).size === ports.length) return { joinPort, storePort, sentinelPort };
  throw new SystoleError("usage", `The door, the store and its Sentinel each need a port of their own.`);
}

export async function claimFooting(dir: string, host: string, wanted: Placement, ownsStore: boolean): Promise<Footing> {
  if (!ownsStore && (wanted.storePort ?? wanted.sentinelPort) !== undefined) {
    throw new SystoleError("usage", "The store is your own, so leave out --store-port and --sentinel-port.");
  }
  const ports = portsFor(dir, wanted);
  if (!ownsStore) return { door: await claimDoor(dir, host, ports.joinPort) };
  findRedisServer();
  const site = await claimSite(dir, host, ports);
  return { site, door: await claimDoor(dir, site.host, ports.joinPort) };
}

async function claimDoor(dir: string, host: string, port: number | undefined): Promise<Endpoint> {
  if ((await obstacleToListening(0, host)) !== undefined) {
    throw new SystoleError("failed", `${JSON.stringify(host)} is not an address of this machine. Check --address.`);
  }
  if (port === undefined) return { host, port: await claimPort(dir, MACHINE_POOL, host) };
  const obstacle = await obstacleToListening(port, host);
  if (obstacle === undefined) return { host, port };
  throw new SystoleError("failed", `Port ${port} on ${host} cannot be used (${obstacle}). Choose another --join-port.`);
}
