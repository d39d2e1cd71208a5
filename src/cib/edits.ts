// Changes to a configuration. Each returns a new one, which the caller validates before it is stored.
import { withoutValues, withValue } from "./attributes.ts";
import type { AttributeSet, Configuration, Resource, Role } from "./configuration.ts";
import { findConsumer } from "./inventory/consumers.ts";
import { inventoryOf, withInventory } from "./inventory/lookup.ts";
import type { Pod } from "./inventory/workload-schema.ts";
import { findResource } from "./resources.ts";
import { changeTree, treeOf } from "./tree.ts";

export { mergeUpdate } from "./merge.ts";
export { removeObjects } from "./removal.ts";

/** A value of undefined removes the attribute. The id may be a pod's. */
export function setMeta(
  configuration: Configuration,
  id: string,
  name: string,
  value: string | undefined,
): Configuration {
  const pod = findConsumer(configuration, id)?.pod;
  if (pod) return setPodMeta(configuration, pod, name, value);
  return changeSets(configuration, [id], "meta", (sets) => withValue(sets, name, value));
}

function setPodMeta(configuration: Configuration, pod: Pod, name: string, value: string | undefined): Configuration {
  const [set] = withValue(pod.meta ? [{ values: pod.meta }] : [], name, value);
  const changed: Pod = { ...pod, meta: set?.values };
  if (!set) delete changed.meta;
  const inventory = inventoryOf(configuration);
  const pods = inventory.pods.map((each) => (each === pod ? changed : each));
  return withInventory(configuration, { ...inventory, pods });
}

/** A value of undefined removes the parameter. */
export function setParameter(
  configuration: Configuration,
  id: string,
  name: string,
  value: string | undefined,
): Configuration {
  return changeSets(configuration, [id], "parameters", (sets) => withValue(sets, name, value));
}

/** A value of undefined removes the amount. */
export function setUtilization(
  configuration: Configuration,
  id: string,
  name: string,
  value: string | undefined,
): Configuration {
  return changeSets(configuration, [id], "utilization", (sets) => withValue(sets, name, value));
}

/** A resource's own role outranks its parent's. So all within a group or a clone give theirs up. */
export function setTargetRole(configuration: Configuration, id: string, role: Role): Configuration {
  const resource = findResource(configuration, id);
  const members = (resource ? treeOf(resource).slice(1) : []).map((inner) => inner.resource.id);
  const cleared = changeSets(configuration, members, "meta", (sets) => withoutValues(sets, new Set(["target-role"])));
  return setMeta(cleared, id, "target-role", role);
}

type SetsField = "meta" | "parameters" | "utilization";

/** Only a primitive has a utilization. */
export function setsOf(resource: Resource, field: SetsField): readonly AttributeSet[] {
  if (field !== "utilization") return resource[field];
  return resource.kind === "primitive" ? resource.utilization : [];
}

export function changeSets(
  configuration: Configuration,
  ids: readonly string[],
  field: SetsField,
  change: (sets: readonly AttributeSet[]) => AttributeSet[],
): Configuration {
  const missing = ids.find((id) => !findResource(configuration, id));
  if (missing !== undefined) throw new Error(`There is no resource ${missing} to change.`);
  const chosen = new Set(ids);
  const resources = configuration.resources.map((top) =>
    changeTree(top, (resource) =>
      chosen.has(resource.id) ? { ...resource, [field]: change(setsOf(resource, field)) } : resource,
    ),
  );
  return { ...configuration, resources };
}

/** A value of undefined removes the attribute. */
export function setNodeAttribute(
  configuration: Configuration,
  node: string,
  name: string,
  value: string | undefined,
): Configuration {
  const isListed = configuration.nodes.some((entry) => entry.name === node);
  if (!isListed && value === undefined) return configuration;
  const entries = isListed
    ? configuration.nodes
    : [...configuration.nodes, { name: node, attributes: [], utilization: [] }];
  const nodes = entries.map((entry) =>
    entry.name === node ? { ...entry, attributes: withValue(entry.attributes, name, value) } : entry,
  );
  return { ...configuration, nodes };
}
