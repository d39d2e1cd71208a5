import { isSame } from "./is-same.ts";
import type { ClusterStatus, InstanceStatus, NodeStatus } from "./status.ts";

/** Whether the scheduler would see no difference. Each report is read anew, so equal parts are seldom one object. */
export function isSameStatus(a: ClusterStatus, b: ClusterStatus): boolean {
  return (
    a.quorum === b.quorum &&
    isSame(a.tickets, b.tickets) &&
    isSame(a.formerDependencies, b.formerDependencies) &&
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
    isSame(a.locks, b.locks) &&
    isSame(a.eviction, b.eviction) &&
    isSame(a.machine, b.machine) &&
    isSame(a.attributes, b.attributes) &&
    isSameList(a.instances, b.instances, isSameInstance)
  );
}

function isSameInstance(a: InstanceStatus, b: InstanceStatus): boolean {
  if (a === b) return true;
  return (
    a.resource === b.resource &&
    a.agent === b.agent &&
    a.role === b.role &&
    isSame(a.parameters, b.parameters) &&
    isSame(a.reloadable, b.reloadable) &&
    a.cloned === b.cloned &&
    isSame(a.migration, b.migration) &&
    a.awaits === b.awaits &&
    isSame(a.failed, b.failed) &&
    isSameList(a.failures, b.failures, isSame) &&
    isSameList(a.pending, b.pending, Object.is)
  );
}

function isSameList<T>(a: readonly T[], b: readonly T[], matches: (a: T, b: T) => boolean): boolean {
  return a === b || (a.length === b.length && a.every((item, i) => matches(item, b[i] as T)));
}
