// Removes what has been deleted, once no node can be using it (G5).
import type { Configuration } from "../../cib/configuration.ts";
import { boundVolumesOf, consumersOfClaim } from "../../cib/inventory/consumers.ts";
import { claimOf, inventoryOf, volumeOf } from "../../cib/inventory/lookup.ts";
import { keyOf, podId, volumePartId } from "../../cib/inventory/names.ts";
import { choreOf } from "../../cib/inventory/parts.ts";
import type { Claim, Volume } from "../../cib/inventory/storage-schema.ts";
import type { Pod } from "../../cib/inventory/workload-schema.ts";
import type { Activity, Presence } from "./activity.ts";
import type { Worksheet } from "./worksheet.ts";

export function dispose(sheet: Worksheet, configuration: Configuration, activity: Activity): void {
  const inventory = inventoryOf(configuration);
  for (const section of ["classes", "budgets"] as const) {
    for (const item of inventory[section]) if (item.deleting) sheet.remove(section, item);
  }
  for (const pod of inventory.pods) {
    if (pod.deleting && whatKeepsPod(pod, configuration, activity).length === 0) sheet.remove("pods", pod);
  }
  const goneClaims = new Set<string | undefined>();
  for (const claim of inventory.claims) {
    if (!claim.deleting || whatKeepsClaim(claim, configuration, activity).length > 0) continue;
    sheet.remove("claims", claim);
    goneClaims.add(claim.uid);
  }
  for (const volume of inventory.volumes) {
    const uid = volume.claimRef?.uid;
    // Without the mark, a claim that came back with its old uid would find the binding as it was.
    if (uid !== undefined && goneClaims.has(uid))
      sheet.put("volumes", { ...(sheet.find("volumes", volume.name) ?? volume), released: true });
    if (isDoneWith(volume, configuration, activity)) sheet.remove("volumes", volume);
  }
}

export function whatKeepsPod(pod: Pod, configuration: Configuration, activity: Activity): Presence[] {
  const volumes = boundVolumesOf(configuration, podId(pod));
  return [...activity.presencesOf(podId(pod)), ...volumes.flatMap((volume) => activity.leftoversOf(volume))];
}

export function whatKeepsClaim(claim: Claim, configuration: Configuration, activity: Activity): Presence[] {
  const volume = volumeOf(inventoryOf(configuration), claim);
  if (volume) return activity.usersOf(volume);
  return consumersOfClaim(configuration, keyOf(claim)).flatMap(({ id }) => activity.presencesOf(id));
}

function isDoneWith(volume: Volume, configuration: Configuration, activity: Activity): boolean {
  const inventory = inventoryOf(configuration);
  const isDue =
    choreOf(inventory, volume) === "delete"
      ? activity.hasStarted(volumePartId(volume.name, "delete"))
      : volume.deleting === true && !claimOf(inventory, volume);
  return isDue && activity.usersOf(volume).length === 0;
}
