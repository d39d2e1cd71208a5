// `rule [$id=ID] [SCORE:] TEST [and|or TEST]...`
import type { AttributeTest, DateTest, Rule } from "../../cib/configuration.ts";
import { INFINITY, parseRole } from "../../cib/values.ts";
import { badScore, parseId, scoreOf, takeScoreLabel } from "./attributes.ts";
import { type Cursor, suggest, keywordOf } from "./cursor.ts";

const COMPARISONS = ["eq", "ne", "lt", "lte", "gt", "gte"] as const;
const TYPES = ["string", "integer", "number", "version"] as const;
const SYMBOLS = new Map(
  Object.entries({ "=": "eq", "==": "eq", "!=": "ne", "<": "lt", "<=": "lte", ">": "gt", ">=": "gte" }),
);

export function parseRule(cursor: Cursor): Rule {
  const id = parseId(cursor);
  const role = cursor.takeOption("$role", "role");
  if (role && parseRole(role.value) !== "Started") cursor.unsupported(role.word, "Roles other than Started in rules");
  const score = parseRuleScore(cursor);
  const tests = [parseTest(cursor)];
  const join = cursor.takeKeyword("and", "or");
  for (let next = join; next !== undefined; next = cursor.takeKeyword("and", "or")) {
    if (next !== join)
      cursor.fail(cursor.previous(), 'A rule cannot mix "and" with "or".', "Split it into several rules.");
    tests.push(parseTest(cursor));
  }
  return { ...(id !== undefined && { id }), ...score, join: join ?? "and", tests };
}

/** A label that is not a score names the node attribute that holds one. */
function parseRuleScore(cursor: Cursor): Pick<Rule, "score" | "scoreAttribute"> {
  const label = takeScoreLabel(cursor);
  if (label === undefined) return { score: INFINITY };
  if (label.literal) return { scoreAttribute: label.text };
  const score = scoreOf(label.text);
  if (score !== undefined) return { score };
  return /^[\p{L}_#]/u.test(label.text) ? { scoreAttribute: label.text } : badScore(cursor, label);
}

function parseTest(cursor: Cursor): AttributeTest | DateTest {
  if (cursor.takeKeyword("date")) return parseDateTest(cursor);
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
  const value = cursor.take("the value to compare with").text;
  return { kind: "attribute", attribute: attribute.text, operation, value, ...(type && { type }) };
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
      return cursor.unsupported(cursor.previous(), 'Recurring dates ("date spec")');
    case undefined:
      return cursor.unexpected("lt, gt or in", ["lt", "gt", "in"]);
  }
}

function parseDateRange(cursor: Cursor): DateTest {
  const leadingEnd = cursor.takeOption("end");
  const start = cursor.takeOption("start");
  const end = leadingEnd ?? cursor.takeOption("end");
  const length = cursor.takeOption("years", "months", "weeks", "days", "hours", "minutes", "seconds");
  if (length) cursor.unsupported(length.word, 'Date ranges with a length in place of "end="');
  if (!start && !end) cursor.unexpected("start=DATE or end=DATE", ["start=", "end="]);
  return { kind: "date", operation: "in_range", ...(start && { start: start.value }), ...(end && { end: end.value }) };
}
