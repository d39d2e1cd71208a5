// Drains, laid out for people.
import { fateOf, isPending, remarksOn, stepOf, tally, volumesOf, whyOf } from "../cluster/drain-progress.ts";
import type { Departure, DrainOverview, DrainPlan, DrainStep } from "../cluster/drains.ts";
import type { Overview } from "../cluster/overview.ts";
import { paint, type Colour, type Line, type Span } from "./output.ts";
import { table } from "./table.ts";
import { localTime } from "./time.ts";

const INDENT = "  ";
const MAX_ROWS_IN_STATUS = 10;

const STEP_COLOURS: Record<DrainStep, Colour> = {
  queued: "dim",
  "handing-over": "cyan",
  migrating: "cyan",
  stopping: "cyan",
  releasing: "cyan",
  starting: "cyan",
  moved: "green",
  stopped: "green",
  staying: "yellow",
};

/** A heading for each drain and a line for each resource, in `height` lines at most. */
export function boardLines(drains: readonly DrainOverview[], height: number): Line[] {
  const share = Math.floor(height / drains.length) - 1;
  return drains
    .flatMap((drain) => [
      [paint("bold", `Draining ${drain.node}`), `: ${tally(drain)}`],
      ...departureLines(drain.departures, share, INDENT),
    ])
    .slice(0, height);
}

/** Such as "db: starting on node3 (volume db-disk)". */
export function describeDeparture(departure: Departure): string {
  const { resource, volumes } = departure;
  const why = whyOf(departure);
  return `${resource}: ${stepOf(departure)}${volumes.length > 0 ? ` (${volumesOf(departure)})` : ""}${why && `; ${why}`}`;
}

/** Such as "3 moved, 1 stopped". */
export function summarise({ departures }: DrainOverview): string {
  const counts = (["moved", "stopped", "staying"] as const).flatMap((step) => {
    const count = departures.filter((departure) => departure.step === step).length;
    return count > 0 ? [`${count} ${step}`] : [];
  });
  return counts.join(", ") || "nothing ran there";
}

export function planLines(node: string, { departures }: DrainPlan): Line[] {
  if (departures.length === 0) return [`Nothing would have to leave ${node}.`];
  const rows = departures.map((departure) => {
    const { resource, step } = departure;
    const fate = step === "staying" ? paint("yellow", "stays") : fateOf(departure);
    return [resource, fate, paint("dim", remarksOn(departure))];
  });
  return [`A drain of ${node} would do this, in this order:`, ...table(rows, INDENT)];
}

/** For `status`. One that has ended matters for as long as its cordon lasts. */
export function drainLines({ drains = [], nodes }: Overview): Line[] {
  const cordoned = new Set(nodes.filter((node) => node.cordoned).map(({ name }) => name));
  return drains.flatMap((drain): Line[] => {
    const { node, who, at, outcome, departures } = drain;
    const origin = paint("dim", ` (begun by ${who} at ${localTime(new Date(at).toISOString())})`);
    if (outcome === undefined) {
      const heading = [INDENT, `${node}  `, paint("yellow", "under way"), `: ${tally(drain)}`, origin];
      return [heading, ...departureLines(departures.filter(isPending), MAX_ROWS_IN_STATUS, INDENT + INDENT)];
    }
    if (!cordoned.has(node)) return [];
    const state = paint(outcome.type === "done" ? "green" : "red", outcome.type.replace("-", " "));
    const reasons = outcome.reasons.slice(0, MAX_ROWS_IN_STATUS).map((reason) => INDENT + INDENT + reason);
    return [[INDENT, `${node}  `, state, origin], ...reasons];
  });
}

/** If not all fit, those on their way come before those that queue, and those before the finished. */
function departureLines(departures: readonly Departure[], height: number, indent: string): Line[] {
  if (height < 1) return [];
  const rank = (departure: Departure): number => (isPending(departure) ? Number(departure.step === "queued") : 2);
  const room = departures.length > height ? height - 1 : height;
  const chosen = new Set(departures.toSorted((one, other) => rank(one) - rank(other)).slice(0, room));
  const rows = departures
    .filter((departure) => chosen.has(departure))
    .map((departure): Span[] => [
      departure.resource,
      paint(STEP_COLOURS[departure.step], stepOf(departure)),
      paint("dim", remarksOn(departure)),
    ]);
  const hidden = departures.length - rows.length;
  return [...table(rows, indent), ...(hidden > 0 ? [`${indent}and ${hidden} more`] : [])];
}
