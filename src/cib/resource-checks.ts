// What one resource or template must satisfy, taken alone.
import { AGENT_CLASSES, faultInName, isLinuxHaPlugIn, isSystemService } from "./agent-classes.ts";
import type { Clone, Configuration, Operation, Primitive, Resource, Template } from "./configuration.ts";
import { isLargerThan, LIMITS } from "./limits.ts";
import { memoise } from "./memoise.ts";
import { operationSettings } from "./operations.ts";
import { checkAttributes, checkOptions, checkUtilization, checkVariables, entriesOf } from "./option-checks.ts";
import { FENCE_PARAMETERS, knownNames, OPERATION_OPTIONS, readOptions, RESOURCE_META } from "./options.ts";
import { didYouMean, error, type Problem, quote, slip, warning } from "./problem.ts";
import { agentName, findResource, type NestedResource } from "./resources.ts";
import { checkSetRules } from "./rule-checks.ts";
import { canAnswer, hasParameterRules, metaOf, parametersOf, resourceSettings } from "./settings.ts";
import { closest } from "./suggest.ts";
import { formatDuration, parseRole } from "./values.ts";

const ONE_OFF_ACTIONS = ["start", "stop", "promote", "demote", "notify", "migrate_to", "migrate_from", "reload-agent"];
const ACTIONS = [...ONE_OFF_ACTIONS, "monitor", "reload"];
const IGNORED_ACTIONS = ["meta-data", "methods", "status", "validate-all"];

/** On any other resource these mean nothing. */
const CLONE_OPTIONS = ["clone-max", "clone-min", "clone-node-max", "promotable", "promoted-max", "master-max"];

/** The resource is as written, so what a template lends it is reported once, on the template. */
export function* checkResource(configuration: Configuration, { resource, parents }: NestedResource): Iterable<Problem> {
  const { id } = resource;
  yield* checkCommon(resource);
  yield* checkCloneOptions(configuration, { resource, parents });
  if (resource.kind === "clone") {
    yield* checkClone(configuration, resource);
  } else if (resource.kind === "primitive") {
    yield* resource.template === undefined ? checkAgent(resource) : checkLender(configuration, id, resource.template);
    yield* checkWork(configuration, resource);
    const whole = findResource(configuration, id);
    if (whole?.kind === "primitive" && whole.agent.class === "stonith") yield* checkFenceDevice(whole, parents);
    if (whole?.kind === "primitive" && isSystemService(whole.agent)) yield* checkService(configuration, whole, parents);
  } else if (resource.members.length === 0) {
    yield slip({ id }, `The group ${id} has no members.`, "Give it one, or delete it.");
  }
}

export function* checkTemplate(configuration: Configuration, template: Template): Iterable<Problem> {
  yield* checkCommon(template);
  yield* checkAgent(template);
  yield* checkWork(configuration, template);
}

function* checkCommon({ id, description, parameters, meta }: Resource | Template): Iterable<Problem> {
  if (isLargerThan(id, LIMITS.resourceIdBytes)) {
    yield error({ id }, `The id ${quote(id)} is longer than the limit of ${LIMITS.resourceIdBytes} bytes.`);
  }
  if (description?.includes("\0")) {
    yield error({ id, word: "description" }, `${id}: the description contains a NUL character.`, "Remove it.");
  }
  yield* checkVariables(id, entriesOf([...parameters, ...meta]));
  yield* checkOptions(id, entriesOf(meta), RESOURCE_META);
  yield* checkSetRules(id, parameters, "attribute", "resource");
  yield* checkSetRules(id, meta, "resource");
}

function* checkWork(configuration: Configuration, worker: Template): Iterable<Problem> {
  yield* checkUtilization(worker.id, worker.utilization);
  yield* checkSetRules(worker.id, worker.utilization);
  yield* checkOperations(configuration, worker);
}

const templateIdsOf = memoise(({ templates }: Configuration) => new Set(templates.map(({ id }) => id)));

function* checkLender(configuration: Configuration, id: string, template: string): Iterable<Problem> {
  const known = templateIdsOf(configuration);
  if (known.has(template)) return;
  const remedy = didYouMean(closest(template, known)) ?? `Define it, or give ${id} an agent of its own.`;
  yield error({ id, word: template }, `${id}: there is no template ${quote(template)}.`, remedy);
}

