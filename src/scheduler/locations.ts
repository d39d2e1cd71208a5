// Location constraints: the scores that they give, the nodes that they open, and where they let a resource be probed.
import type { Location, Role, Rule } from "../cib/configuration.ts";
import { findResource, parentsOf } from "../cib/resources.ts";
import { type RuleContext, evaluateRule, expandSubmatches } from "../cib/rules.ts";
import { metaOf, parametersOf } from "../cib/settings.ts";
import { INFINITY } from "../cib/values.ts";
import { type Application, blueprintOf } from "./blueprint.ts";
import { attributeScore } from "./health.ts";
import type { Contribution, Scores } from "./scores.ts";
import { type Cluster, type Instance, type Node, recheckBy } from "./state.ts";

/** The nodes that each resource has been let onto, for a cluster that is opt-in. */
export type Admissions = Map<Scores, Set<Node>>;

function applicationsIn({ configuration }: Cluster): Application<Location>[] {
  return [...blueprintOf(configuration).locations.values()].flat();
}

export function applyLocations(cluster: Cluster, admissions: Admissions): void {
  for (const application of applicationsIn(cluster)) {
    const matches = matchesOf(cluster, application, "placement");
    if (matches.length > 0) addToResource(cluster, application.resource, matches, admissions);
  }
}

/** A group's score counts once, for its first member. The others follow, and share only its bans and admissions. */
export function addToResource(
  cluster: Cluster,
  id: string,
  terms: readonly Contribution[],
  admissions: Admissions,
): void {
  const add = (scores: Scores, counts: boolean): void => {
    for (const { node, score, source } of terms) if (counts || score <= -INFINITY) scores.add(node, score, source);
    if (cluster.settings.symmetric) return;
    const admitted = admissions.get(scores) ?? new Set();
    for (const { node } of terms) admitted.add(node);
    admissions.set(scores, admitted);
  };
  const instances = cluster.instancesOf(id);
  for (const instance of instances) add(instance.scores, instance.lane === id || !follows(instance));
  const clone = instances[0]?.replica?.clone;
  if (clone) add(clone.scores, true);
}

function follows(instance: Instance): boolean {
  const { group } = instance;
  return group !== undefined && group.settings.collocated && group.members[0] !== instance;
}

/** A score for the promoted role has no say in placement. Any other has none in promotion. */
export function matchesOf(
  cluster: Cluster,
  application: Application<Location>,
  purpose: "placement" | "promotion",
): Contribution[] {
  const { constraint, resource } = application;
  const serves = (role: Role | undefined): boolean =>
    purpose === "promotion" ? role === "Promoted" : role !== "Promoted" && role !== "Stopped";
  const source = { kind: "location", constraint: constraint.id, resource: constraint.resource ?? resource } as const;
  const named = serves(application.role) ? cluster.nodes.find(({ name }) => name === constraint.node) : undefined;
  const matches: Contribution[] = named ? [{ node: named, score: constraint.score ?? 0, source }] : [];
  for (const rule of constraint.rules) {
    if (!serves(rule.role ?? application.role)) continue;
    for (const node of cluster.nodes) {
      const context = contextOf(cluster, application, rule, node);
      const { holds, changesAt } = evaluateRule(rule, context);
      recheckBy(cluster, changesAt);
      if (holds)
        matches.push({ node, score: scoreOf(cluster, application, rule, node), source: { ...source, rule, context } });
    }
  }
  return matches;
}

function contextOf(
  cluster: Cluster,
  { resource: id, submatches }: Application<Location>,
  rule: Rule,
  node: Node,
): RuleContext {
  const { configuration, now } = cluster;
  const { attributes } = node;
  const readsResource = rule.tests.some(
    (test) => test.kind === "rule" || (test.kind === "attribute" && test.valueSource),
  );
  const resource = readsResource ? findResource(configuration, id) : undefined;
  if (!resource) return { attributes, now, submatches };
  const parents = parentsOf(configuration, id);
  const parameters = resource.kind === "primitive" ? parametersOf(resource, parents, attributes) : {};
  return { attributes, now, submatches, parameters, meta: metaOf(configuration, resource, parents) };
}

function scoreOf({ settings }: Cluster, { submatches }: Application<Location>, rule: Rule, node: Node): number {
  if (rule.scoreAttribute === undefined) return rule.score ?? 0;
  const name = expandSubmatches(rule.scoreAttribute, submatches);
  const value = node.attributes.get(name);
  return value === undefined ? -INFINITY : attributeScore(settings, value);
}

/** `never` takes nodes out of the search for a resource. `exclusive` takes all others out, and bans them too. */
export function limitDiscovery(cluster: Cluster): void {
  const limits = new Map<Instance, { never: Set<Node>; only: Set<Node>; exclusiveBy?: string }>();
  for (const application of applicationsIn(cluster)) {
    const { id, discovery = "always" } = application.constraint;
    if (discovery === "always") continue;
    const matches = matchesOf(cluster, application, "placement");
    for (const instance of cluster.instancesOf(application.resource)) {
      const limit = limits.get(instance) ?? { never: new Set(), only: new Set() };
      limits.set(instance, limit);
      for (const { node } of matches) (discovery === "never" ? limit.never : limit.only).add(node);
      if (discovery === "exclusive") limit.exclusiveBy ??= id;
    }
  }
  for (const [instance, { never, only, exclusiveBy }] of limits) {
    instance.discoverable = (node) => (exclusiveBy === undefined ? !never.has(node) : only.has(node));
    if (exclusiveBy !== undefined)
      instance.scores.banAllBut([...only], { kind: "not-discovered", constraint: exclusiveBy });
  }
}
