// The last stage: break loops, leave out what can never run, and number the rest.
import { type Edge, type Graph, type Step, componentsOf, isPoint } from "./graph.ts";
import type { Action } from "./plan.ts";
import type { Wait } from "./reasons.ts";

export function resolve(graph: Graph): Action[] {
  if (graph.steps.every(isPoint)) return [];
  const sorted = sortWithoutLoops(graph.steps);
  const possible = leaveOutImpossible(sorted);
  const wanted = dropIdlePoints(possible);
  noteWaits(wanted);
  return numberSteps(wanted);
}

/** The weakest edges of a loop give way. What remains of it can never run. */
function sortWithoutLoops(steps: readonly Step[]): Step[] {
  let components = componentsOf(steps);
  for (const weakest of ["precaution", "optional"]) {
    if (!components.some(isLoop)) break;
    for (const loop of components.filter(isLoop)) {
      const members = new Set(loop);
      for (const step of loop)
        step.after = step.after.filter((edge) => edge.strength !== weakest || !members.has(edge.step));
    }
    components = componentsOf(steps);
  }
  const sorted: Step[] = [];
  for (const component of components) {
    const looped = isLoop(component);
    for (const step of component) {
      if (looped) step.obstacle = { kind: "ordering-loop" };
      sorted.push(step);
    }
  }
  return sorted;
}

function isLoop(component: readonly Step[]): boolean {
  return component.length > 1 || component.some((step) => step.after.some((edge) => edge.step === step));
}

function leaveOutImpossible(sorted: readonly Step[]): Step[] {
  for (const step of sorted) {
    for (const { step: earlier, strength } of step.after) {
      if (strength === "mandatory") step.obstacle ??= earlier.obstacle;
    }
    if (step.instance) step.instance.obstacle ??= step.obstacle;
  }
  return sorted.filter(({ obstacle }) => !obstacle);
}

/** Keeps a point only if it stands between two actions. */
function dropIdlePoints(sorted: readonly Step[]): Step[] {
  const isLive = ({ step }: Edge): boolean => !step.obstacle && (!isPoint(step) || step.after.length > 0);
  for (const step of sorted) {
    if (!step.after.every(isLive)) step.after = step.after.filter(isLive);
  }
  const awaited = new Set<Step>();
  const wanted: Step[] = [];
  for (const step of sorted.toReversed()) {
    if (isPoint(step) && !awaited.has(step)) continue;
    for (const edge of step.after) awaited.add(edge.step);
    wanted.push(step);
  }
  return wanted.reverse();
}

/** Tells each instance what its actions wait for in the end. A node that is in doubt matters more than an action. */
function noteWaits(sorted: readonly Step[]): void {
  const graver = (wait: Wait | undefined, other: Wait | undefined): Wait | undefined =>
    !wait || (wait.kind === "action" && other && other.kind !== "action") ? other : wait;
  for (const step of sorted) {
    const { action, resource, node } = step.action;
    for (const edge of step.after) step.wait = graver(step.wait, edge.step.wait);
    if (resource !== undefined && node !== undefined) step.wait ??= { kind: "action", action, resource, node };
    if (step.instance) step.instance.wait = graver(step.instance.wait, step.wait);
  }
}

/** A point that waits for a single step is replaced by that step. */
function numberSteps(sorted: readonly Step[]): Action[] {
  const actions: Action[] = [];
  const ids = new Map<Step, number>();
  for (const step of sorted) {
    const all = step.after.map((edge) => ids.get(edge.step) ?? 0);
    const after = all.length > 1 ? [...new Set(all)] : all;
    const [only] = after;
    if (isPoint(step) && after.length === 1 && only !== undefined) ids.set(step, only);
    else ids.set(step, actions.push(Object.assign({ id: actions.length + 1, after }, step.action)));
  }
  return actions;
}
