// Walks the words of one statement, and words the complaints about them.
import { LIMITS } from "../../cib/limits.ts";
import { didYouMean, type Problem, quote } from "../../cib/problem.ts";
import { conceal, isSecretName } from "../../cib/secrets.ts";
import { closest } from "../../cib/suggest.ts";
import { parseBoolean } from "../../cib/values.ts";
import type { Word } from "./lexer.ts";
import type { Library, NamedValue, Referable } from "./references.ts";
import { isStatementKeyword, SECTION_KEYWORDS } from "./vocabulary.ts";

const MAX_SHOWN_LENGTH = 60;

/** Abandons a statement. The parser catches it, and goes on with the next. */
export class Mistake extends Error {
  constructor(readonly problem: Problem) {
    super(problem.cause);
  }
}

export interface Pair {
  readonly name: string;
  readonly value: string;
  readonly word: Word;
}

export function pairOf(word: Word | undefined): Pair | undefined {
  if (word === undefined || word.equalsAt === -1) return undefined;
  return { name: word.text.slice(0, word.equalsAt), value: word.text.slice(word.equalsAt + 1), word };
}

/** What the word would be as a keyword, or else the empty string. */
export function keywordOf(word: Word | undefined): string {
  return word === undefined || word.literal ? "" : word.text.toLowerCase();
}

export function suggest(text: string, candidates: Iterable<string>): string | undefined {
  return didYouMean(closest(text, candidates));
}

export class Cursor {
  readonly warnings: Problem[] = [];
  /** The references that named nothing in the library. What they name may yet be read. */
  readonly dangling: (() => Problem)[] = [];
  readonly named: NamedValue[] = [];
  private index = 1;

  /** Starts after `keyword`, the first of the words. */
  constructor(
    private readonly keyword: Word,
    private readonly words: readonly Word[],
    readonly library: Library,
  ) {}

  peek(ahead = 0): Word | undefined {
    return this.words[this.index + ahead];
  }

  previous(): Word {
    return this.words[this.index - 1] ?? this.keyword;
  }

  skip(): void {
    this.index += 1;
  }

  /** The next word, which must be there. */
  take(expected: string): Word {
    const word = this.peek() ?? this.unexpected(expected);
    this.skip();
    return word;
  }

  /** Whether the next word is there, and neither `name=value` nor the start of a section. */
  seesName(): boolean {
    const word = this.peek();
    return word?.equalsAt === -1 && !SECTION_KEYWORDS.has(keywordOf(word));
  }

  /** An id, an agent, a node or the like. */
  takeName(expected: string): Word {
    if (!this.seesName() || this.seesLabel()) this.unexpected(expected);
    return this.take(expected);
  }

  takeKeyword<Keyword extends string>(...keywords: Keyword[]): Keyword | undefined {
    const next = keywordOf(this.peek());
    const keyword = keywords.find((candidate) => candidate === next);
    if (keyword !== undefined) this.skip();
    return keyword;
  }

  /** Takes `name=value` if it has one of these names. A quoted name is the user's own, and never matches. */
  takeOption(...names: string[]): Pair | undefined {
    const pair = pairOf(this.peek());
    if (pair === undefined || pair.word.literal || !names.includes(pair.name)) return undefined;
    this.skip();
    return pair;
  }

  takeBoolean(name: string): boolean | undefined {
    const pair = this.takeOption(name);
    return pair && this.booleanOf(pair);
  }

  booleanOf({ name, value, word }: Pair): boolean {
    return (
      parseBoolean(value) ?? this.fail(word, `${name} is either true or false.`, suggest(value, ["true", "false"]))
    );
  }

  takeChoice<Choice extends string>(name: string, choices: readonly Choice[]): Choice | undefined {
    const pair = this.takeOption(name);
    if (pair === undefined) return undefined;
    const choice = choices.find((candidate) => candidate === pair.value.toLowerCase());
    return choice ?? this.fail(pair.word, `${name} is one of ${choices.join(", ")}.`, suggest(pair.value, choices));
  }

