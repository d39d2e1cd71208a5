import { setTimeout as sleep } from "node:timers/promises";
import type { ServerLog } from "../servers/lifecycle.ts";
import { hasCode, messageOf } from "../system/errors.ts";

const CALM_PAUSE_MS = 1000;
const FIRST_PAUSE_MS = 25;
const LONGEST_BACKOFF_MS = 5000;

/** Repeats a round of the store's upkeep, one at a time: soon while it leaves work, and ever later while it fails. */
export class Rounds {
  readonly #round: () => Promise<boolean>;
  readonly #log: ServerLog;
  #pause = new AbortController();
  #running: Promise<void> | undefined;
  #isStopped = false;
  #complaint: string | undefined;

  /** `round` gives true if it has left nothing to do. */
  constructor(round: () => Promise<boolean>, log: ServerLog) {
    this.#round = round;
    this.#log = log;
  }

  /** Resolves when the first round has ended. */
  async start(): Promise<void> {
    await new Promise<void>((resolve) => {
      this.#running = this.#run(resolve);
    });
  }

  /** The next round begins as soon as it can. */
  hurry(): void {
    this.#pause.abort();
  }

  async stop(): Promise<void> {
    this.#isStopped = true;
    this.hurry();
    await this.#running;
  }

  async #run(onRoundEnded: () => void): Promise<void> {
    let pauseMs = FIRST_PAUSE_MS;
    while (!this.#isStopped) {
      if (this.#pause.signal.aborted) [this.#pause, pauseMs] = [new AbortController(), FIRST_PAUSE_MS];
      const outcome = await this.#attempt();
      onRoundEnded();
      pauseMs = Math.min(pauseMs, outcome === "failed" ? LONGEST_BACKOFF_MS : CALM_PAUSE_MS);
      const { signal } = this.#pause;
      await sleep(outcome === "done" ? CALM_PAUSE_MS : pauseMs, undefined, { signal }).catch(() => undefined);
      pauseMs = outcome === "done" ? FIRST_PAUSE_MS : 2 * pauseMs;
    }
  }

  /** The node goes on whatever becomes of its servers, as the store has others. Each trouble is logged once. */
  async #attempt(): Promise<"done" | "unfinished" | "failed"> {
    try {
      if (!(await this.#round())) return "unfinished";
      if (this.#complaint !== undefined) this.#log.info("This node's part of the store works again.");
      this.#complaint = undefined;
      return "done";
    } catch (error) {
      const complaint = hasCode(error, "ENOSPC") ? "the disk is full" : messageOf(error).replace(/\.$/, "");
      if (complaint !== this.#complaint)
        this.#log.warn(`This node's part of the store fails: ${complaint}. Trying again.`);
      this.#complaint = complaint;
      return "failed";
    }
  }
}
