import { existsSync, readdirSync, rmSync } from "node:fs";
import { constants } from "node:os";
import { join } from "node:path";
import { SystoleError } from "../client/errors.ts";
import { writeIdentity, type Identity } from "../daemon/founding.ts";
import { eraseNode, MEMBERSHIP } from "../daemon/retirement.ts";
import { makePrivateDir } from "../system/private-files.ts";
import { exclusively, identityIfSound, isOccupied } from "./premises.ts";

/** What a lock, or a daemon that fails as it starts, leaves in the directory. */
const TRACES = ["daemon.lock", "daemon.pid", "console.log", "systole.log", "run"];
const INTERRUPTIONS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

/** A directory that a node is being founded in. It remembers how it was found. */
export class Plot {
  readonly dir: string;
  /** Undefined if there was no directory. */
  readonly #found: readonly string[] | undefined;
  readonly #formerIdentity: Identity | undefined;
  #holdsFormerNode: boolean;

  constructor(dir: string) {
    this.dir = dir;
    this.#found = existsSync(dir) ? readdirSync(dir) : undefined;
    this.#formerIdentity = identityIfSound(dir);
    this.#holdsFormerNode = isOccupied(dir);
    checkOwnership(dir, this.#found ?? []);
    makePrivateDir(dir);
  }

  get holdsFormerNode(): boolean {
    return this.#holdsFormerNode;
  }

  /** Runs `work` under the lock, and abandons the plot if that fails or is interrupted. */
  async build(work: () => Promise<void>): Promise<void> {
    const interrupt = (signal: NodeJS.Signals): void => {
      void this.abandon().finally(() => process.exit(128 + constants.signals[signal]));
    };
    await exclusively(this.dir, async () => {
      for (const signal of INTERRUPTIONS) process.on(signal, interrupt);
      try {
        if (!this.#holdsFormerNode) await this.clear();
        await work();
      } catch (error) {
        await this.abandon();
        throw error;
      } finally {
        for (const signal of INTERRUPTIONS) process.off(signal, interrupt);
      }
    });
  }

  async clear(): Promise<void> {
    this.#holdsFormerNode = false;
    await eraseNode(this.dir);
  }

  /** Removes what a failed attempt has made. A former node stays, unless it was cleared away. */
  async abandon(): Promise<void> {
    if (this.#holdsFormerNode) return;
    await eraseNode(this.dir);
    // Without this mark, a daemon would found a cluster of its own here.
    if (this.#formerIdentity?.dismissed) writeIdentity(this.dir, this.#formerIdentity);
    const found = this.#found;
    const made = found ? TRACES.filter((name) => !found.includes(name)) : ["."];
    for (const name of made) rmSync(join(this.dir, name), { recursive: true, force: true });
  }
}

/** A mistaken --dir, such as /var/lib, may well hold a `redis` that is somebody else's. */
function checkOwnership(dir: string, found: readonly string[]): void {
  if (["daemon.lock", "node.json"].some((name) => found.includes(name))) return;
  const stranger = MEMBERSHIP.find((name) => found.includes(name));
  if (stranger === undefined) return;
  throw new SystoleError(
    "exists",
    `${dir} holds "${stranger}", which no node has made. Move it, or use another --dir.`,
  );
}
