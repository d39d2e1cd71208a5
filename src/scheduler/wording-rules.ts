// Why a rule holds on a node: the tests that decided it, with the values that they met.
import type { AttributeTest, DateTest, Rule } from "../cib/configuration.ts";
import { foldRule, type PlainTest } from "../cib/nesting.ts";
import { evaluateRule, expandSubmatches, type RuleContext } from "../cib/rules.ts";
import { listOf } from "./wording.ts";

interface Finding {
  readonly holds: boolean;
  /** The tests that made it so. */
  readonly tests: readonly PlainTest[];
}

/** Such as "pingd is 0, which is at most 0". Empty if it only names the node. */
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
  return listOf([
    ...new Set([...tests.filter((test) => !namesNode(test)).map((test) => describeTest(test, context)), ...scoredBy]),
  ]);
}

function namesNode(test: PlainTest): boolean {
  return test.kind === "attribute" && test.attribute === "#uname" && test.operation === "eq" && !readsResource(test);
}

function readsResource({ valueSource }: AttributeTest): boolean {
  return valueSource === "param" || valueSource === "meta";
}

function describeTest(test: PlainTest, context: RuleContext): string {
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

const COMPARISONS = { eq: "the same as", ne: "not", lt: "less than", lte: "at most", gt: "more than", gte: "at least" };

/** A parameter is named, and its value is not shown. */
function describeAttributeTest(test: AttributeTest, context: RuleContext): string {
  const { attribute, operation, value = "", valueSource } = test;
  const actual = valueOf(attribute, context);
  if (operation === "defined" || operation === "not_defined") return actual;
  if (!readsResource(test))
    return operation === "eq" ? actual : `${actual}, which is ${COMPARISONS[operation]} ${value}`;
  const name = expandSubmatches(attribute, context.submatches);
  return `${name} is ${COMPARISONS[operation]} its ${valueSource === "param" ? "parameter" : "meta attribute"} ${value}`;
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
