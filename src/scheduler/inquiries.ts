// What makes an instance's state certain: the end of what is pending, fences, probes, and the tidying of records.
import type { LaneAction } from "../cib/status.ts";
import { sightingsToStop } from "./actions.ts";
import { type NodeActions, outlivesLoss, unfencingFor } from "./fences.ts";
import type { Step, Vertex } from "./graph.ts";
import { mayBePromoted } from "./roles.ts";
import { type Cluster, type Instance, type Node, type Sighting, isInMaintenance, takesOrders } from "./state.ts";
import { type Act, type Track, type Work, describeAction, enter, newAction } from "./tracks.ts";

interface Context extends NodeActions {
  readonly cluster: Cluster;
  readonly work: Work;
  /** For each agent and node, the point at which the removed resources of that agent have stopped there. */
  readonly vacated: Map<string, Map<Node, Step>>;
}

export function createInquiries(cluster: Cluster, work: Work, { fences, unfencings }: NodeActions): void {
  const context: Context = { cluster, work, fences, unfencings, vacated: new Map() };
  for (const track of work.tracks.values()) {
    for (const sighting of track.instance.sightings) awaitNode(context, track, sighting);
    if (!track.instance.resource) noteVacancies(context, track);
  }
  const probed = new Set<string>();
  for (const track of work.tracks.values()) {
    const { lane, replica, sightings } = track.instance;
    if (!probed.has(lane) && createProbes(context, track) && replica) probed.add(lane);
    for (const sighting of sightings) tidyRecord(context, track, sighting);
  }
}

function given({ work }: Context, track: Track, verb: Act["verb"], node: Node, step: Step): void {
  enter(work, track, { verb, node, step, given: true });
}

const VERB_IN_FLIGHT: Partial<Record<LaneAction, Act["verb"]>> = {
  start: "start",
  stop: "stop",
  promote: "promote",
  demote: "demote",
  migrate_to: "start",
  migrate_from: "start",
  reload: "start",
};

/** Waits for what a node was already told to do, for its fence, or for it to take orders. */
function awaitNode(context: Context, track: Track, sighting: Sighting): void {
  const { node, record, active, outdated } = sighting;
  const { graph } = context.work;
  const fence = context.fences.get(node);
  if (node.status.state === "lost" && !outlivesLoss(context.cluster, track.instance)) return;
  let previous: Step | undefined;
  for (const action of record.pending) {
    const step = graph.add(inFlight(track, action, node), track.instance);
    if (previous !== undefined) graph.order(previous, step);
    previous = step;
    graph.order(fence ?? step, track.idle);
    if (fence === undefined) given(context, track, VERB_IN_FLIGHT[action] ?? "inquire", node, step);
  }
  if (fence !== undefined) {
    if (track.demote && mayBePromoted(sighting)) given(context, track, "demote", node, fence);
    if (active) given(context, track, "stop", node, fence);
    if (active || record.role === "Unknown" || record.pending.length > 0) given(context, track, "inquire", node, fence);
  } else if (node.status.state === "pending" && (active || record.role === "Unknown" || outdated === "agent-changed")) {
    awaitReport(context, track, node);
  }
}

function inFlight({ instance }: Track, action: LaneAction, node: Node): Vertex["action"] {
  return Object.assign(describeAction(instance, action, node), { inFlight: true } as const);
}

/** A pending node takes no orders. Its coming report is shown as a probe in flight, for other actions to wait for. */
function awaitReport(context: Context, track: Track, node: Node): void {
  const probe = inFlight(track, "probe", node);
  const step = context.work.graph.add(probe, track.instance, { kind: "pending", node: node.name });
  given(context, track, "inquire", node, step);
}

function noteVacancies({ work: { graph }, vacated }: Context, { instance, acts }: Track): void {
  for (const { verb, node, step } of acts) {
    if (verb !== "stop") continue;
    const agent = instance.records[node.index]?.agent ?? "";
    const points = vacated.get(agent) ?? new Map<Node, Step>();
    const point = points.get(node) ?? graph.point();
    vacated.set(agent, points.set(node, point));
    graph.order(step, point, "optional");
  }
}

