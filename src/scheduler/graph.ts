// Steps and the order between them. Rules add edges freely; `resolve.ts` makes a plan of whatever results.
import type { Obstacle, Wait } from "./causes.ts";
import type { Action } from "./plan.ts";
import type { Instance } from "./state.ts";

/**
 * - `mandatory`: if the earlier step can never run, nor can the later one.
 * - `optional`: holds if both run, and gives way in a loop.
 * - `precaution`: like `optional`, but gives way first.
 */
export type Strength = "mandatory" | "optional" | "precaution";

/** An action, or a point that only passes order on. Most points come to nothing, so a step is a mere number. */
export type Step = number;

export interface Edge {
  readonly vertex: Vertex;
  readonly strength: Strength;
}

/** A step that is an action, or comes after one. */
export interface Vertex {
  readonly index: number;
  readonly step: Step;
  readonly action: Omit<Action, "id" | "after">;
  readonly instance: Instance | undefined;
  after: Edge[];
  obstacle: Obstacle | undefined;
  /** What to tell those that wait for it, where the action does not say enough. */
  wait: Wait | undefined;
}

const POINT = { action: "point" } as const;
const NONE = -1;

export class Graph {
  private readonly vertices: Vertex[] = [];
  /** By step. */
  private readonly vertexOf: (Vertex | undefined)[] = [];
  /** The edges that leave each step, as a linked list: by step, its latest edge; by edge, the one before. */
  private readonly latestEdge: number[] = [];
  private readonly previousEdge: number[] = [];
  private readonly targets: Step[] = [];
  private readonly strengths: Strength[] = [];

  point(): Step {
    this.vertexOf.push(undefined);
    return this.latestEdge.push(NONE) - 1;
  }

  add(action: Vertex["action"], instance?: Instance, wait?: Wait): Step {
    const step = this.point();
    this.vertex(step, action, instance).wait = wait;
    return step;
  }

  order(first: Step, then: Step, strength: Strength = "mandatory"): void {
    this.previousEdge.push(this.latestEdge[first] ?? NONE);
    this.strengths.push(strength);
    this.latestEdge[first] = this.targets.push(then) - 1;
  }

  /** The step can never run. */
  block(step: Step, obstacle: Obstacle): void {
    this.vertex(step).obstacle ??= obstacle;
  }

  /** Ends the building. */
  finish(): Vertex[] {
    for (const vertex of this.vertices) {
      for (let edge = this.latestEdge[vertex.step] ?? NONE; edge !== NONE; edge = this.previousEdge[edge] ?? NONE) {
        this.vertex(this.targets[edge] ?? NONE).after.push({ vertex, strength: this.strengths[edge] ?? "mandatory" });
      }
    }
    return this.vertices;
  }

  private vertex(step: Step, action: Vertex["action"] = POINT, instance?: Instance): Vertex {
    let vertex = this.vertexOf[step];
    if (vertex) return vertex;
    vertex = { index: this.vertices.length, step, action, instance, after: [], obstacle: undefined, wait: undefined };
    this.vertices.push(vertex);
    this.vertexOf[step] = vertex;
    return vertex;
  }
}

export function isPoint(vertex: Vertex): boolean {
  return vertex.action === POINT;
}

/** Gives each key a point of its own, made when it is first asked for. */
export function pointsFor(graph: Graph): (key: unknown) => Step {
  const points = new Map<unknown, Step>();
  return (key) => {
    let point = points.get(key);
    if (point === undefined) points.set(key, (point = graph.point()));
    return point;
  };
}

/**
 * The actions and what they wait for, by strongly connected component, each component after all that it waits for (Tarjan's algorithm).
 * A component of several vertices is a loop.
 */
export function componentsOf(vertices: readonly Vertex[]): Vertex[][] {
  const DONE = vertices.length + 1;
  const components: Vertex[][] = [];
  /** The earliest visit that a vertex can reach; 0 before its own visit, and DONE once it is in a component. */
  const reach = new Int32Array(vertices.length);
  const reachOf = (vertex: Vertex): number => reach[vertex.index] ?? 0;
  const open: Vertex[] = [];
  const path: { vertex: Vertex; visit: number; nextEdge: number; openBefore: number }[] = [];
  let visits = 0;
  const enter = (vertex: Vertex): void => {
    reach[vertex.index] = ++visits;
    path.push({ vertex, visit: visits, nextEdge: 0, openBefore: open.length });
    open.push(vertex);
  };

  for (const root of vertices) {
    if (!isPoint(root) && reachOf(root) === 0) enter(root);
    for (let frame = path.at(-1); frame; frame = path.at(-1)) {
      const { vertex } = frame;
      const earlier = vertex.after[frame.nextEdge]?.vertex;
      if (earlier && reachOf(earlier) === 0) {
        enter(earlier);
      } else if (earlier) {
        reach[vertex.index] = Math.min(reachOf(vertex), reachOf(earlier));
        frame.nextEdge++;
      } else {
        path.pop();
        if (reachOf(vertex) < frame.visit) continue;
        const component = open.splice(frame.openBefore);
        for (const member of component) reach[member.index] = DONE;
        components.push(component);
      }
    }
  }
  return components;
}
