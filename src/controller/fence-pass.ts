// One pass through the ways to fence a node. Every device of a level must succeed; if one fails, the next level is tried.
import type { FenceMethod } from "../cib/fencing.ts";
import type { AgentResult } from "../cib/status.ts";
import { FenceJob, type Warrant } from "./fence-job.ts";

export type Outcome = { readonly confirmed: FenceMethod } | { readonly error: string };

export class FencePass {
  readonly methods: readonly FenceMethod[];
  readonly #warrant: Warrant;
  readonly #failures: string[] = [];
  #job: FenceJob | undefined;

  constructor(methods: readonly FenceMethod[], warrant: Warrant, now: number) {
    this.methods = methods;
    this.#warrant = warrant;
    this.#takeUp(0, now);
  }

  /** Undefined once the pass is over. */
  get job(): FenceJob | undefined {
    return this.#job;
  }

  /** Takes the result of its job's shot, and gives the outcome if that ends the pass. */
  landed(result: AgentResult, now: number): Outcome | undefined {
    const [job, method] = [this.#job, this.#method];
    if (!method || !job?.landed(result, now)) return undefined;
    if (result.rc === 0) {
      this.#takeUp(method.cuts.indexOf(job.step) + 1, now);
      return this.#job ? undefined : { confirmed: method };
    }
    // What the level has switched off stays off. An "on" that landed late could undo half of the next try unnoticed.
    const { level, device } = job.step.call;
    const reason = result.exitReason ?? `exit code ${result.rc}`;
    this.#failures.push(`${level === undefined ? "" : `level ${level}, `}${device.id}: ${reason}`);
    this.#takeUp(0, now);
    return this.#job ? undefined : { error: this.#failures.join("; ") };
  }

  /** The first that has not failed. */
  get #method(): FenceMethod | undefined {
    return this.methods[this.#failures.length];
  }

  #takeUp(position: number, now: number): void {
    const step = this.#method?.cuts[position];
    this.#job = step && new FenceJob(step, this.#warrant, now);
  }
}
