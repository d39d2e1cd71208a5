// Splits crm text into sentences of words. Quotes and escapes are the shell's, as in crmsh.
import type { Problem } from "../../cib/problem.ts";
import { badEncoding, type Position, type Source } from "../source.ts";
import { CRMSH_KEYWORDS, ITEM_KEYWORDS, UNSUPPORTED_STATEMENTS } from "./vocabulary.ts";

export interface Word {
  /** With quotes and escapes resolved. */
  readonly text: string;
  readonly at: Position;
  /** It begins with a quote or an escape, so it is no keyword. */
  readonly literal: boolean;
  /** Where in `text` the `=` of a `name=value` is; -1 in any other word. */
  readonly equalsAt: number;
  /** It goes on in another line. */
  readonly isSplit?: true;
}

/** Where a part of the word's text is. For a word that is split, its start has to do. */
export function positionWithin({ at, isSplit }: Word, offset: number): Position {
  return isSplit ? at : { ...at, column: at.column + offset };
}

/** The words of one statement, over however many lines. */
export interface Sentence {
  readonly words: readonly Word[];
  /** The first reason why the words cannot be trusted. */
  readonly problem: Problem | undefined;
  /** It was too long, and nothing after it is read. */
  readonly cutShort?: boolean;
}

const MAX_SENTENCE_LENGTH = 1_000_000;

