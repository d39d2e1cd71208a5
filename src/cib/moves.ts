// The constraints that `move` and `ban` leave behind, under the ids that Pacemaker's tools give them.
import type { Configuration, Constraint, Location, Rule } from "./configuration.ts";
import { formatDate, INFINITY, parseDate, SECOND_MS } from "./values.ts";

export interface Move {
  readonly configuration: Configuration;
  readonly constraint: Location;
}

/** Replaces an earlier preference, and lifts a ban from that node. `until` is wall clock, in milliseconds. */
export function preferNode(configuration: Configuration, resource: string, node: string, until?: number): Move {
  const wish = { id: `cli-prefer-${resource}`, resource, node, score: INFINITY };
  return addMove(configuration, wish, `cli-prefer-rule-${resource}`, until);
}

/** Withdraws a preference for that node. `until` is wall clock, in milliseconds. */
export function banNode(configuration: Configuration, resource: string, node: string, until?: number): Move {
  const wish = { id: `cli-ban-${resource}-on-${node}`, resource, node, score: -INFINITY };
  return addMove(configuration, wish, `${wish.id}-rule`, until);
}

interface Wish {
  readonly id: string;
  readonly resource: string;
  readonly node: string;
  readonly score: number;
}

function addMove(configuration: Configuration, wish: Wish, ruleId: string, until: number | undefined): Move {
  const { id, resource, node, score } = wish;
  const where = until === undefined ? { node, score, rules: [] } : { rules: [ruleUntil(wish, ruleId, until)] };
  const constraint: Location = { kind: "location", id, resource, role: "Started", ...where };
  const { constraints } = withoutMoves(
    configuration,
    (move) => move.resource === resource && (move.id === id || nodeOf(move) === node),
  );
  return { configuration: { ...configuration, constraints: [...constraints, constraint] }, constraint };
}

function ruleUntil({ node, score }: Wish, id: string, until: number): Rule {
  // Dates count whole seconds. Rounding up keeps a move from lapsing before its time.
  const end = formatDate(Math.ceil(until / SECOND_MS) * SECOND_MS);
  return {
    id,
    score,
    join: "and",
    tests: [
      { kind: "attribute", attribute: "#uname", operation: "eq", value: node },
      { kind: "date", operation: "lt", end },
    ],
  };
}

/** Removes a resource's preference and bans, or only those about one node. */
export function clearMoves(configuration: Configuration, resource: string, node?: string): Configuration {
  return withoutMoves(
    configuration,
    (move) => move.resource === resource && (node === undefined || nodeOf(move) === node),
  );
}

/** Returns the very same configuration if nothing has expired. */
export function removeExpiredMoves(configuration: Configuration, now: number): Configuration {
  return withoutMoves(configuration, ({ rules }) => rules.length > 0 && rules.every((rule) => hasExpired(rule, now)));
}

function hasExpired({ join, tests }: Rule, now: number): boolean {
  return (
    join === "and" &&
    tests.some((test) => test.kind === "date" && test.operation === "lt" && now >= (parseDate(test.end ?? "") ?? NaN))
  );
}

function isMove(constraint: Constraint): constraint is Location {
  return constraint.kind === "location" && /^cli-(prefer|ban)-/.test(constraint.id);
}

function nodeOf(move: Location): string | undefined {
  const names = move.rules
    .flatMap(({ tests }) => tests)
    .flatMap((test) => (test.kind === "attribute" && test.attribute === "#uname" ? [test.value] : []));
  return move.node ?? names[0];
}

function withoutMoves(configuration: Configuration, goes: (move: Location) => boolean): Configuration {
  const constraints = configuration.constraints.filter((constraint) => !(isMove(constraint) && goes(constraint)));
  return constraints.length === configuration.constraints.length ? configuration : { ...configuration, constraints };
}
