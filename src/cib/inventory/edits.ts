// The changes to an inventory that no manifest can make: they destroy something, or undo a binding.
import type { Configuration } from "../configuration.ts";
import { quote } from "../problem.ts";
import { without } from "../without.ts";
import { consumersOfClaim } from "./consumers.ts";
import { claimOf, findItem, inventoryOf, phaseOf, withInventory } from "./lookup.ts";
import { KINDS, keyOf, readKey } from "./names.ts";
import { choreOf } from "./parts.ts";
import type { Item, Section } from "./schema.ts";
import { uidFrom } from "./uids.ts";

/** What each result of these edits was made from. Kept beside the objects, so that no file or old version can claim it. */
const origins = new WeakMap<Item, Item>();

/** The edits here have made it out of `stored`, so `admit` takes it as it is. */
export function isDeliberate(item: Item, stored: Item): boolean {
  let origin = origins.get(item);
  while (origin && origin !== stored) origin = origins.get(origin);
  return origin !== undefined;
}

/** The cluster removes it once that is safe. A set's pod is then replaced. */
export function markDeleted(configuration: Configuration, section: Section, key: string): Configuration {
  return changeItem(configuration, section, key, (item) => ({ ...item, deleting: true }));
}

export function scaleSet(configuration: Configuration, key: string, replicas: number): Configuration {
  return changeItem(configuration, "sets", key, (set) => ({ ...set, replicas }));
}

/** Why `reuseVolume` must not be asked, as a sentence. */
export function obstacleToReuse(configuration: Configuration, name: string): string | undefined {
  const inventory = inventoryOf(configuration);
  const volume = findItem(inventory, "volumes", name);
  if (!volume) return `There is no volume ${quote(name)}.`;
  const claim = claimOf(inventory, volume);
  if (claim) return `${name} is bound to the claim ${keyOf(claim)}. Delete that claim first.`;
  if (volume.deleting || choreOf(inventory, volume) === "delete") return `${name} is being deleted.`;
  return undefined;
}

/** Makes a Released volume Available with its data: to the claim of that key, or else to any. */
export function reuseVolume(configuration: Configuration, name: string, claimKey?: string): Configuration {
  const obstacle = obstacleToReuse(configuration, name);
  if (obstacle !== undefined) throw new Error(obstacle);
  return changeItem(configuration, "volumes", name, (volume) => ({
    ...without(volume, "claimRef", "released"),
    ...(claimKey !== undefined && { claimRef: readKey(claimKey) }),
  }));
}

/**
 * Gives a volume up, and leaves its storage as it is. Its claim begins anew, and can be bound elsewhere. The volume
 * itself stays until no node can be using it.
 */
export function abandonVolume(configuration: Configuration, name: string): Configuration {
  const inventory = inventoryOf(configuration);
  const volume = findItem(inventory, "volumes", name);
  const claim = volume && claimOf(inventory, volume);
  let changed = changeItem(configuration, "volumes", name, (given) => ({
    ...without(given, "provisioned"),
    ...(phaseOf(inventory, given) !== "Available" && { released: true }),
    deleting: true,
  }));
  if (!claim) return changed;
  const uid = uidFrom(`${claim.uid ?? ""} without ${name}`);
  changed = changeItem(changed, "claims", keyOf(claim), (bound) => ({ ...without(bound, "volumeName"), uid }));
  for (const { pod } of consumersOfClaim(configuration, keyOf(claim))) {
    if (pod) changed = changeItem(changed, "pods", keyOf(pod), (seated) => without(seated, "node"));
  }
  return changed;
}

function changeItem<S extends Section>(
  configuration: Configuration,
  section: S,
  key: string,
  change: (item: Item<S>) => Item<S>,
): Configuration {
  const inventory = inventoryOf(configuration);
  const old = findItem(inventory, section, key);
  if (!old) throw new Error(`There is no ${KINDS[section]} ${quote(key)} to change.`);
  const changed = change(old);
  origins.set(changed, old);
  const items = inventory[section].map((item) => (item === old ? changed : item));
  return withInventory(configuration, { ...inventory, [section]: items });
}
