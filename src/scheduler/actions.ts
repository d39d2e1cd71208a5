// Creates each instance's actions, and orders them among themselves. `ordering.ts` orders them between instances.
import type { LaneAction } from "../cib/status.ts";
import { Graph, type Step, order } from "./graph.ts";
import { type Cluster, type Instance, type Node, type Sighting, isInMaintenance, takesOrders } from "./state.ts";

/** An instance's actions, and the points in its progress that other actions can wait for. */
export interface Track {
  readonly instance: Instance;
  /** All that was already ordered has ended. */
  readonly idle: Step;
  /** Its state is certain on every node. */
  readonly known: Step;
  /** It has stopped wherever it is to stop. */
  readonly stopped: Step;
  /** It is known, idle, and has started if it is to start. */
  readonly ready: Step;
  /** The actions to be ordered by this plan. */
  readonly stops: Step[];
  readonly starts: Step[];
  /** The stops and the starts, with those in flight and the fences that stand in for a stop. */
  readonly departures: { readonly node: Node; readonly step: Step }[];
  readonly arrivals: Step[];
  /** What makes its state on each node certain. */
  readonly inquiries: { readonly node: Node; readonly step: Step }[];
}

export interface Work {
  readonly graph: Graph;
  readonly tracks: ReadonlyMap<Instance, Track>;
}

interface Context {
  readonly graph: Graph;
  readonly nodes: readonly Node[];
  readonly fences: ReadonlyMap<Node, Step>;
  /** For each agent and node, the point at which the removed resources of that agent have stopped there. */
  readonly vacated: Map<string, Map<Node, Step>>;
}

export function createActions({ instances, nodes }: Cluster): Work {
  const graph = new Graph();
  const context: Context = { graph, nodes, fences: createFences(graph, nodes), vacated: new Map() };
  const tracks = new Map(instances.map((instance) => [instance, newTrack(graph, instance)]));
  for (const track of tracks.values()) {
    for (const sighting of track.instance.sightings) awaitNode(context, track, sighting);
    createStops(context, track);
    createStart(context, track);
    if (!track.instance.resource) noteVacancies(context, track);
  }
  for (const track of tracks.values()) {
    createProbes(context, track);
    for (const sighting of track.instance.sightings) tidyRecord(context, track, sighting);
  }
  return { graph, tracks };
}

function createFences(graph: Graph, nodes: readonly Node[]): Map<Node, Step> {
  const fences = new Map<Node, Step>();
  for (const node of nodes) {
    if (!node.fence) continue;
    const why =
      "resource" in node.fence
        ? ({ cause: "failure", causedBy: node.fence.resource } as const)
        : ({ cause: "lost" } as const);
    const step = graph.add({ action: "fence", node: node.name, ...why });
    step.wait = node.fence;
    fences.set(node, step);
  }
  return fences;
}

function newTrack(graph: Graph, instance: Instance): Track {
  const [idle, known, stopped, ready] = [graph.point(), graph.point(), graph.point(), graph.point()];
  order(idle, ready);
  order(known, ready);
  return { instance, idle, known, stopped, ready, stops: [], starts: [], departures: [], arrivals: [], inquiries: [] };
}

/** No new action overtakes anything that is pending on the instance, on any node. */
function newAction({ graph }: Context, track: Track, action: LaneAction, node: Node): Step {
  const step = graph.add({ action, resource: track.instance.id, node: node.name }, track.instance);
  order(track.idle, step);
  return step;
}

function inquire(track: Track, node: Node, step: Step): void {
  track.inquiries.push({ node, step });
  order(step, track.known);
}

function depart(track: Track, node: Node, step: Step): void {
  track.departures.push({ node, step });
  order(step, track.stopped);
}

/** Waits for what a node was already told to do, for its fence, or for it to take orders. */
function awaitNode(context: Context, track: Track, { node, record, active, outdated }: Sighting): void {
  const fence = context.fences.get(node);
  let previous: Step | undefined;
  for (const action of record.pending) {
    const step = context.graph.add(
      { action, resource: record.resource, node: node.name, inFlight: true },
      track.instance,
    );
    if (previous) order(previous, step);
    previous = step;
    order(fence ?? step, track.idle);
    if (fence) continue;
    if (action === "stop") depart(track, node, step);
    else if (action === "start") track.arrivals.push(step);
    else inquire(track, node, step);
  }
  if (fence) {
    if (active) depart(track, node, fence);
    if (active || record.role === "Unknown" || record.pending.length > 0) inquire(track, node, fence);
  } else if (node.status.state === "pending" && (active || record.role === "Unknown" || outdated === "agent-changed")) {
    awaitReport(context, track, node);
  }
}

