// `shutdown-lock`: what ran on a node that shut down cleanly waits for that node, and is not recovered elsewhere.
import { type Cluster, type Instance, type Node, isAnonymous, recheckBy } from "./state.ts";

export function applyShutdownLocks(cluster: Cluster): void {
  const { settings, instances, nodes, now } = cluster;
  if (!settings.shutdownLock) return;
  const lockable = new Map(instances.filter(isLockable).map((instance) => [instance.lane, instance]));
  for (const instance of lockable.values()) {
    const node = instance.copies.length === 1 ? instance.home : undefined;
    if (node?.status.leaving) lock(instance, node, undefined);
  }
  for (const node of nodes) {
    for (const { resource, since } of node.status.locks ?? []) {
      const instance = lockable.get(resource);
      const until = settings.shutdownLockLimitMs > 0 ? since + settings.shutdownLockLimitMs : undefined;
      if (!instance || instance.copies.length > 0 || (until !== undefined && until <= now)) continue;
      lock(instance, node, until);
      recheckBy(cluster, until);
    }
  }
}

/** The cluster needs its fence devices. An anonymous replica is only ever the one of its node. */
function isLockable(instance: Instance): boolean {
  return instance.resource?.primitive.agent.class !== "stonith" && !isAnonymous(instance);
}

function lock({ scores }: Instance, node: Node, until: number | undefined): void {
  scores.banAllBut([node], { kind: "shutdown-lock", node: node.name, ...(until !== undefined && { until }) });
}
