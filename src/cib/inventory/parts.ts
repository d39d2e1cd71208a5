// What must run on a node before a consumer can use a volume there, and where the consumer then finds it.
import { claimOf, phaseOf } from "./lookup.ts";
import { HOSTNAME_LABEL, volumePartId } from "./names.ts";
import type { Inventory } from "./schema.ts";
import type { ClaimSpec, Volume, VolumeSource } from "./storage-schema.ts";

/** The parameter of a consumer that lists its bound volumes. */
export const VOLUMES_PARAMETER = "systole_volumes";

const MOUNT_ROOT = "/run/systole/volumes";

/** Whether it asks for its volume on one node at a time. */
export function isExclusive({ accessModes }: Pick<ClaimSpec, "accessModes">): boolean {
  return accessModes.every((mode) => mode === "ReadWriteOnce" || mode === "ReadWriteOncePod");
}

/** Their ids, in the order that they start. They are resources only while the volume's claim has a consumer. */
export function partsOf(inventory: Inventory, volume: Volume): readonly string[] {
  const claim = claimOf(inventory, volume);
  if (!claim || volume.provisioned === "ordered" || !isLocked(volume, claim)) return [];
  const lock = volumePartId(volume.name, "lock");
  return mountPointOf(volume, claim) === undefined ? [lock] : [lock, volumePartId(volume.name, "mount")];
}

/** What the cluster has yet to do to the storage of a volume that it provisions. */
export function choreOf(inventory: Inventory, volume: Volume): "create" | "delete" | undefined {
  if (volume.provisioned === undefined) return undefined;
  if (volume.reclaimPolicy === "Delete" && phaseOf(inventory, volume) === "Released") return "delete";
  return volume.provisioned === "ordered" ? "create" : undefined;
}

/** The directory or the device that a consumer uses. An image that is not mapped has neither. */
export function hostPathOf(volume: Volume, claim: ClaimSpec): string | undefined {
  return mountPointOf(volume, claim) ?? sourcePathOf(volume);
}

/** Undefined if nothing is mounted. */
export function mountPointOf(volume: Volume, claim: ClaimSpec): string | undefined {
  const { source, volumeMode, uid, name } = volume;
  if (volumeMode === "Block" || !isLocked(volume, claim) || sourcePathOf(volume) === undefined) return undefined;
  const isDevice = source.type === "block" || source.type === "rbd";
  return claim.mountPoint ?? (isDevice ? `${MOUNT_ROOT}/${uid ?? name}` : undefined);
}

/** The directory or the device itself, before any mount. */
function sourcePathOf({ source }: Volume): string | undefined {
  if (source.type !== "rbd") return source.path;
  return source.options.map === "none" ? undefined : `/dev/rbd/${imageNameOf(source)}`;
}

/** As Ceph's commands take it: `POOL/IMAGE`, or `POOL/NAMESPACE/IMAGE`. */
export function imageNameOf({ pool, options, image }: VolumeSource & { type: "rbd" }): string {
  return [pool, options.namespace, image].filter(Boolean).join("/");
}

/** Whether its node affinity names one host and admits no other, whatever labels the nodes are given. */
export function isOnOneNode({ nodeAffinity = [] }: Volume): boolean {
  const hosts = nodeAffinity.map(
    (term) => term.find(({ key, operator }) => key === HOSTNAME_LABEL && operator === "In")?.values,
  );
  return !hosts.includes(undefined) && new Set(hosts.flat()).size === 1;
}

/** The volumes that a running consumer holds, by the parameters that it was started with. */
export function volumesHeldBy(parameters: Readonly<Record<string, string>> | undefined): string[] {
  return parameters?.[VOLUMES_PARAMETER]?.match(/\S+/g) ?? [];
}

/** A device or an image is never handed to two nodes, whatever its claim asks for. */
function isLocked({ source }: Volume, claim: ClaimSpec): boolean {
  return isExclusive(claim) || source.type === "block" || source.type === "rbd";
}
