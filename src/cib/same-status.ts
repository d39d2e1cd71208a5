import type { ClusterStatus, InstanceStatus, NodeStatus } from "./status.ts";

/** Quick rather than thorough: it may call equal things different, but never the reverse. */
export function isSameStatus(a: ClusterStatus, b: ClusterStatus): boolean {
  return (
    a.quorum === b.quorum &&
    a.tickets === b.tickets &&
    a.formerDependencies === b.formerDependencies &&
    isSameList(a.nodes, b.nodes, isSameNode)
  );
}

function isSameNode(a: NodeStatus, b: NodeStatus): boolean {
  return (
    a.name === b.name &&
    a.state === b.state &&
    a.leaving === b.leaving &&
    a.accountedFor === b.accountedFor &&
    a.fenceable === b.fenceable &&
    a.leads === b.leads &&
    a.unfenced === b.unfenced &&
    a.locks === b.locks &&
    isSameEviction(a.eviction, b.eviction) &&
    a.machine?.cores === b.machine?.cores &&
    a.machine?.memoryBytes === b.machine?.memoryBytes &&
    a.attributes === b.attributes &&
    isSameList(a.instances, b.instances, isSameInstance)
  );
}

function isSameEviction(a: NodeStatus["eviction"], b: NodeStatus["eviction"]): boolean {
  return a && b ? a.graceMs === b.graceMs && isSameList(a.resources, b.resources, Object.is) : a === b;
}

function isSameInstance(a: InstanceStatus, b: InstanceStatus): boolean {
  return (
    a.resource === b.resource &&
    a.agent === b.agent &&
    a.role === b.role &&
    a.parameters === b.parameters &&
    a.reloadable === b.reloadable &&
    a.cloned === b.cloned &&
    a.migration === b.migration &&
    a.awaits === b.awaits &&
    a.failed === b.failed &&
    isSameList(a.failures, b.failures, Object.is) &&
    isSameList(a.pending, b.pending, Object.is)
  );
}

function isSameList<T>(a: readonly T[], b: readonly T[], isSame: (a: T, b: T) => boolean): boolean {
  return a === b || (a.length === b.length && a.every((item, i) => isSame(item, b[i] as T)));
}
