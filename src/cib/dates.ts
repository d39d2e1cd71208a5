// Dates in ISO 8601, and the tests that rules make of them. Where no zone is given, it is this machine's.
import type { DateTest } from "./configuration.ts";

const SECOND_MS = 1000;
const MINUTE_MS = 60 * SECOND_MS;
const HOUR_MS = 60 * MINUTE_MS;
const DAY_MS = 24 * HOUR_MS;
const WEEK_MS = 7 * DAY_MS;

/** What a clock on the wall shows, counted as if it were UTC, and its distance from UTC if that was given. */
interface Reading {
  readonly wallMs: number;
  readonly offsetMs?: number;
}

const DAY = /^(\d{4})(?:-?(\d\d)-?(\d\d)|-?(\d{3})|-?W(\d\d)-?([1-7]))(?:[T ](.+))?$/;
const TIME = /^([01]\d|2[0-4]):?([0-5]\d)(?::?([0-5]\d)(\.\d{1,9})?)? ?(?:(Z)|([+-])([01]\d|2[0-3])(?::?([0-5]\d))?)?$/;

/** Milliseconds since 1970, of `2026-12-25`, `2026-359` or `2026-W52-5`, with or without a time and a zone. */
export function parseDate(text: string): number | undefined {
  const reading = readDate(text);
  return reading && momentOf(reading);
}

function readDate(text: string): Reading | undefined {
  const date = DAY.exec(text.trim());
  const dayMs = date ? startOfDayMs(date) : undefined;
  const time = TIME.exec(date?.[7] ?? "00:00");
  if (dayMs === undefined || !time) return undefined;
  const [, hours, minutes, seconds = 0, fraction = 0, utc, sign, zoneHours, zoneMinutes = 0] = time;
  const timeMs = Number(hours) * HOUR_MS + Number(minutes) * MINUTE_MS + Number(seconds) * SECOND_MS;
  if (timeMs > DAY_MS) return undefined;
  const wallMs = dayMs + timeMs + Math.round(Number(fraction) * SECOND_MS);
  if (sign === undefined) return utc === undefined ? { wallMs } : { wallMs, offsetMs: 0 };
  const offsetMs = Number(zoneHours) * HOUR_MS + Number(zoneMinutes) * MINUTE_MS;
  return { wallMs, offsetMs: sign === "-" ? -offsetMs : offsetMs };
}

/** `Date.UTC` rolls 30 February over into March, so each form is read back to see that the day exists. */
function startOfDayMs(match: RegExpExecArray): number | undefined {
  const [year = NaN, month = NaN, day = NaN, yearDay = NaN, week = NaN, weekday = NaN] = match.slice(1).map(Number);
  if (!Number.isNaN(week)) {
    const dayMs = firstMondayMs(year) + (week - 1) * WEEK_MS + (weekday - 1) * DAY_MS;
    return calendarOf(dayMs).weekyears === year ? dayMs : undefined;
  }
  const dayMs = Number.isNaN(yearDay) ? Date.UTC(year, month - 1, day) : Date.UTC(year, 0, yearDay);
  const { years, months } = calendarOf(dayMs);
  return years === year && (Number.isNaN(month) || months === month) ? dayMs : undefined;
}

/** The first week of a year is the one with 4 January in it. */
function firstMondayMs(year: number): number {
  const fourthMs = Date.UTC(year, 0, 4);
  return fourthMs - ((new Date(fourthMs).getUTCDay() + 6) % 7) * DAY_MS;
}

function localOffsetMs(momentMs: number): number {
  return -new Date(momentMs).getTimezoneOffset() * MINUTE_MS;
}

function momentOf({ wallMs, offsetMs }: Reading): number {
  return wallMs - (offsetMs ?? localOffsetMs(wallMs - localOffsetMs(wallMs)));
}

/** The fields of a `date_spec`, each with its least and greatest value, and how often it turns. */
export const SPEC_FIELDS = {
  seconds: [0, 59, SECOND_MS],
  minutes: [0, 59, MINUTE_MS],
  hours: [0, 23, HOUR_MS],
  monthdays: [1, 31, DAY_MS],
  weekdays: [1, 7, DAY_MS],
  yeardays: [1, 366, DAY_MS],
  weeks: [1, 53, DAY_MS],
  months: [1, 12, DAY_MS],
  years: [0, 9999, DAY_MS],
  weekyears: [0, 9999, DAY_MS],
} as const;
export type SpecField = keyof typeof SPEC_FIELDS;

