// How far a drain has come, in words, for the terminal and the dashboard alike.
import type { Departure, DrainOverview } from "./drains.ts";

export function isPending({ step }: Departure): boolean {
  return step !== "moved" && step !== "stopped" && step !== "staying";
}

export function tally({ departures }: DrainOverview): string {
  const leaving = departures.filter(({ step }) => step !== "staying");
  return `${leaving.filter((departure) => !isPending(departure)).length} of ${leaving.length} have left`;
}

export function stepOf({ step, to }: Departure): string {
  const words = step.replace("-", " ");
  if (to === undefined) return words;
  if (step === "starting") return `starting on ${to}`;
  return step === "moved" || step === "migrating" || step === "handing-over" ? `${words} to ${to}` : words;
}

export function whyOf(departure: Departure): string {
  const { step, why } = departure;
  if (why === undefined || why === stepOf(departure)) return "";
  return step === "queued" || step === "releasing" ? `waits for ${why}` : why;
}

export function fateOf({ to, by }: Departure): string {
  if (by === "handing-over") return `hands over${to === undefined ? "" : ` to ${to}`}`;
  if (to === undefined) return "stops";
  return by === "migrating" ? `migrates live to ${to}` : `moves to ${to}`;
}

export function remarksOn(departure: Departure): string {
  return whyOf(departure) || volumesOf(departure);
}

export function volumesOf({ volumes }: Departure): string {
  return volumes.length === 0 ? "" : `${volumes.length === 1 ? "volume" : "volumes"} ${volumes.join(", ")}`;
}
