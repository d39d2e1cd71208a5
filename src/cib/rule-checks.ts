// What a rule must satisfy, and which tests mean something where it stands.
import type { AttributeSet, AttributeTest, DateTest, Rule, Test } from "./configuration.ts";
import { DURATION_FIELDS, isSpecField, parseDate, parseRange, SPEC_FIELDS } from "./dates.ts";
import { LIMITS } from "./limits.ts";
import { testsWithin } from "./nesting.ts";
import { checkAttributes } from "./option-checks.ts";
import { didYouMean, error, type Problem, quote, slip, warning } from "./problem.ts";
import { closest } from "./suggest.ts";
import { parseDurationMs } from "./values.ts";

/** What a rule can test besides the date. */
export type Testable = "attribute" | "resource" | "operation";

const HOMES: Record<Testable, string> = {
  attribute: "a node attribute means something only in a location or in parameters",
  resource: "the agent means something only in rsc_defaults or op_defaults",
  operation: "the operation means something only in op_defaults",
};

export function* checkSetRules(id: string, sets: readonly AttributeSet[], ...testable: Testable[]): Iterable<Problem> {
  for (const { rule } of sets) if (rule) yield* checkRule(id, rule, testable);
}

export function* checkRule(id: string, rule: Rule, testable: readonly Testable[]): Iterable<Problem> {
  const tests = testsWithin(rule);
  if (tests.length === 0 || tests.length > LIMITS.testsPerRule) {
    yield error({ id }, `${id}: a rule has ${tests.length} tests; it needs from 1 to ${LIMITS.testsPerRule}.`);
    return;
  }
  for (const test of tests) {
    yield* checkTest(id, test);
    if (test.kind === "date" || test.kind === "rule" || testable.includes(test.kind)) continue;
    yield warning({ id, word: "rule" }, `${id}: a test of ${HOMES[test.kind]}.`);
  }
}

function* checkTest(id: string, test: Test): Iterable<Problem> {
  if (test.kind === "attribute") yield* checkAttributeTest(id, test);
  if (test.kind === "date") yield* checkDateTest(id, test);
  if (test.kind === "rule" && test.tests.length === 0) yield error({ id }, `${id}: a nested rule has no tests.`);
  if (test.kind === "operation" && parseDurationMs(test.interval ?? "0") === undefined) {
    yield error({ id, word: test.interval }, `${id}: ${quote(test.interval ?? "")} is not an interval.`);
  }
}

function* checkAttributeTest(id: string, { attribute, operation, value }: AttributeTest): Iterable<Problem> {
  yield* checkAttributes(id, [[attribute, value ?? ""]]);
  if (attribute === "#ra-version") {
    yield warning({ id, word: attribute }, `${id}: #ra-version is stored, but systole never defines that attribute.`);
  }
  if (value === undefined && operation !== "defined" && operation !== "not_defined") {
    yield error({ id, word: attribute }, `${id}: the test ${quote(`${attribute} ${operation}`)} needs a value.`);
  }
}

function* checkDateTest(id: string, { operation, start, end, duration, spec = {} }: DateTest): Iterable<Problem> {
  const [needed, given] = {
    lt: ["an end", end] as const,
    gt: ["a start", start] as const,
    in_range: duration ? (["a start", start] as const) : (["a start or an end", start ?? end] as const),
    date_spec: ["a field, such as hours=9-16", Object.keys(spec)[0]] as const,
  }[operation];
  if (given === undefined) yield error({ id, word: operation }, `${id}: the test "date ${operation}" needs ${needed}.`);
  for (const date of [start, end]) {
    if (date === undefined || parseDate(date) !== undefined) continue;
    const remedy = 'Write it like "2026-12-25" or "2026-12-25 11:00:00Z".';
    yield error({ id, word: date }, `${id}: ${quote(date)} is not a date.`, remedy);
  }
  if (operation === "in_range" && (parseDate(start ?? "") ?? -Infinity) > (parseDate(end ?? "") ?? Infinity)) {
    yield error({ id, word: operation }, `${id}: the range of dates ends before it starts.`);
  }
  if (duration && end !== undefined) {
    yield warning({ id, word: end }, `${id}: the range of dates has an end, so its duration is not used.`);
  }
  for (const [field, text] of Object.entries(duration ?? {})) yield* checkDurationField(id, field, text);
  for (const [field, text] of Object.entries(spec)) yield* checkSpecField(id, field, text);
}

function* checkDurationField(id: string, field: string, text: string): Iterable<Problem> {
  if (!DURATION_FIELDS.some((known) => known === field)) {
    yield unknownField(id, field, "duration", DURATION_FIELDS);
  } else if (!/^\d{1,5}$/.test(text)) {
    yield error({ id, word: field }, `${id}: ${quote(text)} is not a number of ${field}.`, "Write one up to 99999.");
  }
}

function* checkSpecField(id: string, field: string, text: string): Iterable<Problem> {
  if (!isSpecField(field)) {
    yield unknownField(id, field, "date spec", Object.keys(SPEC_FIELDS));
    return;
  }
  const [first, last] = SPEC_FIELDS[field];
  const [least, most] = parseRange(text) ?? [Infinity, -Infinity];
  if (Math.max(least, first) <= Math.min(most, last)) return;
  const remedy = `Write a number or a rising range within ${first}-${last}. To go past the end, join two tests by "or".`;
  yield slip({ id, word: field }, `${id}: ${quote(`${field}=${text}`)} never holds.`, remedy);
}

function unknownField(id: string, field: string, holder: string, known: readonly string[]): Problem {
  const remedy = didYouMean(closest(field, known)) ?? `The fields are ${known.join(", ")}.`;
  return error({ id, word: field }, `${id}: ${quote(field)} is not supported in a ${holder}.`, remedy);
}
