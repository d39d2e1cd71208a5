// Steps and the order between them. Rules add edges freely; `resolve.ts` makes a plan of whatever results.
import type { Action } from "./plan.ts";
import type { Obstacle, Wait } from "./reasons.ts";
import type { Instance } from "./state.ts";

/**
 * - `mandatory`: if the earlier step can never run, nor can the later one.
 * - `optional`: holds if both run, and gives way in a loop.
 * - `precaution`: like `optional`, but gives way first.
 */
export type Strength = "mandatory" | "optional" | "precaution";

export interface Edge {
  readonly step: Step;
  readonly strength: Strength;
}

export interface Step {
  readonly index: number;
  readonly action: Omit<Action, "id" | "after">;
  readonly instance: Instance | undefined;
  after: Edge[];
  obstacle: Obstacle | undefined;
  /** What to tell those that wait for it, where the action does not say enough. */
  wait: Wait | undefined;
}

const POINT = { action: "point" } as const;

export class Graph {
  readonly steps: Step[] = [];

  add(action: Step["action"], instance?: Instance): Step {
    const step: Step = { index: this.steps.length, action, instance, after: [], obstacle: undefined, wait: undefined };
    this.steps.push(step);
    return step;
  }

  point(): Step {
    return this.add(POINT);
  }
}

export function isPoint(step: Step): boolean {
  return step.action === POINT;
}

export function order(first: Step, then: Step, strength: Strength = "mandatory"): void {
  then.after.push({ step: first, strength });
}

/**
 * The actions and what they wait for, by strongly connected component, each component after all that it waits for (Tarjan's algorithm).
 * A component of several steps is a loop.
 */
export function componentsOf(steps: readonly Step[]): Step[][] {
  const DONE = steps.length + 1;
  const components: Step[][] = [];
  /** The earliest visit that a step can reach; 0 before its own visit, and DONE once it is in a component. */
  const reach = steps.map(() => 0);
  const reachOf = (step: Step): number => reach[step.index] ?? 0;
  const open: Step[] = [];
  const path: { step: Step; visit: number; nextEdge: number; openBefore: number }[] = [];
  let visits = 0;
  const enter = (step: Step): void => {
    reach[step.index] = ++visits;
    path.push({ step, visit: visits, nextEdge: 0, openBefore: open.length });
    open.push(step);
  };

  for (const root of steps) {
    if (!isPoint(root) && reachOf(root) === 0) enter(root);
    for (let frame = path.at(-1); frame; frame = path.at(-1)) {
      const { step } = frame;
      const earlier = step.after[frame.nextEdge]?.step;
      if (earlier && reachOf(earlier) === 0) {
        enter(earlier);
      } else if (earlier) {
        reach[step.index] = Math.min(reachOf(step), reachOf(earlier));
        frame.nextEdge++;
      } else {
        path.pop();
        if (reachOf(step) < frame.visit) continue;
        const component = open.splice(frame.openBefore);
        for (const member of component) reach[member.index] = DONE;
        components.push(component);
      }
    }
  }
  return components;
}
