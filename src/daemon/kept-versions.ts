import { readFile, rm } from "node:fs/promises";
import { join } from "node:path";
import { clusterSettings } from "../cib/settings.ts";
import type { Edition } from "../cluster/ledger.ts";
import type { Notice } from "../cluster/messages.ts";
import { namesIn } from "../store/backup-files.ts";
import { StoreError } from "../store/caller.ts";
import { decodeIfSound, encode } from "../store/format.ts";
import type { NodeStore } from "../store/node-store.ts";
import { messageOf } from "../system/errors.ts";
import { commitPrivateFile, makePrivateDir } from "../system/private-files.ts";
import type { Log } from "./log.ts";

const NAME = /^(\d+)\.json$/;

/**
 * The committed versions of the configuration that this node has seen, in `DIR/versions`. It puts back those that the
 * store has lost, so that a rollback outlasts a wipe. What fails here is only logged.
 */
export class KeptVersions {
  readonly #folder: string;
  readonly #store: NodeStore;
  readonly #log: Log;
  readonly #unwritten = new Set<Edition>();
  #current: Edition | undefined;
  #work = Promise.resolve();
  #isDue = false;
  #hasComplained = false;

  constructor(dir: string, store: NodeStore, log: Log) {
    this.#folder = join(dir, "versions");
    this.#store = store;
    this.#log = log;
  }

  /** The same version comes again when the controller finds that the store has lost it. */
  overhear({ slot, body }: Notice): void {
    if (slot !== "edition") return;
    const edition = body as Edition;
    if (edition.version > (this.#current?.version ?? 0)) {
      this.#current = edition;
      this.#unwritten.add(edition);
    }
    this.tend();
  }

  /** Brings the folder and the store up to date, after any such work that is under way. */
  tend(): void {
    if (this.#isDue) return;
    this.#isDue = true;
    this.#work = this.#work.then(async () => {
      this.#isDue = false;
      if (this.#current) await this.#tend(this.#current).catch(this.#complain);
    });
  }

  async close(): Promise<void> {
    await this.#work;
  }

  async #tend(current: Edition): Promise<void> {
    const oldest = current.version - clusterSettings(current.configuration).historyLimit + 1;
    for (const edition of this.#unwritten) if (edition.version < oldest) this.#unwritten.delete(edition);
    const onDisk = (await namesIn(this.#folder)).flatMap((name) => NAME.exec(name)?.slice(1).map(Number) ?? []);
    for (const version of onDisk) if (version < oldest) await rm(this.#pathOf(version), { force: true });

    for (const edition of this.#unwritten) {
      makePrivateDir(this.#folder);
      await commitPrivateFile(this.#pathOf(edition.version), encode(edition));
      this.#unwritten.delete(edition);
    }
    await this.#putBack(onDisk.filter((version) => version >= oldest && version < current.version));
    this.#hasComplained = false;
  }

  async #putBack(versions: readonly number[]): Promise<void> {
    const inStore = new Set(await this.#store.keptVersions());
    for (const version of versions.filter((candidate) => !inStore.has(candidate))) {
      const path = this.#pathOf(version);
      const edition = decodeIfSound(await readFile(path, "utf8"), path) as Edition | undefined;
      if (edition?.version === version) await this.#store.keepEdition(edition);
    }
  }

  readonly #complain = (error: unknown): void => {
    if (error instanceof StoreError || this.#hasComplained) return;
    this.#hasComplained = true;
    this.#log.warn(`Versions of the configuration cannot be kept in ${this.#folder}: ${messageOf(error)}`);
  };

  #pathOf(version: number): string {
    return join(this.#folder, `${version}.json`);
  }
}
