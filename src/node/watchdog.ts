import type { Hearing } from "../cluster/hearing.ts";
import { isShunned, type Member, type WatchdogTerms } from "../cluster/ledger.ts";
import type { Configuration } from "../cib/configuration.ts";
import { wantedTerms } from "../cluster/watchdog-terms.ts";

const FEEDS_PER_TIMEOUT = 5;

export type WatchdogEffect =
  /** The first of these opens the device, and is answered with a `watchdog` event. So is each that follows a failure. */
  { readonly type: "feed"; readonly terms: WatchdogTerms } | { readonly type: "disarm" };

/** Decides when the watchdog is fed. A node that has armed it goes on living only for as long as it has quorum. */
export class Watchdog {
  readonly #hearing: Hearing;
  readonly #emit: (effect: WatchdogEffect) => void;
  /** They outlast a change of the configuration and a restart of the daemon, since the controller counts on them. */
  #terms: WatchdogTerms | undefined;
  /** Whether this daemon or an earlier one may have set the device counting. */
  #mayBeCounting: boolean;
  #isArmed = false;
  #error: string | undefined;
  #dueAt = -Infinity;
  #wakeAt = Infinity;

  constructor(inherited: WatchdogTerms | undefined, hearing: Hearing, emit: (effect: WatchdogEffect) => void) {
    this.#terms = inherited;
    this.#mayBeCounting = inherited !== undefined;
    this.#hearing = hearing;
    this.#emit = emit;
  }

  /** What the node may tell the controller that it keeps to. */
  get armedWith(): WatchdogTerms | undefined {
    return this.#isArmed ? this.#terms : undefined;
  }

  get error(): string | undefined {
    return this.#error;
  }

  get wakeAt(): number {
    return this.#wakeAt;
  }

  advance(self: Member | undefined, configuration: Configuration, now: number): void {
    this.#wakeAt = Infinity;
    if (!self || self.witness) return;
    const terms = this.#terms ?? wantedTerms(configuration, self.name);
    if (!terms) this.#error = undefined;
    // Its own vote may be what commits a verdict, so it cannot wait for the others' echoes to cease.
    if (!terms || isShunned(self) || !this.#hearing.hasQuorum(terms.quorumTimeoutMs, now)) return;
    if (now >= this.#dueAt) {
      this.#terms = terms;
      this.#dueAt = now + terms.timeoutMs / FEEDS_PER_TIMEOUT;
      this.#emit({ type: "feed", terms });
    }
    this.#wakeAt = this.#dueAt;
  }

  /** The device has been opened, or has failed. Terms that never took hold give way to mended ones. */
  answered(error: string | undefined): void {
    this.#error = error;
    this.#isArmed = error === undefined;
    this.#mayBeCounting ||= this.#isArmed;
    if (!this.#mayBeCounting) this.#terms = undefined;
  }

  /** For a node that is exiting, and on whose reset nothing can come to depend. */
  disarm(): void {
    if (this.#terms) this.#emit({ type: "disarm" });
  }
}
