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

/** How much an instance likes each node, with every term kept beside the sum. */
export class Scores {
  readonly contributions: Contribution[] = [];
  readonly totals: number[];

  constructor(readonly nodes: readonly Node[]) {
    this.totals = nodes.map(() => 0);
  }

  of(node: Node): number {
    return this.totals[node.index] ?? 0;
  }

  add(node: Node, score: number, source: ScoreSource): void {
    if (score === 0) return;
    this.totals[node.index] = addScores(this.of(node), score);
    this.contributions.push({ node, score, source });
  }

  ban(node: Node, source: ScoreSource): void {
    this.add(node, -INFINITY, source);
  }

  /** Adds a wish, unless that would leave no node to run on. Returns whether it did. */
  addIfBearable(wish: Totals, source: ScoreSource): boolean {
    if (!isBearable(this.totals, wish)) return false;
    for (const node of this.nodes) {
      if (this.of(node) > -INFINITY) this.add(node, wish[node.index] ?? 0, source);
    }
    return true;
  }
}

export function isBearable(totals: Totals, wish: Totals): boolean {
  return totals.some((total, index) => addScores(total, wish[index] ?? 0) >= 0);
}
