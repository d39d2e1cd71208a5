// Finding one's way around an inventory.
import type { Configuration } from "../configuration.ts";
import { memoise } from "../memoise.ts";
import { keyOf, SECTIONS } from "./names.ts";
import type { Inventory, Item, Section } from "./schema.ts";
import type { Claim, Volume } from "./storage-schema.ts";

export const NO_INVENTORY: Inventory = { classes: [], volumes: [], claims: [], sets: [], pods: [], budgets: [] };

export function inventoryOf(configuration: Configuration): Inventory {
  return configuration.inventory ?? NO_INVENTORY;
}

/** A configuration holds no empty inventory, so that there is one way to write it. */
export function withInventory(configuration: Configuration, inventory: Inventory): Configuration {
  if (inventory === inventoryOf(configuration)) return configuration;
  const changed: Configuration = { ...configuration, inventory };
  if (SECTIONS.every((section) => inventory[section].length === 0)) delete changed.inventory;
  return changed;
}

const byKey = memoise((items: readonly Item[]): ReadonlyMap<string, Item> => new Map(items.map((i) => [keyOf(i), i])));

export function findItem<S extends Section>(inventory: Inventory, section: S, key: string): Item<S> | undefined {
  return byKey(inventory[section]).get(key);
}

/** A binding has both its halves: each names the other, and the volume has the claim's uid. */
export function volumeOf(inventory: Inventory, claim: Claim): Volume | undefined {
  const volume = claim.volumeName === undefined ? undefined : findItem(inventory, "volumes", claim.volumeName);
  return volume && claimOf(inventory, volume) === claim ? volume : undefined;
}

export function claimOf(inventory: Inventory, { name, claimRef, released }: Volume): Claim | undefined {
  if (released || claimRef?.uid === undefined) return undefined;
  const claim = findItem(inventory, "claims", keyOf(claimRef));
  return claim?.uid === claimRef.uid && claim.volumeName === name ? claim : undefined;
}

/** A volume that names a claim's uid is Released unless that very claim exists. `Failed` takes the status to tell. */
export function phaseOf(inventory: Inventory, volume: Volume): "Available" | "Bound" | "Released" {
  const { claimRef, released } = volume;
  if (claimOf(inventory, volume)) return "Bound";
  if (released) return "Released";
  if (claimRef?.uid === undefined) return "Available";
  return findItem(inventory, "claims", keyOf(claimRef))?.uid === claimRef.uid ? "Available" : "Released";
}
