// How a member's standing changes: one rule for each standing that it can have.
import { fenceMethodsFor, isCovered } from "../cib/fencing.ts";
import { clusterSettings } from "../cib/settings.ts";
import { isActive } from "../cib/status.ts";
import { UNFENCED_LOSS } from "../cluster/history.ts";
import { memberOf, withMember, type Ledger, type Standing, type VerdictCause } from "../cluster/ledger.ts";
import { isSameTerms, wantedTerms } from "../cluster/watchdog-terms.ts";
import type { Action } from "../scheduler/plan.ts";
import { canSpare } from "./fenceability.ts";
import type { Fencer } from "./fencer.ts";
import { isAbsent, isJoining, isOnItsWayOut, type MemberView } from "./roster.ts";
import type { Situation } from "./situation.ts";

export interface Ruling {
  readonly standing: Standing;
  readonly why: string;
}

const LOSS = { silent: "it fell silent", unresponsive: "it does not answer the controller" };

export function rulingOn(member: MemberView, situation: Situation, fencer: Fencer, self: string): Ruling | undefined {
  switch (member.standing.state) {
    case "up":
      return whenUp(member, situation, fencer, self);
    case "condemned":
      return whenCondemned(member, situation, fencer, self);
    case "away":
      return whenAway(member, situation);
    case "down":
      return whenDown(member, situation, fencer);
  }
}

/** Notes what a member that is up has armed its watchdog with. A verdict goes by what was noted before it. */
export function withWatchdogOf({ name, report, reported }: MemberView, draft: Ledger): Ledger {
  // A store that rolled back may show a report from before it was armed.
  if (!reported) return draft;
  const drafted = memberOf(draft, name);
  if (drafted?.standing.state !== "up" || drafted.standing.incarnation !== report?.incarnation) return draft;
  const { watchdog } = report.vitals;
  return isSameTerms(drafted.watchdog, watchdog)
    ? draft
    : withMember(draft, name, (member) => ({ ...member, watchdog }));
}

function whenUp(member: MemberView, situation: Situation, fencer: Fencer, self: string): Ruling | undefined {
  const { configuration, members, time } = situation;
  if (hasLeft(member)) return { standing: { state: "down" }, why: "it shut down" };
  if (member.lost) return condemnation(member.lost, LOSS[member.lost], situation);
  if (member.state === "pending") {
    const isUnfit = member.reported && member.report?.vitals.watchdogError !== undefined && runsNothing(member);
    if (isUnfit) return { standing: { state: "down" }, why: "it runs nothing, and cannot arm its watchdog" };
    return admission(member, "its daemon restarted", situation);
  }

  const actions = actionsOn(member, situation);
  if (isDoneLeaving(member) && actions.length === 0 && members.every(({ state }) => state !== "pending")) {
    const left = member.instances.filter(({ role }) => role !== "Stopped");
    return {
      standing: { state: "away", left },
      why: `it shut down, leaving ${left.map(({ resource }) => resource).join(", ")} running`,
    };
  }
  const fence = actions.find(({ action }) => action === "fence");
  if (!fence || fencer.isPausing(member.name, configuration, time.now)) return undefined;
  // A controller that makes way with nobody fit to follow it would only be elected again.
  if (member.name === self && !members.some(({ name, state }) => name !== self && state === "online")) return undefined;
  return { standing: { state: "condemned", cause: "failure" }, why: `${fence.causedBy ?? "a resource"} failed there` };
}

function whenAway(member: MemberView, situation: Situation): Ruling | undefined {
  if (isJoining(member)) return admission(member, "it came back", situation);
  const [needed] = actionsOn(member, situation);
  return (
    needed &&
    condemnation("leftovers", `it is away, and left ${needed.resource ?? "a failed resource"} running`, situation)
  );
}

function whenDown(member: MemberView, situation: Situation, fencer: Fencer): Ruling | undefined {
  if (!isJoining(member) || member.report?.intent !== "serving" || isUnderFire(member, situation)) return undefined;
  return mayBeSwitchedOn(member, situation, fencer) ? undefined : admission(member, "it joined", situation);
}

