// The kinds of value that an option can take. Each reads text, and says what is wrong with text that it cannot read.
import type { Role } from "./configuration.ts";
import { closest } from "./suggest.ts";
import {
  DURATION_UNITS_MS,
  formatDuration,
  parseBoolean,
  parseDurationMs,
  parseRole,
  parseScore,
  salvageScore,
} from "./values.ts";

export interface ValueType<Value> {
  /** Completes "It must be …". */
  readonly expected: string;
  readonly read: (text: string) => Value | undefined;
  /** What Pacemaker makes of text that does not read. Such text gets in only with a CIB. */
  readonly salvage?: (text: string) => Value | undefined;
  /** What was probably meant by text that does not read. */
  readonly guess?: (text: string) => string | undefined;
  /** Whether the text is one of Pacemaker's values that systole does not act on. */
  readonly isUnsupported?: (text: string) => boolean;
}

export const boolean: ValueType<boolean> = {
  expected: "true or false",
  read: parseBoolean,
  guess: (text) => closest(text, ["true", "false", "yes", "no", "on", "off"]),
};

export const score: ValueType<number> = {
  expected: "a whole number, INFINITY or -INFINITY",
  read: parseScore,
  salvage: salvageScore,
  guess: (text) => closest(text, ["INFINITY", "-INFINITY"]),
};

export function count(least: number): ValueType<number> {
  return {
    expected: `a whole number from ${least} up, or INFINITY`,
    read: (text) => within(parseScore(text), least, Infinity),
    salvage: (text) => within(salvageScore(text), least, Infinity),
    guess: (text) => closest(text, ["INFINITY"]),
  };
}

export function duration(shortestMs: number, longestMs: number): ValueType<number> {
  return {
    expected: `a duration from ${formatDuration(shortestMs)} to ${formatDuration(longestMs)}, such as 30s or 2min`,
    read: (text) => within(parseDurationMs(text), shortestMs, longestMs),
    // Old CIBs leave the T out of `PT10S`.
    salvage: (text) => within(parseDurationMs(text.replace(/^P(?=\d+[HS])/, "PT")), shortestMs, longestMs),
    guess: guessDuration,
  };
}

function within(value: number | undefined, least: number, most: number): number | undefined {
  return value !== undefined && value >= least && value <= most ? value : undefined;
}

const SPELLED_OUT_UNITS = new Map([
  ["milliseconds", "ms"],
  ["seconds", "s"],
  ["minutes", "min"],
  ["hours", "h"],
  ["days", "d"],
]);

function guessDuration(text: string): string | undefined {
  const [, amount, typedUnit] = /^(\d+(?:\.\d+)?) *([a-z]{2,})$/i.exec(text.trim()) ?? [];
  if (amount === undefined || typedUnit === undefined || parseDurationMs(text) !== undefined) return undefined;
  const unit = closest(typedUnit, [...DURATION_UNITS_MS.keys(), ...SPELLED_OUT_UNITS.keys()]);
  return unit === undefined ? undefined : amount + (SPELLED_OUT_UNITS.get(unit) ?? unit);
}

/** One of a few words, in any case. */
export function choice<const Word extends string>(
  words: readonly Word[],
  unsupported: readonly string[] = [],
): ValueType<Word> {
  return {
    expected: words.join(", ").replace(/, (?=[^,]*$)/, " or "),
    read: (text) => words.find((word) => word === text.trim().toLowerCase()),
    guess: (text) => closest(text, words),
    isUnsupported: (text) => unsupported.includes(text.trim().toLowerCase()),
  };
}

export const role: ValueType<Role> = {
  expected: "Started, Stopped, Promoted or Unpromoted",
  read: parseRole,
  guess: (text) => closest(text, ["Started", "Stopped", "Promoted", "Unpromoted", "Master", "Slave"]),
};
