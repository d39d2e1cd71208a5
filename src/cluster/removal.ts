// What those who wait for a member to go must know.
import type { Overview } from "./overview.ts";

/** The store lists a node that has just died as alive for less than this. */
export const AFTERGLOW_MS = 2000;

/** Why a departing node will not be removed unless the operator acts. */
export function obstacleToRemoval({ nodes, resources, blocked }: Overview, name: string): string | undefined {
  const node = nodes.find((candidate) => candidate.name === name);
  if (node?.departing === undefined) return undefined;
  const stuck = resources.find(({ id, blocked }) => blocked !== undefined && node.holds.includes(id));
  const why = node.state === "lost" || node.condemned ? (blocked ?? stuck?.blocked) : stuck?.blocked;
  return why === undefined ? undefined : `${name} cannot be removed yet: ${why.replace(/\.?$/, ".")}`;
}
