// Empties the directory of a node that is no longer a member.
import { rmSync } from "node:fs";
import { join } from "node:path";
import { disband } from "../servers/steward.ts";
import { identityPath, writeIdentity, type Identity } from "./founding.ts";

/** What a directory holds only for as long as its node is a member. The ledger is last, as it marks a former node. */
export const MEMBERSHIP = [
  "credentials",
  "tokens",
  "web-tokens",
  "web.json",
  "versions",
  "arrivals",
  "redis",
  "sentinel",
  "store.json",
  "ledger.json",
];

export function dismissalOf({ name }: Identity): string {
  return `${name} has been removed from its cluster. To make this machine a member again, run "systole cluster join".`;
}

/** The mark comes first, and stays: a daemon that found the directory empty would found a cluster of its own. */
export async function retireNode(dir: string, { name, ownsStore }: Identity): Promise<void> {
  writeIdentity(dir, { name, ownsStore, dismissed: true });
  await eraseMembership(dir);
}

/** Logs and backups stay, and so does the note of what may be running. */
export async function eraseNode(dir: string): Promise<void> {
  await eraseMembership(dir);
  rmSync(identityPath(dir), { force: true });
}

async function eraseMembership(dir: string): Promise<void> {
  await disband(dir);
  for (const name of MEMBERSHIP) rmSync(join(dir, name), { recursive: true, force: true });
}
