// The pods and the claims that a StatefulSet stands for.
import { isSame } from "../is-same.ts";
import { memoise } from "../memoise.ts";
import { findItem } from "./lookup.ts";
import { keyOf } from "./names.ts";
import type { Inventory } from "./schema.ts";
import type { Claim } from "./storage-schema.ts";
import type { ClaimTemplate, Pod, PodVolume, StatefulSet } from "./workload-schema.ts";

export function ordinalsOf({ firstOrdinal, replicas }: StatefulSet): number[] {
  return Array.from({ length: replicas }, (_, index) => firstOrdinal + index);
}

export function wantsOrdinal({ firstOrdinal, replicas, deleting }: StatefulSet, ordinal: number): boolean {
  return !deleting && ordinal >= firstOrdinal && ordinal < firstOrdinal + replicas;
}

export function podNameOf(set: StatefulSet, ordinal: number): string {
  return `${set.name}-${ordinal}`;
}

function claimNameOf(set: StatefulSet, template: ClaimTemplate, ordinal: number): string {
  return `${template.name}-${podNameOf(set, ordinal)}`;
}

export function setOf(inventory: Inventory, { namespace, owner }: Pod): StatefulSet | undefined {
  return owner && findItem(inventory, "sets", keyOf({ namespace, name: owner.set }));
}

/** As yet without a uid. A claim template outranks a volume of its name, as in Kubernetes. */
export function podFor(set: StatefulSet, ordinal: number): Pod {
  const { namespace, template, claimTemplates } = set;
  const name = podNameOf(set, ordinal);
  const claimed = claimTemplates.map((each): PodVolume => ({
    type: "claim",
    name: each.name,
    claim: claimNameOf(set, each, ordinal),
  }));
  const others = template.spec.volumes.filter((volume) => !claimed.some((each) => each.name === volume.name));
  return {
    namespace,
    name,
    labels: {
      ...template.labels,
      "statefulset.kubernetes.io/pod-name": name,
      "apps.kubernetes.io/pod-index": String(ordinal),
    },
    annotations: template.annotations,
    spec: { ...template.spec, volumes: [...claimed, ...others] },
    owner: { set: set.name, ordinal },
  };
}

/** As yet without uids. They bear the labels that the set selects by, so that one selector finds them all. */
export function claimsFor(set: StatefulSet, ordinal: number): Claim[] {
  const selected = set.selector.flatMap(({ key, operator, values: [value, ...more] }) =>
    operator === "In" && value !== undefined && more.length === 0 ? [[key, value] as const] : [],
  );
  return set.claimTemplates.map((template) => ({
    ...template,
    namespace: set.namespace,
    name: claimNameOf(set, template, ordinal),
    labels: { ...template.labels, ...Object.fromEntries(selected) },
  }));
}

/** It is what the set's template would make now. */
export function isUpToDate(set: StatefulSet, pod: Pod): boolean {
  const { labels, annotations, spec } = podFor(set, pod.owner?.ordinal ?? 0);
  return isSame([labels, annotations, spec], [pod.labels, pod.annotations, pod.spec]);
}

/** The ordinal that a claim of this name has in the set, whether or not the set is that large now. */
export function ordinalOfClaim(set: StatefulSet, { namespace, name }: Claim): number | undefined {
  const ordinal = Number(/-(\d+)$/.exec(name)?.[1]);
  const isNamed = set.claimTemplates.some((template) => claimNameOf(set, template, ordinal) === name);
  return isNamed && namespace === set.namespace && ordinal >= 0 ? ordinal : undefined;
}

/** Whether one of the sets asks for that claim now. */
export function isWantedBySet({ sets }: Inventory, claim: Claim): boolean {
  return sets.some((set) => wantsOrdinal(set, ordinalOfClaim(set, claim) ?? -1));
}

/** By the key of their set, in the order of their ordinals. */
export const podsBySet = memoise((pods: readonly Pod[]): ReadonlyMap<string, readonly Pod[]> => {
  const bySet = new Map<string, Pod[]>();
  for (const pod of [...pods].sort((one, other) => (one.owner?.ordinal ?? 0) - (other.owner?.ordinal ?? 0))) {
    if (!pod.owner) continue;
    const key = keyOf({ namespace: pod.namespace, name: pod.owner.set });
    const siblings = bySet.get(key);
    if (siblings) siblings.push(pod);
    else bySet.set(key, [pod]);
  }
  return bySet;
});
