// What the nodes' records say, and which instance each of them is about.
import type { Configuration } from "../cib/configuration.ts";
import { primitiveIdOf } from "../cib/resources.ts";
import { parametersOf } from "../cib/settings.ts";
import { type InstanceStatus, bringsUp, isActive } from "../cib/status.ts";
import { type Resource, blueprintOf } from "./blueprint.ts";
import { responseTo } from "./failures.ts";
import { isSource } from "./migration.ts";
import { type Clone, type Instance, type Node, type Replica, type Sighting, isAnonymous } from "./state.ts";

/** All that is on record under one name. */
export interface Lane {
  readonly name: string;
  readonly resource: Resource | undefined;
  /** By the node's index. */
  readonly records: (InstanceStatus | undefined)[];
  readonly sightings: Sighting[];
  /** The nodes on which it is active. */
  readonly hosts: Node[];
  /** One, except in an anonymous clone. */
  readonly instances: Instance[];
}

export function readRecords(
  configuration: Configuration,
  nodes: readonly Node[],
): { lanes: ReadonlyMap<string, Lane>; laneOf: (name: string) => Lane } {
  const { resources } = blueprintOf(configuration);
  const lanes = new Map<string, Lane>();
  const laneOf = (name: string): Lane => {
    let lane = lanes.get(name);
    if (lane) return lane;
    const records = new Array<InstanceStatus | undefined>(nodes.length).fill(undefined);
    lane = { name, resource: resources.get(primitiveIdOf(name)), records, sightings: [], hosts: [], instances: [] };
    lanes.set(name, lane);
    return lane;
  };
  // Nodes mostly list their records in the same order, which spares looking up each of them.
  const listed: Lane[] = [];
  for (const node of nodes) {
    if (node.status.state === "offline") continue;
    let position = 0;
    for (const record of node.status.instances) {
      const guess = listed[position];
      const lane = (listed[position++] = guess?.name === record.resource ? guess : laneOf(record.resource));
      lane.records[node.index] = record;
      if (isQuiet(record, lane.resource)) continue;
      const sighting = sight(configuration, lane.resource, node, record);
      lane.sightings.push(sighting);
      if (sighting.active) lane.hosts.push(node);
    }
  }
  return { lanes, laneOf };
}

/** Nearly all records are like this, and no later stage has to look at them. */
function isQuiet(record: InstanceStatus, resource: Resource | undefined): boolean {
  const { role, pending, failures, failed, agent } = record;
  return role === "Stopped" && pending.length === 0 && failures.length === 0 && !failed && agent === resource?.agent;
}

function sight(
  configuration: Configuration,
  resource: Resource | undefined,
  node: Node,
  record: InstanceStatus,
): Sighting {
  const response = record.failed && responseTo(configuration, resource, record.failed);
  const failed = response === "ignore" ? undefined : record.failed;
  const countsAsStopped = response === "ignore" && record.failed?.action === "stop";
  const running = isActive(record) && !countsAsStopped;
  const arrival = record.pending.findLastIndex(bringsUp);
  // What is no longer configured is not probed, so a migration that may have arrived is taken to have.
  const mayHaveArrived = record.awaits !== undefined && record.role === "Unknown" && record.agent !== resource?.agent;
  return {
    node,
    record,
    active: running || failed !== undefined || arrival >= 0 || mayHaveArrived,
    stopping: record.pending.lastIndexOf("stop") > arrival,
    failed,
    response: failed && response,
    // What a pending start was given may not be on record yet.
    outdated: resource && differenceOf(record, resource, node, arrival >= 0),
    forgiven: false,
  };
}

