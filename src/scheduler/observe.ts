// The first stage: join the configuration and the status into nodes and instances.
import type { Configuration } from "../cib/configuration.ts";
import { nodeSettings } from "../cib/settings.ts";
import { isActive, type ClusterStatus, type InstanceStatus, type NodeStatus } from "../cib/status.ts";
import { type Blueprint, type Resource, blueprintOf } from "./blueprint.ts";
import { responseTo } from "./failures.ts";
import type { Closure } from "./reasons.ts";
import { Scores } from "./scores.ts";
import type { Cluster, Instance, Node, Sighting } from "./state.ts";

export function observe(configuration: Configuration, status: ClusterStatus, now: number): Cluster {
  const blueprint = blueprintOf(configuration);
  const nodes = status.nodes
    .toSorted((a, b) => (a.name < b.name ? -1 : 1))
    .map((node, index) => newNode(configuration, node, index));

  const instances = new Map<string, Instance>();
  const instanceOf = (id: string): Instance => {
    let instance = instances.get(id);
    if (!instance) instances.set(id, (instance = newInstance(id, blueprint.resources.get(id), nodes)));
    return instance;
  };
  for (const id of blueprint.resources.keys()) instanceOf(id);

  for (const node of nodes) {
    if (node.status.state === "offline") continue;
    for (const record of node.status.instances) {
      const instance = instanceOf(record.resource);
      instance.records[node.index] = record;
      if (!isQuiet(record, instance.resource)) instance.sightings.push(sight(configuration, instance, node, record));
    }
  }
  const { sequences, rivalries } = relate(blueprint, instanceOf);
  for (const { first, then } of status.formerDependencies) {
    instanceOf(first).formerlyNeededBy.push(instanceOf(then));
    instanceOf(then).formerlyNeeded.push(instanceOf(first));
  }
  const { settings } = blueprint;
  const { quorum } = status;
  return {
    configuration,
    settings,
    quorum,
    now,
    nodes,
    instances: [...instances.values()],
    sequences,
    rivalries,
    recheckAt: undefined,
  };
}

function newNode(configuration: Configuration, status: NodeStatus, index: number): Node {
  const { name, state, leaving } = status;
  const { standby, maintenance, attributes } = nodeSettings(configuration, name);
  let closure: Closure | undefined;
  if (state === "offline" || state === "lost") closure = { kind: state, node: name };
  else if (maintenance) closure = { kind: "node-maintenance", node: name };
  else if (standby) closure = { kind: "standby", node: name };
  else if (leaving) closure = { kind: "leaving", node: name };
  else if (state === "pending") closure = { kind: state, node: name };
  return {
    index,
    name,
    status,
    attributes: withBuiltIns(attributes, status),
    maintenance,
    closure,
    fence: state === "lost" ? closure : undefined,
  };
}

function withBuiltIns(configured: ReadonlyMap<string, string>, status: NodeStatus): Map<string, string> {
  const attributes = new Map(configured);
  for (const [name, value] of Object.entries(status.attributes)) attributes.set(name, value);
  return attributes.set("#uname", status.name);
}

function newInstance(id: string, resource: Resource | undefined, nodes: readonly Node[]): Instance {
  return {
    id,
    resource,
    primaries: [],
    dependents: [],
    needs: [],
    neededBy: [],
    formerlyNeededBy: [],
    formerlyNeeded: [],
    records: nodes.map(() => undefined),
    sightings: [],
    copies: [],
    strays: [],
    home: undefined,
    veto: undefined,
    hold: undefined,
    pinnedBy: undefined,
    unseen: false,
    scores: new Scores(nodes),
    ownTotals: [],
    tied: [],
    choice: undefined,
    node: undefined,
    role: "Stopped",
    starts: false,
    stopCause: undefined,
    barredBy: undefined,
    downCause: undefined,
    obstacle: undefined,
    wait: undefined,
  };
}

/** Turns the relations between primitives into relations between their instances. */
function relate(blueprint: Blueprint, instanceOf: (id: string) => Instance): Pick<Cluster, "sequences" | "rivalries"> {
  for (const { dependent, primary, score, origin } of blueprint.colocations) {
    const colocation = { dependent: instanceOf(dependent), primary: instanceOf(primary), score, origin };
    colocation.dependent.primaries.push(colocation);
    colocation.primary.dependents.push(colocation);
  }
  for (const { first, then, lasting, origin } of blueprint.needs) {
    const need = { first: instanceOf(first), then: instanceOf(then), lasting, origin };
    need.then.needs.push(need);
    need.first.neededBy.push(need);
  }
  return {
    sequences: blueprint.sequences.map((sequence) => ({
      ...sequence,
      firsts: sequence.firsts.map(instanceOf),
      thens: sequence.thens.map(instanceOf),
    })),
    rivalries: blueprint.rivalries.map(([one, other]) => [one.map(instanceOf), other.map(instanceOf)]),
  };
}

/** Nearly all records are like this, and no later stage has to look at them. */
function isQuiet(record: InstanceStatus, resource: Resource | undefined): boolean {
  const { role, pending, failures, failed, agent } = record;
  return role === "Stopped" && pending.length === 0 && failures.length === 0 && !failed && agent === resource?.agent;
}

function sight(configuration: Configuration, instance: Instance, node: Node, record: InstanceStatus): Sighting {
  const ignored = record.failed !== undefined && responseTo(configuration, instance, record.failed) === "ignore";
  const failed = ignored ? undefined : record.failed;
  const countsAsStopped = ignored && record.failed.action === "stop";
  const running = isActive(record) && !countsAsStopped;
  return {
    node,
    record,
    active: running || failed !== undefined || record.pending.includes("start"),
    stopping: record.pending.lastIndexOf("stop") > record.pending.lastIndexOf("start"),
    failed,
    outdated: differenceOf(record, instance.resource),
    forgiven: false,
  };
}

function differenceOf(record: InstanceStatus, resource: Resource | undefined): Sighting["outdated"] {
  if (!resource) return undefined;
  if (record.agent !== resource.agent) return "agent-changed";
  // What a pending start was given is not on record yet.
  if (!record.parameters || record.pending.includes("start")) return undefined;
  const recorded = Object.entries(record.parameters);
  const same =
    recorded.length === Object.keys(resource.parameters).length &&
    recorded.every(([name, value]) => Object.hasOwn(resource.parameters, name) && resource.parameters[name] === value);
  return same ? undefined : "parameters-changed";
}
