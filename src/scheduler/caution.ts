// A plan takes each unknown at its last known value. These rules keep a guess from doing harm before it is checked.
import { INFINITY } from "../cib/values.ts";
import type { Work } from "./actions.ts";
import { type Step, order } from "./graph.ts";
import { pointsFor, trackOf } from "./ordering.ts";
import type { Cluster, Instance, Node } from "./state.ts";

/** Instances that colocations join, however indirectly. Each may sway where the others go. */
interface Neighbourhood {
  readonly known: Step;
  /** The nodes between which the load, and so any resource at all, has decided for one of them. */
  readonly tied: Set<Node>;
}

/** An instance does not start beside a primary that may turn out to run elsewhere. */
export function delayStartsUntilPrimariesKnown(_cluster: Cluster, work: Work): void {
  const primariesKnown = pointsFor(work);
  for (const { instance, starts } of work.tracks.values()) {
    for (const { primary, score } of instance.primaries) {
      if (score < INFINITY) continue;
      order(trackOf(work, primary).known, primariesKnown(instance));
      order(primariesKnown(primary), primariesKnown(instance), "optional");
    }
    for (const start of starts) order(primariesKnown(instance), start);
  }
}

/** An instance that stops for the sake of others waits until all that its stop follows from is certain. */
export function delayStopsUntilJustified({ instances }: Cluster, work: Work): void {
  if (!instances.some(({ stopCause }) => stopCause)) return;
  const neighbourhoods = findNeighbourhoods(instances, work);
  const byId = new Map(instances.map((instance) => [instance.id, instance]));
  const justified = pointsFor(work);
  const allKnown = work.graph.point();

  for (const { instance, known, stops } of work.tracks.values()) {
    const point = justified(instance);
    order(known, point);
    order(known, allKnown);
    for (const stop of stops) order(point, stop);

    const cause = instance.stopCause ?? instance.downCause;
    const neighbourhood = neighbourhoods.get(instance);
    if (cause?.kind === "needs" || cause?.kind === "restarts-with") {
      const other = byId.get(cause.other);
      if (other) order(justified(other), point, "optional");
    } else if (neighbourhood && (cause?.kind === "displaced" || cause?.kind === "nowhere")) {
      order(neighbourhood.known, point);
      if (instance.home && neighbourhood.tied.has(instance.home)) order(allKnown, point);
    }
  }
}

function findNeighbourhoods(instances: readonly Instance[], work: Work): Map<Instance, Neighbourhood> {
  const neighbourhoods = new Map<Instance, Neighbourhood>();
  for (const root of instances) {
    if (neighbourhoods.has(root)) continue;
    const neighbourhood: Neighbourhood = { known: work.graph.point(), tied: new Set() };
    const members = new Set([root]);
    for (const member of members) {
      neighbourhoods.set(member, neighbourhood);
      order(trackOf(work, member).known, neighbourhood.known);
      for (const node of member.tied) neighbourhood.tied.add(node);
      for (const { primary } of member.primaries) members.add(primary);
      for (const { dependent } of member.dependents) members.add(dependent);
    }
  }
  return neighbourhoods;
}
