import { rm } from "node:fs/promises";
import { clusterSettings } from "../cib/settings.ts";
import type { Edition } from "../cluster/ledger.ts";
import type { Notice } from "../cluster/messages.ts";
import { type BackupFile, backupsIn, readBackupFile, shelveBackup } from "../store/backup-files.ts";
import { type Backup, backupOf } from "../store/backup.ts";
import { messageOf } from "../system/errors.ts";
import { CronAlarm } from "./cron-alarm.ts";
import type { Home } from "./home.ts";
import type { Log } from "./log.ts";

/** Backs up the last committed configuration on its own `backup-schedule`. What fails here is only logged. */
export class Archivist {
  readonly #home: Home;
  readonly #log: Log;
  readonly #alarm = new CronAlarm(() => this.#ring());
  #edition: Edition | undefined;
  #work: Promise<void> | undefined;
  #isClosed = false;

  constructor(home: Home, log: Log) {
    this.#home = home;
    this.#log = log;
  }

  /** The node's own ledger may hold an edit that never commits. The `edition` slot holds only those that have. */
  overhear({ slot, body }: Notice): void {
    if (slot !== "edition" || this.#isClosed) return;
    const edition = body as Edition;
    if (this.#edition && edition.version <= this.#edition.version) return;
    this.#edition = edition;
    try {
      this.#alarm.set(clusterSettings(edition.configuration).backupSchedule);
    } catch (error) {
      this.#log.error(`Backups cannot be scheduled: ${messageOf(error)}`);
    }
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    this.#alarm.set("off");
    await this.#work;
  }

  #ring(): void {
    if (!this.#edition) return;
    this.#work ??= this.#backUp(this.#edition)
      .catch((error: unknown) => void this.#log.error(`The scheduled backup failed: ${messageOf(error)}`))
      .finally(() => (this.#work = undefined));
  }

  /** Old files go only once the current version is safe, and never that one, whatever the clock has done. */
  async #backUp(edition: Edition): Promise<void> {
    const { dir, address } = this.#home;
    const backup = backupOf(address.cluster, edition, new Date());
    const files = (await backupsIn(dir)).filter(({ occasion }) => occasion === "scheduled");
    let current = await findCopy(backup, files);
    if (current === undefined) {
      current = await shelveBackup(dir, backup, "scheduled");
      this.#log.info(`configuration ${edition.version} is backed up in ${current}`);
    }
    const others = files.filter(({ path }) => path !== current).reverse();
    const { backupLimit } = clusterSettings(edition.configuration);
    for (const { path } of others.slice(backupLimit - 1)) await rm(path, { force: true });
  }
}

/** The file is read, so that one which has been damaged does not count. */
async function findCopy(backup: Backup, files: readonly BackupFile[]): Promise<string | undefined> {
  const path = files.findLast(({ version }) => version === backup.version)?.path;
  if (path === undefined) return undefined;
  const found = await readBackupFile(path);
  return !("fault" in found) && found.cluster === backup.cluster && found.at === backup.at ? path : undefined;
}
