// Who uses which claim: pods, and primitives with the meta attribute `claims`.
import { valuesOf } from "../attributes.ts";
import type { Configuration } from "../configuration.ts";
import { memoise } from "../memoise.ts";
import { type NestedPrimitive, primitivesOf } from "../resources.ts";
import { findItem, inventoryOf, volumeOf } from "./lookup.ts";
import { keyOf, podId, readKey } from "./names.ts";
import type { Inventory } from "./schema.ts";
import type { Volume } from "./storage-schema.ts";
import type { Pod } from "./workload-schema.ts";

export const CLAIMS_META = "claims";

export interface Consumer {
  /** Of its resource. */
  readonly id: string;
  readonly pod?: Pod;
  /** Their keys, each once. A claim need not exist. */
  readonly claims: readonly string[];
}

/** The primitives that name claims, then every pod, even one without any. Lowering does not change the answer. */
export const consumersOf = memoise((configuration: Configuration): readonly Consumer[] => [
  ...primitivesOf(configuration).flatMap((nested) => {
    const claims = claimsNamedBy(nested);
    return claims.length > 0 ? { id: nested.primitive.id, claims } : [];
  }),
  ...inventoryOf(configuration).pods.map(asConsumer),
]);

export function consumersOfClaim(configuration: Configuration, key: string): readonly Consumer[] {
  return consumersByClaim(configuration).get(key) ?? [];
}

export function findConsumer(configuration: Configuration, id: string): Consumer | undefined {
  return consumersById(configuration).get(id);
}

const consumersById = memoise(
  (configuration: Configuration): ReadonlyMap<string, Consumer> =>
    new Map(consumersOf(configuration).map((consumer) => [consumer.id, consumer])),
);

const consumersByClaim = memoise((configuration: Configuration): ReadonlyMap<string, readonly Consumer[]> => {
  const byClaim = new Map<string, Consumer[]>();
  for (const consumer of consumersOf(configuration)) {
    for (const key of consumer.claims) {
      const sharers = byClaim.get(key);
      if (sharers) sharers.push(consumer);
      else byClaim.set(key, [consumer]);
    }
  }
  return byClaim;
});

const asConsumer = memoise((pod: Pod): Consumer => {
  const { namespace, spec } = pod;
  const keys = spec.volumes.flatMap((volume) =>
    volume.type === "claim" ? keyOf({ namespace, name: volume.claim }) : [],
  );
  return { id: podId(pod), pod, claims: [...new Set(keys)] };
});

/** A set under a rule does not count: what a resource holds must not turn with the time of day. */
function claimsNamedBy({ primitive, parents }: NestedPrimitive): string[] {
  const lists = [primitive, ...parents].map(({ meta }) =>
    meta.filter(({ rule, values }) => !rule && Object.hasOwn(values, CLAIMS_META)),
  );
  return lists.some((sets) => sets.length > 0) ? readClaimKeys(valuesOf(...lists).get(CLAIMS_META) ?? "") : [];
}

/** Reads `data other-namespace/logs`. Commas separate too. */
function readClaimKeys(text: string): string[] {
  return [...new Set(text.match(/[^\s,]+/g)?.map((word) => keyOf(readKey(word))))];
}

export function boundVolumesOf(configuration: Configuration, consumer: string): Volume[] {
  return volumesBehind(inventoryOf(configuration), findConsumer(configuration, consumer)?.claims ?? []);
}

/** Claims that are not bound are passed over. */
export function volumesBehind(inventory: Inventory, claims: readonly string[]): Volume[] {
  return claims.flatMap((key) => {
    const claim = findItem(inventory, "claims", key);
    return (claim && volumeOf(inventory, claim)) ?? [];
  });
}
