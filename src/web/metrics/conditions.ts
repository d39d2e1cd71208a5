// What the metrics and the health endpoint both call wrong.
import { readVolumePartId } from "../../cib/inventory/names.ts";
import type { Overview, ResourceOverview } from "../../cluster/overview.ts";

export function healthyInstances({ instances }: ResourceOverview): ResourceOverview["instances"] {
  return instances.filter(({ failed, lost }) => !failed && !lost);
}

/** It is meant to run, and nothing of it does. A volume's parts run only for its consumer. */
export function isDown(resource: ResourceOverview): boolean {
  const { id, managed, removed, disabled, wanted } = resource;
  return (
    managed && !removed && !disabled && wanted !== 0 && !readVolumePartId(id) && healthyInstances(resource).length === 0
  );
}

export function isBlocked({ blocked, resources }: Overview): boolean {
  return blocked !== undefined || resources.some((resource) => resource.blocked !== undefined);
}
