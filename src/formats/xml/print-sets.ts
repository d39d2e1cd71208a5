// Sets of `<nvpair>`, and rules.
import type { AttributeSet, DateTest, NestedRule, Rule, Test } from "../../cib/configuration.ts";
import { formatScore, INFINITY } from "../../cib/values.ts";
import { usualId } from "./grammar.ts";
import { markup, type Markup } from "./markup.ts";
import type { Writer } from "./writer.ts";

export function scoreText(score: number | undefined): string | undefined {
  return score === undefined ? undefined : formatScore(score);
}

export function printSets(writer: Writer, name: string, sets: readonly AttributeSet[], parentId: string): Markup[] {
  return sets.map((set, index) => {
    const id = writer.id(set.id, usualId(parentId, name, index));
    const rules = printRules(writer, set.rule ? [scored(set.rule)] : [], id);
    const pairs = Object.entries(set.values).map(([key, value]) =>
      markup("nvpair", { id: writer.id(undefined, usualId(id, key)), name: key, value }),
    );
    return writer.whole(markup(name, { id, score: scoreText(set.score) }, [...rules, ...pairs]), set.id);
  });
}

/** The schema asks for a score even where it means nothing. */
function scored(rule: Rule): Rule {
  return rule.scoreAttribute === undefined ? { score: INFINITY, ...rule } : rule;
}

export function printRules(writer: Writer, rules: readonly Rule[], parentId: string): Markup[] {
  return rules.map((rule, index) => printRule(writer, rule, usualId(parentId, "rule", index)));
}

function printRule(writer: Writer, rule: Rule | (NestedRule & Partial<Rule>), usual: string): Markup {
  const id = writer.id(rule.id, usual);
  const counts = { rules: 0, expressions: 0 };
  const tests = rule.tests.map((test) =>
    test.kind === "rule"
      ? printRule(writer, test, usualId(id, "rule", counts.rules++))
      : printTest(writer, test, writer.id(undefined, usualId(id, "expression", counts.expressions++))),
  );
  const attributes = {
    id,
    score: scoreText(rule.score),
    "score-attribute": rule.scoreAttribute,
    role: rule.role,
    "boolean-op": rule.join === "and" ? undefined : rule.join,
  };
  return writer.whole(markup("rule", attributes, tests), rule.id);
}

function printTest(writer: Writer, test: Exclude<Test, NestedRule>, id: string): Markup {
  switch (test.kind) {
    case "attribute": {
      const { attribute, operation, value, type, valueSource } = test;
      return markup("expression", { id, attribute, operation, value, type, "value-source": valueSource });
    }
    case "date":
      return printDateTest(writer, test, id);
    case "resource":
      return markup("rsc_expression", { id, class: test.class, provider: test.provider, type: test.type });
    case "operation":
      return markup("op_expression", { id, name: test.name, interval: test.interval });
  }
}

function printDateTest(writer: Writer, { operation, start, end, duration, spec }: DateTest, id: string): Markup {
  const children = Object.entries({ duration, date_spec: spec }).flatMap(([name, fields]) =>
    fields ? markup(name, { id: writer.id(undefined, usualId(id, name)), ...fields }) : [],
  );
  return markup("date_expression", { id, operation, start, end }, children);
}
