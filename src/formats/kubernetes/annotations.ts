// The annotations that stand for fields of the model which Kubernetes lacks, or keeps in annotations itself.

export const ANNOTATIONS = {
  isDefault: "storageclass.kubernetes.io/is-default-class",
  mountPoint: "systole/mount-point",
  shared: "systole/shared",
  fsType: "systole/fs-type",
  /** Printed on a pod whose `spec.nodeName` only reports where it is, so that reading it back does not pin it there. */
  placed: "systole/placed",
  /** Printed, since the fields that caused it are not kept. */
  lacks: "systole/lacks",
  deleting: "systole/deleting",
} as const;

export const META_PREFIX = "systole/meta.";
export const PARAMETER_PREFIX = "systole/param.";

/** The parameters of ocf:systole:rbd that are written `systole/NAME`. The others take `PARAMETER_PREFIX`. */
export const RBD_OPTIONS = ["map", "cephconf", "namespace", "mon", "user", "keyring", "secret", "ceph_timeout"];

/** These stay annotations, and the pod's resource is made by them. */
export function steersPod(name: string): boolean {
  return ["systole/agent", "systole/pull", "systole/start-timeout"].includes(name) || name.startsWith(PARAMETER_PREFIX);
}
