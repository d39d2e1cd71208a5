import type { Configuration } from "../cib/configuration.ts";
import { unfenceStepsFor } from "../cib/fencing.ts";
import { clusterSettings } from "../cib/settings.ts";
import { memberOf, withMember, type Ledger } from "../cluster/ledger.ts";
import { isSame, type Revision } from "../cluster/revision.ts";
import { validWarrantOf, type Unfencing } from "../cluster/unfencing.ts";
import { frontOf } from "./front.ts";
import { isUnderFire } from "./membership.ts";
import type { MemberView } from "./roster.ts";
import type { Situation } from "./situation.ts";

const FIRST_RETRY_MS = 1000;
const LAST_RETRY_MS = 30_000;
/** For a node's clock that runs slow, and for ending an agent that has timed out. */
const MARGIN = 1.1;

interface Pause {
  readonly round: number;
  readonly until: number;
  /** A changed configuration may have mended the device, so it ends the pause. */
  readonly configuration: Configuration;
}

/** Gives warrants for unfencing and notes their results. As they are in the ledger, any later controller knows them. */
export class Unfencer {
  readonly #pauses = new Map<string, Pause>();
  /** For each verdict that met a warrant: when the attempt must be over, even if the member never says so. */
  readonly #truces = new Map<string, { readonly verdict: Revision; readonly until: number }>();

  wakeAt(now: number): number {
    const times = [...this.#pauses.values(), ...this.#truces.values()].map(({ until }) => until);
    return Math.min(...times.filter((time) => time > now));
  }

  /** `draft` has this write's rulings in it. A member that is ruled on gets no warrant in the same write. */
  amend(member: MemberView, situation: Situation, draft: Ledger): Ledger {
    const drafted = memberOf(draft, member.name);
    if (member.state !== "online" || !drafted || !isSame(drafted.since, member.since)) return draft;
    const unfencing = this.#next(member, situation, draft.stamp);
    return unfencing ? withMember(draft, member.name, (before) => ({ ...before, unfencing })) : draft;
  }

  /** Whether a member may yet switch a device on, and so undo a fence that went ahead now. */
  mayBeAtWork(member: MemberView, { configuration, time }: Situation): boolean {
    const { name, since, unfencing, current, report } = member;
    if (!unfencing?.warrant) return false;
    // Only the daemon that was given the warrant is taken at its word that its agent has ended.
    if (current && report && report.incarnation === unfencing.incarnation && !report.fencing.includes(name))
      return false;
    let truce = this.#truces.get(name);
    if (!truce || !isSame(truce.verdict, since)) {
      const longestMs = Math.max(0, ...unfenceStepsFor(configuration, name).map(({ call }) => call.timeoutMs));
      const until = time.now + (clusterSettings(configuration).quorumTimeoutMs + longestMs) * MARGIN;
      this.#truces.set(name, (truce = { verdict: since, until }));
    }
    return time.now < truce.until;
  }

  #next(member: MemberView, situation: Situation, stamp: Revision): Unfencing | undefined {
    const { name, unfencing, report } = member;
    const warrant = validWarrantOf(member);
    if (!warrant) {
      // A void warrant is all that tells a later fence of an agent that the member's last daemon left running.
      if (this.mayBeAtWork(member, situation)) return undefined;
      const { devices = [], error } = unfencing ?? {};
      if (this.#isDue(member, situation)) return { devices, error, warrant: stamp, incarnation: report?.incarnation };
      const isVoid = unfencing?.warrant !== undefined && member.current && !isUnderFire(member, situation);
      return isVoid ? { devices, error } : undefined;
    }
    const result = report?.unfenced;
    if (!result || !isSame(result.warrant, warrant)) return undefined;
    const { devices, error } = result;
    if (error === undefined) this.#pauses.delete(name);
    else this.#pause(name, situation);
    return { devices, error };
  }

  #isDue(member: MemberView, situation: Situation): boolean {
    const { configuration, plan, time } = situation;
    const pause = this.#pauses.get(member.name);
    if (pause?.configuration === configuration && time.now < pause.until) return false;
    const isPlanned = frontOf(plan.actions).some(({ action, node }) => action === "unfence" && node === member.name);
    return isPlanned && !isUnderFire(member, situation);
  }

  #pause(name: string, { configuration, time }: Situation): void {
    const round = (this.#pauses.get(name)?.round ?? -1) + 1;
    const until = time.now + Math.min(LAST_RETRY_MS, FIRST_RETRY_MS * 2 ** round);
    this.#pauses.set(name, { round, until, configuration });
  }
}
