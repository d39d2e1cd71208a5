// What Pacemaker tells agents, scripts and alerts, so that they find it the same everywhere.
import type { NodeEntry } from "./configuration.ts";

/** The release that systole stands in for, and its feature set. Agents choose their calls by these. */
export const PACEMAKER_VERSION = "2.1.5";
export const FEATURE_SET = "3.16.1";

/** Properties that Pacemaker writes into the configuration of a live cluster, and systole only implies. */
export const LIVE_PROPERTIES: ReadonlyMap<string, string> = new Map([
  ["cluster-infrastructure", "systole"],
  ["dc-version", PACEMAKER_VERSION],
]);

const EXIT_CODE_NAMES = new Map([
  ...[
    ...["ok", "error", "invalid parameter", "unimplemented feature", "insufficient privileges", "not installed"],
    ...["not configured", "not running", "promoted", "promoted (failed)"],
  ].entries(),
  [190, "OCF_DEGRADED"],
  [191, "promoted (degraded)"],
  [193, "unknown"],
]);

export function exitCodeName(rc: number): string {
  return EXIT_CODE_NAMES.get(rc) ?? "unknown";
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
