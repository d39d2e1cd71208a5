// The constraints that `move` and `ban` leave behind, under the ids that Pacemaker's tools give them.
import type { Configuration, Constraint, Location, Rule } from "./configuration.ts";
import { formatDate, INFINITY, parseDate, SECOND_MS } from "./values.ts";

/** Whether it is the resource that is moved, or only its promoted role. */
export type MovedRole = "Started" | "Promoted";

export interface Move {
  readonly configuration: Configuration;
  readonly constraint: Location;
}

/** Replaces an earlier preference, and lifts a ban from that node. `until` is wall clock, in milliseconds. */
export function preferNode(
  configuration: Configuration,
  resource: string,
  node: string,
  until?: number,
  role: MovedRole = "Started",
): Move {
  const wish = { id: `cli-prefer-${resource}`, resource, node, role, score: INFINITY };
  return addMove(configuration, wish, `cli-prefer-rule-${resource}`, until);
}

/** Withdraws a preference for that node. `until` is wall clock, in milliseconds. */
export function banNode(
  configuration: Configuration,
  resource: string,
  node: string,
  until?: number,
  role: MovedRole = "Started",
): Move {
  const wish = { id: `cli-ban-${resource}-on-${node}`, resource, node, role, score: -INFINITY };
  return addMove(configuration, wish, `${wish.id}-rule`, until);
}

interface Wish {
  readonly id: string;
  readonly resource: string;
  readonly node: string;
  readonly role: MovedRole;
  readonly score: number;
}

function addMove(configuration: Configuration, wish: Wish, ruleId: string, until: number | undefined): Move {
  const { id, resource, node, role, score } = wish;
  const where = until === undefined ? { node, score, rules: [] } : { rules: [ruleUntil(wish, ruleId, until)] };
  const constraint: Location = { kind: "location", id, resource, role, ...where };
  const { constraints } = withoutMoves(
    configuration,
    (move) => move.resource === resource && (move.id === id || contradicts(wish, move)),
  );
  return { configuration: { ...configuration, constraints: [...constraints, constraint] }, constraint };
}

/** A resource can both be wanted on a node and be banned from promotion there. */
function contradicts({ node, role, score }: Wish, move: Location): boolean {
  const [preferred, banned] = score > 0 ? [role, move.role] : [move.role, role];
  return nodeOf(move) === node && (banned !== "Promoted" || preferred === "Promoted");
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

/** Removes a resource's preference and bans, or only those about one node or one role. */
export function clearMoves(
  configuration: Configuration,
  resource: string,
  node?: string,
  role?: MovedRole,
): Configuration {
  return withoutMoves(
    configuration,
    (move) =>
      move.resource === resource &&
      (node === undefined || nodeOf(move) === node) &&
      (role === undefined || move.role === role),
  );
}

/** Returns the very same configuration if nothing has expired. */
export function removeExpiredMoves(
  configuration: Configuration,
  now: number,
  resource?: string,
  node?: string,
): Configuration {
  return withoutMoves(
    configuration,
    (move) =>
      move.rules.length > 0 &&
      move.rules.every((rule) => hasExpired(rule, now)) &&
      (resource === undefined || move.resource === resource) &&
      (node === undefined || nodeOf(move) === node),
  );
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
