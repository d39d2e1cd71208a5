// What the instances of a clone with `notify=true` are told of. A live controller does the telling through its herald.
import { memoise } from "../cib/memoise.ts";
import { isActive } from "../cib/status.ts";
import type { Action } from "./plan.ts";
import type { Schedule } from "./schedule.ts";
import { type Clone, type Node, isInMaintenance, takesOrders } from "./state.ts";

/** In the order in which a clone goes through them. */
export const PHASES = ["demote", "stop", "start", "promote"] as const;
export type Phase = (typeof PHASES)[number];

/** One instance of a clone, on one node. */
export interface Place {
  readonly lane: string;
  readonly node: string;
  readonly number: number;
}

export interface Copy extends Place {
  readonly promoted: boolean;
  /** It can be notified. */
  readonly listens: boolean;
  /** It ends with its node's fence. */
  readonly doomed: boolean;
}

/** A change that the other instances are told of. */
export interface Deed extends Place {
  readonly phase: Phase;
}

export interface Audience {
  readonly clone: Clone;
  readonly copies: Copy[];
  /** Planned or in flight. */
  readonly deeds: (Deed & { readonly action: Action })[];
}

/** By the clone's id. */
export const audiencesOf = memoise(({ instances, actions }: Schedule): ReadonlyMap<string, Audience> => {
  const audiences = new Map<string, Audience>();
  const unreachable = new Set<string>();
  for (const instance of instances.values()) {
    if (!instance.replica?.clone.settings.notify) continue;
    const { clone, number } = instance.replica;
    const audience = audiences.get(clone.id) ?? { clone, copies: [], deeds: [] };
    audiences.set(clone.id, audience);
    const mayRunAgent = (node: Node): boolean => takesOrders(node) && !node.maintenance && !isInMaintenance(instance);
    for (const { node, record } of instance.sightings) {
      if (!takesOrders(node)) unreachable.add(node.name);
      if (!isActive(record)) continue;
      const [promoted, listens, doomed] = [record.role === "Promoted", mayRunAgent(node), !!node.fence];
      audience.copies.push({ lane: instance.lane, node: node.name, number, promoted, listens, doomed });
    }
  }
  for (const action of audiences.size > 0 ? actions : []) {
    const { resource: lane, node, replica } = action;
    const phase = PHASES.find((each) => each === action.action);
    if (!phase || !replica || lane === undefined || node === undefined || unreachable.has(node)) continue;
    audiences.get(replica.clone)?.deeds.push({ phase, lane, node, number: replica.number, action });
  }
  return audiences;
});

/** What the end of its node does to a copy. */
export function impliedDeeds({ lane, node, number, promoted }: Copy): Deed[] {
  const phases: Phase[] = promoted ? ["demote", "stop"] : ["stop"];
  return phases.map((phase) => ({ phase, lane, node, number }));
}

interface Vertex {
  readonly action: Omit<Action, "id" | "after">;
  readonly earlier: Set<Vertex>;
  readonly later: Set<Vertex>;
}

