// `xml ELEMENT`, the statement for whatever the rest of the language cannot spell. Read and printed.
import type {
  AttributeSet,
  Configuration,
  Constraint,
  Primitive,
  ResourceSet,
  Rule,
  Test,
} from "../../cib/configuration.ts";
import { DURATION_FIELDS, isSpecField } from "../../cib/dates.ts";
import { findOption, OPERATION_DEFAULTS } from "../../cib/options.ts";
import type { Problem } from "../../cib/problem.ts";
import { emptyConfiguration } from "../../cib/resources.ts";
import { markup, type Markup, serialise } from "../xml/markup.ts";
import { printConfiguration } from "../xml/print.ts";
import { readSections } from "../xml/read-sections.ts";
import { configurationIn } from "../xml/read.ts";
import { Reader } from "../xml/reader.ts";
import { descendantsOf, type Element, parseTree } from "../xml/tree.ts";
import { isSpellableAlert } from "./alerts.ts";
import { assemble } from "./assemble.ts";
import { type Cursor, Mistake } from "./cursor.ts";
import type { Word } from "./lexer.ts";
import { heldBy, isOptions, type Statement, statementsOf } from "./statement.ts";

/** crmsh's element for a member that has a statement of its own. On the way it passes for a primitive of this class. */
const REFERENCE = "crmsh-ref";

export function parseXml(cursor: Cursor): Statement[] {
  const word = cursor.take("an XML element");
  const words = [word];
  while (cursor.peek()) words.push(cursor.take("XML"));
  const source = { name: word.at.file, text: words.map(({ text }) => text).join(" ") };
  const parsed = parseTree(source);
  if ("problem" in parsed) throw new Mistake(within(word, parsed.problem));
  const children = parsed.root.children.map((child) =>
    child.name === REFERENCE
      ? { ...child, name: "primitive", attributes: { ...child.attributes, class: REFERENCE, type: REFERENCE } }
      : child,
  );
  const root = withinItsDefaults({ ...parsed.root, children });
  const reader = new Reader(source, root);
  const configuration = readSections(reader, configurationIn(reader, root));
  const problems = reader.problems.map((problem) => within(word, problem));
  const error = problems.find(({ severity }) => severity === "error");
  if (error) throw new Mistake(error);
  cursor.warnings.push(...problems);
  return statementsOf(configuration).filter((each) => each.kind !== "primitive" || each.agent.class !== REFERENCE);
}

/** crmsh prints a set of defaults without its section, so only what the set holds tells which that is. */
function withinItsDefaults(set: Element): Element {
  if (set.name !== "meta_attributes") return set;
  const isForOperations = [...descendantsOf(set)].some(
    ({ name, attributes }) =>
      name === "op_expression" || (name === "nvpair" && findOption(OPERATION_DEFAULTS, attributes.name ?? "")),
  );
  return { ...set, name: isForOperations ? "op_defaults" : "rsc_defaults", attributes: {}, children: [set] };
}

/** From a place in the XML to the place in the file. */
function within({ at: start }: Word, problem: Problem): Problem {
  const { line = 1, column = 1 } = problem.at ?? {};
  return {
    ...problem,
    at: { ...start, line: start.line + line - 1, column: line > 1 ? column : start.column + column - 1 },
  };
}

export function xmlLines(statement: Statement): string[] {
  const { kind, id } = statement;
  const whole = printConfiguration(alone(statement));
  const section = whole.children.find(({ name, children }) => (kind === "xml" ? name === id : children.length > 0));
  const isSection = kind === "xml" || kind === "fencing_topology" || kind === "rsc_defaults" || kind === "op_defaults";
  const element = (isSection ? section : section?.children[0]) ?? markup(whole.name, whole.attributes);
  const referring = (child: Markup): Markup =>
    child.attributes.class === REFERENCE ? markup(REFERENCE, { id: child.attributes.id }) : child;
  return `xml ${serialise({ ...element, children: element.children.map(referring) })}`.split("\n");
}

function alone(statement: Statement): Configuration {
  const agent = { class: REFERENCE, type: REFERENCE };
  const standIns = heldBy(statement).map((id): Primitive => ({
    kind: "primitive",
    id,
    agent,
    parameters: [],
    meta: [],
    utilization: [],
    operations: [],
  }));
  return assemble([...standIns, statement], emptyConfiguration()).configuration;
}

/** Whether the statement's own syntax holds all that it means. */
export function isSpellable(statement: Statement): boolean {
  if (statement.foreign || (statement.kind === "alert" && !isSpellableAlert(statement))) return false;
  switch (statement.kind) {
    case "location":
    case "colocation":
    case "order":
    case "ticket":
      return isSpellableConstraint(statement);
    default:
      return listsOf(statement).every(({ rule }) => !rule || isSpellableRule(rule));
  }
}

function listsOf(statement: Statement): readonly AttributeSet[] {
  if (isOptions(statement)) return [statement];
  if (statement.kind === "node") return [...statement.entry.attributes, ...statement.entry.utilization];
  if (statement.kind === "alert")
    return [statement, ...statement.recipients].flatMap(({ parameters, meta }) => [...parameters, ...meta]);
  if (!("meta" in statement)) return [];
  const ofWork =
    "operations" in statement
      ? [statement.utilization, ...statement.operations.flatMap((op) => [op.parameters, op.meta ?? []])]
      : [];
  return [statement.parameters, statement.meta, ...ofWork].flat();
}

function isSpellableConstraint(constraint: Constraint): boolean {
  const { kind, sets } = constraint;
  const isSpellableSet = ({ ordering, score, strength, role, action }: ResourceSet): boolean =>
    (ordering ?? score ?? strength ?? (kind === "order" ? role : action)) === undefined;
  if (sets && !sets.every(isSpellableSet)) return false;
  switch (kind) {
    case "location":
      return constraint.rules.every(isSpellableRule);
    case "colocation":
      return constraint.influence === undefined && !(sets && (constraint.role ?? constraint.withRole));
    case "order":
      return constraint.requireAll === undefined && !(sets && (constraint.firstAction ?? constraint.thenAction));
    case "ticket":
      return !(sets && constraint.role);
  }
}

function isSpellableRule({ tests }: Rule): boolean {
  return tests.every(isSpellableTest);
}

function isSpellableTest(test: Test): boolean {
  if (test.kind === "attribute")
    return (test.valueSource ?? "literal") === "literal" || /^[\w.-]+$/.test(test.value ?? "");
  if (test.kind !== "date") return false;
  const { spec = {}, duration = {} } = test;
  return (
    Object.keys(spec).every(isSpecField) &&
    Object.keys(duration).every((name) => DURATION_FIELDS.some((field) => field === name))
  );
}
