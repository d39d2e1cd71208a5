// A configuration as crm text, laid out as crmsh lays it out. What is printed reads back to the same configuration.
import type {
  AttributeSet,
  Colocation,
  Configuration,
  DateTest,
  Location,
  Operation,
  Order,
  Rule,
  Template,
  Test,
  TicketConstraint,
} from "../../cib/configuration.ts";
import { DURATION_FIELDS, SPEC_FIELDS } from "../../cib/dates.ts";
import { agentName } from "../../cib/resources.ts";
import { INFINITY } from "../../cib/values.ts";
import { alertLines } from "./alerts.ts";
import { topologyLines } from "./fencing.ts";
import { itemLines, listLine } from "./print-items.ts";
import { quote, spellLabel, spellName, spellPair, spellValue } from "./quote.ts";
import { isSpellable, xmlLines } from "./raw-xml.ts";
import { spellMention, spellSets } from "./resource-sets.ts";
import { isItem, type NodeStatement, type Statement, statementsOf } from "./statement.ts";
import { OPERATION_OPTIONS } from "./vocabulary.ts";
import { windowLines } from "./windows.ts";

/** Unquoted, a name of these right after a rule would be read as a part of its date. */
const DATE_WORDS = new Set(["start", "end", "moon", "yearsdays", ...DURATION_FIELDS, ...Object.keys(SPEC_FIELDS)]);

export function printCrm(configuration: Configuration): string {
  return printStatements(statementsOf(configuration));
}

export function printStatements(statements: readonly Statement[]): string {
  return statements.map((statement) => `${linesOf(statement).join(" \\\n\t")}\n`).join("");
}

function linesOf(statement: Statement): string[] {
  if (isItem(statement)) return itemLines(statement);
  if (!isSpellable(statement)) return xmlLines(statement);
  const id = spellName(statement.id);
  switch (statement.kind) {
    case "node":
      return nodeLines(statement);
    case "rsc_template":
      return [line("rsc_template", id, spellValue(agentName(statement.agent))), ...bodyLines(statement)];
    case "primitive": {
      const origin = statement.template === undefined ? agentName(statement.agent) : `@${statement.template}`;
      return [line("primitive", id, spellValue(origin)), ...bodyLines(statement)];
    }
    case "group":
      return [line("group", id, statement.members.map(spellName)), ...commonLines(statement)];
    case "clone":
      return [line("clone", id, spellName(statement.child)), ...commonLines(statement)];
    case "tag":
      return [line("tag", id, statement.members.map(spellName))];
    case "location":
      return locationLines(statement);
    case "colocation":
      return [colocationLine(statement)];
    case "order":
      return [orderLine(statement)];
    case "ticket":
      return [ticketLine(statement)];
    case "fencing_topology":
      return topologyLines(statement);
    case "window":
      return windowLines(statement);
    case "alert":
      return alertLines(statement, setLine);
    case "property":
    case "rsc_defaults":
    case "op_defaults":
      return [line(statement.kind, setLabel(statement.id), scoreLabel(statement.score)), ...contentsOf(statement)];
    case "xml":
      return xmlLines(statement);
  }
}

function nodeLines({ entry }: NodeStatement): string[] {
  const id = entry.id !== undefined && (/^\d+$/.test(entry.id) ? `${entry.id}:` : option("$id", entry.id));
  return [
    line("node", id, spellName(entry.name)),
    ...descriptionLines(entry),
    ...entry.attributes.map((set) => setLine("attributes", set)),
    ...entry.utilization.map((set) => setLine("utilization", set)),
    ...(entry.labels ? [listLine("labels", entry.labels)] : []),
  ];
}

function descriptionLines({ description }: Pick<Template, "description">): string[] {
  return description === undefined ? [] : [`description=${spellValue(description)}`];
}

function commonLines({
  description,
  parameters,
  meta,
}: Pick<Template, "description" | "parameters" | "meta">): string[] {
  return [
    ...descriptionLines({ description }),
    ...parameters.map((set) => setLine("params", set)),
    ...meta.map((set) => setLine("meta", set)),
  ];
}

function bodyLines(body: Template): string[] {
  return [
    ...commonLines(body),
    ...body.utilization.map((set) => setLine("utilization", set)),
    ...body.operations.flatMap(operationLines),
  ];
}

function operationLines({ id, name, options, parameters, meta = [] }: Operation): string[] {
  const entries = Object.entries(options);
  const common = entries.filter(([key]) => OPERATION_OPTIONS.has(key)).map(spellPair);
  const others = entries.filter(([key]) => !OPERATION_OPTIONS.has(key)).map(spellPair);
  const [first] = parameters;
  const inline = first !== undefined && fitsInline(first);
  return [
    line("op", spellName(name), common, option("id", id), inline && pairsOf(first.values)),
    ...parameters.slice(inline ? 1 : 0).map((set) => setLine("op_params", set)),
    ...(others.length > 0 ? [line("op_meta", others)] : []),
    ...meta.map((set) => setLine("op_meta", set)),
  ];
}

