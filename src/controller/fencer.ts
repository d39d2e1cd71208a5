import type { Configuration } from "../cib/configuration.ts";
import { fenceMethodsFor, type Cut } from "../cib/fencing.ts";
import { clusterSettings } from "../cib/settings.ts";
import type { AgentResult } from "../cib/status.ts";
import type { Member } from "../cluster/ledger.ts";
import { isSame, type Revision } from "../cluster/revision.ts";
import { FenceJob, type Shot } from "./fence-job.ts";
import { FencePass } from "./fence-pass.ts";
import { FenceTraffic } from "./fence-traffic.ts";

export type { Shot };

const FIRST_RETRY_MS = 1000;
const LAST_RETRY_MS = 30_000;
/** The pause once `fencing-max-attempts` is used up. It is Pacemaker's interval for looking again. */
const RESTING_MS = 15 * 60_000;

/** One try at carrying out a verdict. */
interface Attempt {
  readonly verdict: Revision;
  readonly cut?: Cut;
  readonly configuration: Configuration;
  /** Counts the attempts that failed in a row before it. */
  readonly round: number;
  readonly pass: FencePass;
  confirmedBy?: string;
  error?: string;
  retryAt?: number;
}

/** Carries out verdicts: tries each level in turn, and all of them again after a pause that grows. */
export class Fencer {
  readonly #traffic: FenceTraffic;
  readonly #attempts = new Map<string, Attempt>();
  /** The second half of reboots. Nothing waits for it, so it outlasts the verdict. */
  #restorations: readonly FenceJob[] = [];

  constructor(launch: (shot: Shot) => void) {
    this.#traffic = new FenceTraffic(launch);
  }

  /** The devices that have carried out the verdict that stands against this member. */
  confirmation({ name, since }: Member): string | undefined {
    const attempt = this.#attempts.get(name);
    return attempt && isSame(attempt.verdict, since) ? attempt.confirmedBy : undefined;
  }

  /** Why fencing this member failed. It outlasts the verdict, if the member was let back in. */
  error({ name, standing, since }: Member): string | undefined {
    const attempt = this.#attempts.get(name);
    return attempt && (standing.state === "up" || isSame(attempt.verdict, since)) ? attempt.error : undefined;
  }

  /** A changed configuration may have mended the device, so it ends the pause. */
  isPausing(name: string, configuration: Configuration, now: number): boolean {
    const attempt = this.#attempts.get(name);
    return attempt?.configuration === configuration && now < (attempt.retryAt ?? now);
  }

  /** Whether it has yet to switch on a device that it switched off to reboot this member. */
  isRestoring(name: string): boolean {
    return this.#restorations.some(({ step }) => step.call.target === name);
  }

  wakeAt(now: number): number {
    const times = [
      ...[...this.#attempts.values()].map(({ retryAt, pass }) => retryAt ?? pass.job?.dueAt ?? Infinity),
      ...this.#restorations.map(({ dueAt }) => dueAt),
    ];
    return Math.min(...times.filter((time) => time > now));
  }

  forget(name: string): void {
    this.#attempts.delete(name);
  }

  /** Nothing is launched against a member but from here, so one that is let back in during a delay is spared. */
  pursue(member: Member, configuration: Configuration, now: number): void {
    const { job } = this.#attemptFor(member, configuration, now).pass;
    if (job) this.#traffic.offer(job, clusterSettings(configuration), now);
  }

  /** Switches on again what a reboot through several devices has switched off. */
  restorePower(configuration: Configuration, now: number): void {
    for (const job of this.#restorations) this.#traffic.offer(job, clusterSettings(configuration), now);
  }

  landed(shot: Shot, result: AgentResult, now: number): void {
    this.#traffic.landed(shot);
    const restoration = this.#restorations.find((job) => job.shot === shot);
    if (restoration?.landed(result, now)) this.#restorations = this.#restorations.filter((job) => job !== restoration);

    const attempt = this.#attempts.get(shot.call.target);
    if (attempt?.pass.job?.shot !== shot) return;
    const outcome = attempt.pass.landed(result, now);
    if (!outcome) return;
    if ("error" in outcome) {
      fail(attempt, outcome.error, now);
      return;
    }
    const { cuts, restores } = outcome.confirmed;
    attempt.confirmedBy = cuts.map(({ call }) => call.device.id).join(" and ");
    this.#restorations = [...this.#restorations, ...restores.map((step) => new FenceJob(step, shot, now))];
  }

  #attemptFor({ name, since, why, standing }: Member, configuration: Configuration, now: number): Attempt {
    const last = this.#attempts.get(name);
    const sameVerdict = last !== undefined && isSame(last.verdict, since);
    if (sameVerdict && !this.#isSpent(last, name, configuration, now)) return last;
    // Edits that have nothing to do with fencing must neither use up the attempts nor hide why they fail.
    const isEarly = sameVerdict && now < (last.retryAt ?? now);
    const cut = standing.state === "condemned" ? standing.cut : undefined;
    const attempt: Attempt = {
      verdict: since,
      cut,
      configuration,
      round: last ? last.round + Number(last.retryAt !== undefined && !isEarly) : 0,
      pass: new FencePass(fenceMethodsFor(configuration, name, cut), { verdict: since, why }, now),
      error: sameVerdict && hasSameDevices(last, name, configuration) ? last.error : undefined,
    };
    if (!attempt.pass.job) fail(attempt, `no fence device covers ${name}`, now);
    this.#attempts.set(name, attempt);
    this.#restorations = this.#restorations.filter(({ step }) => step.call.target !== name);
    return attempt;
  }

  /** It has failed and paused; or it is between two shots, and would go on with devices that have since been changed. */
  #isSpent(attempt: Attempt, name: string, configuration: Configuration, now: number): boolean {
    if (attempt.retryAt !== undefined) return !this.isPausing(name, configuration, now);
    const { job } = attempt.pass;
    return job !== undefined && !job.shot && !hasSameDevices(attempt, name, configuration);
  }
}

function hasSameDevices(attempt: Attempt, name: string, configuration: Configuration): boolean {
  if (attempt.configuration === configuration) return true;
  return JSON.stringify(attempt.pass.methods) === JSON.stringify(fenceMethodsFor(configuration, name, attempt.cut));
}

function fail(attempt: Attempt, error: string, now: number): void {
  const isResting = attempt.round + 1 >= clusterSettings(attempt.configuration).fenceMaxAttempts;
  attempt.error = error;
  attempt.retryAt = now + (isResting ? RESTING_MS : Math.min(LAST_RETRY_MS, FIRST_RETRY_MS * 2 ** attempt.round));
}
