// `timestamp-format`: the conversions of date(1), in the C locale and the machine's time zone.
import { DAY_MS } from "../../cib/values.ts";

const DAYS = "Sunday Monday Tuesday Wednesday Thursday Friday Saturday".split(" ");
const MONTHS = "January February March April May June July August September October November December".split(" ");

const SHORTHANDS = new Map(
  Object.entries({
    c: "%a %b %e %H:%M:%S %Y",
    D: "%m/%d/%y",
    F: "%Y-%m-%d",
    h: "%b",
    r: "%I:%M:%S %p",
    R: "%H:%M",
    T: "%H:%M:%S",
    x: "%m/%d/%y",
    X: "%H:%M:%S",
  }),
);

/** Text, or a number with its usual width and padding. */
type Field = string | readonly [value: number, width: number, padding?: " "];

/** A conversion that it does not know stays as it is written. */
export function formatTimestamp(format: string, at: number): string {
  const date = new Date(at);
  const fields = new Map(Object.entries({ ...dateFields(date), ...timeFields(date) }));
  return format
    .replace(/%(.)/gs, (whole, letter: string) => SHORTHANDS.get(letter) ?? whole)
    .replace(/%([-_0^]?)(\d{0,2})[EO]?(:z|.)/gs, (whole, flag: string, digits: string, letter: string) => {
      const width = digits === "" ? undefined : Number(digits);
      if (letter === "N") return fractionOf(date, width ?? 9);
      const field = fields.get(letter);
      return field === undefined ? whole : padded(field, flag, width);
    });
}

function fractionOf(date: Date, digits: number): string {
  return String(date.getMilliseconds()).padStart(3, "0").padEnd(digits, "0").slice(0, digits);
}

function padded(field: Field, flag: string, width: number | undefined): string {
  if (typeof field === "string") return (flag === "^" ? field.toUpperCase() : field).padStart(width ?? 0);
  const [value, usualWidth, usualPadding = "0"] = field;
  const padding = flag === "_" ? " " : flag === "0" ? "0" : usualPadding;
  return String(value).padStart(flag === "-" ? 0 : (width ?? usualWidth), padding);
}

function dateFields(date: Date): Record<string, Field> {
  const [year, month, day, weekday] = [date.getFullYear(), date.getMonth(), date.getDate(), date.getDay()];
  const [dayName = "", monthName = ""] = [DAYS[weekday], MONTHS[month]];
  const sinceMonday = (weekday + 6) % 7;
  const daysBefore = (Date.UTC(year, month, day) - Date.UTC(year, 0)) / DAY_MS;
  // An ISO week belongs to the year of its Thursday.
  const thursday = Date.UTC(year, month, day - sinceMonday + 3);
  const isoYear = new Date(thursday).getUTCFullYear();
  return {
    a: dayName.slice(0, 3),
    A: dayName,
    b: monthName.slice(0, 3),
    B: monthName,
    C: [Math.floor(year / 100), 2],
    d: [day, 2],
    e: [day, 2, " "],
    g: [isoYear % 100, 2],
    G: [isoYear, 4],
    j: [daysBefore + 1, 3],
    m: [month + 1, 2],
    u: [sinceMonday + 1, 1],
    U: [Math.floor((daysBefore + 7 - weekday) / 7), 2],
    V: [Math.floor((thursday - Date.UTC(isoYear, 0)) / DAY_MS / 7) + 1, 2],
    w: [weekday, 1],
    W: [Math.floor((daysBefore + 7 - sinceMonday) / 7), 2],
    y: [year % 100, 2],
    Y: [year, 4],
  };
}

function timeFields(date: Date): Record<string, Field> {
  const hour = date.getHours();
  const [, sign = "+", hours = "00", minutes = "00"] = /GMT([+-])(\d\d)(\d\d)/.exec(date.toTimeString()) ?? [];
  const offset = `${sign}${hours}${minutes}`;
  return {
    H: [hour, 2],
    I: [hour % 12 || 12, 2],
    k: [hour, 2, " "],
    l: [hour % 12 || 12, 2, " "],
    M: [date.getMinutes(), 2],
    p: hour < 12 ? "AM" : "PM",
    P: hour < 12 ? "am" : "pm",
    s: [Math.floor(date.getTime() / 1000), 1],
    S: [date.getSeconds(), 2],
    z: offset,
    ":z": `${sign}${hours}:${minutes}`,
    // Node does not know most zones' abbreviations.
    Z: offset === "+0000" ? "UTC" : offset,
    n: "\n",
    t: "\t",
    "%": "%",
  };
}
