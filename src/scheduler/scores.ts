import { INFINITY, addScores } from "../cib/values.ts";
import type { ScoreSource } from "./reasons.ts";
import type { Node } from "./state.ts";

export interface Contribution {
  readonly node: Node;
  readonly score: number;
  readonly source: ScoreSource;
}

/** A score for each node, by the node's index. A node that scores below 0 is out of the question. */
export type Totals = readonly number[];

/** What another resource would like. It yields if it would leave no node to run on. */
export interface Wish {
  readonly totals: Totals;
  readonly source: ScoreSource;
}

/** Terms that cover many nodes are spelt out only when somebody asks for the reasons. */
type Term = Contribution | Wish | { readonly spared: readonly Node[]; readonly source: ScoreSource };

/** How much a resource likes each node, with every term kept beside the sum. */
export class Scores {
  readonly totals: number[];
  private readonly terms: Term[] = [];

  constructor(readonly nodes: readonly Node[]) {
    this.totals = new Array<number>(nodes.length).fill(0);
  }

  get contributions(): Contribution[] {
    const banned = new Set<Node>();
    const contributions = [];
    for (const term of this.terms) {
      for (const contribution of this.spellOut(term)) {
        if ("totals" in term && banned.has(contribution.node)) continue;
        if (contribution.score <= -INFINITY) banned.add(contribution.node);
        contributions.push(contribution);
      }
    }
    return contributions;
  }

  of(node: Node): number {
    return this.totals[node.index] ?? 0;
  }

  /** What the node would score if it were not cordoned. */
  despiteCordon(node: Node): number {
    if (!node.cordon) return this.of(node);
    const terms = this.contributions.filter((term) => term.node === node && term.source !== node.cordon);
    return terms.reduce((sum, { score }) => addScores(sum, score), 0);
  }

  /** The nodes that are not out of the question. */
  candidates(): Node[] {
    return this.nodes.filter((node) => this.of(node) >= 0);
  }

  /** Whether a wish could still change the outcome. It can lift a score that is below 0, but not a ban. */
  hasChoice(): boolean {
    const open = this.totals.filter((total) => total > -INFINITY);
    return open.length > 1 || open.some((total) => total < 0);
  }

  add(node: Node, score: number, source: ScoreSource): void {
    if (score === 0) return;
    this.totals[node.index] = addScores(this.of(node), score);
    this.terms.push({ node, score, source });
  }

  ban(node: Node, source: ScoreSource): void {
    this.add(node, -INFINITY, source);
  }

  banAllBut(spared: readonly Node[], source: ScoreSource): void {
    const kept = spared.map((node) => this.of(node));
    this.totals.fill(-INFINITY);
    spared.forEach((node, position) => (this.totals[node.index] = kept[position] ?? 0));
    this.terms.push({ spared, source });
  }

  /** Returns whether the wish was granted. */
  grant(wish: Wish): boolean {
    const granted = addIfBearable(this.totals, wish.totals);
    if (granted) this.terms.push(wish);
    return granted;
  }

  private spellOut(term: Term): Contribution[] {
    if ("node" in term) return [term];
    const scoreOf = (node: Node): number => {
      if ("totals" in term) return term.totals[node.index] ?? 0;
      return term.spared.includes(node) ? 0 : -INFINITY;
    };
    return this.nodes.map((node) => ({ node, score: scoreOf(node), source: term.source })).filter(({ score }) => score);
  }
}

/** Adds a wish in place, unless that would leave no node to run on. Returns whether it did. */
export function addIfBearable(totals: number[], wish: Totals): boolean {
  if (!totals.some((total, index) => addScores(total, wish[index] ?? 0) >= 0)) return false;
  for (let index = 0; index < totals.length; index++) totals[index] = addScores(totals[index] ?? 0, wish[index] ?? 0);
  return true;
}
