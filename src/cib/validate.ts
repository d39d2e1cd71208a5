// Whether a configuration makes sense as a whole. What agents say of their parameters is in `agent-checks.ts`.
import type { Configuration } from "./configuration.ts";
import { checkConstraint, checkNodeName, checkOrderCycles } from "./constraint-checks.ts";
import { checkFencingLevels } from "./fencing-checks.ts";
import { ID_PATTERN, isLargerThan, LIMITS } from "./limits.ts";
import { checkAttributes, checkOptions, checkVariables, entriesOf } from "./option-checks.ts";
import { CLUSTER_PROPERTIES, NODE_ATTRIBUTES, OPERATION_DEFAULTS, RESOURCE_META } from "./options.ts";
import { error, type Problem, quote } from "./problem.ts";
import { checkResource } from "./resource-checks.ts";
import { objectIds, parentsOf, resourcesOf } from "./resources.ts";
import { clusterSettings } from "./settings.ts";
import { formatDuration } from "./values.ts";

/** Errors and warnings. A configuration with an error must not be stored. */
export function validate(configuration: Configuration): Problem[] {
  const excesses = checkSize(configuration);
  if (excesses.length > 0) return excesses;

  const problems: Problem[] = [];
  let errors = 0;
  for (const problem of checkContents(configuration)) {
    if (problem.severity === "error" && ++errors > LIMITS.errorsReported) {
      return [...problems, { severity: "error", cause: `Checking stopped after ${LIMITS.errorsReported} errors.` }];
    }
    problems.push(problem);
  }
  // Cycles are looked for only among orders that are sound in themselves.
  return errors > 0 ? problems : [...problems, ...checkOrderCycles(configuration)];
}

function checkSize(configuration: Configuration): Problem[] {
  const counts = [
    ["resources", resourcesOf(configuration).length, LIMITS.resources],
    ["constraints", configuration.constraints.length, LIMITS.constraints],
    ["nodes", configuration.nodes.length, LIMITS.nodes],
    ["fencing levels", configuration.fencingLevels.length, LIMITS.fencingLevels],
  ] as const;
  const causes = counts
    .filter(([, count, limit]) => count > limit)
    .map(([what, count, limit]) => `The configuration has ${count} ${what}; the limit is ${limit}.`);
  if (isLargerThan(JSON.stringify(configuration), LIMITS.configurationBytes)) {
    causes.push(`The configuration is larger than the limit of ${LIMITS.configurationBytes} bytes.`);
  }
  return causes.map((cause) => ({ severity: "error", cause }));
}

function* checkContents(configuration: Configuration): Iterable<Problem> {
  yield* checkIds(configuration);
  yield* checkClusterWideOptions(configuration);
  yield* checkNodes(configuration);
  for (const resource of resourcesOf(configuration)) yield* checkResource(configuration, resource);
  for (const constraint of configuration.constraints) yield* checkConstraint(configuration, constraint);
  yield* checkFencingLevels(configuration);
}

function* checkIds(configuration: Configuration): Iterable<Problem> {
  const ids = objectIds(configuration);
  for (const id of ids.filter((id) => !ID_PATTERN.test(id))) {
    const remedy = 'Start with a letter or "_", and go on with letters, digits, "_", "-" and ".".';
    yield error({ id }, `${quote(id)} cannot be used as an id.`, remedy);
  }
  for (const id of repeated(ids)) {
    const isGrouped = parentsOf(configuration, id).length > 0;
    const remedy = `Give each object an id of its own${isGrouped ? ", and put a primitive in one group only" : ""}.`;
    yield error({ id }, `The id ${quote(id)} is used more than once.`, remedy);
  }
}

function repeated(names: readonly string[]): Set<string> {
  const unseen = new Set(names);
  return new Set(names.filter((name) => !unseen.delete(name)));
}

function* checkClusterWideOptions(configuration: Configuration): Iterable<Problem> {
  const properties = entriesOf(configuration.properties);
  yield* checkAttributes("property", properties);
  yield* checkOptions("property", properties, CLUSTER_PROPERTIES);
  yield* checkTimeouts(configuration);

  const resourceDefaults = entriesOf(configuration.resourceDefaults);
  yield* checkVariables("rsc_defaults", resourceDefaults);
  yield* checkOptions("rsc_defaults", resourceDefaults, RESOURCE_META);

  const operationDefaults = entriesOf(configuration.operationDefaults);
  yield* checkAttributes("op_defaults", operationDefaults);
  yield* checkOptions("op_defaults", operationDefaults, OPERATION_DEFAULTS);
}

/** A silence too short to lose a node must not cost quorum, or one hiccup would stop every resource. */
function* checkTimeouts(configuration: Configuration): Iterable<Problem> {
  const { nodeTimeoutMs, quorumTimeoutMs } = clusterSettings(configuration);
  if (quorumTimeoutMs >= nodeTimeoutMs) return;
  const [quorum, node] = [formatDuration(quorumTimeoutMs), formatDuration(nodeTimeoutMs)];
  const isQuorumSet = configuration.properties.some(({ values }) => Object.hasOwn(values, "quorum-timeout"));
  yield error(
    { id: "property", word: isQuorumSet ? "quorum-timeout" : "node-timeout" },
    `property: quorum-timeout (${quorum}) is shorter than node-timeout (${node}).`,
    `Set quorum-timeout to ${node} or more.`,
  );
}

function* checkNodes({ nodes }: Configuration): Iterable<Problem> {
  for (const name of repeated(nodes.map((node) => node.name))) {
    yield error({ id: name }, `The node ${quote(name)} is listed more than once.`, "Join its entries into one.");
  }
  for (const { name, attributes } of nodes) {
    yield* checkNodeName(name, name);
    yield* checkAttributes(name, entriesOf(attributes));
    yield* checkOptions(name, entriesOf(attributes), NODE_ATTRIBUTES);
  }
}
