// Before a primary is placed it hears its dependents, and theirs in turn, since they will have to follow it.
import { INFINITY, addScores } from "../cib/values.ts";
import type { Party, Tie } from "./parties.ts";
import type { Totals, Wish } from "./scores.ts";
import { type Node, isFixed } from "./state.ts";

/** Each primary may hear this many dependents. To hear more it draws on a fund, which keeps the whole pass linear. */
const HEARD_FREELY = 100;
const FUND_PER_PARTY = 10;

export class Hearings {
  private fund: number;

  constructor(partyCount: number) {
    this.fund = FUND_PER_PARTY * partyCount;
  }

  /** Puts each wish to `grant`, depth first. Those behind a dependent that is refused are not heard. */
  hear(first: Tie, grant: (wish: Wish) => boolean): void {
    const heard = new Set([first.primary]);
    const workList = [{ tie: first, factor: first.pairing.score / INFINITY }];
    for (let next = workList.pop(); next; next = workList.pop()) {
      const { tie, factor } = next;
      const { dependent, pairing } = tie;
      if (heard.has(dependent) || !hasSay(tie)) continue;
      if (heard.add(dependent).size > HEARD_FREELY && this.fund-- <= 0) return;
      const totals = scale(pooled(wishOf(dependent), dependent.scores.nodes, pairing.attribute), factor);
      if (!grant({ totals, source: { kind: "dependent", other: dependent.id, origin: pairing.origin } })) continue;
      for (const further of dependent.dependents.toReversed()) {
        workList.push({ tie: further, factor: (factor * further.pairing.score) / INFINITY });
      }
    }
  }
}

/** Without `influence`, a dependent has a say only in where its primary starts. */
function hasSay({ dependent, primary, pairing }: Tie): boolean {
  return dependent.turn !== "over" && (pairing.influence || !primary.instances.some(({ home }) => home));
}

function wishOf({ clone, instances: [instance], scores }: Party): Totals {
  if (clone || !instance || !isFixed(instance)) return scores.totals;
  const totals = [...scores.totals];
  for (const { node } of instance.copies) totals[node.index] = INFINITY;
  return totals;
}

/** Nodes that agree in the attribute are all worth as much as the best of them. */
function pooled(wish: Totals, nodes: readonly Node[], attribute: string | undefined): Totals {
  if (attribute === undefined) return wish;
  const values = nodes.map(({ attributes }) => attributes.get(attribute)?.toLowerCase());
  const best = new Map<string | undefined, number>();
  values.forEach((value, index) => best.set(value, Math.max(best.get(value) ?? -INFINITY, wish[index] ?? 0)));
  return values.map((value) => best.get(value) ?? -INFINITY);
}

/** A wish counts in proportion to the colocation's score, but never rounds away. */
function scale(wish: Totals, factor: number): Totals {
  if (factor === 1) return wish.slice();
  return wish.map((score) => {
    // That a rival cannot have a node is no reason to take it.
    if (score === 0 || (factor < 0 && score < 0)) return 0;
    return Math.sign(score * factor) * Math.max(1, Math.round(Math.abs(score * factor)));
  });
}

/**
 * A clone serves many, so no dependent may rule a node out for it. A node that one would is worth next to nothing,
 * whatever the ones behind that dependent think of it. Returns a `grant` that adds to `totals` on these terms.
 */
export function gently(totals: number[], note: (granted: Wish) => void): (wish: Wish) => boolean {
  const shunned = new Set<number>();
  return (wish) => {
    const changes = totals.map((total, index) => {
      if (shunned.has(index)) return 0;
      const sum = addScores(total, wish.totals[index] ?? 0);
      if (sum >= 0 || total < 0) return sum - total;
      if (total > 0) shunned.add(index);
      return Math.min(total, 1) - total;
    });
    changes.forEach((change, index) => (totals[index] = (totals[index] ?? 0) + change));
    note({ totals: changes, source: wish.source });
    return true;
  };
}
