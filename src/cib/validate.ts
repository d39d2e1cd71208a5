// Whether a configuration makes sense as a whole. What agents say of their parameters is in `agent-checks.ts`.
import { checkAlerts } from "./alert-checks.ts";
import type { Configuration } from "./configuration.ts";
import { checkConstraint, checkNodeName, checkOrderCycles } from "./constraint-checks.ts";
import { checkEssentials, checkSize, repeated } from "./essential-checks.ts";
import { checkFencingLevels } from "./fencing-checks.ts";
import { checkInventory, checkInventoryEssentials } from "./inventory/checks.ts";
import { podIdsOf, withPodOutlines } from "./inventory/consumer-checks.ts";
import { ID_PATTERN, LIMITS } from "./limits.ts";
import { checkAttributes, checkOptions, checkUtilization, checkVariables, entriesOf } from "./option-checks.ts";
import { CLUSTER_PROPERTIES, findOption, NODE_ATTRIBUTES, OPERATION_DEFAULTS, RESOURCE_META } from "./options.ts";
import { didYouMean, error, formatProblem, type Problem, quote } from "./problem.ts";
import { checkResource, checkTemplate } from "./resource-checks.ts";
import { objectIds, writtenResourcesOf } from "./resources.ts";
import { checkSetRules } from "./rule-checks.ts";
import { clusterSettings } from "./settings.ts";
import { closest } from "./suggest.ts";
import { formatDuration } from "./values.ts";
import { checkWindows } from "./window-checks.ts";

/** Errors and warnings, for what is written anew. A configuration with an error must not be stored. */
export function validate(configuration: Configuration): Problem[] {
  return judge(configuration, () => false);
}

/** For a CIB, and for what is already stored. What Pacemaker passes over, such as a mistyped option, is a warning. */
export function validateLeniently(configuration: Configuration): Problem[] {
  return judge(configuration, () => true);
}

/** A load asks twice: for mistakes to point at in its source, and again as any edit does. */
const flawless = new WeakSet<Configuration>();

/** The errors of `after`, and the warnings that `before` does not have. A slip that came in with a CIB may stay. */
export function validateChange(before: Configuration, after: Configuration, { lenient = false } = {}): Problem[] {
  if (flawless.has(after)) return [];
  let known: ReadonlySet<string> | undefined;
  const isOld = (problem: Problem): boolean =>
    (known ??= new Set(validateLeniently(before).map(formatProblem))).has(formatProblem(asWarning(problem)));
  const problems = judge(after, (slip) => lenient || isOld(slip));
  if (problems.length === 0) flawless.add(after);
  return problems.filter((problem) => problem.severity === "error" || !isOld(problem));
}

/** Nothing will run, so only what cannot be planned for is an error. An agent of any class will do. */
export function validateForSimulation(configuration: Configuration): Problem[] {
  const excesses = checkSize(configuration, LIMITS.simulationHeadroom);
  const errors = excesses.length > 0 ? excesses : firstOf(checkFoundations(configuration));
  return errors.length > 0 ? errors : firstOf(checkContents(configuration)).map(asWarning);
}

function firstOf(problems: Iterable<Problem>): Problem[] {
  const first: Problem[] = [];
  for (const problem of problems) if (first.push(problem) === LIMITS.errorsReported) break;
  return first;
}

function asWarning(problem: Problem): Problem {
  return { ...problem, severity: "warning" };
}

function judge(configuration: Configuration, tolerates: (slip: Problem) => boolean): Problem[] {
  const excesses = checkSize(configuration);
  if (excesses.length > 0) return excesses;

  const problems: Problem[] = [];
  let errors = 0;
  for (const check of [checkFoundations, checkContents]) {
    for (const { isSlip, ...found } of check(configuration)) {
      const problem = isSlip && tolerates(found) ? asWarning(found) : found;
      if (problem.severity === "error" && ++errors > LIMITS.errorsReported) {
        return [...problems, { severity: "error", cause: `Checking stopped after ${LIMITS.errorsReported} errors.` }];
      }
      problems.push(problem);
    }
  }
  // Cycles are looked for only among orders that are sound in themselves.
  return errors > 0 ? problems : [...problems, ...checkOrderCycles(withPodOutlines(configuration))];
}

