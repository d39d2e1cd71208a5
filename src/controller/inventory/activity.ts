// What the nodes are doing with the resources that stand for the inventory. When in doubt, a resource may be running.
import { type Consumer, consumersOfClaim } from "../../cib/inventory/consumers.ts";
import { claimOf, inventoryOf } from "../../cib/inventory/lookup.ts";
import { keyOf, volumePartId } from "../../cib/inventory/names.ts";
import { partsOf, volumesHeldBy } from "../../cib/inventory/parts.ts";
import type { Volume } from "../../cib/inventory/storage-schema.ts";
import { memoise } from "../../cib/memoise.ts";
import { type Failure, type InstanceStatus, isArriving, mayRun } from "../../cib/status.ts";
import type { Action } from "../../scheduler/plan.ts";
import type { Situation } from "../situation.ts";

export type Outlook = Pick<Situation, "configuration" | "status" | "plan">;

export interface Presence {
  readonly resource: string;
  readonly node: string;
}

interface Sighting extends Presence {
  readonly record: InstanceStatus;
  readonly isOnline: boolean;
}

export class Activity {
  readonly #configuration: Situation["configuration"];
  readonly #sightings = new Map<string, Sighting[]>();
  readonly #actions = new Map<string, Action[]>();
  /** By volume, the copies that were started with it, whatever the configuration says of them by now. */
  readonly #holders = new Map<string, Sighting[]>();
  /** Copies of which it is not known what they hold. */
  readonly #strangers: Sighting[] = [];

  constructor({ configuration, status, plan }: Outlook) {
    this.#configuration = configuration;
    for (const { name: node, state, instances } of status.nodes) {
      for (const record of instances) {
        const mayHold = mayBeThere(record);
        if (!mayHold && record.failures.length === 0) continue;
        const sighting = { resource: record.resource, node, record, isOnline: state === "online" };
        append(this.#sightings, record.resource, sighting);
        if (!mayHold) continue;
        if (!record.parameters) this.#strangers.push(sighting);
        for (const volume of volumesHeldBy(record.parameters)) append(this.#holders, volume, sighting);
      }
    }
    for (const action of plan.actions) {
      // Forgetting a record touches no storage.
      if (action.resource !== undefined && action.action !== "delete") append(this.#actions, action.resource, action);
    }
  }

  /**
   * Its start has succeeded, and it has not failed since. A new daemon reports a start that the last one launched as
   * done, until its probe, and the stop that may follow, have ended.
   */
  hasStarted(id: string): boolean {
    return this.#sightingsOf(id).some((sighting) => looksWell(sighting) && sighting.record.pending.length === 0);
  }

  /** It has started, and nothing is about to change that. */
  isReady(id: string): boolean {
    return this.hasStarted(id) && !this.#isStopping(id);
  }

  /** It is ready, or a probe that is under way may find it so. */
  mayBeReady(id: string): boolean {
    return this.#sightingsOf(id).some(looksWell) && !this.#isStopping(id);
  }

  isStarting(id: string): boolean {
    return this.#actions.get(id)?.some(({ action }) => isStart(action)) ?? false;
  }

  latestFailureOf(id: string): (Failure & { readonly node: string }) | undefined {
    return this.#sightingsOf(id)
      .flatMap(({ node, record }) => record.failures.map((failure) => ({ ...failure, node })))
      .sort((one, other) => one.at - other.at)
      .at(-1);
  }

  /** Wherever it may be running, is about to, or has yet to be looked for. */
  presencesOf(id: string): Presence[] {
    const planned = this.#actions.get(id)?.filter(({ action }) => action === "probe" || isStart(action)) ?? [];
    return [
      ...this.#sightingsOf(id).filter(({ record }) => mayBeThere(record)),
      ...planned.map(({ node = "" }) => ({ resource: id, node })),
    ];
  }

  /** The names of the volumes that its copies were started with. */
  volumesHeldBy(id: string): string[] {
    return this.#sightingsOf(id).flatMap(({ record }) => (mayBeThere(record) ? volumesHeldBy(record.parameters) : []));
  }

  /** Whatever may be using the volume, its consumers first. */
  usersOf(volume: Volume): Presence[] {
    const inventory = inventoryOf(this.#configuration);
    // A lock outlasts every copy that needs it. Without one, nothing vouches for a copy that is not known yet.
    const isLockless = claimOf(inventory, volume) !== undefined && partsOf(inventory, volume).length === 0;
    return [
      ...this.#consumersAt(volume),
      ...this.#partsAt(volume),
      ...this.presencesOf(volumePartId(volume.name, "create")),
      ...(isLockless ? this.#strangers : []),
    ];
  }

  /** Its lock and its mount, where no consumer is left that needs them. */
  leftoversOf(volume: Volume): Presence[] {
    const parts = this.#partsAt(volume);
    if (parts.length === 0) return parts;
    const needed = new Set(this.#consumersAt(volume).map(({ node }) => node));
    return parts.filter(({ node }) => !needed.has(node));
  }

  #consumersAt(volume: Volume): Presence[] {
    const claim = claimOf(inventoryOf(this.#configuration), volume);
    const consumers: readonly Consumer[] = claim ? consumersOfClaim(this.#configuration, keyOf(claim)) : [];
    return [...consumers.flatMap(({ id }) => this.presencesOf(id)), ...(this.#holders.get(volume.name) ?? [])];
  }

  #partsAt({ name }: Volume): Presence[] {
    return [...this.presencesOf(volumePartId(name, "mount")), ...this.presencesOf(volumePartId(name, "lock"))];
  }

  #isStopping(id: string): boolean {
    return this.#actions.get(id)?.some(({ action }) => action === "stop") ?? false;
  }

  #sightingsOf(id: string): readonly Sighting[] {
    return this.#sightings.get(id) ?? [];
  }
}

/** A plan stands for one configuration and one status, so what follows from those is worked out once for it. */
export function oncePerPlan<Value, Given extends Outlook = Situation>(
  compute: (situation: Given) => Value,
): (situation: Given) => Value {
  const cellOf = memoise<Situation["plan"], { known?: { readonly value: Value } }>(() => ({}));
  return (situation) => (cellOf(situation.plan).known ??= { value: compute(situation) }).value;
}

export const activityOf = oncePerPlan((situation: Outlook) => new Activity(situation));

function looksWell({ record, isOnline }: Sighting): boolean {
  return isOnline && record.role === "Started" && !record.failed;
}

function mayBeThere(record: InstanceStatus): boolean {
  return mayRun(record) || isArriving(record) || record.awaits !== undefined;
}

function isStart(action: Action["action"]): boolean {
  return action === "start" || action === "migrate_from";
}

function append<Value>(lists: Map<string, Value[]>, key: string, value: Value): void {
  const list = lists.get(key);
  if (list) list.push(value);
  else lists.set(key, [value]);
}
