// Walks over rules within rules, without recursion.
import type { NestedRule, Rule, Test } from "./configuration.ts";

export type PlainTest = Exclude<Test, NestedRule>;

/** Every test of a rule and of the rules within it. A nested rule comes before its own tests. */
export function testsWithin(rule: Pick<Rule, "tests">): Test[] {
  const tests = [...rule.tests];
  // Iterating an array visits what is pushed on the way.
  for (const test of tests) if (test.kind === "rule") for (const inner of test.tests) tests.push(inner);
  return tests;
}

/** Gives each test a value, and each rule one made from those of its tests. */
export function foldRule<Value>(
  rule: Rule,
  ofTest: (test: PlainTest) => Value,
  ofRule: (rule: Rule | NestedRule, values: Value[]) => Value,
): Value {
  if (rule.tests.every((test) => test.kind !== "rule")) return ofRule(rule, rule.tests.map(ofTest));
  const values = new Map<Test, Value>();
  const fold = (each: Rule | NestedRule): Value =>
    ofRule(
      each,
      each.tests.map((test) => values.get(test) as Value),
    );
  for (const test of testsWithin(rule).reverse()) values.set(test, test.kind === "rule" ? fold(test) : ofTest(test));
  return fold(rule);
}
