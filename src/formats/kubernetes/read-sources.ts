// Where a PersistentVolume's data lies.
import type { VolumeSource } from "../../cib/inventory/storage-schema.ts";
import { quote } from "../../cib/problem.ts";
import { given } from "../given.ts";
import { ANNOTATIONS, PARAMETER_PREFIX, RBD_OPTIONS } from "./annotations.ts";
import type { Field } from "./field.ts";
import type { Annotations } from "./read-metadata.ts";

interface Surroundings {
  readonly annotations: Annotations;
  readonly hasAffinity: boolean;
  readonly isRaw: boolean;
}

const READERS = { local: readLocal, hostPath: readHostPath, rbd: readRbd, csi: readCsi };

const OTHER_SOURCES = `awsElasticBlockStore azureDisk azureFile cephfs cinder fc flexVolume flocker gcePersistentDisk
  glusterfs iscsi nfs photonPersistentDisk portworxVolume quobyte scaleIO storageos vsphereVolume`.split(/\s+/);

const USE_ANOTHER =
  "Use local, hostPath, rbd or ceph-csi's RBD driver. A hostPath serves for what every node has mounted.";

export function readVolumeSource(spec: Field, surroundings: Surroundings): VolumeSource {
  const other = spec.names().find((name) => OTHER_SOURCES.includes(name) && spec.get(name).isGiven);
  if (other !== undefined) spec.get(other).fail("is not supported.", USE_ANOTHER);
  const [first, second] = Object.entries(READERS).filter(([name]) => spec.get(name).isGiven);
  if (!first) return spec.get("local").missing("A volume needs one of local, hostPath, rbd and csi.");
  const [name, read] = first;
  if (second) spec.get(second[0]).fail(`is given beside ${name}.`, "A volume has one source.");
  return read(spec.get(name), surroundings);
}

export function isDevice(path: string): boolean {
  return /^\/dev\/(?!shm(\/|$))/.test(path);
}

function readLocal(local: Field, surroundings: Surroundings): VolumeSource {
  const path = local.get("path").text();
  if (!surroundings.hasAffinity) {
    local.fail("needs spec.nodeAffinity.", "Say which node has it, or use hostPath for a path that all nodes share.");
  }
  if (!surroundings.isRaw && !isDevice(path)) return { type: "local", path };
  return { type: "block", path, fsType: local.get("fsType").filled?.text() };
}

function readHostPath(hostPath: Field, { annotations, hasAffinity, isRaw }: Surroundings): VolumeSource {
  const path = hostPath.get("path").text();
  const type = hostPath.get("type").filled?.choice(["Directory", "DirectoryOrCreate", "BlockDevice"]);
  if (type === "BlockDevice" || (type === undefined && (isRaw || isDevice(path)))) {
    return { type: "block", path, fsType: annotations.take(ANNOTATIONS.fsType)?.text() };
  }
  const isShared = annotations.take(ANNOTATIONS.shared)?.flag() === true || !hasAffinity;
  return { type: isShared ? "shared" : "local", path, create: type === "DirectoryOrCreate" || undefined };
}

function readRbd(rbd: Field, { annotations }: Surroundings): VolumeSource {
  const keyring = rbd.get("keyring").filled?.text();
  const options = {
    mon: rbd.get("monitors").filled?.texts().join(","),
    user: rbd.get("user").filled?.text(),
    // Kubernetes fills this in even where a Secret has the key, and the file need not exist.
    keyring: keyring === "/etc/ceph/keyring" && rbd.tree.fields?.has("secretRef") ? undefined : keyring,
  };
  return {
    type: "rbd",
    image: rbd.get("image").text(),
    pool: rbd.get("pool").filled?.text() ?? "rbd",
    fsType: rbd.get("fsType").filled?.text(),
    options: withAnnotated(options, annotations),
  };
}

function readCsi(csi: Field, { annotations }: Surroundings): VolumeSource {
  const driver = csi.get("driver");
  // Rook puts its namespace before the name.
  if (!/(^|\.)rbd\.csi\.ceph\.com$/.test(driver.text())) {
    driver.fail(`is ${quote(driver.text())}, which is not supported.`, USE_ANOTHER);
  }
  const attributes = csi.get("volumeAttributes");
  refuseEncryption(attributes.get("encrypted"));
  attributes.pass("storage.kubernetes.io/csiProvisionerIdentity", "journalPool");
  const options = {
    mon: attributes.get("monitors").filled?.text(),
    namespace: attributes.get("radosNamespace").filled?.text(),
    map: attributes.get("mounter").filled?.choice(["rbd", "krbd", "rbd-nbd"]) === "rbd-nbd" ? "nbd" : undefined,
  };
  return {
    type: "rbd",
    image: imageOf(csi.get("volumeHandle").text(), attributes),
    pool: attributes.get("pool").text(),
    fsType: csi.get("fsType").filled?.text(),
    options: withAnnotated(options, annotations),
  };
}

/** To pass over it would put plain data where the operator expects none. */
export function refuseEncryption(encrypted: Field): void {
  if (encrypted.filled?.flag()) encrypted.fail("is not supported.", "Use images that are not encrypted.");
}

/** A static volume's handle is its image's name. A provisioned one's ends in the UUID that its image is named by. */
function imageOf(handle: string, attributes: Field): string {
  const named = attributes.get("imageName").filled?.text();
  const prefix = attributes.get("volumeNamePrefix").filled?.text() ?? "csi-vol-";
  if (attributes.get("staticVolume").filled?.flag()) return handle;
  const uuid = /^[\da-f]{4}-[\da-f]{4}-.+-[\da-f]{16}-([\da-f-]{36})$/.exec(handle)?.[1];
  return named ?? (uuid === undefined ? handle : prefix + uuid);
}

function withAnnotated(options: Record<string, string | undefined>, annotations: Annotations): Record<string, string> {
  const annotated = RBD_OPTIONS.map((name) => [name, annotations.take(`systole/${name}`)?.text() ?? options[name]]);
  return {
    ...given(Object.fromEntries(annotated) as Record<string, string>),
    ...annotations.takeAll(PARAMETER_PREFIX),
  };
}
