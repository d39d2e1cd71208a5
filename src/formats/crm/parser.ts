// Sentences to statements. A mistake costs only its own statement, so one run reports them all.
import type { Problem } from "../../cib/problem.ts";
import { parseAlert } from "./alerts.ts";
import { parseNode, parseOptions, parseTag } from "./cluster.ts";
import { parseColocation, parseLocation, parseOrder, parseTicket } from "./constraints.ts";
import { Cursor, suggest, keywordOf, Mistake } from "./cursor.ts";
import { parseTopology } from "./fencing.ts";
import { parseItem } from "./items.ts";
import type { Sentence, Word } from "./lexer.ts";
import { type Monitor, parseMonitor } from "./monitors.ts";
import { parseXml } from "./raw-xml.ts";
import type { Library, NamedValue } from "./references.ts";
import { parseClone, parseGroup, parsePrimitive, parsePromotable, parseTemplate } from "./resources.ts";
import type { Statement } from "./statement.ts";
import {
  isStatementKeyword,
  SECTION_KEYWORDS,
  STATEMENT_KEYWORDS,
  type StatementKeyword,
  UNSUPPORTED_STATEMENTS,
} from "./vocabulary.ts";
import { parseWindow } from "./windows.ts";

/** Past this, the input is most likely not crm text at all. */
const MAX_MISTAKES = 50;
/** More than a valid configuration can use. */
const MAX_STATEMENTS = 40_000;

const PARSERS: Record<StatementKeyword, (cursor: Cursor) => Statement | Statement[] | Monitor> = {
  node: parseNode,
  primitive: parsePrimitive,
  monitor: parseMonitor,
  rsc_template: parseTemplate,
  group: parseGroup,
  clone: parseClone,
  ms: parsePromotable,
  master: parsePromotable,
  tag: parseTag,
  location: parseLocation,
  colocation: parseColocation,
  collocation: parseColocation,
  order: parseOrder,
  rsc_ticket: parseTicket,
  fencing_topology: parseTopology,
  property: (cursor) => parseOptions("property", cursor),
  rsc_defaults: (cursor) => parseOptions("rsc_defaults", cursor),
  op_defaults: (cursor) => parseOptions("op_defaults", cursor),
  alert: parseAlert,
  xml: parseXml,
  window: parseWindow,
  storage_class: (cursor) => parseItem("storage_class", cursor),
  volume: (cursor) => parseItem("volume", cursor),
  claim: (cursor) => parseItem("claim", cursor),
  statefulset: (cursor) => parseItem("statefulset", cursor),
  pod: (cursor) => parseItem("pod", cursor),
  budget: (cursor) => parseItem("budget", cursor),
};

const SHELL_COMMANDS = ["crm", "systole", "configure", "commit", "verify", "delete", "erase", "end", "exit", "quit"];

export interface Parsed {
  readonly statement: Statement;
  readonly words: readonly Word[];
  /** Its references that named nothing yet. While there are any, the statement is incomplete. */
  readonly dangling: readonly (() => Problem)[];
  /** The values that it gives an id. */
  readonly named: readonly NamedValue[];
}

export interface Script {
  readonly parsed: readonly Parsed[];
  readonly monitors: readonly Monitor[];
  readonly problems: readonly Problem[];
  /** The ids of the statements that have a mistake. */
  readonly brokenIds: ReadonlySet<string>;
  /** False if the parser gave up before the end. It then vouches for no statement. */
  readonly complete: boolean;
}

export function parse(sentences: Iterable<Sentence>, library: Library): Script {
  const parsed: Parsed[] = [];
  const monitors: Monitor[] = [];
  const problems: Problem[] = [];
  const brokenIds = new Set<string>();
  let mistakes = 0;
  for (const { words, problem, cutShort } of sentences) {
    const [keyword, id] = words;
    if (keyword === undefined) continue;
    const excess = cutShort ? problem?.cause : excessOf(parsed.length + monitors.length, mistakes);
    if (excess !== undefined) {
      problems.push({ severity: "error", at: keyword.at, cause: `${excess} The rest was not read.` });
      return { parsed: [], monitors: [], problems, brokenIds, complete: false };
    }
    try {
      if (problem) throw new Mistake(problem);
      const cursor = new Cursor(keyword, words, library);
      for (const result of [parseStatement(keyword, cursor)].flat()) {
        if ("kind" in result) parsed.push({ statement: result, words, dangling: cursor.dangling, named: cursor.named });
        else monitors.push(result);
      }
      problems.push(...cursor.warnings);
    } catch (error) {
      if (!(error instanceof Mistake)) throw error;
      problems.push(error.problem);
      if (id && keywordOf(keyword) !== "fencing_topology") brokenIds.add(id.text.replace(/:$/, ""));
      mistakes += 1;
    }
  }
  return { parsed, monitors, problems, brokenIds, complete: true };
}

function excessOf(statements: number, mistakes: number): string | undefined {
  if (statements >= MAX_STATEMENTS) return `There are more statements than the limit of ${MAX_STATEMENTS}.`;
  return mistakes === MAX_MISTAKES ? "Too many mistakes." : undefined;
}

function parseStatement(word: Word, cursor: Cursor): Statement | Statement[] | Monitor {
  const keyword = keywordOf(word);
  if (isStatementKeyword(keyword)) return PARSERS[keyword](cursor);
  const feature = UNSUPPORTED_STATEMENTS.get(keyword);
  if (feature !== undefined) cursor.unsupported(word, `${feature} ("${keyword}")`);
  return cursor.fail(word, `${cursor.show(word)} does not begin a statement.`, remedyFor(word));
}

function remedyFor(word: Word): string {
  const keyword = keywordOf(word);
  if (SECTION_KEYWORDS.has(keyword) || word.equalsAt !== -1) {
    return "If this line continues the one before, end that one with a backslash.";
  }
  if (SHELL_COMMANDS.includes(keyword)) return "A configuration holds only statements: remove this command word.";
  return (
    suggest(keyword, [...STATEMENT_KEYWORDS, ...UNSUPPORTED_STATEMENTS.keys()]) ??
    "Begin with primitive, group, clone, location, colocation, order, property, rsc_defaults, op_defaults or node."
  );
}
