// What both Pacemaker's tools and its alerts say, so that scripts find it the same in each.
import type { NodeEntry } from "./configuration.ts";

/** The release that systole stands in for. Agents choose their calls by it. */
export const PACEMAKER_VERSION = "2.1.5";

const EXIT_CODES = new Map([
  ...[
    ...["ok", "error", "invalid parameter", "unimplemented feature", "insufficient privileges", "not installed"],
    ...["not configured", "not running", "promoted", "promoted (failed)"],
  ].entries(),
  [190, "OCF_DEGRADED"],
  [191, "promoted (degraded)"],
  [193, "unknown"],
]);

export function exitCodeName(rc: number): string {
  return EXIT_CODES.get(rc) ?? "unknown";
}

/** A member has the number that the configuration gives it, or else the lowest that is free. */
export function nodeNumbers(members: readonly string[], entries: readonly NodeEntry[]): Map<string, number> {
  const given = new Map(
    entries.flatMap(({ name, id = "" }) => (/^\d+$/.test(id) ? [[name, Number(id)] as const] : [])),
  );
  const taken = new Set(given.values());
  let last = 0;
  const nextFree = (): number => {
    do last += 1;
    while (taken.has(last));
    return last;
  };
  return new Map(members.map((name) => [name, given.get(name) ?? nextFree()]));
}
