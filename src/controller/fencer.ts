import type { Configuration } from "../cib/configuration.ts";
import type { FenceCall } from "../cib/definition.ts";
import { fenceCallsFor } from "../cib/fencing.ts";
import { clusterSettings } from "../cib/settings.ts";
import type { AgentResult } from "../cib/status.ts";
import { majorityOf, type Ledger, type Member } from "../cluster/ledger.ts";
import { isSame, type Revision } from "../cluster/revision.ts";
import type { MemberView } from "./roster.ts";

const FIRST_RETRY_MS = 1000;
const LAST_RETRY_MS = 30_000;

/** One run of a fence agent. Its result counts only for the verdict that it was launched for. */
export interface Shot {
  readonly call: FenceCall;
  readonly verdict: Revision;
  readonly why: string;
}

/** One pass through the devices that cover a node. */
interface Attempt {
  readonly verdict: Revision;
  readonly configuration: Configuration;
  /** Counts the attempts that failed in a row before it. */
  readonly round: number;
  readonly untried: FenceCall[];
  shot?: Shot;
  confirmedBy?: string;
  error?: string;
  retryAt?: number;
}

/** Why nothing could fence this member, if that is so. */
export function obstacleToFencing(name: string, ledger: Ledger, members: readonly MemberView[]): string | undefined {
  const { configuration } = ledger.edition;
  if (!clusterSettings(configuration).fencingEnabled) return "fencing is off (stonith-enabled=false)";
  if (!canSpare(name, members)) return "the other nodes would have no quorum";
  return fenceCallsFor(configuration, name).length === 0 ? `no fence device covers ${name}` : undefined;
}

/** Without it there must still be a majority, to commit it as down. */
export function canSpare(name: string, members: readonly MemberView[]): boolean {
  const others = members.filter((other) => other.name !== name && (other.heard || other.state === "online"));
  return others.length >= majorityOf(members.length);
}

/** Carries out verdicts: tries each device in turn, and all of them again after a pause that grows. */
export class Fencer {
  readonly #launch: (shot: Shot) => void;
  readonly #attempts = new Map<string, Attempt>();

  constructor(launch: (shot: Shot) => void) {
    this.#launch = launch;
  }

  /** The device that has carried out the verdict that stands against this member. */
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

  wakeAt(now: number): number {
    return Math.min(...[...this.#attempts.values()].map(({ retryAt = now }) => (retryAt > now ? retryAt : Infinity)));
  }

  forget(name: string): void {
    this.#attempts.delete(name);
  }

  pursue(member: Member, configuration: Configuration, now: number): void {
    const attempt = this.#attemptFor(member, configuration, now);
    if (attempt.shot || attempt.confirmedBy !== undefined || attempt.retryAt !== undefined) return;
    const call = attempt.untried.shift();
    if (!call) {
      fail(attempt, `no fence device covers ${member.name}`, now);
      return;
    }
    attempt.shot = { call, verdict: member.since, why: member.why };
    this.#launch(attempt.shot);
  }

  landed(shot: Shot, { rc, exitReason }: AgentResult, now: number): void {
    const attempt = this.#attempts.get(shot.call.target);
    if (attempt?.shot !== shot) return;
    const device = shot.call.device.id;
    attempt.shot = undefined;
    if (rc === 0) attempt.confirmedBy = device;
    else if (attempt.untried.length === 0) fail(attempt, `${device}: ${exitReason ?? `exit code ${rc}`}`, now);
  }

  #attemptFor({ name, since }: Member, configuration: Configuration, now: number): Attempt {
    const last = this.#attempts.get(name);
    const sameVerdict = last !== undefined && isSame(last.verdict, since);
    if (sameVerdict && (last.retryAt === undefined || this.isPausing(name, configuration, now))) return last;
    const attempt = {
      verdict: since,
      configuration,
      round: last ? last.round + 1 : 0,
      untried: [...fenceCallsFor(configuration, name)],
      error: sameVerdict && last.configuration === configuration ? last.error : undefined,
    };
    this.#attempts.set(name, attempt);
    return attempt;
  }
}

function fail(attempt: Attempt, error: string, now: number): void {
  attempt.error = error;
  attempt.retryAt = now + Math.min(LAST_RETRY_MS, FIRST_RETRY_MS * 2 ** attempt.round);
}