/** What a node would be asked about, but for maintenance. Only a refresh probes these. */
export function lanesInMaintenance(
  { nodes, instances }: { readonly nodes: readonly Node[]; readonly instances: ReadonlyMap<string, Instance> },
  name: string,
): string[] {
  const node = nodes.find((each) => each.name === name);
  return [...instances.values()]
    .filter((instance) => node && instance.resource && isInMaintenance(instance) && instance.discoverable(node))
    .map(({ lane }) => lane);
}

/** False if the instance may not be asked. The replicas of an anonymous clone are asked about only once. */
function createProbes(context: Context, track: Track): boolean {
  const { cluster, work } = context;
  const { instance } = track;
  const { resource, records } = instance;
  if (!resource || isInMaintenance(instance)) return false;
  for (const node of cluster.nodes) {
    const record = records[node.index];
    if (record && (record.role !== "Unknown" || record.pending.length > 0)) continue;
    // Whatever the settings, a node is asked whether a live migration has arrived.
    if (!(cluster.settings.startupProbes && instance.discoverable(node)) && record?.awaits === undefined) continue;
    // A new resource may be a removed one under another name, which a probe would mistake for its own.
    const vacated = context.vacated.get(resource.agent)?.get(node);
    const fence = context.fences.get(node);
    if (fence !== undefined) {
      const mayBeThere = cluster.settings.fencingEnabled && resource.settings.requires !== "nothing";
      if (mayBeThere || vacated !== undefined || node.status.state === "online")
        given(context, track, "inquire", node, fence);
    } else if (node.status.state === "pending") {
      if (!record) awaitReport(context, track, node);
    } else if (node.status.state === "online") {
      const probe = newAction(work, track, "probe", node);
      const unfencing = unfencingFor(instance, node, context.unfencings);
      if (unfencing !== undefined) work.graph.order(unfencing, probe);
      if (vacated === undefined) given(context, track, "inquire", node, probe);
      else probeAfter(context, vacated, track, probe);
    }
  }
  return true;
}

/** Stops may wait for the instance to be known, yet this probe waits for stops: if that closes a loop, they go first. */
function probeAfter(context: Context, vacated: Step, track: Track, probe: Step): void {
  const { graph } = context.work;
  graph.order(vacated, probe);
  graph.order(probe, track.known, "precaution");
  beforeUse(context, track, probe);
}

function beforeUse({ work: { graph } }: Context, { usable, start }: Track, step: Step): void {
  graph.order(step, usable);
  graph.order(step, start.end);
}

const FORGETTING: readonly LaneAction[] = ["cleanup", "refresh", "delete"];

/** Has a node forget a removed resource, a former agent, or failures that no longer count. */
function tidyRecord(context: Context, track: Track, sighting: Sighting): void {
  const { work } = context;
  const { instance } = track;
  const { node, record, active, outdated, forgiven } = sighting;
  if (!takesOrders(node) || record.pending.some((action) => FORGETTING.includes(action))) return;
  if (instance.resource && isInMaintenance(instance)) return;
  // After a failed stop that is ignored, a probe would find it again, and the stop would be tried without end.
  if (record.failed?.action === "stop" && !sighting.failed) return;
  // A node forgets nothing that may yet migrate to it.
  if (record.awaits !== undefined && !active && record.agent !== instance.resource?.agent) return;
  // The record is all that tells how to stop what runs under an old definition.
  const mustStopFirst = active && (!instance.resource || outdated !== undefined);
  if (mustStopFirst && !sightingsToStop(instance).includes(sighting)) return;

  if (!instance.resource || outdated === "agent-changed") {
    const deletion = newAction(work, track, "delete", node);
    work.graph.order(track.stop.done, deletion);
    if (!instance.resource) return;
    const probe = newAction(work, track, "probe", node);
    work.graph.order(deletion, probe);
    beforeUse(context, track, probe);
  } else if (forgiven) {
    const cleanup = newAction(work, track, "cleanup", node);
    if (!mustStopFirst) given(context, track, "inquire", node, cleanup);
    else {
      work.graph.order(track.stop.done, cleanup);
      beforeUse(context, track, cleanup);
    }
  }
}
