import type { Heartbeat } from "./messages.ts";
import { STUCK_MS } from "./time.ts";

/** What the main thread wants its heartbeats to say. */
export interface Pulse extends Pick<Heartbeat, "node" | "echoes" | "leads"> {
  readonly incarnation: number;
}

/** Makes heartbeats, on their own thread so that no plan delays one, but only while the main thread keeps answering. */
export class Pacer {
  #pulse: Pulse | undefined;
  #unansweredSince: number | undefined;

  update(pulse: Pulse): void {
    this.#pulse = pulse;
    this.#unansweredSince = undefined;
  }

  /** The main thread is about to be shown a sighting, which it answers with a pulse. */
  expectAnswer(now: number): void {
    this.#unansweredSince ??= now;
  }

  beat(now: number): Heartbeat | undefined {
    if (!this.#pulse || now - (this.#unansweredSince ?? now) >= STUCK_MS) return undefined;
    const { node, incarnation, echoes, leads } = this.#pulse;
    return { node, count: { era: incarnation, serial: Math.floor(now) }, echoes, leads };
  }
}
