// Finding one's way around a configuration.
import type { Agent, Clone, Configuration, Constraint, Primitive, Resource } from "./configuration.ts";
import { memoise, memoiseWithin } from "./memoise.ts";
import { resourceSettings } from "./settings.ts";
import { withTemplates } from "./templates.ts";
import { type NestedResource, type Parent, treeOf } from "./tree.ts";

export type { NestedResource } from "./tree.ts";

export interface NestedPrimitive {
  readonly primitive: Primitive;
  /** What it inherits from, nearest first. */
  readonly parents: readonly Parent[];
}

export function emptyConfiguration(): Configuration {
  return {
    properties: [],
    resourceDefaults: [],
    operationDefaults: [],
    nodes: [],
    templates: [],
    resources: [],
    tags: [],
    constraints: [],
    fencingLevels: [],
    foreign: [],
  };
}

/** Such as `ocf:heartbeat:Dummy` or `stonith:fence_local`. */
export function agentName(agent: Agent): string {
  return agent.provider === undefined
    ? `${agent.class}:${agent.type}`
    : `${agent.class}:${agent.provider}:${agent.type}`;
}

/** Reads `[CLASS:[PROVIDER:]]TYPE`. As in crmsh, a bare type is an OCF agent, and its provider is `heartbeat`. */
export function parseAgentName(text: string): Agent | undefined {
  // The instance of a unit may hold colons, as in systemd:ifup@eth0:1.
  const parts = text.split(/(?<!@[^@]{0,255}):/);
  if (parts.length > 3 || parts.includes("")) return undefined;
  const type = parts.pop() ?? text;
  const [agentClass = "ocf", provider = agentClass === "ocf" ? "heartbeat" : undefined] = parts;
  return { class: agentClass, ...(provider !== undefined && { provider }), type };
}

/** Every clone, group and primitive, in document order. A primitive has its template merged in. */
export const resourcesOf = memoise((configuration: Configuration): readonly NestedResource[] =>
  withTemplates(configuration).flatMap(treeOf),
);

/** The same as they are written, without what templates lend them. Edits and printers start from these. */
export const writtenResourcesOf = memoise((configuration: Configuration): readonly NestedResource[] =>
  configuration.resources.flatMap(treeOf),
);

/** Every primitive, in document order. */
export const primitivesOf = memoise((configuration: Configuration): readonly NestedPrimitive[] =>
  resourcesOf(configuration).flatMap(({ resource, parents }) =>
    resource.kind === "primitive" ? [{ primitive: resource, parents }] : [],
  ),
);

/** The primitives in a group or a clone, or the primitive itself. */
export function membersOf(resource: Resource): Primitive[] {
  const inner = resource.kind === "clone" ? resource.child : resource;
  return inner.kind === "group" ? inner.members : [inner];
}

const resourcesById = memoise(
  (configuration: Configuration): ReadonlyMap<string, NestedResource> =>
    new Map(resourcesOf(configuration).map((nested) => [nested.resource.id, nested])),
);

/** A clone, a group or a primitive, wherever it is. */
export function findResource(configuration: Configuration, id: string): Resource | undefined {
  return resourcesById(configuration).get(id)?.resource;
}

/** What a resource inherits from, nearest first. */
export function parentsOf(configuration: Configuration, id: string): readonly Parent[] {
  return resourcesById(configuration).get(id)?.parents ?? [];
}

/** The clone that a resource is, or is in. */
export function cloneOf(configuration: Configuration, id: string): Clone | undefined {
  const top = parentsOf(configuration, id).at(-1) ?? findResource(configuration, id);
  return top?.kind === "clone" ? top : undefined;
}

const referentsById = memoise((configuration: Configuration): ReadonlyMap<string, string[]> => {
  const users = new Map<string, string[]>(configuration.templates.map(({ id }) => [id, []]));
  for (const { primitive } of primitivesOf(configuration)) users.get(primitive.template ?? "")?.push(primitive.id);
  const resolve = (id: string): string[] => users.get(id) ?? (findResource(configuration, id) ? [id] : []);
  const tagged = configuration.tags.map(({ id, members }): [string, string[]] => [
    id,
    [...new Set(members.flatMap(resolve))],
  ]);
  return new Map([...users, ...tagged]);
});

/** The resources that a tag or a template stands for. Any other id stands for itself. */
export function referentsOf(configuration: Configuration, id: string): string[] {
  return referentsById(configuration).get(id) ?? [id];
}

/** As written: some may be tags or templates. What a pattern matches is not among them. */
export function resourcesNamedBy(constraint: Constraint): string[] {
  const pair =
    constraint.kind === "order"
      ? [constraint.first, constraint.then]
      : [constraint.resource, constraint.kind === "colocation" ? constraint.with : undefined];
  return [...pair.filter((id) => id !== undefined), ...(constraint.sets ?? []).flatMap(({ resources }) => resources)];
}

/** The ids of all resources, templates, tags, constraints, windows, alerts, named levels and sets of options. */
export function objectIds(configuration: Configuration): string[] {
  const { templates, tags, constraints, fencingLevels, properties, resourceDefaults, operationDefaults } =
    configuration;
  return [
    ...resourcesOf(configuration).map(({ resource }) => resource.id),
    ...[...templates, ...tags, ...constraints, ...(configuration.windows ?? [])].map(({ id }) => id),
    ...(configuration.alerts ?? []).map(({ id }) => id),
    ...[...fencingLevels, ...properties, ...resourceDefaults, ...operationDefaults].flatMap(({ id }) => id ?? []),
  ];
}

/** What a node keeps one record of, and runs one operation at a time for. */
export interface Lane extends NestedPrimitive {
  /** The primitive's id, with `:N` in a unique clone. */
  readonly lane: string;
  readonly number?: number;
}

/** In document order; within a unique clone, instance by instance. */
export const lanesOf = memoiseWithin((configuration: Configuration, nodeCount: number): readonly Lane[] =>
  withTemplates(configuration).flatMap((top) => {
    const lanes = treeOf(top).flatMap(({ resource, parents }): Lane[] =>
      resource.kind === "primitive" ? [{ lane: resource.id, primitive: resource, parents }] : [],
    );
    if (top.kind !== "clone") return lanes;
    const { globallyUnique, cloneMax = nodeCount } = resourceSettings(configuration, top, []);
    if (!globallyUnique) return lanes;
    const numbers = Array.from({ length: cloneMax }, (_, number) => number);
    return numbers.flatMap((number) => lanes.map((each) => ({ ...each, lane: `${each.lane}:${number}`, number })));
  }),
);

/** An id holds no colon, so all before one is the id. */
export function primitiveIdOf(lane: string): string {
  const colon = lane.indexOf(":");
  return colon < 0 ? lane : lane.slice(0, colon);
}