/** The plan's actions, with the notifications around each phase of each clone. They are numbered anew. */
export function withNotifications(schedule: Schedule): readonly Action[] {
  const audiences = audiencesOf(schedule);
  if (audiences.size === 0) return schedule.actions;
  const vertices = new Map(schedule.actions.map((action) => [action.id, newVertex(action)]));
  const verticesOf = (ids: readonly number[]): Vertex[] => ids.flatMap((id) => vertices.get(id) ?? []);
  for (const { id, after } of schedule.actions) link(verticesOf(after), verticesOf([id]));
  const fences = schedule.actions.filter(({ action }) => action === "fence");

  const all = [...vertices.values()];
  for (const { clone, copies, deeds } of audiences.values()) {
    const implied = copies.filter(({ doomed }) => doomed).flatMap(impliedDeeds);
    let listeners: readonly Place[] = copies.filter(({ listens }) => listens);
    let previous: Vertex[] = [];
    for (const phase of PHASES) {
      const own = deeds.filter((deed) => deed.phase === phase);
      const ending = fences.filter(({ node }) => implied.some((deed) => deed.phase === phase && deed.node === node));
      if (own.length + ending.length === 0) continue;
      const notices = (type: "pre" | "post"): Vertex[] =>
        listeners.map(({ lane: resource, node, number }) => {
          const replica = { clone: clone.id, number };
          return newVertex({ action: "notify", resource, node, replica, notification: { type, operation: phase } });
        });
      const fresh = verticesOf(own.filter(({ action }) => !action.inFlight).map(({ action }) => action.id));
      const pre = fresh.length + ending.length > 0 ? notices("pre") : [];
      listeners = listenersAfter(phase, own, listeners);
      const post = notices("post");
      const acts = verticesOf(own.map(({ action }) => action.id));
      surround({ acts, fresh, fences: verticesOf(ending.map(({ id }) => id)), previous, pre, post });
      all.push(...pre, ...post);
      previous = [...acts, ...pre, ...post];
    }
  }
  return numbered(all);
}

function listenersAfter(phase: Phase, deeds: readonly Deed[], listeners: readonly Place[]): readonly Place[] {
  if (phase !== "start" && phase !== "stop") return listeners;
  const others = listeners.filter(({ lane, node }) => !deeds.some((deed) => deed.lane === lane && deed.node === node));
  return phase === "start" ? [...others, ...deeds] : others;
}

/** Of one phase. `fresh` are those of its `acts` that are not in flight; `previous` is the clone's phase before. */
type Round = Readonly<Record<"acts" | "fresh" | "fences" | "previous" | "pre" | "post", readonly Vertex[]>>;

/** It leaves out any order that would close a loop. */
function surround({ acts, fresh, fences, previous, pre, post }: Round): void {
  const downstream = reach(acts, "later");
  const isUpstream = (vertex: Vertex): boolean => !downstream.has(vertex);
  const first = fresh.find(({ earlier }) => [...earlier].every(isUpstream));
  link([...previous, ...(first?.earlier ?? fences)].filter(isUpstream), pre);
  link(pre, fresh);
  link([...acts, ...fences, ...pre, ...previous.filter(isUpstream)], post);

  const unfinished = reach(post, "earlier");
  const inside = [...downstream].filter((vertex) => unfinished.has(vertex));
  const followers = inside.flatMap(({ later }) => [...later].filter((vertex) => !unfinished.has(vertex)));
  link(post, followers);
}

function newVertex(action: Vertex["action"]): Vertex {
  return { action, earlier: new Set(), later: new Set() };
}

function link(firsts: readonly Vertex[], thens: readonly Vertex[]): void {
  for (const first of firsts) {
    for (const then of thens) {
      first.later.add(then);
      then.earlier.add(first);
    }
  }
}

/** These, and all that comes before them or after them. */
function reach(from: readonly Vertex[], direction: "earlier" | "later"): Set<Vertex> {
  const reached = new Set(from);
  for (const vertex of reached) for (const next of vertex[direction]) reached.add(next);
  return reached;
}

function numbered(vertices: readonly Vertex[]): Action[] {
  const waitsFor = new Map(vertices.map((vertex) => [vertex, vertex.earlier.size]));
  const sorted = vertices.filter(({ earlier }) => earlier.size === 0);
  for (const vertex of sorted) {
    for (const next of vertex.later) {
      const left = (waitsFor.get(next) ?? 0) - 1;
      waitsFor.set(next, left);
      if (left === 0) sorted.push(next);
    }
  }
  const ids = new Map(sorted.map((vertex, index) => [vertex, index + 1]));
  return sorted.map(({ action, earlier }, index) => ({
    ...action,
    id: index + 1,
    after: [...earlier].flatMap((vertex) => ids.get(vertex) ?? []),
  }));
}
