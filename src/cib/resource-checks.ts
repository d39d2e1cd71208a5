// What one group or primitive must satisfy, taken alone.
import type { Configuration, Operation, Primitive, Resource } from "./configuration.ts";
import { isLargerThan, LIMITS } from "./limits.ts";
import { operationSettings } from "./operations.ts";
import { checkAttributes, checkOptions, checkVariables, entriesOf } from "./option-checks.ts";
import { FENCE_PARAMETERS, knownNames, OPERATION_OPTIONS, RESOURCE_META } from "./options.ts";
import { didYouMean, error, type Problem, quote, warning } from "./problem.ts";
import { agentName, type NestedResource } from "./resources.ts";
import { canAnswer, parametersOf } from "./settings.ts";
import { closest } from "./suggest.ts";
import { formatDuration } from "./values.ts";

const CLASSES = ["ocf", "stonith"];
/** A provider or a type becomes one part of a path, so it must not be able to leave its directory. */
const PLAIN_NAME = /^[A-Za-z0-9_][\w.+-]{0,127}$/;

const ACTIONS = ["start", "stop", "monitor"];
const IGNORED_ACTIONS = [
  ...["promote", "demote", "notify", "migrate_to", "migrate_from", "reload", "reload-agent"],
  ...["meta-data", "methods", "status", "validate-all"],
];

export function* checkResource(configuration: Configuration, { resource, parents }: NestedResource): Iterable<Problem> {
  const { id } = resource;
  if (isLargerThan(id, LIMITS.resourceIdBytes)) {
    yield error({ id }, `The id ${quote(id)} is longer than the limit of ${LIMITS.resourceIdBytes} bytes.`);
  }
  if (resource.description?.includes("\0")) {
    yield error({ id, word: "description" }, `${id}: the description contains a NUL character.`, "Remove it.");
  }
  yield* checkVariables(id, entriesOf([...resource.parameters, ...resource.meta]));
  yield* checkOptions(id, entriesOf(resource.meta), RESOURCE_META);
  if (resource.kind === "primitive") {
    yield* checkAgent(resource);
    yield* checkOperations(configuration, resource);
    if (resource.agent.class === "stonith") yield* checkFenceDevice(resource, parents);
  } else if (resource.members.length === 0) {
    yield error({ id }, `The group ${id} has no members.`, "Give it one, or delete it.");
  }
}

function* checkAgent({ id, agent }: Primitive): Iterable<Problem> {
  const name = agentName(agent);
  const subject = { id, word: name };
  if (!CLASSES.includes(agent.class)) {
    const remedy =
      didYouMean(closest(agent.class, CLASSES)) ??
      "The classes are ocf and stonith; ocf:systole:process runs any command.";
    yield error(subject, `${id}: the agent class ${quote(agent.class)} is not supported.`, remedy);
  } else if ((agent.class === "ocf") !== (agent.provider !== undefined)) {
    yield error(subject, `${id}: ${quote(name)} is not an agent's name.`, "Write ocf:PROVIDER:TYPE or stonith:TYPE.");
  } else if (![agent.provider, agent.type].every((part) => part === undefined || PLAIN_NAME.test(part))) {
    const remedy = "A provider and a type are plain file names, without a directory.";
    yield error(subject, `${id}: ${quote(name)} is not an agent's name.`, remedy);
  }
}

function* checkFenceDevice(device: Primitive, parents: readonly Resource[]): Iterable<Problem> {
  const { id } = device;
  const parameters = Object.entries(parametersOf(device, parents));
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

function* checkOperations(configuration: Configuration, { id, operations }: Primitive): Iterable<Problem> {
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
      yield error({ id, word: action }, `${id} has more than one ${label}.`, remedy);
    }
    seen.add(label);
  }
}

function* checkAction(id: string, action: string): Iterable<Problem> {
  if (ACTIONS.includes(action)) return;
  const subject = { id, word: action };
  const guess = closest(action, [...ACTIONS, ...IGNORED_ACTIONS]);
  if (guess === action || (guess === undefined && PLAIN_NAME.test(action))) {
    yield warning(subject, `${id}: the operation ${action} is stored, but systole never runs it.`);
  } else {
    yield error(subject, `${id}: there is no operation ${quote(action)}.`, didYouMean(guess));
  }
}

function* checkOperationOptions(id: string, operation: Operation): Iterable<Problem> {
  const options = Object.entries(operation.options);
  const parameters = entriesOf(operation.parameters);
  yield* checkAttributes(id, options);
  yield* checkOptions(id, options, OPERATION_OPTIONS);
  yield* checkVariables(id, parameters);
  // crm syntax files what it does not know among the parameters, so that is where a mistyped option lands.
  const likeOptions = parameters.filter(([name]) => closest(name, knownNames(OPERATION_OPTIONS)) !== undefined);
  yield* checkOptions(id, likeOptions, OPERATION_OPTIONS);
}

function* checkOperationMeaning(configuration: Configuration, id: string, operation: Operation): Iterable<Problem> {
  const settings = operationSettings(configuration, operation);
  const { action, intervalMs, onFail } = settings;
  if ((action === "start" || action === "stop") && intervalMs > 0) {
    yield error({ id, word: "interval" }, `${id}: ${action} cannot recur.`, "Remove its interval, or set it to 0.");
  }
  if (action === "monitor" && !Object.hasOwn(operation.options, "interval")) {
    const cause = `${id}: a monitor without an interval does not recur.`;
    yield warning({ id, word: action }, cause, "Add one, such as interval=10s.");
  }
  if (onFail !== undefined && Object.hasOwn(operation.options, "on-fail") && !canAnswer(onFail, settings)) {
    const cause = `${id}: on-fail=${onFail} cannot answer a failed ${action}, and is not used.`;
    yield warning({ id, word: "on-fail" }, cause, "Use fence or block.");
  }
}
