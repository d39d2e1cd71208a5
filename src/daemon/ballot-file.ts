// A node's vote and ledger on its disk. Safety rests on this file, so it is synced, replaced whole, and checked.
import { createHash } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { open, rename, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Ballot } from "../cluster/voter.ts";
import { decode, encode, NewerFormatError } from "../store/format.ts";
import { DaemonError, messageOf } from "./errors.ts";

export function ballotPath(dir: string): string {
  return join(dir, "ledger.json");
}

export function hasBallot(dir: string): boolean {
  return existsSync(ballotPath(dir));
}

export function ballotText(ballot: Ballot): string {
  return `${encode({ checksum: checksumOf(ballot), ballot })}\n`;
}

export function loadBallot(dir: string): Ballot {
  const path = ballotPath(dir);
  try {
    const { checksum, ballot } = decode(readFileSync(path, "utf8"), path) as { checksum: string; ballot: Ballot };
    if (checksum !== checksumOf(ballot)) throw new Error("its checksum does not match");
    return ballot;
  } catch (error) {
    if (error instanceof NewerFormatError) throw new DaemonError(error.message);
    const cause = error instanceof SyntaxError ? "it is not valid JSON" : messageOf(error);
    throw new DaemonError(
      `${path} cannot be read: ${cause}. Without it this node does not know what it has voted for, and must not take part. ` +
        "Mend the disk, or found the cluster again in an empty directory.",
    );
  }
}

export async function saveBallot(dir: string, ballot: Ballot): Promise<void> {
  const path = ballotPath(dir);
  await writeFile(`${path}.new`, ballotText(ballot), { mode: 0o600, flush: true });
  await rename(`${path}.new`, path);
  const directory = await open(dir, "r");
  try {
    await directory.sync();
  } finally {
    await directory.close();
  }
}

function checksumOf(ballot: Ballot): string {
  return createHash("sha256").update(JSON.stringify(ballot)).digest("hex");
}