function* checkFoundations(configuration: Configuration): Iterable<Problem> {
  yield* checkEssentials(configuration);
  yield* checkInventoryEssentials(configuration);
}

function* checkContents(configuration: Configuration): Iterable<Problem> {
  yield* checkIds(configuration);
  yield* checkClusterWideOptions(configuration);
  yield* checkNodes(configuration);
  for (const template of configuration.templates) yield* checkTemplate(configuration, template);
  for (const resource of writtenResourcesOf(configuration)) yield* checkResource(configuration, resource);
  yield* checkTags(configuration);
  for (const constraint of configuration.constraints) yield* checkConstraint(configuration, constraint);
  yield* checkFencingLevels(configuration);
  yield* checkInventory(configuration);
  yield* checkWindows(configuration);
  yield* checkAlerts(configuration);
}

function* checkIds(configuration: Configuration): Iterable<Problem> {
  for (const id of objectIds(configuration).filter((id) => !ID_PATTERN.test(id))) {
    const remedy = 'Start with a letter or "_", and go on with letters, digits, "_", "-" and ".".';
    yield error({ id }, `${quote(id)} cannot be used as an id.`, remedy);
  }
}

function* checkTags(configuration: Configuration): Iterable<Problem> {
  if (configuration.tags.length === 0) return;
  const objects = new Set([...objectIds(configuration), ...podIdsOf(configuration).keys()]);
  const tags = new Set(configuration.tags.map(({ id }) => id));
  for (const { id, members } of configuration.tags) {
    if (members.length === 0) yield error({ id }, `The tag ${id} has no members.`, "Give it one, or delete it.");
    for (const word of members) {
      if (tags.has(word)) {
        yield error({ id, word }, `The tag ${id} names the tag ${word}.`, "Name its members instead.");
      } else if (!objects.has(word)) {
        const remedy = didYouMean(closest(word, objects)) ?? "Define it, or name another.";
        yield error({ id, word }, `${id}: there is no object ${quote(word)}.`, remedy);
      }
    }
  }
}

function* checkClusterWideOptions(configuration: Configuration): Iterable<Problem> {
  const properties = entriesOf(configuration.properties);
  yield* checkAttributes("property", properties);
  yield* checkOptions("property", properties, CLUSTER_PROPERTIES);
  yield* checkSetRules("property", configuration.properties);
  yield* checkSteadyProperties(configuration);
  yield* checkTimeouts(configuration);

  const resourceDefaults = entriesOf(configuration.resourceDefaults);
  yield* checkVariables("rsc_defaults", resourceDefaults);
  yield* checkOptions("rsc_defaults", resourceDefaults, RESOURCE_META);
  yield* checkSetRules("rsc_defaults", configuration.resourceDefaults, "resource");

  const operationDefaults = entriesOf(configuration.operationDefaults);
  yield* checkAttributes("op_defaults", operationDefaults);
  yield* checkOptions("op_defaults", operationDefaults, OPERATION_DEFAULTS);
  yield* checkSetRules("op_defaults", configuration.operationDefaults, "resource", "operation");
}

const STEADY_PROPERTY = /fencing|stonith|quorum|watchdog|^node-timeout$|history|backup/;

/** All nodes must agree on how a lost one is dealt with, and their clocks need not agree on when a rule turns. */
function* checkSteadyProperties({ properties }: Configuration): Iterable<Problem> {
  for (const [word] of entriesOf(properties.filter(({ rule }) => rule))) {
    if (!STEADY_PROPERTY.test(word) || !findOption(CLUSTER_PROPERTIES, word)) continue;
    yield error({ id: "property", word }, `property: ${word} under a rule is not supported.`, "Set it without one.");
  }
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
  for (const { name, attributes, utilization } of nodes) {
    yield* checkNodeName(name, name);
    yield* checkAttributes(name, entriesOf(attributes));
    yield* checkOptions(name, entriesOf(attributes), NODE_ATTRIBUTES);
    yield* checkUtilization(name, utilization);
    yield* checkSetRules(name, [...attributes, ...utilization]);
  }
}
