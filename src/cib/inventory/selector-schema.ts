// Labels, and what picks objects by them. The spelling is Kubernetes'.
import * as z from "zod";

export const Labels = z.record(z.string(), z.string());
export type Labels = z.infer<typeof Labels>;

export const Requirement = z.strictObject({
  key: z.string(),
  operator: z.enum(["In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt"]),
  values: z.array(z.string()).default([]),
});
export type Requirement = z.infer<typeof Requirement>;

export const Selector = z.array(Requirement).describe("All must hold, so an empty one picks everything.");
export type Selector = z.infer<typeof Selector>;

export const NodeTerms = z.array(Selector).min(1).describe("A node must match one of them.");
export type NodeTerms = z.infer<typeof NodeTerms>;
