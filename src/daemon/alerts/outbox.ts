import { setImmediate as nextTurn } from "node:timers/promises";
import type { Addressee } from "../../cib/alerts.ts";
import { messageOf } from "../../system/errors.ts";

/** docs/alerts.md states the same. */
const LIMITS = { waitingPerAddressee: 1000, atOnce: 16 };

/** Delivers within a bounded time, and rejects with the reason if it could not. */
export type Carrier<Dispatch> = (dispatch: Dispatch, addressee: Addressee) => Promise<void>;

interface Queue<Dispatch> {
  readonly waiting: (readonly [Dispatch, Addressee])[];
  dropped: number;
}

/** Each addressee gets its events one at a time and in order, so one that is slow holds up no other. */
export class Outbox<Dispatch> {
  readonly #carry: Carrier<Dispatch>;
  readonly #warn: (message: string) => void;
  /** Those that have an event waiting or on its way. */
  readonly #queues = new Map<string, Queue<Dispatch>>();
  /** The keys of those that wait for a worker, longest first. */
  readonly #ready: string[] = [];
  readonly #workers = new Set<Promise<void>>();

  constructor(carry: Carrier<Dispatch>, warn: (message: string) => void) {
    this.#carry = carry;
    this.#warn = warn;
  }

  get waiting(): number {
    return [...this.#queues.values()].reduce((sum, { waiting }) => sum + waiting.length, 0);
  }

  post(dispatch: Dispatch, addressee: Addressee): void {
    const key = `${addressee.alert} ${addressee.recipient ?? ""}`;
    const queue = this.#queues.get(key);
    if (!queue) {
      this.#queues.set(key, { waiting: [[dispatch, addressee]], dropped: 0 });
      this.#ready.push(key);
      if (this.#workers.size < LIMITS.atOnce) this.#hire();
    } else if (queue.waiting.push([dispatch, addressee]) > LIMITS.waitingPerAddressee) {
      queue.waiting.shift();
      if (queue.dropped++ === 0) this.#warn(`${nameOf(addressee)} does not keep up, so its oldest events are dropped`);
    }
  }

  /** Forgets what waits for those that are no longer to get anything. */
  withdraw(isUnwanted: (addressee: Addressee) => boolean): void {
    for (const { waiting } of this.#queues.values()) if (waiting[0] && isUnwanted(waiting[0][1])) waiting.length = 0;
  }

  async emptied(): Promise<void> {
    await Promise.all(this.#workers);
  }

  #hire(): void {
    const worker = this.#work(() => this.#workers.delete(worker));
    this.#workers.add(worker);
  }

  async #work(onDone: () => void): Promise<void> {
    // Launching takes a while, and whatever caused the event goes first.
    await nextTurn();
    for (let key = this.#ready.shift(); key !== undefined; key = this.#ready.shift()) {
      const queue = this.#queues.get(key);
      const next = queue?.waiting.shift();
      if (next) await this.#deliver(...next);
      if (queue?.waiting.length) this.#ready.push(key);
      else this.#queues.delete(key);
      if (next && queue?.dropped && queue.waiting.length === 0) {
        this.#warn(`${nameOf(next[1])} has caught up, and missed ${queue.dropped} events`);
      }
      await nextTurn();
    }
    onDone();
  }

  async #deliver(dispatch: Dispatch, addressee: Addressee): Promise<void> {
    try {
      await this.#carry(dispatch, addressee);
    } catch (error) {
      this.#warn(`${nameOf(addressee)} failed: ${messageOf(error)}`);
    }
  }
}

export function nameOf({ alert, recipient, position }: Addressee): string {
  return recipient === undefined ? `alert ${alert}` : `alert ${alert} to recipient ${position + 1}`;
}
