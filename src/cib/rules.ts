// Whether a rule holds for one node at one moment.
import type { AttributeTest, DateTest, Rule } from "./configuration.ts";
import { parseDate, SECOND_MS } from "./values.ts";

export interface RuleContext {
  /** The node's attributes, with built-in ones such as `#uname`. */
  readonly attributes: ReadonlyMap<string, string>;
  /** Wall clock, in milliseconds since 1970. */
  readonly now: number;
}

export interface RuleResult {
  readonly holds: boolean;
  /** The next moment at which one of its date tests turns. */
  readonly changesAt?: number;
}

export function evaluateRule(rule: Rule, { attributes, now }: RuleContext): RuleResult {
  const results = rule.tests.map((test): RuleResult =>
    test.kind === "date" ? evaluateDate(test, now) : { holds: matches(test, attributes.get(test.attribute)) },
  );
  const holds = rule.join === "or" ? results.some(({ holds }) => holds) : results.every(({ holds }) => holds);
  const turns = results.flatMap(({ changesAt }) => changesAt ?? []);
  return turns.length === 0 ? { holds } : { holds, changesAt: Math.min(...turns) };
}

function evaluateDate(test: DateTest, now: number): RuleResult {
  const [from, until] = spanOf(test);
  if (now < from) return { holds: false, changesAt: from };
  if (now < until) return until === Infinity ? { holds: true } : { holds: true, changesAt: until };
  return { holds: false };
}

/** When a test begins to hold, and when it no longer does. Dates count whole seconds; one that does not read is never. */
function spanOf({ operation, start, end }: DateTest): [from: number, until: number] {
  const startMs = start === undefined ? -Infinity : (parseDate(start) ?? NaN);
  const endMs = end === undefined ? Infinity : (parseDate(end) ?? NaN);
  const [from, until] = {
    lt: [-Infinity, endMs] as const,
    gt: [startMs + SECOND_MS, Infinity] as const,
    in_range: [startMs, endMs + SECOND_MS] as const,
  }[operation];
  return from < until ? [from, until] : [-Infinity, -Infinity];
}

function matches(test: AttributeTest, actual: string | undefined): boolean {
  const { operation, value } = test;
  if (operation === "defined") return actual !== undefined;
  if (operation === "not_defined") return actual === undefined;
  if (actual === undefined || value === undefined) return operation === "ne";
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
