// Parts a Pacemaker configuration into what systole can run and what it cannot. Whatever needs the latter goes with
// it: without its constraint, it would start where it must not, or a second time.
import type { Colocation, Configuration, Primitive } from "../../cib/configuration.ts";
import { isUpward, precedencesOf } from "../../cib/dependencies.ts";
import { removeObjects, withPlaceholders } from "../../cib/removal.ts";
import { AGENT_CLASSES, faultInName, isLinuxHaPlugIn } from "../../cib/agent-classes.ts";
import { agentName, findResource, membersOf, objectIds, primitivesOf, referentsOf } from "../../cib/resources.ts";
import { INFINITY } from "../../cib/values.ts";
import type { Aside } from "../../formats/set-aside.ts";
import { whyNeedsCorosync } from "./corosync.ts";

export interface Omission {
  readonly id: string;
  /** A clause. */
  readonly why: string;
}

export interface Sifted {
  readonly configuration: Configuration;
  readonly omissions: readonly Omission[];
}

const FEATURES: Record<Aside["feature"], string> = {
  acl: "access control lists (ACLs) are not enforced: whoever can read the node's directory has full access",
  bundle: "bundles are not supported: run the container as a primitive, a clone or a pod",
  "remote-node": "remote nodes are not supported: make the machine a full member",
  "guest-node": "guest nodes (meta remote-node or container) are not supported: make the guest a full member",
};

/** `sightings` are the primitives that run on a node that is left behind. */
export function sift(read: Configuration, asides: readonly Aside[], sightings: readonly Omission[] = []): Sifted {
  const resources = asides.filter(({ feature }) => feature !== "acl");
  const known = new Set(objectIds(read));
  const absent = new Set(resources.flatMap(({ id, inner }) => [id, inner ?? id]).filter((id) => !known.has(id)));
  const whole = withPlaceholders(read, [...absent]);
  const reasons = new Map<string, string>();
  const omit = ({ id, why }: Omission): void => {
    if (!reasons.has(id)) reasons.set(id, why);
  };

  for (const { id, feature, inner } of resources) {
    omit({ id, why: FEATURES[feature] });
    for (const member of primitivesIn(whole, [id])) omit({ id: member, why: `it is part of ${id}` });
    if (inner !== undefined) omit({ id: inner, why: `it runs in the bundle ${id}` });
  }
  const strangers = new Set(asides.flatMap(({ node }) => node ?? []));
  for (const omission of [...unrunnable(whole), ...sightings, ...placedOn(whole, strangers)]) omit(omission);
  const needers = needersIn(whole);
  // A Map's iterator also visits what is added on the way.
  for (const [needed] of reasons) for (const id of needers.get(needed) ?? []) omit({ id, why: `it needs ${needed}` });

  const { configuration, alsoRemoved } = removeObjects(whole, [...reasons.keys(), ...strangers]);
  return {
    configuration,
    omissions: [
      ...asides.filter(({ feature }) => feature === "acl").map(({ id }) => ({ id, why: FEATURES.acl })),
      ...[...reasons].map(([id, why]) => ({ id, why })),
      ...alsoRemoved.map((id) => ({ id, why: "it cannot stand without the above" })),
    ],
  };
}

function* unrunnable(configuration: Configuration): Iterable<Omission> {
  for (const { primitive } of primitivesOf(configuration)) {
    const why = whyNeedsCorosync(primitive) ?? whyUnknown(primitive);
    if (why !== undefined) yield { id: primitive.id, why };
  }
}

function whyUnknown({ agent }: Primitive): string | undefined {
  if (isLinuxHaPlugIn(agent)) {
    return `${agent.type} is a Linux-HA plug-in: use the fence_* agent for that device`;
  }
  if (agent.class === "") return undefined;
  if (!AGENT_CLASSES.includes(agent.class)) return `the agent class ${agent.class} is not supported`;
  return faultInName(agent) === undefined ? undefined : `${agentName(agent)} is not an agent's name`;
}

/** No member would find it running there, so it would be started a second time. */
function* placedOn(configuration: Configuration, nodes: ReadonlySet<string>): Iterable<Omission> {
  for (const constraint of configuration.constraints) {
    if (constraint.kind !== "location" || constraint.node === undefined || !nodes.has(constraint.node)) continue;
    const { id, node, resource, sets = [], score = 0 } = constraint;
    const named = resource === undefined ? sets.flatMap(({ resources }) => resources) : [resource];
    const placed = score < 0 ? [] : primitivesIn(configuration, named);
    for (const each of placed) yield { id: each, why: `${id} places it on ${node}, which does not carry over` };
    yield { id, why: `it names ${node}, which does not carry over` };
  }
}

/** For each primitive, those that may not run without it. */
function needersIn(configuration: Configuration): Map<string, string[]> {
  const needers = new Map<string, string[]>();
  const link = (needed: string, needer: string): void =>
    void needers.set(needed, [...(needers.get(needed) ?? []), needer]);
  for (const { first, then, mandatory } of precedencesOf(configuration)) {
    if (mandatory && isUpward(first.action) && isUpward(then.action)) link(first.primitive, then.primitive);
  }
  for (const constraint of configuration.constraints) {
    if (constraint.kind !== "colocation" || constraint.score < INFINITY) continue;
    for (const [leaders, followers] of pairsOf(constraint)) {
      for (const leader of primitivesIn(configuration, leaders)) {
        for (const follower of primitivesIn(configuration, followers)) link(leader, follower);
      }
    }
  }
  return needers;
}

/** Within a set, a resource follows the one before it. Among sets, one follows the next. */
function pairsOf({ resource, with: leader, sets = [] }: Colocation): [leaders: string[], followers: string[]][] {
  if (resource !== undefined && leader !== undefined) return [[[leader], [resource]]];
  return sets.flatMap(({ resources, sequential = true }, index): [string[], string[]][] => [
    [sets[index + 1]?.resources ?? [], resources],
    ...(sequential
      ? resources.slice(1).map((id, at): [string[], string[]] => [resources.slice(at, at + 1), [id]])
      : []),
  ]);
}

function primitivesIn(configuration: Configuration, ids: readonly string[]): string[] {
  return ids
    .flatMap((id) => referentsOf(configuration, id))
    .flatMap((id) => findResource(configuration, id) ?? [])
    .flatMap((resource) => membersOf(resource).map(({ id }) => id));
}
