// What manifests describe. `lower.ts` turns it into the resources and constraints that the cluster runs.
import * as z from "zod";
import { Claim, StorageClass, Volume } from "./storage-schema.ts";
import { Budget, Pod, StatefulSet } from "./workload-schema.ts";

export const Inventory = z.strictObject({
  classes: z.array(StorageClass).default([]),
  volumes: z.array(Volume).default([]),
  claims: z.array(Claim).default([]),
  sets: z.array(StatefulSet).default([]),
  pods: z.array(Pod).default([]),
  budgets: z.array(Budget).default([]),
});
export type Inventory = z.infer<typeof Inventory>;

export type Section = keyof Inventory;
export type Item<S extends Section = Section> = Inventory[S][number];
