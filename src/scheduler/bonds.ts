// Groups and colocation constraints, with their sets, tags and templates, reduced to bonds between two parties.
// A party is what is placed in one turn: a clone, or a primitive outside of any clone.
import type { Colocation, Configuration, Group, Resource, ResourceSet, Role } from "../cib/configuration.ts";
import { cloneOf, findResource, parentsOf, referentsOf } from "../cib/resources.ts";
import { type ResourceSettings, resourceSettings } from "../cib/settings.ts";
import { INFINITY } from "../cib/values.ts";
import type { Origin } from "./reasons.ts";

export type CloneRole = "Promoted" | "Unpromoted";

/** One side of a colocation, as it is configured. */
export interface End {
  readonly resource: Resource;
  readonly settings: ResourceSettings;
  /** Only the replicas in this role are meant. */
  readonly role: CloneRole | undefined;
}

/** A colocation between two configured resources. */
export interface Pairing {
  readonly dependent: End;
  readonly primary: End;
  readonly score: number;
  /** Nodes that agree in this attribute count as one. */
  readonly attribute: string | undefined;
  /** Whether the dependent may move a primary that runs. */
  readonly influence: boolean;
  readonly origin: Origin;
}

export interface Bond {
  readonly pairing: Pairing;
  readonly dependent: string;
  readonly primary: string;
  /** The party that has to be placed before the dependent: a group is placed whole. */
  readonly awaited: string;
}

export function isMandatory({ score }: { readonly score: number }): boolean {
  return Math.abs(score) >= INFINITY;
}

export function pairingsOf(configuration: Configuration): Pairing[] {
  return [
    ...configuration.resources.flatMap((resource) => (resource.kind === "group" ? chain(configuration, resource) : [])),
    ...configuration.constraints.flatMap((constraint) =>
      constraint.kind === "colocation"
        ? pairsOf(constraint, configuration).flatMap(resolve(configuration, constraint))
        : [],
    ),
  ];
}

/** Each member of a group runs with the one before it. */
function chain(configuration: Configuration, group: Group): Pairing[] {
  if (!resourceSettings(configuration, group, []).collocated) return [];
  const origin: Origin = { kind: "group", id: group.id };
  const ends = group.members.flatMap(({ id }) => endOf(configuration, { id, role: undefined }) ?? []);
  return ends.flatMap((dependent, position) => {
    const primary = ends[position - 1];
    const influence = dependent.settings.critical;
    return primary ? [{ dependent, primary, score: INFINITY, attribute: undefined, influence, origin }] : [];
  });
}

interface Mention {
  readonly id: string;
  readonly role: Role | undefined;
}

interface Pair {
  readonly dependent: Mention;
  readonly primary: Mention;
  readonly score: number;
}

function pairsOf(constraint: Colocation, configuration: Configuration): Pair[] {
  const { resource, role, withRole, score } = constraint;
  const mentionsOf = ({ resources, role }: ResourceSet): Mention[] =>
    resources.flatMap((id) => referentsOf(configuration, id)).map((id) => ({ id, role }));
  const sets = constraint.sets ?? [
    { resources: resource === undefined ? [] : [resource], role, sequential: false },
    { resources: constraint.with === undefined ? [] : [constraint.with], role: withRole, sequential: false },
  ];
  return sets.flatMap((set, position) => {
    const mentions = mentionsOf(set);
    const within = set.sequential === false ? [] : pairsWithin(set, mentions, set.score ?? score);
    const next = sets[position + 1];
    if (!next) return within;
    // A set follows the next one. A sequential set is a chain, so one end of it stands for all.
    const dependents = set.sequential === false ? mentions : mentions.slice(0, 1);
    const primaries = next.sequential === false ? mentionsOf(next) : mentionsOf(next).slice(-1);
    return [
      ...within,
      ...dependents.flatMap((dependent) => primaries.map((primary) => ({ dependent, primary, score }))),
    ];
  });
}

