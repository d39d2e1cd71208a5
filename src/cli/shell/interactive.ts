// The shell on a terminal. A mistake costs only its line, and what `configure` gathers waits for `commit`.
import type { Command } from "commander";
import { throwOnSyntaxErrors } from "../../client/load.ts";
import { proposeAddition } from "../../client/proposals.ts";
import type { Sentence } from "../../formats/crm/lexer.ts";
import { readCrmSentences } from "../../formats/crm/read.ts";
import { catchingInterruptions } from "../../system/interruptions.ts";
import { workingConfiguration } from "../configure-working.ts";
import { Output } from "../output.ts";
import { report } from "../program.ts";
import { holdsSecret } from "../secret-arguments.ts";
import { candidatesFor } from "./candidates.ts";
import { sentencesOf } from "./sentences.ts";
import { type Level, Session, SHELL_WORDS } from "./session.ts";
import { Terminal } from "./terminal.ts";

export async function converse(program: Command, level: Level): Promise<void> {
  await new Conversation(program, level).hold();
}

class Conversation {
  readonly #session: Session;
  readonly #output: Output;
  #terminal = new Terminal((text) => this.#complete(text));
  /** Under `crm -n`. */
  readonly #declines: boolean;
  #level: Level;
  #isOver = false;
  #endedAtQuestion = false;

  constructor(program: Command, level: Level) {
    this.#declines = program.getOptionValue("ask") !== undefined;
    this.#session = new Session(program, { ask: async (question) => (await this.#ask(question)) === true });
    this.#output = new Output(this.#session.options);
    this.#level = level;
  }

  async hold(): Promise<void> {
    try {
      while (!this.#isOver) {
        const text = await this.#readCommand();
        if (text === undefined && !this.#reopen()) return;
        for (const sentence of sentencesOf({ name: "input", text: text ?? "quit" })) {
          await this.#obey(sentence).catch((error: unknown) => report(error, this.#output, this.#session.options));
        }
      }
    } finally {
      this.#terminal.close();
    }
  }

  /** With its continuation lines. Undefined when the input has ended. */
  async #readCommand(): Promise<string | undefined> {
    const { options, pending } = this.#session;
    const prompt = `${options.crm ? "crm" : "systole"}(live${pending.isEmpty ? "" : "*"})${this.#level.join(" ")}# `;
    const lines: string[] = [];
    do {
      const answer = await this.#terminal.read(lines.length === 0 ? prompt : "   > ");
      if (typeof answer === "string") return answer === "ended" ? undefined : "";
      lines.push(answer.line);
    } while (lines.at(-1)?.trimEnd().endsWith("\\"));
    const joined = lines.map((line) => line.replace(/\\\s*$/, "").trim()).join(" ");
    const words = [...sentencesOf({ name: "input", text: joined })].flatMap((each) =>
      each.words.map(({ text }) => text),
    );
    if (words.length > 0 && !holdsSecret([...words, joined])) this.#terminal.remember(joined);
    return lines.join("\n");
  }

  async #obey(sentence: Sentence): Promise<void> {
    const gathers = this.#level[0] === "configure";
    const step = await this.#session.interpret(sentence, this.#level);
    switch (step.type) {
      case "quit":
        this.#isOver = await this.#mayLeave();
        return;
      case "move":
        if (step.to[0] === "configure" || (await this.#mayLeave())) this.#level = step.to;
        return;
      case "command":
        return this.#run(step.path, step.rest, gathers);
      case "statement":
        await this.#gather(step.sentence);
        if (!gathers) await this.#commit().finally(() => this.#session.pending.discard());
    }
  }

  /** What it names may be defined later, so only its syntax and its id are checked now. */
  async #gather(sentence: Sentence): Promise<void> {
    const addition = proposeAddition(readCrmSentences([sentence]));
    throwOnSyntaxErrors(addition);
    addition.apply(await this.#session.withContext(workingConfiguration));
    this.#session.pending.addStatement(sentence);
  }

  async #commit(): Promise<void> {
    await this.#run(["configure", "commit"], [], true);
  }

  /** Ctrl-C ends the command's wait, and the shell goes on. */
  async #run(path: readonly string[], rest: readonly string[], gathers: boolean): Promise<void> {
    await catchingInterruptions((signal) => this.#session.run(path, rest, gathers, signal), ["SIGINT"]);
  }

  /** A commit that fails throws, so that the changes are still there to be mended. */
  async #mayLeave(): Promise<boolean> {
    const { pending, options } = this.#session;
    if (pending.isEmpty) return true;
    const question = "There are changes pending. Do you want to commit them?";
    const answer = options.force || (await this.#ask(question));
    if (answer) await this.#commit();
    else if (answer === false) pending.discard();
    return answer !== undefined;
  }

  /** Undefined if it is interrupted. */
  async #ask(question: string): Promise<boolean | undefined> {
    if (this.#declines) return false;
    for (;;) {
      const answer = await this.#terminal.read(`${question} (y/n) `);
      this.#endedAtQuestion = answer === "ended";
      if (typeof answer === "string") return undefined;
      if (/^(y|yes|n|no)$/i.test(answer.line.trim())) return /y/i.test(answer.line);
    }
  }

  /** Ctrl-D closes the reader, which is needed again to ask about pending changes. False if the shell should end. */
  #reopen(): boolean {
    if (this.#session.pending.isEmpty) return false;
    const canAsk = process.stdin.readable && !this.#endedAtQuestion;
    if (canAsk) this.#terminal = new Terminal((text) => this.#complete(text));
    else this.#output.warn("The pending changes were not committed.");
    return canAsk;
  }

  async #complete(text: string): Promise<string[]> {
    const { program } = this.#session;
    const words = text.trimStart().split(/\s+/);
    const own = words.length === 1 ? SHELL_WORDS.filter((word) => word.startsWith(text.trim())) : [];
    const found = await this.#session.withContext((context) => candidatesFor(context, program, this.#level, words));
    return [...found, ...own].sort();
  }
}
