// Without quorum no controller answers. The last overview still says much of what it would.
import type { ClusterStatus, InstanceStatus, NodeStatus } from "../cib/status.ts";
import type { NodeOverview, Overview, ResourceOverview } from "../cluster/overview.ts";

export function lastKnownStatus({ quorum, controller, nodes, resources, tickets }: Overview): ClusterStatus {
  const workers = nodes.filter(({ witness }) => !witness).map((node) => nodeOf(node, resources));
  // Pacemaker elects a DC in every partition, and monitoring checks read the loss of quorum from the line that names it.
  const spokesman = workers.find(({ name, state }) => (quorum ? name === controller : state === "online"));
  const named = workers.map((node) => (node === spokesman ? { ...node, leads: true as const } : node));
  return { quorum, tickets, nodes: named, formerDependencies: [] };
}

function nodeOf({ name, state, transient = {} }: NodeOverview, resources: readonly ResourceOverview[]): NodeStatus {
  return {
    name,
    state: state === "standby" || state === "maintenance" ? "online" : state,
    leaving: false,
    fenceable: false,
    attributes: transient,
    instances: resources.flatMap((resource) => recordsOf(resource, name)),
  };
}

function recordsOf({ id, agent, instances, failures }: ResourceOverview, node: string): InstanceStatus[] {
  const numbers = new Set([...instances, ...failures].filter((item) => item.node === node).map(({ number }) => number));
  return [...numbers].map((number) => {
    const isMeant = (item: { node: string; number?: number }): boolean => item.node === node && item.number === number;
    const { role = "Stopped", failed } = instances.find(isMeant) ?? {};
    const own = failures.filter(isMeant).map((failure) => ({ ...failure, at: Date.parse(failure.at) }));
    return {
      resource: number === undefined ? id : `${id}:${number}`,
      agent,
      role: role === "Unpromoted" ? "Started" : role,
      failed: failed && own.at(-1),
      failures: own,
      pending: [],
    };
  });
}
