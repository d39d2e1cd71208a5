// What groups and orders say, once sets, tags and templates are spelled out.
import type { Configuration, Group, Order, OrderedAction, ResourceSet } from "./configuration.ts";
import { edgesBehindCycles } from "./cycles.ts";
import { memoise } from "./memoise.ts";
import { findResource, membersOf, referentsOf, resourcesOf } from "./resources.ts";
import { resourceSettings } from "./settings.ts";
import type { Dependency } from "./status.ts";

export interface Side {
  readonly resources: readonly string[];
  readonly action: OrderedAction;
}

/** The action of the resources of `first` comes before that of the resources of `then`. */
export interface Ordering {
  readonly first: Side;
  readonly then: Side;
  readonly strength: Order["strength"];
  /** The opposite actions run in reverse. */
  readonly symmetrical: boolean;
  /** If not, one resource of `first`, or one of its replicas, is enough for `then` to run. */
  readonly requireAll: boolean;
  readonly source: Order;
}

export const OPPOSITE = { start: "stop", stop: "start", promote: "demote", demote: "promote" } as const;

export function isUpward(action: OrderedAction): boolean {
  return action === "start" || action === "promote";
}

export const orderingsOf = memoise((configuration: Configuration): readonly Ordering[] =>
  configuration.constraints.flatMap((order) => {
    if (order.kind !== "order") return [];
    return order.sets?.length ? fromSets(configuration, order, order.sets) : fromPair(configuration, order);
  }),
);

function ordering(source: Order, first: Side, then: Side, strength = source.strength): Ordering {
  const symmetrical = strength !== "Serialize" && (source.symmetrical ?? true);
  return { first, then, strength, symmetrical, requireAll: true, source };
}

function fromPair(configuration: Configuration, order: Order): Ordering[] {
  const { first, then, firstAction = "start", thenAction = firstAction, requireAll = true } = order;
  if (first === undefined || then === undefined) return [];
  const sideOf = (id: string, action: OrderedAction): Side => ({ resources: referentsOf(configuration, id), action });
  return [{ ...ordering(order, sideOf(first, firstAction), sideOf(then, thenAction)), requireAll }];
}

/** Each set follows the one before it, and in a sequential set so does each resource. */
function fromSets(configuration: Configuration, order: Order, sets: readonly ResourceSet[]): Ordering[] {
  const orderings: Ordering[] = [];
  let previous: { side: Side; requireAll: boolean } | undefined;
  for (const set of sets) {
    const { action = "start", strength = order.strength, sequential = true } = set;
    const resources = set.resources.flatMap((id) => referentsOf(configuration, id));
    const side = (some: readonly string[]): Side => ({ resources: some, action });
    if (sequential || strength === "Serialize") {
      for (let index = 1; index < resources.length; index++) {
        const [first, then] = [resources.slice(index - 1, index), resources.slice(index, index + 1)];
        orderings.push(ordering(order, side(first), side(then), strength));
      }
    }
    if (previous) {
      const then = side(sequential && previous.requireAll ? resources.slice(0, 1) : resources);
      orderings.push({ ...ordering(order, previous.side, then), requireAll: previous.requireAll });
    }
    const requireAll = set.requireAll ?? order.requireAll ?? true;
    previous = { side: side(sequential && requireAll ? resources.slice(-1) : resources), requireAll };
  }
  return orderings;
}

export interface Step {
  readonly action: OrderedAction;
  readonly primitive: string;
}

/** One step that comes before another, and the group or order that says so. */
export interface Precedence {
  readonly first: Step;
  readonly then: Step;
  readonly source: Group | Order;
  readonly mandatory: boolean;
  readonly symmetrical: boolean;
}

export function precedencesOf(configuration: Configuration): Precedence[] {
  const stated = [
    ...resourcesOf(configuration).flatMap(({ resource }) =>
      resource.kind === "group" && isOrdered(configuration, resource) ? withinGroup(resource) : [],
    ),
    ...orderingsOf(configuration).flatMap((each) => betweenSides(configuration, each)),
  ];
  return [...stated, ...stated.filter(({ symmetrical }) => symmetrical).map(inReverse)];
}

function isOrdered(configuration: Configuration, group: Group): boolean {
  return resourceSettings(configuration, group, []).ordered;
}

function withinGroup(group: Group): Precedence[] {
  const starts = group.members.map(({ id }): Step => ({ action: "start", primitive: id }));
  return starts.flatMap((first, index) => {
    const then = starts[index + 1];
    return then ? [{ first, then, source: group, mandatory: true, symmetrical: true }] : [];
  });
}

function betweenSides(configuration: Configuration, each: Ordering): Precedence[] {
  const { source, strength, symmetrical } = each;
  const thens = outerSteps(configuration, each.then, "opening");
  return outerSteps(configuration, each.first, "closing").flatMap((first) =>
    thens.map((then) => ({ first, then, source, mandatory: strength === "Mandatory", symmetrical })),
  );
}

/** The steps with which each resource's action opens, or closes. */
function outerSteps(configuration: Configuration, { resources, action }: Side, end: "opening" | "closing"): Step[] {
  return resources.flatMap((id) => {
    const resource = findResource(configuration, id);
    if (!resource) return [];
    const inner = resource.kind === "clone" ? resource.child : resource;
    const steps = membersOf(inner).map((member) => ({ action, primitive: member.id }));
    if (inner.kind !== "group" || !isOrdered(configuration, inner)) return steps;
    return isUpward(action) === (end === "opening") ? steps.slice(0, 1) : steps.slice(-1);
  });
}

function inReverse(precedence: Precedence): Precedence {
  const undo = ({ action, primitive }: Step): Step => ({ action: OPPOSITE[action], primitive });
  return { ...precedence, first: undo(precedence.then), then: undo(precedence.first) };
}

/**
 * Direct pairs only: an order on a group links its last or first member.
 * A valid configuration yields no cycle, because all but mandatory orders of starts give way where they would close one.
 */
export const dependenciesOf = memoise((configuration: Configuration): readonly Dependency[] => {
  const links = precedencesOf(configuration)
    .filter(({ first, then, symmetrical }) => isUpward(first.action) && isUpward(then.action) && symmetrical)
    .map(({ first, then, mandatory }) => ({
      first: first.primitive,
      then: then.primitive,
      firm: mandatory && first.action === "start" && then.action === "start",
    }));
  const stuck = new Set(edgesBehindCycles(links));
  const kept = links.filter((link) => link.firm || !stuck.has(link));
  return [...new Map(kept.map(({ first, then }) => [`${first} ${then}`, { first, then }])).values()];
});