/** Whether an operation's parameters are still told from its options without `op_params`. */
function fitsInline({ id, score, rule, values }: AttributeSet): boolean {
  const names = Object.keys(values);
  const distinct = names.every((name) => name !== "id" && !OPERATION_OPTIONS.has(name));
  return id === undefined && score === undefined && !rule && names.length > 0 && distinct;
}

function locationLines({ id, resource = "", pattern, sets, role, discovery, score, node, rules }: Location): string[] {
  const subject = sets
    ? spellSets("location", sets)
    : pattern === undefined
      ? spellName(resource)
      : spellPattern(pattern);
  const preference = node !== undefined && line(scoreLabel(score), spellName(node));
  return [
    line("location", spellName(id), subject, option("resource-discovery", discovery), option("role", role), preference),
    ...rules.map(ruleLine),
  ];
}

function spellPattern(pattern: string): string {
  return /^[!-~]*$/.test(pattern) ? `/${pattern}/` : quote(`/${pattern}/`);
}

function ruleLine({ id, role, score, scoreAttribute, join, tests }: Rule): string {
  const label = scoreAttribute === undefined ? scoreLabel(score) : spellLabel(scoreAttribute);
  return line("rule", option("$id", id), option("$role", role), label, tests.map(testWords).join(` ${join} `));
}

function testWords(test: Test): string {
  if (test.kind === "date") return dateWords(test);
  if (test.kind !== "attribute") throw new Error(`A test of the kind ${test.kind} can only be printed as XML.`);
  const { operation, type, value = "", valueSource = "literal" } = test;
  const attribute = /^#[a-z][\w-]*$/i.test(test.attribute) ? test.attribute : spellName(test.attribute);
  if (operation === "defined" || operation === "not_defined") return line(operation, attribute);
  const comparand = valueSource === "literal" ? spellValue(value) : `${valueSource}{${value}}`;
  return line(attribute, type === undefined ? operation : `${type}:${operation}`, comparand);
}

function dateWords({ operation, start, end, duration = {}, spec = {} }: DateTest): string {
  if (operation === "date_spec") return line("date spec", pairsOf(spec));
  if (operation === "in_range") return line("date in", option("start", start), option("end", end), pairsOf(duration));
  return line("date", operation, quote((operation === "lt" ? end : start) ?? ""));
}

function colocationLine({
  id,
  score,
  resource = "",
  role,
  with: leader = "",
  withRole,
  sets,
  nodeAttribute,
}: Colocation): string {
  const subjects = sets
    ? spellSets("colocation", sets)
    : [spellMention(resource, role), spellMention(leader, withRole)];
  return line("colocation", spellName(id), scoreLabel(score), subjects, option("node-attribute", nodeAttribute));
}

function orderLine({ id, strength, first = "", firstAction, then = "", thenAction, sets, symmetrical }: Order): string {
  const subjects = sets ? spellSets("order", sets) : [spellMention(first, firstAction), spellMention(then, thenAction)];
  return line("order", spellName(id), `${strength}:`, subjects, option("symmetrical", symmetrical?.toString()));
}

function ticketLine({ id, ticket, resource = "", role, sets, lossPolicy }: TicketConstraint): string {
  const subjects = sets ? spellSets("ticket", sets) : spellMention(resource, role);
  return line("rsc_ticket", spellName(id), spellLabel(ticket), subjects, option("loss-policy", lossPolicy));
}

/** crmsh takes no dot in a label. */
function setLabel(id: string): string {
  return id.includes(".") ? `$id=${spellValue(id)}` : `${spellName(id)}:`;
}

function setLine(keyword: string, set: AttributeSet): string {
  return line(keyword, option("$id", set.id), scoreLabel(set.score), contentsOf(set));
}

function contentsOf({ rule, values }: AttributeSet): string[] {
  if (!rule) return pairsOf(values);
  const pairs = Object.entries(values).map(([name, value], index) =>
    index === 0 && DATE_WORDS.has(name) ? `${quote(name)}=${spellValue(value)}` : spellPair([name, value]),
  );
  // Without a score before it, an attribute that ends with a colon would pass for one.
  const [first] = rule.tests;
  const needsScore = first?.kind === "attribute" && first.attribute.endsWith(":");
  return [ruleLine(needsScore ? { score: INFINITY, ...rule } : rule), ...pairs];
}

function pairsOf(values: AttributeSet["values"]): string[] {
  return Object.entries(values).map(spellPair);
}

function option(name: string, value: string | undefined): string | false {
  return value !== undefined && `${name}=${spellValue(value)}`;
}

function scoreLabel(score: number | undefined): string | false {
  if (score === undefined) return false;
  return Math.abs(score) === INFINITY ? `${score < 0 ? "-" : ""}inf:` : `${score}:`;
}

/** Joins words, leaving out those that are `false`. */
function line(...words: (string | readonly string[] | false)[]): string {
  return words.flatMap((word) => (word === false ? [] : word)).join(" ");
}
