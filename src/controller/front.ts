// Walks over a plan's graph.
import { memoise } from "../cib/memoise.ts";
import type { Action } from "../scheduler/plan.ts";

/** The actions that wait for nothing but ordering points. A node shuts down by itself, so that is one too. */
export const frontOf = memoise((actions: readonly Action[]): readonly Action[] => {
  const followers = followersOf(actions);
  const waitsFor = new Map(actions.map(({ id, after }) => [id, after.length]));
  const reached = actions.filter(({ after }) => after.length === 0);
  for (const { id, action } of reached) {
    if (!isPoint(action)) continue;
    for (const follower of followers.get(id) ?? []) {
      const left = (waitsFor.get(follower.id) ?? 0) - 1;
      waitsFor.set(follower.id, left);
      if (left === 0) reached.push(follower);
    }
  }
  return reached.filter(({ action }) => !isPoint(action));
});

function isPoint(action: Action["action"]): boolean {
  return action === "point" || action === "shutdown";
}

/** For each action that is one of `roots` or comes after one, the first such root. */
export function rootsOf(actions: readonly Action[], roots: readonly Action[]): Map<Action, Action> {
  const rootOf = new Map(roots.map((root) => [root, root]));
  if (roots.length === 0) return rootOf;
  const followers = followersOf(actions);
  for (const [action, root] of rootOf) {
    for (const follower of followers.get(action.id) ?? []) {
      if (!rootOf.has(follower)) rootOf.set(follower, root);
    }
  }
  return rootOf;
}

const followersOf = memoise((actions: readonly Action[]): ReadonlyMap<number, readonly Action[]> => {
  const followers = new Map<number, Action[]>(actions.map(({ id }) => [id, []]));
  for (const action of actions) {
    for (const id of action.after) followers.get(id)?.push(action);
  }
  return followers;
});
