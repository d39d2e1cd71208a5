// Changes to a configuration. Each returns a new one, which the caller validates before it is stored.
import { valuesOf, withoutValues, withValue } from "./attributes.ts";
import type { AttributeSet, Configuration, Group, Primitive, Resource, Role } from "./configuration.ts";
import { levelName, TOPOLOGY_ID } from "./fencing-topology.ts";
import { findResource, objectIds, resourcesNamedBy } from "./resources.ts";

export { mergeUpdate } from "./merge.ts";

export interface Removal {
  readonly configuration: Configuration;
  /** The groups, constraints and fencing levels that could not stand without what was removed. */
  readonly alsoRemoved: string[];
}

/** The meta attributes that say whether a resource is to run, and whether it may be touched. */
const SWITCHES = ["target-role", "is-managed", "maintenance"];

/** As crmsh's `delete`. The members of a removed group stay, as primitives of their own. */
export function removeObjects(configuration: Configuration, ids: readonly string[]): Removal {
  const asked = new Set(ids);
  const emptiedGroups = configuration.resources
    .filter((group) => group.kind === "group" && group.members.every(({ id }) => asked.has(id)))
    .map(({ id }) => id);
  const gone = new Set([...asked, ...emptiedGroups]);
  const isGoneResource = (id: string): boolean => gone.has(id) && findResource(configuration, id) !== undefined;
  for (const constraint of configuration.constraints) {
    if (resourcesNamedBy(constraint).some(isGoneResource)) gone.add(constraint.id);
  }

  const stays = ({ id }: { id?: string }): boolean => id === undefined || !gone.has(id);
  const resources = configuration.resources.flatMap((resource): Resource[] => {
    if (resource.kind === "primitive") return stays(resource) ? [resource] : [];
    const members = resource.members.filter(stays);
    return stays(resource) ? [{ ...resource, members }] : members.map((member) => release(member, resource));
  });
  // A node may share its name with an object; then the object is meant.
  const objects = new Set(objectIds(configuration));
  const levels = asked.has(TOPOLOGY_ID) && !objects.has(TOPOLOGY_ID) ? [] : configuration.fencingLevels.filter(stays);
  // A level that would lose only some of its devices stays whole, for `validate` to refuse: the rest may cut no power.
  const emptiedLevels = new Set(levels.filter(({ devices }) => devices.every(isGoneResource)));
  return {
    configuration: {
      properties: configuration.properties.filter(stays),
      resourceDefaults: configuration.resourceDefaults.filter(stays),
      operationDefaults: configuration.operationDefaults.filter(stays),
      nodes: configuration.nodes.filter(({ name }) => !asked.has(name) || objects.has(name)),
      resources,
      constraints: configuration.constraints.filter(stays),
      fencingLevels: levels.filter((level) => !emptiedLevels.has(level)),
    },
    alsoRemoved: [...[...gone].filter((id) => !asked.has(id)), ...[...emptiedLevels].map(levelName)],
  };
}

/** A member takes its group's switches along, so that deleting a stopped group starts nothing. */
function release(member: Primitive, group: Group): Primitive {
  const [own, inherited] = [valuesOf(member.meta), valuesOf(group.meta)];
  const carried = SWITCHES.filter((name) => inherited.has(name) && !own.has(name));
  return { ...member, meta: carried.reduce((sets, name) => withValue(sets, name, inherited.get(name)), member.meta) };
}

/** A value of undefined removes the attribute. */
export function setMeta(
  configuration: Configuration,
  id: string,
  name: string,
  value: string | undefined,
): Configuration {
  return changeSets(configuration, [id], "meta", (sets) => withValue(sets, name, value));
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

/** A member's own role outranks its group's. So a group's members give theirs up, and a member needs only its own. */
export function setTargetRole(configuration: Configuration, id: string, role: Role): Configuration {
  const resource = findResource(configuration, id);
  const members = resource?.kind === "group" ? resource.members.map((member) => member.id) : [];
  const cleared = changeSets(configuration, members, "meta", (sets) => withoutValues(sets, new Set(["target-role"])));
  return setMeta(cleared, id, "target-role", role);
}

function changeSets(
  configuration: Configuration,
  ids: readonly string[],
  field: "meta" | "parameters",
  change: (sets: readonly AttributeSet[]) => AttributeSet[],
): Configuration {
  const missing = ids.find((id) => !findResource(configuration, id));
  if (missing !== undefined) throw new Error(`There is no resource ${missing} to change.`);
  const chosen = new Set(ids);
  const edit = <Kind extends Resource>(resource: Kind): Kind =>
    chosen.has(resource.id) ? { ...resource, [field]: change(resource[field]) } : resource;
  const resources = configuration.resources.map((resource) =>
    edit(resource.kind === "group" ? { ...resource, members: resource.members.map(edit<Primitive>) } : resource),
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
  const entries = isListed ? configuration.nodes : [...configuration.nodes, { name: node, attributes: [] }];
  const nodes = entries.map((entry) =>
    entry.name === node ? { ...entry, attributes: withValue(entry.attributes, name, value) } : entry,
  );
  return { ...configuration, nodes };
}