/** Each runs with the one before it, as in a group; or apart from all before it, since "apart" does not carry over. */
function pairsWithin(set: ResourceSet, mentions: readonly Mention[], score: number): Pair[] {
  const sequence = set.ordering === "listed" && score > 0 ? mentions.toReversed() : mentions;
  return sequence.flatMap((dependent, position) =>
    sequence
      .slice(score > 0 ? Math.max(0, position - 1) : 0, position)
      .map((primary) => ({ dependent, primary, score })),
  );
}

function resolve(configuration: Configuration, constraint: Colocation): (pair: Pair) => Pairing[] {
  const origin: Origin = { kind: "colocation", id: constraint.id };
  const attribute = constraint.nodeAttribute === "#uname" ? undefined : constraint.nodeAttribute;
  return ({ score, ...pair }) => {
    const [dependent, primary] = [endOf(configuration, pair.dependent), endOf(configuration, pair.primary)];
    if (!dependent || !primary || dependent.resource === primary.resource || score === 0) return [];
    const influence = constraint.influence ?? dependent.settings.critical;
    return [{ dependent, primary, score, attribute, influence, origin }];
  };
}

/** What is inside a clone stands for the clone. A role that the resource cannot have voids the colocation. */
function endOf(configuration: Configuration, { id, role }: Mention): End | undefined {
  const resource = cloneOf(configuration, id) ?? findResource(configuration, id);
  if (!resource || role === "Stopped") return undefined;
  const settings = resourceSettings(configuration, resource, parentsOf(configuration, resource.id));
  if (role === undefined || role === "Started") return { resource, settings, role: undefined };
  return resource.kind === "clone" && settings.promotable ? { resource, settings, role } : undefined;
}

/** A group follows through its first member. What must run with a group needs all of it, and so its last member. */
export function bondsOf(pairings: readonly Pairing[]): Bond[] {
  const bonds = pairings.flatMap((pairing) => {
    const awaited = partiesOf(pairing.primary).at(-1);
    const primaries = representatives(pairing.primary, pairing.score >= INFINITY ? -1 : 0);
    return representatives(pairing.dependent, 0).flatMap((dependent) =>
      primaries.flatMap((primary) =>
        dependent === primary ? [] : [{ pairing, dependent, primary, awaited: awaited ?? primary }],
      ),
    );
  });
  return withoutMoot(bonds);
}

function partiesOf({ resource }: End): string[] {
  return resource.kind === "group" ? resource.members.map(({ id }) => id) : [resource.id];
}

function representatives(end: End, position: 0 | -1): string[] {
  const parties = partiesOf(end);
  return end.settings.collocated ? parties.slice(position, position + 1 || undefined) : parties;
}

/** A wish between two parties adds nothing to a mandatory bond, and against it would have one chase the other. */
function withoutMoot(bonds: readonly Bond[]): Bond[] {
  const keyOf = ({ dependent, primary }: Bond): string => [dependent, primary].sort().join(" ");
  const isPlain = ({ pairing }: Bond): boolean =>
    pairing.attribute === undefined &&
    [pairing.dependent, pairing.primary].every(({ resource }) => resource.kind !== "clone");
  const bound = new Set(bonds.filter((bond) => isPlain(bond) && isMandatory(bond.pairing)).map(keyOf));
  return bonds.filter((bond) => isMandatory(bond.pairing) || !bound.has(keyOf(bond)));
}

const KIND_RANKS = { primitive: 0, group: 1, clone: 2 } as const;

/** Where colocations compete, the other end decides which comes first: its priority, then its kind, then its id. */
export function byPrecedence(one: End, other: End): number {
  const rankOf = ({ resource, settings }: End): number => KIND_RANKS[resource.kind] + Number(settings.promotable);
  const [id, otherId] = [one.resource.id, other.resource.id];
  return (
    other.settings.priority - one.settings.priority ||
    rankOf(other) - rankOf(one) ||
    Number(id > otherId) - Number(id < otherId)
  );
}
