// How a member's standing changes: one rule for each standing that it can have.
import { clusterSettings } from "../cib/settings.ts";
import { isMajority, type Standing } from "../cluster/ledger.ts";
import type { Fencer } from "./fencer.ts";
import type { MemberView } from "./roster.ts";
import type { Situation } from "./situation.ts";

export interface Ruling {
  readonly standing: Standing;
  readonly why: string;
}

const LOSS = { silent: "it fell silent", unresponsive: "it does not answer the controller" };

export function rulingOn(member: MemberView, situation: Situation, fencer: Fencer, self: string): Ruling | undefined {
  switch (member.standing.state) {
    case "up":
      return whenUp(member, situation, fencer);
    case "condemned":
      return whenCondemned(member, situation, fencer, self);
    case "down":
      return member.report?.intent === "serving" ? admission(member, "it joined") : undefined;
  }
}

function whenUp(member: MemberView, situation: Situation, fencer: Fencer): Ruling | undefined {
  const { configuration, plan, time } = situation;
  if (hasLeft(member)) return { standing: { state: "down" }, why: "it shut down" };
  if (member.lost) {
    return clusterSettings(configuration).fencingEnabled
      ? { standing: { state: "condemned", cause: member.lost }, why: LOSS[member.lost] }
      : { standing: { state: "down" }, why: `${LOSS[member.lost]}, and fencing is off` };
  }
  if (member.state === "pending") return admission(member, "its daemon restarted");

  const fence = plan.actions.find(({ action, node }) => action === "fence" && node === member.name);
  if (!fence || fencer.isPausing(member.name, configuration, time.now) || !canSpare(member, situation))
    return undefined;
  return { standing: { state: "condemned", cause: "failure" }, why: `${fence.causedBy ?? "a resource"} failed there` };
}

function whenCondemned(member: MemberView, situation: Situation, fencer: Fencer, self: string): Ruling | undefined {
  const device = fencer.confirmation(member);
  if (device !== undefined) return { standing: { state: "down" }, why: `${device} fenced it` };
  if (hasLeft(member)) return { standing: { state: "down" }, why: "it shut down" };
  const { fencingEnabled } = clusterSettings(situation.configuration);
  if (member.lost && !fencingEnabled) {
    return { standing: { state: "down" }, why: `${LOSS[member.lost]}, and fencing is off` };
  }
  if (isUnderFire(member, situation)) return undefined;
  if (wasOnlyAbsent(member)) return admission(member, "it came back before it was fenced");
  // Letting it back in is safe, as nothing has moved, and it lets the operator's cleanup reach it.
  const spared = !fencingEnabled || member.name === self || fencer.error(member) !== undefined;
  return spared || !canSpare(member, situation) ? admission(member, "it could not be fenced") : undefined;
}

/** Whether to launch a fence agent now. A member that is heard again gets the time to answer. */
export function isDueForFence(member: MemberView, situation: Situation, self: string): boolean {
  if (member.standing.state !== "condemned" || member.name === self) return false;
  if (!clusterSettings(situation.configuration).fencingEnabled || !canSpare(member, situation)) return false;
  return member.lost !== undefined || member.standing.cause !== "silent";
}

/** Only a report that it made after it learnt of its standing shows that a member is alive, and all that it runs. */
function admission({ current, heard, report }: MemberView, why: string): Ruling | undefined {
  if (!current || !heard || !report) return undefined;
  return { standing: { state: "up", incarnation: report.incarnation }, why };
}

function hasLeft({ reported, report, unconfirmed }: MemberView): boolean {
  if (!reported || report?.intent !== "leaving" || unconfirmed.length > 0) return false;
  return report.instances.every(({ role, pending }) => role === "Stopped" && pending.length === 0);
}

function wasOnlyAbsent({ standing }: MemberView): boolean {
  return standing.state === "condemned" && (standing.cause === "silent" || standing.cause === "unresponsive");
}

function isUnderFire({ name }: MemberView, { members }: Situation): boolean {
  return members.some(({ heard, report }) => heard && report?.fencing.includes(name));
}

/** Without it there must still be a majority, to commit it as down. */
function canSpare({ name }: MemberView, { ledger, members }: Situation): boolean {
  return isMajority(ledger, (other) => other !== name && members.some((view) => view.name === other && view.heard));
}
