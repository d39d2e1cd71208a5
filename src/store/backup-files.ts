// Backups on disk. They hold passwords, so only their owner may read them.
import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { commitPrivateFile, makePrivateDir } from "../system/private-files.ts";
import { type Backup, parseBackup, printBackup, type Unusable } from "./backup.ts";

const NAME = /^\d{8}T\d{6}Z-v(\d+)-(scheduled|manual)\.json$/;

export type Occasion = "scheduled" | "manual";

export interface BackupFile {
  readonly path: string;
  /** As its name has it. */
  readonly version: number;
  readonly occasion: Occasion;
}

/** Such as `20270109T030000Z-v12-scheduled.json`. Names sort by age. */
export function backupName({ takenAt, version }: Backup, occasion: Occasion): string {
  return `${takenAt.replace(/[-:]|\.\d+/g, "")}-v${version}-${occasion}.json`;
}

/** What `DIR/backups` holds, oldest first. Files of other names are somebody else's. */
export async function backupsIn(dir: string): Promise<BackupFile[]> {
  const folder = folderOf(dir);
  return (await namesIn(folder)).flatMap((name) => {
    const [, version, occasion] = NAME.exec(name) ?? [];
    return occasion ? { path: join(folder, name), version: Number(version), occasion: occasion as Occasion } : [];
  });
}

/** Sorted, and none if there is no such folder. */
export async function namesIn(folder: string): Promise<string[]> {
  try {
    return (await readdir(folder)).sort();
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ENOENT") return [];
    throw error;
  }
}

export async function readBackupFile(path: string): Promise<Backup | Unusable> {
  return readFile(path, "utf8").then(parseBackup, (error: unknown) => ({
    fault: "damaged",
    cause: `it cannot be read (${(error as NodeJS.ErrnoException).code ?? "unknown error"})`,
  }));
}

/** Puts it into `DIR/backups`, and gives its path. */
export async function shelveBackup(dir: string, backup: Backup, occasion: Occasion): Promise<string> {
  const path = join(folderOf(dir), backupName(backup, occasion));
  makePrivateDir(folderOf(dir));
  await writeBackupFile(path, backup);
  return path;
}

/** Whatever happens meanwhile, `path` holds what it held or the whole backup. */
export async function writeBackupFile(path: string, backup: Backup): Promise<void> {
  await commitPrivateFile(path, printBackup(backup));
}

function folderOf(dir: string): string {
  return join(dir, "backups");
}
