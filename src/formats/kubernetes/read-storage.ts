// StorageClass, PersistentVolume and PersistentVolumeClaim.
import type * as z from "zod";
import { CLASS_SETTINGS, provisionerOf } from "../../cib/inventory/provisioners.ts";
import { readQuantity } from "../../cib/inventory/quantity.ts";
import {
  AccessMode,
  type Claim,
  type ClaimReference,
  type ClaimSpec,
  type StorageClass,
  type Volume,
} from "../../cib/inventory/storage-schema.ts";
import { ANNOTATIONS } from "./annotations.ts";
import type { Field } from "./field.ts";
import { Annotations, readMetadata } from "./read-metadata.ts";
import { readNodeTerms, readSelector, readTopologies } from "./read-selectors.ts";
import { readVolumeSource, refuseEncryption } from "./read-sources.ts";

const VOLUME_MODES = ["Filesystem", "Block"] as const;
const RECLAIM_POLICIES = ["Retain", "Delete"] as const;

export function readClass(object: Field): z.input<typeof StorageClass> {
  const annotations = new Annotations(object);
  const marks = [ANNOTATIONS.isDefault, "storageclass.beta.kubernetes.io/is-default-class"];
  const settings = readSettings(object.get("provisioner"), object.get("parameters"));
  return {
    ...readMetadata(object),
    provisioner: object.get("provisioner").text(),
    parameters: object.get("parameters").record(),
    bindingMode: object.get("volumeBindingMode").filled?.choice(["Immediate", "WaitForFirstConsumer"]),
    reclaimPolicy: object.get("reclaimPolicy").filled?.choice(RECLAIM_POLICIES),
    mountOptions: object.get("mountOptions").texts(),
    allowedNodes: readTopologies(object.get("allowedTopologies")),
    isDefault: marks.map((name) => annotations.take(name)?.flag()).includes(true) || undefined,
    annotations: annotations.rest((name) => settings.includes(name.slice("systole/".length))),
  };
}

/** The names of the settings that its provisioner takes. The other parameters are kept, and not acted on. */
function readSettings(field: Field, parameters: Field): string[] {
  const provisioner = provisionerOf({ provisioner: field.text() });
  if (!provisioner && field.text() !== "kubernetes.io/no-provisioner") field.skip();
  if (provisioner === "rbd") refuseEncryption(parameters.get("encrypted"));
  const settings = provisioner ? CLASS_SETTINGS[provisioner] : {};
  const spellings = Object.entries(settings).flat(2);
  for (const name of parameters.names()) if (!spellings.includes(name)) parameters.get(name).skip();
  return Object.keys(settings);
}

export function readVolume(object: Field, namespace: string): z.input<typeof Volume> {
  const annotations = new Annotations(object);
  const spec = object.get("spec");
  const volumeMode = spec.get("volumeMode").filled?.choice(VOLUME_MODES);
  const nodeAffinity = readNodeTerms(spec.get("nodeAffinity").get("required"));
  const claimRef = readClaimReference(spec.get("claimRef"), namespace);
  const phase = object.get("status").tree.fields?.get("phase")?.value.text;
  const isRaw = volumeMode === "Block";
  return {
    ...readMetadata(object),
    capacity: readStorage(spec.get("capacity")),
    accessModes: readAccessModes(spec),
    volumeMode,
    storageClass: readClassName(spec, annotations),
    reclaimPolicy: readReclaimPolicy(spec.get("persistentVolumeReclaimPolicy")),
    source: readVolumeSource(spec, { annotations, hasAffinity: nodeAffinity !== undefined, isRaw }),
    mountOptions: readMountOptions(spec, annotations, isRaw),
    nodeAffinity,
    claimRef,
    // Taking the claimRef out of a saved manifest is how a volume is freed in Kubernetes, whatever its status says.
    released: (claimRef && (phase === "Released" || phase === "Failed")) || undefined,
    annotations: annotations.rest(),
  };
}

function readClaimReference(field: Field, namespace: string): ClaimReference | undefined {
  if (field.isEmpty) return undefined;
  field.pass("apiVersion", "kind", "resourceVersion");
  return {
    namespace: field.get("namespace").filled?.text() ?? namespace,
    name: field.get("name").text(),
    uid: field.get("uid").filled?.text(),
  };
}

/** Recycle would wipe data that systole did not provision. */
function readReclaimPolicy(field: Field): Volume["reclaimPolicy"] | undefined {
  if (field.tree.text !== "Recycle") return field.filled?.choice(RECLAIM_POLICIES);
  field.skip();
  return "Retain";
}

function readMountOptions(spec: Field, annotations: Annotations, isRaw: boolean): string[] {
  const listed = spec.get("mountOptions").texts();
  const options = annotations.take("volume.beta.kubernetes.io/mount-options")?.text().split(",") ?? listed;
  const readOnly = [spec.get("rbd"), spec.get("csi")].map((source) => source.get("readOnly")).find((it) => it.flag());
  if (isRaw) readOnly?.skip();
  return readOnly && !isRaw && !options.includes("ro") ? [...options, "ro"] : options;
}

export function readClaim(object: Field, namespace: string): z.input<typeof Claim> {
  return { ...readMetadata(object), namespace, ...readClaimSpec(object) };
}

/** What a claim and a claim template have in common. */
export function readClaimSpec(object: Field): z.input<typeof ClaimSpec> & Pick<Claim, "annotations"> {
  const annotations = new Annotations(object);
  const spec = object.get("spec");
  const selector = spec.get("selector");
  return {
    request: readStorage(spec.get("resources").get("requests")),
    accessModes: readAccessModes(spec),
    volumeMode: spec.get("volumeMode").filled?.choice(VOLUME_MODES),
    storageClass: readClassName(spec, annotations),
    selector: selector.isEmpty ? undefined : readSelector(selector),
    volumeName: spec.get("volumeName").filled?.text(),
    mountPoint: annotations.take(ANNOTATIONS.mountPoint)?.text(),
    annotations: annotations.rest(),
  };
}

/** The annotation is the older spelling, and outranks the field. */
function readClassName(spec: Field, annotations: Annotations): string | undefined {
  const field = spec.get("storageClassName").optional;
  return (annotations.take("volume.beta.kubernetes.io/storage-class") ?? field)?.text();
}

function readStorage(amounts: Field): string {
  const storage = amounts.get("storage");
  return readQuantity(storage.quantity()) === 0n ? storage.fail("must be more than 0.") : storage.quantity();
}

function readAccessModes(spec: Field): AccessMode[] {
  const field = spec.get("accessModes");
  const modes = field.list().map((mode) => mode.choice(AccessMode.options));
  return modes.length > 0 ? [...new Set(modes)] : field.missing("Give at least one, such as ReadWriteOnce.");
}
