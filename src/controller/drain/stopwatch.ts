// The times of one drain, on this controller's monotonic clock. Wall clocks differ and jump, so none is read.
import type { Drain } from "../../cluster/drains.ts";
import type { Passage } from "./departures.ts";

/** How long a resource must have been stuck before it is tried again, or given up. */
const RETRY_PAUSE_MS = 2000;

/** The time spent is written down this often in a timeout, which bounds what a change of controller adds to it. */
const CHECKPOINTS = 10;
const SHORTEST_CHECKPOINT_MS = 5000;

type Stage = "releasing" | "starting" | "stuck";

export class Stopwatch {
  readonly #options: Drain["options"];
  readonly #startedAt: number;
  #checkpointAt: number;
  /** For each resource, when each stage that it is in runs out. A new controller begins these anew. */
  #deadlines = new Map<string, Partial<Record<Stage, number>>>();

  constructor({ options, spentMs = 0 }: Drain, now: number) {
    this.#options = options;
    this.#startedAt = now - spentMs;
    this.#checkpointAt = now + this.#checkpointMs;
  }

  get timeoutAt(): number {
    return this.#startedAt + this.#options.timeoutMs;
  }

  /** What is forced out still gets the time to release its volumes, and to start. */
  get endAt(): number {
    const { force, detachTimeoutMs, reattachTimeoutMs } = this.#options;
    return this.timeoutAt + (force ? detachTimeoutMs + reattachTimeoutMs : 0);
  }

  get #checkpointMs(): number {
    return Math.max(this.#options.timeoutMs / CHECKPOINTS, SHORTEST_CHECKPOINT_MS);
  }

  isCheckpointDue(now: number): boolean {
    return now >= this.#checkpointAt;
  }

  /** Gives the time spent, for the ledger. */
  checkpoint(now: number): number {
    this.#checkpointAt = now + this.#checkpointMs;
    return Math.floor(now - this.#startedAt);
  }

  follow(passages: readonly Passage[], hasOwnVolume: (resource: string) => boolean, now: number): void {
    const { detachTimeoutMs, reattachTimeoutMs } = this.#options;
    this.#deadlines = new Map(
      passages.map(({ resource, step, isStuck, isEarly }) => {
        const known = this.#deadlines.get(resource);
        const timed = hasOwnVolume(resource) && !isEarly ? step : undefined;
        const deadlines = {
          releasing: timed === "releasing" ? (known?.releasing ?? now + detachTimeoutMs) : undefined,
          starting: timed === "starting" ? (known?.starting ?? now + reattachTimeoutMs) : undefined,
          stuck: isStuck ? (known?.stuck ?? now + RETRY_PAUSE_MS) : undefined,
        };
        return [resource, deadlines];
      }),
    );
  }

  hasRunOut(resource: string, stage: Stage, now: number): boolean {
    return now >= (this.#deadlines.get(resource)?.[stage] ?? Infinity);
  }

  noteRetry(resource: string): void {
    this.#deadlines.set(resource, { ...this.#deadlines.get(resource), stuck: undefined });
  }

  wakeAt(now: number): number {
    const stages = [...this.#deadlines.values()].flatMap(({ releasing, starting, stuck }) => [
      releasing,
      starting,
      stuck,
    ]);
    return [this.timeoutAt, this.endAt, this.#checkpointAt, ...stages].reduce(
      (earliest: number, at) => (at !== undefined && at > now ? Math.min(earliest, at) : earliest),
      Infinity,
    );
  }
}
