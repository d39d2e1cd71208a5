// What the configured values mean, with defaults and inheritance applied.
import { valuesIn, valuesOf } from "./attributes.ts";
import type { AttributeSet, Configuration, Primitive, Resource } from "./configuration.ts";
import { LIMITS } from "./limits.ts";
import { memoise, memoiseWithin } from "./memoise.ts";
import { defaultOperation, findOperation, type OperationSettings, operationsOf } from "./operations.ts";
import { CLUSTER_PROPERTIES, NODE_ATTRIBUTES, type OptionValues, readOptions, RESOURCE_META } from "./options.ts";
import { treeOf } from "./tree.ts";

export type ClusterSettings = OptionValues<typeof CLUSTER_PROPERTIES>;

export const clusterSettings = memoise((configuration: Configuration): ClusterSettings =>
  readOptions(CLUSTER_PROPERTIES, valuesOf(configuration.properties)),
);

export interface NodeSettings extends OptionValues<typeof NODE_ATTRIBUTES> {
  /** As configured, without built-in ones such as `#uname`. */
  readonly attributes: ReadonlyMap<string, string>;
  readonly capacity: ReadonlyMap<string, number>;
}

export const nodeSettings = memoiseWithin((configuration: Configuration, name: string): NodeSettings => {
  const entry = configuration.nodes.find((node) => node.name === name);
  const attributes = valuesOf(entry?.attributes ?? []);
  return { attributes, capacity: amountsOf(entry?.utilization ?? []), ...readOptions(NODE_ATTRIBUTES, attributes) };
});

/** How much of a node's capacity each instance takes. */
export function utilizationOf(primitive: Primitive): ReadonlyMap<string, number> {
  return amountsOf(primitive.utilization);
}

const NO_AMOUNTS: ReadonlyMap<string, number> = new Map();

function amountsOf(sets: readonly AttributeSet[]): ReadonlyMap<string, number> {
  if (sets.length === 0) return NO_AMOUNTS;
  return new Map([...valuesOf(sets)].map(([name, text]) => [name, parseInt(text, 10) || 0]));
}

type Meta = OptionValues<typeof RESOURCE_META>;
export type Requirement = NonNullable<Meta["requires"]>;

/**
 * A `migrationThreshold` or a `failureTimeoutMs` of 0 means "none". Without a `cloneMax`, it is the number of nodes.
 * `maintenance` covers the whole cluster's `maintenance-mode` too, and either makes the resource unmanaged.
 * `promotable` and `globallyUnique` are those of the clone that it is, or is in.
 */
export interface ResourceSettings extends Meta {
  readonly stickiness: number;
  readonly ordered: boolean;
  readonly globallyUnique: boolean;
  readonly requires: Requirement;
}

const settingsKnownFor = memoise<Configuration, Map<Resource, ResourceSettings>>(() => new Map());

export function resourceSettings(
  configuration: Configuration,
  resource: Resource,
  parents: readonly Resource[],
): ResourceSettings {
  const known = settingsKnownFor(configuration);
  let settings = known.get(resource);
  if (settings === undefined) {
    const meta = readOptions(RESOURCE_META, metaOf(configuration, resource, parents));
    const top = parents.at(-1) ?? resource;
    const clone = top.kind !== "clone" ? undefined : top === resource ? meta : resourceSettings(configuration, top, []);
    const globallyUnique = clone !== undefined && (clone.globallyUnique ?? clone.cloneNodeMax > 1);
    const maintenance = meta.maintenance || clusterSettings(configuration).maintenance;
    settings = Object.assign(meta, {
      maintenance,
      managed: meta.managed && !maintenance,
      // Instances are alike, so without this they would change places for no gain.
      stickiness: meta.stickiness ?? (clone ? 1 : 0),
      ordered: meta.ordered ?? resource.kind === "group",
      requires: requirementOf(configuration, resource, meta.requires),
      promotable: clone?.promotable ?? false,
      globallyUnique,
      cloneMax: meta.cloneMax === undefined ? undefined : Math.min(meta.cloneMax, LIMITS.instancesPerClone),
      // Two anonymous instances on one node could not be told apart.
      cloneNodeMax: globallyUnique ? meta.cloneNodeMax : Math.min(meta.cloneNodeMax, 1),
    });
    known.set(resource, settings);
  }
  return settings;
}

function requirementOf(configuration: Configuration, resource: Resource, stated: Meta["requires"]): Requirement {
  const isFenceDevice = resource.kind === "primitive" && resource.agent.class === "stonith";
  if (stated !== undefined && stated !== "unfencing") return stated;
  if (isFenceDevice || !clusterSettings(configuration).fencingEnabled) return "quorum";
  return usesUnfencing(configuration) ? "unfencing" : "fencing";
}

/** Whether a fence device provides unfencing, or a resource asks for it. */
function usesUnfencing(configuration: Configuration): boolean {
  return setsAboutUnfencing(configuration).length > 0;
}

const setsAboutUnfencing = memoise(({ resources, templates, resourceDefaults }: Configuration): AttributeSet[] =>
  [...resources.flatMap(treeOf).map(({ resource }) => resource), ...templates]
    .flatMap(({ meta }) => meta)
    .concat(resourceDefaults)
    .filter(({ values }) => [values.provides, values.requires].some((text) => text?.toLowerCase() === "unfencing")),
);

/** A resource's own meta attributes win over its group's, those over its clone's, and those over rsc_defaults. */
export function metaOf(
  configuration: Configuration,
  resource: Resource,
  parents: readonly Resource[],
): Map<string, string> {
  const context = resource.kind === "primitive" ? { agent: resource.agent } : {};
  return valuesIn(context, resource.meta, ...parents.map(({ meta }) => meta), configuration.resourceDefaults);
}

/** A primitive's own parameters win over its group's and its clone's. Rules can make them differ from node to node. */
export function parametersOf(
  primitive: Primitive,
  parents: readonly Resource[],
  nodeAttributes?: ReadonlyMap<string, string>,
): Record<string, string> {
  const lists = [primitive, ...parents].map(({ parameters }) => parameters);
  return Object.fromEntries(valuesIn({ attributes: nodeAttributes, agent: primitive.agent }, ...lists));
}

/** Whether `parametersOf` may depend on the node. */
export function hasParameterRules(primitive: Primitive, parents: readonly Resource[]): boolean {
  return [primitive, ...parents].some(({ parameters }) => parameters.some(({ rule }) => rule !== undefined));
}

export type OnFail = NonNullable<OperationSettings["onFail"]>;

/** A failed stop cannot be answered by stopping, and only what fails in the promoted role by demoting. */
export function canAnswer(onFail: OnFail, { action, intervalMs, role }: OperationSettings): boolean {
  if (onFail === "demote")
    return action === "promote" || (action === "monitor" && intervalMs > 0 && role === "Promoted");
  return action !== "stop" || (onFail !== "stop" && onFail !== "standby");
}

/** What the operator wants done when this operation fails; undefined leaves it to the action's default. */
export function onFailOf(
  configuration: Configuration,
  primitive: Primitive,
  action: string,
  intervalMs: number,
): OnFail | undefined {
  const operation =
    findOperation(operationsOf(configuration, primitive), action, intervalMs) ??
    defaultOperation(configuration, action, primitive);
  return operation.onFail !== undefined && canAnswer(operation.onFail, operation) ? operation.onFail : undefined;
}
