// One action of one fence device: its delay, and its retries.
import type { FenceCall } from "../cib/definition.ts";
import type { FenceStep } from "../cib/fencing.ts";
import type { AgentResult } from "../cib/status.ts";
import type { Revision } from "../cluster/revision.ts";

const RETRY_PAUSE_MS = 1000;
/** The code of an agent that ran and failed. One that is missing, or was refused its input, would only be so again. */
const PLAIN_FAILURE = 1;

/** One run of a fence agent. Its result counts only for the verdict that it was launched for. */
export interface Shot {
  readonly call: FenceCall;
  readonly verdict: Revision;
  readonly why: string;
}

export type Warrant = Omit<Shot, "call">;

export class FenceJob {
  readonly step: FenceStep;
  readonly #warrant: Warrant;
  #dueAt: number;
  #triesLeft: number;
  #timeLeftMs: number;
  #launchedAt = 0;
  #shot: Shot | undefined;

  constructor(step: FenceStep, warrant: Warrant, now: number) {
    this.step = step;
    this.#warrant = warrant;
    this.#dueAt = now + delayMs(step, warrant.verdict);
    this.#triesLeft = step.tries;
    this.#timeLeftMs = step.call.timeoutMs;
  }

  /** The run that is in flight. */
  get shot(): Shot | undefined {
    return this.#shot;
  }

  get dueAt(): number {
    return this.#shot ? Infinity : this.#dueAt;
  }

  fire(now: number): Shot {
    this.#triesLeft -= 1;
    this.#launchedAt = now;
    this.#shot = { ...this.#warrant, call: { ...this.step.call, timeoutMs: this.#timeLeftMs } };
    return this.#shot;
  }

  /** Tells whether the job is over. If not, it falls due again. */
  landed({ ending, rc }: AgentResult, now: number): boolean {
    this.#shot = undefined;
    this.#dueAt = now + RETRY_PAUSE_MS;
    this.#timeLeftMs -= Math.ceil(this.#dueAt - this.#launchedAt);
    return ending !== "exited" || rc !== PLAIN_FAILURE || this.#triesLeft === 0 || this.#timeLeftMs <= 0;
  }
}

/** The controller draws no random numbers, so that every history can be replayed. A hash of the verdict serves as one. */
function delayMs({ call, leastDelayMs, mostDelayMs }: FenceStep, { era, serial }: Revision): number {
  let hash = 0;
  for (const character of `${era} ${serial} ${call.target} ${call.device.id}`) {
    hash = Math.imul(hash ^ character.charCodeAt(0), 0x9e3779b1);
    hash ^= hash >>> 15;
  }
  return leastDelayMs + Math.round(((hash >>> 0) / 2 ** 32) * (mostDelayMs - leastDelayMs));
}
