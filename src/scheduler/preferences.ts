// What each instance thinks of each node, before other resources have a say.
import type { Location, Rule } from "../cib/configuration.ts";
import { evaluateRule } from "../cib/rules.ts";
import { INFINITY, parseScore } from "../cib/values.ts";
import { banAfterHardErrors, banAfterTooManyFailures } from "./failures.ts";
import type { ScoreSource } from "./reasons.ts";
import { type Cluster, type Instance, type Node, recheckBy } from "./state.ts";

const RULES: readonly ((cluster: Cluster, instance: Instance) => void)[] = [
  banClosedNodes,
  stayOnPendingNode,
  applyLocations,
  applyStickiness,
  banAfterHardErrors,
  banAfterTooManyFailures,
];

export function scoreNodes(cluster: Cluster): void {
  for (const instance of cluster.instances) {
    for (const rule of RULES) rule(cluster, instance);
    instance.ownTotals = [...instance.scores.totals];
  }
}

function banClosedNodes({ nodes }: Cluster, { scores, copies }: Instance): void {
  for (const node of nodes) {
    if (!node.closure) continue;
    const keepsWhatItHas = node.closure.kind === "pending" || node.closure.kind === "node-maintenance";
    if (!keepsWhatItHas || !copies.some((copy) => copy.node === node)) scores.ban(node, node.closure);
  }
}

/** A pending node cannot be told to give anything up. */
function stayOnPendingNode({ nodes }: Cluster, { scores, home, copies }: Instance): void {
  if (home?.status.state !== "pending" || copies.length === 0) return;
  const source: ScoreSource = { kind: "awaits-node", node: home.name };
  for (const node of nodes) if (node !== home) scores.ban(node, source);
}

/** In an opt-in cluster, a node is banned unless some location constraint mentions it. */
function applyLocations(cluster: Cluster, { resource, scores }: Instance): void {
  const mentioned = new Set<Node>();
  for (const { constraint, scored } of resource?.locations ?? []) {
    if (!scored && cluster.settings.symmetric) continue;
    const source: ScoreSource = { kind: "location", constraint: constraint.id, resource: constraint.resource };
    for (const { node, score } of matchesOf(cluster, constraint)) {
      mentioned.add(node);
      if (scored) scores.add(node, score, source);
    }
  }
  if (cluster.settings.symmetric) return;
  for (const node of cluster.nodes) if (!mentioned.has(node)) scores.ban(node, { kind: "not-opted-in" });
}

function matchesOf(cluster: Cluster, location: Location): { node: Node; score: number }[] {
  const matches = [];
  for (const node of cluster.nodes) {
    if (node.name === location.node) matches.push({ node, score: location.score ?? 0 });
    for (const rule of location.rules) {
      const { holds, changesAt } = evaluateRule(rule, { attributes: node.attributes, now: cluster.now });
      recheckBy(cluster, changesAt);
      if (holds) matches.push({ node, score: scoreOf(rule, node) });
    }
  }
  return matches;
}

function scoreOf(rule: Rule, node: Node): number {
  if (rule.scoreAttribute === undefined) return rule.score ?? 0;
  const value = node.attributes.get(rule.scoreAttribute);
  return value === undefined ? -INFINITY : (parseScore(value) ?? 0);
}

function applyStickiness(_cluster: Cluster, { resource, scores, home }: Instance): void {
  if (resource && home) scores.add(home, resource.settings.stickiness, { kind: "stickiness" });
}
