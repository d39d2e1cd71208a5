// crm text, or one statement from a command line, as a draft.
import type { Configuration } from "../../cib/configuration.ts";
import { subjectOf } from "../../cib/inventory/names.ts";
import { LIMITS } from "../../cib/limits.ts";
import type { Problem } from "../../cib/problem.ts";
import type { Draft } from "../draft.ts";
import type { Position, Source } from "../source.ts";
import { assemble } from "./assemble.ts";
import { pairOf } from "./cursor.ts";
import { lex, positionWithin, type Sentence, sentenceOf, type Word } from "./lexer.ts";
import { withMonitors } from "./monitors.ts";
import { parse, type Parsed } from "./parser.ts";
import { Library, xmlIdsOf } from "./references.ts";
import { isItem, isOptions, ITEM_SECTIONS, keyOf, type Statement, statementsOf } from "./statement.ts";

/** References may lead to others, up to this many in a row. */
const LONGEST_CHAIN = 8;

export interface CrmDraft extends Draft {
  /** One that holds a reference is incomplete here. */
  readonly statements: readonly Statement[];
  /** The statements with their references followed. Of an object that is defined twice, only the first is among them. */
  complete(existing: Configuration): { statements: readonly Statement[]; problems: readonly Problem[] };
}

/** The source must be normalized. */
export function readCrm(source: Source): CrmDraft {
  return draftOf(lex(source));
}

/** `args` begins with the statement's keyword. */
export function readCrmArguments(args: readonly string[]): CrmDraft {
  return draftOf([sentenceOf("command line", args)]);
}

/** For text that holds commands too, from which the statements have been picked. */
export function readCrmSentences(sentences: readonly Sentence[]): CrmDraft {
  return draftOf(sentences);
}

function draftOf(sentences: Iterable<Sentence>): CrmDraft {
  const library = new Library();
  const { parsed, monitors, problems, brokenIds, complete: isWhole } = parse(sentences, library);
  const { distinct, repeats } = withoutRepeats(parsed);
  const complete: CrmDraft["complete"] = (existing) => {
    const followed = followReferences(distinct, library.copy(), existing);
    const monitored = withMonitors(followed.statements, monitors, existing);
    // What a broken statement would have defined is not missed a second time.
    const missing = brokenIds.size > 0 ? [] : [...followed.problems, ...monitored.problems];
    return { statements: monitored.statements, problems: [...repeats, ...missing] };
  };
  let bySubject: ReadonlyMap<string, readonly Parsed[]> | undefined;
  return {
    statements: distinct.map(({ statement }) => statement),
    complete,
    problems,
    xmlIds: () => Object.fromEntries(distinct.flatMap(({ statement, named }) => xmlIdsOf(statement, named))),
    mayDefine: (id) => !isWhole || brokenIds.has(id),
    resolve: (existing) => {
      const completed = complete(existing);
      const assembled = assemble(completed.statements, existing);
      return { configuration: assembled.configuration, problems: [...completed.problems, ...assembled.problems] };
    },
    locate: ({ id, word }) => findWord((bySubject ??= indexBySubject(distinct)).get(id) ?? [], word),
  };
}

/** A reference may name what comes later, or what the cluster has. So its statement is read again once all that is known. */
function followReferences(
  parsed: readonly Parsed[],
  library: Library,
  existing: Configuration,
): ReturnType<CrmDraft["complete"]> {
  const isWaiting = ({ dangling }: Parsed): boolean => dangling.length > 0;
  const mistakes: Problem[] = [];
  let entries = parsed;
  if (entries.some(isWaiting)) {
    const replaced = new Set(entries.map(({ statement }) => keyOf(statement)));
    const kept = statementsOf(existing).filter((statement) => !replaced.has(keyOf(statement)));
    for (const statement of kept) library.add(statement, existing.xmlIds);
  }
  for (let round = 0; round < LONGEST_CHAIN && mistakes.length === 0 && entries.some(isWaiting); round++) {
    for (const entry of entries) if (!isWaiting(entry)) library.add(entry.statement);
    entries = entries.map((entry) => {
      if (!isWaiting(entry) || mistakes.length > 0) return entry;
      const again = parse([{ words: entry.words, problem: undefined }], library);
      mistakes.push(...again.problems.filter(({ severity }) => severity === "error"));
      return again.parsed[0] ?? entry;
    });
  }
  const dangling = entries.flatMap((entry) => entry.dangling).slice(0, LIMITS.errorsReported);
  const problems = mistakes.length > 0 ? mistakes : dangling.map((describe) => describe());
  return { statements: entries.map(({ statement }) => statement), problems };
}

/** Options and foreign sections may come in as many statements as one likes. Anything else is defined once. */
function withoutRepeats(parsed: readonly Parsed[]): { distinct: Parsed[]; repeats: Problem[] } {
  const firstLines = new Map<string, number>();
  const distinct: Parsed[] = [];
  const repeats: Problem[] = [];
  for (const entry of parsed) {
    const { statement, words } = entry;
    const at = words[1]?.at;
    const firstLine = firstLines.get(keyOf(statement));
    if (firstLine === undefined || isOptions(statement) || statement.kind === "xml") {
      firstLines.set(keyOf(statement), at?.line ?? 1);
      distinct.push(entry);
    } else {
      const cause = `${JSON.stringify(statement.id)} is already defined on line ${firstLine}.`;
      const remedy = beginsWithId(statement) ? "Rename or remove one of them." : "Join the two into one statement.";
      repeats.push({ severity: "error", ...(at && { at }), cause, remedy });
    }
  }
  return { distinct, repeats };
}

function indexBySubject(parsed: readonly Parsed[]): Map<string, Parsed[]> {
  const index = new Map<string, Parsed[]>();
  for (const entry of parsed) {
    const subject = subjectIdOf(entry.statement);
    const entries = index.get(subject) ?? [];
    entries.push(entry);
    index.set(subject, entries);
  }
  return index;
}

function subjectIdOf(statement: Statement): string {
  if (isItem(statement)) return subjectOf(ITEM_SECTIONS[statement.kind], statement.item);
  return isOptions(statement) ? statement.kind : statement.id;
}

/** The text may be a whole word, or a part of `name=value`, `resource:action` or `a,b`. Failing that, the id will do. */
function findWord(entries: readonly Parsed[], text: string | undefined): Position | undefined {
  const words = entries.flatMap((entry) => entry.words.slice(beginsWithId(entry.statement) ? 2 : 1));
  if (text !== undefined) {
    const whole = words.find((word) => word.text === text || pairOf(word)?.name === text);
    if (whole) return whole.at;
    for (const word of words) {
      const offset = offsetOfPart(word, text);
      if (offset !== undefined) return positionWithin(word, offset);
    }
    // Options are merged, so the text may well come from an earlier load.
    if (entries.every((entry) => isOptions(entry.statement))) return undefined;
  }
  return entries[0]?.words[1]?.at;
}

function beginsWithId(statement: Statement): boolean {
  return statement.kind !== "fencing_topology" && !isOptions(statement);
}

function offsetOfPart(word: Word, text: string): number | undefined {
  const pair = pairOf(word);
  if (pair) return pair.value === text ? word.equalsAt + 1 : undefined;
  const offset = `:${word.text.replaceAll(",", ":")}:`.indexOf(`:${text}:`);
  return offset === -1 ? undefined : offset;
}
