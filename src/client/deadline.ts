import { formatDuration } from "../cib/values.ts";

/** The moment at which a call gives up (G6). The steps of one command share one. */
export class Deadline {
  readonly #timeoutMs: number;
  readonly #startedAt = performance.now();

  constructor(timeoutMs: number) {
    this.#timeoutMs = timeoutMs;
  }

  get remainingMs(): number {
    return Math.max(0, this.#timeoutMs - (performance.now() - this.#startedAt));
  }

  get passed(): boolean {
    return this.remainingMs === 0;
  }

  /** One that passes when that fraction of the remaining time has. */
  share(fraction: number): Deadline {
    return new Deadline(fraction * this.remainingMs);
  }

  /** The opening of a message, such as "Timed out after 30s". */
  get timedOut(): string {
    return `Timed out after ${formatDuration(this.#timeoutMs)}`;
  }
}
