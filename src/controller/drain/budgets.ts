// Holds what an eviction would do against the disruption budgets.
import { coveredBy, requiredOf } from "../../cib/inventory/budgets.ts";
import { inventoryOf } from "../../cib/inventory/lookup.ts";
import { keyOf } from "../../cib/inventory/names.ts";
import { memoise } from "../../cib/memoise.ts";
import { isActive, type LaneAction } from "../../cib/status.ts";
import type { Schedule } from "../../scheduler/schedule.ts";
import type { Instance } from "../../scheduler/state.ts";
import { peersOf, primitiveOf, type Scene } from "./scene.ts";

export interface Breach {
  readonly budget: string;
  readonly required: number;
  readonly expected: number;
  /** It would be one even if all that the budget covers were healthy. */
  readonly isForGood: boolean;
}

interface Cover {
  readonly budget: string;
  readonly required: number;
  readonly instances: readonly Instance[];
}

/** With one of these ahead of it, a record that says "Started" proves nothing. */
const UNSETTLING: readonly LaneAction[] = ["probe", "start", "stop", "migrate_to", "migrate_from"];

export function isHealthy(instance: Instance): boolean {
  const [copy, ...others] = instance.copies;
  if (!copy || others.length > 0 || instance.stopCause || instance.migration) return false;
  const { node, record, failed } = copy;
  if (node.status.state !== "online" || node.status.eviction?.resources.includes(primitiveOf(instance))) return false;
  return isActive(record) && !failed && !record.pending.some((action) => UNSETTLING.includes(action));
}

/** The instances that `after` stops, restarts or moves, and `before` does not. */
export function disruptedBy(before: Schedule, after: Schedule): string[] {
  return before.cluster.instances
    .filter(({ id, stopCause }) => !stopCause && after.instances.get(id)?.stopCause)
    .map(({ id }) => id);
}

/** The first budget that cannot spare these instances; by choice, one that never can. What has failed costs nothing. */
export function breachBy(scene: Scene, lost: ReadonlySet<string>): Breach | undefined {
  const breaches = coversIn(scene).flatMap(({ budget, required, instances }) => {
    const cost = instances.filter(({ id, copies }) => lost.has(id) && copies.some(({ failed }) => !failed)).length;
    if (cost === 0 || instances.filter((each) => !lost.has(each.id) && isHealthy(each)).length >= required) return [];
    return { budget, required, expected: instances.length, isForGood: instances.length - cost < required };
  });
  return breaches.find(({ isForGood }) => isForGood) ?? breaches[0];
}

export function hasBudgets({ stored }: Scene): boolean {
  return inventoryOf(stored).budgets.length > 0;
}

export function describeBreach({ budget, required, expected }: Breach): string {
  return `the budget ${budget}, by which ${required} of ${expected} must stay`;
}

export function describeDeadlock({ budget, required, expected }: Breach, resources: readonly string[]): string {
  const cause = `The budget ${budget} can never let ${resources.join(", ")} go: ${required} of ${expected} must stay.`;
  return `${cause} Relax the budget, add a replica, or drain with --force, which overrides it after the timeout.`;
}

const cellOf = memoise<Schedule, { covers?: readonly Cover[] }>(() => ({}));

function coversIn({ stored, plan }: Scene): readonly Cover[] {
  return (cellOf(plan).covers ??= inventoryOf(stored).budgets.map((budget) => {
    const instances = coveredBy(stored, budget).flatMap((id) => peersOf(plan, id));
    return { budget: keyOf(budget), required: requiredOf(budget, instances.length), instances };
  }));
}
