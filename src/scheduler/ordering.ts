// Orders the actions of different instances.
import assert from "node:assert";
import type { Track, Work } from "./actions.ts";
import type { Sequence } from "./blueprint.ts";
import { type Step, order } from "./graph.ts";
import type { Cluster, Instance, Node } from "./state.ts";

export function trackOf({ tracks }: Work, instance: Instance): Track {
  const track = tracks.get(instance);
  assert(track, "every instance has a track");
  return track;
}

/** Gives each instance a point of its own, made when it is first asked for. */
export function pointsFor({ graph }: Work): (instance: Instance) => Step {
  const points = new Map<Instance, Step>();
  return (instance) => {
    let point = points.get(instance);
    if (!point) points.set(instance, (point = graph.point()));
    return point;
  };
}

/**
 * A dependent starts after what it needs, and stops before it. It also stops before what it needs starts: no plan
 * remembers another, so once that start has ended, nothing would show that the dependent still has to restart.
 */
export function orderDependencies(_cluster: Cluster, work: Work): void {
  const dependentsKnown = pointsFor(work);
  for (const first of work.tracks.values()) {
    for (const need of first.instance.neededBy) {
      const then = trackOf(work, need.then);
      order(first.ready, then.ready);
      for (const start of then.starts) order(first.ready, start);
      if (!need.lasting) continue;
      order(then.stopped, first.stopped);
      for (const stop of first.stops) order(then.stopped, stop);
      order(then.known, dependentsKnown(first.instance));
      order(dependentsKnown(then.instance), dependentsKnown(first.instance));
    }
    // A dependent that may be running may have to stop first.
    for (const stop of first.stops) order(dependentsKnown(first.instance), stop);
  }
}

export function orderFormerDependencies(_cluster: Cluster, work: Work): void {
  for (const first of work.tracks.values()) {
    for (const then of first.instance.formerlyNeededBy) {
      for (const step of [first.stopped, ...first.stops]) order(trackOf(work, then).stopped, step, "optional");
    }
  }
}

export function orderSequences({ sequences }: Cluster, work: Work): void {
  for (const sequence of sequences) {
    const between = work.graph.point();
    const strength = sequence.mandatory ? "mandatory" : "optional";
    for (const first of sequence.firsts) awaitFirst(sequence, trackOf(work, first), between);
    for (const then of sequence.thens) {
      const { starts, stops } = trackOf(work, then);
      for (const step of sequence.thenVerb === "start" ? starts : stops) order(between, step, strength);
    }
  }
}

function awaitFirst({ firstVerb, mandatory, origin }: Sequence<Instance>, first: Track, between: Step): void {
  const strength = mandatory ? "mandatory" : "optional";
  if (mandatory) order(first.known, between);
  if (firstVerb === "stop") {
    for (const { step } of first.departures) order(step, between, strength);
    return;
  }
  for (const step of first.arrivals) order(step, between, strength);
  if (mandatory && first.instance.downCause)
    between.obstacle = { kind: "awaits-start", other: first.instance.id, origin };
}

/** Instances that must be apart never share a node, not even in passing. */
export function orderRivals({ rivalries }: Cluster, work: Work): void {
  for (const [one, other] of rivalries) {
    startAfterLeaving(work, one, other);
    startAfterLeaving(work, other, one);
  }
}

function startAfterLeaving(work: Work, arriving: readonly Instance[], leaving: readonly Instance[]): void {
  const absentFrom = new Map<Node, Step>();
  for (const instance of arriving) {
    for (const start of trackOf(work, instance).starts) {
      assert(instance.node, "what starts has a node");
      const absent = absentFrom.get(instance.node) ?? work.graph.point();
      absentFrom.set(instance.node, absent);
      order(absent, start);
    }
  }
  for (const instance of leaving) {
    const { departures, inquiries } = trackOf(work, instance);
    for (const { node, step } of [...departures, ...inquiries]) {
      const absent = absentFrom.get(node);
      if (absent) order(step, absent);
    }
  }
}
