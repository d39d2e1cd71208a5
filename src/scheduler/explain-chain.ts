// Follows a cause from one resource to the next, down to the one whose cause is its own.
import { memoise, memoiseWithin } from "../cib/memoise.ts";
import { INFINITY } from "../cib/values.ts";
import { instancesOf, isSurplus, promotionTroubleOf, troubleOf } from "./explain-trouble.ts";
import type { Reason } from "./reasons.ts";
import type { Schedule } from "./schedule.ts";
import type { Instance } from "./state.ts";

/** One question about one instance: why it is down or stuck, why it is not promoted, or why it has its node. */
export interface Link {
  readonly instance: Instance;
  readonly about: "trouble" | "promotion" | "place";
}

export interface Chain {
  /** The first few links, the root among them if the chain is short. */
  readonly head: readonly Link[];
  /** How many links stand between the head and the root. */
  readonly skipped: number;
  readonly root: Link;
}

const MAX_LINKS_IN_HEAD = 8;

/** Equal links are one object. */
export const linkTo = memoiseWithin((instance: Instance, about: Link["about"]): Link => ({ instance, about }));

/** The colocation that left it no choice of node. */
export function leaderOf({ primaries, scores, node, ownTotals }: Instance): Instance["primaries"][number] | undefined {
  const binding = primaries.filter(({ score, primary }) => score >= INFINITY && primary.node);
  if (!node || binding.length === 0 || scores.candidates().length > 1) return undefined;
  if (ownTotals.filter((total) => total >= 0).length < 2) return undefined;
  // A clone that runs all over the cluster says little about the place.
  const narrows = ({ primary, role, origin }: Instance["primaries"][number]): boolean =>
    !primary.replica ||
    origin.kind === "group" ||
    role !== undefined ||
    primary.replica.clone.replicas.filter(({ members }) => members[0]?.node).length === 1;
  return binding.find(narrows);
}

export function reasonAt(schedule: Schedule, { instance, about }: Link): Reason | undefined {
  if (about === "promotion") return promotionTroubleOf(schedule, instance);
  if (about === "place") {
    const colocation = leaderOf(instance);
    return (
      colocation && { kind: "with", other: colocation.primary.id, origin: colocation.origin, role: colocation.role }
    );
  }
  const { hold, pinnedBy, barredBy } = instance;
  return troubleOf(instance) ?? hold ?? (pinnedBy && { kind: "stops-after", other: pinnedBy.id }) ?? barredBy;
}

/** The link that a reason lays the blame on. Of a clone, that is the replica that says most. */
export function blamedBy(schedule: Schedule, reason: Reason): Link | undefined {
  if (!("other" in reason)) return undefined;
  const all = (instancesOf(schedule, reason.other) ?? []).filter((one, index) => index === 0 || !isSurplus(one));
  const [first] = all;
  if (!first) return undefined;
  if (reason.kind === "with") return linkTo(first, reason.role === "Promoted" ? "promotion" : "place");
  const isAboutRole = reason.kind === "awaits-action" ? reason.action === "promote" : "role" in reason && reason.role;
  if (isAboutRole) {
    const where = "node" in reason ? reason.node : undefined;
    const running = all.filter(({ downCause }) => !downCause);
    return linkTo(running.find(({ node }) => node?.name === where) ?? running[0] ?? first, "promotion");
  }
  const blocked = all.find(({ hold }) => hold?.kind === "blocked");
  return linkTo(blocked ?? all.find(({ downCause }) => downCause) ?? all.find(troubleOf) ?? first, "trouble");
}

function nextAfter(schedule: Schedule, link: Link): Link | undefined {
  const reason = reasonAt(schedule, link);
  if (reason?.kind === "not-running") return linkTo(link.instance, "trouble");
  return reason && blamedBy(schedule, reason);
}

interface End {
  readonly root: Link;
  readonly distance: number;
}

/** Kept for each link that is passed, so that explaining every member of a long chain walks it once. */
const endsKnownIn = memoise<Schedule, Map<Link, End>>(() => new Map());

export function chainFrom(schedule: Schedule, start: Link): Chain {
  const { root, distance } = endOf(schedule, start);
  const head = [start];
  for (const link of head) {
    const next = link === root || head.length === MAX_LINKS_IN_HEAD ? undefined : nextAfter(schedule, link);
    if (next) head.push(next);
  }
  return { head, skipped: Math.max(0, distance - head.length), root };
}

/** A loop of causes ends at the link that would close it. */
function endOf(schedule: Schedule, start: Link): End {
  const known = endsKnownIn(schedule);
  const path = new Set<Link>();
  let link: Link | undefined = start;
  for (; link && !known.has(link) && !path.has(link); link = nextAfter(schedule, link)) path.add(link);
  let end = link && known.get(link);
  for (const passed of [...path].reverse()) {
    end = end ? { root: end.root, distance: end.distance + 1 } : { root: passed, distance: 0 };
    known.set(passed, end);
  }
  return end ?? { root: start, distance: 0 };
}
