// Gives each StatefulSet the pods and claims that it asks for, and takes away the rest in order.
import type { Configuration } from "../../cib/configuration.ts";
import { inventoryOf } from "../../cib/inventory/lookup.ts";
import { keyOf, podId } from "../../cib/inventory/names.ts";
import { defaultClassOf } from "../../cib/inventory/provisioners.ts";
import type { Inventory } from "../../cib/inventory/schema.ts";
import { matches } from "../../cib/inventory/selectors.ts";
import {
  claimsFor,
  isUpToDate,
  ordinalOfClaim,
  ordinalsOf,
  podFor,
  podNameOf,
  podsBySet,
  wantsOrdinal,
} from "../../cib/inventory/sets.ts";
import type { Claim } from "../../cib/inventory/storage-schema.ts";
import type { Pod, StatefulSet } from "../../cib/inventory/workload-schema.ts";
import { findResource } from "../../cib/resources.ts";
import type { Activity } from "./activity.ts";
import type { Worksheet } from "./worksheet.ts";

/** It comes after the removals, so that a pod is replaced in the edit that removes it. */
export function keepSets(sheet: Worksheet, configuration: Configuration, activity: Activity): void {
  const inventory = inventoryOf(configuration);
  for (const set of inventory.sets) {
    const former = podsOf(inventory, set);
    const pods = former.flatMap((pod) => sheet.find("pods", keyOf(pod)) ?? []);
    if (set.deleting) {
      windUp(sheet, inventory, set, pods);
      continue;
    }
    for (const pod of [...surplusToDelete(set, pods), ...outdatedToReplace(set, pods, activity)])
      sheet.put("pods", { ...pod, deleting: true });
    for (const pod of former) {
      if (set.claimsWhenScaled === "Delete" && !wantsOrdinal(set, ordinalOf(pod)) && !sheet.find("pods", keyOf(pod)))
        for (const claim of claimsFor(set, ordinalOf(pod))) deleteClaim(sheet, claim);
    }
    const predecessors = new Map(former.map((pod) => [ordinalOf(pod), pod]));
    for (const ordinal of ordinalsOf(set)) provide(sheet, configuration, set, ordinal, predecessors.get(ordinal));
  }
}

export function podsOf({ pods }: Inventory, set: StatefulSet): readonly Pod[] {
  return podsBySet(pods).get(keyOf(set)) ?? [];
}

/** The claims that a set takes with it. */
export function claimsDeletedWith({ claims }: Inventory, set: StatefulSet): Claim[] {
  return set.claimsWhenDeleted === "Delete" ? claims.filter((claim) => ordinalOfClaim(set, claim) !== undefined) : [];
}

/** The pods that a rolling update has yet to replace, lowest first. */
export function outdatedOf(set: StatefulSet, pods: readonly Pod[]): Pod[] {
  if (set.update !== "RollingUpdate") return [];
  const isCovered = (ordinal: number): boolean =>
    wantsOrdinal(set, ordinal) && ordinal - set.firstOrdinal >= set.partition;
  return pods.filter((pod) => isCovered(ordinalOf(pod)) && !isUpToDate(set, pod));
}

function ordinalOf({ owner }: Pod): number {
  return owner?.ordinal ?? 0;
}

function windUp(sheet: Worksheet, inventory: Inventory, set: StatefulSet, pods: readonly Pod[]): void {
  for (const pod of pods) if (!pod.deleting) sheet.put("pods", { ...pod, deleting: true });
  const claims = claimsDeletedWith(inventory, set).filter((claim) => sheet.find("claims", keyOf(claim)));
  for (const claim of claims) deleteClaim(sheet, claim);
  if (pods.length === 0 && claims.length === 0) sheet.remove("sets", set);
}

function deleteClaim(sheet: Worksheet, named: Claim): void {
  const claim = sheet.find("claims", keyOf(named));
  if (claim && !claim.deleting) sheet.put("claims", { ...claim, deleting: true });
}

/** In order, each goes only when those above it are gone. */
function surplusToDelete(set: StatefulSet, pods: readonly Pod[]): Pod[] {
  const surplus = pods.filter((pod) => !wantsOrdinal(set, ordinalOf(pod)));
  return (set.podManagement === "Parallel" ? surplus : surplus.slice(-1)).filter(({ deleting }) => !deleting);
}

/**
 * From the top, one at a time, and none that is ready unless all the others are. One that has never started is replaced
 * at once, so that mending a broken template is enough to go on.
 */
function outdatedToReplace(set: StatefulSet, pods: readonly Pod[], activity: Activity): Pod[] {
  const outdated = outdatedOf(set, pods).filter(({ deleting }) => !deleting);
  const next = outdated.at(-1);
  const unstarted = outdated.filter(({ hasStarted }) => !hasStarted);
  if (!next || unstarted.length > 0) return unstarted;
  const wanted = pods.filter((pod) => wantsOrdinal(set, ordinalOf(pod)));
  if (wanted.length < set.replicas || wanted.length < pods.length || pods.some(({ deleting }) => deleting)) return [];
  const isReady = (pod: Pod): boolean => activity.isReady(podId(pod));
  const mustBeReady = activity.mayBeReady(podId(next)) ? pods : pods.filter((pod) => ordinalOf(pod) > ordinalOf(next));
  return mustBeReady.every(isReady) ? [next] : [];
}

function provide(
  sheet: Worksheet,
  configuration: Configuration,
  set: StatefulSet,
  ordinal: number,
  predecessor: Pod | undefined,
): void {
  const named = { namespace: set.namespace, name: podNameOf(set, ordinal) };
  const pod = sheet.find("pods", keyOf(named));
  if (!pod) {
    if (findResource(configuration, podId(named))) return;
    // What the operator has said of its resource, such as a target-role, holds for the next of that name too.
    const meta = predecessor?.meta && { meta: predecessor.meta };
    sheet.put("pods", { ...podFor(set, ordinal), ...meta, ...sheet.identity("pods", named) });
  } else if (!pod.owner) {
    if (pod.deleting || !matches(set.selector, pod.labels)) return;
    sheet.put("pods", { ...pod, owner: { set: set.name, ordinal } });
  }
  for (const claim of claimsFor(set, ordinal)) {
    if (sheet.find("claims", keyOf(claim))) continue;
    const storageClass = claim.storageClass ?? defaultClassOf(inventoryOf(configuration))?.name;
    const classified = storageClass === undefined ? claim : { ...claim, storageClass };
    sheet.put("claims", { ...classified, ...sheet.identity("claims", claim) });
  }
}