function differenceOf(record: InstanceStatus, resource: Resource, node: Node, arriving: boolean): Sighting["outdated"] {
  if (record.agent !== resource.agent) return "agent-changed";
  const recorded = record.parameters;
  if (!recorded || arriving) return undefined;
  const wanted = resource.parameters ?? parametersOf(resource.primitive, resource.parents, node.attributes);
  const changed = [
    ...Object.keys(recorded).filter((name) => !Object.hasOwn(wanted, name) || wanted[name] !== recorded[name]),
    ...Object.keys(wanted).filter((name) => !Object.hasOwn(recorded, name)),
  ];
  if (changed.length === 0) return undefined;
  return changed.every((name) => record.reloadable?.includes(name)) ? "reloadable" : "parameters-changed";
}

export function dealSightings(
  configuration: Configuration,
  lanes: ReadonlyMap<string, Lane>,
  clones: readonly Clone[],
): void {
  for (const { instances, sightings, resource, records } of lanes.values()) {
    const [instance] = instances;
    if (!instance || isAnonymous(instance)) continue;
    if (instance.resource === resource) instance.sightings.push(...sightings);
    else {
      // A replica that its clone no longer has is a removed resource, so even its quiet records count.
      for (const node of instance.scores.nodes) {
        const record = records[node.index];
        if (record) instance.sightings.push(sight(configuration, undefined, node, record));
      }
    }
  }
  for (const clone of clones) if (!clone.settings.globallyUnique) dealToReplicas(clone, lanes);
}

/** Each node that runs an anonymous clone gets a replica. Copies that are on their way out get the surplus ones. */
function dealToReplicas({ replicas, size }: Clone, lanes: ReadonlyMap<string, Lane>): void {
  const byMember = replicas[0]?.members.map(({ lane }) => lanes.get(lane)?.sightings ?? []) ?? [];
  const active = byMember.flat().filter(({ active }) => active);
  const sourceOf = sourcesOfMigrations(active);
  const hosts = [...new Set(active.map(({ node }) => sourceOf.get(node) ?? node))].sort(
    (a, b) => rankOf(a) - rankOf(b),
  );
  if (hosts.length > size) {
    const staying = nodesKeeping(active);
    // A group that is moving is on two nodes for a while. The one that its first member has left is the one to go.
    const led = nodesKeeping(byMember[0] ?? []);
    const merit = (node: Node): number => Number(staying.has(node)) + Number(led.has(node));
    hosts.sort((a, b) => merit(b) - merit(a));
  }
  const replicaOn = new Map<Node, Replica | undefined>(hosts.map((node, number) => [node, replicas[number]]));
  byMember.forEach((sightings, position) => {
    for (const sighting of sightings) {
      (replicaOn.get(sourceOf.get(sighting.node) ?? sighting.node) ?? replicas.at(-1))?.members[
        position
      ]?.sightings.push(sighting);
    }
  });
}

function nodesKeeping(sightings: readonly Sighting[]): Set<Node> {
  const kept = sightings.filter(({ active, stopping, node }) => active && !stopping && !node.fence);
  return new Set(kept.map(({ node }) => node));
}

/** By target. The two ends of a live migration are one replica. */
function sourcesOfMigrations(active: readonly Sighting[]): Map<Node, Node> {
  const moving = active.filter(({ record }) => record.migration);
  const sources = new Map<Node, Node>();
  for (const { node, record } of moving.filter(isSource)) {
    const target = moving.find(
      (other) => other.node.name === record.migration?.target && other.record.migration?.source === node.name,
    );
    if (target) sources.set(target.node, node);
  }
  return sources;
}

function rankOf({ status, index }: Node): number {
  return status.position ?? index;
}

/** What a node says of an anonymous clone that it does not run concerns the replica that is to go there. */
export function handOverIdleSightings({ replicas, settings }: Clone): void {
  if (settings.globallyUnique) return;
  const replicaFor = new Map(replicas.map((replica) => [replica.members[0]?.node, replica]));
  for (const replica of replicas) {
    replica.members.forEach(({ sightings }, position) => {
      for (const sighting of sightings.splice(0)) {
        const heir = sighting.active ? replica : (replicaFor.get(sighting.node) ?? replica);
        heir.members[position]?.sightings.push(sighting);
      }
    });
  }
}
