// The `status` of each kind, in Kubernetes' shape.
import { coversPod, coversResource, requiredOf } from "../../cib/inventory/budgets.ts";
import { phaseOf, volumeOf } from "../../cib/inventory/lookup.ts";
import { keyOf } from "../../cib/inventory/names.ts";
import type { Inventory, Item, Section } from "../../cib/inventory/schema.ts";
import type { Claim, Volume } from "../../cib/inventory/storage-schema.ts";
import type { Budget, Pod, StatefulSet } from "../../cib/inventory/workload-schema.ts";
import { memoise } from "../../cib/memoise.ts";

interface Note {
  readonly section: Section;
  readonly key: string;
  readonly reason: string;
  readonly outlook: "passing" | "blocked" | "failed";
}

interface Running {
  readonly id: string;
  readonly group?: string;
  readonly clone?: string;
  readonly wanted?: number;
  readonly removed?: true;
  readonly pod?: string;
  readonly instances: readonly {
    readonly node: string;
    readonly role: string;
    readonly failed?: true;
    readonly lost?: true;
  }[];
  readonly reason?: string;
}

/** As much of the controller's overview as is needed here. */
interface Account {
  readonly resources: readonly Running[];
  readonly notes?: readonly Note[];
}

export interface InventoryState {
  readonly inventory: Inventory;
  readonly overview?: Account;
}

const indexOf = memoise(({ resources, notes = [] }: Account) => ({
  pods: new Map(resources.map((resource) => [resource.pod, resource])),
  notes: new Map(notes.map((note) => [`${note.section} ${note.key}`, note])),
}));

function noteOn(section: Section, item: Item, { overview }: InventoryState): Note | undefined {
  return overview && indexOf(overview).notes.get(`${section} ${keyOf(item)}`);
}

function runningOf(pod: Pod, { overview }: InventoryState): Running | undefined {
  return overview && indexOf(overview).pods.get(keyOf(pod));
}

function isReady(pod: Pod, state: InventoryState): boolean {
  return (
    runningOf(pod, state)?.instances.some(({ role, failed, lost }) => role === "Started" && !failed && !lost) ?? false
  );
}

/** Where it runs, or else where it has been placed. */
export function nodeOf(pod: Pod, state: InventoryState): string | undefined {
  return pod.spec.nodeName ?? runningOf(pod, state)?.instances[0]?.node ?? pod.node;
}

export function volumeStatus(volume: Volume, state: InventoryState): object {
  const [phase, note] = [phaseOf(state.inventory, volume), noteOn("volumes", volume, state)];
  return { phase: phase === "Released" && note?.outlook === "failed" ? "Failed" : phase, message: note?.reason };
}

export function claimStatus(claim: Claim, state: InventoryState): object {
  const [volume, note] = [volumeOf(state.inventory, claim), noteOn("claims", claim, state)];
  return {
    phase: volume ? "Bound" : "Pending",
    accessModes: volume?.accessModes,
    capacity: volume && { storage: volume.capacity },
    conditions: note && [condition(claim.deleting ? "Terminating" : "Waiting", true, note.reason)],
  };
}

export function podStatus(pod: Pod, state: InventoryState): object {
  const [running, ready] = [runningOf(pod, state), isReady(pod, state)];
  const message = noteOn("pods", pod, state)?.reason ?? running?.reason;
  const isPlaced = pod.node !== undefined || Boolean(running?.instances.length);
  const isKnown = running?.instances.every(({ lost, role }) => !lost && role !== "Unknown") ?? true;
  const { name, image } = pod.spec.container;
  return {
    phase: ready ? "Running" : isKnown ? "Pending" : "Unknown",
    message,
    conditions: [
      condition("PodScheduled", isPlaced, isPlaced ? undefined : message),
      condition("Ready", ready, ready ? undefined : message),
    ],
    containerStatuses: [{ name, image, ready }],
  };
}

export function setStatus(set: StatefulSet, state: InventoryState): object {
  const pods = state.inventory.pods.filter((pod) => pod.namespace === set.namespace && pod.owner?.set === set.name);
  const readyReplicas = pods.filter((pod) => isReady(pod, state)).length;
  const note = noteOn("sets", set, state);
  return {
    replicas: pods.length,
    readyReplicas,
    availableReplicas: readyReplicas,
    conditions: note && [condition(set.deleting ? "Terminating" : "Waiting", true, note.reason)],
  };
}

export function budgetStatus(budget: Budget, state: InventoryState): object {
  const pods = state.inventory.pods.filter((pod) => coversPod(budget, pod));
  const resources = (state.overview?.resources ?? []).filter(
    (resource) => resource.pod === undefined && !resource.removed && coversResource(budget, resource),
  );
  const expectedPods = resources.reduce((sum, { wanted = 1 }) => sum + wanted, pods.length);
  const desiredHealthy = requiredOf(budget, expectedPods);
  const currentHealthy =
    pods.filter((pod) => !pod.deleting && isReady(pod, state)).length +
    resources
      .flatMap(({ instances }) => instances)
      .filter(({ role, failed, lost }) => role !== "Unknown" && !failed && !lost).length;
  const disruptionsAllowed = Math.max(0, currentHealthy - desiredHealthy);
  return { expectedPods, currentHealthy, desiredHealthy, disruptionsAllowed };
}

function condition(type: string, holds: boolean, message: string | undefined): object {
  return { type, status: holds ? "True" : "False", message };
}
