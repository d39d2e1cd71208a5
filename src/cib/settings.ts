// What the configured values mean, with defaults and inheritance applied.
import { valuesOf } from "./attributes.ts";
import type { Configuration, Primitive, Resource } from "./configuration.ts";
import { memoise, memoiseWithin } from "./memoise.ts";
import { defaultOperation, findOperation, type OperationSettings, operationsOf } from "./operations.ts";
import { CLUSTER_PROPERTIES, NODE_ATTRIBUTES, type OptionValues, readOptions, RESOURCE_META } from "./options.ts";

export type ClusterSettings = OptionValues<typeof CLUSTER_PROPERTIES>;

export const clusterSettings = memoise((configuration: Configuration): ClusterSettings =>
  readOptions(CLUSTER_PROPERTIES, valuesOf(configuration.properties)),
);

export interface NodeSettings extends OptionValues<typeof NODE_ATTRIBUTES> {
  /** As configured, without built-in ones such as `#uname`. */
  readonly attributes: ReadonlyMap<string, string>;
}

export const nodeSettings = memoiseWithin((configuration: Configuration, name: string): NodeSettings => {
  const attributes = valuesOf(configuration.nodes.find((node) => node.name === name)?.attributes ?? []);
  return { attributes, ...readOptions(NODE_ATTRIBUTES, attributes) };
});

/** A `migrationThreshold` or a `failureTimeoutMs` of 0 means "none". */
export type ResourceSettings = OptionValues<typeof RESOURCE_META>;

const settingsKnownFor = memoise<Configuration, Map<Resource, ResourceSettings>>(() => new Map());

/** `maintenance` covers the whole cluster's `maintenance-mode` too, and either makes the resource unmanaged. */
export function resourceSettings(
  configuration: Configuration,
  resource: Resource,
  parents: readonly Resource[],
): ResourceSettings {
  const known = settingsKnownFor(configuration);
  let settings = known.get(resource);
  if (settings === undefined) {
    const meta = readOptions(RESOURCE_META, metaOf(configuration, resource, parents));
    const maintenance = meta.maintenance || clusterSettings(configuration).maintenance;
    settings = { ...meta, maintenance, managed: meta.managed && !maintenance };
    known.set(resource, settings);
  }
  return settings;
}

/** A resource's own meta attributes win over its group's, and those over rsc_defaults. */
export function metaOf(
  configuration: Configuration,
  resource: Resource,
  parents: readonly Resource[],
): Map<string, string> {
  return valuesOf(resource.meta, ...parents.map(({ meta }) => meta), configuration.resourceDefaults);
}

/** A primitive's own parameters win over its group's. */
export function parametersOf(primitive: Primitive, parents: readonly Resource[]): Record<string, string> {
  return Object.fromEntries(valuesOf(primitive.parameters, ...parents.map(({ parameters }) => parameters)));
}

export type OnFail = NonNullable<OperationSettings["onFail"]>;

/** Whether `on-fail` can apply to an action. A failed stop cannot be answered by stopping. */
export function canAnswer(onFail: OnFail, action: string): boolean {
  return action !== "stop" || (onFail !== "stop" && onFail !== "standby");
}

/** What the operator wants done when this operation fails; undefined leaves it to the action's default. */
export function onFailOf(
  configuration: Configuration,
  primitive: Primitive,
  action: string,
  intervalMs: number,
): OnFail | undefined {
  const { onFail } =
    findOperation(operationsOf(configuration, primitive), action, intervalMs) ??
    defaultOperation(configuration, action);
  return onFail !== undefined && canAnswer(onFail, action) ? onFail : undefined;
}
