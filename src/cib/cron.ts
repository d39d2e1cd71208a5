// Schedules in cron's notation. What passes here is a subset of what node-cron, which runs them, accepts.
import { closest } from "./suggest.ts";
import type { ValueType } from "./value-types.ts";

interface Field {
  readonly least: number;
  readonly most: number;
  /** For the values from `least` up. */
  readonly names?: readonly string[];
}

const FIELDS: readonly Field[] = [
  { least: 0, most: 59 },
  { least: 0, most: 59 },
  { least: 0, most: 23 },
  { least: 1, most: 31 },
  { least: 1, most: 12, names: "jan feb mar apr may jun jul aug sep oct nov dec".split(" ") },
  { least: 0, most: 7, names: "sun mon tue wed thu fri sat".split(" ") },
];
const DAYS_IN_MONTH = [31, 29, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31];
const WORDS = ["off", "@hourly", "@daily", "@midnight", "@weekly", "@monthly", "@yearly", "@annually"];
const LONGEST_EXPRESSION = 256;

/** Reads as `off`, or as an expression in lower case with single blanks. */
export const cronSchedule: ValueType<string> = {
  expected: 'off, @daily, or a cron expression for a time that occurs, such as "30 2 * * *" (minute first, in UTC)',
  read: (text) => {
    const expression = text.trim().toLowerCase().replace(/\s+/g, " ");
    return WORDS.includes(expression) || occurs(expression) ? expression : undefined;
  },
  guess: (text) => closest(text, WORDS),
};

/** The same without `off`, for a schedule that has a time zone of its own. */
export const cronExpression: ValueType<string> = {
  expected: '@daily, or a cron expression for a time that occurs, such as "30 2 * * sun" (minute first)',
  read: (text) => (cronSchedule.read(text) === "off" ? undefined : cronSchedule.read(text)),
  guess: (text) => closest(text, WORDS.slice(1)),
};

function occurs(expression: string): boolean {
  if (expression.length > LONGEST_EXPRESSION) return false;
  const texts = expression.split(" ");
  if (texts.length === FIELDS.length - 1) texts.unshift("0");
  if (texts.length !== FIELDS.length) return false;
  const fields = FIELDS.map((field, position) => valuesIn(texts[position] ?? "", field));
  if (fields.includes(undefined)) return false;
  const [, , , days = [], months = []] = fields;
  return months.some((month) => Math.min(...days) <= (DAYS_IN_MONTH[month - 1] ?? 0));
}

function valuesIn(list: string, field: Field): number[] | undefined {
  const values: number[] = [];
  for (const item of list.split(",")) {
    const range = item.replace(/^\*(?=\/|$)/, `${field.least}-${field.most}`);
    const [, from = "", to = from, stride = "1"] = /^(\w+)(?:-(\w+)(?:\/(\d\d?))?)?$/.exec(range) ?? [];
    const [first, last, step] = [valueOf(from, field), valueOf(to, field), Number(stride)];
    if (first === undefined || last === undefined || first > last || step < 1 || step > field.most) return undefined;
    for (let value = first; value <= last; value += step) values.push(value);
  }
  return values;
}

function valueOf(word: string, { least, most, names = [] }: Field): number | undefined {
  const value = /^\d\d?$/.test(word) ? Number(word) : least + names.indexOf(word);
  return value >= least && value <= most ? value : undefined;
}
