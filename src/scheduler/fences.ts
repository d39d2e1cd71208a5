// What is done to whole nodes: fences, unfencing and shutdowns.
import { compareNames } from "../cib/name-order.ts";
import type { ResourceSettings } from "../cib/settings.ts";
import type { Graph, Step } from "./graph.ts";
import { type Cluster, type Instance, type Node, takesOrders } from "./state.ts";
import type { Work } from "./tracks.ts";

export interface NodeActions {
  readonly fences: ReadonlyMap<Node, Step>;
  readonly unfencings: ReadonlyMap<Node, Step>;
}

export function createNodeActions(cluster: Cluster, { graph }: Work): NodeActions {
  return { fences: createFences(cluster, graph), unfencings: createUnfencings(cluster, graph) };
}

/** The leader's own fence comes last, as it ends the plan. Without `concurrent-fencing` the others go by name. */
function createFences({ nodes, settings, quorum }: Cluster, graph: Graph): Map<Node, Step> {
  const fences = new Map<Node, Step>();
  const isLast = ({ status }: Node): number => Number(status.leads ?? false);
  const condemned = nodes.filter(({ fence }) => fence);
  for (const node of condemned.sort((a, b) => isLast(a) - isLast(b) || compareNames(a.name, b.name))) {
    const { fence, name, status } = node;
    const why =
      fence && "resource" in fence
        ? ({ cause: "failure", causedBy: fence.resource } as const)
        : ({ cause: "lost" } as const);
    const step = graph.add({ action: "fence", node: name, ...why }, undefined, fence);
    // A partition without quorum may fence its own members, but no others.
    if (!quorum && settings.noQuorumPolicy !== "ignore" && status.state === "lost")
      graph.block(step, { kind: "no-quorum-to-fence", node: name });
    if (status.leads || !settings.concurrentFencing)
      for (const earlier of fences.values()) graph.order(earlier, step, "optional");
    fences.set(node, step);
  }
  return fences;
}

function createUnfencings({ nodes, instances, settings }: Cluster, graph: Graph): Map<Node, Step> {
  const unfencings = new Map<Node, Step>();
  if (!settings.fencingEnabled || !instances.some(involvesUnfencing)) return unfencings;
  for (const node of nodes) {
    if (!takesOrders(node) || node.status.unfenced) continue;
    const { name } = node;
    unfencings.set(node, graph.add({ action: "unfence", node: name }, undefined, { kind: "unfencing", node: name }));
  }
  return unfencings;
}

function involvesUnfencing({ resource }: Instance): boolean {
  return resource?.settings.requires === "unfencing" || resource?.settings.provides === "unfencing";
}

/** With fencing on, what requires less than fencing is taken to have ended with a lost node, fenced or not. */
export function outlivesLoss({ settings }: Cluster, { resource, group }: Instance): boolean {
  return (
    !settings.fencingEnabled || requiresFencing(resource?.settings) || (!!group && requiresFencing(group.settings))
  );
}

function requiresFencing(settings: ResourceSettings | undefined): boolean {
  return settings?.requires !== "nothing" && settings?.requires !== "quorum";
}

/**
 * `requires=fencing`: nothing starts or is promoted while a node that is not accounted for is yet to be fenced.
 * `requires=unfencing`: nor on a node that is yet to be unfenced.
 */
export function orderRequirements(cluster: Cluster, work: Work, { fences, unfencings }: NodeActions): void {
  if (!cluster.settings.fencingEnabled || fences.size + unfencings.size === 0) return;
  const { graph } = work;
  const allFenced = graph.point();
  for (const [{ status }, fence] of fences) if (!status.accountedFor) graph.order(fence, allFenced);
  for (const { instance, acts } of work.tracks.values()) {
    if (!requiresFencing(instance.resource?.settings)) continue;
    for (const { verb, node, step, given } of acts) {
      if (given || (verb !== "start" && verb !== "promote" && verb !== "migrate")) continue;
      graph.order(allFenced, step);
      const unfencing = unfencingFor(instance, node, unfencings);
      if (unfencing !== undefined) graph.order(unfencing, step);
    }
  }
}

export function unfencingFor({ resource }: Instance, node: Node, all: NodeActions["unfencings"]): Step | undefined {
  return resource?.settings.requires === "unfencing" ? all.get(node) : undefined;
}

/** A node that asks to leave does so once all that is to stop there has. The leader waits for the others. */
export function createShutdowns({ nodes }: Cluster, { graph, tracks }: Work, { fences }: NodeActions): void {
  const leaving = nodes.filter((node) => node.status.leaving && takesOrders(node));
  if (leaving.length === 0) return;
  const shutdowns = new Map(leaving.map((node) => [node, graph.add({ action: "shutdown", node: node.name })]));
  for (const { instance, acts } of tracks.values()) {
    for (const { verb, node, step } of acts) {
      const shutdown = shutdowns.get(node);
      if (shutdown !== undefined && (verb === "stop" || verb === "vacate")) graph.order(step, shutdown);
    }
    if (instance.hold?.kind !== "blocked" && !instance.pinnedBy) continue;
    for (const { node } of instance.copies) {
      const shutdown = shutdowns.get(node);
      if (shutdown !== undefined) graph.block(shutdown, { kind: "stops-after", other: instance.id });
    }
  }
  for (const [node, last] of shutdowns) {
    if (!node.status.leads) continue;
    for (const step of [...shutdowns.values(), ...fences.values()])
      if (step !== last) graph.order(step, last, "optional");
  }
}