function whenCondemned(member: MemberView, situation: Situation, fencer: Fencer, self: string): Ruling | undefined {
  const device = fencer.confirmation(member);
  if (device !== undefined) return { standing: { state: "down" }, why: `${device} fenced it` };
  if (member.isReset) return { standing: { state: "down" }, why: "its watchdog has reset it" };
  if (hasLeft(member)) return { standing: { state: "down" }, why: "it shut down" };
  const { fencingEnabled } = clusterSettings(situation.configuration);
  if (member.lost && !fencingEnabled) return condemnation(member.lost, LOSS[member.lost], situation);
  if (isUnderFire(member, situation)) return undefined;
  if (mayBeSwitchedOn(member, situation, fencer)) return undefined;
  if (wasOnlyAbsent(member)) return admission(member, "it came back before it was fenced", situation);
  // Letting it back in is safe, as nothing has moved, and it lets the operator's cleanup reach it.
  const hasFailed = fencer.error(member) !== undefined && !member.watchdog;
  const spared = !fencingEnabled || member.name === self || hasFailed;
  return spared || !canSpare(member.name, situation.members)
    ? admission(member, "it could not be fenced", situation)
    : undefined;
}

/** Whether to launch a fence agent now. A member that is heard again gets the time to answer. */
export function isDueForFence(member: MemberView, situation: Situation, self: string): boolean {
  if (member.standing.state !== "condemned" || member.name === self) return false;
  if (!clusterSettings(situation.configuration).fencingEnabled || !canSpare(member.name, situation.members))
    return false;
  if (member.watchdog && !isCovered(situation.configuration, member.name)) return false;
  return member.lost !== undefined || member.standing.cause !== "silent";
}

/** Only a report that it made after it learnt of its standing shows that a member is alive, and all that it runs. */
function admission(member: MemberView, why: string, { configuration }: Situation): Ruling | undefined {
  const { name, current, heard, report } = member;
  if (!current || !heard || !report) return undefined;
  const { watchdog, watchdogError } = report.vitals;
  // One whose device fails while it runs something is let in without it, or nothing could be stopped there.
  const isExcused = watchdogError !== undefined && member.instances.some(isActive);
  if (wantedTerms(configuration, name) && !watchdog && !isExcused) return undefined;
  return { standing: { state: "up", incarnation: report.incarnation }, why };
}

function condemnation(cause: VerdictCause, why: string, { configuration }: Situation): Ruling {
  return clusterSettings(configuration).fencingEnabled
    ? { standing: { state: "condemned", cause }, why }
    : { standing: { state: "down" }, why: `${why}, and ${UNFENCED_LOSS}` };
}

function actionsOn({ name }: MemberView, { plan }: Situation): Action[] {
  return plan.actions.filter(({ action, node }) => node === name && action !== "shutdown");
}

/** Its daemon is shutting down, and has carried out all that it was told. */
function isDoneLeaving(member: MemberView): boolean {
  return member.reported && member.report?.intent === "leaving" && isIdle(member);
}

function hasLeft(member: MemberView): boolean {
  return isOnItsWayOut(member) && member.reported && runsNothing(member);
}

function runsNothing(member: MemberView): boolean {
  return isIdle(member) && member.instances.every(({ role }) => role === "Stopped");
}

function isIdle({ unconfirmed, instances, report }: MemberView): boolean {
  // Once it is down or away, nobody waits for the `on` of its fence agents.
  if (report?.fencing.length) return false;
  return unconfirmed.length === 0 && instances.every(({ pending }) => pending.length === 0);
}

function wasOnlyAbsent({ standing }: MemberView): boolean {
  return standing.state === "condemned" && standing.cause !== "failure" && standing.cause !== "request";
}

/**
 * A late `on` from a member's last reboot could undo half of its next one, so it is not admitted while one may come.
 * A member that is silent may still run such an agent, unless it has said otherwise in this term.
 */
function mayBeSwitchedOn({ name }: MemberView, { configuration, members }: Situation, fencer: Fencer): boolean {
  if (fencer.isRestoring(name)) return true;
  const mayAct = (other: MemberView): boolean =>
    !isAbsent(other) && (!other.reported || other.report?.fencing.includes(name) === true);
  return fenceMethodsFor(configuration, name).some(({ restores }) => restores.length > 0) && members.some(mayAct);
}

export function isUnderFire({ name }: MemberView, { members }: Situation): boolean {
  return members.some(({ heard, report }) => heard && report?.fencing.includes(name));
}
