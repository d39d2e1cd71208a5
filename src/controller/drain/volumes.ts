import { boundVolumesOf, consumersOfClaim } from "../../cib/inventory/consumers.ts";
import { claimOf, inventoryOf } from "../../cib/inventory/lookup.ts";
import { keyOf } from "../../cib/inventory/names.ts";
import { partsOf } from "../../cib/inventory/parts.ts";
import type { Configuration } from "../../cib/configuration.ts";
import { memoiseWithin } from "../../cib/memoise.ts";
import { storageBeside } from "./storage-resources.ts";

export interface Baggage {
  readonly volume: string;
  /** The ids of its lock and its mount, if it has them. */
  readonly parts: readonly string[];
  /** Other resources use it too, so it takes no place in the queue, and has no timeouts of its own. */
  readonly isShared: boolean;
  /** Only where its part is a resource of the operator's: what must stop before its release begins. */
  readonly users?: readonly string[];
}

/** The volumes that a resource takes along: those that it claims, and those of the storage resources beside it. */
export const baggageOf = memoiseWithin((configuration: Configuration, id: string): readonly Baggage[] => {
  const inventory = inventoryOf(configuration);
  const claimed = boundVolumesOf(configuration, id).map((volume) => {
    const claim = claimOf(inventory, volume);
    const isShared = claim !== undefined && consumersOfClaim(configuration, keyOf(claim)).length > 1;
    return { volume: volume.name, parts: partsOf(inventory, volume), isShared };
  });
  const beside = storageBeside(configuration, id).map(({ id: part, volume, users }) => ({
    volume,
    parts: [part],
    isShared: false,
    users,
  }));
  return [...claimed, ...beside];
});

export function hasOwnVolume(configuration: Configuration, id: string): boolean {
  return baggageOf(configuration, id).some(({ isShared }) => !isShared);
}
