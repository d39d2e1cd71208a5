// What a primitive's `op` lines mean, once op_defaults are applied.
import { valuesOf } from "./attributes.ts";
import type { Configuration, Operation, Primitive } from "./configuration.ts";
import { memoise, memoiseWithin } from "./memoise.ts";
import { findOption, OPERATION_DEFAULTS, OPERATION_OPTIONS, type OptionValues, readOptions } from "./options.ts";

export interface OperationSettings extends OptionValues<typeof OPERATION_OPTIONS> {
  readonly action: string;
  readonly parameters: Readonly<Record<string, string>>;
}

const defaultsOf = memoise((configuration: Configuration): readonly [string, string][] =>
  [...valuesOf(configuration.operationDefaults)].filter(([name]) => findOption(OPERATION_DEFAULTS, name)),
);

export function operationSettings(configuration: Configuration, operation: Operation): OperationSettings {
  const options = readOptions(
    OPERATION_OPTIONS,
    new Map([...defaultsOf(configuration), ...Object.entries(operation.options)]),
  );
  const parameters = valuesOf(operation.parameters);
  // crmsh files `depth` among the operation's parameters, where no agent looks for it.
  const checkLevel = options.checkLevel ?? readOptions(OPERATION_OPTIONS, parameters).checkLevel;
  if (checkLevel !== undefined) parameters.set("OCF_CHECK_LEVEL", String(checkLevel));
  return Object.assign(options, { checkLevel, action: operation.name, parameters: Object.fromEntries(parameters) });
}

/** Every `op` line of a primitive, the disabled ones too. */
export const operationsOf = memoiseWithin(
  (configuration: Configuration, primitive: Primitive): readonly OperationSettings[] =>
    primitive.operations.map((operation) => operationSettings(configuration, operation)),
);

/** The settings of an action that has no `op` line. */
export const defaultOperation = memoiseWithin((configuration: Configuration, name: string): OperationSettings =>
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
