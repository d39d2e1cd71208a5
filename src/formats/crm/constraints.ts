// `location`, `colocation`, `order` and `rsc_ticket`.
import type { Colocation, Location, Order, Rule, TicketConstraint } from "../../cib/configuration.ts";
import { INFINITY } from "../../cib/values.ts";
import { given } from "../given.ts";
import { type Cursor, keywordOf, suggest } from "./cursor.ts";
import { type Mention, parseSubjects, type Subjects } from "./resource-sets.ts";
import { parseRule } from "./rules.ts";
import { parseScoreLabel, scoreOf, takeRole, takeScoreLabel } from "./scores.ts";

const ORDER_KINDS = ["Mandatory", "Optional", "Serialize"] as const;

export function parseLocation(cursor: Cursor): Location {
  const id = cursor.takeName("the constraint's id").text;
  const subject = parseLocated(cursor);
  const leadingOptions = parseLocationOptions(cursor);
  const rules: Rule[] = [];
  while (cursor.takeKeyword("rule")) {
    const rule = parseRule(cursor);
    rules.push(rule.scoreAttribute === undefined ? { ...rule, score: rule.score ?? INFINITY } : rule);
  }
  const preference = rules.length === 0 ? parseNodePreference(cursor) : {};
  const options = { ...leadingOptions, ...parseLocationOptions(cursor) };
  if (rules.length > 0) cursor.end("and, or, or another rule", ["and", "or", "rule"]);
  else cursor.end("the end of the statement", ["role=", "resource-discovery="]);
  return { kind: "location", id, ...subject, ...options, ...preference, rules };
}

/** `RESOURCE`, `/PATTERN/` or `{ SETS }` */
function parseLocated(cursor: Cursor): Pick<Location, "resource" | "pattern" | "sets"> {
  const { text = "" } = cursor.peek() ?? {};
  if (text.startsWith("{")) return { sets: parseSubjects(cursor, "location").sets };
  if (/^[([]/.test(text))
    cursor.fail(cursor.take("a set"), "The sets of a location stand in braces.", "Write { A B }.");
  if (!text.startsWith("/")) return { resource: cursor.takeName("a resource").text };
  const word = cursor.take("a pattern");
  if (text.length < 2 || !text.endsWith("/")) cursor.fail(word, "This pattern is never closed.", 'End it with "/".');
  return { pattern: text.slice(1, -1) };
}

function parseNodePreference(cursor: Cursor): Pick<Location, "score" | "node"> {
  const word = cursor.peek();
  if (!cursor.seesLabel() && scoreOf(word?.text.split(":", 1)[0] ?? "") === undefined) {
    cursor.unexpected('a score and a node, such as "100: node1", or a rule', ["rule", "role=", "resource-discovery="]);
  }
  return { score: parseScoreLabel(cursor), node: cursor.takeName("a node").text };
}

function parseLocationOptions(cursor: Cursor): Pick<Location, "role" | "discovery"> {
  const leadingRole = takeRole(cursor);
  const discovery = cursor.takeChoice("resource-discovery", ["always", "never", "exclusive"]);
  return given({ role: leadingRole ?? takeRole(cursor), discovery });
}

export function parseColocation(cursor: Cursor): Colocation {
  const id = cursor.takeName("the constraint's id").text;
  const score = parseScoreLabel(cursor);
  const subjects = parseSubjects(cursor, "colocation");
  const [follower, leader] = pairIn(cursor, subjects) ?? [];
  const leadingInfluence = cursor.takeBoolean("influence");
  const nodeAttribute = cursor.takeOption("node-attribute")?.value;
  const influence = leadingInfluence ?? cursor.takeBoolean("influence");
  cursor.end("the end of the statement", ["node-attribute=", "influence="]);
  const named =
    follower && leader
      ? { resource: follower.id, role: follower.role, with: leader.id, withRole: leader.role }
      : { sets: subjects.sets };
  return given({ kind: "colocation", id, score, ...named, nodeAttribute, influence });
}

export function parseOrder(cursor: Cursor): Order {
  const id = cursor.takeName("the constraint's id").text;
  const strength = parseStrength(cursor);
  const subjects = parseSubjects(cursor, "order");
  const [first, then] = pairIn(cursor, subjects) ?? [];
  const symmetrical = cursor.takeBoolean("symmetrical");
  cursor.end("symmetrical=true, symmetrical=false or the end of the statement", ["symmetrical="]);
  const named =
    first && then
      ? { first: first.id, firstAction: first.action, then: then.id, thenAction: then.action }
      : { sets: subjects.sets };
  return given({ kind: "order", id, strength, ...named, symmetrical });
}

/** Just two resources are a pair, and more are a set. In a colocation the two forms read in opposite directions. */
function pairIn(cursor: Cursor, { plain }: Subjects): readonly Mention[] | undefined {
  if (plain?.length === 1) cursor.unexpected("a second resource");
  return plain?.length === 2 ? plain : undefined;
}

/** A kind, or the score that older configurations have in its place. */
function parseStrength(cursor: Cursor): Order["strength"] {
  const kindOf = (text: string): Order["strength"] | undefined =>
    ORDER_KINDS.find((kind) => kind.toLowerCase() === text);
  const bare = kindOf(keywordOf(cursor.peek()));
  if (bare) cursor.fail(cursor.take(bare), "The kind of an order ends with a colon.", `Did you mean "${bare}:"?`);
  const label = takeScoreLabel(cursor);
  // Old releases of crmsh print a lone colon for an order without a score.
  if (label === undefined || label.text === "") return "Mandatory";
  const score = scoreOf(label.text);
  if (score !== undefined) return score === 0 ? "Optional" : "Mandatory";
  const remedy = suggest(label.text, [...ORDER_KINDS, "inf"]) ?? "Write Mandatory:, Optional: or Serialize:.";
  return (
    kindOf(label.text.toLowerCase()) ?? cursor.fail(label, `${cursor.show(label)} is not a kind of order.`, remedy)
  );
}

export function parseTicket(cursor: Cursor): TicketConstraint {
  const id = cursor.takeName("the constraint's id").text;
  const ticket = (cursor.takeLabel() ?? cursor.unexpected('a ticket and a colon, such as "site-a:"')).text;
  const { plain, sets } = parseSubjects(cursor, "ticket");
  const only = plain?.length === 1 ? plain[0] : undefined;
  const lossPolicy = cursor.takeChoice("loss-policy", ["stop", "demote", "fence", "freeze"]);
  cursor.end("loss-policy=POLICY or the end of the statement", ["loss-policy="]);
  return given({
    kind: "ticket",
    id,
    ticket,
    ...(only ? { resource: only.id, role: only.role } : { sets }),
    lossPolicy,
  });
}