function* checkCloneOptions(configuration: Configuration, { resource, parents }: NestedResource): Iterable<Problem> {
  const { id } = resource;
  for (const [name, value] of entriesOf(resource.meta)) {
    if (resource.kind !== "clone" && CLONE_OPTIONS.includes(name)) {
      yield warning({ id, word: name }, `${id}: ${name} means nothing on a ${resource.kind}.`, "Set it on a clone.");
    }
    const role = name === "target-role" ? parseRole(value) : undefined;
    if (
      (role === "Promoted" || role === "Unpromoted") &&
      !resourceSettings(configuration, resource, parents).promotable
    ) {
      const cause = `${id} is not in a promotable clone, so target-role=${value.trim()} only starts it.`;
      yield warning({ id, word: value }, cause);
    }
  }
}

function* checkClone(configuration: Configuration, clone: Clone): Iterable<Problem> {
  const { id } = clone;
  const { cloneMax = 0, cloneNodeMax, globallyUnique } = readOptions(RESOURCE_META, metaOf(configuration, clone, []));
  if (cloneMax > LIMITS.instancesPerClone) {
    const cause = `${id}: clone-max is above the limit of ${LIMITS.instancesPerClone}.`;
    yield slip({ id, word: "clone-max" }, cause, "Lower it, or leave it out for one instance on each node.");
  }
  if (cloneNodeMax > 1 && globallyUnique === false) {
    const cause = `${id}: an anonymous clone runs at most once on a node, whatever clone-node-max says.`;
    yield warning(
      { id, word: "clone-node-max" },
      cause,
      "Set globally-unique=true if its agent tells instances apart.",
    );
  }
}

function* checkAgent({ id, agent }: Template): Iterable<Problem> {
  const name = agentName(agent);
  const subject = { id, word: name };
  if (!AGENT_CLASSES.includes(agent.class)) {
    const remedy = didYouMean(closest(agent.class, AGENT_CLASSES)) ?? `The classes are ${AGENT_CLASSES.join(", ")}.`;
    yield error(subject, `${id}: the agent class ${quote(agent.class)} is not supported.`, remedy);
    return;
  }
  const remedy = faultInName(agent);
  if (remedy !== undefined) yield error(subject, `${id}: ${quote(name)} is not an agent's name.`, remedy);
  if (isLinuxHaPlugIn(agent)) {
    const cause = `${id}: ${name} is a Linux-HA plug-in. It is stored, but systole cannot fence with it.`;
    yield warning(subject, cause, "Use the fence_* agent for that device, or systole's own watchdog.");
  }
}

function* checkService(
  configuration: Configuration,
  service: Primitive,
  parents: readonly Resource[],
): Iterable<Problem> {
  const { id } = service;
  const name = agentName(service.agent);
  if (!resourceSettings(configuration, service, parents).promotable) return;
  yield slip({ id, word: name }, `${id}: ${name} cannot be promoted.`, "Use an OCF agent, or a plain clone.");
}

function* checkFenceDevice(device: Primitive, parents: readonly Resource[]): Iterable<Problem> {
  const { id } = device;
  const parameters = Object.entries(parametersOf(device, parents));
  if (hasParameterRules(device, parents)) {
    yield warning({ id, word: "rule" }, `${id}: a device fences without the parameters that stand under a rule.`);
  }
  yield* checkFixedPlug(id, new Map(parameters));
  const forCluster = parameters.filter(([name]) => /^pcmk/i.test(name));
  yield* checkOptions(id, forCluster, FENCE_PARAMETERS);
  for (const [name, value] of parameters) {
    if (!/[\r\n]/.test(value)) continue;
    const remedy = "A fence agent reads one parameter per line.";
    yield error({ id, word: name }, `${id}: the value of ${quote(name)} contains a line break.`, remedy);
  }
}

