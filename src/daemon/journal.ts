import { createHash } from "node:crypto";
import { readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { Instance } from "../executor/instance.ts";
import { decode, encode, NewerFormatError } from "../store/format.ts";
import { messageOf } from "../system/errors.ts";
import { makePrivateDir, replacePrivateFile } from "../system/private-files.ts";
import type { Log } from "./log.ts";

/**
 * What may be running on this node, and its fail counts, for the next daemon to adopt: one file for each resource.
 * It is never synced, because a power cut ends all that it describes.
 */
export class Journal {
  readonly #dir: string;
  readonly #log: Log;

  constructor(runDir: string, log: Log) {
    this.#dir = join(runDir, "journal");
    this.#log = log;
    makePrivateDir(this.#dir);
  }

  read(): Instance[] {
    const paths = readdirSync(this.#dir).flatMap((name) => (name.endsWith(".json") ? join(this.#dir, name) : []));
    return paths.flatMap((path) => {
      try {
        return decode(readFileSync(path, "utf8"), path) as Instance;
      } catch (error) {
        if (error instanceof NewerFormatError) throw error;
        this.#log.warn(`${path} is damaged and is ignored. The probes will find what runs.`);
        return [];
      }
    });
  }

  /** A full disk must not keep a resource from being stopped, so a failure here is only logged. */
  write(resource: string, instance: Instance | undefined): void {
    const path = join(this.#dir, `${createHash("sha256").update(resource).digest("hex").slice(0, 32)}.json`);
    try {
      if (instance) replacePrivateFile(path, encode(instance), { flush: false });
      else rmSync(path, { force: true });
    } catch (error) {
      this.#log.error(`The state of ${resource} cannot be noted: ${messageOf(error)}`);
    }
  }
}
