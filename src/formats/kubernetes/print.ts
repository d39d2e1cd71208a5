// The inventory's objects as Kubernetes would print them. What is printed reads back the same.
import { findItem } from "../../cib/inventory/lookup.ts";
import { keyOf, KINDS } from "../../cib/inventory/names.ts";
import type { Item, Section } from "../../cib/inventory/schema.ts";
import type { Labels } from "../../cib/inventory/selector-schema.ts";
import type { Claim, ClaimSpec, Metadata, StorageClass, Volume } from "../../cib/inventory/storage-schema.ts";
import type { Budget, Pod, PodSpec, StatefulSet } from "../../cib/inventory/workload-schema.ts";
import { ANNOTATIONS, META_PREFIX, PARAMETER_PREFIX, RBD_OPTIONS } from "./annotations.ts";
import { filled, labelSelector, nodeSelector, podSpec } from "./print-pod-spec.ts";
import * as status from "./print-status.ts";
import { isDevice } from "./read-sources.ts";
import { API_VERSIONS } from "./versions.ts";

export { printYaml } from "./yaml.ts";
export type { InventoryState } from "./print-status.ts";

type State = status.InventoryState;
type Extras = Readonly<Record<string, string | undefined>>;

const PRINTERS: { readonly [S in Section]: (item: Item<S>, state: State) => object } = {
  classes: printClass,
  volumes: printVolume,
  claims: printClaim,
  sets: printSet,
  pods: printPod,
  budgets: printBudget,
};

export function manifestOf<S extends Section>(section: S, item: Item<S>, state: State): object {
  const manifest = { apiVersion: API_VERSIONS[section][0], kind: KINDS[section], ...PRINTERS[section](item, state) };
  // This drops the fields that are undefined.
  return JSON.parse(JSON.stringify(manifest)) as object;
}

function metadataOf(item: Partial<Metadata> & { namespace?: string }, extras: Extras = {}): object {
  const { name, namespace, uid, createdAt, labels = {}, annotations, deleting } = item;
  return {
    name,
    namespace,
    uid,
    creationTimestamp: createdAt === undefined ? undefined : new Date(createdAt).toJSON().replace(/\.\d+/, ""),
    labels: filled(labels),
    annotations: filled({ ...annotations, ...extras, [ANNOTATIONS.deleting]: deleting && "true" }),
  };
}

function printClass(item: StorageClass): object {
  return {
    metadata: metadataOf(item, { [ANNOTATIONS.isDefault]: item.isDefault && "true" }),
    provisioner: item.provisioner,
    parameters: filled(item.parameters),
    reclaimPolicy: item.reclaimPolicy,
    volumeBindingMode: item.bindingMode,
    mountOptions: filled(item.mountOptions),
    allowedTopologies: item.allowedNodes?.map((term) => ({
      matchLabelExpressions: term.map(({ operator, ...rest }) => (operator === "In" ? rest : { operator, ...rest })),
    })),
  };
}

function printVolume(volume: Volume, state: State): object {
  const { source, extras } = sourceOf(volume);
  return {
    metadata: metadataOf(volume, extras),
    spec: {
      capacity: { storage: volume.capacity },
      accessModes: volume.accessModes,
      volumeMode: volume.volumeMode,
      storageClassName: volume.storageClass || undefined,
      persistentVolumeReclaimPolicy: volume.reclaimPolicy,
      ...source,
      mountOptions: filled(volume.mountOptions),
      nodeAffinity: volume.nodeAffinity && { required: nodeSelector(volume.nodeAffinity) },
      claimRef: volume.claimRef && { apiVersion: "v1", kind: KINDS.claims, ...volume.claimRef },
    },
    status: status.volumeStatus(volume, state),
  };
}

