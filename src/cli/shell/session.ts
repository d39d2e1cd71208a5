// What a script and the interactive shell have in common: levels, and the changes that `configure` gathers.
import type { Command } from "commander";
import { didYouMean, quote } from "../../cib/problem.ts";
import { closest } from "../../cib/suggest.ts";
import { SystoleError } from "../../client/errors.ts";
import { Pending } from "../../client/pending.ts";
import type { Sentence } from "../../formats/crm/lexer.ts";
import { isStatementKeyword } from "../../formats/crm/vocabulary.ts";
import { Context, type GlobalOptions } from "../context.ts";
import { runCommand } from "../program.ts";
import { runAsCrm, translate, withHelpFlag } from "./crmsh.ts";
import { findCommand, isLevel } from "./words.ts";

export type Level = readonly string[];

export type Step =
  | { readonly type: "move"; readonly to: Level }
  | { readonly type: "quit" }
  | { readonly type: "statement"; readonly sentence: Sentence }
  | { readonly type: "command"; readonly path: readonly string[]; readonly rest: readonly string[] };

export const SHELL_WORDS = ["cd", "help", "ls", "quit", "up"];

/** They do not end, or they end the process. */
const NOT_IN_A_SHELL = ["daemon"];

export class Session {
  readonly program: Command;
  readonly pending = new Pending();
  /** Those that the shell was started with. A line's own flags last for that line. */
  readonly options: GlobalOptions;
  #gathers = false;
  #signal: AbortSignal | undefined;

  constructor(program: Command, extra: GlobalOptions = {}) {
    this.program = program;
    for (const [name, value] of Object.entries(extra)) program.setOptionValue(name, value);
    this.options = { ...program.opts<GlobalOptions>() };
    // Commander resets the options before each line.
    program.hook("preAction", () => {
      program.setOptionValue("pending", this.#gathers ? this.pending : undefined);
      program.setOptionValue("signal", this.#signal);
    });
  }

  /** What a sentence asks for, at a level. It changes nothing. */
  async interpret(sentence: Sentence, level: Level): Promise<Step> {
    const typed = sentence.words.map(({ text }) => text);
    const [first = "", second] = typed;
    if (["quit", "exit", "bye"].includes(first)) return { type: "quit" };
    if (["up", "end", "back"].includes(first)) return { type: "move", to: level.slice(0, -1) };
    if (first === "cd") return { type: "move", to: await this.#follow(level, second ?? "/") };
    const asked = first === "?" || first === "ls" ? ["help", ...typed.slice(1)] : typed;
    const spelled = this.options.crm && level.length === 0 ? translate(asked) : asked;
    const words = level.length === 0 || spelled[0] === "help" ? withHelpFlag(spelled) : spelled;
    const { path, command, used } = await findCommand(this.program, level, words);
    const rest = words.slice(used);
    const [top = "", keyword = ""] = path;
    if (words === typed && top === "configure" && isStatementKeyword(keyword) && !rest.includes("--help")) {
      const [opening, ...others] = sentence.words.slice(used - 1);
      if (opening)
        return { type: "statement", sentence: { ...sentence, words: [{ ...opening, text: keyword }, ...others] } };
    }
    if (sentence.problem) throw new SystoleError("unreadable", "Cannot read the command.", [sentence.problem]);
    if (NOT_IN_A_SHELL.includes(top)) throw new SystoleError("usage", `"${top}" cannot run inside a shell.`);
    if (!isLevel(command) || rest[0]?.startsWith("-")) return { type: "command", path, rest };
    if (rest[0] === undefined) return { type: "move", to: path };
    throw unknownCommand(command, rest[0]);
  }

  /** With `gathers`, what `configure` changes is added to `pending` instead of being stored. */
  async run(path: readonly string[], rest: readonly string[], gathers: boolean, signal?: AbortSignal): Promise<void> {
    this.#gathers = gathers;
    this.#signal = signal;
    await (this.options.crm
      ? runAsCrm(this.program, { ...this.options, signal }, path, rest)
      : runCommand(this.program, [...path, ...rest]));
  }

  async withContext<T>(use: (context: Context) => Promise<T>): Promise<T> {
    const context = new Context({ ...this.options, pending: this.pending });
    try {
      return await use(context);
    } finally {
      await context.close();
    }
  }

  async #follow(from: Level, route: string): Promise<Level> {
    let level = route.startsWith("/") ? [] : from;
    for (const part of route.split("/").filter((each) => each !== "" && each !== ".")) {
      const found = part === ".." ? undefined : await findCommand(this.program, level, [part]);
      if (found && (found.used === 0 || !isLevel(found.command))) {
        throw new SystoleError("usage", `There is no level ${quote(part)}.`);
      }
      level = found?.path ?? level.slice(0, -1);
    }
    return level;
  }
}

function unknownCommand(level: Command, word: string): SystoleError {
  const names = [...level.commands.map((command) => command.name()), ...SHELL_WORDS];
  const continues = word.includes("=") || ["params", "meta", "op", "rule"].includes(word);
  const remedy = continues
    ? "If this line continues the one before, end that one with a backslash."
    : (didYouMean(closest(word, names)) ?? '"help" lists the commands.');
  // The rest of a pair may be a secret.
  return new SystoleError("usage", `There is no command ${quote(word.replace(/=.*/s, "="))}. ${remedy}`);
}
