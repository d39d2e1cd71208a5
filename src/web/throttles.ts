// Bounds on how often and how much at once. Nothing queues: what is over a bound is refused.
import { Refusal } from "./refusal.ts";

/** A token bucket. */
export class Rate {
  readonly #perSecond: number;
  readonly #burst: number;
  #left: number;
  #filledAt = 0;

  constructor(perSecond: number, burst: number) {
    this.#perSecond = perSecond;
    this.#burst = this.#left = burst;
  }

  take(nowMs = performance.now()): void {
    this.#left = Math.min(this.#burst, this.#left + ((nowMs - this.#filledAt) * this.#perSecond) / 1000);
    this.#filledAt = nowMs;
    if (this.#left < 1) throw new Refusal("too-many", `The limit is ${this.#perSecond} requests a second. Slow down.`);
    this.#left--;
  }
}

/** So many at once for each holder. */
export class Places {
  readonly #what: string;
  readonly #count: number;
  readonly #taken = new Map<string, number>();

  constructor(what: string, count: number) {
    this.#what = what;
    this.#count = count;
  }

  /** Gives the way to give it back. */
  take(holder: string): () => void {
    const taken = (): number => this.#taken.get(holder) ?? 0;
    if (taken() >= this.#count) {
      throw new Refusal("too-many", `A token may have ${this.#count} ${this.#what} at once. Try again later.`);
    }
    this.#taken.set(holder, taken() + 1);
    return () => this.#taken.set(holder, taken() - 1);
  }

  async during<T>(holder: string, work: () => Promise<T>): Promise<T> {
    const giveBack = this.take(holder);
    try {
      return await work();
    } finally {
      giveBack();
    }
  }
}
