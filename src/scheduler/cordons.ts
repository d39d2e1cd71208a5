// A cordoned node keeps what it has and takes nothing new. A drain then evicts what it has, a little at a time.
import { isProbe } from "./failures.ts";
import { migrationUnderWay } from "./migration.ts";
import type { Clone, Cluster, Instance, Node, Replica } from "./state.ts";
import { servesVolume } from "./volumes/rigs.ts";

/** The cordoned nodes on which each clone is promoted, or is to be again after a restart, by the clone's id. */
export type Incumbents = ReadonlyMap<string, readonly string[]>;

/** The parts of a volume follow its consumers, and a chore may have no other node. */
export function applyCordons(cluster: Cluster): void {
  for (const node of cluster.nodes) {
    const { cordon } = node;
    if (!cordon) continue;
    const eviction = { kind: "evicted", node: node.name } as const;
    const locked = new Set(node.status.locks?.map(({ resource }) => resource));
    const residents = cluster.instances.filter((each) => locked.has(each.lane) || livesOn(cluster, each, node));
    // A group has its node as a whole, so a member that is down may join the others.
    const settled = new Set(residents.map(householdOf));
    for (const instance of cluster.instances) {
      if (servesVolume(cluster, instance.id)) continue;
      if (isEvictedFrom(instance, node)) instance.scores.ban(node, eviction);
      if (!settled.has(householdOf(instance))) instance.scores.ban(node, cordon);
    }
    for (const { replicas, scores } of cluster.clones) {
      if (replicas[0]?.members.some((member) => isEvictedFrom(member, node))) scores.ban(node, eviction);
      if (!replicas.some((replica) => settled.has(replica))) scores.ban(node, cordon);
    }
  }
}

/** A failed probe shows no more than that it might be there, as is usual on a machine that is being worked on. */
function livesOn(cluster: Cluster, instance: Instance, node: Node): boolean {
  const { home, copies } = instance;
  const copy = copies.find((each) => each.node === node);
  if (copy?.failed && isProbe(copy.failed)) return false;
  return home === node || copy !== undefined || migrationUnderWay(cluster, instance)?.target === node;
}

function householdOf(instance: Instance): object {
  const { replica, group } = instance;
  return replica ?? (group?.settings.collocated ? group : instance);
}

/** A replica leaves as a whole. */
function isEvictedFrom(instance: Instance, { evicted }: Node): boolean {
  const members = instance.replica?.members ?? [instance];
  return members.some(({ resource }) => resource !== undefined && evicted.has(resource.primitive.id));
}

/** The replicas that still run on a node from which they are evicted. */
export function evictedReplicas({ replicas, scores }: Clone): Replica[] {
  if (!scores.nodes.some(({ evicted }) => evicted.size > 0)) return [];
  return replicas.filter(({ members }) =>
    members.some((member) => member.copies.some(({ node }) => isEvictedFrom(member, node))),
  );
}

/** Between the demotion and the promotion of a restart, the status no longer shows who had the role. */
export function recallIncumbents({ clones }: Cluster, incumbents: Incumbents | undefined): void {
  for (const clone of clones) clone.incumbents = incumbents?.get(clone.id) ?? [];
}

export function incumbentsOf({ clones, nodes }: Cluster): Incumbents {
  const cordonedHostsOf = ({ replicas }: Clone): string[] =>
    replicas.flatMap(({ members: [lead] }) => (lead?.promoted && lead.node?.cordon ? lead.node.name : []));
  return new Map(nodes.some(({ cordon }) => cordon) ? clones.map((clone) => [clone.id, cordonedHostsOf(clone)]) : []);
}
