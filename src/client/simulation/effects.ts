// What a plan leaves behind if every action in it succeeds.
import type { Configuration } from "../../cib/configuration.ts";
import { agentName, type NestedPrimitive, primitiveIdOf, primitivesOf } from "../../cib/resources.ts";
import { memoise } from "../../cib/memoise.ts";
import { clusterSettings, onFailOf } from "../../cib/settings.ts";
import { type ClusterStatus, type InstanceStatus, isActive, type NodeStatus } from "../../cib/status.ts";
import type { Action } from "../../scheduler/plan.ts";

const primitivesById = memoise(
  (configuration: Configuration): ReadonlyMap<string, NestedPrimitive> =>
    new Map(primitivesOf(configuration).map((nested) => [nested.primitive.id, nested])),
);

export function primitiveOfLane(configuration: Configuration, lane: string): NestedPrimitive | undefined {
  return primitivesById(configuration).get(primitiveIdOf(lane));
}

/** Each action comes after all that it waits for. Those that may run at once stay together. */
export function inRunningOrder<Step extends Pick<Action, "id" | "after">>(actions: readonly Step[]): Step[] {
  const entries = new Map(actions.map((step) => [step.id, { step, waits: step.after.length, next: [] as number[] }]));
  for (const { id, after } of actions) for (const earlier of after) entries.get(earlier)?.next.push(id);
  const ordered = [...entries.values()].filter(({ waits }) => waits === 0);
  for (const { next } of ordered) {
    for (const id of next) {
      const entry = entries.get(id);
      if (entry && --entry.waits === 0) ordered.push(entry);
    }
  }
  return ordered.map(({ step }) => step);
}

/** A probe finds nothing new, and no agent sets an attribute. What is started has the configuration's parameters. */
export function carryOut(
  configuration: Configuration,
  status: ClusterStatus,
  actions: readonly Action[],
  now: number,
): ClusterStatus {
  const byNode = new Map<string | undefined, Action[]>(status.nodes.map(({ name }) => [name, []]));
  for (const action of inRunningOrder(actions)) byNode.get(action.node)?.push(action);
  const nodes = clusterSettings(configuration).shutdownLock
    ? status.nodes.map((node) => withLocks(node, now))
    : status.nodes;
  return { ...status, nodes: nodes.map((node) => afterAll(configuration, node, byNode.get(node.name) ?? [])) };
}

/** Once a node that shuts down has stopped its resources, only its locks show what it ran. */
function withLocks(node: NodeStatus, now: number): NodeStatus {
  if (!node.leaving || node.state !== "online" || node.locks?.length) return node;
  return { ...node, locks: node.instances.filter(isActive).map(({ resource }) => ({ resource, since: now })) };
}

export function poweredOff({ name, fenceable, locks, machine }: NodeStatus): NodeStatus {
  const lasting = { name, fenceable, ...(locks && { locks }), ...(machine && { machine }) };
  return { ...lasting, state: "offline", leaving: false, attributes: {}, instances: [] };
}

function afterAll(configuration: Configuration, node: NodeStatus, actions: readonly Action[]): NodeStatus {
  if (actions.length === 0) return node;
  if (actions.some(({ action }) => action === "fence" || action === "shutdown")) return poweredOff(node);
  const records = new Map(node.instances.map((record) => [record.resource, record]));
  for (const action of actions) {
    const { resource } = action;
    if (resource === undefined) continue;
    const record = records.get(resource) ?? blankRecord(configuration, resource);
    if (action.action === "delete") records.delete(resource);
    else records.set(resource, { ...after(configuration, record, action), pending: withoutFirst(record, action) });
  }
  const unfenced = actions.some(({ action }) => action === "unfence");
  return { ...node, instances: [...records.values()], ...(unfenced && { unfenced }) };
}

export function blankRecord(configuration: Configuration, lane: string): InstanceStatus {
  const agent = primitiveOfLane(configuration, lane)?.primitive.agent;
  return { resource: lane, agent: agent ? agentName(agent) : "", role: "Unknown", failures: [], pending: [] };
}

function withoutFirst({ pending }: InstanceStatus, { action }: Action): InstanceStatus["pending"] {
  const index = pending.findIndex((name) => name === action);
  return index === -1 ? pending : pending.toSpliced(index, 1);
}

function after(configuration: Configuration, record: InstanceStatus, step: Action): InstanceStatus {
  const { action, node = "", peer = "" } = step;
  const found = record.role === "Unknown" ? "Stopped" : record.role;
  const fresh = (): InstanceStatus => {
    const blank = blankRecord(configuration, record.resource);
    return { ...blank, agent: blank.agent || record.agent, failures: record.failures };
  };
  switch (action) {
    case "probe":
      return found === "Stopped" ? { ...fresh(), role: found } : record;
    case "cleanup":
    case "refresh":
      return { ...(found === "Stopped" ? fresh() : record), role: found, failed: undefined, failures: [] };
    case "start":
      return { ...fresh(), role: "Started" };
    case "stop":
      return { ...record, role: "Stopped", failed: undefined, migration: undefined };
    case "promote":
      return { ...record, role: "Promoted" };
    case "demote":
      return { ...record, role: "Started", failed: isCuredByDemote(configuration, record) ? undefined : record.failed };
    case "migrate_to":
      return { ...record, migration: { source: node, target: peer } };
    case "migrate_from":
      return { ...fresh(), role: "Started", migration: { source: peer, target: node } };
    case "reload":
      return { ...record, parameters: undefined };
    default:
      return record;
  }
}

function isCuredByDemote(configuration: Configuration, { resource, failed }: InstanceStatus): boolean {
  const primitive = primitiveOfLane(configuration, resource)?.primitive;
  if (!primitive || !failed) return false;
  return onFailOf(configuration, primitive, failed.action, failed.intervalMs) === "demote";
}
