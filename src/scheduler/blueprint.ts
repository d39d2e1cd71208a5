// What follows from the configuration alone. A configuration never changes, so this is worked out once for each.
import type { Configuration, Location, Order, Primitive } from "../cib/configuration.ts";
import { agentName, membersOf, primitivesOf } from "../cib/resources.ts";
import {
  type ClusterSettings,
  type ResourceSettings,
  clusterSettings,
  parametersOf,
  resourceSettings,
} from "../cib/settings.ts";
import { INFINITY } from "../cib/values.ts";
import type { Origin } from "./reasons.ts";

export interface Resource {
  readonly primitive: Primitive;
  readonly agent: string;
  readonly parameters: Readonly<Record<string, string>>;
  readonly settings: ResourceSettings;
  /** Its own location constraints, and its group's. */
  readonly locations: { readonly constraint: Location; readonly scored: boolean }[];
  /** When its turn comes. It is placed then, once its primaries have had theirs. */
  turn: number;
}

export interface Colocation<T> {
  readonly dependent: T;
  readonly primary: T;
  readonly score: number;
  readonly origin: Origin;
}

export function isMandatory({ score }: Colocation<unknown>): boolean {
  return Math.abs(score) >= INFINITY;
}

/** `then` cannot start unless `first` runs. If the need is lasting, it cannot go on running without it either. */
export interface Need<T> {
  readonly first: T;
  readonly then: T;
  readonly lasting: boolean;
  readonly origin: Origin;
}

export type Verb = "start" | "stop";

/** Of the actions that happen anyway, those of `firsts` come before those of `thens`. */
export interface Sequence<T> {
  readonly firsts: readonly T[];
  readonly firstVerb: Verb;
  readonly thens: readonly T[];
  readonly thenVerb: Verb;
  readonly mandatory: boolean;
  readonly origin: Origin;
}

/** Two sides that never share a node. */
export type Rivalry<T> = readonly [readonly T[], readonly T[]];

/** Groups and constraints, reduced to four relations between primitives, which are named by id. */
export interface Blueprint {
  readonly settings: ClusterSettings;
  /** In the order of placement. */
  readonly resources: ReadonlyMap<string, Resource>;
  /** The primitives that each id stands for. */
  readonly members: ReadonlyMap<string, readonly string[]>;
  readonly colocations: Colocation<string>[];
  readonly needs: Need<string>[];
  readonly sequences: Sequence<string>[];
  readonly rivalries: Rivalry<string>[];
}

const blueprints = new WeakMap<Configuration, Blueprint>();

export function blueprintOf(configuration: Configuration): Blueprint {
  let blueprint = blueprints.get(configuration);
  if (!blueprint) blueprints.set(configuration, (blueprint = draw(configuration)));
  return blueprint;
}

function draw(configuration: Configuration): Blueprint {
  const resources = new Map<string, Resource>();
  const members = new Map<string, string[]>();
  for (const { primitive, parents } of primitivesOf(configuration)) {
    members.set(primitive.id, [primitive.id]);
    resources.set(primitive.id, {
      primitive,
      agent: agentName(primitive.agent),
      parameters: parametersOf(primitive, parents),
      settings: resourceSettings(configuration, primitive, parents),
      locations: [],
      turn: 0,
    });
  }
  const settings = clusterSettings(configuration);
  const blueprint: Blueprint = {
    settings,
    resources,
    members,
    colocations: [],
    needs: [],
    sequences: [],
    rivalries: [],
  };

  for (const resource of configuration.resources) {
    const ids = membersOf(resource).map(({ id }) => id);
    members.set(resource.id, ids);
    chainMembers(blueprint, ids, { kind: "group", id: resource.id });
  }
  for (const constraint of configuration.constraints) {
    if (constraint.kind === "location") addLocation(blueprint, constraint);
    else if (constraint.kind === "order") addOrder(blueprint, constraint);
    else {
      const origin: Origin = { kind: "colocation", id: constraint.id };
      addColocation(blueprint, {
        dependent: constraint.resource,
        primary: constraint.with,
        score: constraint.score,
        origin,
      });
    }
  }
  const sifted = { ...blueprint, colocations: withoutMoot(blueprint.colocations) };
  sortColocations(sifted);
  return { ...sifted, resources: inPlacementOrder(configuration, sifted) };
}

/** Each member of a group runs with, and after, the one before it. */
function chainMembers(blueprint: Blueprint, ids: readonly string[], origin: Origin): void {
  ids.forEach((id, index) => {
    const previous = ids[index - 1];
    if (previous === undefined) return;
    blueprint.colocations.push({ dependent: id, primary: previous, score: INFINITY, origin });
    blueprint.needs.push({ first: previous, then: id, lasting: true, origin });
  });
}

