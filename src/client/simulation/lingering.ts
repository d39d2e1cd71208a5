import { consumersOfClaim } from "../../cib/inventory/consumers.ts";
import { inventoryOf } from "../../cib/inventory/lookup.ts";
import { keyOf, SECTIONS } from "../../cib/inventory/names.ts";
import type { Configuration } from "../../cib/configuration.ts";
import type { Reference } from "../selection.ts";

/** An object that is marked for deletion, and that something keeps. */
export interface Lingering extends Reference {
  /** For a claim, its consumers that run. */
  readonly usedBy: readonly string[];
}

/** `configuration` is one at rest, from which all that could be removed has been. */
export function lingeringIn(configuration: Configuration, runs: (id: string) => boolean): Lingering[] {
  const inventory = inventoryOf(configuration);
  return SECTIONS.flatMap((section) =>
    inventory[section].flatMap((item): Lingering[] => {
      if (!item.deleting) return [];
      const key = keyOf(item);
      const consumers = section === "claims" ? consumersOfClaim(configuration, key) : [];
      return [{ section, key, usedBy: consumers.map(({ id }) => id).filter(runs) }];
    }),
  );
}
