// Orders the actions of different instances as groups and order constraints ask.
import type { OrderedAction } from "../cib/configuration.ts";
import { OPPOSITE, isUpward } from "../cib/dependencies.ts";
import type { Graph, Step, Strength } from "./graph.ts";
import { cannotStop } from "./pins.ts";
import { type Relations, type Sequence, type Unit, instancesIn, isGroup, isNeed } from "./relations.ts";
import { type Phases, type Work, combine, phasesOf, trackOf } from "./tracks.ts";

export function orderSequences(work: Work, { sequences }: Relations): void {
  const { graph } = work;
  for (const sequence of sequences) {
    const { firstAction, thenAction, symmetrical } = sequence;
    const [first, then] = [sideOf(work, sequence.firsts), sideOf(work, sequence.thens)];
    const strength = sequence.strength === "Mandatory" ? "mandatory" : "optional";
    orderPhases(graph, first, firstAction, then, thenAction, strength);
    if (symmetrical) orderPhases(graph, then, OPPOSITE[thenAction], first, OPPOSITE[firstAction], strength);

    orderAfterWhole(graph, sequence, first, then);

    if (sequence.strength === "Serialize") keepApart(work, sequence, first, then);
    else if (strength === "mandatory" && !isNeed(sequence)) awaitFirsts(work, sequence);
    // No plan remembers another: once its provider is up again, nothing would show that a dependent has to restart.
    else if (isNeed(sequence) && symmetrical)
      link(graph, then[OPPOSITE[thenAction]]?.end, first[firstAction]?.open, "optional");
  }
}

function sideOf(work: Work, units: readonly Unit[]): Phases {
  const [only] = units;
  return only && units.length === 1 ? phasesOf(work, only) : combine(work, instancesIn(units));
}

function link(graph: Graph, first: Step | undefined, then: Step | undefined, strength: Strength): void {
  if (first !== undefined && then !== undefined) graph.order(first, then, strength);
}

const IN_MIGRATION = { start: "migrate", stop: "vacate", promote: undefined, demote: undefined } as const;

/**
 * To other actions a migration is one whole, which counts as a start and as a stop. Between two migrations, reaching
 * the target is the start, and vacating the source is the stop.
 */
function orderPhases(
  graph: Graph,
  first: Phases,
  firstAction: OrderedAction,
  then: Phases,
  thenAction: OrderedAction,
  strength: Strength,
): void {
  const [end, begin] = [first[firstAction]?.end, then[thenAction]?.begin];
  link(graph, end, begin, strength);
  const [firstPart, thenPart] = [IN_MIGRATION[firstAction], IN_MIGRATION[thenAction]];
  if (thenPart) {
    link(graph, end, then.migrate?.begin, strength);
    link(graph, end, then.vacate?.begin, strength);
  }
  if (!firstPart) return;
  // An optional order would rather be broken than have a source vacated before its migration has begun.
  const afterVacating = strength === "mandatory" ? strength : "precaution";
  link(graph, first.vacate?.end, begin, afterVacating);
  if (thenPart)
    link(graph, first[firstPart]?.end, then[thenPart]?.begin, firstPart === "vacate" ? afterVacating : strength);
}

/** A clone is not up until the replicas that go down have, nor a group until its members have vacated their sources. */
function orderAfterWhole(graph: Graph, sequence: Sequence, first: Phases, then: Phases): void {
  const { firsts, firstAction, thens, thenAction } = sequence;
  if (!isUpward(firstAction) || !isUpward(thenAction)) return;
  if (firsts.some(({ clone }) => clone)) {
    const strength = isNeed(sequence) ? "optional" : "precaution";
    link(graph, first[OPPOSITE[firstAction]]?.done, then[thenAction]?.open, strength);
  }
  if (firsts.some(isGroup) && !thens.some(isGroup)) link(graph, first.vacate?.end, then.migrate?.begin, "optional");
}

/** Serialized actions never overlap: not if the later one is in flight already, and not as migrations. */
function keepApart(work: Work, { thens, firstAction }: Sequence, first: Phases, then: Phases): void {
  const { graph } = work;
  const busy = graph.point();
  for (const instance of instancesIn(thens)) graph.order(trackOf(work, instance).idle, busy);
  link(graph, busy, first[firstAction]?.open, "optional");
  link(graph, busy, first.migrate?.open, "optional");
  link(graph, first.vacate?.end, then.migrate?.begin, "precaution");
}

/** A mandatory order with a stop or a demotion in it waits until its first is known, and for ever if that cannot act. */
function awaitFirsts(work: Work, { firsts, firstAction, thens, thenAction, origin }: Sequence): void {
  const { graph } = work;
  const settled = graph.point();
  for (const { id, instances } of firsts) {
    for (const instance of instances) graph.order(trackOf(work, instance).known, settled);
    if (instances.length === 0) continue;
    if (firstAction === "stop" && instances.some(cannotStop)) graph.block(settled, { kind: "stops-after", other: id });
    else if (firstAction === "start" && instances.every(({ downCause }) => downCause))
      graph.block(settled, { kind: "awaits-start", other: id, origin });
    else if (firstAction === "promote" && instances.every(({ role }) => role !== "Promoted"))
      graph.block(settled, { kind: "awaits-action", other: id, action: firstAction });
  }
  for (const instance of instancesIn(thens))
    link(graph, settled, trackOf(work, instance)[thenAction]?.open, "mandatory");
}

export function orderFormerDependencies(work: Work): void {
  for (const first of work.tracks.values()) {
    for (const then of first.instance.formerlyNeededBy) {
      const stopped = trackOf(work, then).stop.end;
      work.graph.order(stopped, first.stop.begin, "optional");
      link(work.graph, stopped, first.demote?.begin, "optional");
    }
  }
}
