// Checks of name=value pairs. A message shows a value only if it belongs to an option in a table, and none is secret.
import { UNSET } from "./attributes.ts";
import type { AttributeSet } from "./configuration.ts";
import { isLargerThan, LIMITS } from "./limits.ts";
import { findOption, knownNames, type OptionTable } from "./options.ts";
import { didYouMean, error, type Problem, quote, slip, warning } from "./problem.ts";
import { closest } from "./suggest.ts";
import type { ValueType } from "./value-types.ts";

export type Entry = readonly [name: string, value: string];

export function entriesOf(sets: readonly AttributeSet[]): Entry[] {
  return sets.flatMap(({ values }) => Object.entries(values));
}

/** Parameters and meta attributes end up as the names of environment variables. */
const VARIABLE_NAME = /^(?!__proto__$)[A-Za-z0-9_][\w.-]{0,254}$/;
/** Other names are freer: sites use `#health-disk` and `topology.kubernetes.io/zone`. */
const ATTRIBUTE_NAME = /^(?!__proto__$)[^\s=\p{Cc}]{1,255}$/u;

/** Whether the pairs can be handed to an agent. */
export function checkVariables(id: string, entries: readonly Entry[]): Iterable<Problem> {
  return checkPairs(id, entries, VARIABLE_NAME, 'Use letters, digits, "_", "-" and ".".');
}

/** Whether the pairs can be stored and shown. */
export function checkAttributes(id: string, entries: readonly Entry[]): Iterable<Problem> {
  return checkPairs(id, entries, ATTRIBUTE_NAME, 'Use up to 255 characters, without blanks or "=".');
}

function* checkPairs(id: string, entries: readonly Entry[], pattern: RegExp, naming: string): Iterable<Problem> {
  for (const [name, value] of entries) {
    const subject = { id, word: name };
    if (!pattern.test(name)) {
      yield error(subject, `${id}: ${quote(name)} cannot be used as a name.`, naming);
    } else if (value.includes("\0")) {
      yield error(subject, `${id}: the value of ${name} contains a NUL character.`, "Remove it.");
    } else if (isLargerThan(value, LIMITS.valueBytes)) {
      const cause = `${id}: the value of ${name} is larger than the limit of ${LIMITS.valueBytes} bytes.`;
      yield error(subject, cause, "Keep it in a file, and give the file's path.");
    }
  }
}

export function* checkUtilization(id: string, sets: readonly AttributeSet[]): Iterable<Problem> {
  const entries = entriesOf(sets);
  yield* checkAttributes(id, entries);
  for (const [name, value] of entries) {
    if (/^\s*\+?\d{1,15}\s*$/.test(value)) continue;
    const cause = `${id}: the utilization ${quote(name)} is not a whole number from 0 up.`;
    yield slip({ id, word: name }, cause, "Write it without a unit, and count alike on nodes and resources.");
  }
}

export function* checkOptions(id: string, entries: readonly Entry[], table: OptionTable): Iterable<Problem> {
  for (const [name, value] of entries) {
    const option = findOption(table, name);
    yield* option ? checkValue(id, [name, value], option.type) : checkName(id, name, table);
  }
}

function* checkValue(id: string, [name, value]: Entry, type: ValueType<unknown>): Iterable<Problem> {
  if (value === UNSET || type.read(value) !== undefined) return;
  const subject = { id, word: value === "" ? name : value };
  const expectation = `It must be ${type.expected}.`;
  if (type.isUnsupported?.(value)) {
    yield slip(subject, `${id}: ${name}=${value.trim()} is not supported.`, expectation);
  } else {
    const remedy = didYouMean(type.guess?.(value)) ?? expectation;
    yield slip(subject, `${id}: ${quote(value)} is not a valid value for ${name}.`, remedy);
  }
}

function* checkName(id: string, name: string, table: OptionTable): Iterable<Problem> {
  if (table.inert.includes(name)) return;
  const subject = { id, word: name };
  if (table.ignored.includes(name)) {
    yield warning(subject, `${id}: the ${table.noun} ${name} is stored, but systole does not act on it.`);
    return;
  }
  const guess = closest(name, knownNames(table));
  if (guess !== undefined && !table.isOpen && !table.misprints?.includes(name)) {
    yield slip(subject, `${id}: there is no ${table.noun} ${quote(name)}.`, didYouMean(guess));
  } else if (guess !== undefined || !table.isOpen) {
    const cause = `${id}: the ${table.noun} ${quote(name)} is stored, but means nothing to systole.`;
    yield warning(subject, cause, didYouMean(guess));
  }
}