function sourceOf({ source, nodeAffinity }: Volume): { source: object; extras?: Extras } {
  if (source.type === "rbd") {
    const { image, pool, fsType } = source;
    const { mon, user, keyring, ...others } = source.options;
    const annotationOf = (name: string): string => (RBD_OPTIONS.includes(name) ? "systole/" : PARAMETER_PREFIX) + name;
    const rbd = { monitors: mon?.split(",") ?? [], pool, image, fsType, user, keyring };
    return { source: { rbd }, extras: renamed(others, annotationOf) };
  }
  const { path } = source;
  if (source.type === "block") {
    if (nodeAffinity && isDevice(path)) return { source: { local: { path, fsType: source.fsType } } };
    return { source: { hostPath: { path, type: "BlockDevice" } }, extras: { [ANNOTATIONS.fsType]: source.fsType } };
  }
  if (source.type === "local" && nodeAffinity && !source.create && !isDevice(path))
    return { source: { local: { path } } };
  return {
    source: { hostPath: { path, type: source.create ? "DirectoryOrCreate" : "Directory" } },
    extras: { [ANNOTATIONS.shared]: source.type === "shared" && nodeAffinity ? "true" : undefined },
  };
}

function renamed(values: Labels, rename: (name: string) => string): Labels {
  return Object.fromEntries(Object.entries(values).map(([name, value]) => [rename(name), value]));
}

function printClaim(claim: Claim, state: State): object {
  return { ...claimOrTemplate(claim), status: status.claimStatus(claim, state) };
}

function claimOrTemplate(claim: ClaimSpec & Partial<Metadata>): object {
  return {
    metadata: metadataOf(claim, { [ANNOTATIONS.mountPoint]: claim.mountPoint }),
    spec: {
      accessModes: claim.accessModes,
      resources: { requests: { storage: claim.request } },
      volumeMode: claim.volumeMode,
      storageClassName: claim.storageClass,
      selector: claim.selector && labelSelector(claim.selector),
      volumeName: claim.volumeName,
    },
  };
}

function printPod(pod: Pod, state: State): object {
  const node = status.nodeOf(pod, state);
  const extras = {
    ...lacksOf(pod.spec),
    ...renamed(pod.meta ?? {}, (name) => META_PREFIX + name),
    [ANNOTATIONS.placed]: node === pod.spec.nodeName ? undefined : "true",
  };
  const name = pod.owner?.set;
  const set =
    name === undefined ? undefined : findItem(state.inventory, "sets", keyOf({ namespace: pod.namespace, name }));
  const owner = { apiVersion: API_VERSIONS.sets[0], kind: KINDS.sets, name, uid: set?.uid, controller: true };
  return {
    metadata: { ...metadataOf(pod, extras), ownerReferences: pod.owner && [owner] },
    spec: podSpec(pod.spec, node),
    status: status.podStatus(pod, state),
  };
}

function lacksOf({ lacks }: PodSpec): Extras {
  return { [ANNOTATIONS.lacks]: filled(lacks)?.join("\n") };
}

function printSet(set: StatefulSet, state: State): object {
  const { spec, ...template } = set.template;
  return {
    metadata: metadataOf(set),
    spec: {
      replicas: set.replicas,
      ordinals: set.firstOrdinal > 0 ? { start: set.firstOrdinal } : undefined,
      serviceName: set.serviceName,
      selector: labelSelector(set.selector),
      podManagementPolicy: set.podManagement,
      updateStrategy: { type: set.update, rollingUpdate: set.partition > 0 ? { partition: set.partition } : undefined },
      persistentVolumeClaimRetentionPolicy: { whenDeleted: set.claimsWhenDeleted, whenScaled: set.claimsWhenScaled },
      template: { metadata: metadataOf(template, lacksOf(spec)), spec: podSpec(spec) },
      volumeClaimTemplates: filled(set.claimTemplates.map(claimOrTemplate)),
    },
    status: status.setStatus(set, state),
  };
}

function printBudget(budget: Budget, state: State): object {
  const { selector, minAvailable, maxUnavailable } = budget;
  return {
    metadata: metadataOf(budget),
    spec: { selector: selector && labelSelector(selector), minAvailable, maxUnavailable },
    status: status.budgetStatus(budget, state),
  };
}
