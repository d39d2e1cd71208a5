// The points in an instance's progress, or a group's or a clone's, that other actions can be ordered against.
import assert from "node:assert";
import type { OrderedAction } from "../cib/configuration.ts";
import type { LaneAction } from "../cib/status.ts";
import type { Graph, Step } from "./graph.ts";
import { type Unit, isPromotable } from "./relations.ts";
import { mayBePromoted } from "./roles.ts";
import type { Instance, Node } from "./state.ts";

/** A live migration has two phases of its own: it reaches its target, and then vacates its source. */
export type Verb = OrderedAction | "migrate" | "vacate";

/**
 * The actions of one kind, if there are any: `begin → open → actions → done → end`. Order passes from `begin` to `end`
 * even if there are none, so a chain of constraints holds across a link that has nothing to do. Through `open` and
 * `done` it reaches only the actions themselves.
 */
export interface Phase {
  readonly begin: Step;
  readonly open: Step;
  readonly done: Step;
  readonly end: Step;
}

export type Phases = Record<Verb, Phase | undefined>;

export interface Act {
  /** `inquire` stands for whatever makes its state on the node certain. */
  readonly verb: Verb | "inquire";
  readonly node: Node;
  readonly step: Step;
  /** This plan does not order it: it is in flight, or a fence stands in for it. */
  readonly given: boolean;
}

export interface Track extends Phases {
  readonly instance: Instance;
  /** All that was already ordered has ended. */
  readonly idle: Step;
  /** Its state is certain on every node. The replicas of an anonymous clone share this point. */
  readonly known: Step;
  /** It is known, and its records are tidy, even those that had to wait for a stop. Shared likewise. */
  readonly usable: Step;
  start: Phase;
  stop: Phase;
  readonly acts: Act[];
}

export interface Work {
  readonly graph: Graph;
  readonly tracks: ReadonlyMap<Instance, Track>;
  readonly wholes: Map<Unit, Phases>;
}

const VERBS: readonly Verb[] = ["start", "stop", "promote", "demote", "migrate", "vacate"];

function barePhase(graph: Graph): Phase {
  return { begin: graph.point(), open: graph.point(), done: graph.point(), end: graph.point() };
}

function newPhase(graph: Graph): Phase {
  const phase = barePhase(graph);
  graph.order(phase.begin, phase.open);
  graph.order(phase.done, phase.end);
  graph.order(phase.begin, phase.end, "precaution");
  return phase;
}

export function newWork(graph: Graph, instances: readonly Instance[]): Work {
  const siblings = new Map<string, Track>();
  const tracks = new Map<Instance, Track>();
  for (const instance of instances) {
    const sibling = instance.replica && siblings.get(instance.lane);
    const hasRoles = isPromotable(instance) || instance.sightings.some(mayBePromoted);
    const track: Track = {
      instance,
      idle: graph.point(),
      known: sibling?.known ?? graph.point(),
      usable: sibling?.usable ?? graph.point(),
      start: newPhase(graph),
      stop: newPhase(graph),
      promote: hasRoles ? newPhase(graph) : undefined,
      demote: hasRoles ? newPhase(graph) : undefined,
      migrate: undefined,
      vacate: undefined,
      acts: [],
    };
    tracks.set(instance, track);
    if (instance.replica) siblings.set(instance.lane, track);
    if (!sibling) graph.order(track.known, track.usable);
  }
  return { graph, tracks, wholes: new Map() };
}

export function trackOf({ tracks }: Work, instance: Instance): Track {
  const track = tracks.get(instance);
  assert(track, "every instance has a track");
  return track;
}

/** The phases of all the instances of a unit together. Ask only once all actions are created. */
export function phasesOf(work: Work, unit: Unit): Phases {
  const [first] = unit.instances;
  if (first && unit.instances.length === 1) return trackOf(work, first);
  let whole = work.wholes.get(unit);
  if (!whole) work.wholes.set(unit, (whole = combine(work, unit.instances)));
  return whole;
}

export function combine(work: Work, instances: readonly Instance[]): Phases {
  const { graph } = work;
  const whole: Phases = {
    start: undefined,
    stop: undefined,
    promote: undefined,
    demote: undefined,
    migrate: undefined,
    vacate: undefined,
  };
  for (const instance of instances) {
    const track = trackOf(work, instance);
    for (const verb of VERBS) {
      const part = track[verb];
      if (!part) continue;
      const phase = (whole[verb] ??= barePhase(graph));
      graph.order(phase.begin, part.begin);
      graph.order(phase.open, part.open);
      graph.order(part.done, phase.done);
      graph.order(part.end, phase.end);
    }
  }
  return whole;
}

export function describeAction({ lane, replica }: Instance, action: LaneAction, node: Node): Described {
  if (!replica) return { action, resource: lane, node: node.name };
  return { action, resource: lane, node: node.name, replica: { clone: replica.clone.id, number: replica.number } };
}

type Described = Parameters<Graph["add"]>[0];

/** No new action overtakes anything that is pending on the instance, on any node. */
export function newAction({ graph }: Work, track: Track, action: LaneAction, node: Node, peer?: Node): Step {
  const described = describeAction(track.instance, action, node);
  const step = graph.add(peer ? { ...described, peer: peer.name } : described, track.instance);
  graph.order(track.idle, step);
  return step;
}

/** Makes a step one of the actions of a phase. */
export function enter({ graph }: Work, track: Track, act: Act): void {
  track.acts.push(act);
  if (act.verb === "inquire") {
    graph.order(act.step, track.known);
    return;
  }
  const phase = (track[act.verb] ??= newPhase(graph));
  if (!act.given) graph.order(phase.open, act.step);
  graph.order(act.step, phase.done);
}
