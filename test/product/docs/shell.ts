// Reads the little of the shell's language that a manual needs, to tell which programs a block would run.
import type { Block, Passage } from "./pages.ts";

export interface Line {
  /** With its continuation lines and here-documents. */
  text: string;
  /** The words of each program in it, also within `$(…)`. Quotes, assignments and redirections are taken out. */
  calls: string[][];
}

export interface Step extends Line, Passage {
  /** The output that a `console` block shows for it. */
  shown: string[];
}

const PROMPT = /^(?:\$|[\w-]*#) /;

/** A `sh` block is all commands. In a `console` block they follow a prompt, and the rest is their output. */
export function stepsOf({ at, language, text }: Block): Step[] {
  if (["sh", "bash", "shell"].includes(language)) return readScript(text).map((line) => ({ ...line, at, shown: [] }));
  if (language !== "console") return [];
  return text.split(/\n(?=(?:\$|[\w-]*#) )/).flatMap((exchange) => {
    if (!PROMPT.test(exchange)) return [];
    const [typed, ...shown] = exchange.replace(PROMPT, "").split(/(?<![\\|])\n/);
    return readScript(typed).map((line) => ({ ...line, at, shown: shown.filter((each) => each.trim() !== "") }));
  });
}

export function readScript(script: string): Line[] {
  const reader = new Reader(script);
  const lines: Line[] = [];
  while (reader.rest !== "") {
    const before = reader.rest;
    const calls = reader.callsUntil("\n");
    const text = before.slice(0, before.length - reader.rest.length).trim();
    if (text !== "" && !text.startsWith("#")) lines.push({ text, calls });
  }
  return lines;
}

class Reader {
  rest: string;

  constructor(script: string) {
    this.rest = script;
  }

  callsUntil(end: "\n" | ")"): string[][] {
    const calls: string[][] = [];
    let words: string[] = [];
    let delimiter: string | undefined;
    const endCall = () => {
      if (words.length > 0) calls.push(words);
      words = [];
    };
    while (this.rest !== "" && !this.#take(end === ")" ? /^\)/ : /^\n/)) {
      if (this.#take(/^([^\S\n]+|\\\n|#.*)/)) continue;
      if (this.#take(/^((\|\|?|&&)\s*|[;&\n])/)) endCall();
      else if (this.#take(/^<<-?(?!<) */)) delimiter = this.#word(calls);
      else if (this.#take(/^\d?(>>|>&|>|<<<|<(?!\()) */)) this.#word(calls);
      else if (words.length === 0 && this.#take(/^\w+=/)) this.#word(calls);
      else if (this.#take(/^[()]/)) endCall();
      else words.push(this.#word(calls));
    }
    endCall();
    if (delimiter !== undefined && !this.#take(new RegExp(`^(.*\n)*?${delimiter}(\n|$)`)))
      throw new Error(`The here-document lacks its ${delimiter}.`);
    return calls;
  }

  /** What it runs on the way is added to `calls`. */
  #word(calls: string[][]): string {
    let word = "";
    for (let quoted = false; this.rest !== "";) {
      if (this.#take(/^"/)) quoted = !quoted;
      else if (this.#take(quoted ? /^\$\(/ : /^[$<]\(/)) {
        calls.push(...this.callsUntil(")"));
        word += "$(…)";
      } else {
        const piece = this.#take(quoted ? /^(?:\\(.)|(.))/s : /^(?:'([^']*)'|\\(.)|([^\s;&|<>()]))/s);
        if (!piece) break;
        word += piece[1] ?? piece[2] ?? piece[3];
      }
    }
    return word;
  }

  #take(pattern: RegExp) {
    const match = pattern.exec(this.rest);
    if (match) this.rest = this.rest.slice(match[0].length);
    return match;
  }
}
