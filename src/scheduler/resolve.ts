// The last stage: break loops, leave out what can never run, and number the rest.
import type { Wait } from "./causes.ts";
import { type Edge, type Graph, type Vertex, componentsOf, isPoint } from "./graph.ts";
import type { Action } from "./plan.ts";

/** The weakest edges of a loop give way. What remains of it can never run. */
export function sortWithoutLoops(graph: Graph): Vertex[] {
  const vertices = graph.finish();
  let components = componentsOf(vertices);
  for (const weakest of ["precaution", "optional"]) {
    if (!components.some(isLoop)) break;
    for (const loop of components.filter(isLoop)) {
      const members = new Set(loop);
      for (const vertex of loop)
        vertex.after = vertex.after.filter((edge) => edge.strength !== weakest || !members.has(edge.vertex));
    }
    components = componentsOf(vertices);
  }
  const sorted: Vertex[] = [];
  for (const component of components) {
    const looped = isLoop(component);
    for (const vertex of component) {
      if (looped) vertex.obstacle = { kind: "ordering-loop" };
      sorted.push(vertex);
    }
  }
  return sorted;
}

function isLoop(component: readonly Vertex[]): boolean {
  return component.length > 1 || component.some((vertex) => vertex.after.some((edge) => edge.vertex === vertex));
}

export function resolve(sorted: readonly Vertex[]): Action[] {
  const possible = leaveOutImpossible(sorted);
  const wanted = dropIdlePoints(possible);
  noteWaits(wanted);
  return numberActions(wanted);
}

function leaveOutImpossible(sorted: readonly Vertex[]): Vertex[] {
  for (const vertex of sorted) {
    for (const { vertex: earlier, strength } of vertex.after) {
      if (strength === "mandatory") vertex.obstacle ??= earlier.obstacle;
    }
    if (vertex.instance) vertex.instance.obstacle ??= vertex.obstacle;
  }
  return sorted.filter(({ obstacle }) => !obstacle);
}

/** Keeps a point only if it stands between two actions. */
function dropIdlePoints(sorted: readonly Vertex[]): Vertex[] {
  const isLive = ({ vertex }: Edge): boolean => !vertex.obstacle && (!isPoint(vertex) || vertex.after.length > 0);
  for (const vertex of sorted) {
    if (!vertex.after.every(isLive)) vertex.after = vertex.after.filter(isLive);
  }
  const awaited = new Set<Vertex>();
  const wanted: Vertex[] = [];
  for (const vertex of sorted.toReversed()) {
    if (isPoint(vertex) && !awaited.has(vertex)) continue;
    for (const edge of vertex.after) awaited.add(edge.vertex);
    wanted.push(vertex);
  }
  return wanted.reverse();
}

/** Tells each instance what its actions wait for in the end. A node that is in doubt matters more than an action. */
function noteWaits(sorted: readonly Vertex[]): void {
  const graver = (wait: Wait | undefined, other: Wait | undefined): Wait | undefined =>
    !wait || (wait.kind === "action" && other && other.kind !== "action") ? other : wait;
  for (const vertex of sorted) {
    const { action, resource, node } = vertex.action;
    for (const edge of vertex.after) vertex.wait = graver(vertex.wait, edge.vertex.wait);
    if (resource !== undefined && node !== undefined) vertex.wait ??= { kind: "action", action, resource, node };
    if (vertex.instance) vertex.instance.wait = graver(vertex.instance.wait, vertex.wait);
  }
}

/** A point that waits for a single action is replaced by that action. */
function numberActions(sorted: readonly Vertex[]): Action[] {
  const actions: Action[] = [];
  const ids = new Map<Vertex, number>();
  for (const vertex of sorted) {
    const all = vertex.after.map((edge) => ids.get(edge.vertex) ?? 0);
    const after = all.length > 1 ? [...new Set(all)] : all;
    const [only] = after;
    if (isPoint(vertex) && after.length === 1 && only !== undefined) ids.set(vertex, only);
    else ids.set(vertex, actions.push(Object.assign({ id: actions.length + 1, after }, vertex.action)));
  }
  return actions;
}
