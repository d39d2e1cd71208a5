// A configuration as crm text, laid out as crmsh lays it out. What is printed reads back to the same configuration.
import type {
  AttributeSet,
  Configuration,
  Location,
  Operation,
  Order,
  Primitive,
  Rule,
} from "../../cib/configuration.ts";
import { agentName } from "../../cib/resources.ts";
import { INFINITY } from "../../cib/values.ts";
import { topologyLines } from "./fencing.ts";
import { quote, spellLabel, spellName, spellPair, spellValue } from "./quote.ts";
import { type GroupStatement, type NodeStatement, type Statement, statementsOf } from "./statement.ts";
import { OPERATION_OPTIONS } from "./vocabulary.ts";

export function printCrm(configuration: Configuration): string {
  return printStatements(statementsOf(configuration));
}

export function printStatements(statements: readonly Statement[]): string {
  return statements.map((statement) => `${linesOf(statement).join(" \\\n\t")}\n`).join("");
}

function linesOf(statement: Statement): string[] {
  const id = spellName(statement.id);
  switch (statement.kind) {
    case "node":
      return nodeLines(statement);
    case "primitive":
      return [
        `primitive ${id} ${spellValue(agentName(statement.agent))}`,
        ...commonLines(statement),
        ...statement.operations.flatMap(operationLines),
      ];
    case "group":
      return [line("group", id, statement.members.map(spellName)), ...commonLines(statement)];
    case "location":
      return locationLines(statement);
    case "colocation":
      return [line("colocation", id, scoreLabel(statement.score), [statement.resource, statement.with].map(spellName))];
    case "order":
      return [orderLine(statement)];
    case "fencing_topology":
      return topologyLines(statement);
    case "property":
    case "rsc_defaults":
    case "op_defaults":
      return [line(statement.kind, `${id}:`, scoreLabel(statement.score)), ...pairsOf(statement.values)];
  }
}

function nodeLines({ entry }: NodeStatement): string[] {
  const id = entry.id !== undefined && (/^\d+$/.test(entry.id) ? `${entry.id}:` : option("$id", entry.id));
  return [line("node", id, spellName(entry.name)), ...entry.attributes.map((set) => setLine("attributes", set))];
}

function commonLines({ description, parameters, meta }: Primitive | GroupStatement): string[] {
  return [
    ...(description === undefined ? [] : [`description=${spellValue(description)}`]),
    ...parameters.map((set) => setLine("params", set)),
    ...meta.map((set) => setLine("meta", set)),
  ];
}

function operationLines({ id, name, options, parameters }: Operation): string[] {
  const entries = Object.entries(options);
  const common = entries.filter(([key]) => OPERATION_OPTIONS.has(key)).map(spellPair);
  const others = entries.filter(([key]) => !OPERATION_OPTIONS.has(key)).map(spellPair);
  const [first] = parameters;
  const inline = first !== undefined && fitsInline(first);
  return [
    line("op", spellName(name), common, inline && pairsOf(first.values), option("id", id)),
    ...parameters.slice(inline ? 1 : 0).map((set) => setLine("op_params", set)),
    ...(others.length > 0 ? [line("op_meta", others)] : []),
  ];
}

/** Whether an operation's parameters are still told from its options without `op_params`. */
function fitsInline({ id, score, values }: AttributeSet): boolean {
  const names = Object.keys(values);
  const distinct = names.every((name) => name !== "id" && !OPERATION_OPTIONS.has(name));
  return id === undefined && score === undefined && names.length > 0 && distinct;
}

function locationLines({ id, resource, role, score, node, rules }: Location): string[] {
  const preference = node !== undefined && line(scoreLabel(score), spellName(node));
  return [
    line("location", spellName(id), spellName(resource), option("role", role), preference),
    ...rules.map(ruleLine),
  ];
}

function ruleLine({ id, score, scoreAttribute, join, tests }: Rule): string {
  const label = scoreAttribute === undefined ? scoreLabel(score) : spellLabel(scoreAttribute);
  return line("rule", option("$id", id), label, tests.map(testWords).join(` ${join} `));
}

function testWords(test: Rule["tests"][number]): string {
  if (test.kind === "date") {
    if (test.operation === "in_range") return line("date in", option("start", test.start), option("end", test.end));
    return line("date", test.operation, quote((test.operation === "lt" ? test.end : test.start) ?? ""));
  }
  const attribute = /^#[a-z][\w-]*$/i.test(test.attribute) ? test.attribute : spellName(test.attribute);
  if (test.operation === "defined" || test.operation === "not_defined") return line(test.operation, attribute);
  const comparison = test.type === undefined ? test.operation : `${test.type}:${test.operation}`;
  return line(attribute, comparison, spellValue(test.value ?? ""));
}

function orderLine({ id, strength, first, firstAction, then, thenAction, symmetrical }: Order): string {
  const step = (resource: string, action: string | undefined): string =>
    spellName(resource) + (action ? `:${action}` : "");
  const symmetry = option("symmetrical", symmetrical?.toString());
  return line("order", spellName(id), `${strength}:`, step(first, firstAction), step(then, thenAction), symmetry);
}

function setLine(keyword: string, { id, score, values }: AttributeSet): string {
  return line(keyword, option("$id", id), scoreLabel(score), pairsOf(values));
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
