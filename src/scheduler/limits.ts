// What is settled before any score is counted: what may not be touched, and what may not run.
import { isProbe } from "./failures.ts";
import { blueprintOf } from "./blueprint.ts";
import type { Hold, PromotionBar, Veto } from "./reasons.ts";
import {
  type Cluster,
  type Instance,
  type Node,
  type Sighting,
  isAnonymous,
  isInMaintenance,
  isMigrating,
} from "./state.ts";

export function holdUnmanaged(cluster: Cluster): void {
  for (const instance of cluster.instances) instance.hold = holdOf(cluster, instance);
}

function holdOf({ settings }: Cluster, { resource, sightings }: Instance): Hold | undefined {
  if (settings.maintenance) return { kind: "cluster-maintenance" };
  const node = sightings.find((sighting) => sighting.active && sighting.node.maintenance)?.node;
  if (node) return { kind: "node-maintenance", node: node.name };
  if (!resource) return settings.stopRemoved ? undefined : { kind: "left-running" };
  if (resource.settings.maintenance) return { kind: "maintenance" };
  return resource.settings.managed ? undefined : { kind: "unmanaged" };
}

export function findCopies({ instances, nodes }: Cluster): void {
  const isSuspect = ({ failed }: Sighting): boolean => failed !== undefined && isProbe(failed);
  for (const instance of instances) {
    const active = instance.sightings.filter((sighting) => sighting.active && !sighting.node.fence);
    const certain = active.filter((sighting) => !isSuspect(sighting));
    instance.copies = certain.length > 0 ? certain : active;
    instance.strays = certain.length > 0 ? active.filter(isSuspect) : [];
    instance.home = homeOf(instance);
    instance.unseen =
      active.length === 0 &&
      isInMaintenance(instance) &&
      nodes.some(({ index, status, fence }) => status.state !== "offline" && !fence && !instance.records[index]);
  }
}

/** What is migrating already belongs to its target, so that it does not turn back for the sake of stickiness. */
function homeOf(instance: Instance): Node | undefined {
  const { copies } = instance;
  if (!isMigrating(instance)) return copies.length === 1 ? copies[0]?.node : undefined;
  return copies.find(({ node }) => copies.some(({ record }) => record.migration?.target === node.name))?.node;
}

/** What is down in the middle of a restart or a move still has its old node as its home, and so is placed as it was. */
export function recallHomes(
  { instances, nodes, instancesOf }: Cluster,
  formerHomes: ReadonlyMap<string, string>,
): void {
  const isDown = ({ home, copies }: Instance): boolean => !home && copies.length === 0;
  for (const instance of formerHomes.size > 0 ? instances : []) {
    const name = formerHomes.get(instance.id);
    if (name === undefined) continue;
    // Anonymous replicas are numbered afresh in each pass, so any that is down will do.
    const alike = isAnonymous(instance) ? instancesOf(instance.lane) : [instance];
    const heir = alike.some(({ home }) => home?.name === name) ? undefined : alike.find(isDown);
    if (heir) heir.home = nodes.find((node) => node.name === name);
  }
}

/** The default, `stop_start`, needs no rule here: it is one more cause to restart. */
export function respondToMultipleActive(cluster: Cluster): void {
  for (const instance of cluster.instances) {
    if (instance.copies.length < 2 || isMigrating(instance)) continue;
    const nodes = instance.copies.map(({ node }) => node.name);
    const policy = instance.resource?.settings.multipleActive;
    if (policy === "block") {
      const { group } = instance;
      const blocked = group?.settings.multipleActive === "block" ? group.members : [instance];
      for (const each of blocked) each.hold ??= { kind: "blocked-for-running-twice", nodes };
    }
    if (policy === "stop_only") instance.veto ??= { kind: "stopped-for-running-twice", nodes };
    if (policy === "stop_unexpected") keepOneCopy(cluster, instance);
  }
}

/** Keeps a healthy copy, if possible beside the resources that it must run with. */
function keepOneCopy({ configuration, instancesOf }: Cluster, instance: Instance): void {
  const companions = (blueprintOf(configuration).companions.get(instance.id) ?? []).flatMap(instancesOf);
  const theirNodes = new Set(companions.flatMap(({ copies }) => (copies.length === 1 ? [copies[0]?.node] : [])));
  const healthy = instance.copies.filter(({ failed, stopping, outdated }) => !failed && !stopping && !outdated);
  const kept = healthy.find(({ node }) => theirNodes.has(node)) ?? healthy[0];
  if (!kept) return;
  instance.strays = [...instance.strays, ...instance.copies.filter((copy) => copy !== kept)];
  instance.copies = [kept];
  instance.home = kept.node;
}

export function vetoUnwanted(cluster: Cluster): void {
  for (const instance of cluster.instances) {
    instance.veto = vetoOf(cluster, instance) ?? instance.veto;
    instance.promotionVeto = promotionVetoOf(cluster, instance) ?? instance.promotionVeto;
  }
}

function vetoOf(cluster: Cluster, instance: Instance): Veto | undefined {
  const { resource, replica } = instance;
  if (!resource) return { kind: "removed" };
  if (resource.settings.targetRole === "Stopped") return { kind: "target-role" };
  if (cluster.settings.stopAll) return { kind: "stop-all" };
  if (replica && replica.number >= replica.clone.size) {
    return { kind: "clone-max", clone: replica.clone.id, limit: replica.clone.size };
  }
  return lacksQuorum(cluster, instance) && !outlastsQuorum(cluster, instance) ? { kind: "no-quorum" } : undefined;
}

function lacksQuorum({ settings, quorum }: Cluster, { resource }: Instance): boolean {
  return !quorum && settings.noQuorumPolicy !== "ignore" && resource?.settings.requires !== "nothing";
}

/** `freeze` keeps all that runs, and `demote` the replicas of promotable clones. */
function outlastsQuorum({ settings: { noQuorumPolicy } }: Cluster, { copies, replica }: Instance): boolean {
  if (copies.length === 0) return false;
  return noQuorumPolicy === "freeze" || (noQuorumPolicy === "demote" && replica?.clone.settings.promotable === true);
}

function promotionVetoOf(cluster: Cluster, instance: Instance): PromotionBar | undefined {
  if (instance.resource?.settings.targetRole === "Unpromoted") return { kind: "target-role-unpromoted" };
  if (!lacksQuorum(cluster, instance)) return undefined;
  const isPromoted = instance.copies.some(({ record }) => record.role === "Promoted");
  return isPromoted && cluster.settings.noQuorumPolicy === "freeze" ? undefined : { kind: "demoted-without-quorum" };
}