  /** What a reference names, if that is known yet. */
  follow<Kind extends keyof Referable>(
    kind: Kind,
    { value: id, word }: Omit<Pair, "name">,
  ): Referable[Kind] | undefined {
    if (this.library.lentLength > LIMITS.configurationBytes) {
      this.fail(word, `The references stand for more than the limit of ${LIMITS.configurationBytes} bytes.`);
    }
    const item = this.library.find(kind, id);
    if (item) return item;
    const cause = `There is no ${kind === "rule" || kind === "value" ? kind : `list of ${kind}`} with the id ${quote(id)}.`;
    const otherwise = `Give one that id, with ${kind === "value" ? "$ID:NAME=VALUE" : "$id=ID"}.`;
    this.dangling.push(() => ({
      severity: "error",
      at: word.at,
      cause,
      remedy: suggest(id, this.library.idsOf(kind)) ?? otherwise,
    }));
    return undefined;
  }

  seesLabel(): boolean {
    const word = this.peek();
    return word?.equalsAt === -1 && word.text.endsWith(":");
  }

  /** Takes a word such as `inf:`, and gives it without its colon. */
  takeLabel(): Word | undefined {
    if (!this.seesLabel()) return undefined;
    const word = this.take("a label");
    return { ...word, text: word.text.slice(0, -1) };
  }

  /** Checks that no word is left. The keywords are those that could still have come. */
  end(expected: string, keywords: readonly string[] = []): void {
    if (this.peek() !== undefined) this.unexpected(expected, keywords);
  }

  /** Complains about the next word, or about its absence. */
  unexpected(expected: string, keywords: readonly string[] = []): never {
    const word = this.peek();
    if (word === undefined) {
      this.fail(this.previous(), `This ${this.keyword.text} statement ends too early.`, `Add ${expected}.`);
    }
    if (this.mayBeSecret(word)) {
      const remedy = suggest(word.text, keywords) ?? 'Write name="value", with quotes and no blanks around "=".';
      this.fail(word, `Expected ${expected} here.`, remedy);
    }
    this.fail(word, `Expected ${expected}, but found ${this.show(word)}.`, this.guess(word, keywords));
  }

  unsupported(word: Word, feature: string): never {
    this.fail(word, `${feature} are not supported.`);
  }

  fail(word: Word, cause: string, remedy?: string): never {
    throw new Mistake({ severity: "error", at: word.at, cause, ...(remedy !== undefined && { remedy }) });
  }

  warn(word: Word, cause: string, remedy: string): void {
    if (this.warnings.length < LIMITS.errorsReported)
      this.warnings.push({ severity: "warning", at: word.at, cause, remedy });
  }

  /** The word in quotes, fit for a message: short, and without a value. */
  show(word: Word): string {
    const text = conceal(word.text);
    const [name = ""] = text.split(/(?<==)/, 1);
    const shown = name.slice(0, MAX_SHOWN_LENGTH);
    return JSON.stringify(shown.length < text.length ? `${shown}…` : shown);
  }

  /** `password=two words`, `password= word`, `password: word` and `password:word` all leave a secret in a stray word. */
  private mayBeSecret(word: Word): boolean {
    const previous = this.previous();
    const name = pairOf(previous)?.name ?? (previous.text.endsWith(":") ? previous.text.slice(0, -1) : "");
    return isSecretName(name) || (word.equalsAt === -1 && isSecretName(word.text));
  }

  private guess(word: Word, keywords: readonly string[]): string | undefined {
    const previous = this.previous();
    if (isStatementKeyword(keywordOf(word)) && word.at.line !== previous.at.line) {
      return "If a new statement starts here, remove the backslash from the line before.";
    }
    if (this.peek(1)?.equalsAt === 0 || word.equalsAt === 0 || pairOf(previous)?.value === "") {
      return 'Write name=value without blanks around "=".';
    }
    const pair = pairOf(word);
    const suggestion = suggest(pair ? `${pair.name}=` : word.text.toLowerCase(), keywords);
    if (suggestion !== undefined || pair !== undefined || pairOf(previous) === undefined) return suggestion;
    return 'A value with blanks needs quotes: name="two words".';
  }
}
