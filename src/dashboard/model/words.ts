import { DAY_MS, HOUR_MS, SECOND_MS } from "../../cib/values.ts";

const AGE_UNITS = [
  ["d", DAY_MS],
  ["h", HOUR_MS],
  ["min", 60 * SECOND_MS],
] as const;

/** Such as "1 node" or "1,000 resources". */
export function counted(count: number, noun: string): string {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

/** Rounded down, in the largest unit of which there are two. */
export function describeAge(ageMs: number): string {
  const [unit, unitMs] = AGE_UNITS.find(([, sizeMs]) => ageMs >= 2 * sizeMs) ?? ["s", SECOND_MS];
  return `${Math.floor(Math.max(0, ageMs) / unitMs)} ${unit}`;
}

const TIME = new Intl.DateTimeFormat("en", { timeStyle: "medium", hourCycle: "h23" });
const DAY = new Intl.DateTimeFormat("en", { dateStyle: "medium" });

/** In the browser's time zone, as is `dayOf`. */
export function timeOf(at: number | string): string {
  return TIME.format(new Date(at));
}

export function dayOf(at: number | string): string {
  return DAY.format(new Date(at));
}

export function clauses(...parts: readonly (string | false | undefined)[]): string {
  return parts.filter(Boolean).join("; ");
}
