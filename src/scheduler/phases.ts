// The order within a clone, and within a group whose members have none among themselves.
import type { OrderedAction } from "../cib/configuration.ts";
import { isUpward } from "../cib/dependencies.ts";
import { evictedReplicas } from "./cordons.ts";
import type { Step } from "./graph.ts";
import { groupBy } from "./group-by.ts";
import { willNotStop } from "./pins.ts";
import type { Relations } from "./relations.ts";
import { mayBePromoted } from "./roles.ts";
import type { Clone, Cluster, Instance, Replica, Sighting } from "./state.ts";
import { type Phases, type Work, combine, phasesOf, trackOf } from "./tracks.ts";

const PHASES: readonly OrderedAction[] = ["demote", "stop", "start", "promote"];
const HANDOVER_PHASES: readonly OrderedAction[] = ["demote", "promote", "stop", "start"];

export function orderCollectives({ clones, groups }: Cluster, work: Work, { unitOf }: Relations): void {
  for (const clone of clones) {
    const unit = unitOf(clone.id);
    const phases = phasesOf(work, unit);
    orderInPhases(work, unit.instances, phases, isHandingOver(clone) ? HANDOVER_PHASES : PHASES);
    guardStarts(work, clone);
    guardPromotions(work, clone, unit.instances, phases);
    if (clone.settings.ordered) for (const action of PHASES) orderReplicas(work, clone, action);
  }
  for (const { settings, members } of groups) {
    if (!settings.ordered || !settings.collocated) orderInPhases(work, members, combine(work, members), PHASES);
  }
}

/**
 * An evicted replica has been demoted, and its heir runs. The clone is then without its promoted role for no longer
 * than need be: the promotion goes before that replica's stop, and before the start of its replacement.
 */
function isHandingOver(clone: Clone): boolean {
  if (evictedReplicas(clone).length === 0) return false;
  const members = clone.replicas.flatMap((replica) => replica.members);
  const heirs = members.filter(({ promotes }) => promotes);
  const mustGoFirst = ({ sightings, role }: Instance): boolean =>
    sightings.some((each) => each.failed !== undefined || (role !== "Promoted" && mayBePromoted(each)));
  return heirs.length > 0 && !heirs.some(({ starts }) => starts) && !members.some(mustGoFirst);
}

/** First the fences of its nodes, and then all actions of one kind before any of the next. */
function orderInPhases(
  work: Work,
  instances: readonly Instance[],
  phases: Phases,
  sequence: readonly OrderedAction[],
): void {
  const { graph } = work;
  const fenced = graph.point();
  for (const instance of instances) {
    for (const { verb, node, step, given } of trackOf(work, instance).acts)
      if (given && verb === "stop" && node.fence) graph.order(step, fenced);
  }
  const earlier = [fenced];
  for (const action of sequence) {
    const phase = phases[action];
    if (!phase) continue;
    for (const step of earlier) graph.order(step, phase.open, "optional");
    earlier.push(phase.end);
    if (action === "stop" && phases.vacate) earlier.push(phases.vacate.end);
  }
}

/** Never more running than `clone-max`: a surplus copy takes the place of a newcomer until it has really stopped. */
function guardStarts(work: Work, { id, replicas, size, settings }: Clone): void {
  if (settings.globallyUnique || replicas.length <= size) return;
  const instances = replicas.flatMap(({ members }) => members);
  for (const alike of groupBy(instances, ({ lane }) => lane).values()) {
    const [wanted, surplus] = [alike.slice(0, size), alike.slice(size).filter(({ copies }) => copies.length > 0)];
    const staying = wanted.filter((each) => willNotStop(each) || (!each.starts && each.role !== "Stopped"));
    // Once the free places are taken, each further newcomer needs one more of these to go.
    const holders = [...surplus.filter((each) => !willNotStop(each)), ...surplus.filter(willNotStop)];
    const newcomers = wanted.filter(({ starts }) => starts);
    const free = size - staying.length - surplus.length;
    newcomers.forEach((newcomer, rank) => {
      const { start, migrate } = trackOf(work, newcomer);
      const { open } = migrate ?? start;
      for (const holder of holders.slice(0, Math.max(0, rank + 1 - free))) {
        if (willNotStop(holder)) work.graph.block(open, { kind: "no-room-in-clone", clone: id, other: holder.id });
        else work.graph.order(trackOf(work, holder).stop.end, open);
      }
    });
  }
}

/** Never more promoted than `promoted-max`: a promotion waits until every replica is known, and has made room. */
function guardPromotions(work: Work, clone: Clone, instances: readonly Instance[], { promote }: Phases): void {
  const { graph } = work;
  if (!promote || !instances.some(({ promotes }) => promotes)) return;
  for (const instance of instances) {
    const { known, acts } = trackOf(work, instance);
    graph.order(known, promote.open);
    const wasPromoted = instance.sightings.some(mayBePromoted);
    for (const { verb, step } of acts)
      if (wasPromoted && (verb === "demote" || verb === "stop")) graph.order(step, promote.open);
  }
  const promoted = clone.replicas.filter(({ members }) => members.some(endsUpPromoted));
  const unyielding = promoted.flatMap(({ members }) => members).find(({ promoted: chosen }) => !chosen);
  if (promoted.length > clone.settings.promotedMax && unyielding)
    graph.block(promote.open, { kind: "awaits-action", other: unyielding.id, action: "demote" });
}

function endsUpPromoted({ role, hold, pinnedBy, copies }: Instance): boolean {
  const cannotYield = (copy: Sighting): boolean =>
    hold !== undefined || (pinnedBy !== undefined && copy.failed?.action === "demote");
  return role === "Promoted" || copies.some((copy) => mayBePromoted(copy) && cannotYield(copy));
}

/** `ordered`: one replica at a time, going up by number and down in reverse. What is in flight has its turn first. */
function orderReplicas(work: Work, clone: Clone, action: OrderedAction): void {
  const { graph } = work;
  const turns = inTurn(clone).map(({ members }) =>
    members.flatMap((member) => trackOf(work, member).acts.filter(({ verb }) => verb === action)),
  );
  let previous: Step = graph.point();
  for (const { step, given } of turns.flat()) if (given) graph.order(step, previous);
  for (const turn of isUpward(action) ? turns : turns.toReversed()) {
    const steps = turn.filter(({ given }) => !given).map(({ step }) => step);
    if (steps.length === 0) continue;
    const next = graph.point();
    for (const step of steps) {
      graph.order(previous, step, "optional");
      graph.order(step, next);
    }
    previous = next;
  }
}

/** Anonymous replicas have no lasting numbers. Those that run count in the order of their nodes, and the others after. */
function inTurn({ replicas, settings }: Clone): readonly Replica[] {
  if (settings.globallyUnique) return replicas;
  const rankOf = ({ members }: Replica): number => {
    const node = members.flatMap(({ sightings }) => sightings).find(({ active }) => active)?.node;
    return node ? (node.status.position ?? node.index) : Number.MAX_VALUE;
  };
  return replicas.toSorted((a, b) => rankOf(a) - rankOf(b));
}