// Blanks include what web pages and word processors put between words: no-break and zero-width spaces.
const BLANKS = /[ \t\v\f\u00a0\u1680\u2000-\u200b\u2028\u2029\u202f\u205f\u3000\ufeff\r]+/y;
const ASCII_WORD = /[\w.,:/=+-]+(?=[ \t\n])/y;
const PLAIN = /[^\s\u200b"'\\$]+/y;
const BARE_PATTERN = /\/\S*\/(?=\s|$)/y;
const REST_OF_LINE = /[^\n]*/y;
const LONE_BACKSLASH = /\\(?=\s|$)/y;
const CONTINUATION = /\\[^\S\n]*(?:\n|$)/y;
const CONTINUATION_TO_INDENT = /\\[^\S\n]*\n[^\S\n]/y;
const QUOTED_TEXT = { '"': /[^"\\\n]+/y, "'": /[^'\\\n]+/y };
const ESCAPE_IN_DOUBLE_QUOTES = /\\["\\]/y;
const CODED_ESCAPE = /\\(?:u[\da-fA-F]{4}|[nrt'\\])/y;
const CONTROL_ESCAPES = new Map(Object.entries({ n: "\n", r: "\r", t: "\t" }));
// `volume` may as well be the next member of a group, so these count only with a name and an option after them.
const ITEM_START = String.raw`(?:${ITEM_KEYWORDS.join("|")})[ \t]+[\w./-]+[\s\\]+(?:(?!description=)[\w-]+=|'\{)`;
const WINDOW_START = String.raw`window[ \t]+\S+[\s\\]+(?:drain|maintenance)[\s\\]+(?!description=)[\w-]+=`;
const STATEMENT_START = new RegExp(
  `(?:${[...CRMSH_KEYWORDS, ...UNSUPPORTED_STATEMENTS.keys()].join("|")})[^\\S\\n]|${ITEM_START}|${WINDOW_START}`,
  "iy",
);
const BUILT_IN_ATTRIBUTE = /#[a-z]/iy;
const HEALTH_ATTRIBUTE = /#health[\w-]*=/y;
const BEFORE_ATTRIBUTE = /^(?:rule|and|or|defined|not_defined|\$?(?:id|role)=.*|.*:)$/i;
const CURLY_QUOTE = /[‘’‚“”„]/;
const CONTROL_CHARACTER = /(?![\t\n])\p{Cc}/u;

/** The source must be normalized. */
export function* lex(source: Source): Generator<Sentence> {
  const lexer = new Lexer(source);
  for (let sentence = lexer.readSentence(); sentence.words.length > 0; sentence = lexer.readSentence()) yield sentence;
}

/** A shell has already split these and removed their quotes. */
export function sentenceOf(name: string, args: readonly string[]): Sentence {
  let column = 1;
  const words = args.map((text): Word => {
    const at = { file: name, line: 1, column };
    column += text.length + 1;
    return { text, at, literal: false, equalsAt: text.indexOf("=") };
  });
  const curly = words.find((word) => CURLY_QUOTE.test(word.text.charAt(word.equalsAt + 1)));
  return { words, problem: curly && curlyQuote(curly.at) };
}

class Lexer {
  private offset = 0;
  private line = 1;
  private lineStart = 0;
  private words: Word[] = [];
  private inRule = false;
  /** The text seems to end here, which bounds every loop. */
  private horizon = Infinity;
  private problem: Problem | undefined;

  constructor(private readonly source: Source) {}

  /** It has no words only at the end of the text. */
  readSentence(): Sentence {
    this.words = [];
    this.inRule = false;
    this.problem = undefined;
    for (this.take(BLANKS); this.peek() !== ""; this.take(BLANKS)) {
      if (!this.readPiece() && this.words.length > 0) break;
    }
    const [first] = this.words;
    if (first && this.offset > this.horizon) return { words: this.words, problem: tooLong(first.at), cutShort: true };
    this.horizon = Infinity;
    return { words: this.words, problem: this.problem };
  }

  /** Reads a word, or the end of a line. Tells whether the sentence goes on. */
  private readPiece(): boolean {
    if (this.take(LONE_BACKSLASH)) {
      this.take(BLANKS);
      // A backslash in the middle of a line is what is left when lines are joined by pasting.
      if (this.peek() !== "\n" && !this.atComment()) return true;
      this.skipLine();
      return this.skipCommentLines(false);
    }
    if (this.peek() === "\n" || this.atComment()) {
      const continued = this.skipLine().trimEnd().endsWith("\\");
      return continued && this.words.length > 0 && this.skipCommentLines(true);
    }
    if (this.words.length === 0) this.horizon = this.offset + MAX_SENTENCE_LENGTH;
    const word = this.readVerbatim() ?? this.readWord();
    this.inRule ||= word.text.toLowerCase() === "rule";
    this.words.push(word);
    return true;
  }

  /** Commenting out a statement's last line leaves a backslash before it, which must not swallow the next statement. */
  private skipCommentLines(afterComment: boolean): boolean {
    let skipped = afterComment;
    for (this.take(BLANKS); this.atComment(); this.take(BLANKS)) {
      this.skipLine();
      skipped = true;
    }
    return !(skipped && this.sees(STATEMENT_START));
  }

  /** `#` starts a comment, except where a node attribute such as `#uname` is due. */
  private atComment(): boolean {
    if (this.peek() !== "#") return false;
    const previous = this.words.at(-1);
    if (previous === undefined) return true;
    const attributeIsDue = this.inRule && BEFORE_ATTRIBUTE.test(previous.text);
    return !this.sees(attributeIsDue ? BUILT_IN_ATTRIBUTE : HEALTH_ATTRIBUTE);
  }

  /** XML and a location's `/PATTERN/` have quotes and backslashes of their own. */
  private readVerbatim(): Word | undefined {
    const keyword = this.words.length <= 2 ? this.words[0]?.text.toLowerCase() : undefined;
    if (keyword !== "xml" && (keyword !== "location" || this.words.length < 2 || !this.sees(BARE_PATTERN)))
      return undefined;
    const at = this.position();
    const lines = [this.take(keyword === "xml" ? REST_OF_LINE : BARE_PATTERN)];
    while (lines.at(-1)?.trimEnd().endsWith("\\") && this.peek() !== "") {
      this.skipLine();
      lines.push(this.take(REST_OF_LINE));
    }
    const text = lines.map((line) => line.trimEnd().replace(/\\$/, "")).join("\n");
    this.checkCharacters(text, at);
    return { text, at, literal: false, equalsAt: -1 };
  }

  private readWord(): Word {
    const at = this.position();
    const simple = this.take(ASCII_WORD);
    if (simple !== "") return { text: simple, at, literal: false, equalsAt: simple.indexOf("=") };
    const start = this.offset;
    const literal = this.sees(/["'\\]|\$'/y);
    let text = "";
    let equalsAt = -1;
    for (;;) {
      const plain = this.take(PLAIN);
      if (equalsAt === -1 && plain.includes("=")) equalsAt = text.length + plain.indexOf("=");
      if (CURLY_QUOTE.test(plain)) this.problem ??= curlyQuote(at);
      text += plain;
      const special = this.readSpecial(text, equalsAt);
      if (special === undefined) break;
      text += special;
    }
    this.checkCharacters(this.source.text.slice(start, this.offset), at);
    const word = { text, at, literal, equalsAt: equalsAt === -1 ? text.indexOf("=") : equalsAt };
    return this.line === at.line ? word : { ...word, isSplit: true };
  }

  /** Reads a quoted or escaped part of the word that so far is `text`. Gives undefined at the word's end. */
  private readSpecial(text: string, equalsAt: number): string | undefined {
    const character = this.peek();
    if (character === '"' || character === "'") {
      return this.readQuoted(character, character === '"' ? ESCAPE_IN_DOUBLE_QUOTES : undefined);
    }
    if (character === "$") {
      this.offset += 1;
      return text.length === equalsAt + 1 && this.peek() === "'" ? this.readQuoted("'", CODED_ESCAPE) : "$";
    }
    if (character !== "\\") return undefined;
    // An indented line starts a new word, unless it plainly finishes a value.
    if (this.sees(CONTINUATION_TO_INDENT) && !",;=".includes(text.at(-1) ?? " ")) return undefined;
    if (this.joinLines()) return "";
    this.offset += 2;
    return this.source.text.charAt(this.offset - 1);
  }

  private readQuoted(quote: '"' | "'", escapes: RegExp | undefined): string {
    const at = this.position();
    this.offset += 1;
    let text = this.take(QUOTED_TEXT[quote]);
    while (this.peek() === "\\") {
      const escape = escapes && this.take(escapes);
      if (escape) text += unescaped(escape);
      else if (!this.joinLines()) text += this.take(/\\/y);
      text += this.take(QUOTED_TEXT[quote]);
    }
    if (this.peek() === quote) this.offset += 1;
    else this.problem ??= CURLY_QUOTE.test(text) ? curlyQuote(at) : unclosedQuote(quote, at);
    return text;
  }

  private checkCharacters(raw: string, at: Position): void {
    if (raw.includes("\ufffd")) this.problem ??= badEncoding(at);
    if (CONTROL_CHARACTER.test(raw)) {
      const remedy = "Check that this is a text file, without a terminal's colour codes.";
      this.problem ??= { severity: "error", at, cause: "This word holds a control character.", remedy };
    }
  }

  /** Within a word, a continuation vanishes together with the next line's indentation. */
  private joinLines(): boolean {
    if (!this.sees(CONTINUATION)) return false;
    this.skipLine();
    this.take(BLANKS);
    return true;
  }

  private skipLine(): string {
    const rest = this.take(REST_OF_LINE);
    if (this.peek() === "\n") {
      this.offset += 1;
      this.line += 1;
      this.lineStart = this.offset;
    }
    return rest;
  }

  private peek(): string {
    return this.offset > this.horizon ? "" : this.source.text.charAt(this.offset);
  }

  private sees(pattern: RegExp): boolean {
    pattern.lastIndex = this.offset;
    return pattern.test(this.source.text);
  }

  private take(pattern: RegExp): string {
    if (!this.sees(pattern)) return "";
    const taken = this.source.text.slice(this.offset, pattern.lastIndex);
    this.offset = pattern.lastIndex;
    return taken;
  }

  private position(): Position {
    return { file: this.source.name, line: this.line, column: this.offset - this.lineStart + 1 };
  }
}

function unescaped(escape: string): string {
  const letter = escape.charAt(1);
  if (letter === "u") return String.fromCharCode(Number.parseInt(escape.slice(2), 16));
  return CONTROL_ESCAPES.get(letter) ?? letter;
}

function curlyQuote(at: Position): Problem {
  const remedy = `Replace curly quotes (“ ” ‘ ’) with straight ones (" or ').`;
  return { severity: "error", at, cause: "This word has a curly quote, as word processors write them.", remedy };
}

function tooLong(at: Position): Problem {
  const cause = `This statement is longer than the limit of ${MAX_SENTENCE_LENGTH} characters.`;
  return { severity: "error", at, cause };
}

function unclosedQuote(quote: string, at: Position): Problem {
  const remedy = `Add the closing ${quote}, or end the line with a backslash if the value goes on.`;
  return { severity: "error", at, cause: "This quote is never closed.", remedy };
}
