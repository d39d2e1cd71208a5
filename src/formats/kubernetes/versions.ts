import type { Section } from "../../cib/inventory/schema.ts";

/** The first of each is the one that is printed. */
export const API_VERSIONS = {
  classes: ["storage.k8s.io/v1", "storage.k8s.io/v1beta1"],
  volumes: ["v1"],
  claims: ["v1"],
  sets: ["apps/v1", "apps/v1beta2"],
  pods: ["v1"],
  budgets: ["policy/v1", "policy/v1beta1"],
} as const satisfies Record<Section, readonly string[]>;
