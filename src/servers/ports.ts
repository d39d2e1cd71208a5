import { randomInt } from "node:crypto";
import { chmodSync, mkdirSync, readdirSync, rmSync, statSync, symlinkSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { hasCode } from "../system/errors.ts";
import { ServerError } from "./errors.ts";

export const LOOPBACK = "127.0.0.1";

export interface PortPool {
  readonly first: number;
  readonly last: number;
  /**
   * A stopped server's port looks free, so each port in use has a link here to the directory that owns it.
   * Making a link is atomic, and a claim lapses by itself when its directory is removed.
   */
  readonly claimsDir: string;
}

/** Below Kubernetes' node ports and the kernel's ephemeral range, where any outgoing connection could take ours. */
export const MACHINE_POOL: PortPool = { first: 20_000, last: 29_999, claimsDir: "/var/tmp/systole-ports" };

/** Picks a port that nothing listens on and no other directory owns, for as long as `owner` exists. */
export async function claimPort(owner: string, pool = MACHINE_POOL, host = LOOPBACK): Promise<number> {
  tidyClaims(pool.claimsDir);
  const size = pool.last - pool.first + 1;
  const offset = randomInt(size);
  for (let tried = 0; tried < size; tried++) {
    const port = pool.first + ((offset + tried) % size);
    if ((await isPortFree(port, host)) && claim(join(pool.claimsDir, String(port)), owner)) return port;
  }
  throw new ServerError(`No port from ${pool.first} to ${pool.last} is free on ${host} for redis-server.`);
}

async function isPortFree(port: number, host = LOOPBACK): Promise<boolean> {
  return (await obstacleToListening(port, host)) === undefined;
}

/** Such as `EADDRINUSE`, or `EADDRNOTAVAIL` if the address is not this machine's. */
export function obstacleToListening(port: number, host: string): Promise<string | undefined> {
  return new Promise((resolve) => {
    const server = createServer((socket) => socket.destroy());
    server.once("error", (error: NodeJS.ErrnoException) => resolve(error.code ?? error.message));
    server.listen({ host, port, exclusive: true }, () => server.close(() => resolve(undefined)));
  });
}

function claim(link: string, owner: string): boolean {
  try {
    symlinkSync(owner, link);
    return true;
  } catch (error) {
    // Where claims cannot be kept at all, as on a read-only system, a port that is free now has to do.
    return !hasCode(error, "EEXIST");
  }
}

/** Makes the directory if need be, open to all users as /var/tmp is, and drops the claims that have lapsed. */
function tidyClaims(claimsDir: string): void {
  ifPermitted(() => {
    if (mkdirSync(claimsDir, { recursive: true }) !== undefined) chmodSync(claimsDir, 0o1777);
    for (const port of readdirSync(claimsDir).filter((name) => /^\d+$/.test(name))) {
      const link = join(claimsDir, port);
      ifPermitted(() => {
        if (statSync(link, { throwIfNoEntry: false }) === undefined) rmSync(link);
      });
    }
  });
}

function ifPermitted(action: () => void): void {
  try {
    action();
  } catch {
    // Another user's claim is not ours to inspect or remove.
  }
}
