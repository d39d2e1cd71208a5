// `<constraints>`.
import type { Colocation, Constraint, Location, Order, ResourceSet } from "../../cib/configuration.ts";
import type { Rule, Test, TicketConstraint } from "../../cib/configuration.ts";
import { quote } from "../../cib/problem.ts";
import { given } from "../given.ts";
import { nested } from "../sets.ts";
import { usualId } from "./grammar.ts";
import { readRules } from "./read-rules.ts";
import { childrenOf, type Reader, wordOf } from "./reader.ts";
import type { Element } from "./tree.ts";

const ACTIONS = ["start", "stop", "promote", "demote"] as const;
const STRENGTHS = ["Mandatory", "Optional", "Serialize"] as const;

const READERS = new Map<string, (reader: Reader, element: Element, id: string) => Constraint>([
  ["rsc_location", readLocation],
  ["rsc_colocation", readColocation],
  ["rsc_order", readOrder],
  ["rsc_ticket", readTicket],
]);

export function readConstraints(reader: Reader, section: Element): Constraint[] {
  return section.children.flatMap((element) => {
    const read = READERS.get(element.name);
    if (read === undefined) return [];
    const id = reader.required(element, "id");
    reader.keepForeign(element, id);
    return read(reader, element, id);
  });
}

function readLocation(reader: Reader, element: Element, id: string): Location {
  const sets = readResourceSets(reader, element, id);
  const pattern = reader.text(element, "rsc-pattern");
  const location: Location = given({
    kind: "location",
    id,
    resource: readResource(reader, element, "rsc", sets ?? pattern),
    pattern,
    sets,
    role: reader.role(element, "role"),
    node: element.attributes.node,
    score: reader.score(element),
    rules: readRules(reader, element, id),
    discovery: reader.choice(element, "resource-discovery", ["always", "never", "exclusive"]),
  });
  const lifetimes = childrenOf(element, "lifetime").flatMap((lifetime) => readRules(reader, lifetime, id));
  return lifetimes.length === 0 ? location : during(location, lifetimes);
}

/** An old `<lifetime>` becomes one more test in each rule, which is how it is written today. */
function during({ node, score, ...location }: Location, lifetimes: readonly Rule[]): Location {
  const [only, another] = lifetimes;
  const alive =
    only && !another ? conditionsOf(only) : [nested({ score: 0, join: "or", tests: lifetimes.map(nested) })];
  const onNode: Test = { kind: "attribute", attribute: "#uname", operation: "eq", value: node };
  const rules: Rule[] = node === undefined ? location.rules : [given({ score, join: "and", tests: [onNode] })];
  return {
    ...location,
    rules: rules.map((rule) => ({ ...rule, join: "and", tests: [...conditionsOf(rule), ...alive] })),
  };
}

/** Tests that all hold just when the rule does. */
function conditionsOf({ join, tests }: Rule): Test[] {
  return join === "and" || tests.length === 1 ? tests : [nested({ score: 0, join, tests })];
}

function readColocation(reader: Reader, element: Element, id: string): Colocation {
  const sets = readResourceSets(reader, element, id);
  return given({
    kind: "colocation",
    id,
    score: reader.score(element) ?? 0,
    resource: readResource(reader, element, "rsc", sets),
    role: reader.role(element, "rsc-role"),
    with: readResource(reader, element, "with-rsc", sets),
    withRole: reader.role(element, "with-rsc-role"),
    sets,
    nodeAttribute: reader.text(element, "node-attribute"),
    influence: reader.boolean(element, "influence"),
  });
}

function readOrder(reader: Reader, element: Element, id: string): Order {
  const sets = readResourceSets(reader, element, id);
  return given({
    kind: "order",
    id,
    strength: readStrength(reader, element) ?? (reader.score(element) === 0 ? "Optional" : "Mandatory"),
    first: readResource(reader, element, "first", sets),
    firstAction: reader.choice(element, "first-action", ACTIONS),
    then: readResource(reader, element, "then", sets),
    thenAction: reader.choice(element, "then-action", ACTIONS),
    sets,
    symmetrical: reader.boolean(element, "symmetrical"),
    requireAll: reader.boolean(element, "require-all"),
  });
}

/** Pacemaker, too, falls back on the kind that is safest. */
function readStrength(reader: Reader, element: Element): Order["strength"] | undefined {
  const { kind } = element.attributes;
  if (kind === undefined) return undefined;
  const strength = wordOf(kind, STRENGTHS);
  if (strength !== undefined) return strength;
  const cause = `${quote(kind)} is not a kind of order, so it is taken as Mandatory.`;
  reader.warn(element, cause, "Write Mandatory, Optional or Serialize.", "kind");
  return "Mandatory";
}

function readTicket(reader: Reader, element: Element, id: string): TicketConstraint {
  const sets = readResourceSets(reader, element, id);
  return given({
    kind: "ticket",
    id,
    ticket: reader.required(element, "ticket"),
    resource: readResource(reader, element, "rsc", sets),
    role: reader.role(element, "rsc-role"),
    sets,
    lossPolicy: reader.choice(element, "loss-policy", ["stop", "demote", "fence", "freeze"]),
  });
}

function readResource(reader: Reader, element: Element, name: string, alternative: unknown): string | undefined {
  return alternative === undefined ? reader.required(element, name) : reader.text(element, name);
}

function readResourceSets(reader: Reader, constraint: Element, id: string): ResourceSet[] | undefined {
  const elements = childrenOf(constraint, "resource_set");
  if (elements.length === 0) return undefined;
  return elements.flatMap(
    (child, index) => reader.following(child, (set) => readResourceSet(reader, set, usualId(id, String(index)))) ?? [],
  );
}

function readResourceSet(reader: Reader, element: Element, usual: string): ResourceSet {
  return given({
    id: reader.ownId(element, usual),
    resources: readIds(reader, element, "resource_ref"),
    sequential: reader.boolean(element, "sequential"),
    requireAll: reader.boolean(element, "require-all"),
    ordering: reader.choice(element, "ordering", ["group", "listed"]),
    role: reader.role(element, "role"),
    action: reader.choice(element, "action", ACTIONS),
    score: reader.score(element),
    strength: readStrength(reader, element),
  });
}

export function readIds(reader: Reader, parent: Element, name: string): string[] {
  return childrenOf(parent, name).map((reference) => {
    reader.keepForeign(reference, undefined);
    return reader.required(reference, "id");
  });
}
