// What the metrics, the health endpoint and the dashboard all call wrong.
import { readVolumePartId } from "../cib/inventory/names.ts";
import type { Overview, ResourceOverview } from "./overview.ts";

export function healthyInstances({ instances }: ResourceOverview): ResourceOverview["instances"] {
  return instances.filter(({ failed, lost }) => !failed && !lost);
}

export function isRunning(resource: ResourceOverview): boolean {
  return healthyInstances(resource).length > 0;
}

/** A volume's parts run only for its consumer. */
export function isMeantToRun({ id, disabled, removed, wanted }: ResourceOverview): boolean {
  return !disabled && !removed && wanted !== 0 && !readVolumePartId(id);
}

export function isDown(resource: ResourceOverview): boolean {
  return resource.managed && isMeantToRun(resource) && !isRunning(resource);
}

export function isBlocked({ blocked, resources }: Overview): boolean {
  return blocked !== undefined || resources.some((resource) => resource.blocked !== undefined);
}
