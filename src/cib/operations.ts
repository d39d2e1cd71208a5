// What a primitive's `op` lines mean, once op_defaults are applied.
import { valuesIn, valuesOf } from "./attributes.ts";
import type { Agent, Configuration, Operation, Primitive } from "./configuration.ts";
import { memoiseWithin } from "./memoise.ts";
import {
  findOption,
  knownNames,
  OPERATION_DEFAULTS,
  OPERATION_OPTIONS,
  type OptionValues,
  readOptions,
} from "./options.ts";
import { parseDurationMs } from "./values.ts";

export interface OperationSettings extends OptionValues<typeof OPERATION_OPTIONS> {
  readonly action: string;
  readonly parameters: Readonly<Record<string, string>>;
}

const NEVER_BY_DEFAULT = knownNames(OPERATION_OPTIONS).filter((name) => !findOption(OPERATION_DEFAULTS, name));

/** The agent is for the rules of op_defaults to test. */
export function operationSettings(
  configuration: Configuration,
  operation: Operation,
  agent?: Agent,
): OperationSettings {
  const { name, options: own } = operation;
  const context = { agent, operation: { name, intervalMs: parseDurationMs(own.interval ?? "0") ?? 0 } };
  const values = valuesIn(context, configuration.operationDefaults);
  for (const ownOnly of NEVER_BY_DEFAULT) values.delete(ownOnly);
  for (const [option, value] of valuesIn(context, operation.meta ?? [])) values.set(option, value);
  for (const [option, value] of Object.entries(own)) values.set(option, value);
  const options = readOptions(OPERATION_OPTIONS, values);
  const parameters = valuesOf(operation.parameters);
  // crmsh files `depth` among the operation's parameters, where no agent looks for it.
  const checkLevel = options.checkLevel ?? readOptions(OPERATION_OPTIONS, parameters).checkLevel;
  if (checkLevel !== undefined) parameters.set("OCF_CHECK_LEVEL", String(checkLevel));
  return Object.assign(options, { checkLevel, action: operation.name, parameters: Object.fromEntries(parameters) });
}

/** Every `op` line of a primitive, the disabled ones too. */
export const operationsOf = memoiseWithin(
  (configuration: Configuration, primitive: Primitive): readonly OperationSettings[] =>
    primitive.operations.map((operation) => operationSettings(configuration, operation, primitive.agent)),
);

/** The settings of an action that has no `op` line. Without the primitive, op_defaults for certain agents do not count. */
export function defaultOperation(configuration: Configuration, name: string, primitive?: Primitive): OperationSettings {
  if (!primitive || configuration.operationDefaults.every(({ rule }) => !rule)) return forAnyAgent(configuration, name);
  return operationSettings(configuration, { name, options: {}, parameters: [] }, primitive.agent);
}

const forAnyAgent = memoiseWithin((configuration: Configuration, name: string): OperationSettings =>
  operationSettings(configuration, { name, options: {}, parameters: [] }),
);

/** The line for one action. A disabled one still lends its options, unless an enabled one takes its place. */
export function findOperation(
  operations: readonly OperationSettings[],
  action: string,
  intervalMs: number,
): OperationSettings | undefined {
  const matches = operations.filter((operation) => operation.action === action && operation.intervalMs === intervalMs);
  return matches.find(({ enabled }) => enabled) ?? matches[0];
}
