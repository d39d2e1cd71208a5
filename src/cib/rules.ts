// Whether a rule holds: for one node, resource or operation, at one moment.
import type { Agent, AttributeTest, NestedRule, OperationTest, ResourceTest, Rule, Test } from "./configuration.ts";
import { evaluateDate, type Verdict } from "./dates.ts";
import { foldRule } from "./nesting.ts";
import { parseDurationMs } from "./values.ts";

/** A test of something that is left out here fails, except that a node attribute is then simply not defined. */
export interface RuleContext {
  /** The node's attributes, with built-in ones such as `#uname`. */
  readonly attributes?: ReadonlyMap<string, string>;
  /** Wall clock, in milliseconds since 1970. */
  readonly now?: number;
  readonly agent?: Agent;
  readonly operation?: { readonly name: string; readonly intervalMs: number };
  /** The resource's, for tests that take their value from one. */
  readonly parameters?: Readonly<Record<string, string>>;
  readonly meta?: ReadonlyMap<string, string>;
  /** What a location's pattern matched in the resource's id, for `%0` to `%9`. */
  readonly submatches?: readonly (string | undefined)[];
}

export type RuleResult = Verdict;

export function evaluateRule(rule: Rule, context: RuleContext): RuleResult {
  return foldRule(rule, (test) => evaluateTest(test, context), join);
}

function join(rule: Rule | NestedRule, verdicts: readonly Verdict[]): Verdict {
  const holds = rule.join === "or" ? verdicts.some(({ holds }) => holds) : verdicts.every(({ holds }) => holds);
  const changesAt = verdicts.reduce((soonest, verdict) => Math.min(soonest, verdict.changesAt ?? Infinity), Infinity);
  return changesAt === Infinity ? { holds } : { holds, changesAt };
}

function evaluateTest(test: Exclude<Test, NestedRule>, context: RuleContext): Verdict {
  switch (test.kind) {
    case "date":
      return context.now === undefined ? { holds: false } : evaluateDate(test, context.now);
    case "resource":
      return { holds: isAgent(test, context) };
    case "operation":
      return { holds: isOperation(test, context) };
    case "attribute": {
      const actual = context.attributes?.get(expandSubmatches(test.attribute, context.submatches));
      return { holds: matches(test, actual, comparandOf(test, context)) };
    }
  }
}

/** Fills in `%0` to `%9` in the name of a node attribute. */
export function expandSubmatches(name: string, submatches: RuleContext["submatches"]): string {
  return submatches ? name.replace(/%(\d)/g, (_, digit: string) => submatches[Number(digit)] ?? "") : name;
}

function isAgent(test: ResourceTest, { agent }: RuleContext): boolean {
  const parts = ["class", "provider", "type"] as const;
  return agent !== undefined && parts.every((part) => test[part] === undefined || test[part] === agent[part]);
}

function isOperation({ name, interval }: OperationTest, { operation }: RuleContext): boolean {
  return operation?.name === name && (interval === undefined || parseDurationMs(interval) === operation.intervalMs);
}

function comparandOf(
  { value, valueSource }: AttributeTest,
  { parameters = {}, meta }: RuleContext,
): string | undefined {
  if (value === undefined) return undefined;
  if (valueSource === "param") return Object.hasOwn(parameters, value) ? parameters[value] : undefined;
  return valueSource === "meta" ? meta?.get(value) : value;
}

function matches(test: AttributeTest, actual: string | undefined, value: string | undefined): boolean {
  const { operation } = test;
  if (operation === "defined") return actual !== undefined;
  if (operation === "not_defined") return actual === undefined;
  if (actual === undefined || value === undefined) return operation === (actual === value ? "eq" : "ne");
  const order = compare(actual, value, test.type ?? impliedType(operation, actual + value));
  return { eq: order === 0, ne: order !== 0, lt: order < 0, lte: order <= 0, gt: order > 0, gte: order >= 0 }[
    operation
  ];
}

type Comparison = NonNullable<AttributeTest["type"]>;

function impliedType(operation: AttributeTest["operation"], operands: string): Comparison {
  if (operation === "eq" || operation === "ne") return "string";
  return operands.includes(".") ? "number" : "integer";
}

function compare(left: string, right: string, type: Comparison): number {
  if (type === "version") return compareVersions(left, right);
  if (type !== "string") {
    const parse = type === "integer" ? (text: string): number => parseInt(text, 10) : parseFloat;
    const difference = parse(left) - parse(right);
    if (!Number.isNaN(difference)) return difference;
  }
  // Numbers that do not read are compared as text, too.
  const [lowerLeft, lowerRight] = [left.toLowerCase(), right.toLowerCase()];
  return Number(lowerLeft > lowerRight) - Number(lowerLeft < lowerRight);
}

function compareVersions(left: string, right: string): number {
  const partsOf = (version: string): number[] => (/^[\d.]*/.exec(version)?.[0] ?? "").split(".").map(Number);
  const [leftParts, rightParts] = [partsOf(left), partsOf(right)];
  for (let index = 0; index < Math.max(leftParts.length, rightParts.length); index++) {
    const difference = (leftParts[index] ?? 0) - (rightParts[index] ?? 0);
    if (difference !== 0) return difference;
  }
  return 0;
}
