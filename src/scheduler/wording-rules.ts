// Why a rule holds on a node: the tests that decided it, with the values that they met.
import type { AttributeTest, DateTest, NestedRule, Rule, Test } from "../cib/configuration.ts";
import { foldRule } from "../cib/nesting.ts";
import { evaluateRule, expandSubmatches, type RuleContext } from "../cib/rules.ts";
import { listOf } from "./wording.ts";

type Leaf = Exclude<Test, NestedRule>;

interface Finding {
  readonly holds: boolean;
  /** The tests that made it so. */
  readonly tests: readonly Leaf[];
}

/** Such as "pingd is 0, which is lte 0". Empty for a rule without tests. */
export function describeRule(rule: Rule, context: RuleContext): string {
  const { tests } = foldRule<Finding>(
    rule,
    (test) => ({ holds: evaluateRule({ join: "and", tests: [test] }, context).holds, tests: [test] }),
    ({ join }, findings) => {
      const holds = join === "or" ? findings.some((one) => one.holds) : findings.every((one) => one.holds);
      return { holds, tests: findings.filter((one) => one.holds === holds).flatMap((one) => one.tests) };
    },
  );
  const scoredBy = rule.scoreAttribute === undefined ? [] : [valueOf(rule.scoreAttribute, context)];
  return listOf([...new Set([...tests.map((test) => describeTest(test, context)), ...scoredBy])]);
}

function describeTest(test: Leaf, context: RuleContext): string {
  switch (test.kind) {
    case "attribute":
      return describeAttributeTest(test, context);
    case "date":
      return describeDateTest(test);
    case "resource":
      return `its agent is ${[test.class, test.provider, test.type].map((part) => part ?? "*").join(":")}`;
    case "operation":
      return `the operation is ${test.name}`;
  }
}

const COMPARISONS = { ne: "not", lt: "less than", lte: "at most", gt: "more than", gte: "at least" };

/** A parameter is named, and its value is not shown. */
function describeAttributeTest(
  { attribute, operation, value, valueSource }: AttributeTest,
  context: RuleContext,
): string {
  const name = expandSubmatches(attribute, context.submatches);
  if (valueSource === "param" || valueSource === "meta") {
    const relation = operation === "eq" ? "" : `${COMPARISONS[operation as keyof typeof COMPARISONS]} `;
    return `${name} is ${relation}its ${valueSource === "param" ? "parameter" : "meta attribute"} ${value ?? ""}`;
  }
  const actual = valueOf(attribute, context);
  if (operation === "eq" || operation === "defined" || operation === "not_defined") return actual;
  return `${actual}, which is ${COMPARISONS[operation]} ${value ?? ""}`;
}

function valueOf(attribute: string, { attributes, submatches }: RuleContext): string {
  const name = expandSubmatches(attribute, submatches);
  return `${name} is ${attributes?.get(name) ?? "not defined"}`;
}

function describeDateTest({ operation, start, end, duration, spec }: DateTest): string {
  const fields = (values: Record<string, string> = {}): string =>
    Object.entries(values)
      .map(([name, value]) => `${name}=${value}`)
      .join(" ");
  if (operation === "date_spec") return `the time fits ${fields(spec)}`;
  if (operation === "lt") return `it is before ${end ?? ""}`;
  if (operation === "gt") return `it is after ${start ?? ""}`;
  const span = [start && `from ${start}`, end ? `until ${end}` : duration && `for ${fields(duration)}`];
  return `it is in the period ${span.filter(Boolean).join(" ")}`;
}
