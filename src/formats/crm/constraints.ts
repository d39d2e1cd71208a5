// `location`, `colocation` and `order`.
import type { Colocation, Location, Order, Role, Rule } from "../../cib/configuration.ts";
import { parseBoolean, parseRole } from "../../cib/values.ts";
import { parseScoreLabel, scoreOf, takeScoreLabel } from "./attributes.ts";
import { type Cursor, suggest, keywordOf } from "./cursor.ts";
import type { Word } from "./lexer.ts";
import { parseRule } from "./rules.ts";

const ROLES = ["Started", "Stopped", "Promoted", "Unpromoted"];
const ORDER_KINDS = ["Mandatory", "Optional"] as const;

/** `RESOURCE[:QUALIFIER]`, where the qualifier is a role or an action. */
interface Reference {
  readonly id: string;
  readonly qualifier: Word | undefined;
}

export function parseLocation(cursor: Cursor): Location {
  const id = cursor.takeName("the constraint's id").text;
  refuseSet(cursor);
  const resource = cursor.takeName("a resource");
  if (resource.text.startsWith("/")) cursor.unsupported(resource, "Resource patterns (/.../)");
  const leadingOptions = parseLocationOptions(cursor);
  const rules: Rule[] = [];
  while (cursor.takeKeyword("rule")) rules.push(parseRule(cursor));
  const preference = rules.length === 0 ? parseNodePreference(cursor) : {};
  const options = { ...leadingOptions, ...parseLocationOptions(cursor) };
  if (rules.length > 0) cursor.end("and, or, or another rule", ["and", "or", "rule"]);
  else cursor.end("the end of the statement", ["role="]);
  return { kind: "location", id, resource: resource.text, ...options, ...preference, rules };
}

function parseNodePreference(cursor: Cursor): Pick<Location, "score" | "node"> {
  const word = cursor.peek();
  if (!cursor.seesLabel() && scoreOf(word?.text.split(":", 1)[0] ?? "") === undefined) {
    cursor.unexpected('a score and a node, such as "100: node1", or a rule', ["rule", "role="]);
  }
  return { score: parseScoreLabel(cursor), node: cursor.takeName("a node").text };
}

function parseLocationOptions(cursor: Cursor): Pick<Location, "role"> {
  const options: Pick<Location, "role"> = {};
  for (;;) {
    const option = cursor.takeOption("role", "$role", "resource-discovery");
    if (option === undefined) return options;
    if (option.name !== "resource-discovery") options.role = roleOf(cursor, { ...option.word, text: option.value });
    else if (option.value !== "always") cursor.unsupported(option.word, 'Limits on probing ("resource-discovery")');
  }
}

export function parseColocation(cursor: Cursor): Colocation {
  const id = cursor.takeName("the constraint's id").text;
  const score = parseScoreLabel(cursor);
  const [follower, leader] = parseTwoResources(cursor);
  for (const { qualifier } of [follower, leader]) {
    if (qualifier && roleOf(cursor, qualifier) !== "Started") {
      cursor.unsupported(qualifier, `Roles other than Started in a colocation (${cursor.show(qualifier)})`);
    }
  }
  const attribute = cursor.takeOption("node-attribute");
  if (attribute && attribute.value !== "#uname") cursor.unsupported(attribute.word, 'Colocations by "node-attribute"');
  cursor.end("the end of the statement");
  return { kind: "colocation", id, score, resource: follower.id, with: leader.id };
}

export function parseOrder(cursor: Cursor): Order {
  const id = cursor.takeName("the constraint's id").text;
  const strength = parseStrength(cursor);
  const [first, then] = parseTwoResources(cursor);
  const order: Order = { kind: "order", id, strength, first: first.id, then: then.id };
  if (first.qualifier) order.firstAction = actionOf(cursor, first.qualifier);
  if (then.qualifier) order.thenAction = actionOf(cursor, then.qualifier);
  const option = cursor.takeOption("symmetrical");
  if (option) {
    order.symmetrical =
      parseBoolean(option.value) ??
      cursor.fail(option.word, "symmetrical is either true or false.", suggest(option.value, ["true", "false"]));
  }
  cursor.end("symmetrical=true, symmetrical=false or the end of the statement", ["symmetrical="]);
  return order;
}

/** A kind, or the score that older configurations have in its place. */
function parseStrength(cursor: Cursor): Order["strength"] {
  const bare = ORDER_KINDS.find((kind) => kind.toLowerCase() === keywordOf(cursor.peek()));
  if (bare) cursor.fail(cursor.take(bare), "The kind of an order ends with a colon.", `Did you mean "${bare}:"?`);
  const label = takeScoreLabel(cursor);
  if (label === undefined) return "Mandatory";
  const kind = label.text.toLowerCase();
  if (kind === "serialize") cursor.unsupported(label, 'Orders of the kind "Serialize"');
  const score = kind === "optional" ? 0 : scoreOf(kind);
  if (score !== undefined) return score === 0 ? "Optional" : "Mandatory";
  const remedy = suggest(label.text, [...ORDER_KINDS, "inf"]) ?? "Write Mandatory: or Optional:.";
  return cursor.fail(label, `${cursor.show(label)} is not a kind of order.`, remedy);
}

function parseTwoResources(cursor: Cursor): [Reference, Reference] {
  const both: [Reference, Reference] = [
    parseReference(cursor, "two resources"),
    parseReference(cursor, "a second resource"),
  ];
  refuseSet(cursor);
  if (cursor.seesName()) {
    const remedy = "Write one constraint for each pair, or make a group.";
    cursor.fail(cursor.take("a resource"), "Resource sets (more than two resources) are not supported.", remedy);
  }
  return both;
}

function parseReference(cursor: Cursor, expected: string): Reference {
  refuseSet(cursor);
  const word = cursor.takeName(expected);
  const colon = word.text.indexOf(":");
  if (colon === -1) return { id: word.text, qualifier: undefined };
  return { id: word.text.slice(0, colon), qualifier: { ...word, text: word.text.slice(colon + 1) } };
}

function refuseSet(cursor: Cursor): void {
  if (/^[([{]|^(sequential|require-all)=/.test(keywordOf(cursor.peek()))) {
    cursor.fail(
      cursor.take("a set"),
      "Resource sets are not supported.",
      "Write one constraint for each resource or pair.",
    );
  }
}

function roleOf(cursor: Cursor, word: Word): Role {
  return parseRole(word.text) ?? cursor.fail(word, `${cursor.show(word)} is not a role.`, suggest(word.text, ROLES));
}

function actionOf(cursor: Cursor, word: Word): "start" | "stop" {
  const action = word.text.toLowerCase();
  if (action === "start" || action === "stop") return action;
  if (action === "promote" || action === "demote") cursor.unsupported(word, `Orders on "${action}"`);
  const remedy = suggest(action, ["start", "stop"]) ?? "Write start or stop.";
  return cursor.fail(word, `${cursor.show(word)} is not an action that can be ordered.`, remedy);
}