/** A pending node takes no orders. Its coming report is shown as a probe in flight, for other actions to wait for. */
function awaitReport({ graph }: Context, track: Track, node: Node): void {
  const step = graph.add(
    { action: "probe", resource: track.instance.id, node: node.name, inFlight: true },
    track.instance,
  );
  step.wait = { kind: "pending", node: node.name };
  inquire(track, node, step);
}

function sightingsToStop({ hold, pinnedBy, stopCause, copies, strays }: Instance): readonly Sighting[] {
  if (hold) return [];
  return stopCause && !pinnedBy ? [...copies, ...strays] : strays;
}

function createStops(context: Context, track: Track): void {
  for (const sighting of sightingsToStop(track.instance)) {
    if (sighting.stopping) continue;
    const stop = newAction(context, track, "stop", sighting.node);
    order(track.known, stop);
    depart(track, sighting.node, stop);
    track.stops.push(stop);
  }
}

/** One owner: a start waits until the instance is known everywhere, and has stopped everywhere. */
function createStart(context: Context, track: Track): void {
  const { starts, node } = track.instance;
  if (!starts || !node) return;
  const start = newAction(context, track, "start", node);
  order(track.known, start);
  order(track.stopped, start);
  order(start, track.ready);
  track.starts.push(start);
  track.arrivals.push(start);
}

function noteVacancies({ graph, vacated }: Context, { instance, departures }: Track): void {
  for (const { node, step } of departures) {
    const agent = instance.records[node.index]?.agent ?? "";
    const points = vacated.get(agent) ?? new Map<Node, Step>();
    const point = points.get(node) ?? graph.point();
    vacated.set(agent, points.set(node, point));
    order(step, point, "optional");
  }
}

function createProbes(context: Context, track: Track): void {
  const { resource, records } = track.instance;
  if (!resource || isInMaintenance(track.instance)) return;
  for (const node of context.nodes) {
    const record = records[node.index];
    if (record && (record.role !== "Unknown" || record.pending.length > 0)) continue;
    // A new resource may be a removed one under another name, which a probe would mistake for its own.
    const vacated = context.vacated.get(resource.agent)?.get(node);
    const fence = context.fences.get(node);
    if (fence) {
      if (vacated !== undefined || node.status.state === "online") inquire(track, node, fence);
    } else if (node.status.state === "pending") {
      if (!record) awaitReport(context, track, node);
    } else if (node.status.state === "online") {
      const probe = newAction(context, track, "probe", node);
      if (vacated) probeAfter(vacated, track, probe);
      else inquire(track, node, probe);
    }
  }
}

/** Stops may wait for the instance to be known, yet this probe waits for stops: if that closes a loop, they go first. */
function probeAfter(vacated: Step, track: Track, probe: Step): void {
  order(vacated, probe);
  order(probe, track.known, "precaution");
  beforeUse(track, probe);
}

function beforeUse(track: Track, step: Step): void {
  for (const start of track.starts) order(step, start);
  order(step, track.ready);
}

const FORGETTING: readonly LaneAction[] = ["cleanup", "refresh", "delete"];

/** Has a node forget a removed resource, a former agent, or failures that no longer count. */
function tidyRecord(context: Context, track: Track, sighting: Sighting): void {
  const { instance } = track;
  const { node, record, active, outdated, forgiven } = sighting;
  if (!takesOrders(node) || record.pending.some((action) => FORGETTING.includes(action))) return;
  if (instance.resource && isInMaintenance(instance)) return;
  // After a failed stop that is ignored, a probe would find it again, and the stop would be tried without end.
  if (record.failed?.action === "stop" && !sighting.failed) return;
  // The record is all that tells how to stop what runs under an old definition.
  const mustStopFirst = active && (!instance.resource || outdated !== undefined);
  if (mustStopFirst && !sightingsToStop(instance).includes(sighting)) return;

  if (!instance.resource || outdated === "agent-changed") {
    const deletion = newAction(context, track, "delete", node);
    order(track.stopped, deletion);
    if (!instance.resource) return;
    const probe = newAction(context, track, "probe", node);
    order(deletion, probe);
    beforeUse(track, probe);
  } else if (forgiven) {
    const cleanup = newAction(context, track, "cleanup", node);
    if (!mustStopFirst) inquire(track, node, cleanup);
    else {
      order(track.stopped, cleanup);
      beforeUse(track, cleanup);
    }
  }
}
