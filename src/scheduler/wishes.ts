// Before a primary is placed it hears its dependents, and theirs in turn, since they will have to follow it.
import { INFINITY, addScores } from "../cib/values.ts";
import { nodesWith } from "./colocation.ts";
import type { Tie } from "./parties.ts";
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
    const cornered = isCornered(first);
    const refuges = first.primary.instances.flatMap(({ home }) => (home?.cordon ? home : []));
    const workList = [{ tie: first, factor: first.pairing.score / INFINITY }];
    for (let next = workList.pop(); next; next = workList.pop()) {
      const { tie, factor } = next;
      const { dependent, pairing } = tie;
      if (heard.has(dependent) || !hasSay(tie)) continue;
      if (heard.add(dependent).size > HEARD_FREELY && this.fund-- <= 0) return;
      const totals = scale(pooled(wishOf(tie, refuges), dependent.scores.nodes, pairing.attribute), factor, cornered);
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

/** A rival that has one node left is given it, if keeping apart matters more than the primary's stickiness. */
function isCornered({ dependent, pairing }: Tie): boolean {
  const { score, primary } = pairing;
  if (score >= 0 || primary.settings.stickiness >= -score || primary.role !== pairing.dependent.role) return false;
  const members = dependent.instances[0]?.group?.members ?? [dependent];
  const isOpen = (node: Node): boolean =>
    [dependent, ...members].every(({ scores }) => scores.despiteCordon(node) >= 0);
  return dependent.scores.nodes.filter(isOpen).length === 1;
}

/** That a cordon keeps the dependent from one of the `refuges` must not drive the primary from there. */
function wishOf({ dependent, pairing }: Tie, refuges: readonly Node[]): Totals {
  const {
    clone,
    instances: [instance],
    scores,
    primaries,
  } = dependent;
  const scoreOf = (node: Node): number => (refuges.includes(node) ? scores.despiteCordon(node) : scores.of(node));
  const totals = refuges.length > 0 ? scores.nodes.map(scoreOf) : scores.totals;
  if (clone || !instance) return totals;
  if (isFixed(instance)) {
    return scores.nodes.map((node) => (instance.copies.some((copy) => copy.node === node) ? INFINITY : scoreOf(node)));
  }
  if (pairing.origin.kind !== "group") return totals;
  // A member tells its group where its other primaries have gone.
  const bounds = primaries.filter((tie) => tie.pairing.score >= INFINITY && tie.primary.turn === "over").map(nodesWith);
  if (bounds.length === 0) return totals;
  return scores.nodes.map((node) => (bounds.every((nodes) => nodes.includes(node)) ? scoreOf(node) : -INFINITY));
}

/** Nodes that agree in the attribute are all worth as much as the best of them. */
function pooled(wish: Totals, nodes: readonly Node[], attribute: string | undefined): Totals {
  if (attribute === undefined) return wish;
  const values = nodes.map(({ attributes }) => attributes.get(attribute)?.toLowerCase());
  const best = new Map<string | undefined, number>();
  values.forEach((value, index) => best.set(value, Math.max(best.get(value) ?? -INFINITY, wish[index] ?? 0)));
  return values.map((value) => best.get(value) ?? -INFINITY);
}

/** A wish counts in proportion to the colocation's score, and what would round away counts as 1 in its direction. */
export function scale(wish: Totals, factor: number, heedsBans = false): Totals {
  if (factor === 1) return wish.slice();
  return wish.map((score) => {
    // That a rival cannot have a node is, as a rule, no reason to take it.
    if (score === 0 || (factor < 0 && score < 0 && !(heedsBans && score <= -INFINITY))) return 0;
    const weighed = score * factor;
    return Math.sign(weighed) * Math.round(Math.abs(weighed)) || Math.sign(factor);
  });
}

/**
 * A clone serves many, so no dependent may rule a node out for it. A node that one would is worth next to nothing,
 * whatever the ones behind that dependent think of it. Returns a `grant` that adds to `totals` on these terms.
 */
export function gently(totals: number[], note: (granted: Wish) => void): (wish: Wish) => boolean {
  let shunned = totals.map(() => false);
  return (wish) => {
    const sums = totals.map((total, index) => addScores(total, wish.totals[index] ?? 0));
    const shuns = totals.map((total, index) => shunned[index] === true || (total > 0 && (sums[index] ?? 0) < 0));
    if (totals.every((total, index) => total < 0 || shuns[index])) return false;
    const changes = totals.map((total, index) => {
      const sum = sums[index] ?? 0;
      return (shuns[index] ? 1 : sum < 0 && total === 0 ? 0 : sum) - total;
    });
    shunned = shuns;
    changes.forEach((change, index) => (totals[index] = (totals[index] ?? 0) + change));
    note({ totals: changes, source: wish.source });
    return true;
  };
}