/** A plug among the parameters outranks the map, so every node's fence would go to that one plug. */
function* checkFixedPlug(id: string, parameters: ReadonlyMap<string, string>): Iterable<Problem> {
  if (!parameters.get("pcmk_host_map")) return;
  const hostArgument = parameters.get("pcmk_host_argument");
  const names = hostArgument === undefined ? ["port", "plug"] : [hostArgument];
  const fixed = names.find((name) => parameters.has(name) && parameters.get(name) !== "dynamic");
  if (fixed === undefined) return;
  const cause = `${id}: ${fixed} is fixed, so every fence goes to that plug, whatever pcmk_host_map says.`;
  yield warning({ id, word: fixed }, cause, `Remove ${fixed}.`);
}

function* checkOperations(configuration: Configuration, { id, operations }: Template): Iterable<Problem> {
  if (operations.length > LIMITS.operationsPerPrimitive) {
    yield error({ id }, `${id} has ${operations.length} operations; the limit is ${LIMITS.operationsPerPrimitive}.`);
    return;
  }
  const seen = new Set<string>();
  for (const operation of operations) {
    const problems = [...checkAction(id, operation.name), ...checkOperationOptions(id, operation)];
    yield* problems;
    // What did not read has fallen back to a default, and judging that would only mislead.
    if (problems.some(({ severity }) => severity === "error")) continue;

    const { action, intervalMs, enabled } = operationSettings(configuration, operation);
    yield* checkOperationMeaning(configuration, id, operation);
    if (!enabled) continue;
    const label = `${action} operation${intervalMs > 0 ? ` with an interval of ${formatDuration(intervalMs)}` : ""}`;
    if (seen.has(label)) {
      const remedy = action === "monitor" ? "Give each monitor an interval of its own." : "Keep one of them.";
      yield slip({ id, word: action }, `${id} has more than one ${label}.`, remedy);
    }
    seen.add(label);
  }
}

function* checkAction(id: string, action: string): Iterable<Problem> {
  if (ACTIONS.includes(action)) return;
  const subject = { id, word: action };
  const guess = closest(action, [...ACTIONS, ...IGNORED_ACTIONS]);
  if (guess === action || (guess === undefined && /^\w[\w.+-]{0,127}$/.test(action))) {
    yield warning(subject, `${id}: the operation ${action} is stored, but systole never runs it.`);
  } else {
    yield slip(subject, `${id}: there is no operation ${quote(action)}.`, didYouMean(guess));
  }
}

function* checkOperationOptions(id: string, operation: Operation): Iterable<Problem> {
  const options = [...Object.entries(operation.options), ...entriesOf(operation.meta ?? [])];
  const parameters = entriesOf(operation.parameters);
  yield* checkAttributes(id, options);
  yield* checkOptions(id, options, OPERATION_OPTIONS);
  yield* checkVariables(id, parameters);
  yield* checkSetRules(id, operation.parameters);
  yield* checkSetRules(id, operation.meta ?? [], "resource", "operation");
  // crm syntax files what it does not know among the parameters, so that is where a mistyped option lands.
  const likeOptions = parameters.filter(([name]) => closest(name, knownNames(OPERATION_OPTIONS)) !== undefined);
  yield* checkOptions(id, likeOptions, OPERATION_OPTIONS);
}

function* checkOperationMeaning(configuration: Configuration, id: string, operation: Operation): Iterable<Problem> {
  const settings = operationSettings(configuration, operation);
  const { action, intervalMs, onFail } = settings;
  if (ONE_OFF_ACTIONS.includes(action) && intervalMs > 0) {
    yield slip({ id, word: "interval" }, `${id}: ${action} cannot recur.`, "Remove its interval, or set it to 0.");
  }
  if (action === "monitor" && !Object.hasOwn(operation.options, "interval")) {
    const cause = `${id}: a monitor without an interval does not recur.`;
    yield warning({ id, word: action }, cause, "Add one, such as interval=10s.");
  }
  if (onFail !== undefined && Object.hasOwn(operation.options, "on-fail") && !canAnswer(onFail, settings)) {
    const cause = `${id}: on-fail=${onFail} cannot answer a failed ${action}, and is not used.`;
    const remedy =
      onFail === "demote" ? "It is for promote, and for a monitor with role=Promoted." : "Use fence or block.";
    yield warning({ id, word: "on-fail" }, cause, remedy);
  }
}
