// What follows from the configuration alone. A configuration never changes, so this is worked out once for each.
import type {
  Clone,
  Configuration,
  Group,
  Location,
  Primitive,
  ResourceSet,
  Role,
  TicketConstraint,
} from "../cib/configuration.ts";
import { readPattern } from "../cib/fencing-topology.ts";
import { memoise } from "../cib/memoise.ts";
import { agentName, cloneOf, primitivesOf, referentsOf } from "../cib/resources.ts";
import {
  type ResourceSettings,
  hasParameterRules,
  parametersOf,
  resourceSettings,
  utilizationOf,
} from "../cib/settings.ts";
import { type Bond, type CloneRole, type Pairing, bondsOf, byPrecedence, pairingsOf } from "./bonds.ts";
import { groupBy } from "./group-by.ts";
import type { Origin } from "./reasons.ts";

export interface Resource {
  readonly primitive: Primitive;
  readonly parents: readonly (Group | Clone)[];
  readonly agent: string;
  /** Undefined if rules make them differ from node to node. */
  readonly parameters: Readonly<Record<string, string>> | undefined;
  readonly settings: ResourceSettings;
  readonly utilization: ReadonlyMap<string, number>;
}

export interface Colocation<T> {
  readonly dependent: T;
  readonly primary: T;
  readonly score: number;
  readonly origin: Origin;
  /** Nodes that agree in this attribute count as one. */
  readonly attribute?: string;
  /** The role that the primary has to be in. */
  readonly role?: CloneRole;
}

/** A constraint as it applies to one of the resources that it names. */
export interface Application<Constraint> {
  readonly constraint: Constraint;
  readonly resource: string;
  readonly role: Role | undefined;
  /** What the groups of a pattern matched in the id. */
  readonly submatches?: readonly string[];
}

export interface Blueprint {
  /** By the primitive's id. */
  readonly resources: ReadonlyMap<string, Resource>;
  /** By the id of the resource that they apply to. */
  readonly locations: ReadonlyMap<string, readonly Application<Location>[]>;
  readonly tickets: readonly Application<TicketConstraint>[];
  readonly pairings: readonly Pairing[];
  /** The parties that each is to run with, whichever of the two follows the other. */
  readonly companions: ReadonlyMap<string, readonly string[]>;
  /** The same bonds twice: as a dependent follows them, and as a primary hears them. */
  readonly bondsByPrimary: readonly Bond[];
  readonly bondsByDependent: readonly Bond[];
}

export const blueprintOf = memoise((configuration: Configuration): Blueprint => {
  const { constraints } = configuration;
  const pairings = pairingsOf(configuration);
  const bonds = bondsOf(pairings);
  return {
    resources: new Map(
      primitivesOf(configuration).map(({ primitive, parents }) => [
        primitive.id,
        describe(configuration, primitive, parents),
      ]),
    ),
    locations: groupBy(
      constraints.flatMap((each) => (each.kind === "location" ? locationsOf(configuration, each) : [])),
      ({ resource }) => resource,
    ),
    tickets: constraints.flatMap((each) => (each.kind === "ticket" ? applicationsOf(configuration, each) : [])),
    pairings,
    companions: companionsOf(bonds),
    bondsByPrimary: bonds.toSorted((a, b) => byPrecedence(a.pairing.primary, b.pairing.primary)),
    bondsByDependent: bonds.toSorted((a, b) => byPrecedence(a.pairing.dependent, b.pairing.dependent)),
  };
});

function companionsOf(bonds: readonly Bond[]): Map<string, string[]> {
  const companions = new Map(
    bonds.flatMap(({ dependent, primary }) => [dependent, primary]).map((id) => [id, new Array<string>()]),
  );
  for (const { dependent, primary, pairing } of bonds) {
    if (pairing.score < 0) continue;
    companions.get(dependent)?.push(primary);
    companions.get(primary)?.push(dependent);
  }
  return companions;
}

function describe(configuration: Configuration, primitive: Primitive, parents: Resource["parents"]): Resource {
  return {
    primitive,
    parents,
    agent: agentName(primitive.agent),
    parameters: hasParameterRules(primitive, parents) ? undefined : parametersOf(primitive, parents),
    settings: resourceSettings(configuration, primitive, parents),
    utilization: utilizationOf(primitive),
  };
}

/** What is inside a clone stands for the clone. */
function applicationsOf<Constraint extends Location | TicketConstraint>(
  configuration: Configuration,
  constraint: Constraint,
): Application<Constraint>[] {
  const sets: readonly ResourceSet[] = constraint.sets ?? [
    { resources: constraint.resource === undefined ? [] : [constraint.resource] },
  ];
  return sets.flatMap(({ resources, role = constraint.role }) =>
    resources
      .flatMap((id) => referentsOf(configuration, id))
      .map((id) => ({ constraint, role, resource: cloneOf(configuration, id)?.id ?? id })),
  );
}

/** A pattern is tried on the resources that are part of no other. */
function locationsOf(configuration: Configuration, constraint: Location): Application<Location>[] {
  const { pattern, role } = constraint;
  if (pattern === undefined) return applicationsOf(configuration, constraint);
  const inverted = pattern.startsWith("!");
  const expression = readPattern(pattern.slice(Number(inverted)));
  if (!expression) return [];
  return configuration.resources.flatMap(({ id }) => {
    const match = expression.exec(id);
    return (match === null) === inverted ? [{ constraint, role, resource: id, submatches: [...(match ?? [])] }] : [];
  });
}
