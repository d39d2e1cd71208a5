// A `migrate_to` can make a resource run on a node that has run no agent. So the target is warned first, and from
// then on reports the resource as unknown. Should the source and the controller be lost, that keeps it to one owner.
import { type InstanceStatus, mayRun, type NodeStatus } from "../cib/status.ts";

/** The nodes as the scheduler is to see them. */
export function withMigrationsJoined(nodes: readonly NodeStatus[]): readonly NodeStatus[] {
  const isInvolved = ({ awaits, migration }: InstanceStatus): boolean => (awaits ?? migration) !== undefined;
  return nodes.map((node) => {
    if (!node.instances.some(isInvolved)) return node;
    return { ...node, instances: node.instances.map((instance) => joined(instance, node.name, nodes)) };
  });
}

function joined(instance: InstanceStatus, node: string, nodes: readonly NodeStatus[]): InstanceStatus {
  const { resource, awaits, migration, role, pending } = instance;
  // While the source still has it, its record tells how far the migration has come. After that, only a probe can.
  if (awaits !== undefined && role === "Unknown") {
    const source = recordOn(nodes, awaits, resource);
    const isBroken = source?.failed?.action === "migrate_to" && source.migration?.target === node;
    if (isBroken) return { ...instance, role: "Started", migration: source.migration };
    return source && mayRun(source) ? { ...instance, role: "Stopped" } : instance;
  }
  const isOver =
    migration?.target === node &&
    !pending.includes("migrate_from") &&
    recordOn(nodes, migration.source, resource)?.migration?.target !== node;
  return isOver ? { ...instance, migration: undefined } : instance;
}

/** The warnings for which no migration has come. */
export function idleWarnings(nodes: readonly NodeStatus[]): { resource: string; node: string }[] {
  const online = nodes.filter(({ state }) => state === "online");
  return online.flatMap(({ name, instances }) =>
    instances
      .filter(({ resource, awaits, role, pending }) => {
        if (awaits === undefined || role !== "Stopped" || pending.length > 0) return false;
        const source = recordOn(online, awaits, resource);
        return source !== undefined && source.migration?.target !== name;
      })
      .map(({ resource }) => ({ resource, node: name })),
  );
}

/** What may run on its target by now, though no record there says so. */
export function unseenArrivals(nodes: readonly NodeStatus[]): { resource: string; node: string }[] {
  const arrivals = [];
  for (const { name, instances } of nodes) {
    for (const { resource, awaits, role } of instances) {
      if (awaits === undefined) continue;
      const isSent = recordOn(nodes, awaits, resource)?.migration?.target === name;
      if (role === "Unknown" || (role === "Stopped" && isSent)) arrivals.push({ resource, node: name });
    }
  }
  return arrivals;
}

export function recordOn(nodes: readonly NodeStatus[], node: string, lane: string): InstanceStatus | undefined {
  return nodes.find(({ name }) => name === node)?.instances.find(({ resource }) => resource === lane);
}
