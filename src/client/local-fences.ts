// A local cluster's fence device belongs to its directory, so it outlasts a replacement of the whole configuration.
import type { Configuration, Primitive } from "../cib/configuration.ts";
import type { Problem } from "../cib/problem.ts";
import { agentName, objectIds, primitivesOf } from "../cib/resources.ts";

export function fenceDevicesOf(configuration: Configuration): Primitive[] {
  return primitivesOf(configuration).flatMap(({ primitive }) => (primitive.agent.class === "stonith" ? primitive : []));
}

export function isLocalFence({ agent }: Primitive): boolean {
  return agentName(agent) === "stonith:fence_local";
}

/** A file written for real machines knows nothing of a local cluster's fence device, and failover needs one. */
export function fencesToKeep(current: Configuration, replacement: Configuration): Primitive[] {
  if (fenceDevicesOf(replacement).length > 0) return [];
  const taken = new Set(objectIds(replacement));
  return fenceDevicesOf(current).filter((device) => isLocalFence(device) && !taken.has(device.id));
}

export function keptFenceWarning({ id }: Primitive): Problem {
  return {
    severity: "warning",
    cause: `The fence device ${id} is kept, as the input has none.`,
    remedy: `To remove it: systole configure delete ${id}`,
  };
}
