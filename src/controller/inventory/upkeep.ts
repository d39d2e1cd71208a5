// The edit that the inventory is due for. It follows from the situation alone, so any controller can take it up.
import type { Configuration } from "../../cib/configuration.ts";
import { findItem, NO_INVENTORY, phaseOf, withInventory } from "../../cib/inventory/lookup.ts";
import { keyOf, podId, volumePartId } from "../../cib/inventory/names.ts";
import { choreOf } from "../../cib/inventory/parts.ts";
import { volumeFor } from "../../cib/inventory/provisioners.ts";
import type { Inventory } from "../../cib/inventory/schema.ts";
import type { Claim, Volume } from "../../cib/inventory/storage-schema.ts";
import { removeObjects, withPlaceholders } from "../../cib/removal.ts";
import { resourcesNamedBy } from "../../cib/resources.ts";
import type { Binding, Seating } from "../../scheduler/volumes/seating.ts";
import { type Activity, activityOf, oncePerPlan, type Outlook } from "./activity.ts";
import { dispose } from "./disposal.ts";
import { keepSets } from "./set-keeper.ts";
import { Worksheet } from "./worksheet.ts";

/** Undefined if none is due. */
export const upkeepOf = oncePerPlan((situation) => upkeep(situation.ledger.edition, situation, situation.time.wall));

/** `configuration` is the stored one, and the outlook has it lowered. A forecast plays the controller with this. */
export function upkeep(
  { configuration, version }: { readonly configuration: Configuration; readonly version: number },
  outlook: Outlook,
  wall: number,
): Configuration | undefined {
  const { inventory } = configuration;
  if (!inventory) return undefined;
  const activity = activityOf(outlook);
  const sheet = new Worksheet(inventory, `${wall} ${version}`, wall);
  commitSeating(sheet, inventory, outlook.plan.seating);
  noteProgress(sheet, inventory, activity);
  dispose(sheet, configuration, activity);
  keepSets(sheet, configuration, activity);
  const kept = sheet.inventory;
  return kept === inventory
    ? undefined
    : withInventory(withoutMentionsOfGonePods(configuration, inventory, kept), kept);
}

function commitSeating(sheet: Worksheet, inventory: Inventory, { bindings, seats }: Seating): void {
  for (const binding of bindings) {
    const claim = sheet.find("claims", binding.claim);
    const volume = claim && volumeOfBinding(sheet, inventory, claim, binding);
    if (!claim || !volume) continue;
    const { namespace, name, uid } = claim;
    sheet.put("volumes", { ...volume, claimRef: { namespace, name, uid } });
    sheet.put("claims", { ...claim, volumeName: volume.name });
  }
  for (const [key, node] of seats) {
    const pod = sheet.find("pods", key);
    if (pod && pod.node !== node) sheet.put("pods", { ...pod, node });
  }
}

function volumeOfBinding(sheet: Worksheet, inventory: Inventory, claim: Claim, binding: Binding): Volume | undefined {
  if ("provision" in binding) {
    const storageClass = sheet.find("classes", binding.provision.class);
    const commission = { ...sheet.identity("volumes", claim), node: binding.provision.node };
    return storageClass && volumeFor(storageClass, claim, commission);
  }
  const volume = findItem(inventory, "volumes", binding.volume);
  const isFree = volume && sheet.find("volumes", volume.name) === volume && phaseOf(inventory, volume) === "Available";
  return isFree ? volume : undefined;
}

/** What the nodes have achieved, and will not show for ever. */
function noteProgress(sheet: Worksheet, inventory: Inventory, activity: Activity): void {
  for (const volume of inventory.volumes) {
    if (choreOf(inventory, volume) === "create" && activity.hasStarted(volumePartId(volume.name, "create")))
      sheet.put("volumes", { ...(sheet.find("volumes", volume.name) ?? volume), provisioned: "made" });
  }
  for (const pod of inventory.pods) {
    if (pod.owner && !pod.hasStarted && !pod.deleting && activity.hasStarted(podId(pod)))
      sheet.put("pods", { ...(sheet.find("pods", keyOf(pod)) ?? pod), hasStarted: true });
  }
}

/** The constraints, tags and windows that name a pod go as they would with a primitive. One that is replaced keeps them. */
function withoutMentionsOfGonePods(configuration: Configuration, before: Inventory, after: Inventory): Configuration {
  if (before.pods === after.pods) return configuration;
  const { constraints, tags, windows = [] } = configuration;
  const mentioned = new Set([
    ...constraints.flatMap(resourcesNamedBy),
    ...tags.flatMap(({ members }) => members),
    ...windows.map(({ resource }) => resource),
  ]);
  const gone = before.pods.filter((pod) => !findItem(after, "pods", keyOf(pod))).map(podId);
  const ids = gone.filter((id) => mentioned.has(id));
  if (ids.length === 0) return configuration;
  const plain = withInventory(withPlaceholders(configuration, ids), NO_INVENTORY);
  return removeObjects(plain, ids).configuration;
}
