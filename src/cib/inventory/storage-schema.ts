// Volumes, their classes, and the claims that ask for them.
import * as z from "zod";
import { Labels, NodeTerms, Selector } from "./selector-schema.ts";

export const Quantity = z.string().describe("As Kubernetes writes it, such as 30Gi or 100m.");

export const Metadata = z.strictObject({
  name: z.string(),
  uid: z.string().optional().describe("Given when it is first stored. A new object with an old name has a new one."),
  createdAt: z.number().optional().describe("In milliseconds since 1970. Given with the uid."),
  labels: Labels.default({}),
  annotations: Labels.default({}),
  deleting: z.literal(true).optional().describe("The cluster removes it once nothing uses it."),
});
export type Metadata = z.infer<typeof Metadata>;

export const Namespaced = Metadata.extend({ namespace: z.string().default("default") });
export type Namespaced = z.infer<typeof Namespaced>;

export const AccessMode = z.enum(["ReadWriteOnce", "ReadWriteOncePod", "ReadWriteMany", "ReadOnlyMany"]);
export type AccessMode = z.infer<typeof AccessMode>;

const VolumeMode = z.enum(["Filesystem", "Block"]).default("Filesystem");
const ReclaimPolicy = z.enum(["Retain", "Delete"]);

const PathSource = z.strictObject({
  type: z.enum(["local", "shared"]).describe("A local path is tied to nodes. A shared one is the same on all."),
  path: z.string().describe("A directory."),
  create: z.literal(true).optional().describe("It is made if it is missing."),
});

const BlockSource = z.strictObject({
  type: z.literal("block"),
  path: z.string(),
  fsType: z.string().optional().describe("ext4, unless given."),
});

const RbdSource = z.strictObject({
  type: z.literal("rbd"),
  image: z.string(),
  pool: z.string().default("rbd"),
  fsType: z.string().optional().describe("ext4, unless given."),
  options: z
    .record(z.string(), z.string())
    .default({})
    .describe("Further parameters of ocf:systole:rbd, such as mon, user, keyring, cephconf, namespace and map."),
});

export const VolumeSource = z.discriminatedUnion("type", [PathSource, BlockSource, RbdSource]);
export type VolumeSource = z.infer<typeof VolumeSource>;

export const ClaimReference = z.strictObject({
  namespace: z.string(),
  name: z.string(),
  uid: z.string().optional().describe("Without, the volume is only reserved for a claim of that name."),
});
export type ClaimReference = z.infer<typeof ClaimReference>;

export const Volume = Metadata.extend({
  capacity: Quantity,
  accessModes: z.array(AccessMode).min(1),
  volumeMode: VolumeMode,
  storageClass: z.string().default(""),
  reclaimPolicy: ReclaimPolicy.default("Retain"),
  source: VolumeSource,
  mountOptions: z.array(z.string()).default([]),
  nodeAffinity: NodeTerms.optional(),
  claimRef: ClaimReference.optional(),
  released: z.literal(true).optional().describe("The claim of claimRef is gone. No claim gets it until it is reused."),
  provisioned: z
    .enum(["ordered", "made"])
    .optional()
    .describe("Set by the cluster on a volume that it provisions. It deletes the storage of no other."),
});
export type Volume = z.infer<typeof Volume>;

export const StorageClass = Metadata.extend({
  provisioner: z.string(),
  parameters: z.record(z.string(), z.string()).default({}),
  bindingMode: z.enum(["Immediate", "WaitForFirstConsumer"]).default("Immediate"),
  reclaimPolicy: ReclaimPolicy.default("Delete"),
  mountOptions: z.array(z.string()).default([]),
  allowedNodes: NodeTerms.optional().describe("Where it may provision."),
  isDefault: z.literal(true).optional().describe("It is the class of claims that name none."),
});
export type StorageClass = z.infer<typeof StorageClass>;

export const ClaimSpec = z.strictObject({
  request: Quantity,
  accessModes: z.array(AccessMode).min(1),
  volumeMode: VolumeMode,
  storageClass: z.string().optional().describe("Without, the default class. Empty asks for a volume of no class."),
  selector: Selector.optional(),
  volumeName: z.string().optional().describe("It is bound once that volume's claimRef has its uid."),
  mountPoint: z.string().optional().describe("Where its consumers find it on their node."),
});
export type ClaimSpec = z.infer<typeof ClaimSpec>;

export const Claim = Namespaced.extend(ClaimSpec.shape);
export type Claim = z.infer<typeof Claim>;
