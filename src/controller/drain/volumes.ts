import { consumersOfClaim } from "../../cib/inventory/consumers.ts";
import { claimOf, inventoryOf } from "../../cib/inventory/lookup.ts";
import { keyOf } from "../../cib/inventory/names.ts";
import { partsOf } from "../../cib/inventory/parts.ts";
import type { Configuration } from "../../cib/configuration.ts";
import { memoise } from "../../cib/memoise.ts";
import { boundVolumesOf } from "../inventory/disposal.ts";

export interface Baggage {
  readonly volume: string;
  /** The ids of its lock and its mount, if it has them. */
  readonly parts: readonly string[];
  /** Other resources use it too, so it takes no place in the queue, and has no timeouts of its own. */
  readonly isShared: boolean;
}

const knownIn = memoise<Configuration, Map<string, readonly Baggage[]>>(() => new Map());

/** The volumes that a resource takes along. */
export function baggageOf(configuration: Configuration, id: string): readonly Baggage[] {
  const inventory = inventoryOf(configuration);
  const baggage =
    knownIn(configuration).get(id) ??
    boundVolumesOf(configuration, id).map((volume) => {
      const claim = claimOf(inventory, volume);
      const isShared = claim !== undefined && consumersOfClaim(configuration, keyOf(claim)).length > 1;
      return { volume: volume.name, parts: partsOf(inventory, volume), isShared };
    });
  knownIn(configuration).set(id, baggage);
  return baggage;
}

export function hasOwnVolume(configuration: Configuration, id: string): boolean {
  return baggageOf(configuration, id).some(({ isShared }) => !isShared);
}
