// What changed between two configurations, in a few words each. The lines go to the history and to logs.
import { valuesOf } from "./attributes.ts";
import type { AttributeSet, Configuration, Resource } from "./configuration.ts";
import { levelName } from "./fencing-topology.ts";
import { describeInventory } from "./inventory/diff.ts";
import { inventoryOf } from "./inventory/lookup.ts";
import { isSame } from "./is-same.ts";
import { quote } from "./problem.ts";
import { agentName, writtenResourcesOf } from "./resources.ts";
import { HIDDEN, shownValue } from "./secrets.ts";

/** Empty exactly when nothing changed. Never shows the value of a parameter. */
export function describeChanges(before: Configuration, after: Configuration): string[] {
  const allResources = (configuration: Configuration): Resource[] =>
    writtenResourcesOf(configuration).map(({ resource }) => resource);
  const others = ({ templates, tags, constraints, windows = [], alerts = [] }: Configuration): Labelled[] => [
    ...templates.map((template) => ({ ...template, kind: "template" })),
    ...tags.map((tag) => ({ ...tag, kind: "tag" })),
    ...constraints,
    ...windows.map((window) => ({ ...window, kind: "window" })),
    ...alerts.map((alert) => ({ ...alert, kind: "alert" })),
  ];
  const changes = [
    ...describeValues("property ", before.properties, after.properties),
    ...describeValues("rsc_defaults ", before.resourceDefaults, after.resourceDefaults),
    ...describeValues("op_defaults ", before.operationDefaults, after.operationDefaults),
    ...describeNodes(before, after),
    ...describeObjects(allResources(before), allResources(after), describeResource),
    ...describeObjects(others(before), others(after), ({ kind, id }) => [`changed ${kind} ${id}`]),
    ...describeLevels(before, after),
    ...describeInventory(inventoryOf(before), inventoryOf(after)),
    ...(isSame(before.foreign, after.foreign) ? [] : ["changed the XML that systole only keeps"]),
  ];
  return changes.length > 0 || isSame(before, after) ? changes : ["rearranged the configuration"];
}

interface Labelled {
  readonly kind: string;
  readonly id: string;
}

function describeObjects<Item extends Labelled>(
  before: readonly Item[],
  after: readonly Item[],
  describe: (before: Item, after: Item) => string[],
): string[] {
  const label = ({ kind, id }: Item): string => `${kind} ${id}`;
  const earlier = new Map(before.map((item) => [label(item), item]));
  const present = new Set(after.map(label));
  return [
    ...[...earlier.keys()].filter((name) => !present.has(name)).map((name) => `removed ${name}`),
    ...after.flatMap((item) => {
      const old = earlier.get(label(item));
      if (!old) return [`added ${label(item)}`];
      return isSame(old, item) ? [] : describe(old, item);
    }),
  ];
}

function describeResource(before: Resource, after: Resource): string[] {
  const changes = [
    ...changedValues(before.parameters, after.parameters).map(
      ([name, value]) => `${value === undefined ? "removed" : "set"} parameter ${name}`,
    ),
    ...(hasSameRules(before.parameters, after.parameters) ? [] : ["changed parameters under a rule"]),
    ...describeValues("", before.meta, after.meta),
  ];
  if (before.description !== after.description) changes.push("changed description");
  if (before.kind === "primitive" && after.kind === "primitive") {
    if (!isSame(before.agent, after.agent)) changes.push(`agent is now ${agentName(after.agent)}`);
    if (before.template !== after.template) changes.push(`template is now ${after.template ?? "none"}`);
    changes.push(...describeValues("utilization ", before.utilization, after.utilization));
    if (!isSame(before.operations, after.operations)) changes.push("changed operations");
  }
  if (before.kind === "group" && after.kind === "group") {
    const [was, is] = [before, after].map(({ members }) => members.map(({ id }) => id).join(" "));
    if (was !== is) changes.push(`members are now ${is ?? ""}`);
  }
  if (before.kind === "clone" && after.kind === "clone" && before.child.id !== after.child.id) {
    changes.push(`now clones ${after.child.id}`);
  }
  return changes.map((change) => `${after.id}: ${change}`);
}

function describeNodes(before: Configuration, after: Configuration): string[] {
  const earlier = new Map(before.nodes.map((entry) => [entry.name, entry]));
  const present = new Set(after.nodes.map(({ name }) => name));
  return [
    ...[...earlier.keys()].filter((name) => !present.has(name)).map((name) => `removed the attributes of node ${name}`),
    ...after.nodes.flatMap(({ name, attributes, utilization, labels = {} }) => {
      const changes = [
        ...describeValues(`node ${name}: `, earlier.get(name)?.attributes ?? [], attributes),
        ...describeValues(`node ${name}: utilization `, earlier.get(name)?.utilization ?? [], utilization),
        ...describeValues(`node ${name}: label `, [{ values: earlier.get(name)?.labels ?? {} }], [{ values: labels }]),
      ];
      return changes.length === 0 && !earlier.has(name) ? [`added node ${name}`] : changes;
    }),
  ];
}

function describeLevels(before: Configuration, after: Configuration): string[] {
  const devicesByLevel = ({ fencingLevels }: Configuration): Map<string, string> =>
    new Map(fencingLevels.map((level) => [levelName(level), level.devices.join(",")]));
  const [earlier, present] = [devicesByLevel(before), devicesByLevel(after)];
  return [
    ...[...earlier.keys()].filter((name) => !present.has(name)).map((name) => `removed ${name}`),
    ...[...present]
      .filter(([name, devices]) => earlier.get(name) !== devices)
      .map(([name, devices]) => `${earlier.has(name) ? "changed" : "added"} ${name}: ${devices}`),
  ];
}

function describeValues(prefix: string, before: readonly AttributeSet[], after: readonly AttributeSet[]): string[] {
  const changes = changedValues(before, after).map(([name, value]) => {
    if (value === undefined) return `${prefix}${name} unset`;
    const shown = shownValue(name, value);
    return `${prefix}${name}=${shown === HIDDEN || /^[\w.:/+-]{1,80}$/.test(shown) ? shown : quote(shown)}`;
  });
  return hasSameRules(before, after) ? changes : [...changes, `${prefix}values under a rule changed`];
}

function hasSameRules(before: readonly AttributeSet[], after: readonly AttributeSet[]): boolean {
  const [old, current] = [before, after].map((sets) => sets.filter(({ rule }) => rule));
  return isSame(old, current);
}

/** Each name whose value in effect differs, with its new value. */
function changedValues(
  before: readonly AttributeSet[],
  after: readonly AttributeSet[],
): [name: string, value: string | undefined][] {
  const [old, current] = [valuesOf(before), valuesOf(after)];
  return [...new Set([...old.keys(), ...current.keys()])]
    .filter((name) => old.get(name) !== current.get(name))
    .map((name) => [name, current.get(name)]);
}
