// Pacemaker's words for exit codes, states and times.
import type { LaneAction } from "../../cib/status.ts";
import type { PrimitivePicture } from "../../client/simulation/picture.ts";
import type { Run } from "./log.ts";

const STATUSES = [
  ...["complete", "Cancelled", "Timed Out", "NOT SUPPORTED", "Error", "Hard error", "Fatal error", "Not installed"],
  ...["Internal communication failure", "Cannot execute now", "No fence device", "CIB secrets unavailable"],
];

export function statusName({ status }: Run): string {
  return STATUSES[status] ?? "pending";
}

export function taskOf({ action, intervalMs }: Run): string {
  return action === "monitor" && intervalMs === 0 ? "probe" : action;
}

const UNDER_WAY: Partial<Record<LaneAction, string>> = {
  start: "Starting",
  stop: "Stopping",
  promote: "Promoting",
  demote: "Demoting",
  migrate_to: "Migrating",
  migrate_from: "Migrating",
};

/** Agents look for `Promoted` to learn whether there is a primary, so one on its way in or out must not read so. */
export function stateOf({ role, underWay }: PrimitivePicture): string {
  return (underWay && UNDER_WAY[underWay]) ?? role;
}

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/** Local time, such as `Mon Jan  1 10:00:00 2024`. */
export function ctime(timeMs: number): string {
  const [weekday, month, day = "", year, time] = new Date(timeMs).toString().split(" ");
  return [weekday, month, day.replace(/^0/, " "), time, year].join(" ");
}

/** Local time, such as `2024-01-01 10:00:00 +01:00`, or with `Z` in UTC. */
export function isoTime(timeMs: number): string {
  const date = new Date(timeMs);
  const local = new Date(timeMs - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 19).replace("T", " ");
  const [, hours = "", minutes = ""] = /GMT([+-]\d\d)(\d\d)/.exec(date.toString()) ?? [];
  return date.getTimezoneOffset() === 0 ? `${local}Z` : `${local} ${hours}:${minutes}`;
}

/** Such as `1m30s`, `20.002s` or `12ms`. */
export function readableDuration(durationMs: number): string {
  const units = Object.entries({ d: 86_400_000, h: 3_600_000, m: 60_000 });
  let rest = durationMs;
  let text = "";
  for (const [unit, sizeMs] of units) {
    if (rest < sizeMs) continue;
    text += `${Math.floor(rest / sizeMs)}${unit}`;
    rest %= sizeMs;
  }
  if (rest >= 1000) return `${text}${rest % 1000 === 0 ? rest / 1000 : (rest / 1000).toFixed(3)}s`;
  return rest > 0 ? `${text}${rest}ms` : text || "0s";
}

/** What an agent or a user wrote, on one line and with nothing that a terminal would obey. */
export function printable(text: string): string {
  return text.replace(/(?!\t)\p{Cc}/gu, " ");
}
