// `delete`: what goes with the objects that are named, and what is left of those that held them.
import { withAlerts } from "./alerts.ts";
import { valuesOf, withValue } from "./attributes.ts";
import type { Configuration, Constraint, Resource } from "./configuration.ts";
import { levelName, TOPOLOGY_ID } from "./fencing-topology.ts";
import { withoutOrphans } from "./foreign.ts";
import { objectIds, resourcesNamedBy, writtenResourcesOf } from "./resources.ts";
import { changeTree, childrenOf, type NestedResource, treeOf } from "./tree.ts";
import { parseRole } from "./values.ts";
import { withWindows } from "./windows.ts";

export interface Removal {
  readonly configuration: Configuration;
  /** The groups, clones, tags, constraints, windows and fencing levels that could not stand without what was removed. */
  readonly alsoRemoved: string[];
}

/**
 * As crmsh's `delete`. What a removed group or clone held stays, and stands alone.
 * The users of a removed template stay too, for `validate` to refuse.
 */
export function removeObjects(configuration: Configuration, ids: readonly string[]): Removal {
  const asked = new Set(ids);
  // A node or a foreign section may share its name with an object; then the object is meant.
  const objects = new Set(objectIds(configuration));
  const isAskedOtherwise = (name: string): boolean => asked.has(name) && !objects.has(name);
  const gone = withDependants(configuration, new Set(ids.filter((id) => objects.has(id))));
  const stays = ({ id }: { id?: string }): boolean => id === undefined || !gone.has(id);
  const levels = isAskedOtherwise(TOPOLOGY_ID) ? [] : configuration.fencingLevels.filter(stays);
  // A level that would lose only some of its devices stays whole, for `validate` to refuse: the rest may cut no power.
  const emptiedLevels = new Set(levels.filter(({ devices }) => devices.every((id) => gone.has(id))));
  const left = {
    properties: configuration.properties.filter(stays),
    resourceDefaults: configuration.resourceDefaults.filter(stays),
    operationDefaults: configuration.operationDefaults.filter(stays),
    nodes: configuration.nodes.filter(({ name }) => !isAskedOtherwise(name)),
    templates: configuration.templates.filter(stays),
    resources: configuration.resources.flatMap((top) => remainsOf(top, gone)),
    tags: configuration.tags.filter(stays).map((tag) => ({ ...tag, members: survivors(tag.members, gone) })),
    constraints: configuration.constraints.filter(stays).map((constraint) => thinned(constraint, gone)),
    fencingLevels: levels.filter((level) => !emptiedLevels.has(level)),
  };
  const foreign = configuration.foreign.filter(({ owner, name }) => owner !== undefined || !isAskedOtherwise(name));
  const windows = configuration.windows?.filter(stays) ?? [];
  const alerts = configuration.alerts?.filter(stays) ?? [];
  const remaining = { ...configuration, ...left, foreign: withoutOrphans(foreign, [left, alerts]) };
  return {
    configuration: withAlerts(withWindows(remaining, windows), alerts),
    alsoRemoved: [...[...gone].filter((id) => !asked.has(id)), ...[...emptiedLevels].map(levelName)],
  };
}

function survivors(ids: readonly string[], gone: ReadonlySet<string>): string[] {
  return ids.filter((id) => !gone.has(id));
}

function withDependants(configuration: Configuration, gone: Set<string>): Set<string> {
  const addIfEmptied = (id: string, members: readonly string[]): void => {
    if (members.length > 0 && members.every((member) => gone.has(member))) gone.add(id);
  };
  // Groups first, since a clone may lose its group.
  for (const kind of ["group", "clone"]) {
    for (const { resource } of writtenResourcesOf(configuration)) {
      if (resource.kind === kind)
        addIfEmptied(
          resource.id,
          childrenOf(resource).map(({ id }) => id),
        );
    }
  }
  for (const tag of configuration.tags) addIfEmptied(tag.id, tag.members);
  for (const constraint of configuration.constraints) {
    const named = resourcesNamedBy(constraint);
    const left = survivors(named, gone).length;
    const needed = constraint.kind === "order" || constraint.kind === "colocation" ? 2 : 1;
    if (left < named.length && left < needed) gone.add(constraint.id);
  }
  for (const { id, resource } of configuration.windows ?? [])
    addIfEmptied(id, resource === undefined ? [] : [resource]);
  // A tag may hold constraints and windows, too.
  for (const tag of configuration.tags) addIfEmptied(tag.id, tag.members);
  return gone;
}

function thinned(constraint: Constraint, gone: ReadonlySet<string>): Constraint {
  if (!constraint.sets) return constraint;
  const sets = constraint.sets.map((set) => ({ ...set, resources: survivors(set.resources, gone) }));
  return { ...constraint, sets: sets.filter(({ resources }) => resources.length > 0) };
}

function remainsOf(top: Resource, gone: ReadonlySet<string>): Resource[] {
  const stays = ({ id }: Resource): boolean => !gone.has(id);
  const thinnedTop = changeTree(top, (resource) =>
    resource.kind === "group" && !resource.members.every(stays)
      ? { ...resource, members: resource.members.filter(stays) }
      : resource,
  );
  return treeOf(thinnedTop)
    .filter(({ resource, parents }) => stays(resource) && !parents.some(stays))
    .map(released);
}

/** The meta attributes that say whether a resource is to run, whether it may be touched, and on which volumes. */
const SWITCHES = ["target-role", "is-managed", "maintenance", "claims"];

/** It takes along the switches that it inherited, so that deleting a stopped group starts nothing. */
function released({ resource, parents }: NestedResource): Resource {
  const [own, inherited] = [valuesOf(resource.meta), valuesOf(...parents.map(({ meta }) => meta))];
  const isRoleOfClones = (text = ""): boolean => /promoted/i.test(parseRole(text) ?? "");
  const carried = SWITCHES.filter(
    (name) => inherited.has(name) && !own.has(name) && !(name === "target-role" && isRoleOfClones(inherited.get(name))),
  );
  if (carried.length === 0) return resource;
  return {
    ...resource,
    meta: carried.reduce((sets, name) => withValue(sets, name, inherited.get(name)), resource.meta),
  };
}

/** Gives ids that are no objects a primitive each, so that what names them can be removed with them. */
export function withPlaceholders(configuration: Configuration, ids: readonly string[]): Configuration {
  const agent = { class: "ocf", provider: "systole", type: "dummy" };
  const blank = { kind: "primitive" as const, agent, parameters: [], meta: [], utilization: [], operations: [] };
  return { ...configuration, resources: [...configuration.resources, ...ids.map((id) => ({ ...blank, id }))] };
}