export function isSpecField(name: string): name is SpecField {
  return Object.hasOwn(SPEC_FIELDS, name);
}

function calendarOf(wallMs: number): Record<SpecField, number> {
  const date = new Date(wallMs);
  const weekdays = date.getUTCDay() || 7;
  const weekyears = new Date(wallMs + (4 - weekdays) * DAY_MS).getUTCFullYear();
  return {
    seconds: date.getUTCSeconds(),
    minutes: date.getUTCMinutes(),
    hours: date.getUTCHours(),
    monthdays: date.getUTCDate(),
    weekdays,
    yeardays: Math.floor((wallMs - Date.UTC(date.getUTCFullYear(), 0)) / DAY_MS) + 1,
    weeks: Math.floor((wallMs - firstMondayMs(weekyears)) / WEEK_MS) + 1,
    months: date.getUTCMonth() + 1,
    years: date.getUTCFullYear(),
    weekyears,
  };
}

/** `9`, `9-16`, or open at one end: `9-`, `-16`. */
export function parseRange(text: string): [least: number, most: number] | undefined {
  const [whole, from = "", to = from] = /^(\d*)(?:-(\d*))?$/.exec(text.trim()) ?? [];
  if (whole === undefined || from + to === "") return undefined;
  return [from === "" ? -Infinity : Number(from), to === "" ? Infinity : Number(to)];
}

export const DURATION_FIELDS = ["years", "months", "weeks", "days", "hours", "minutes", "seconds"] as const;

/** A month after 31 January is the last day of February. */
function later(start: Reading, duration: Readonly<Record<string, string>>): Reading {
  const [years = 0, months = 0, weeks = 0, days = 0, hours = 0, minutes = 0, seconds = 0] = DURATION_FIELDS.map(
    (field) => Number(duration[field] ?? 0),
  );
  const from = calendarOf(start.wallMs);
  const [year, month] = [from.years + years, from.months - 1 + months];
  const dayMs = Math.min(Date.UTC(year, month, from.monthdays), Date.UTC(year, month + 1, 0));
  const timeMs = (from.hours + hours) * HOUR_MS + (from.minutes + minutes) * MINUTE_MS;
  return { ...start, wallMs: dayMs + weeks * WEEK_MS + days * DAY_MS + timeMs + (from.seconds + seconds) * SECOND_MS };
}

export interface Verdict {
  readonly holds: boolean;
  /** The next moment at which that may change. */
  readonly changesAt?: number;
}

export function evaluateDate(test: DateTest, now: number): Verdict {
  if (test.operation === "date_spec") return evaluateSpec(test.spec ?? {}, now);
  const [from, until] = spanOf(test);
  // A date that does not read is never.
  if (!(from < until) || now >= until) return { holds: false };
  if (now < from) return { holds: false, changesAt: from };
  return until === Infinity ? { holds: true } : { holds: true, changesAt: until };
}

/** When a test begins to hold, and when it no longer does. Dates count whole seconds. */
function spanOf({ operation, start, end, duration }: DateTest): [from: number, until: number] {
  const startMs = start === undefined ? -Infinity : (parseDate(start) ?? NaN);
  let endMs = end === undefined ? Infinity : (parseDate(end) ?? NaN);
  if (operation === "lt") return [-Infinity, endMs];
  if (operation === "gt") return [startMs + SECOND_MS, Infinity];
  const reading = readDate(start ?? "");
  if (end === undefined && duration && reading) endMs = momentOf(later(reading, duration));
  return [startMs, endMs + SECOND_MS];
}

function evaluateSpec(spec: Readonly<Record<string, string>>, now: number): Verdict {
  const wallMs = now + localOffsetMs(now);
  const calendar = calendarOf(wallMs);
  let holds = true;
  let stepMs = DAY_MS;
  for (const [field, text] of Object.entries(spec)) {
    if (!isSpecField(field)) continue;
    const [least, most] = parseRange(text) ?? [Infinity, -Infinity];
    holds &&= calendar[field] >= least && calendar[field] <= most;
    stepMs = Math.min(stepMs, SPEC_FIELDS[field][2]);
  }
  const nextWallMs = wallMs - (wallMs % stepMs) + stepMs;
  // Daylight saving can move midnight, but not the turn of an hour.
  const changesAt = stepMs < DAY_MS ? now + nextWallMs - wallMs : momentOf({ wallMs: nextWallMs });
  return { holds, changesAt: Math.max(changesAt, now + 1) };
}
