// A live migration leaves one half of its history on each node. Only both together say whether it can go on.
import { type Failure, type InstanceStatus, isActive, type NodeStatus } from "../../cib/status.ts";

/** When a node last ran an operation for a resource that may migrate; 0 if that is not on record. */
export type LastActed = (node: string, lane: string) => number;

export function withBrokenMigrations(nodes: readonly NodeStatus[], lastActed: LastActed): readonly NodeStatus[] {
  const revised = new Map(nodes.map((node) => [node.name, node]));
  const revise = (name: string, record: InstanceStatus): void => {
    const node = revised.get(name);
    const others = node?.instances.filter(({ resource }) => resource !== record.resource) ?? [];
    if (node) revised.set(name, { ...node, instances: [...others, record] });
  };
  for (const { name, instances } of nodes) {
    for (const source of instances) {
      const { resource, agent, migration, failed } = source;
      const target = migration?.source === name && isActive(source) ? revised.get(migration.target) : undefined;
      const arrival = target?.instances.find((record) => record.resource === resource);
      if (target?.state !== "online" || (arrival && isActive(arrival))) continue;

      const isArrivalNewer = lastActed(target.name, resource) >= lastActed(name, resource);
      const refusal = isArrivalNewer ? arrival?.failures.find(({ action }) => action === "migrate_from") : undefined;
      if (refusal) {
        // The target has failed and been cleared, so what the source still holds is of no use.
        revise(name, { ...source, migration: undefined, failed: failed ?? uncounted(refusal) });
      } else if (failed?.action === "migrate_to" && !(arrival && isArrivalNewer)) {
        // It may have got there all the same.
        const record = { resource, agent, failures: [], pending: [], ...arrival };
        revise(target.name, { ...record, role: "Started", failed: uncounted(failed) });
      }
    }
  }
  return [...revised.values()];
}

function uncounted(failure: Failure): Failure {
  return { ...failure, count: 0 };
}
