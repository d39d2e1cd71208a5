// `load update`. Clashes, such as an id that the update uses twice, are carried over for `validate` to report.
import { withAlerts } from "./alerts.ts";
import { withoutValues } from "./attributes.ts";
import type { AttributeSet, Configuration, Foreign, Resource } from "./configuration.ts";
import { idsWithin, withoutOrphans } from "./foreign.ts";
import { inventoryOf, withInventory } from "./inventory/lookup.ts";
import { keyOf as keyOfItem } from "./inventory/names.ts";
import type { Inventory } from "./inventory/schema.ts";
import { CLUSTER_PROPERTIES, findOption, OPERATION_DEFAULTS, type OptionTable, RESOURCE_META } from "./options.ts";
import { withAgentsOf } from "./templates.ts";
import { type Change, changeTree, treeOf } from "./tree.ts";
import { withWindows } from "./windows.ts";

/** Replaces, in place, the objects that the update names, and adds the rest. Its properties and defaults take effect. */
export function mergeUpdate(base: Configuration, update: Configuration): Configuration {
  const templates = replaceOrAdd(base.templates, update.templates, ({ id }) => id);
  const merged = {
    properties: mergeSets(base.properties, update.properties, CLUSTER_PROPERTIES),
    resourceDefaults: mergeSets(base.resourceDefaults, update.resourceDefaults, RESOURCE_META),
    operationDefaults: mergeSets(base.operationDefaults, update.operationDefaults, OPERATION_DEFAULTS),
    nodes: replaceOrAdd(base.nodes, update.nodes, ({ name }) => name),
    templates,
    resources: withAgentsOf(templates, mergeResources(base.resources, update.resources)),
    tags: replaceOrAdd(base.tags, update.tags, ({ id }) => id),
    constraints: replaceOrAdd(base.constraints, update.constraints, ({ id }) => id),
    // As in crmsh, the topology is one object.
    fencingLevels: update.fencingLevels.length > 0 ? update.fencingLevels : base.fencingLevels,
  };
  const alerts = replaceOrAdd(base.alerts ?? [], update.alerts ?? [], ({ id }) => id);
  const foreign = withoutOrphans(mergeForeign(base.foreign, update), [merged, alerts]);
  const windows = replaceOrAdd(base.windows ?? [], update.windows ?? [], ({ id }) => id);
  return withInventory(
    withAlerts(withWindows({ ...merged, foreign }, windows), alerts),
    mergeInventory(inventoryOf(base), update.inventory),
  );
}

/** What the cluster has set on an object, such as its binding, is carried over by `admit`. */
function mergeInventory(base: Inventory, update: Inventory | undefined): Inventory {
  if (!update) return base;
  return {
    classes: replaceOrAdd(base.classes, update.classes, keyOfItem),
    volumes: replaceOrAdd(base.volumes, update.volumes, keyOfItem),
    claims: replaceOrAdd(base.claims, update.claims, keyOfItem),
    sets: replaceOrAdd(base.sets, update.sets, keyOfItem),
    pods: replaceOrAdd(base.pods, update.pods, keyOfItem),
    budgets: replaceOrAdd(base.budgets, update.budgets, keyOfItem),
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

/** A resource stays where it is, unless the update puts it into a group or a clone. What one of those loses stands alone. */
function mergeResources(base: readonly Resource[], update: readonly Resource[]): Resource[] {
  const keyOf = ({ kind, id }: Resource): string => `${kind} ${id}`;
  const replacements = new Map(update.map((resource) => [keyOf(resource), resource]));
  const renew: Change = (resource) => (replacements.get(keyOf(resource)) as typeof resource | undefined) ?? resource;
  const housed = new Set(update.flatMap((top) => treeOf(top).slice(1)).map(({ resource }) => keyOf(resource)));
  const placed = new Set<Resource>();
  const merged: Resource[] = [];
  for (const { resource } of base.flatMap(treeOf)) {
    if (housed.has(keyOf(resource))) continue;
    const top = changeTree(resource, renew);
    merged.push(top);
    for (const inner of treeOf(top)) {
      housed.add(keyOf(inner.resource));
      placed.add(inner.resource);
    }
  }
  return [...merged, ...update.filter((resource) => !placed.has(resource))];
}

/** An object that is written anew loses its foreign parts. A foreign section is one object. */
function mergeForeign(base: readonly Foreign[], update: Configuration): Foreign[] {
  if (base.length === 0) return update.foreign;
  const { nodes, templates, resources, tags, constraints, fencingLevels, alerts, foreign } = update;
  const owners = idsWithin([nodes, templates, resources, tags, constraints, fencingLevels, alerts]);
  for (const { owner } of foreign) if (owner !== undefined) owners.add(owner);
  const sections = new Set(foreign.flatMap(({ owner, name }) => (owner === undefined ? name : [])));
  return [
    ...base.filter(({ owner, name }) => (owner === undefined ? !sections.has(name) : !owners.has(owner))),
    ...foreign,
  ];
}

/** A set joins the one with its id; a set without an id joins the first that has no rule. */
function mergeSets(base: readonly AttributeSet[], update: readonly AttributeSet[], table: OptionTable): AttributeSet[] {
  const { merged, rest } = withExceptionsAhead(base, update);
  const namesGiven = new Map<number, string[]>();
  for (const set of rest) {
    const found = merged.findIndex(({ id, rule }) => (set.id === undefined ? !rule && !set.rule : id === set.id));
    const position = found === -1 ? merged.length : found;
    const old = merged[position];
    merged[position] = {
      ...old,
      ...set,
      ...(old?.id !== undefined && { id: old.id }),
      values: { ...old?.values, ...set.values },
    };
    // A value under a rule is meant to stand beside the usual one.
    if (merged[position].rule) continue;
    namesGiven.set(position, [...(namesGiven.get(position) ?? []), ...Object.keys(set.values)]);
  }
  // An old value in another set, or under another spelling, could outrank the new one.
  const spellings = [...namesGiven.values()].flat().flatMap((name) => findOption(table, name)?.names ?? name);
  return merged.flatMap((set, position) => {
    if (set.rule) return [set];
    const stale = new Set(spellings);
    for (const name of namesGiven.get(position) ?? []) stale.delete(name);
    return withoutValues([set], stale);
  });
}

/** A new set with a rule goes before the old values that it is an exception to, as the first set that applies wins. */
function withExceptionsAhead(
  base: readonly AttributeSet[],
  update: readonly AttributeSet[],
): { merged: AttributeSet[]; rest: AttributeSet[] } {
  const [merged, rest]: [AttributeSet[], AttributeSet[]] = [[...base], []];
  for (const set of update) {
    const overlaps = ({ values }: AttributeSet): boolean =>
      Object.keys(values).some((name) => Object.hasOwn(set.values, name));
    const isNew = set.id === undefined || !merged.some(({ id }) => id === set.id);
    const usual = set.rule && isNew ? merged.findIndex((old) => !old.rule && overlaps(old)) : -1;
    if (usual === -1 || rest.some(overlaps)) rest.push(set);
    else merged.splice(usual, 0, set);
  }
  return { merged, rest };
}
