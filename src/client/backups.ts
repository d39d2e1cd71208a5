// Taking, listing and reading backups of the configuration.
import { existsSync, realpathSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import type { Source } from "../formats/source.ts";
import {
  type BackupFile,
  backupName,
  backupsIn,
  namesIn,
  readBackupFile,
  shelveBackup,
  writeBackupFile,
} from "../store/backup-files.ts";
import { type Backup, backupOf, parseBackup, printBackup } from "../store/backup.ts";
import { messageOf } from "../system/errors.ts";
import type { Client } from "./client.ts";
import { SystoleError } from "./errors.ts";

export { printBackup };

const CAUSES = new Map([
  ["ENOENT", "there is no such directory"],
  ["ENOTDIR", "a part of the path is not a directory"],
  ["EACCES", "permission denied"],
  ["EROFS", "the file system is read-only"],
  ["ENOSPC", "the disk is full"],
]);

const REMEDIES = {
  damaged: '. Try another copy: "systole configure backup --list" shows those on this machine.',
  "not-a-backup": '. For crm text or JSON, use "systole configure load replace".',
  newer: "",
};

/** A sound file has its header, and any other a `problem`. */
export type ListedBackup = BackupFile & (Omit<Backup, "configuration"> | { readonly problem: string });

export async function takeBackup(client: Client): Promise<Backup> {
  return backupOf(client.cluster, await client.configuration(), new Date());
}

/** Writes to a file, into a directory, or without a target into `DIR/backups`. Gives the file's path. */
export async function saveBackup(backup: Backup, dir: string, target?: string): Promise<string> {
  try {
    if (target === undefined) return await shelveBackup(dir, backup, "manual");
    const path = fileFor(backup, target);
    await writeBackupFile(path, backup);
    return path;
  } catch (error) {
    throw new SystoleError("failed", `Cannot write the backup to ${target ?? dir}: ${causeOf(error)}.`);
  }
}

/** The file is replaced by a rename, which must not hit a link or a device. */
function fileFor(backup: Backup, target: string): string {
  const found = target.endsWith("/") ? statSync(target) : statSync(target, { throwIfNoEntry: false });
  if (found === undefined) return resolve(target);
  if (found.isDirectory()) return resolve(target, backupName(backup, "manual"));
  if (found.isFile()) return realpathSync(target);
  throw new Error('it is not a regular file. For standard output, use "-"');
}

/** Those of a node's directory, or of a local cluster and its nodes, oldest first in each. It needs no cluster. */
export async function listBackups(dir: string): Promise<ListedBackup[]> {
  const listed: ListedBackup[] = [];
  try {
    const nodes = (await namesIn(dir)).filter((name) => existsSync(join(dir, name, "node.json")));
    for (const place of [dir, ...nodes.map((name) => join(dir, name))]) {
      for (const file of await backupsIn(place)) listed.push(await inspect(file));
    }
  } catch (error) {
    throw new SystoleError("failed", `Cannot list the backups in ${dir}: ${causeOf(error)}.`);
  }
  return listed;
}

async function inspect(file: BackupFile): Promise<ListedBackup> {
  const found = await readBackupFile(file.path);
  if ("fault" in found) return { ...file, problem: found.cause };
  const { cluster, version, who, at, takenAt } = found;
  return { ...file, cluster, version, who, at, takenAt };
}

export function readBackup({ name, text }: Source): Backup {
  const found = parseBackup(text);
  if (!("fault" in found)) return found;
  const message = `Cannot restore ${name}: ${found.cause}${REMEDIES[found.fault]} Nothing was changed.`;
  throw new SystoleError("unreadable", message);
}

function causeOf(error: unknown): string {
  return CAUSES.get((error as NodeJS.ErrnoException).code ?? "") ?? messageOf(error);
}
