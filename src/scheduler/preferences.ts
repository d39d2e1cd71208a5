// What each instance thinks of each node, before other resources have a say.
import { resourceSettings } from "../cib/settings.ts";
import { applyCordons } from "./cordons.ts";
import { bansAfterFailures } from "./failures.ts";
import { healthOf } from "./health.ts";
import { type Admissions, addToResource, applyLocations } from "./locations.ts";
import { applyShutdownLocks } from "./locks.ts";
import { isSource } from "./migration.ts";
import { type Cluster, isAnonymous } from "./state.ts";
import { servesVolume } from "./volumes/rigs.ts";

const RULES: readonly ((cluster: Cluster, admissions: Admissions) => void)[] = [
  banClosedNodes,
  applyCordons,
  stayOnPendingNodes,
  reserveMigrationTargets,
  applyShutdownLocks,
  applyLocations,
  applyHealth,
  banUnadmittedNodes,
  applyStickiness,
  banAfterFailures,
];

export function scoreNodes(cluster: Cluster): void {
  const admissions: Admissions = new Map();
  for (const rule of RULES) rule(cluster, admissions);
  for (const instance of cluster.instances) instance.ownTotals = instance.scores.totals.slice();
}

function banClosedNodes({ nodes, instances, clones }: Cluster): void {
  for (const node of nodes) {
    if (!node.closure) continue;
    const keepsWhatItHas = node.closure.kind === "pending" || node.closure.kind === "node-maintenance";
    for (const { scores, copies } of instances) {
      if (!keepsWhatItHas || !copies.some((copy) => copy.node === node)) scores.ban(node, node.closure);
    }
    for (const { scores } of clones) scores.ban(node, node.closure);
  }
}

/** A pending node cannot be told to give anything up. */
function stayOnPendingNodes({ instances }: Cluster): void {
  for (const { scores, home, copies } of instances) {
    if (home?.status.state === "pending" && copies.length > 0)
      scores.banAllBut([home], { kind: "awaits-node", node: home.name });
  }
}

/** A node runs one replica of an anonymous clone, and one that was sent there may arrive even if it is no longer wanted. */
function reserveMigrationTargets({ instances, nodes, instancesOf }: Cluster): void {
  for (const instance of instances) {
    const { replica, sightings, records } = instance;
    if (!replica || !isAnonymous(instance)) continue;
    const sent = sightings.find(isSource)?.record.migration;
    const target = sent && nodes.find(({ name }) => name === sent.target);
    if (!target || records[target.index]?.awaits !== sent.source) continue;
    const { id: clone, settings } = replica.clone;
    for (const other of instancesOf(clone)) {
      if (other.replica !== replica && other.home !== target)
        other.scores.ban(target, { kind: "clone-node-max", clone, limit: settings.cloneNodeMax });
    }
  }
}

function applyHealth(cluster: Cluster, admissions: Admissions): void {
  const { configuration, settings, nodes } = cluster;
  const health = healthOf(settings, nodes);
  if (health.length === 0) return;
  const all = health.flatMap(({ contributions }) => contributions);
  const favourable = health.flatMap(({ total, contributions }) => (total > 0 ? contributions : []));
  for (const resource of configuration.resources) {
    if (servesVolume(cluster, resource.id)) continue;
    const { allowUnhealthyNodes } = resourceSettings(configuration, resource, []);
    addToResource(cluster, resource.id, allowUnhealthyNodes ? favourable : all, admissions);
  }
}

/** In an opt-in cluster, a node is banned unless some location mentions it. */
function banUnadmittedNodes(cluster: Cluster, admissions: Admissions): void {
  const { settings, instances, clones } = cluster;
  if (settings.symmetric) return;
  for (const { id, scores } of [...instances, ...clones]) {
    if (servesVolume(cluster, id)) continue;
    scores.banAllBut([...(admissions.get(scores) ?? [])], { kind: "not-opted-in" });
  }
}

function applyStickiness({ instances }: Cluster): void {
  for (const { resource, scores, home } of instances) {
    if (resource && home) scores.add(home, resource.settings.stickiness, { kind: "stickiness" });
  }
}

/** The replicas of an anonymous clone are all alike, so a node that fails one of them is banned for all. */
function banAfterFailures(cluster: Cluster): void {
  for (const instance of cluster.instances) {
    for (const { node, source } of bansAfterFailures(cluster, instance)) {
      const clone = isAnonymous(instance) ? instance.replica?.clone : undefined;
      for (const { scores } of clone ? [clone, ...cluster.instancesOf(clone.id)] : [instance]) scores.ban(node, source);
    }
  }
}
