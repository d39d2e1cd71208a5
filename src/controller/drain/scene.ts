// A plan with what it was made of, so that a drain can ask the scheduler what an eviction would lead to.
import type { Configuration } from "../../cib/configuration.ts";
import { chainFrom, linkTo } from "../../scheduler/explain-chain.ts";
import { isSurplus } from "../../scheduler/explain-trouble.ts";
import { schedule, type Schedule } from "../../scheduler/schedule.ts";
import { type Instance, isFixed } from "../../scheduler/state.ts";
import { servesVolume } from "../../scheduler/volumes/rigs.ts";
import type { Situation } from "../situation.ts";

export interface Scene extends Pick<Situation, "status" | "plan" | "time"> {
  /** Not lowered. */
  readonly stored: Configuration;
}

export function sceneOf({ ledger, status, plan, time }: Situation, stored = ledger.edition.configuration): Scene {
  const isPlanned = stored === ledger.edition.configuration;
  return { stored, status, time, plan: isPlanned ? plan : schedule(stored, status, time.wall, plan) };
}

export function supposeEvicted(scene: Scene, node: string, resources: readonly string[]): Scene {
  if (resources.length === 0) return scene;
  const nodes = scene.status.nodes.map((each) =>
    each.name === node
      ? { ...each, eviction: { resources: [...(each.eviction?.resources ?? []), ...resources] } }
      : each,
  );
  const status = { ...scene.status, nodes };
  return { ...scene, status, plan: schedule(scene.stored, status, scene.time.wall, scene.plan) };
}

/** Until every node has reported, nobody knows what is healthy, or where there is room. */
export function isUndecided({ status }: Pick<Scene, "status">, node: string): boolean {
  return status.nodes.some(({ name, state }) => state === "pending" || (state === "lost" && name === node));
}

export function primitiveOf({ resource, lane }: Instance): string {
  return resource?.primitive.id ?? lane;
}

/** It runs there, or may, or is to start there. */
export function isOn(instance: Instance, node: string): boolean {
  const isThere = instance.sightings.some((sighting) => sighting.active && sighting.node.name === node);
  return isThere || (instance.node?.name === node && instance.starts);
}

/** The plan takes it off the node that it is on. */
export function isBoundAway(instance: Instance, node: string): boolean {
  return !isFixed(instance) && instance.node?.name !== node;
}

/** The operator's own resources there. A volume's parts follow those, and what is no longer configured stops anyway. */
export function residentsOf({ cluster }: Schedule, node: string): Instance[] {
  return cluster.instances.filter((each) => each.resource && isOn(each, node) && !servesVolume(cluster, each.id));
}

/** All the instances that its primitive is to have. */
export function peersOf({ cluster }: Schedule, id: string): Instance[] {
  return cluster.instancesOf(id).filter((each) => !isSurplus(each));
}

/** The instance for want of which it stays down, which may be itself. A pod that only awaits its seat has none. */
export function culpritOf(plan: Schedule, instance: Instance): Instance | undefined {
  if (instance.node && instance.downCause?.kind !== "needs") return undefined;
  const { root } = chainFrom(plan, linkTo(instance, "trouble"));
  return !instance.node || !root.instance.node || root.about === "promotion" ? root.instance : undefined;
}

export function isFenceDevice({ resource }: Instance): boolean {
  return resource?.primitive.agent.class === "stonith";
}

/** Whether the service would be lost, or be left without a promoted instance. A clone can spare any other instance. */
export function isStranded(plan: Schedule, instance: Instance): boolean {
  if (isFenceDevice(instance)) return false;
  if (!instance.replica) return culpritOf(plan, instance) !== undefined;
  const peers = peersOf(plan, primitiveOf(instance));
  return isPromoted(instance)
    ? !peers.some(({ role }) => role === "Promoted")
    : peers.every((peer) => culpritOf(plan, peer));
}

export function isPromoted({ copies }: Instance): boolean {
  return copies.some(({ record }) => record.role === "Promoted");
}

/** The node of the replica that the plan promotes in its place. */
export function successorOf(plan: Schedule, instance: Instance): string | undefined {
  return peersOf(plan, primitiveOf(instance)).find(({ promotes }) => promotes)?.node?.name;
}
