// What a configuration must satisfy before anything can be planned for it, even in a simulation.
import { breadthOf } from "./breadth.ts";
import type { Configuration, Resource, Template } from "./configuration.ts";
import { targetName, TOPOLOGY_ID } from "./fencing-topology.ts";
import { inventoryOf } from "./inventory/lookup.ts";
import { projectionOf } from "./inventory/size.ts";
import { isDeeperThan, isLargerThan, LIMITS } from "./limits.ts";
import { checkPattern } from "./pattern-checks.ts";
import { error, type Problem, quote } from "./problem.ts";
import { agentName, membersOf, objectIds, parentsOf, resourcesOf, writtenResourcesOf } from "./resources.ts";
import { resourceSettings } from "./settings.ts";

/** Past a limit, nothing else is looked at. */
/** `headroom` multiplies the limits that exist for the sake of a live cluster. */
export function checkSize(configuration: Configuration, headroom = 1): Problem[] {
  const refusal = (cause: string): Problem => ({ severity: "error", cause });
  if (isDeeperThan(configuration, LIMITS.structureDepth)) {
    return [refusal(`Rules are nested deeper than the limit of ${LIMITS.ruleDepth}.`)];
  }
  const inventory = inventoryOf(configuration);
  const { pods, claims, moreBytes } = projectionOf(inventory);
  const counts = [
    [
      "resources",
      writtenResourcesOf(configuration).length + configuration.templates.length,
      LIMITS.resources * headroom,
    ],
    ["constraints", configuration.constraints.length, LIMITS.constraints * headroom],
    ["tags", configuration.tags.length, LIMITS.tags],
    ["windows", configuration.windows?.length ?? 0, LIMITS.windows],
    ["alerts", configuration.alerts?.length ?? 0, LIMITS.alerts],
    ["nodes", configuration.nodes.length, LIMITS.nodes],
    ["fencing levels", configuration.fencingLevels.length, LIMITS.fencingLevels],
    ["storage classes", inventory.classes.length, LIMITS.objectsPerKind],
    // The cluster provisions no more of them than there are claims.
    ["volumes", inventory.volumes.filter(({ provisioned }) => !provisioned).length, LIMITS.objectsPerKind],
    ["claims", claims, LIMITS.objectsPerKind],
    ["StatefulSets", inventory.sets.length, LIMITS.objectsPerKind],
    ["pods", pods, LIMITS.objectsPerKind],
    ["disruption budgets", inventory.budgets.length, LIMITS.objectsPerKind],
  ] as const;
  const causes = counts
    .filter(([, count, limit]) => count > limit)
    .map(([what, count, limit]) => `The configuration has ${count} ${what}; the limit is ${limit}.`);
  const limitBytes = LIMITS.configurationBytes * headroom;
  if (isLargerThan(JSON.stringify(configuration), limitBytes - moreBytes)) {
    const counted = moreBytes > 0 ? ", with the pods and claims that its sets ask for," : "";
    causes.push(`The configuration${counted} is larger than the limit of ${limitBytes} bytes.`);
  }
  return causes.map(refusal);
}

export function* checkEssentials(configuration: Configuration): Iterable<Problem> {
  for (const id of repeated(objectIds(configuration))) {
    const [parent] = parentsOf(configuration, id);
    const remedy = `Give each object an id of its own${parent ? `, and put a primitive in one ${parent.kind} only` : ""}.`;
    yield error({ id }, `The id ${quote(id)} is used more than once.`, remedy);
  }
  for (const { resource } of writtenResourcesOf(configuration)) yield* checkNotRemote(resource);
  for (const template of configuration.templates) yield* checkNotRemote(template);
  yield* checkInstances(configuration);
  yield* checkBreadth(configuration);
  yield* checkPatterns(configuration);
}

export function repeated(names: readonly string[]): Set<string> {
  const unseen = new Set(names);
  return new Set(names.filter((name) => !unseen.delete(name)));
}

function* checkNotRemote(resource: Resource | Template): Iterable<Problem> {
  const { id, meta } = resource;
  const remedy = "Take it out, or make the machine a full member of the cluster.";
  if ("agent" in resource && resource.agent.type === "remote" && resource.agent.provider === "pacemaker") {
    const word = agentName(resource.agent);
    yield error({ id, word }, `${id}: remote nodes (${word}) are not supported.`, remedy);
  }
  for (const word of ["remote-node", "container"]) {
    if (!meta.some(({ values }) => Object.hasOwn(values, word))) continue;
    yield error({ id, word }, `${id}: guest nodes (the meta attribute ${word}) are not supported.`, remedy);
  }
}

function* checkInstances(configuration: Configuration): Iterable<Problem> {
  let instances = 0;
  for (const { resource } of resourcesOf(configuration)) {
    if (resource.kind !== "clone") continue;
    instances += (resourceSettings(configuration, resource, []).cloneMax ?? 0) * membersOf(resource).length;
  }
  if (instances <= LIMITS.instances) return;
  const cause = `The clones ask for ${instances} instances; the limit is ${LIMITS.instances}.`;
  yield { severity: "error", cause, remedy: "Lower their clone-max." };
}

function* checkBreadth(configuration: Configuration): Iterable<Problem> {
  let breadth = 0;
  for (const constraint of configuration.constraints) {
    breadth += breadthOf(configuration, constraint);
    if (breadth <= LIMITS.constraintBreadth) continue;
    const { id } = constraint;
    const cause = `With ${id}, the constraints link more than the limit of ${LIMITS.constraintBreadth} resources and pairs.`;
    yield error({ id }, cause, "Put one resource between two large sets or tags.");
    return;
  }
}

function* checkPatterns({ constraints, fencingLevels }: Configuration): Iterable<Problem> {
  for (const constraint of constraints) {
    if (constraint.kind !== "location" || constraint.pattern === undefined) continue;
    const { id, pattern } = constraint;
    yield* checkPattern({ id, word: `/${pattern}/` }, pattern.replace(/^!/, ""), "/^web-/");
  }
  for (const { target } of fencingLevels) {
    if (!("pattern" in target)) continue;
    yield* checkPattern({ id: TOPOLOGY_ID, word: targetName(target) }, target.pattern, "pattern:^rack1-");
  }
}
