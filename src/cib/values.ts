// Scores, booleans, roles, durations and dates, in every spelling that Pacemaker's users type.
// Each parser returns undefined for text that it cannot read.
import type { Role } from "./configuration.ts";

export { parseDate } from "./dates.ts";

export const INFINITY = 1_000_000;

function clampScore(score: number): number {
  return Math.max(-INFINITY, Math.min(INFINITY, score));
}

/** "Must not" beats "must", and either beats any number. */
export function addScores(left: number, right: number): number {
  if (left <= -INFINITY || right <= -INFINITY) return -INFINITY;
  if (left >= INFINITY || right >= INFINITY) return INFINITY;
  return clampScore(left + right);
}

export function parseScore(text: string): number | undefined {
  const match = /^([+-]?)(?:(\d+)|inf|infinity)$/i.exec(text.trim());
  if (!match) return undefined;
  const size = match[2] === undefined ? INFINITY : clampScore(Number(match[2]));
  return match[1] === "-" && size > 0 ? -size : size;
}

/** The whole number that text begins with, which is how Pacemaker reads a score such as `1.0`. */
export function salvageScore(text: string): number | undefined {
  return parseScore(text) ?? parseScore(/^\s*[+-]?\d+/.exec(text)?.[0] ?? "");
}

export function formatScore(score: number): string {
  if (score >= INFINITY) return "INFINITY";
  return score <= -INFINITY ? "-INFINITY" : String(score);
}

export function parseBoolean(text: string): boolean | undefined {
  const word = text.trim().toLowerCase();
  if (["true", "on", "yes", "y", "1"].includes(word)) return true;
  return ["false", "off", "no", "n", "0"].includes(word) ? false : undefined;
}

const ROLES = new Map<string, Role>([
  ["stopped", "Stopped"],
  ["started", "Started"],
  ["unpromoted", "Unpromoted"],
  ["slave", "Unpromoted"],
  ["promoted", "Promoted"],
  ["master", "Promoted"],
]);

export function parseRole(text: string): Role | undefined {
  return ROLES.get(text.trim().toLowerCase());
}

export const SECOND_MS = 1000;
const MINUTE_MS = 60 * SECOND_MS;
export const HOUR_MS = 60 * MINUTE_MS;
export const DAY_MS = 24 * HOUR_MS;

export const DURATION_UNITS_MS: ReadonlyMap<string, number> = new Map([
  ["s", SECOND_MS],
  ["sec", SECOND_MS],
  ["ms", 1],
  ["msec", 1],
  ["m", MINUTE_MS],
  ["min", MINUTE_MS],
  ["h", HOUR_MS],
  ["hr", HOUR_MS],
  ["d", DAY_MS],
]);

const ISO_DURATION = /^P(?!$)(?:(\d+)Y)?(?:(\d+)M)?(?:(\d+)W)?(?:(\d+)D)?(?:T(?!$)(?:(\d+)H)?(?:(\d+)M)?(?:(\d+)S)?)?$/;
const ISO_UNITS_MS = [365 * DAY_MS, 30 * DAY_MS, 7 * DAY_MS, DAY_MS, HOUR_MS, MINUTE_MS, SECOND_MS];

/** `90` (seconds), `500ms`, `1.5h` or ISO 8601's `PT30S`. */
export function parseDurationMs(text: string): number | undefined {
  const durationMs = Math.round(
    withUnitMs(text.trim().toLowerCase()) ?? isoDurationMs(text.trim().toUpperCase()) ?? NaN,
  );
  return Number.isSafeInteger(durationMs) ? durationMs : undefined;
}

function withUnitMs(text: string): number | undefined {
  const match = /^(\d+(?:\.\d+)?) *([a-z]+)?$/.exec(text);
  const unitMs = DURATION_UNITS_MS.get(match?.[2] ?? "s");
  return match && unitMs !== undefined ? Number(match[1]) * unitMs : undefined;
}

function isoDurationMs(text: string): number | undefined {
  const match = ISO_DURATION.exec(text);
  if (!match) return undefined;
  return ISO_UNITS_MS.reduce((sumMs, unitMs, index) => sumMs + Number(match[index + 1] ?? 0) * unitMs, 0);
}

/** Exact, in the largest unit that fits: `2min`, `90s`, `1500ms`. */
export function formatDuration(durationMs: number): string {
  const wholeMs = Math.round(durationMs);
  if (wholeMs === 0) return "0s";
  if (wholeMs % DAY_MS === 0) return `${wholeMs / DAY_MS}d`;
  if (wholeMs % HOUR_MS === 0) return `${wholeMs / HOUR_MS}h`;
  if (wholeMs % MINUTE_MS === 0) return `${wholeMs / MINUTE_MS}min`;
  return wholeMs % SECOND_MS === 0 ? `${wholeMs / SECOND_MS}s` : `${wholeMs}ms`;
}

/** To the second, as crmsh writes it: `2026-12-25 11:00:00Z`. */
export function formatDate(timeMs: number): string {
  return new Date(timeMs).toISOString().replace(/T(.*)\.\d+Z$/, " $1Z");
}
