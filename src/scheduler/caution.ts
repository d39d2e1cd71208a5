// A plan takes each unknown at its last known value. These rules keep a guess from doing harm before it is checked.
import { INFINITY } from "../cib/values.ts";
import type { DemoteCause, DownCause } from "./causes.ts";
import { type Step, pointsFor } from "./graph.ts";
import type { Relations } from "./relations.ts";
import type { Cluster, Instance, Node } from "./state.ts";
import { type Work, trackOf } from "./tracks.ts";

/** Instances that colocations and clones join, however indirectly. Each may sway where the others go. */
interface Neighbourhood {
  readonly known: Step;
  /** The nodes between which the load, and so any resource at all, has decided for one of them. */
  readonly tied: Set<Node>;
}

/** An instance does not start beside a primary that may turn out to run elsewhere. */
export function delayStartsUntilPrimariesKnown(work: Work): void {
  const { graph } = work;
  const primariesKnown = pointsFor(graph);
  for (const { instance, start, migrate, promote } of work.tracks.values()) {
    for (const { primary, score } of instance.primaries) {
      if (score < INFINITY) continue;
      graph.order(trackOf(work, primary).known, primariesKnown(instance));
      graph.order(primariesKnown(primary), primariesKnown(instance), "optional");
    }
    if (instance.starts) graph.order(primariesKnown(instance), (migrate ?? start).open);
    if (instance.promotes && promote) graph.order(primariesKnown(instance), promote.open);
  }
}

/** A dependent that may be running may have to stop first. */
export function delayStopsUntilDependentsKnown(work: Work, { needs }: Relations): void {
  const { graph } = work;
  const dependentsKnown = pointsFor(graph);
  for (const { providers, providerLevel, thens, lasting } of needs) {
    if (!lasting) continue;
    const thensKnown = graph.point();
    for (const then of thens) {
      graph.order(trackOf(work, then).known, thensKnown);
      graph.order(dependentsKnown(then), thensKnown, "optional");
    }
    for (const members of providers) {
      for (const member of members) {
        graph.order(thensKnown, dependentsKnown(member));
        const { stop, demote, migrate } = trackOf(work, member);
        if (providerLevel === "Promoted" && demote) graph.order(thensKnown, demote.open);
        else if (member.stopCause) graph.order(thensKnown, (migrate ?? stop).open);
      }
    }
  }
}

/** An instance that stops or is demoted for the sake of others waits until all that this follows from is certain. */
export function delayStopsUntilJustified(cluster: Cluster, work: Work): void {
  const { instances } = cluster;
  const { graph } = work;
  if (!instances.some(({ stopCause, demoteCause }) => stopCause ?? demoteCause)) return;
  const neighbourhoods = findNeighbourhoods(instances, work);
  const justified = pointsFor(graph);
  const allKnown = graph.point();

  const awaitGrounds = (instance: Instance, cause: DemoteCause | DownCause | undefined, point: Step): void => {
    const neighbourhood = neighbourhoods.get(instance);
    if (cause?.kind === "needs" || cause?.kind === "restarts-with") {
      graph.order(justified(cause.other), point, "optional");
    } else if (neighbourhood && cause && FOLLOWS_FROM_PLACEMENT.has(cause.kind)) {
      graph.order(neighbourhood.known, point);
      if (instance.home && neighbourhood.tied.has(instance.home)) graph.order(allKnown, point);
    }
  };
  for (const { instance, known, stop, demote, migrate } of work.tracks.values()) {
    const { id, replica, stopCause, downCause, demoteCause, unpromotedBy, promoted } = instance;
    const point = justified(id);
    graph.order(known, point);
    graph.order(known, allKnown);
    if (replica) graph.order(point, justified(replica.clone.id), "optional");
    awaitGrounds(instance, stopCause ?? downCause, point);
    if (demote) awaitGrounds(instance, demoteCause ?? unpromotedBy ?? (promoted ? undefined : NOT_CHOSEN), point);
    for (const phase of [stop, demote, migrate]) if (phase) graph.order(point, phase.open);
  }
}

const FOLLOWS_FROM_PLACEMENT = new Set(["displaced", "nowhere", "not-chosen"]);
const NOT_CHOSEN = { kind: "not-chosen" } as const;

function findNeighbourhoods(instances: readonly Instance[], work: Work): Map<Instance, Neighbourhood> {
  const neighbourhoods = new Map<Instance, Neighbourhood>();
  const clonesSeen = new Set<unknown>();
  for (const root of instances) {
    if (neighbourhoods.has(root)) continue;
    const neighbourhood: Neighbourhood = { known: work.graph.point(), tied: new Set() };
    const members = new Set([root]);
    for (const member of members) {
      neighbourhoods.set(member, neighbourhood);
      work.graph.order(trackOf(work, member).known, neighbourhood.known);
      for (const node of member.tied) neighbourhood.tied.add(node);
      for (const { primary } of member.primaries) members.add(primary);
      for (const { dependent } of member.dependents) members.add(dependent);
      const clone = member.replica?.clone;
      if (!clone || clonesSeen.has(clone)) continue;
      clonesSeen.add(clone);
      for (const replica of clone.replicas) for (const sibling of replica.members) members.add(sibling);
    }
  }
  return neighbourhoods;
}
