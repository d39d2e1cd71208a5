// From an instance's scores to its node.
import type { Capacity } from "./capacity.ts";
import { type Instance, type Node, isFixed } from "./state.ts";

/** Gives an instance the best node that has room for it, if there is one. */
export function assignBest(instance: Instance, capacity: Capacity): void {
  const { bans, roomiest } = capacity.shortages(instance);
  for (const { node, source } of bans) instance.scores.ban(node, source);
  assign(instance, instance.veto ? undefined : choose(instance, capacity, roomiest), capacity);
}

export function assign(instance: Instance, choice: Node | undefined, capacity: Capacity): void {
  instance.choice = choice;
  instance.node = isFixed(instance) ? instance.copies[0]?.node : choice;
  if (instance.node) capacity.count(instance.node);
  capacity.book(instance, instance.node ? [instance.node] : []);
}

/** The highest score; then as the strategy says; then the name. Above 0, its home wins any tie. */
function choose(instance: Instance, capacity: Capacity, preferred: Node | undefined): Node | undefined {
  const { scores, home, replica } = instance;
  const bestScore = scores.totals.reduce((best, total) => Math.max(best, total), 0);
  const best = scores.nodes.filter((node) => scores.of(node) === bestScore);
  if (best.length < 2) return best[0];
  // A cordoned node is not emptied for the sake of balance.
  if (home?.cordon && best.includes(home)) return home;
  if (preferred && best.includes(preferred)) return preferred;
  // The replicas of a unique clone spread out, unless they are sticky.
  if (home && bestScore > 0 && best.includes(home) && !replica?.clone.settings.globallyUnique) return home;
  instance.tied = best;
  if (capacity.strategy === "minimal") return best[0];
  const lead = (node: Node, other: Node): number =>
    (capacity.strategy === "balanced" ? capacity.compare(node, other) : 0) ||
    capacity.countOn(other) - capacity.countOn(node) ||
    Number(node === home) - Number(other === home);
  return best.reduce((winner, node) => (lead(node, winner) > 0 ? node : winner));
}
