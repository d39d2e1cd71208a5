// Gives each instance its node, one after another.
import { INFINITY } from "../cib/values.ts";
import { isMandatory } from "./blueprint.ts";
import { type Wishes, avoidDependent, followPrimary, gatherWishes, hearDependent } from "./colocation.ts";
import { type Cluster, type Instance, type Node, isFixed } from "./state.ts";

export function place({ instances, nodes }: Cluster): void {
  const wishes = gatherWishes(instances);
  const placed = new Set<Instance>();
  const load = new Map(nodes.map((node) => [node, 0]));
  for (const instance of instances) {
    applyColocations(instance, placed, wishes);
    if (!instance.veto) choose(instance, load);
    instance.node = isFixed(instance) ? instance.copies[0]?.node : instance.choice;
    if (instance.node) load.set(instance.node, (load.get(instance.node) ?? 0) + 1);
    placed.add(instance);
  }
}

/** What must hold goes first, since a mere wish is dropped if it leaves no node. */
function applyColocations(instance: Instance, placed: ReadonlySet<Instance>, wishes: Wishes): void {
  for (const colocation of instance.dependents) {
    if (colocation.score <= -INFINITY) avoidDependent(colocation);
  }
  for (const mandatory of [true, false]) {
    for (const colocation of instance.primaries) {
      const { primary } = colocation;
      const settled = placed.has(primary) || (isFixed(primary) && colocation.score <= -INFINITY);
      if (isMandatory(colocation) === mandatory && settled) followPrimary(colocation);
    }
    for (const colocation of instance.dependents) {
      if (isMandatory(colocation) === mandatory && !placed.has(colocation.dependent)) hearDependent(colocation, wishes);
    }
  }
}

/** The highest score; then the fewest resources so far; then its home; then the name. Above 0, its home wins any tie. */
function choose(instance: Instance, load: ReadonlyMap<Node, number>): void {
  const { scores, home } = instance;
  const bestScore = Math.max(...scores.totals);
  if (bestScore < 0) return;
  if (home && bestScore > 0 && scores.of(home) === bestScore) {
    instance.choice = home;
    return;
  }
  const best = scores.nodes.filter((node) => scores.of(node) === bestScore);
  const leastLoad = Math.min(...best.map((node) => load.get(node) ?? 0));
  const idlest = best.filter((node) => load.get(node) === leastLoad);
  instance.choice = home && idlest.includes(home) ? home : idlest[0];
  if (best.length > 1) instance.tied = best;
}
