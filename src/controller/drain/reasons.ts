// Why a drain has not succeeded, in whole sentences.
import { readVolumePartId } from "../../cib/inventory/names.ts";
import { formatDuration } from "../../cib/values.ts";
import type { Departure, Drain } from "../../cluster/drains.ts";
import type { Passage } from "./departures.ts";

export function whyPending({ resource, step, to, why, isEarly }: Passage, node: string): string {
  const remedy = `See "systole explain ${resource}".`;
  const detail = why === undefined ? "" : `: ${why}`;
  switch (step) {
    case "queued":
      return `${resource} is still on ${node}, and waits for ${why ?? "its turn"}. Drain again, with a longer --timeout or with --force.`;
    case "releasing":
      return `${resource} waits for ${why ?? "its volumes"}. ${isEarly ? remedy : `Free it there, or fence ${node}.`}`;
    case "starting":
      return `${resource} has left ${node}, but is not healthy ${to === undefined ? "elsewhere" : `on ${to}`}${detail}. ${remedy}`;
    case "migrating":
      return `${resource} is still migrating from ${node}${detail}. ${remedy}`;
    case "handing-over":
      return `${resource} is still promoted on ${node}${detail}. ${remedy}`;
    default:
      return `${resource} has not stopped on ${node}${detail}. ${remedy}`;
  }
}

export function whyLate(departure: Departure, { node, options }: Drain): string {
  const limit =
    departure.step === "releasing"
      ? `detach timeout of ${formatDuration(options.detachTimeoutMs)}`
      : `reattach timeout of ${formatDuration(options.reattachTimeoutMs)}`;
  return `The ${limit} has run out: ${whyPending(departure, node)}`;
}

export function whyGivenUp(departure: Departure, node: string, retries: number): string {
  const tried = retries === 0 ? "" : ` It was tried ${retries + 1} times.`;
  const wayBack = departure.step === "starting" ? ` "systole node uncordon ${node}" lets it come back.` : "";
  return whyPending(departure, node) + tried + wayBack;
}

export function whyLeftOver(id: string, node: string): string {
  const volume = readVolumePartId(id)?.volume;
  const what =
    volume === undefined ? `${id} may still be running on ${node}` : `${node} may still hold the volume ${volume}`;
  return `${what}. See "systole explain ${id}".`;
}

export function whyUnheard(node: string): string {
  return `${node} does not answer, so nobody knows what it runs. Start it, or have it fenced.`;
}
