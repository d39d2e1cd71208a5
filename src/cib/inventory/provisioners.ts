// The classes whose volumes systole makes itself, and what it makes for them.
import { HOSTNAME_LABEL } from "./names.ts";
import type { Inventory } from "./schema.ts";
import { labelOf, selectorFor } from "./selectors.ts";
import type { Claim, StorageClass, Volume, VolumeSource } from "./storage-schema.ts";

export type Provisioner = "directory" | "rbd";

const PROVISIONERS: ReadonlyMap<string, Provisioner> = new Map([
  ["systole/directory", "directory"],
  ["rancher.io/local-path", "directory"],
  ["cluster.local/local-path-provisioner", "directory"],
  ["k8s.io/minikube-hostpath", "directory"],
  ["microk8s.io/hostpath", "directory"],
  ["systole/rbd", "rbd"],
  ["kubernetes.io/rbd", "rbd"],
  ["ceph.com/rbd", "rbd"],
  ["rbd.csi.ceph.com", "rbd"],
]);

const DEFAULT_ROOT = "/var/lib/systole-volumes";

/** The parameters of ocf:systole:rbd that a class can set, each with the names that other provisioners have for it. */
const RBD_OPTIONS: Readonly<Record<string, readonly string[]>> = {
  mon: ["monitors"],
  user: ["userId", "adminId"],
  namespace: ["radosNamespace"],
  keyring: [],
  secret: [],
  cephconf: [],
  map: [],
  ceph_timeout: [],
};

/** All that a class can set, in the same way. */
export const CLASS_SETTINGS: Readonly<Record<Provisioner, Readonly<Record<string, readonly string[]>>>> = {
  directory: { path: ["nodePath", "pvDir"], shared: [] },
  rbd: { pool: [], fsType: ["fstype", "csi.storage.k8s.io/fstype"], ...RBD_OPTIONS },
};

/** Undefined if its volumes must be supplied. Rook puts its namespace before ceph-csi's name. */
export function provisionerOf({ provisioner }: Pick<StorageClass, "provisioner">): Provisioner | undefined {
  return PROVISIONERS.get(provisioner) ?? (provisioner.endsWith(".rbd.csi.ceph.com") ? "rbd" : undefined);
}

/** Its volumes are tied to one node, which must be chosen before one is made. */
export function provisionsLocally(storageClass: StorageClass): boolean {
  return provisionerOf(storageClass) === "directory" && settingOf(storageClass, "shared") !== "true";
}

/** Of several, the newest, as in Kubernetes. */
export function defaultClassOf({ classes }: Inventory): StorageClass | undefined {
  return classes
    .filter(({ isDefault, deleting }) => isDefault && !deleting)
    .sort((one, other) => (one.createdAt ?? 0) - (other.createdAt ?? 0))
    .at(-1);
}

interface Commission {
  readonly uid: string;
  readonly createdAt: number;
  readonly node: string | undefined;
}

/** Named after its own uid, so that its storage can be no earlier volume's. Undefined if the class cannot make one. */
export function volumeFor(storageClass: StorageClass, claim: Claim, commission: Commission): Volume | undefined {
  const { uid, createdAt, node } = commission;
  const name = `pvc-${uid}`;
  const source = sourceFor(storageClass, name);
  if (!source) return undefined;
  let nodeAffinity = storageClass.allowedNodes;
  if (source.type === "local") {
    if (node === undefined) return undefined;
    nodeAffinity = [selectorFor({ [HOSTNAME_LABEL]: node })];
  }
  return {
    name,
    uid,
    createdAt,
    labels: {},
    annotations: {},
    capacity: claim.request,
    accessModes: claim.accessModes,
    volumeMode: claim.volumeMode,
    storageClass: storageClass.name,
    reclaimPolicy: storageClass.reclaimPolicy,
    source,
    mountOptions: storageClass.mountOptions,
    ...(nodeAffinity && { nodeAffinity }),
    provisioned: "ordered",
  };
}

function sourceFor(storageClass: StorageClass, name: string): VolumeSource | undefined {
  const provisioner = provisionerOf(storageClass);
  if (provisioner === undefined) return undefined;
  if (provisioner === "directory") {
    const root = settingOf(storageClass, "path") ?? DEFAULT_ROOT;
    return { type: provisionsLocally(storageClass) ? "local" : "shared", path: `${root.replace(/\/$/, "")}/${name}` };
  }
  const fsType = settingOf(storageClass, "fsType");
  const options = Object.keys(RBD_OPTIONS).flatMap((option) => {
    const value = settingOf(storageClass, option);
    return value === undefined ? [] : [[option, value] as const];
  });
  return {
    type: "rbd",
    image: name,
    pool: settingOf(storageClass, "pool") ?? "rbd",
    ...(fsType !== undefined && { fsType }),
    options: Object.fromEntries(options),
  };
}

/** An annotation such as `systole/map` leaves the manifest fit for Kubernetes, and outranks a parameter. */
function settingOf({ annotations, parameters }: StorageClass, name: string): string | undefined {
  const aliases = CLASS_SETTINGS.directory[name] ?? CLASS_SETTINGS.rbd[name] ?? [];
  const given = [name, ...aliases].map((spelling) => labelOf(parameters, spelling));
  return labelOf(annotations, `systole/${name}`) ?? given.find((value) => value !== undefined);
}
