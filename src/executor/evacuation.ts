import { dependenciesOf } from "../cib/dependencies.ts";
import { mayRun, type Dependency } from "../cib/status.ts";
import type { Executor } from "./executor.ts";

/**
 * Takes the next step in stopping all that a node manages, without a controller: dependents first.
 * Says whether it is over. What fails to stop stays, and so does all that it depends on.
 */
export function evacuate(executor: Executor, former: readonly Dependency[], why: string, now: number): boolean {
  executor.withdrawStarts();
  executor.advance(now);
  const managed = executor.instances.filter(({ resource }) => executor.isManaged(resource));
  const remaining = managed.filter((instance) => mayRun(instance) || instance.pending.includes("start"));
  if (remaining.length === 0) return true;

  const dependencies = [...dependenciesOf(executor.configuration), ...former];
  const stuck = remaining.filter(({ failed }) => failed?.action === "stop");
  const pinned = neededBy(stuck, dependencies);
  const movable = remaining.filter((instance) => !stuck.includes(instance) && !pinned.has(instance.resource));
  const needed = neededBy(movable, dependencies);
  const outermost = movable.filter(({ resource }) => !needed.has(resource));
  // Former and current dependencies together may form a loop, in which nothing is outermost.
  for (const { resource, pending } of outermost.length > 0 ? outermost : movable) {
    if (pending.length === 0) executor.add(resource, { action: "stop", why });
  }
  return movable.length === 0;
}

/** All that these depend on, however indirectly. */
function neededBy(instances: readonly { resource: string }[], dependencies: readonly Dependency[]): Set<string> {
  const firstsOf = new Map<string, string[]>();
  for (const { first, then } of dependencies) firstsOf.set(then, [...(firstsOf.get(then) ?? []), first]);
  const needed = new Set(instances.flatMap(({ resource }) => firstsOf.get(resource) ?? []));
  for (const resource of needed) {
    for (const first of firstsOf.get(resource) ?? []) needed.add(first);
  }
  return needed;
}
