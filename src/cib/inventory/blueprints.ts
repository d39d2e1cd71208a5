// The pods as operators wrote them: each that stands alone, and the first of each set for all of its replicas.
import type { Configuration } from "../configuration.ts";
import { memoise } from "../memoise.ts";
import { inventoryOf } from "./lookup.ts";
import { subjectOf } from "./names.ts";
import { claimsFor, podFor } from "./sets.ts";
import type { Claim } from "./storage-schema.ts";
import type { Pod } from "./workload-schema.ts";

export interface Blueprint {
  /** The subject of the pod or of its set. */
  readonly id: string;
  readonly pod: Pod;
  /** Those that its set makes for it. */
  readonly claims: readonly Claim[];
}

export const blueprintsOf = memoise((configuration: Configuration): readonly Blueprint[] => {
  const { sets, pods } = inventoryOf(configuration);
  return [
    ...sets
      .filter(({ deleting }) => !deleting)
      .map((set) => ({
        id: subjectOf("sets", set),
        pod: podFor(set, set.firstOrdinal),
        claims: claimsFor(set, set.firstOrdinal),
      })),
    ...pods
      .filter(({ owner, deleting }) => !owner && !deleting)
      .map((pod) => ({ id: subjectOf("pods", pod), pod, claims: [] })),
  ];
});
