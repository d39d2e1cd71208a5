// What both Pacemaker's tools and its alerts say, so that scripts find it the same in each.

/** The release that systole stands in for. */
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
