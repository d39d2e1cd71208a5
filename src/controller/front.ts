// Walks over a plan's graph.
import type { Action } from "../scheduler/plan.ts";

/** The actions that wait for nothing but ordering points. */
export function frontOf(actions: readonly Action[]): Action[] {
  const followers = followersOf(actions);
  const waitsFor = new Map(actions.map(({ id, after }) => [id, after.length]));
  const reached = actions.filter(({ after }) => after.length === 0);
  for (const { id, action } of reached) {
    if (action !== "point") continue;
    for (const follower of followers.get(id) ?? []) {
      const left = (waitsFor.get(follower.id) ?? 0) - 1;
      waitsFor.set(follower.id, left);
      if (left === 0) reached.push(follower);
    }
  }
  return reached.filter(({ action }) => action !== "point");
}

/** For each action that is one of `roots` or comes after one, the first such root. */
export function rootsOf(actions: readonly Action[], roots: readonly Action[]): Map<Action, Action> {
  const followers = followersOf(actions);
  const rootOf = new Map(roots.map((root) => [root, root]));
  for (const [action, root] of rootOf) {
    for (const follower of followers.get(action.id) ?? []) {
      if (!rootOf.has(follower)) rootOf.set(follower, root);
    }
  }
  return rootOf;
}

function followersOf(actions: readonly Action[]): Map<number, Action[]> {
  const followers = new Map<number, Action[]>(actions.map(({ id }) => [id, []]));
  for (const action of actions) {
    for (const id of action.after) followers.get(id)?.push(action);
  }
  return followers;
}
