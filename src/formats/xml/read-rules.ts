// `<rule>` and its expressions.
import type { AttributeTest, DateTest, NestedRule, Rule, Test } from "../../cib/configuration.ts";
import { LIMITS } from "../../cib/limits.ts";
import { given } from "../given.ts";
import { nested } from "../sets.ts";
import { GRAMMAR, type Shape, usualId } from "./grammar.ts";
import { childrenOf, type Reader } from "./reader.ts";
import type { Element } from "./tree.ts";

const COMPARISONS = ["eq", "ne", "lt", "lte", "gt", "gte", "defined", "not_defined"] as const;

/** Only the outermost rule has a role, or takes its score from an attribute. */
const NESTED_RULE: Shape = {
  attributes: new Set(["id", "id-ref", "score", "boolean-op"]),
  children: GRAMMAR.get("rule")?.children ?? new Set(),
};

export function readRules(reader: Reader, parent: Element, parentId: string): Rule[] {
  return childrenOf(parent, "rule").flatMap((child, index) => {
    const usual = usualId(parentId, "rule", index);
    const read = (element: Element): Rule =>
      given({
        id: reader.ownId(element, usual),
        score: reader.score(element),
        scoreAttribute: reader.text(element, "score-attribute"),
        role: reader.role(element, "role"),
        ...readBody(reader, element, 1),
      });
    return reader.following(child, read) ?? [];
  });
}

function readBody(reader: Reader, rule: Element, depth: number): Pick<Rule, "join" | "tests"> {
  const join = reader.choice(rule, "boolean-op", ["and", "or"]) ?? "and";
  if (depth > LIMITS.ruleDepth) {
    const remedy = "Check that no rule refers to one that holds it.";
    reader.fail(rule, `Rules are nested deeper than the limit of ${LIMITS.ruleDepth}.`, remedy);
    reader.stopFollowing();
    return { join, tests: [] };
  }
  let rules = 0;
  const tests = rule.children.flatMap((child) => {
    if (child.name !== "rule") return readTest(reader, child) ?? [];
    const usual = usualId(rule.attributes.id ?? "", "rule", rules++);
    const read = (element: Element): NestedRule =>
      nested({
        id: reader.ownId(element, usual, NESTED_RULE),
        score: reader.score(element),
        ...readBody(reader, element, depth + 1),
      });
    return reader.following(child, read) ?? [];
  });
  return { join, tests };
}

function readTest(reader: Reader, element: Element): Test | undefined {
  reader.keepForeign(element, undefined);
  const { attributes } = element;
  switch (element.name) {
    case "expression":
      return readAttributeTest(reader, element);
    case "date_expression":
      return readDateTest(reader, element);
    case "rsc_expression":
      return given<Test>({
        kind: "resource",
        class: attributes.class,
        provider: attributes.provider,
        type: attributes.type,
      });
    case "op_expression":
      return given<Test>({ kind: "operation", name: reader.required(element, "name"), interval: attributes.interval });
    default:
      return undefined;
  }
}

function readAttributeTest(reader: Reader, element: Element): AttributeTest {
  reader.required(element, "operation");
  return given({
    kind: "attribute",
    attribute: reader.required(element, "attribute"),
    operation: reader.choice(element, "operation", COMPARISONS) ?? "defined",
    value: element.attributes.value,
    type: reader.choice(element, "type", ["string", "integer", "number", "version"]),
    valueSource: reader.choice(element, "value-source", ["literal", "param", "meta"]),
  });
}

function readDateTest(reader: Reader, element: Element): DateTest {
  const fieldsOf = (name: string): Record<string, string> | undefined => {
    const [child] = childrenOf(element, name);
    const fields = Object.entries(child?.attributes ?? {}).filter(([field]) => field !== "id");
    return child && Object.fromEntries(fields.map(([field, value = ""]) => [field, value]));
  };
  return given({
    kind: "date",
    operation: reader.choice(element, "operation", ["lt", "gt", "in_range", "date_spec"]) ?? "in_range",
    start: element.attributes.start,
    end: element.attributes.end,
    duration: fieldsOf("duration"),
    spec: fieldsOf("date_spec"),
  });
}
