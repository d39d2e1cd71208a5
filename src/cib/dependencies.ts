// What groups and orders say about single primitives.
import type { Configuration, Group, Order } from "./configuration.ts";
import { edgesBehindCycles } from "./cycles.ts";
import { memoise } from "./memoise.ts";
import { findResource, membersOf } from "./resources.ts";
import type { Dependency } from "./status.ts";

type Action = "start" | "stop";

export interface Step {
  readonly action: Action;
  readonly primitive: string;
}

/** One step that comes before another, and the group or order that says so. */
export interface Precedence {
  readonly first: Step;
  readonly then: Step;
  readonly source: Group | Order;
}

const OPPOSITE = { start: "stop", stop: "start" } as const;

export function precedencesOf(configuration: Configuration): Precedence[] {
  const stated = [
    ...configuration.resources.flatMap((resource) => (resource.kind === "group" ? withinGroup(resource) : [])),
    ...configuration.constraints.flatMap((order) => (order.kind === "order" ? fromOrder(configuration, order) : [])),
  ];
  return [...stated, ...stated.filter(({ source }) => isSymmetrical(source)).map(inReverse)];
}

export function isMandatory(source: Group | Order): boolean {
  return source.kind === "group" || source.strength === "Mandatory";
}

function isSymmetrical(source: Group | Order): boolean {
  return source.kind === "group" || source.symmetrical !== false;
}

function withinGroup(group: Group): Precedence[] {
  const starts = group.members.map(({ id }): Step => ({ action: "start", primitive: id }));
  return starts.flatMap((first, index) => {
    const then = starts[index + 1];
    return then ? [{ first, then, source: group }] : [];
  });
}

function fromOrder(configuration: Configuration, order: Order): Precedence[] {
  const { firstAction = "start", thenAction = firstAction } = order;
  const first = stepsOf(configuration, order.first, firstAction).at(-1);
  const then = stepsOf(configuration, order.then, thenAction).at(0);
  return first && then ? [{ first, then, source: order }] : [];
}

/** What it takes to start or stop a resource, in order. */
function stepsOf(configuration: Configuration, id: string, action: Action): Step[] {
  const resource = findResource(configuration, id);
  const steps = resource ? membersOf(resource).map((member) => ({ action, primitive: member.id })) : [];
  return action === "start" ? steps : steps.reverse();
}

function inReverse({ first, then, source }: Precedence): Precedence {
  const undo = ({ action, primitive }: Step): Step => ({ action: OPPOSITE[action], primitive });
  return { first: undo(then), then: undo(first), source };
}

/**
 * Direct pairs only: an order on a group links its last or first member.
 * A valid configuration yields no cycle, because optional orders give way where they would close one.
 */
export const dependenciesOf = memoise((configuration: Configuration): readonly Dependency[] => {
  const links = precedencesOf(configuration)
    .filter(({ first, then, source }) => first.action === "start" && then.action === "start" && isSymmetrical(source))
    .map(({ first, then, source }) => ({ first: first.primitive, then: then.primitive, source }));
  const stuck = new Set(edgesBehindCycles(links));
  const kept = links.filter((link) => isMandatory(link.source) || !stuck.has(link));
  return [...new Map(kept.map(({ first, then }) => [`${first} ${then}`, { first, then }])).values()];
});
