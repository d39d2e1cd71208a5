// Empties the directory of a node that is no longer a member.
import { rmSync } from "node:fs";
import { join } from "node:path";
import { removeCredentials } from "../servers/credentials.ts";
import { disband } from "../servers/steward.ts";
import { ballotPath } from "./ballot-file.ts";
import { identityPath, writeIdentity, type Identity } from "./founding.ts";
import { tokensHome } from "./token-files.ts";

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
  removeCredentials(dir);
  for (const path of [tokensHome(dir), join(dir, "versions"), join(dir, "store.json"), ballotPath(dir)]) {
    rmSync(path, { recursive: true, force: true });
  }
}
