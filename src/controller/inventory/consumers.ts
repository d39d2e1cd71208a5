import { boundVolumesOf, findConsumer } from "../../cib/inventory/consumers.ts";
import { keyOf } from "../../cib/inventory/names.ts";
import type { ResourceOverview } from "../../cluster/overview.ts";
import type { Situation } from "../situation.ts";
import { activityOf } from "./activity.ts";

/** Tells which of the resources stand for pods, and which volumes each one uses. */
export function withConsumers(resources: ResourceOverview[], situation: Situation): ResourceOverview[] {
  const { configuration } = situation;
  if (!configuration.inventory) return resources;
  return resources.map((resource) => {
    const pod = findConsumer(configuration, resource.id)?.pod;
    const bound = boundVolumesOf(configuration, resource.id).map(({ name }) => name);
    const volumes = [...new Set([...bound, ...activityOf(situation).volumesHeldBy(resource.id)])];
    if (!pod && volumes.length === 0) return resource;
    return { ...resource, pod: pod && keyOf(pod), volumes: volumes.length > 0 ? volumes : undefined };
  });
}
