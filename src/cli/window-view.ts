// Maintenance windows, laid out for people. Times are the reader's.
import { formatDuration } from "../cib/values.ts";
import { describePurpose, type WindowOverview } from "../cluster/windows.ts";
import { paint, type Line, type Span } from "./output.ts";
import { localTime } from "./time.ts";

export function windowRow(window: WindowOverview): Span[] {
  const [next] = window.nextOpenings;
  const outlook = next === undefined ? "never opens" : `opens ${localTime(next)}`;
  return [window.id, describePurpose(window), openness(window) ?? paint("dim", outlook)];
}

export function windowLines(window: WindowOverview): Line[] {
  const { id, cron, timeZone, durationMs, lastOpening, nextOpenings, trouble } = window;
  return [
    [paint("bold", id), `: ${describePurpose(window)}, `, openness(window) ?? "closed"],
    `  schedule  ${cron} (${timeZone}), for ${formatDuration(durationMs)}`,
    `  next      ${nextOpenings.map(localTime).join(", ") || "never"}`,
    ...(lastOpening === undefined ? [] : [`  last      ${localTime(lastOpening)}`]),
    ...(trouble === undefined ? [] : [["  hindered  ", paint("red", trouble)]]),
  ];
}

function openness({ openUntil }: WindowOverview): Span | undefined {
  return openUntil === undefined ? undefined : paint("yellow", `open until ${localTime(openUntil)}`);
}
