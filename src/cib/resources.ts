// Finding one's way around a configuration.
import type { Agent, Configuration, Constraint, Group, Primitive, Resource } from "./configuration.ts";
import { memoise } from "./memoise.ts";

export interface NestedPrimitive {
  readonly primitive: Primitive;
  /** What it inherits from, nearest first. */
  readonly parents: readonly Group[];
}

export interface NestedResource {
  readonly resource: Resource;
  /** What it inherits from, nearest first. */
  readonly parents: readonly Group[];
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
  const parts = text.split(":");
  if (parts.length > 3 || parts.includes("")) return undefined;
  const type = parts.pop() ?? text;
  const [agentClass = "ocf", provider = agentClass === "ocf" ? "heartbeat" : undefined] = parts;
  return { class: agentClass, ...(provider !== undefined && { provider }), type };
}

/** Every group and primitive, in document order. */
export const resourcesOf = memoise((configuration: Configuration): readonly NestedResource[] =>
  configuration.resources.flatMap((resource) => [
    { resource, parents: [] },
    ...(resource.kind === "group" ? resource.members.map((member) => ({ resource: member, parents: [resource] })) : []),
  ]),
);

/** Every primitive, in document order. */
export const primitivesOf = memoise((configuration: Configuration): readonly NestedPrimitive[] =>
  resourcesOf(configuration).flatMap(({ resource, parents }) =>
    resource.kind === "primitive" ? [{ primitive: resource, parents }] : [],
  ),
);

/** A group's members, or the primitive itself. */
export function membersOf(resource: Resource): Primitive[] {
  return resource.kind === "group" ? resource.members : [resource];
}

const resourcesById = memoise(
  (configuration: Configuration): ReadonlyMap<string, NestedResource> =>
    new Map(resourcesOf(configuration).map((nested) => [nested.resource.id, nested])),
);

/** A group or a primitive, wherever it is. */
export function findResource(configuration: Configuration, id: string): Resource | undefined {
  return resourcesById(configuration).get(id)?.resource;
}

/** What a resource inherits from, nearest first. */
export function parentsOf(configuration: Configuration, id: string): readonly Group[] {
  return resourcesById(configuration).get(id)?.parents ?? [];
}

export function resourcesNamedBy(constraint: Constraint): string[] {
  switch (constraint.kind) {
    case "location":
      return [constraint.resource];
    case "colocation":
      return [constraint.resource, constraint.with];
    case "order":
      return [constraint.first, constraint.then];
  }
}

/** The ids of all resources and constraints, and of named levels and sets of options. They share one namespace. */
export function objectIds(configuration: Configuration): string[] {
  const { constraints, fencingLevels, properties, resourceDefaults, operationDefaults } = configuration;
  return [
    ...resourcesOf(configuration).map(({ resource }) => resource.id),
    ...constraints.map(({ id }) => id),
    ...[...fencingLevels, ...properties, ...resourceDefaults, ...operationDefaults].flatMap(({ id }) => id ?? []),
  ];
}

/** Each primitive's id, with the name of its agent. */
export const identitiesOf = memoise((configuration: Configuration): readonly { id: string; agent: string }[] =>
  primitivesOf(configuration).map(({ primitive }) => ({ id: primitive.id, agent: agentName(primitive.agent) })),
);
