// `rule $id-ref=ID`, or `rule [$id=ID] [role=ROLE] [SCORE:] TEST [and|or TEST]...`
import type { AttributeTest, DateTest, OperationTest, ResourceTest, Rule, Test } from "../../cib/configuration.ts";
import { DURATION_FIELDS, SPEC_FIELDS } from "../../cib/dates.ts";
import { given } from "../given.ts";
import { type Cursor, suggest, keywordOf } from "./cursor.ts";
import type { Word } from "./lexer.ts";
import { withoutId } from "./references.ts";
import { badScore, scoreOf, takeRole, takeScoreLabel } from "./scores.ts";

const COMPARISONS = ["eq", "ne", "lt", "lte", "gt", "gte"] as const;
const TYPES = ["string", "integer", "number", "version"] as const;
const SYMBOLS = new Map(
  Object.entries({ "=": "eq", "==": "eq", "!=": "ne", "<": "lt", "<=": "lte", ">": "gt", ">=": "gte" }),
);

export function parseRule(cursor: Cursor): Rule {
  const reference = cursor.takeOption("$id-ref");
  if (reference) return withoutId(cursor.follow("rule", reference) ?? { join: "and", tests: [] });
  const leadingRole = takeRole(cursor);
  const id = cursor.takeOption("$id")?.value;
  const role = leadingRole ?? takeRole(cursor);
  const score = parseRuleScore(cursor);
  const tests = [parseTest(cursor)];
  const join = cursor.takeKeyword("and", "or");
  for (let next = join; next !== undefined; next = cursor.takeKeyword("and", "or")) {
    if (next !== join)
      cursor.fail(cursor.previous(), 'A rule cannot mix "and" with "or".', "Split it into several rules.");
    tests.push(parseTest(cursor));
  }
  return given({ id, role, ...score, join: join ?? "and", tests });
}

