import { createHash } from "node:crypto";
import { readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Instance } from "../executor/instance.ts";
import { decodeIfSound, encode } from "../store/format.ts";
import { messageOf } from "../system/errors.ts";
import { commitPrivateFile, makePrivateDir } from "../system/private-files.ts";
import type { Log } from "./log.ts";

/** The controller repeats a warning as soon as it has failed. */
const FAILURE_PAUSE_MS = 1000;

/**
 * The resources that a live migration may bring to this node, one file for each. Unlike the journal they are synced and
 * outlast a reboot, since the source may set out after it.
 */
export class MigrationWarnings {
  readonly #dir: string;
  readonly #log: Log;

  constructor(nodeDir: string, log: Log) {
    this.#dir = join(nodeDir, "arrivals");
    this.#log = log;
    makePrivateDir(this.#dir);
  }

  read(): Instance[] {
    const paths = readdirSync(this.#dir).flatMap((name) => (name.endsWith(".json") ? join(this.#dir, name) : []));
    return paths.flatMap((path) => {
      const warning = decodeIfSound(readFileSync(path, "utf8"), path) as Instance | undefined;
      if (!warning) this.#log.warn(`${path} is damaged and is ignored. "systole resource refresh" finds what arrives.`);
      return warning ?? [];
    });
  }

  /** Says whether it is synced. Never rejects. */
  async note(resource: string, warning: Instance): Promise<boolean> {
    try {
      await commitPrivateFile(this.#pathOf(resource), encode(warning));
      return true;
    } catch (error) {
      this.#log.error(`${resource} cannot migrate here until that can be noted: ${messageOf(error)}`);
      await sleep(FAILURE_PAUSE_MS);
      return false;
    }
  }

  /** It is not synced: a warning that comes back costs only a probe. */
  erase(resource: string): void {
    try {
      rmSync(this.#pathOf(resource), { force: true });
    } catch (error) {
      this.#log.error(`The note that ${resource} may migrate here cannot be erased: ${messageOf(error)}`);
    }
  }

  #pathOf(resource: string): string {
    return join(this.#dir, `${createHash("sha256").update(resource).digest("hex").slice(0, 32)}.json`);
  }
}
