// A note on disk for each agent that is running, so that a daemon that follows a crash does not run a second beside it.
// Notes are not synced: whatever loses one also ends its agent.
import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { makePrivateDir, PRIVATE_FILE } from "../system/private-files.ts";
import type { ProcessIdentity } from "./host.ts";
import { endGroup, holdsWithin, isRunning, monotonicMs } from "./processes.ts";

interface Note extends ProcessIdentity {
  readonly resource: string;
  /** On the monotonic clock. */
  readonly deadlineMs: number;
}

export class Notes {
  readonly #dir: string;
  readonly #inherited = new Set<Note>();

  constructor(dir: string) {
    this.#dir = dir;
    makePrivateDir(dir);
    for (const name of readdirSync(dir)) {
      const note = parseNote(readFileSync(join(dir, name), "utf8"));
      if (note !== undefined && isRunning(note)) this.#inherited.add(note);
      else rmSync(join(dir, name));
    }
  }

  write(note: Note): void {
    writeFileSync(this.#pathOf(note), JSON.stringify(note), { mode: PRIVATE_FILE });
  }

  remove(agent: ProcessIdentity): void {
    try {
      rmSync(this.#pathOf(agent));
    } catch {
      // A note whose process is gone means nothing, and the next daemon clears it away.
    }
  }

  survivors(): string[] {
    return [...new Set([...this.#inherited].filter(isRunning).map((note) => note.resource))];
  }

  async outwait(resource: string): Promise<void> {
    for (const note of this.#inherited) {
      if (note.resource !== resource) continue;
      const isGone = (): boolean => !isRunning(note);
      if (!(await holdsWithin(note.deadlineMs - monotonicMs(), isGone))) {
        await endGroup(note.pid);
        await holdsWithin(Infinity, isGone);
      }
      this.#inherited.delete(note);
      this.remove(note);
    }
  }

  #pathOf({ pid, startTicks }: ProcessIdentity): string {
    return join(this.#dir, `${String(pid)}-${String(startTicks)}`);
  }
}

/** Undefined for a note that a crash cut short. Its agent was never let through the gate. */
function parseNote(text: string): Note | undefined {
  try {
    const { resource, pid, startTicks, deadlineMs } = JSON.parse(text) as Partial<Note>;
    if (resource === undefined || startTicks === undefined || deadlineMs === undefined) return undefined;
    return pid !== undefined && pid > 1 ? { resource, pid, startTicks, deadlineMs } : undefined;
  } catch {
    return undefined;
  }
}