/** A label that is not a score names the node attribute that holds one. */
function parseRuleScore(cursor: Cursor): Pick<Rule, "score" | "scoreAttribute"> {
  const label = takeScoreLabel(cursor);
  if (label === undefined) return {};
  if (label.literal) return { scoreAttribute: label.text };
  const score = scoreOf(label.text);
  if (score !== undefined) return { score };
  return /^[\p{L}_#]/u.test(label.text) ? { scoreAttribute: label.text } : badScore(cursor, label);
}

function parseTest(cursor: Cursor): Test {
  // Before a comparison, these two words are the names of node attributes.
  const isCompared = COMPARISONS.some((comparison) => keywordOf(cursor.peek(1)).split(":").at(-1) === comparison);
  if (!isCompared && cursor.takeKeyword("resource")) return parseResourceTest(cursor);
  if (!isCompared && cursor.takeKeyword("op")) return parseOperationTest(cursor);
  return cursor.takeKeyword("date") ? parseDateTest(cursor) : parseAttributeTest(cursor);
}

/** `CLASS:PROVIDER:TYPE`, in which an empty part matches all. */
function parseResourceTest(cursor: Cursor): ResourceTest {
  const word = cursor.take("an agent, such as ocf:heartbeat:Dummy");
  const parts = word.text.split(":").map((part) => (part === "" ? undefined : part));
  if (parts.length !== 3 || word.equalsAt !== -1) {
    const remedy = "Write CLASS:PROVIDER:TYPE, and leave out any part, as in ::Dummy or stonith::.";
    cursor.fail(word, `${cursor.show(word)} is not a pattern for agents.`, remedy);
  }
  return given<ResourceTest>({ kind: "resource", class: parts[0], provider: parts[1], type: parts[2] });
}

function parseOperationTest(cursor: Cursor): OperationTest {
  const name = cursor.takeName("an action, such as monitor").text;
  return given({ kind: "operation", name, interval: cursor.takeOption("interval")?.value });
}

function parseAttributeTest(cursor: Cursor): AttributeTest {
  const presence = cursor.takeKeyword("defined", "not_defined");
  if (presence) return { kind: "attribute", attribute: cursor.take("a node attribute").text, operation: presence };
  const attribute = cursor.take('a test, such as "#uname eq node1"');
  const word = cursor.peek();
  const [, typeText, comparison = ""] = /^(?:(.*):)?(.*)$/s.exec(word?.text.toLowerCase() ?? "") ?? [];
  const operation = COMPARISONS.find((candidate) => candidate === comparison);
  const type = TYPES.find((candidate) => candidate === typeText);
  if (operation === undefined) {
    const guess = suggest(keywordOf(attribute), ["defined", "not_defined", "date"]);
    if (guess !== undefined) cursor.fail(attribute, `${cursor.show(attribute)} does not begin a test.`, guess);
    const spelled = SYMBOLS.get(comparison);
    if (word && spelled) cursor.fail(word, "A comparison is written in letters.", `Did you mean "${spelled}"?`);
    cursor.unexpected("a comparison (eq, ne, lt, lte, gt or gte)", COMPARISONS);
  }
  if (typeText !== undefined && type === undefined) {
    cursor.unexpected(
      "a type (string, integer, number or version)",
      TYPES.map((name) => `${name}:${operation}`),
    );
  }
  cursor.skip();
  const comparand = comparandOf(cursor.take("the value to compare with"));
  return given({ kind: "attribute", attribute: attribute.text, operation, ...comparand, type });
}

/** `VALUE` or `literal{VALUE}`, or else `param{NAME}` or `meta{NAME}` for a value of the resource. */
function comparandOf({ text, literal }: Word): Pick<AttributeTest, "value" | "valueSource"> {
  const [, source, value] = (literal ? null : /^(literal|param|meta)\{(.+)\}$/.exec(text)) ?? [];
  return source === "param" || source === "meta" ? { value, valueSource: source } : { value: value ?? text };
}

function parseDateTest(cursor: Cursor): DateTest {
  switch (cursor.takeKeyword("lt", "gt", "in", "in_range", "spec", "date_spec")) {
    case "lt":
      return { kind: "date", operation: "lt", end: cursor.takeOption("end")?.value ?? cursor.take("a date").text };
    case "gt":
      return { kind: "date", operation: "gt", start: cursor.takeOption("start")?.value ?? cursor.take("a date").text };
    case "in":
    case "in_range":
      return parseDateRange(cursor);
    case "spec":
    case "date_spec":
      return parseDateSpec(cursor);
    case undefined:
      return cursor.unexpected("lt, gt, in or spec", ["lt", "gt", "in", "spec"]);
  }
}

function parseDateRange(cursor: Cursor): DateTest {
  const leadingEnd = cursor.takeOption("end");
  const start = cursor.takeOption("start");
  const end = leadingEnd ?? cursor.takeOption("end");
  const duration = takeFields(cursor, DURATION_FIELDS);
  if (!start && !end) cursor.unexpected("start=DATE or end=DATE", ["start=", "end="]);
  return given({ kind: "date", operation: "in_range", start: start?.value, end: end?.value, duration });
}

function parseDateSpec(cursor: Cursor): DateTest {
  const fields = Object.keys(SPEC_FIELDS);
  const spec = takeFields(cursor, [...fields, "yearsdays", "moon"]);
  if (!spec)
    cursor.unexpected(
      "a field, such as hours=9-16",
      fields.map((field) => `${field}=`),
    );
  return { kind: "date", operation: "date_spec", spec };
}

/** A name that comes a second time belongs to what follows the rule. */
function takeFields(cursor: Cursor, names: readonly string[]): Record<string, string> | undefined {
  const fields = new Map<string, string>();
  for (;;) {
    const pair = cursor.takeOption(...names.filter((name) => !fields.has(name)));
    if (!pair) return fields.size > 0 ? Object.fromEntries(fields) : undefined;
    // crmsh misspells this field, in its manual too.
    fields.set(pair.name === "yearsdays" ? "yeardays" : pair.name, pair.value);
  }
}
