// Compares where each instance is with where it goes. `consequences.ts` lets the outcome run down the dependencies.
import type { StopCause } from "./causes.ts";
import { isResumable, isSource, migrationUnderWay, possibleMigration, setSourceAside } from "./migration.ts";
import { recoversByDemotion, settleRole } from "./roles.ts";
import { type Cluster, type Instance, isFixed } from "./state.ts";

export function decideTransitions(cluster: Cluster): void {
  for (const instance of cluster.instances) {
    setSourceAside(instance);
    if (!instance.hold) instance.stopCause = ownStopCause(cluster, instance);
    if (!instance.node) instance.downCause = instance.hold ?? instance.veto ?? { kind: "nowhere" };
    else if (!isFixed(instance)) instance.starts = instance.copies.length === 0 || instance.stopCause !== undefined;
    if (instance.starts && instance.barredBy) {
      instance.downCause = instance.barredBy;
      instance.starts = false;
    }
    instance.migration = possibleMigration(cluster, instance);
    settleRole(instance);
  }
}

/** The causes that hold whatever other resources do come first, as they need not wait for news of those. */
function ownStopCause(cluster: Cluster, instance: Instance): StopCause | undefined {
  const { id, copies, veto, choice, ownTotals } = instance;
  const [copy] = copies;
  if (!copy) return undefined;
  if (veto) return veto;
  const migration = migrationUnderWay(cluster, instance);
  if (copies.length > 1 && !migration) {
    if (!instance.replica && copies.some(({ record }) => record.cloned)) return { kind: "clone-removed" };
    return { kind: "running-twice", nodes: copies.map(({ node }) => node.name) };
  }
  const failing = copies.find((each) => each.failed && !recoversByDemotion(each));
  if (failing?.failed) return { kind: "failed", resource: id, node: failing.node.name, failure: failing.failed };
  if (migration && isResumable(instance, migration)) return { kind: "displaced" };
  // What has been sent away is gone from its source, even if its target is no longer a node of the cluster.
  const sent = copies.find(isSource)?.record.migration;
  if (sent) return { kind: "migration-abandoned", source: sent.source, target: sent.target };
  if (copy.outdated && copy.outdated !== "reloadable") return { kind: copy.outdated };
  if (copy.stopping) return { kind: "stopping" };
  if (choice === copy.node) return undefined;
  return { kind: (ownTotals[copy.node.index] ?? 0) < 0 ? "banned" : "displaced" };
}
