import { setImmediate as nextTurn } from "node:timers/promises";

const SLICE_MS = 300;

/**
 * Lets callers through in order, and gives the event loop a turn before each slice of time. A launch holds up the thread
 * until the child has started. That would keep back the messages just written, such as a controller's orders to the
 * others, and a hundred in a row on a busy machine would keep a node from answering at all.
 */
export class Turnstile {
  #last = Promise.resolve();
  #slice: { readonly endsAtMs: number } | undefined;

  /** The caller must do its work as soon as this resolves, without awaiting anything first. */
  pass(): Promise<void> {
    this.#last = this.#last.then(async () => {
      if (this.#slice && performance.now() < this.#slice.endsAtMs) return;
      await nextTurn();
      this.#slice = { endsAtMs: performance.now() + SLICE_MS };
      setImmediate(() => (this.#slice = undefined));
    });
    return this.#last;
  }
}
