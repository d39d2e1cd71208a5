// Picks, from all that a pass has noted about an instance, the one reason that matters most.
import type { Role } from "../cib/configuration.ts";
import { memoise } from "../cib/memoise.ts";
import { isActive } from "../cib/status.ts";
import { INFINITY } from "../cib/values.ts";
import type { Dependence, Origin, Reason } from "./reasons.ts";
import type { Schedule } from "./schedule.ts";
import type { Contribution } from "./scores.ts";
import type { Instance, Node } from "./state.ts";

/** Those of a configured id, of one instance, or of a removed resource that a node still knows. */
export function instancesOf({ instances, members }: Schedule, id: string): Instance[] | undefined {
  const ids = members.get(id);
  if (ids) return ids.map((each) => instances.get(each)).filter((instance) => instance !== undefined);
  const one = instances.get(id);
  return one && (one.resource || one.sightings.length > 0) ? [one] : undefined;
}

/** They are spelt out anew for whoever asks the scores. */
export const contributionsOf = memoise(({ scores }: Instance): readonly Contribution[] => scores.contributions);

/** The nodes on which it has been started or found, and has not stopped since. */
export function runningOn({ sightings }: Instance): Node[] {
  return sightings.filter(({ active, record }) => active && isActive(record)).map(({ node }) => node);
}

export function promotedOn({ sightings }: Instance): Node[] {
  return sightings.filter(({ active, record }) => active && record.role === "Promoted").map(({ node }) => node);
}

export function isSurplus({ veto }: Instance): boolean {
  return veto?.kind === "clone-max";
}

/** What keeps it from running, or has it stuck. Undefined if nothing is amiss. */
export function troubleOf(instance: Instance): Reason | undefined {
  const { lane, hold, pinnedBy, stopCause, downCause, obstacle, wait, copies, sightings } = instance;
  if (hold?.kind === "blocked" || hold?.kind === "blocked-for-running-twice") return hold;
  if (pinnedBy && stopCause) return { kind: "stops-after", other: pinnedBy.id };
  if (obstacle) return obstacle;
  // No wait is worth telling of while it would stay down afterwards all the same.
  if (downCause?.kind === "nowhere") return absentPrimaryOf(instance) ?? downCause;
  if (downCause?.kind === "needs") return downCause;
  const fence = sightings.find(({ active, node }) => active && node.fence)?.node.fence;
  if (fence) return fence;
  if (wait && wait.kind !== "action" && (stopCause || instance.starts)) return wait;
  if (downCause) return downCause;
  if (!instance.resource) return hold;
  const failed = copies.find((copy) => copy.failed);
  if (failed?.failed) return { kind: "failed", resource: lane, node: failed.node.name, failure: failed.failed };
  if (stopCause?.kind === "running-twice") return stopCause;
  return runningOn(instance).length === 0 ? wait : undefined;
}

/** Why a replica of a promotable clone does not end up promoted. Undefined if it does. */
export function promotionTroubleOf(schedule: Schedule, instance: Instance): Reason | undefined {
  const { role, downCause, unpromotedBy, candidacy, hold } = instance;
  if (role === "Promoted" || !candidacy) return undefined;
  if (downCause) return { kind: "not-running" };
  if (unpromotedBy) return unpromotedBy;
  const { bar, contributions } = candidacy;
  if (bar?.kind === "role-held") return hold ?? bar;
  if (bar?.kind !== "promotion-banned") return bar ?? hold ?? { kind: "not-chosen" };
  return dependenceAmong(schedule, contributions) ?? bar;
}

/** If an instance has no node because its primary is down, blocked or not promoted, that is the cause worth telling. */
function absentPrimaryOf({ primaries }: Instance): Dependence | undefined {
  for (const { primary, score, origin, role } of primaries) {
    if (score < INFINITY) continue;
    const clone = origin.kind === "group" ? undefined : primary.replica?.clone;
    const position = primary.replica?.members.indexOf(primary) ?? 0;
    const peers = clone?.replicas.flatMap(({ members }) => members[position] ?? []) ?? [primary];
    if (!peers.some((peer) => isThere(peer, role))) return needOf(clone?.id ?? primary.id, origin, role);
  }
  return undefined;
}

function isThere({ promoted, node, unseen, hold }: Instance, role: Role | undefined): boolean {
  if (hold?.kind === "blocked") return false;
  return role === "Promoted" ? promoted : node !== undefined || unseen;
}

export function needOf(other: string, origin: Origin, role: Role | undefined): Dependence {
  return { kind: "needs", other, origin, role: role === "Promoted" ? role : undefined };
}

/** The same for the colocations of the promoted role. */
function dependenceAmong(schedule: Schedule, contributions: readonly Contribution[]): Dependence | undefined {
  for (const { score, source } of contributions) {
    if (source.kind !== "with" || score > -INFINITY) continue;
    const { other, origin, role } = source;
    if (!instancesOf(schedule, other)?.some((primary) => isThere(primary, role))) return needOf(other, origin, role);
  }
  return undefined;
}

/** What counts most against each node that is out of the question: its first ban, or else its lowest score. */
export function objectionsTo(instance: Instance): Map<Node, Contribution> {
  const { scores } = instance;
  const worst: (Contribution | undefined)[] = [];
  for (const entry of contributionsOf(instance)) {
    if (entry.score < (worst[entry.node.index]?.score ?? 0)) worst[entry.node.index] = entry;
  }
  return new Map(worst.flatMap((entry) => (entry && scores.of(entry.node) < 0 ? [[entry.node, entry]] : [])));
}

export function worstOf(contributions: readonly Contribution[]): Contribution | undefined {
  return contributions.filter(({ score }) => score < 0).sort((a, b) => a.score - b.score)[0];
}
