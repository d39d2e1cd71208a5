// The part of a plan that never happens, because it waits for a fence that nothing can carry out.
import type { Configuration } from "../../cib/configuration.ts";
import { isCovered } from "../../cib/fencing.ts";
import { primitiveIdOf } from "../../cib/resources.ts";
import { wantedTerms } from "../../cluster/watchdog-terms.ts";
import type { Action } from "../../scheduler/plan.ts";
import { inRunningOrder } from "./effects.ts";
import type { Scene } from "./scene.ts";

export interface Impasse {
  /** The nodes that are to be fenced, and cannot be. */
  readonly unfenceable: readonly string[];
  /** By primitive: the node whose fence it waits for. */
  readonly waiting: ReadonlyMap<string, string>;
  /** The actions that go ahead all the same. */
  readonly feasible: readonly Action[];
}

/** `configuration` is the scene's, as it is in effect. */
export function impasseOf(scene: Scene, configuration: Configuration, actions: readonly Action[]): Impasse {
  const awaited = new Map<number, string>();
  for (const { id, action, node = "" } of actions) {
    if (action === "fence" && !isCovered(configuration, node) && !hasWatchdog(scene, configuration, node))
      awaited.set(id, node);
  }
  const [unfenceable, waiting] = [[...awaited.values()], new Map<string, string>()];
  if (unfenceable.length === 0) return { unfenceable, waiting, feasible: actions };
  for (const { id, after, resource } of inRunningOrder(actions)) {
    const node = after.map((earlier) => awaited.get(earlier)).find(Boolean);
    if (node === undefined) continue;
    awaited.set(id, node);
    if (resource !== undefined) waiting.set(primitiveIdOf(resource), node);
  }
  return { unfenceable, waiting, feasible: actions.filter(({ id }) => !awaited.has(id)) };
}

/** Only a live cluster, which knows its voters, also knows whether a watchdog is armed. */
function hasWatchdog({ voters, status }: Scene, configuration: Configuration, node: string): boolean {
  if (!wantedTerms(configuration, node)) return false;
  return !voters || status.nodes.some(({ name, fenceable }) => name === node && fenceable);
}
