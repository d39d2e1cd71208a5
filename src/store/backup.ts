// A backup: one version of the configuration, as JSON that says what it is and shows any damage.
import { createHash } from "node:crypto";
import type { Edition } from "../cluster/ledger.ts";
import { decode, encode, NewerFormatError } from "./format.ts";

const KIND = "systole-backup";

export interface Backup {
  /** The id of the cluster that it was taken from. */
  readonly cluster: string;
  readonly version: number;
  /** Who made that version, and when. Times are in ISO 8601. */
  readonly who: string;
  readonly at: string;
  readonly takenAt: string;
  /** Anyone can compute a checksum, so its shape is for the reader to check. */
  readonly configuration: unknown;
}

export interface Unusable {
  readonly fault: "damaged" | "newer" | "not-a-backup";
  /** Completes "The file cannot be restored: …". It never quotes the text. */
  readonly cause: string;
}

export function backupOf(cluster: string, { version, who, at, configuration }: Edition, now: Date): Backup {
  return { cluster, version, who, at: new Date(at).toISOString(), takenAt: now.toISOString(), configuration };
}

/** One field to a line. Indenting the configuration could take it past the size of file that systole reads. */
export function printBackup(backup: Backup): string {
  const { configuration, ...header } = backup;
  const stamped = JSON.parse(encode({ kind: KIND, ...header, checksum: checksumOf(backup) })) as object;
  const lines = Object.entries({ ...stamped, configuration }).map(
    ([name, value]) => `  "${name}": ${JSON.stringify(value)}`,
  );
  return `{\n${lines.join(",\n")}\n}\n`;
}

export function parseBackup(given: string): Backup | Unusable {
  const text = given.trim();
  if (text === "") return { fault: "damaged", cause: "it is empty" };
  if (!text.includes(`"${KIND}"`)) return { fault: "not-a-backup", cause: "it is not a backup" };
  try {
    const { kind, checksum, ...backup } = decode(text, "it") as Backup & { kind?: unknown; checksum?: unknown };
    if (kind !== KIND) return { fault: "not-a-backup", cause: "it is not a backup" };
    if (checksum === checksumOf(backup) && hasHeader(backup)) return backup;
    return { fault: "damaged", cause: "its checksum does not match, so it was damaged or edited" };
  } catch (error) {
    if (error instanceof NewerFormatError) return { fault: "newer", cause: error.message };
    return { fault: "damaged", cause: "it is cut short or damaged" };
  }
}

function hasHeader({ cluster, version, who, at, takenAt }: Backup): boolean {
  const areTexts = [cluster, who, at, takenAt].every((field) => typeof field === "string");
  return areTexts && Number.isInteger(version) && !Number.isNaN(Date.parse(takenAt));
}

/** Of the values, not of the text: other line ends or indentation do no harm. */
function checksumOf({ cluster, version, who, at, takenAt, configuration }: Backup): string {
  const values = JSON.stringify([cluster, version, who, at, takenAt, configuration]);
  return `sha256:${createHash("sha256").update(values).digest("hex")}`;
}
