// A node's directory, as the commands that form a cluster find it and take it over.
import { existsSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { NodeName } from "../cib/configuration.ts";
import { SystoleError } from "../client/errors.ts";
import { hasBallot } from "../daemon/ballot-file.ts";
import { readIdentity, type Identity } from "../daemon/founding.ts";
import { lockDirectory } from "../daemon/presence.ts";
import { dismissalOf } from "../daemon/retirement.ts";
import { readAddress, type StoreAddress } from "../store/address.ts";

export interface Resident extends Identity {
  readonly dir: string;
  readonly address: StoreAddress;
}

/** The member whose directory this is. */
export function openNode(dir: string): Resident {
  refuseLocalCluster(dir);
  const [identity, address] = [readIdentity(dir), readAddress(dir)];
  if (identity?.dismissed) throw new SystoleError("invalid", dismissalOf(identity));
  if (identity && address) return { ...identity, dir, address };
  const remedy = 'Run "systole cluster init" or "systole cluster join", or name its directory with --dir.';
  throw new SystoleError("unreachable", `There is no node in ${dir}. ${remedy}`);
}

/** Whether it holds a member, or what is left of one whose files were damaged. */
export function isOccupied(dir: string): boolean {
  refuseLocalCluster(dir);
  const identity = identityIfSound(dir);
  return identity ? !identity.dismissed : hasBallot(dir);
}

export function identityIfSound(dir: string): Identity | undefined {
  try {
    return readIdentity(dir);
  } catch {
    return undefined;
  }
}

function refuseLocalCluster(dir: string): void {
  if (![dir, join(dir, "node1")].some((path) => existsSync(join(path, "machine")))) return;
  throw new SystoleError("usage", `${dir} belongs to a local cluster. Use "systole local", or another --dir.`);
}

export function chooseName(given = hostname().split(".")[0] ?? ""): string {
  if (NodeName.safeParse(given).success) return given;
  const remedy = 'Give a --name of letters, digits, ".", "-" and "_".';
  throw new SystoleError("usage", `${JSON.stringify(given)} cannot be a node's name. ${remedy}`);
}

/** Keeps daemons and other commands out while `work` runs. */
export async function exclusively<T>(dir: string, work: () => Promise<T>): Promise<T> {
  const unlock = lockDirectory(dir);
  if (unlock === undefined) {
    throw new SystoleError("exists", `A daemon or another command is at work in ${dir}. Run "systole cluster stop".`);
  }
  try {
    return await work();
  } finally {
    unlock();
  }
}