/** A group's score counts once, for its first member. The others follow, and are only let onto the same nodes. */
function addLocation({ members, resources }: Blueprint, constraint: Location): void {
  if (constraint.role === "Promoted" || constraint.role === "Stopped") return;
  members.get(constraint.resource)?.forEach((id, index) => {
    resources.get(id)?.locations.push({ constraint, scored: index === 0 });
  });
}

/** A group follows through its first member. What must run with a group needs all of it, and so its last member. */
function addColocation({ members, colocations, rivalries }: Blueprint, colocation: Colocation<string>): void {
  const dependents = members.get(colocation.dependent) ?? [];
  const primaries = members.get(colocation.primary) ?? [];
  const [dependent] = dependents;
  const primary = primaries.at(colocation.score >= INFINITY ? -1 : 0);
  if (dependent === undefined || primary === undefined || dependent === primary || colocation.score === 0) return;
  colocations.push({ ...colocation, dependent, primary });
  if (colocation.score <= -INFINITY) rivalries.push([dependents, primaries]);
}

/** A wish between two resources adds nothing to a mandatory colocation, and against it would have one chase the other. */
function withoutMoot(colocations: readonly Colocation<string>[]): Colocation<string>[] {
  const pairOf = ({ dependent, primary }: Colocation<string>): string => [dependent, primary].sort().join(" ");
  const bound = new Set(colocations.filter(isMandatory).map(pairOf));
  return colocations.filter((colocation) => isMandatory(colocation) || !bound.has(pairOf(colocation)));
}

/** Where colocations compete, the other resource's priority decides which comes first, and then its id. */
function sortColocations({ colocations, resources }: Blueprint): void {
  const priorityOf = (id: string): number => resources.get(id)?.settings.priority ?? 0;
  const compare = (a: string, b: string): number => priorityOf(b) - priorityOf(a) || Number(a > b) - Number(a < b);
  colocations.sort((a, b) => compare(a.primary, b.primary) || compare(a.dependent, b.dependent));
}

const OPPOSITE = { start: "stop", stop: "start" } as const;

function addOrder(blueprint: Blueprint, order: Order): void {
  const firstVerb = order.firstAction ?? "start";
  const sequence: Sequence<string> = {
    firsts: blueprint.members.get(order.first) ?? [],
    firstVerb,
    thens: blueprint.members.get(order.then) ?? [],
    thenVerb: order.thenAction ?? firstVerb,
    mandatory: order.strength === "Mandatory",
    origin: { kind: "order", id: order.id },
  };
  const symmetrical = order.symmetrical ?? true;
  for (const direction of symmetrical ? [sequence, inverseOf(sequence)] : [sequence]) {
    const { firsts, thens, mandatory, origin } = direction;
    const first = firsts.at(-1);
    if (first === undefined) continue;
    if (mandatory && direction.firstVerb === "start" && direction.thenVerb === "start") {
      for (const then of thens) blueprint.needs.push({ first, then, lasting: symmetrical, origin });
    } else {
      blueprint.sequences.push(direction);
    }
  }
}

function inverseOf(sequence: Sequence<string>): Sequence<string> {
  const { firsts, firstVerb, thens, thenVerb } = sequence;
  return { ...sequence, firsts: thens, firstVerb: OPPOSITE[thenVerb], thens: firsts, thenVerb: OPPOSITE[firstVerb] };
}

/** By falling priority, then as written; but each after those that it is colocated with. */
function inPlacementOrder(configuration: Configuration, blueprint: Blueprint): Map<string, Resource> {
  const primariesOf = new Map<string, string[]>();
  for (const id of blueprint.resources.keys()) primariesOf.set(id, []);
  for (const { dependent, primary } of blueprint.colocations) primariesOf.get(dependent)?.push(primary);

  const workList = configuration.resources
    .map((resource) => ({ id: resource.id, priority: resourceSettings(configuration, resource, []).priority }))
    .sort((a, b) => b.priority - a.priority)
    .flatMap(({ id }) => blueprint.members.get(id) ?? [])
    .map((id) => ({ id, primariesPlaced: false }))
    .reverse();
  const visited = new Set<string>();
  const ordered = new Map<string, Resource>();
  for (let next = workList.pop(); next; next = workList.pop()) {
    const { id, primariesPlaced } = next;
    const resource = blueprint.resources.get(id);
    if (resource && primariesPlaced) ordered.set(id, resource);
    if (!resource || visited.has(id)) continue;
    resource.turn = visited.add(id).size;
    workList.push({ id, primariesPlaced: true });
    for (const primary of primariesOf.get(id)?.toReversed() ?? [])
      workList.push({ id: primary, primariesPlaced: false });
  }
  return ordered;
}
