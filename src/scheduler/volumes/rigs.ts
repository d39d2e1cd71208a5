// A volume's parts, its lock and its mount, go where its consumers go, and stop when none is to run.
import { readVolumePartId } from "../../cib/inventory/names.ts";
import { volumesHeldBy } from "../../cib/inventory/parts.ts";
import type { Capacity } from "../capacity.ts";
import { assign } from "../choice.ts";
import { byMerits } from "../merits.ts";
import { settleRole } from "../roles.ts";
import { type Cluster, type Instance, isFixed, type Node } from "../state.ts";
import type { Tenancy } from "./tenants.ts";

export interface Rig {
  /** In the order that they start. Some may have left the configuration. */
  readonly parts: Instance[];
  /** Those that are configured to use the volume. */
  readonly consumers: Instance[];
  /** The copies whose records say that they were started with it, whatever is configured by now. */
  readonly holders: { readonly instance: Instance; readonly node: Node }[];
}

const UNUSED = { kind: "unused" } as const;

/** Whether it is a part or a chore, and so none of the operator's own resources. */
export function servesVolume({ configuration }: Pick<Cluster, "configuration">, id: string): boolean {
  return configuration.inventory !== undefined && readVolumePartId(id) !== undefined;
}

/** By the volume's name. */
export function rigsOf({ cluster, requests }: Tenancy): Map<string, Rig> {
  const rigs = new Map<string, Rig>();
  const rigOf = (volume: string): Rig => {
    let rig = rigs.get(volume);
    if (!rig) rigs.set(volume, (rig = { parts: [], consumers: [], holders: [] }));
    return rig;
  };
  for (const instance of cluster.instances) {
    const named = readVolumePartId(instance.id);
    if (named?.part === "lock") rigOf(named.volume).parts.unshift(instance);
    if (named?.part === "mount") rigOf(named.volume).parts.push(instance);
    for (const { active, record, node } of instance.sightings)
      for (const volume of active ? volumesHeldBy(record.parameters) : [])
        rigOf(volume).holders.push({ instance, node });
  }
  for (const { isBound, volume, users } of requests.values())
    if (isBound && volume) for (const { instance } of users) rigOf(volume.name).consumers.push(instance);
  return rigs;
}

/** A volume is not pulled from under what cannot be stopped, or may be running unseen. */
export function pinParts({ parts, consumers, holders }: Rig): void {
  const stuck = [
    ...holders,
    ...consumers.flatMap((instance) => instance.copies.map(({ node }) => ({ instance, node }))),
  ].filter(({ instance }) => isFixed(instance));
  for (const part of parts) {
    if (isFixed(part) || part.copies.length === 0) continue;
    const above = stuck.find(({ node }) => part.copies.some((copy) => copy.node === node));
    part.pinnedBy = above?.instance ?? consumers.find(({ unseen }) => unseen);
  }
}

/** Once every consumer has had its turn. */
export function placeParts({ parts, consumers }: Rig, capacity: Capacity): void {
  const [user] = byMerits(
    consumers.filter(({ node }) => node),
    (consumer) => [isFixed(consumer)],
  );
  for (const part of parts) {
    if (!part.resource) continue;
    if (user?.node) part.scores.banAllBut([user.node], { kind: "serves", user: user.id });
    else part.veto ??= UNUSED;
    assign(part, !part.veto && user?.node && part.scores.of(user.node) >= 0 ? user.node : undefined, capacity);
  }
}

/** A consumer that has a node may still be unable to start there, for want of another volume or anything else. */
export function releaseIfUnused({ parts, consumers }: Rig): void {
  if (consumers.some(({ downCause }) => !downCause)) return;
  for (const part of parts) {
    if (isFixed(part)) continue;
    if (part.copies.length > 0) part.stopCause ??= UNUSED;
    part.downCause ??= UNUSED;
    part.starts = false;
    part.migration = undefined;
    settleRole(part);
  }
}
