// A node's vote and ledger on its disk. Safety rests on this file, so it is synced, replaced whole, and checked.
import { createHash } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Ballot } from "../cluster/voter.ts";
import { decode, encode, NewerFormatError, withField } from "../store/format.ts";
import { ledgerText } from "../store/ledger-text.ts";
import { messageOf } from "../system/errors.ts";
import { commitPrivateFile } from "../system/private-files.ts";
import { PermanentError } from "./errors.ts";

export function ballotPath(dir: string): string {
  return join(dir, "ledger.json");
}

export function hasBallot(dir: string): boolean {
  return existsSync(ballotPath(dir));
}

export function ballotText({ ledger, ...rest }: Ballot): string {
  const json = withField(JSON.stringify(rest), "ledger", ledgerText(ledger, JSON.stringify));
  return `${withField(encode({ checksum: checksumOf(json) }), "ballot", json)}\n`;
}

export function loadBallot(dir: string): Ballot {
  const path = ballotPath(dir);
  try {
    const { checksum, ballot } = decode(readFileSync(path, "utf8"), path) as { checksum: string; ballot: Ballot };
    if (checksum !== checksumOf(JSON.stringify(ballot))) throw new Error("its checksum does not match");
    return ballot;
  } catch (error) {
    if (error instanceof NewerFormatError) throw error;
    const cause = error instanceof SyntaxError ? "it is not valid JSON" : messageOf(error);
    throw new PermanentError(
      `${path} cannot be read: ${cause}. Without it this node does not know what it has voted for, and must not take part. ` +
        'Come back with "systole cluster join --replace". If most members are gone for good, ' +
        'run "systole cluster refound" on one whose ledger is sound. For a cluster of one, restore a backup into a new one.',
    );
  }
}

export async function saveBallot(dir: string, ballot: Ballot): Promise<void> {
  await commitPrivateFile(ballotPath(dir), ballotText(ballot));
}

function checksumOf(json: string): string {
  return createHash("sha256").update(json).digest("hex");
}
