// Where a node's copy of the store and its Sentinel listen.
import { lookup } from "node:dns/promises";
import { isIP, SocketAddress } from "node:net";
import { resolve } from "node:path";
import type { Site } from "../cluster/ledger.ts";
import type { Endpoint } from "../store/sentinel-set.ts";
import { makePrivateDir } from "../system/private-files.ts";
import { ServerError } from "./errors.ts";
import { claimPort, MACHINE_POOL, obstacleToListening } from "./ports.ts";

const WILDCARDS = ["0.0.0.0", "::"];

export interface WantedPorts {
  readonly storePort?: number;
  readonly sentinelPort?: number;
}

/**
 * Checks that this machine can listen at `host`, and picks the ports that are not given. A name is looked up once, here:
 * a Sentinel does nothing else while it waits for a name server.
 */
export async function claimSite(dir: string, host: string, ports: WantedPorts = {}): Promise<Site> {
  const address = await addressOf(host);
  if (ports.storePort !== undefined && ports.storePort === ports.sentinelPort) {
    throw new ServerError(`The store and its Sentinel cannot both have port ${ports.storePort}. Give each its own.`);
  }
  for (const port of [ports.storePort, ports.sentinelPort]) if (port !== undefined) await checkWanted(address, port);
  makePrivateDir(dir);
  const claim = (): Promise<number> => claimPort(resolve(dir), MACHINE_POOL, address);
  return {
    host: address,
    storePort: ports.storePort ?? (await claim()),
    sentinelPort: ports.sentinelPort ?? (await claim()),
  };
}

export function copyAt({ host, storePort }: Site): Endpoint {
  return { host, port: storePort };
}

export function sentinelAt({ host, sentinelPort }: Site): Endpoint {
  return { host, port: sentinelPort };
}

/** In the one spelling that Redis gives it too. */
async function addressOf(host: string): Promise<string> {
  const refuse = (cause: string): never => {
    throw new ServerError(
      `${JSON.stringify(host)} ${cause}. Give the address at which the other machines reach this one.`,
    );
  };
  const found = host === "" ? undefined : await lookup(host, { verbatim: false }).catch(() => undefined);
  if (!found) return refuse("is neither an address nor a name that can be looked up");
  const { address } = new SocketAddress({ address: found.address, family: found.family === 6 ? "ipv6" : "ipv4" });
  if (WILDCARDS.includes(address)) return refuse("stands for every address");
  if (!isIP(host) && host !== "localhost" && /^127\.|^::1$/.test(address)) {
    return refuse(`stands for ${address} here, which is loopback`);
  }
  if ((await obstacleToListening(0, address)) !== undefined) return refuse("is not an address of this machine");
  return address;
}

async function checkWanted(host: string, port: number): Promise<void> {
  if (!Number.isInteger(port) || port < 1 || port > 65_535) {
    throw new ServerError(`${port} is not a port. Give a number from 1 to 65535.`);
  }
  const obstacle = await obstacleToListening(port, host);
  if (obstacle === undefined) return;
  const cause = obstacle === "EADDRINUSE" ? "is in use" : `cannot be used (${obstacle})`;
  throw new ServerError(`Port ${port} on ${host} ${cause}. Free it, or choose another.`);
}
