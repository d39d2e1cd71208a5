import type { Instant } from "../cluster/time.ts";
import type { NodeEffect, NodeEvent } from "../node/events.ts";
import type { Node } from "../node/node.ts";
import { monotonicMs } from "../runtime/processes.ts";

const LONGEST_TIMER_MS = 60_000;

export interface LoopListeners {
  readonly onEffects: (effects: readonly NodeEffect[]) => void;
  readonly onCrash: (error: unknown) => void;
}

/** A node's clock: it dates the node's events, and advances the node after them and whenever it asks to be woken. */
export class Loop {
  readonly #node: Node;
  readonly #listeners: LoopListeners;
  #timer: NodeJS.Timeout | undefined;
  #timerAt = Infinity;
  #isAdvanceDue = false;
  #isStopped = false;

  constructor(node: Node, listeners: LoopListeners) {
    this.#node = node;
    this.#listeners = listeners;
  }

  get isStopped(): boolean {
    return this.#isStopped;
  }

  readonly handle = (event: NodeEvent): void => {
    this.#guard(() => {
      this.#node.handle(event, instant());
    });
    this.wake();
  };

  /** Events that arrive together are decided on together. */
  readonly wake = (): void => {
    if (this.#isAdvanceDue) return;
    this.#isAdvanceDue = true;
    setImmediate(() => {
      this.#isAdvanceDue = false;
      this.#guard(this.#advance);
    });
  };

  stop(): void {
    this.#isStopped = true;
    clearTimeout(this.#timer);
  }

  readonly #advance = (): void => {
    this.#listeners.onEffects(this.#node.advance(instant()));
    this.#setTimer(this.#node.wakeAt);
  };

  /** After a broken invariant the node's state means nothing, so it is not asked again. */
  #guard(step: () => void): void {
    if (this.#isStopped) return;
    try {
      step();
    } catch (error) {
      this.stop();
      this.#listeners.onCrash(error);
    }
  }

  /** A timer that is early costs one idle `advance`, which is cheaper than moving it at every heartbeat. */
  #setTimer(wakeAt: number): void {
    if (wakeAt >= this.#timerAt) return;
    clearTimeout(this.#timer);
    this.#timerAt = wakeAt;
    const ring = (): void => {
      this.#timerAt = Infinity;
      this.wake();
    };
    this.#timer = setTimeout(ring, Math.min(Math.max(1, wakeAt - monotonicMs()), LONGEST_TIMER_MS));
  }
}

export function instant(): Instant {
  return { now: monotonicMs(), wall: Date.now() };
}
