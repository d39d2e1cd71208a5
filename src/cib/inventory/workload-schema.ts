// Pods, the sets that keep them, and the budgets that protect them.
import * as z from "zod";
import { Labels, NodeTerms, Selector } from "./selector-schema.ts";
import { ClaimSpec, Namespaced, Quantity } from "./storage-schema.ts";

const Weight = z.int().min(1).max(100);

export const PodTerm = z.strictObject({
  selector: Selector,
  topologyKey: z.string().describe("Nodes that agree in this label count as one place."),
  namespaces: z.array(z.string()).optional().describe("The pod's own, unless given."),
  weight: Weight.optional().describe("With one it is a preference; without, a requirement."),
});
export type PodTerm = z.infer<typeof PodTerm>;

export const Probe = z.strictObject({
  check: z.discriminatedUnion("type", [
    z.strictObject({ type: z.literal("exec"), command: z.array(z.string()).min(1) }),
    z.strictObject({ type: z.literal("tcp"), port: z.int(), host: z.string().optional() }),
    z.strictObject({ type: z.literal("http"), port: z.int(), host: z.string().optional(), path: z.string() }),
  ]),
  initialDelaySeconds: z.int().min(0).default(0),
  periodSeconds: z.int().min(1).default(10),
  timeoutSeconds: z.int().min(1).default(1),
  failureThreshold: z.int().min(1).default(3),
});
export type Probe = z.infer<typeof Probe>;

export const PodVolume = z.discriminatedUnion("type", [
  z.strictObject({ type: z.literal("claim"), name: z.string(), claim: z.string(), readOnly: z.boolean().optional() }),
  z.strictObject({ type: z.literal("hostPath"), name: z.string(), path: z.string() }),
  z.strictObject({ type: z.literal("emptyDir"), name: z.string() }),
]);
export type PodVolume = z.infer<typeof PodVolume>;

export const Mount = z.strictObject({
  volume: z.string().describe("The name of one of the pod's volumes, or of a claim template of its set."),
  path: z.string(),
  subPath: z.string().optional(),
  readOnly: z.boolean().optional(),
  device: z.literal(true).optional().describe("The volume appears as a block device."),
});
export type Mount = z.infer<typeof Mount>;

export const Variable = z.union([
  z.strictObject({ name: z.string(), value: z.string() }),
  z.strictObject({ name: z.string(), field: z.string().describe("Such as metadata.name or spec.nodeName.") }),
]);
export type Variable = z.infer<typeof Variable>;

export const Container = z.strictObject({
  name: z.string(),
  image: z.string().default(""),
  command: z.array(z.string()).optional(),
  args: z.array(z.string()).optional(),
  workingDir: z.string().optional(),
  env: z.array(Variable).default([]),
  mounts: z.array(Mount).default([]),
  ports: z.array(z.strictObject({ port: z.int(), hostPort: z.int().optional(), protocol: z.string() })).default([]),
  user: z.string().optional().describe("UID, or UID:GID."),
  readiness: Probe.optional(),
  liveness: Probe.optional(),
});
export type Container = z.infer<typeof Container>;

export const PodSpec = z.strictObject({
  container: Container,
  volumes: z.array(PodVolume).default([]),
  requests: z.strictObject({ cpu: Quantity.optional(), memory: Quantity.optional() }).default({}),
  nodeSelector: Labels.default({}),
  nodeName: z.string().optional().describe("The only node that it may run on."),
  nodeAffinity: NodeTerms.optional(),
  preferredNodes: z.array(z.strictObject({ weight: Weight, selector: Selector })).default([]),
  podAffinity: z.array(PodTerm).default([]),
  podAntiAffinity: z.array(PodTerm).default([]),
  hostNetwork: z.boolean().optional(),
  graceSeconds: z.int().min(0).default(30),
  lacks: z
    .array(z.string())
    .default([])
    .describe('What it needs and systole does not provide, such as "the Secret db". It is placed, but not started.'),
});
export type PodSpec = z.infer<typeof PodSpec>;

export const Pod = Namespaced.extend({
  spec: PodSpec,
  meta: z.record(z.string(), z.string()).optional().describe("Meta attributes of its resource, such as target-role."),
  owner: z
    .strictObject({ set: z.string(), ordinal: z.int().min(0) })
    .optional()
    .describe("Set by the cluster on the pods of a set."),
  node: z.string().optional().describe("Set by the cluster: where it was last placed."),
  hasStarted: z.literal(true).optional().describe("Set by the cluster. Only a first start waits its turn in a set."),
});
export type Pod = z.infer<typeof Pod>;

export const ClaimTemplate = ClaimSpec.extend({
  name: z.string(),
  labels: Labels.default({}),
  annotations: Labels.default({}),
});
export type ClaimTemplate = z.infer<typeof ClaimTemplate>;

const Retention = z.enum(["Retain", "Delete"]).default("Retain");

export const StatefulSet = Namespaced.extend({
  replicas: z.int().min(0).default(1),
  firstOrdinal: z.int().min(0).default(0),
  serviceName: z.string().optional(),
  selector: Selector,
  template: z.strictObject({ labels: Labels.default({}), annotations: Labels.default({}), spec: PodSpec }),
  claimTemplates: z.array(ClaimTemplate).default([]),
  podManagement: z.enum(["OrderedReady", "Parallel"]).default("OrderedReady"),
  update: z.enum(["RollingUpdate", "OnDelete"]).default("RollingUpdate"),
  partition: z.int().min(0).default(0).describe("A rolling update leaves the pods below this ordinal alone."),
  claimsWhenDeleted: Retention,
  claimsWhenScaled: Retention,
});
export type StatefulSet = z.infer<typeof StatefulSet>;

const Share = z.union([z.int().min(0), z.string().regex(/^\d{1,3}%$/)]);

export const Budget = Namespaced.extend({
  selector: Selector.optional().describe("Without, it covers nothing."),
  minAvailable: Share.optional(),
  maxUnavailable: Share.optional(),
});
export type Budget = z.infer<typeof Budget>;
