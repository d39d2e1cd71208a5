import { dependenciesOf } from "../cib/dependencies.ts";
import { volumePartId } from "../cib/inventory/names.ts";
import { volumesHeldBy } from "../cib/inventory/parts.ts";
import { primitiveIdOf } from "../cib/resources.ts";
import { isArriving, mayRun, type Dependency, type InstanceStatus } from "../cib/status.ts";
import type { Executor } from "./executor.ts";

export interface Evacuation {
  readonly why: string;
  /** Instances of promotable clones are only demoted, unless they need something that stops. */
  readonly keepsUnpromoted?: boolean;
}

/**
 * Takes the next step in stopping all that a node manages, without a controller: dependents first, and a demote
 * before each stop. Says whether it is over. What fails to stop stays, and so does all that it depends on.
 */
export function evacuate(executor: Executor, former: readonly Dependency[], how: Evacuation, now: number): boolean {
  executor.withdrawStarts();
  executor.advance(now);
  const managed = executor.instances.filter(({ resource }) => executor.isManaged(resource));
  const running = managed.filter(
    (instance) => (mayRun(instance) && !executor.isSwept(instance.resource)) || isArriving(instance),
  );
  if (running.length === 0) return true;

  const holders = executor.instances.filter((instance) => mayRun(instance) && holdingsOf(instance).length > 0);
  const dependencies = [...dependenciesOf(executor.configuration), ...former, ...holders.flatMap(holdingsOf)];
  const kept = new Set(how.keepsUnpromoted ? toKeep(executor, running, dependencies) : []);
  const remaining = running.filter((instance) => !kept.has(instance) || mayBePromoted(instance));
  const stuck = remaining.filter(({ failed }) => failed?.action === "stop");
  const leftAlone = holders.filter(({ resource }) => !executor.isManaged(resource)).flatMap(holdingsOf);
  const pinned = new Set([...reachedFrom(stuck, dependencies, "first"), ...leftAlone.map(({ first }) => first)]);
  const movable = remaining.filter((instance) => !stuck.includes(instance) && !pinned.has(idOf(instance)));
  const needed = reachedFrom(movable, dependencies, "first");
  const outermost = movable.filter((instance) => !needed.has(idOf(instance)));
  // Former and current dependencies together may form a loop, in which nothing is outermost.
  for (const instance of outermost.length > 0 ? outermost : movable) {
    const { resource, role, failed, pending } = instance;
    const action = role === "Promoted" && failed?.action !== "demote" ? "demote" : "stop";
    const stopFollows = (action === "demote" && !kept.has(instance)) || undefined;
    if (pending.length === 0) executor.add(resource, { action, why: how.why, unbidden: true, stopFollows });
  }
  return movable.length === 0;
}

/** A copy needs the volumes that it was started with, whatever the configuration says of them by now. */
function holdingsOf(instance: InstanceStatus): Dependency[] {
  return volumesHeldBy(instance.parameters).flatMap((volume) => {
    const [lock, mount] = [volumePartId(volume, "lock"), volumePartId(volume, "mount")];
    return [
      { first: lock, then: mount },
      { first: lock, then: idOf(instance) },
      { first: mount, then: idOf(instance) },
    ];
  });
}

function toKeep(
  executor: Executor,
  running: readonly InstanceStatus[],
  dependencies: readonly Dependency[],
): InstanceStatus[] {
  const mayStay = ({ resource, failed }: InstanceStatus): boolean =>
    executor.isPromotable(resource) && failed?.action !== "demote";
  const leaving = running.filter((instance) => !mayStay(instance));
  const bereft = reachedFrom(leaving, dependencies, "then");
  return running.filter((instance) => mayStay(instance) && !bereft.has(idOf(instance)));
}

function mayBePromoted({ role, pending }: InstanceStatus): boolean {
  return role === "Promoted" || role === "Unknown" || pending.includes("promote");
}

/** All that these depend on (`first`), or that depends on them (`then`), however indirectly. */
function reachedFrom(
  instances: readonly InstanceStatus[],
  dependencies: readonly Dependency[],
  side: keyof Dependency,
): Set<string> {
  const nextOf = new Map<string, string[]>();
  for (const dependency of dependencies) {
    const from = dependency[side === "first" ? "then" : "first"];
    nextOf.set(from, [...(nextOf.get(from) ?? []), dependency[side]]);
  }
  const reached = new Set(instances.flatMap((instance) => nextOf.get(idOf(instance)) ?? []));
  for (const id of reached) {
    for (const next of nextOf.get(id) ?? []) reached.add(next);
  }
  return reached;
}

function idOf({ resource }: InstanceStatus): string {
  return primitiveIdOf(resource);
}
