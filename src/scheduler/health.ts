// Node health: the `#health` attributes of a node count as a location for every resource.
import type { ClusterSettings } from "../cib/settings.ts";
import { INFINITY, addScores, parseScore } from "../cib/values.ts";
import type { Contribution } from "./scores.ts";
import type { Node } from "./state.ts";

/** A score as a node attribute may spell it: a number, or one of the three colours. */
export function attributeScore(settings: ClusterSettings, value: string): number {
  const strategy = settings.nodeHealthStrategy;
  const weighed = strategy === "progressive" || strategy === "custom";
  switch (value.toLowerCase()) {
    case "red":
      return weighed ? settings.nodeHealthRed : strategy === "none" ? 0 : -INFINITY;
    case "yellow":
      return weighed ? settings.nodeHealthYellow : strategy === "only-green" ? -INFINITY : 0;
    case "green":
      return weighed ? settings.nodeHealthGreen : 0;
    default:
      return parseScore(value) ?? 0;
  }
}

export interface Health {
  readonly node: Node;
  readonly total: number;
  readonly contributions: readonly Contribution[];
}

/** Of the nodes whose health counts for or against them. */
export function healthOf(settings: ClusterSettings, nodes: readonly Node[]): Health[] {
  if (settings.nodeHealthStrategy === "none") return [];
  const base = settings.nodeHealthStrategy === "progressive" ? settings.nodeHealthBase : 0;
  return nodes.flatMap((node) => {
    const indicators = [...node.attributes].filter(([name]) => name.startsWith("#health"));
    const contributions = [["node-health-base", String(base)] as const, ...indicators].map(
      ([attribute, value]): Contribution => ({
        node,
        score: attributeScore(settings, value),
        source: { kind: "health", node: node.name, attribute, value },
      }),
    );
    const total = contributions.reduce((sum, { score }) => addScores(sum, score), 0);
    return total === 0 ? [] : [{ node, total, contributions }];
  });
}
