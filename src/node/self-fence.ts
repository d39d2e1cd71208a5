import type { Configuration } from "../cib/configuration.ts";
import { isCovered } from "../cib/fencing.ts";
import { clusterSettings } from "../cib/settings.ts";
import type { AgentResult } from "../cib/status.ts";
import type { Hearing } from "../cluster/hearing.ts";
import type { Member } from "../cluster/ledger.ts";
import { Fencer, type Shot } from "../controller/fencer.ts";

/** `no-quorum-policy=fence`: a node that has lost quorum turns its fence devices on itself, and never on another. */
export class SelfFence {
  readonly #hearing: Hearing;
  readonly #fencer: Fencer;
  /** One that has never had quorum has lost none, and would only reboot again and again. */
  #hadQuorum = false;
  #wakeAt = Infinity;

  constructor(hearing: Hearing, launch: (shot: Shot) => void) {
    this.#hearing = hearing;
    this.#fencer = new Fencer(launch);
  }

  get wakeAt(): number {
    return this.#wakeAt;
  }

  advance(self: Member | undefined, configuration: Configuration, now: number): void {
    const { noQuorumPolicy, quorumTimeoutMs, fencingEnabled } = clusterSettings(configuration);
    this.#wakeAt = Infinity;
    this.#hadQuorum ||= this.#hearing.hasQuorum(quorumTimeoutMs, now);
    const isWanted = fencingEnabled && (noQuorumPolicy === "fence" || noQuorumPolicy === "suicide");
    if (!self || self.witness || !isWanted || !this.#hadQuorum) return;
    if (now < this.#hearing.quorumLapsesAt(quorumTimeoutMs) || !isCovered(configuration, self.name)) {
      this.#fencer.forget(self.name);
      return;
    }
    this.#fencer.pursue({ ...self, why: `it lost quorum (no-quorum-policy=${noQuorumPolicy})` }, configuration, now);
    this.#wakeAt = this.#fencer.wakeAt(now);
  }

  fenced(shot: Shot, result: AgentResult, now: number): void {
    this.#fencer.landed(shot, result, now);
  }
}
