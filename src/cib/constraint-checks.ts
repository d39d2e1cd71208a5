// What constraints must satisfy: alone, against the resources that they name, and together.
import type { Configuration, Constraint, Location, OrderedAction, Role } from "./configuration.ts";
import { findCycle } from "./cycles.ts";
import { precedencesOf, type Step } from "./dependencies.ts";
import { podIdsOf } from "./inventory/consumer-checks.ts";
import { NODE_NAME_PATTERN } from "./limits.ts";
import { memoise } from "./memoise.ts";
import { checkAttributes } from "./option-checks.ts";
import { didYouMean, error, type Problem, quote, warning } from "./problem.ts";
import { findResource, parentsOf, resourcesNamedBy, resourcesOf } from "./resources.ts";
import { checkRule } from "./rule-checks.ts";
import { resourceSettings } from "./settings.ts";
import { closest } from "./suggest.ts";

const nameableIn = memoise((configuration: Configuration): ReadonlySet<string> => {
  const resources = resourcesOf(configuration).map(({ resource }) => resource);
  const ids = [...resources, ...configuration.templates, ...configuration.tags].map(({ id }) => id);
  return new Set([...ids, ...podIdsOf(configuration).keys()]);
});

export function* checkConstraint(configuration: Configuration, constraint: Constraint): Iterable<Problem> {
  const { id } = constraint;
  const nameable = nameableIn(configuration);
  for (const name of new Set(resourcesNamedBy(constraint))) {
    if (nameable.has(name)) continue;
    const remedy = didYouMean(closest(name, nameable)) ?? "Define it, or name another.";
    yield error({ id, word: name }, `${id}: there is no resource ${quote(name)}.`, remedy);
  }
  yield* checkSubjects(constraint);
  yield* checkRoles(configuration, constraint);
  if (constraint.kind === "location") yield* checkLocation(constraint);
  if (constraint.kind === "ticket") yield* checkAttributes(id, [[constraint.ticket, ""]]);
  if (constraint.kind === "colocation") yield* checkAttributes(id, [[constraint.nodeAttribute ?? "#uname", ""]]);
  if (constraint.kind === "order" && constraint.strength === "Serialize" && constraint.symmetrical === true) {
    yield warning({ id, word: "symmetrical" }, `${id}: an order of the kind Serialize is never symmetrical.`);
  }
}

/** A resource, with the role or the action of it that the constraint is about. */
type Mention = readonly [id: string | undefined, aspect: Role | OrderedAction | undefined];

function singlesOf(constraint: Constraint): Mention[] {
  if (constraint.kind === "order") {
    const { first, then, firstAction = "start", thenAction = firstAction } = constraint;
    return [
      [first, firstAction],
      [then, thenAction],
    ];
  }
  const follower: Mention = [constraint.resource, constraint.role];
  return constraint.kind === "colocation" ? [follower, [constraint.with, constraint.withRole]] : [follower];
}

function* checkSubjects(constraint: Constraint): Iterable<Problem> {
  const { id, kind, sets } = constraint;
  const singles = singlesOf(constraint);
  const named = singles.filter(([name]) => name !== undefined).length;
  const ways = [named > 0, sets !== undefined, kind === "location" && constraint.pattern !== undefined].filter(Boolean);
  if (ways.length !== 1 || (named > 0 && named < singles.length)) {
    const single = {
      location: "a resource, a pattern",
      ticket: "a resource",
      colocation: "two resources",
      order: "two resources",
    };
    yield error({ id }, `The ${kind} ${id} needs either ${single[kind]} or resource sets.`);
  } else if (sets?.length === 0 || sets?.some(({ resources }) => resources.length === 0)) {
    yield error({ id }, `The ${kind} ${id} has an empty resource set.`, "Put a resource into it, or remove it.");
  }
  const [[first, firstAspect] = [], [second, secondAspect] = []] = singles;
  if (first !== undefined && first === second && (kind === "colocation" || firstAspect === secondAspect)) {
    yield error({ id, word: first }, `The ${kind} ${id} names ${quote(first)} twice.`, "Name two different resources.");
  }
}

const OF_PROMOTABLE_CLONES = new Set<Mention[1]>(["Promoted", "Unpromoted", "promote", "demote"]);

function* checkRoles(configuration: Configuration, constraint: Constraint): Iterable<Problem> {
  const { id, sets = [] } = constraint;
  const mentions = [
    ...singlesOf(constraint),
    ...sets.flatMap(({ resources, role, action }) => resources.map((name): Mention => [name, role ?? action])),
    ...(constraint.kind === "location" ? constraint.rules.map(({ role }): Mention => [constraint.resource, role]) : []),
  ];
  for (const [name = "", aspect] of mentions) {
    const resource = OF_PROMOTABLE_CLONES.has(aspect) ? findResource(configuration, name) : undefined;
    if (!resource || resourceSettings(configuration, resource, parentsOf(configuration, name)).promotable) continue;
    const cause = `${id}: ${name} is not promotable, so ${quote(aspect ?? "")} does not apply to it.`;
    yield warning({ id, word: name }, cause, "Name a clone with promotable=true.");
  }
}

function* checkLocation({ id, node, score, rules }: Location): Iterable<Problem> {
  const isWhole =
    rules.length > 0 ? node === undefined && score === undefined : node !== undefined && score !== undefined;
  if (!isWhole) yield error({ id }, `The location ${id} needs either a node and a score, or rules.`);
  if (node !== undefined) yield* checkNodeName(id, node);
  for (const rule of rules) {
    if ((rule.score === undefined) === (rule.scoreAttribute === undefined)) {
      yield error({ id }, `${id}: a rule needs either a score or a score attribute.`);
    }
    if (rule.scoreAttribute !== undefined) yield* checkAttributes(id, [[rule.scoreAttribute, ""]]);
    yield* checkRule(id, rule, ["attribute"]);
  }
}

export function* checkNodeName(id: string, name: string): Iterable<Problem> {
  if (NODE_NAME_PATTERN.test(name)) return;
  const remedy = 'Use letters, digits, "_", "-" and ".".';
  yield error({ id, word: name }, `${quote(name)} cannot be the name of a node.`, remedy);
}

const LONGEST_CYCLE_SHOWN = 12;

/** Each step of a cycle would wait for ever for the one before it. */
export function* checkOrderCycles(configuration: Configuration): Iterable<Problem> {
  const label = ({ action, primitive }: Step): string => `${action} ${primitive}`;
  const cycle = findCycle(
    precedencesOf(configuration)
      .filter(({ mandatory }) => mandatory)
      .map(({ first, then, source }) => ({ first: label(first), then: label(then), source })),
  );
  const sources = new Set(cycle.map(({ source }) => source));
  // The order written last is the likeliest to be the new one.
  const culprit = configuration.constraints.findLast((order) => order.kind === "order" && sources.has(order));
  if (!culprit) return;
  const steps = abridge([...cycle, ...cycle.slice(0, 1)].map(({ first }) => first));
  const involved = abridge([...sources].map(({ kind, id }) => `${kind} ${id}`));
  yield error(
    { id: culprit.id },
    `The order ${culprit.id} closes a cycle: ${steps.join(", then ")}.`,
    `Change or remove one of: ${involved.join(", ")}.`,
  );
}

function abridge(items: readonly string[]): readonly string[] {
  return items.length <= LONGEST_CYCLE_SHOWN ? items : [...items.slice(0, LONGEST_CYCLE_SHOWN), "…"];
}
