// Disruption budgets for a drawn cluster, and what they ask for, read without the shipped code.
import type { Configuration } from "../../src/cib/configuration.ts";
import { admit } from "../../src/cib/inventory/admission.ts";
import { inventoryOf, withInventory } from "../../src/cib/inventory/lookup.ts";
import { podId } from "../../src/cib/inventory/names.ts";
import { matches } from "../../src/cib/inventory/selectors.ts";
import { Budget } from "../../src/cib/inventory/workload-schema.ts";
import { cloneOf, primitivesOf } from "../../src/cib/resources.ts";
import { EPOCH } from "./machine.ts";
import { quotaOf } from "./owners.ts";
import type { Random } from "./random.ts";

const LIMITS = [
  { maxUnavailable: 1 },
  { maxUnavailable: 1 },
  { maxUnavailable: 2 },
  { maxUnavailable: "30%" },
  { minAvailable: 1 },
  { minAvailable: 2 },
  { minAvailable: "50%" },
];

/** They may overlap, and may never allow an eviction. */
export function withDrawnBudgets(random: Random, configuration: Configuration, ids: readonly string[]): Configuration {
  const inventory = inventoryOf(configuration);
  const draw = (name: string, key: string, values: readonly string[]) =>
    Budget.parse({ name, selector: [{ key, operator: "In", values }], ...random.pick(LIMITS) });
  const budgets = Array.from({ length: random.pick([0, 1, 1, 1, 2]) }, (_, i) =>
    draw(`budget${i + 1}`, "systole/resource", [
      ...new Set([random.pick(ids), ...ids.filter(() => random.chance(0.7))]),
    ]),
  );
  if (inventory.sets.length > 0 && random.chance(0.7)) budgets.push(draw("set-budget", "app", ["set"]));
  const wanted = withInventory(configuration, { ...inventory, budgets });
  return admit(configuration, wanted, { seed: "budgets", now: EPOCH }).configuration;
}

export interface Promised {
  readonly name: string;
  /** Primitives. */
  readonly covered: readonly string[];
  /** How many of their instances must stay healthy. */
  readonly required: number;
}

export function promisesOf(configuration: Configuration, workers: number): Promised[] {
  const { budgets, pods } = inventoryOf(configuration);
  const labelled = [
    ...pods.map((pod) => ({ id: podId(pod), labels: pod.labels ?? {} })),
    ...primitivesOf(configuration).map(({ primitive: { id } }) => ({
      id,
      labels: { "systole/resource": id, "systole/clone": cloneOf(configuration, id)?.id ?? "" },
    })),
  ];
  return budgets.map(({ name, selector, minAvailable = 0, maxUnavailable }) => {
    const covered = labelled.flatMap(({ id, labels }) => (selector && matches(selector, labels) ? id : []));
    const expected = covered.reduce((sum, id) => sum + copiesOf(configuration, id, workers), 0);
    const count = (share: number | string) =>
      typeof share === "number" ? share : Math.ceil((parseInt(share) * expected) / 100);
    const required = maxUnavailable === undefined ? count(minAvailable) : expected - count(maxUnavailable);
    return { name, covered, required };
  });
}

function copiesOf(configuration: Configuration, id: string, workers: number): number {
  const quota = quotaOf(configuration, id) ?? { isUnique: true, copies: 1 };
  return Math.min(quota.copies ?? workers, quota.isUnique ? Infinity : workers);
}
