// crm text, or one statement from a command line, as a draft.
import type { Problem } from "../../cib/problem.ts";
import type { Draft } from "../draft.ts";
import type { Position, Source } from "../source.ts";
import { assemble } from "./assemble.ts";
import { pairOf } from "./cursor.ts";
import { lex, sentenceOf, type Word } from "./lexer.ts";
import { parse, type Parsed, type Script } from "./parser.ts";
import { isOptions, keyOf, type Statement } from "./statement.ts";

export interface CrmDraft extends Draft {
  readonly statements: readonly Statement[];
  /** Objects that are defined a second time. `statements` has only the first definition. */
  readonly repeats: readonly Problem[];
}

/** The source must be normalized. */
export function readCrm(source: Source): CrmDraft {
  return draftOf(parse(lex(source)));
}

/** `args` begins with the statement's keyword. */
export function readCrmArguments(args: readonly string[]): CrmDraft {
  return draftOf(parse([sentenceOf("command line", args)]));
}

function draftOf({ parsed, problems, brokenIds, complete }: Script): CrmDraft {
  const { distinct, repeats } = withoutRepeats(parsed);
  const statements = distinct.map(({ statement }) => statement);
  let bySubject: ReadonlyMap<string, readonly Parsed[]> | undefined;
  return {
    statements,
    repeats,
    problems,
    mayDefine: (id) => !complete || brokenIds.has(id),
    resolve: (existing) => {
      const assembled = assemble(statements, existing);
      return { configuration: assembled.configuration, problems: [...repeats, ...assembled.problems] };
    },
    locate: ({ id, word }) => findWord((bySubject ??= indexBySubject(distinct)).get(id) ?? [], word),
  };
}

/** Options may come in as many statements as one likes. Anything else is defined once. */
function withoutRepeats(parsed: readonly Parsed[]): { distinct: Parsed[]; repeats: Problem[] } {
  const firstLines = new Map<string, number>();
  const distinct: Parsed[] = [];
  const repeats: Problem[] = [];
  for (const entry of parsed) {
    const { statement, words } = entry;
    const at = words[1]?.at;
    const firstLine = firstLines.get(keyOf(statement));
    if (firstLine === undefined || isOptions(statement)) {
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
    const subject = isOptions(entry.statement) ? entry.statement.kind : entry.statement.id;
    const entries = index.get(subject) ?? [];
    entries.push(entry);
    index.set(subject, entries);
  }
  return index;
}

/** The text may be a whole word, or a part of `name=value`, `resource:action` or `a,b`. Failing that, the id will do. */
function findWord(entries: readonly Parsed[], text: string | undefined): Position | undefined {
  const words = entries.flatMap((entry) => entry.words.slice(beginsWithId(entry.statement) ? 2 : 1));
  if (text !== undefined) {
    const whole = words.find((word) => word.text === text || pairOf(word)?.name === text);
    if (whole) return whole.at;
    for (const word of words) {
      const offset = offsetOfPart(word, text);
      if (offset !== undefined) return { ...word.at, column: word.at.column + offset };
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
