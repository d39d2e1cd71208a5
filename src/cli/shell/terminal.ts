// Reads lines from a person, with editing, history and completion. Between two lines the terminal is the command's.
import { appendFileSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { createInterface, type Interface } from "node:readline";
import { PRIVATE_FILE, replacePrivateFile } from "../../system/private-files.ts";

const HISTORY_LINES = 1000;

/** Gives the words that could take the place of the last one in `text`. */
type Completer = (text: string) => Promise<readonly string[]>;

export class Terminal {
  readonly #historyFile = join(homedir(), ".systole_history");
  readonly #reader: Interface;
  /** Pasted lines arrive faster than they are asked for. */
  readonly #ahead: string[] = [];
  #wake: (() => void) | undefined;
  #hasEnded = false;

  constructor(complete: Completer) {
    this.#reader = createInterface({
      input: process.stdin,
      output: process.stdout,
      history: this.#readHistory().reverse(),
      historySize: HISTORY_LINES,
      completer: (text: string, answer: (error: null, result: [string[], string]) => void) => {
        const begun = /\S*$/.exec(text)?.[0] ?? "";
        void complete(text).then((words) => answer(null, [words.map((word) => `${word} `), begun]));
      },
    });
    this.#reader.on("line", (line) => {
      this.#ahead.push(line);
      this.#wake?.();
    });
    this.#reader.on("close", () => {
      this.#hasEnded = true;
      this.#wake?.();
    });
    this.#reader.on("SIGINT", () => {
      this.#reader.write(null, { ctrl: true, name: "e" });
      this.#reader.write(null, { ctrl: true, name: "u" });
      this.#wake?.();
    });
  }

  async read(prompt: string): Promise<{ readonly line: string } | "interrupted" | "ended"> {
    if (this.#ahead.length === 0 && !this.#hasEnded) await this.#listen(prompt);
    const line = this.#ahead.shift();
    if (line !== undefined) return { line };
    process.stdout.write("\n");
    return this.#hasEnded ? "ended" : "interrupted";
  }

  /** Keeps a line for the next shell. A home that cannot be written costs only that. */
  remember(line: string): void {
    try {
      appendFileSync(this.#historyFile, `${line}\n`, { mode: PRIVATE_FILE });
    } catch {
      return;
    }
  }

  close(): void {
    this.#reader.close();
  }

  async #listen(prompt: string): Promise<void> {
    process.stdin.setRawMode(true);
    this.#reader.setPrompt(prompt);
    this.#reader.prompt(true);
    await new Promise<void>((resolve) => (this.#wake = resolve));
    if (this.#hasEnded) return;
    this.#reader.pause();
    process.stdin.setRawMode(false);
  }

  #readHistory(): string[] {
    try {
      const lines = readFileSync(this.#historyFile, "utf8").split("\n").filter(Boolean);
      const kept = lines.slice(-HISTORY_LINES);
      if (lines.length > 2 * HISTORY_LINES) replacePrivateFile(this.#historyFile, `${kept.join("\n")}\n`);
      return kept;
    } catch {
      return [];
    }
  }
}
