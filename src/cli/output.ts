// The only writer to the terminal. Agents' and users' text passes through here, so control characters stop here.
import { stripVTControlCharacters } from "node:util";
import { formatProblem, type Problem } from "../cib/problem.ts";
import { conceal } from "../cib/secrets.ts";
import { EXIT_CODES, type SystoleError } from "../client/errors.ts";

const COLOURS = { bold: 1, dim: 2, red: 31, green: 32, yellow: 33, cyan: 36 } as const;
const ERASE_LINE = "\r\x1b[2K";
const ERASE_BELOW = "\r\x1b[J";
const ERASE_SCREEN = "\x1b[H\x1b[2J";
/** All controls but tab and newline, and the marks that reverse the direction of text. */
const UNPRINTABLE = /(?![\t\n])[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu;
const PLAIN = /^[ -~]*$/;
/** What may take two columns. */
const WIDE = /[\u{1100}-\u{10ffff}]/u;

export type Colour = keyof typeof COLOURS;
/** Colour is kept apart from the text until it is printed, so that no text can pass for an escape sequence. */
export type Span = string | { readonly text: string; readonly colour: Colour };
export type Line = string | readonly Span[];

export function paint(colour: Colour, text: string): Span {
  return { text, colour };
}

const closedPipes = new Set<NodeJS.WriteStream>();
/** Among events, every value is one line, also the error with which `main` ends them. */
let jsonIndent = 2;

/** A reader that leaves, as `head` does, is no failure, and must not cut a change short. A full disk is one. */
export function tolerateClosedPipes(): void {
  for (const stream of [process.stdout, process.stderr]) {
    stream.on("error", ({ code }: NodeJS.ErrnoException) => {
      if (code === "EPIPE") closedPipes.add(stream);
      else process.exit(EXIT_CODES.failed);
    });
  }
}

interface OutputOptions {
  readonly json?: boolean;
  readonly verbose?: boolean;
}

/** Results go to standard output; warnings, errors and progress to standard error. */
export class Output {
  readonly #options: OutputOptions;
  #showsProgress = false;
  /** The lines of the board, while it is the last thing on the terminal. */
  #board: readonly string[] = [];

  constructor(options: OutputOptions) {
    this.#options = options;
  }

  get readerHasLeft(): boolean {
    return closedPipes.has(process.stdout);
  }

  /** The command's answer: `data` under --json, else the lines. */
  result(data: unknown, lines: readonly Line[]): void {
    if (this.#options.json) this.json(data);
    else this.#print(process.stdout, lines);
  }

  json(data: unknown): void {
    this.#write(process.stdout, `${toJson(data, jsonIndent)}\n`);
  }

  /** One of a series of answers. It replaces the last on a terminal, and is one line under --json. */
  frame(data: unknown, lines: readonly Line[]): void {
    if (this.#options.json) {
      this.#write(process.stdout, `${toJson(data, 0)}\n`);
      return;
    }
    if (isTerminal(process.stdout)) this.#write(process.stdout, ERASE_SCREEN);
    this.#print(process.stdout, [...lines, ""]);
  }

  expectEvents(): void {
    jsonIndent = 0;
  }

  /** Something that has just happened. */
  event(data: object, lines: readonly Line[]): void {
    this.result({ at: new Date().toISOString(), ...data }, lines);
  }

  /** How many lines a board may have. None unless it has a terminal to itself. */
  get boardHeight(): number {
    if (this.#options.json || this.#options.verbose || !isTerminal(process.stdout)) return 0;
    return Math.max(1, (process.stdout.rows || 24) - 2);
  }

  /** Lines that replace the last board, unless something else was printed since. None of them wraps. */
  board(lines: readonly Line[]): void {
    const width = (process.stdout.columns || 80) - 1;
    const board = lines.map((line) => `${render(clip(line, width), !process.env.NO_COLOR)}\n`);
    if (board.join("") === this.#board.join("")) return;
    const up = this.#board.length > 0 ? `\x1b[${this.#board.length}A` : "";
    this.#write(process.stdout, up + ERASE_BELOW + board.join(""));
    this.#board = board;
  }

  /** Text for people only: nothing under --json. */
  say(...lines: readonly Line[]): void {
    if (!this.#options.json) this.#print(process.stdout, lines);
  }

  /** A document that must read back unchanged. Only a terminal gets it without its control characters. */
  document(text: string): void {
    this.#write(process.stdout, process.stdout.isTTY ? printable(text) : text);
  }

  /** For standard error, as it is. */
  note(...lines: readonly Line[]): void {
    this.#print(process.stderr, lines);
  }

  warn(message: string): void {
    this.note([paint("yellow", "warning: "), message]);
  }

  /** Shown only under --verbose. */
  detail(message: string): void {
    if (this.#options.verbose) this.note([paint("dim", message)]);
  }

  /** One line on a terminal, which the next output erases. */
  progress(message: string): void {
    if (!isTerminal(process.stderr)) return;
    const width = (process.stderr.columns || 80) - 1;
    this.#eraseProgress();
    process.stderr.write(printable(message).replace(/\s+/g, " ").slice(0, width));
    this.#showsProgress = true;
  }

  error(error: SystoleError): void {
    const { kind, exitCode, message, problems } = error;
    if (this.#options.json) this.result({ error: { kind, exitCode, message, problems: problems.map(concealed) } }, []);
    else this.note(...problems.map(formatProblem), [paint("red", "error: "), message]);
  }

  /** Resolves once a slow reader has taken everything, or has gone. */
  async flush(): Promise<void> {
    this.#eraseProgress();
    const busy = [process.stdout, process.stderr].filter((stream) => stream.writableLength > 0);
    await Promise.all(busy.map((stream) => new Promise((resolve) => stream.write("", resolve))));
  }

  #print(stream: NodeJS.WriteStream, lines: readonly Line[]): void {
    const coloured = isTerminal(stream) && !process.env.NO_COLOR;
    this.#write(stream, lines.map((line) => `${render(line, coloured)}\n`).join(""));
  }

  #write(stream: NodeJS.WriteStream, text: string): void {
    this.#eraseProgress();
    if (text === "") return;
    this.#board = [];
    stream.write(text);
  }

  #eraseProgress(): void {
    if (this.#showsProgress) process.stderr.write(ERASE_LINE);
    this.#showsProgress = false;
  }
}

export function render(line: Line, coloured: boolean): string {
  if (typeof line === "string") return printable(line);
  return line
    .map((span) => {
      if (typeof span === "string") return printable(span);
      return coloured ? `\x1b[${COLOURS[span.colour]}m${printable(span.text)}\x1b[0m` : printable(span.text);
    })
    .join("");
}

/** Makes it one line of at most `width` columns. */
export function clip(line: Line, width: number): Line {
  let room = width;
  return (typeof line === "string" ? [line] : line).map((span) => {
    let text = "";
    for (const character of printable(typeof span === "string" ? span : span.text).replace(/[\t\n]/g, " ")) {
      room -= WIDE.test(character) ? 2 : 1;
      if (room >= 0) text += character;
    }
    return typeof span === "string" ? text : paint(span.colour, text);
  });
}

/** The offending word is as the user wrote it, so that it could be found in the source. */
function concealed(problem: Problem): Problem {
  const { subject } = problem;
  return subject?.word === undefined ? problem : { ...problem, subject: { ...subject, word: conceal(subject.word) } };
}

function printable(text: string): string {
  if (PLAIN.test(text)) return text;
  return stripVTControlCharacters(text).replaceAll("\r\n", "\n").replace(UNPRINTABLE, "\ufffd");
}

/** JSON.stringify leaves some controls unescaped. */
function toJson(data: unknown, indent: number): string {
  const escape = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return JSON.stringify(data, null, indent).replace(UNPRINTABLE, escape);
}

function isTerminal(stream: NodeJS.WriteStream): boolean {
  return stream.isTTY && process.env.TERM !== "dumb";
}
