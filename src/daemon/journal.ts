import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { Instance } from "../executor/instance.ts";
import type { KeptAttributes } from "../node/attribute-table.ts";
import { decode, decodeIfSound, encode, NewerFormatError } from "../store/format.ts";
import { messageOf } from "../system/errors.ts";
import { makePrivateDir, replacePrivateFile } from "../system/private-files.ts";

type Log = Readonly<Record<"warn" | "error", (message: string) => unknown>>;

/**
 * What may be running on this node, its fail counts and its transient attributes, for the next daemon to adopt: one
 * file for each resource, and one for the attributes. It is never synced, as a power cut ends all that it describes.
 */
export class Journal {
  readonly #dir: string;
  readonly #attributesPath: string;
  readonly #log: Log;

  constructor(runDir: string, log: Log) {
    this.#dir = join(runDir, "journal");
    this.#attributesPath = join(runDir, "attributes.json");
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

  readAttributes(): KeptAttributes | undefined {
    const path = this.#attributesPath;
    if (!existsSync(path)) return undefined;
    const kept = decodeIfSound(readFileSync(path, "utf8"), path) as KeptAttributes | undefined;
    if (!kept) this.#log.warn(`${path} is damaged and is ignored. The agents will set their attributes again.`);
    return kept;
  }

  writeAttributes(kept: KeptAttributes): void {
    try {
      replacePrivateFile(this.#attributesPath, encode(kept), { flush: false });
    } catch (error) {
      this.#log.error(`The node's attributes cannot be noted: ${messageOf(error)}`);
    }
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
