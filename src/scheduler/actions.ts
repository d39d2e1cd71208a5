// Creates the actions that change each instance, and orders them among themselves: demote, stop, start, promote.
import type { LaneAction } from "../cib/status.ts";
import type { Migration } from "./fate.ts";
import { isSource } from "./migration.ts";
import { isDemoting, mayBePromoted, stops } from "./roles.ts";
import { type Instance, type Node, type Sighting, isFixed, takesOrders } from "./state.ts";
import { type Track, type Verb, type Work, enter, newAction } from "./tracks.ts";

export function createActions(work: Work): void {
  for (const track of work.tracks.values()) {
    createDemotions(work, track);
    createStops(work, track);
    createArrival(work, track);
    if (track.instance.promotes && track.instance.node) create(work, track, "promote", track.instance.node);
    orderPhases(work, track);
  }
}

function create(work: Work, track: Track, verb: Verb & LaneAction, node: Node): void {
  enter(work, track, { verb, node, step: newAction(work, track, verb, node), given: false });
}

export function sightingsToStop(instance: Instance): readonly Sighting[] {
  const { hold, migration, copies, strays } = instance;
  if (hold) return [];
  return stops(instance) && !migration ? [...copies, ...strays] : strays;
}

/** A demotion that has failed is not tried again: the stop that follows it does the work. */
function createDemotions(work: Work, track: Track): void {
  const { instance } = track;
  if (!track.demote || instance.hold) return;
  const sightings = instance.demoteCause ? [...instance.copies, ...instance.strays] : instance.strays;
  const isDue = (sighting: Sighting): boolean => !isDemoting(sighting) && sighting.failed?.action !== "demote";
  // Of one that runs twice, no copy's word is taken for its role.
  const suspect = instance.stopCause?.kind === "running-twice" && sightings.filter(mayBePromoted).some(isDue);
  for (const sighting of sightings) {
    if (isDue(sighting) && (suspect || mayBePromoted(sighting))) create(work, track, "demote", sighting.node);
  }
}

function createStops(work: Work, track: Track): void {
  const { instance } = track;
  for (const sighting of sightingsToStop(instance)) {
    const { node, stopping } = sighting;
    if (stopping) continue;
    const verb = isSource(sighting) && !instance.stopCause ? "vacate" : "stop";
    enter(work, track, { verb, node, step: newAction(work, track, "stop", node), given: false });
  }
}

function createArrival(work: Work, track: Track): void {
  const { instance } = track;
  const { migration, starts, node, copies } = instance;
  if (migration) createMigration(work, track, migration);
  else if (starts && node) create(work, track, "start", node);
  else if (!instance.stopCause && !isFixed(instance)) for (const copy of copies) createReload(work, track, copy);
}

function createMigration(work: Work, track: Track, { source, target, next }: Migration): void {
  const stages = [
    { action: "migrate_to", verb: "migrate", on: source, peer: target },
    { action: "migrate_from", verb: "migrate", on: target, peer: source },
    { action: "stop", verb: "vacate", on: source, peer: undefined },
  ] as const;
  let previous;
  for (const { action, verb, on, peer } of stages.slice(stages.findIndex((stage) => stage.action === next))) {
    const step = newAction(work, track, action, on, peer);
    if (previous !== undefined) work.graph.order(previous, step);
    enter(work, track, { verb, node: verb === "migrate" ? target : source, step, given: false });
    previous = step;
  }
}

/** A reload is ordered as a start would be, but restarts nothing. */
function createReload(work: Work, track: Track, { outdated, record, node }: Sighting): void {
  if (outdated !== "reloadable" || record.pending.includes("reload") || !takesOrders(node)) return;
  const step = newAction(work, track, "reload", node);
  work.graph.order(track.start.open, step);
  work.graph.order(step, track.start.done);
}

/** One owner: a start or a promotion waits until the instance is known everywhere, and has stopped everywhere. */
function orderPhases({ graph }: Work, track: Track): void {
  const { idle, known, usable, start, stop, promote, demote, migrate, vacate } = track;
  graph.order(usable, start.open);
  graph.order(stop.end, start.open);
  graph.order(known, stop.open);
  graph.order(known, start.end);
  graph.order(idle, start.end);
  if (demote) {
    graph.order(known, demote.open);
    graph.order(demote.end, stop.open);
    graph.order(demote.end, start.open);
  }
  if (promote) {
    for (const earlier of [usable, stop.end, start.end, demote?.end, vacate?.end])
      if (earlier !== undefined) graph.order(earlier, promote.open);
    graph.order(known, promote.end);
    graph.order(idle, promote.end);
  }
  if (migrate) {
    graph.order(usable, migrate.open);
    graph.order(stop.done, migrate.open);
  }
  if (vacate) graph.order(known, vacate.open);
}
