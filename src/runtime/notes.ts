// A note on disk for each agent that is running, so that a daemon that follows a crash does not run a second beside it.
// Notes are not synced: whatever loses one also ends its agent.
import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { makePrivateDir, PRIVATE_FILE } from "../system/private-files.ts";
import type { ProcessIdentity } from "./host.ts";
import { endGroup, holdsWithin, isRunning, monotonicMs } from "./processes.ts";

interface Note extends ProcessIdentity {
  readonly resource: string;
  /** The node that a fence agent acts on. Such an agent is in no lane. */
  readonly target?: string;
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
    const inLanes = [...this.#inherited].filter((note) => note.target === undefined && isRunning(note));
    return [...new Set(inLanes.map((note) => note.resource))];
  }

  fenceTargets(): string[] {
    return [...new Set([...this.#inherited].filter(isRunning).flatMap((note) => note.target ?? []))];
  }

  outwait(resource: string): Promise<void> {
    return this.#outwaitEach((note) => note.target === undefined && note.resource === resource);
  }

  outwaitFence(target: string): Promise<void> {
    return this.#outwaitEach((note) => note.target === target);
  }

  async #outwaitEach(isMeant: (note: Note) => boolean): Promise<void> {
    for (const note of [...this.#inherited].filter(isMeant).sort((a, b) => a.deadlineMs - b.deadlineMs)) {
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
    const { resource, target, pid, startTicks, deadlineMs } = JSON.parse(text) as Partial<Note>;
    if (resource === undefined || startTicks === undefined || deadlineMs === undefined) return undefined;
    return pid !== undefined && pid > 1 ? { resource, target, pid, startTicks, deadlineMs } : undefined;
  } catch {
    return undefined;
  }
}
