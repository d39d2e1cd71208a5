import type { Index, Notice, Slot } from "../cluster/messages.ts";
import { isNewer, type Revision } from "../cluster/revision.ts";

/**
 * Fetches slots one batch at a time. A large message is asked for again at each heartbeat while it is on its way, and
 * a burst of votes one by one: here the first comes once, and the others together.
 */
export class Fetcher {
  readonly #fetch: (slots: readonly Slot[]) => Promise<Notice[]>;
  readonly #wanted = new Map<Slot, Revision>();
  #latest: Promise<unknown> = Promise.resolve();

  constructor(fetch: (slots: readonly Slot[]) => Promise<Notice[]>) {
    this.#fetch = fetch;
  }

  /** What it does not give has come with an earlier call, or that call has failed. */
  get(revisions: Index): Promise<Notice[]> {
    for (const [slot, revision] of revisions) {
      const known = this.#wanted.get(slot);
      if (!known || isNewer(revision, known)) this.#wanted.set(slot, revision);
    }
    const batch = this.#latest.then(() => this.#fetchWanted());
    this.#latest = batch.catch(() => undefined);
    return batch;
  }

  async #fetchWanted(): Promise<Notice[]> {
    const slots = [...this.#wanted.keys()];
    this.#wanted.clear();
    const notices = slots.length === 0 ? [] : await this.#fetch(slots);
    for (const { slot, revision } of notices) {
      if (!isNewer(this.#wanted.get(slot) ?? revision, revision)) this.#wanted.delete(slot);
    }
    return notices;
  }
}
