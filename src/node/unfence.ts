import { unfenceStepsFor, type FenceStep } from "../cib/fencing.ts";
import { clusterSettings } from "../cib/settings.ts";
import type { AgentResult } from "../cib/status.ts";
import type { Board } from "../cluster/board.ts";
import type { Hearing } from "../cluster/hearing.ts";
import { isSame, NO_REVISION, type Revision } from "../cluster/revision.ts";
import { ownMember } from "../cluster/seats.ts";
import { isCommitted } from "../cluster/tally.ts";
import { markOf, validWarrantOf, type UnfenceResult } from "../cluster/unfencing.ts";
import type { Ballot } from "../cluster/voter.ts";
import type { Shot } from "../controller/fencer.ts";

/** A node's part in its own unfencing: for each warrant, it switches its devices on once, one after the other. */
export class Unfence {
  readonly #name: string;
  readonly #board: Board;
  readonly #hearing: Hearing;
  readonly #launch: (shot: Shot) => void;
  #attempt: UnfenceResult = { warrant: NO_REVISION, devices: [] };
  #inFlight: { readonly shot: Shot; readonly step: FenceStep } | undefined;
  #result: UnfenceResult | undefined;

  constructor(name: string, board: Board, hearing: Hearing, launch: (shot: Shot) => void) {
    this.#name = name;
    this.#board = board;
    this.#hearing = hearing;
    this.#launch = launch;
  }

  /** Of the latest attempt that has ended. */
  get result(): UnfenceResult | undefined {
    return this.#result;
  }

  /** It launches nothing without quorum or once it knows of a verdict, so the controller can tell when all is quiet. */
  advance(ballot: Ballot, now: number): void {
    const [self, { ledger, incarnation }] = [ownMember(ballot, this.#name), ballot];
    if (self?.standing.state !== "up" || self.standing.incarnation !== incarnation) return;
    const warrant = validWarrantOf(self);
    if (!warrant || this.#inFlight || this.#hasEnded(warrant)) return;
    const { configuration } = ledger.edition;
    const { quorumTimeoutMs } = clusterSettings(configuration);
    if (!isCommitted(ledger, this.#board) || !this.#hearing.hasQuorum(quorumTimeoutMs, now)) return;

    if (!isSame(warrant, this.#attempt.warrant)) this.#attempt = { warrant, devices: self.unfencing?.devices ?? [] };
    const steps = unfenceStepsFor(configuration, self.name);
    const step = steps.find((each) => !this.#attempt.devices.includes(markOf(each)));
    if (!step) {
      this.#result = { warrant, devices: steps.map(markOf) };
      return;
    }
    this.#inFlight = { step, shot: { call: step.call, verdict: warrant, why: "it is to be unfenced" } };
    this.#launch(this.#inFlight.shot);
  }

  fenced(shot: Shot, { rc, exitReason = `exit code ${rc}` }: AgentResult): void {
    if (this.#inFlight?.shot !== shot) return;
    const { step } = this.#inFlight;
    this.#inFlight = undefined;
    if (rc === 0) this.#attempt = { ...this.#attempt, devices: [...this.#attempt.devices, markOf(step)] };
    else this.#result = { ...this.#attempt, error: `${step.call.device.id}: ${exitReason}` };
  }

  #hasEnded(warrant: Revision): boolean {
    return this.#result !== undefined && isSame(this.#result.warrant, warrant);
  }
}
