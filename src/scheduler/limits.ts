// What is settled before any score is counted: what may not be touched, and what may not run.
import { isProbe } from "./failures.ts";
import type { Hold, Veto } from "./reasons.ts";
import { type Cluster, type Instance, type Sighting, isInMaintenance } from "./state.ts";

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

/** Finds where each instance runs. One that is down in the middle of a restart still has its old node as its home. */
export function findCopies({ instances, nodes }: Cluster, restarts: ReadonlyMap<string, string>): void {
  const isSuspect = ({ failed }: Sighting): boolean => failed !== undefined && isProbe(failed);
  for (const instance of instances) {
    const active = instance.sightings.filter((sighting) => sighting.active && !sighting.node.fence);
    const certain = active.filter((sighting) => !isSuspect(sighting));
    instance.copies = certain.length > 0 ? certain : active;
    instance.strays = certain.length > 0 ? active.filter(isSuspect) : [];

    const restartsOn = restarts.get(instance.id);
    if (instance.copies.length === 1) instance.home = instance.copies[0]?.node;
    else if (active.length === 0 && restartsOn !== undefined)
      instance.home = nodes.find(({ name }) => name === restartsOn);

    instance.unseen =
      active.length === 0 &&
      isInMaintenance(instance) &&
      nodes.some(({ index, status, fence }) => status.state !== "offline" && !fence && !instance.records[index]);
  }
}

/** The default, `stop_start`, needs no rule here: it is one more cause to restart. */
export function respondToMultipleActive({ instances }: Cluster): void {
  for (const instance of instances) {
    if (instance.copies.length < 2) continue;
    const nodes = instance.copies.map(({ node }) => node.name);
    const policy = instance.resource?.settings.multipleActive;
    if (policy === "block") instance.hold ??= { kind: "blocked-for-running-twice", nodes };
    if (policy === "stop_only") instance.veto ??= { kind: "stopped-for-running-twice", nodes };
    if (policy === "stop_unexpected") keepOneCopy(instance);
  }
}

/** Keeps a healthy copy, if possible beside the resources that it must run with. */
function keepOneCopy(instance: Instance): void {
  const companions = [
    ...instance.primaries.filter(({ score }) => score > 0).map(({ primary }) => primary),
    ...instance.dependents.filter(({ score }) => score > 0).map(({ dependent }) => dependent),
  ];
  const theirNodes = new Set(companions.flatMap(({ copies }) => (copies.length === 1 ? [copies[0]?.node] : [])));
  const healthy = instance.copies.filter(({ failed, stopping, outdated }) => !failed && !stopping && !outdated);
  const kept = healthy.find(({ node }) => theirNodes.has(node)) ?? healthy[0];
  if (!kept) return;
  instance.strays = [...instance.strays, ...instance.copies.filter((copy) => copy !== kept)];
  instance.copies = [kept];
  instance.home = kept.node;
}

export function vetoUnwanted(cluster: Cluster): void {
  for (const instance of cluster.instances) instance.veto = vetoOf(cluster, instance) ?? instance.veto;
}

function vetoOf({ settings, quorum }: Cluster, { resource, copies }: Instance): Veto | undefined {
  if (!resource) return { kind: "removed" };
  if (resource.settings.targetRole === "Stopped") return { kind: "target-role" };
  if (settings.stopAll) return { kind: "stop-all" };
  if (quorum || settings.noQuorumPolicy === "ignore") return undefined;
  return settings.noQuorumPolicy === "freeze" && copies.length > 0 ? undefined : { kind: "no-quorum" };
}

/** What has to stop after an instance that cannot stop stays where it is. */
export function pinPrerequisites({ instances }: Cluster): void {
  const workList = instances.filter(({ hold, copies }) => hold !== undefined && copies.length > 0);
  for (const instance of workList) {
    const needed = instance.needs.filter(({ lasting }) => lasting).map(({ first }) => first);
    // A removed resource that is left running on purpose has no claim on anything.
    const stuck = instance.hold === undefined || instance.hold.kind === "blocked";
    for (const first of stuck ? [...needed, ...instance.formerlyNeeded] : needed) {
      if (first.hold || first.pinnedBy || first.copies.length === 0) continue;
      first.pinnedBy = instance;
      workList.push(first);
    }
  }
}
