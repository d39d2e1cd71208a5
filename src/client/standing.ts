// How each object of the inventory is doing, in kubectl's words.
import { phaseOf, volumeOf } from "../cib/inventory/lookup.ts";
import { keyOf, podId } from "../cib/inventory/names.ts";
import { podsBySet } from "../cib/inventory/sets.ts";
import type { Pod, StatefulSet } from "../cib/inventory/workload-schema.ts";
import type { Entry } from "./selection.ts";
import { noteOn, resourceIn, type Stock } from "./stock.ts";

export type Standing =
  | "Available"
  | "Bound"
  | "Released"
  | "Pending"
  | "Starting"
  | "Running"
  | "Stopped"
  | "Unknown"
  | "Failed"
  | "Terminating";

/** Classes, sets and budgets have none until they are deleted. */
export function standingOf(stock: Stock, entry: Entry): Standing | undefined {
  const { section, item } = entry;
  if (section === "volumes" && noteOn(stock, { section, key: item.name })?.outlook === "failed") return "Failed";
  if (item.deleting) return "Terminating";
  if (section === "volumes") return phaseOf(stock.inventory, item);
  if (section === "claims") return volumeOf(stock.inventory, item) ? "Bound" : "Pending";
  return section === "pods" ? standingOfPod(stock, item) : undefined;
}

function standingOfPod(stock: Stock, pod: Pod): Standing {
  const { instances = [], failures = [], waitingFor = [] } = resourceIn(stock, podId(pod)) ?? {};
  if (isReady(stock, pod)) return "Running";
  if (instances.some(({ lost }) => lost)) return "Unknown";
  if (pod.meta?.["target-role"]?.toLowerCase() === "stopped") return "Stopped";
  if (instances.length === 0 && waitingFor.some((step) => step.startsWith("start"))) return "Starting";
  return failures.length > 0 ? "Failed" : "Pending";
}

/** A start ends only once the readiness probe passes. */
export function isReady(stock: Stock, pod: Pod): boolean {
  return resourceIn(stock, podId(pod))?.instances.some(({ failed, lost }) => !failed && !lost) ?? false;
}

/** Where it runs, or else where it is placed. */
export function nodeOf(stock: Stock, pod: Pod): string | undefined {
  return resourceIn(stock, podId(pod))?.instances[0]?.node ?? pod.node;
}

/** Why it is not as it is meant to be, if it is not. */
export function reasonFor(stock: Stock, { section, item }: Entry): string | undefined {
  const resource = section === "pods" ? resourceIn(stock, podId(item)) : undefined;
  return noteOn(stock, { section, key: keyOf(item) })?.reason ?? resource?.reason ?? resource?.blocked;
}

export function membersOf({ inventory }: Stock, set: StatefulSet): readonly Pod[] {
  return podsBySet(inventory.pods).get(keyOf(set)) ?? [];
}
