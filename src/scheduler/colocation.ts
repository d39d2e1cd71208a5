// Colocation works both ways: a dependent follows its primary, and the primary first hears its dependents' wishes.
import { INFINITY, addScores } from "../cib/values.ts";
import type { Colocation } from "./blueprint.ts";
import type { ScoreSource } from "./reasons.ts";
import { type Totals, isBearable } from "./scores.ts";
import { type Instance, type Node, isFixed } from "./state.ts";

/** How many dependents are heard one by one, when what they want together is out of the question. */
const MAX_DEPENDENTS_HEARD = 100;

/** What each instance and all that follow it want, taken together. */
export type Wishes = ReadonlyMap<Instance, Totals>;

/** Dependents are placed after their primaries, so one pass from the back sums up every chain. */
export function gatherWishes(instances: readonly Instance[]): Wishes {
  const wishes = new Map<Instance, Totals>();
  for (const instance of instances.toReversed()) {
    if (instance.primaries.length === 0) continue;
    let totals = ownWish(instance);
    for (const { dependent, score } of instance.dependents) {
      const wish = scale(wishes.get(dependent) ?? [], score / INFINITY);
      if (isBearable(totals, wish)) totals = totals.map((total, index) => addScores(total, wish[index] ?? 0));
    }
    wishes.set(instance, totals);
  }
  return wishes;
}

function ownWish(instance: Instance): Totals {
  if (!isFixed(instance)) return instance.ownTotals;
  const totals = [...instance.ownTotals];
  for (const { node } of instance.copies) totals[node.index] = INFINITY;
  return totals;
}

/** A wish counts in proportion to the colocation's score, but never rounds away. */
function scale(wish: Totals, factor: number): Totals {
  if (factor === 1) return wish;
  return wish.map((score) => {
    // That a rival cannot have a node is no reason to take it.
    if (score === 0 || (factor < 0 && score < 0)) return 0;
    return Math.sign(score * factor) * Math.max(1, Math.round(Math.abs(score * factor)));
  });
}

/** Lets a dependent, and those that follow it in turn, weigh in, as far as that leaves the primary a node. */
export function hearDependent(first: Colocation<Instance>, wishes: Wishes): void {
  const { scores } = first.primary;
  const workList = [{ colocation: first, factor: first.score / INFINITY }];
  for (const { colocation, factor } of workList) {
    const { dependent, origin } = colocation;
    const source: ScoreSource = { kind: "dependent", other: dependent.id, origin };
    const grant = (wish: Totals): boolean => scores.addIfBearable(scale(narrow(wish, colocation), factor), source);
    if (grant(wishes.get(dependent) ?? []) || !grant(ownWish(dependent))) continue;
    for (const next of dependent.dependents.slice(0, MAX_DEPENDENTS_HEARD - workList.length)) {
      workList.push({ colocation: next, factor: (factor * next.score) / INFINITY });
    }
  }
}

/** A dependent that has its primaries placed in its own turn tells each of them where the earlier ones went. */
function narrow(wish: Totals, { dependent, primary }: Colocation<Instance>): Totals {
  if ((dependent.resource?.turn ?? 0) > (primary.resource?.turn ?? 0)) return wish;
  const node = dependent.primaries.find((other) => other.score >= INFINITY && other.primary.node)?.primary.node;
  return node ? wish.map((score, index) => (index === node.index ? score : -INFINITY)) : wish;
}

export function followPrimary(colocation: Colocation<Instance>): void {
  const { dependent, primary, score, origin } = colocation;
  if (primary.unseen) return;
  const { scores } = dependent;
  const source: ScoreSource = { kind: score > 0 ? "with" : "apart", other: primary.id, origin };
  if (score >= INFINITY) {
    for (const node of scores.nodes) if (node !== primary.node) scores.ban(node, source);
  } else if (score <= -INFINITY) {
    for (const node of nodesTakenBy(primary)) scores.ban(node, source);
  } else if (primary.node) {
    scores.addIfBearable(
      scores.nodes.map((node) => (node === primary.node ? score : 0)),
      source,
    );
  }
}

/** A primary has to give way to a dependent that cannot move, or that a loop of colocations has placed before it. */
export function avoidDependent({ dependent, primary, origin }: Colocation<Instance>): void {
  for (const node of nodesTakenBy(dependent)) primary.scores.ban(node, { kind: "apart", other: dependent.id, origin });
}

function nodesTakenBy(instance: Instance): Node[] {
  if (isFixed(instance)) return [...instance.copies, ...instance.strays].map(({ node }) => node);
  return instance.node ? [instance.node] : [];
}
