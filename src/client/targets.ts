// From the ids that a user types to the resources that a command edits.
import type { Configuration, Resource } from "../cib/configuration.ts";
import { lower } from "../cib/inventory/lower.ts";
import { cloneOf, findResource, membersOf, parentsOf, referentsOf } from "../cib/resources.ts";
import { resourceSettings } from "../cib/settings.ts";
import { treeOf } from "../cib/tree.ts";
import { splitLane } from "../cluster/overview.ts";
import { SystoleError } from "./errors.ts";
import { requireResource } from "./lookup.ts";

/** The members of a tag, or else the one resource. */
export function resourcesMeant(configuration: Configuration, id: string): Resource[] {
  if (configuration.tags.some((tag) => tag.id === id)) {
    return referentsOf(lower(configuration), id).flatMap((member) => findResource(lower(configuration), member) ?? []);
  }
  const { id: name, number } = splitLane(id);
  const clone = number === undefined ? undefined : cloneOf(configuration, name);
  if (clone) throw new SystoleError("usage", `${id} is one instance, and all share their settings. Name ${clone.id}.`);
  return [requireResource(configuration, id)];
}

/** As in crmsh, whatever starts, stops or manages a clone's child does that to the clone. */
export function targetsOf(configuration: Configuration, ids: readonly string[]): Resource[] {
  const targets = ids
    .flatMap((id) => resourcesMeant(configuration, id))
    .map((resource) => {
      const [parent] = parentsOf(configuration, resource.id);
      return parent?.kind === "clone" ? parent : resource;
    });
  return [...new Map(targets.map((target) => [target.id, target])).values()];
}

/** The promotable clones that the ids name, or name a part of. A tag may hold other resources besides. */
export function promotableTargetsOf(configuration: Configuration, ids: readonly string[]): Resource[] {
  return ids.flatMap((id) => {
    const clones = resourcesMeant(configuration, id)
      .flatMap((resource) => (resource.kind === "clone" ? resource : (cloneOf(configuration, resource.id) ?? [])))
      .filter((clone) => resourceSettings(configuration, clone, []).promotable);
    if (clones.length === 0) throw new SystoleError("failed", `${id} is not promotable. Nothing was changed.`);
    return clones;
  });
}

/** The resource, and all that it holds. */
export function familyOf(resource: Resource): Resource[] {
  return treeOf(resource).map((nested) => nested.resource);
}

export function primitiveIdsOf(resources: readonly Resource[]): string[] {
  return [...new Set(resources.flatMap((resource) => membersOf(resource).map(({ id }) => id)))];
}
