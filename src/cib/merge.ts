// `load update`. Clashes, such as an id that the update uses twice, are carried over for `validate` to report.
import { withoutValues } from "./attributes.ts";
import type { AttributeSet, Configuration, Group, Primitive, Resource } from "./configuration.ts";
import { CLUSTER_PROPERTIES, findOption, OPERATION_DEFAULTS, type OptionTable, RESOURCE_META } from "./options.ts";

/** Replaces, in place, the objects that the update names, and adds the rest. Its properties and defaults take effect. */
export function mergeUpdate(base: Configuration, update: Configuration): Configuration {
  return {
    properties: mergeSets(base.properties, update.properties, CLUSTER_PROPERTIES),
    resourceDefaults: mergeSets(base.resourceDefaults, update.resourceDefaults, RESOURCE_META),
    operationDefaults: mergeSets(base.operationDefaults, update.operationDefaults, OPERATION_DEFAULTS),
    nodes: replaceOrAdd(base.nodes, update.nodes, ({ name }) => name),
    resources: mergeResources(base.resources, update.resources),
    constraints: replaceOrAdd(base.constraints, update.constraints, ({ id }) => id),
    // As in crmsh, the topology is one object.
    fencingLevels: update.fencingLevels.length > 0 ? update.fencingLevels : base.fencingLevels,
  };
}

function replaceOrAdd<Item>(base: readonly Item[], update: readonly Item[], keyOf: (item: Item) => string): Item[] {
  const positions = new Map(base.map((item, position) => [keyOf(item), position]));
  const merged = [...base];
  for (const item of update) {
    merged[positions.get(keyOf(item)) ?? merged.length] = item;
    positions.delete(keyOf(item));
  }
  return merged;
}

function mergeResources(base: readonly Resource[], update: readonly Resource[]): Resource[] {
  const primitives = new Map<string, Primitive>();
  const groups = new Map<string, Group>();
  for (const resource of update) {
    if (resource.kind === "group") groups.set(resource.id, resource);
    else primitives.set(resource.id, resource);
  }
  const absorbed = new Set([...groups.values()].flatMap(({ members }) => members.map(({ id }) => id)));
  const renew = (primitive: Primitive): Primitive => primitives.get(primitive.id) ?? primitive;
  const standAlone = (candidates: Primitive[]): Primitive[] =>
    candidates.filter(({ id }) => !absorbed.has(id)).map(renew);

  const merged = base.flatMap((resource): Resource[] => {
    if (resource.kind === "primitive") return standAlone([resource]);
    const replacement = groups.get(resource.id);
    if (replacement) return [replacement, ...standAlone(resource.members)];
    return [{ ...resource, members: resource.members.map(renew) }];
  });
  const placed = new Set(
    merged.flatMap((resource) => (resource.kind === "group" ? [resource, ...resource.members] : [resource])),
  );
  return [...merged, ...update.filter((resource) => !placed.has(resource))];
}

/** A set joins the one with its id; a set without an id joins the first. */
function mergeSets(base: readonly AttributeSet[], update: readonly AttributeSet[], table: OptionTable): AttributeSet[] {
  const merged = [...base];
  const namesGiven = new Map<number, string[]>();
  for (const set of update) {
    const found = merged.findIndex(({ id }) => set.id === undefined || id === set.id);
    const position = found === -1 ? merged.length : found;
    const old = merged[position];
    merged[position] = {
      ...old,
      ...set,
      ...(old?.id !== undefined && { id: old.id }),
      values: { ...old?.values, ...set.values },
    };
    namesGiven.set(position, [...(namesGiven.get(position) ?? []), ...Object.keys(set.values)]);
  }
  // An old value in another set, or under another spelling, could outrank the new one.
  const spellings = [...namesGiven.values()].flat().flatMap((name) => findOption(table, name)?.names ?? name);
  return merged.flatMap((set, position) => {
    const stale = new Set(spellings);
    for (const name of namesGiven.get(position) ?? []) stale.delete(name);
    return withoutValues([set], stale);
  });
}
