// How large an inventory is once its sets have made their pods and claims, which no later edit could refuse.
import { findItem } from "./lookup.ts";
import { keyOf } from "./names.ts";
import type { Inventory } from "./schema.ts";
import { claimsFor, podFor, podsBySet } from "./sets.ts";

/** What a uid, a date and a binding or a node add to an object, as JSON. */
const BOOKKEEPING_BYTES = 150;

export interface Projection {
  readonly pods: number;
  readonly claims: number;
  /** Of what is not made yet. */
  readonly moreBytes: number;
}

/** It takes no longer for a set that asks for a billion replicas. */
export function projectionOf(inventory: Inventory): Projection {
  let [pods, claims, moreBytes] = [inventory.pods.length, inventory.claims.length, 0];
  for (const set of inventory.sets) {
    const missing = set.deleting ? 0 : set.replicas - (podsBySet(inventory.pods).get(keyOf(set))?.length ?? 0);
    if (missing <= 0) continue;
    const last = set.firstOrdinal + set.replicas - 1;
    // Claims outlive their pods, so they may all be there from before.
    const unmade = claimsFor(set, last).filter((claim) => !findItem(inventory, "claims", keyOf(claim)));
    pods += missing;
    claims += missing * unmade.length;
    moreBytes +=
      missing * (JSON.stringify([podFor(set, last), unmade]).length + BOOKKEEPING_BYTES * (1 + unmade.length));
  }
  return { pods, claims, moreBytes };
}
