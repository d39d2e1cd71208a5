import type { Configuration, Location } from "../cib/configuration.ts";
import { findResource, membersOf, primitivesOf, referentsOf, resourcesNamedBy } from "../cib/resources.ts";
import { clusterSettings } from "../cib/settings.ts";

/** The primitives that are not to be probed just anywhere. The controller knows where, so a node waits to be told. */
export function probedOnOrderOnly(configuration: Configuration): ReadonlySet<string> {
  const limits = configuration.constraints.filter(
    (each): each is Location => each.kind === "location" && (each.discovery ?? "always") !== "always",
  );
  if (!clusterSettings(configuration).startupProbes || limits.some(({ pattern }) => pattern !== undefined)) {
    return new Set(primitivesOf(configuration).map(({ primitive }) => primitive.id));
  }
  const named = limits.flatMap(resourcesNamedBy).flatMap((id) => referentsOf(configuration, id));
  const resources = named.flatMap((id) => findResource(configuration, id) ?? []);
  return new Set(resources.flatMap(membersOf).map(({ id }) => id));
}
