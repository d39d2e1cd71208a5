// How the inventory's objects are named: among themselves, in manifests, and as the resources that stand for them.
import type { Section } from "./schema.ts";

export const DEFAULT_NAMESPACE = "default";
export const HOSTNAME_LABEL = "kubernetes.io/hostname";

export const KINDS = {
  classes: "StorageClass",
  volumes: "PersistentVolume",
  claims: "PersistentVolumeClaim",
  sets: "StatefulSet",
  pods: "Pod",
  budgets: "PodDisruptionBudget",
} as const satisfies Record<Section, string>;

export const SECTIONS = Object.keys(KINDS) as Section[];

export interface Named {
  readonly namespace?: string;
  readonly name: string;
}

/** Unique within a section, and what people read and type: `NAME`, or `NAMESPACE/NAME` outside the default. */
export function keyOf({ namespace = DEFAULT_NAMESPACE, name }: Named): string {
  return namespace === DEFAULT_NAMESPACE ? name : `${namespace}/${name}`;
}

export function readKey(key: string, namespace = DEFAULT_NAMESPACE): Required<Named> {
  const slash = key.indexOf("/");
  return slash < 0 ? { namespace, name: key } : { namespace: key.slice(0, slash), name: key.slice(slash + 1) };
}

/** The id of a problem's subject, such as `Pod search-0`. */
export function subjectOf(section: Section, item: Named): string {
  return `${KINDS[section]} ${keyOf(item)}`;
}

/** Kubernetes' names hold no underscore, so no two pods share an id. */
export function podId(pod: Named): string {
  const id = keyOf(pod).replace("/", "_");
  return /^\d/.test(id) ? `_${id}` : id;
}

/** `lock` and `mount` run beside the volume's consumers. `create` and `delete` are chores: starting one does it. */
export type VolumePart = "lock" | "mount" | "create" | "delete";

export function volumePartId(volume: string, part: VolumePart): string {
  return `volume_${volume}.${part}`;
}

export function readVolumePartId(id: string): { readonly volume: string; readonly part: VolumePart } | undefined {
  const [, volume, part] = /^volume_(.+)\.(lock|mount|create|delete)$/.exec(id) ?? [];
  return volume === undefined ? undefined : { volume, part: part as VolumePart };
}
