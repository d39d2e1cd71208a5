// What constraints must satisfy: alone, against the resources that they name, and together.
import type { AttributeTest, Configuration, Constraint, DateTest, Location, Rule } from "./configuration.ts";
import { findCycle } from "./cycles.ts";
import { isMandatory, precedencesOf, type Step } from "./dependencies.ts";
import { LIMITS, NODE_NAME_PATTERN } from "./limits.ts";
import { checkAttributes } from "./option-checks.ts";
import { didYouMean, error, type Problem, quote } from "./problem.ts";
import { findResource, resourcesNamedBy, resourcesOf } from "./resources.ts";
import { closest } from "./suggest.ts";
import { parseDate } from "./values.ts";

export function* checkConstraint(configuration: Configuration, constraint: Constraint): Iterable<Problem> {
  const { id, kind } = constraint;
  const [first, second] = resourcesNamedBy(constraint);
  for (const name of new Set(resourcesNamedBy(constraint))) {
    if (findResource(configuration, name)) continue;
    const existing = resourcesOf(configuration).map(({ resource }) => resource.id);
    const remedy = didYouMean(closest(name, existing)) ?? "Define it, or name another.";
    yield error({ id, word: name }, `${id}: there is no resource ${quote(name)}.`, remedy);
  }
  if (first !== undefined && first === second) {
    yield error({ id, word: first }, `The ${kind} ${id} names ${quote(first)} twice.`, "Name two different resources.");
  }
  if (kind === "location") yield* checkLocation(constraint);
}

function* checkLocation({ id, role, node, score, rules }: Location): Iterable<Problem> {
  if (role !== undefined && role !== "Started") {
    yield error({ id, word: role }, `${id}: role=${role} is not supported.`, "Leave the role out, or use Started.");
  }
  const isWhole =
    rules.length > 0 ? node === undefined && score === undefined : node !== undefined && score !== undefined;
  if (!isWhole) yield error({ id }, `The location ${id} needs either a node and a score, or rules.`);
  if (node !== undefined) yield* checkNodeName(id, node);
  for (const rule of rules) yield* checkRule(id, rule);
}

export function* checkNodeName(id: string, name: string): Iterable<Problem> {
  if (NODE_NAME_PATTERN.test(name)) return;
  const remedy = 'Use letters, digits, "_", "-" and ".".';
  yield error({ id, word: name }, `${quote(name)} cannot be the name of a node.`, remedy);
}

function* checkRule(id: string, { score, scoreAttribute, tests }: Rule): Iterable<Problem> {
  if ((score === undefined) === (scoreAttribute === undefined)) {
    yield error({ id }, `${id}: a rule needs either a score or a score attribute.`);
  }
  if (scoreAttribute !== undefined) yield* checkAttributes(id, [[scoreAttribute, ""]]);
  if (tests.length === 0 || tests.length > LIMITS.testsPerRule) {
    yield error({ id }, `${id}: a rule has ${tests.length} tests; it needs from 1 to ${LIMITS.testsPerRule}.`);
    return;
  }
  for (const test of tests) yield* test.kind === "date" ? checkDateTest(id, test) : checkAttributeTest(id, test);
}

function* checkAttributeTest(id: string, { attribute, operation, value }: AttributeTest): Iterable<Problem> {
  yield* checkAttributes(id, [[attribute, value ?? ""]]);
  if (value === undefined && operation !== "defined" && operation !== "not_defined") {
    yield error({ id, word: attribute }, `${id}: the test ${quote(`${attribute} ${operation}`)} needs a value.`);
  }
}

function* checkDateTest(id: string, { operation, start, end }: DateTest): Iterable<Problem> {
  const [needed, given] = {
    lt: ["an end", end] as const,
    gt: ["a start", start] as const,
    in_range: ["a start or an end", start ?? end] as const,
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
}

const LONGEST_CYCLE_SHOWN = 12;

/** Each step of a cycle would wait for ever for the one before it. */
export function* checkOrderCycles(configuration: Configuration): Iterable<Problem> {
  const label = ({ action, primitive }: Step): string => `${action} ${primitive}`;
  const cycle = findCycle(
    precedencesOf(configuration)
      .filter(({ source }) => isMandatory(source))
      .map(({ first, then, source }) => ({ first: label(first), then: label(then), source })),
  );
  const sources = new Set(cycle.map(({ source }) => source));
  // The order written last is the likeliest to be the new one.
  const culprit = configuration.constraints.findLast((order) => order.kind === "order" && sources.has(order));
  if (!culprit) return;
  const steps = abridge([...cycle, ...cycle.slice(0, 1)].map(({ first }) => first));
  const involved = abridge([...sources].map(({ kind, id }) => `${kind} ${id}`));
  yield error(
    { id: culprit.id },
    `The order ${culprit.id} closes a cycle: ${steps.join(", then ")}.`,
    `Change or remove one of: ${involved.join(", ")}.`,
  );
}

function abridge(items: readonly string[]): readonly string[] {
  return items.length <= LONGEST_CYCLE_SHOWN ? items : [...items.slice(0, LONGEST_CYCLE_SHOWN), "…"];
}
