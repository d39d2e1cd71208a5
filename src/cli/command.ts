// How a command is declared. A command fails by throwing a SystoleError; `main` prints it and picks the exit code.
import { Command, CommanderError, type HelpContext, type ParseOptionsResult } from "commander";
import { didYouMean, quote } from "../cib/problem.ts";
import { closest } from "../cib/suggest.ts";
import { parseDurationMs } from "../cib/values.ts";
import { Withheld } from "../client/dry-run.ts";
import { SystoleError } from "../client/errors.ts";
import { Context, type GlobalOptions } from "./context.ts";

export interface CommandSpec<Own extends object> {
  /** The name and its arguments, such as `move <id> [node]` or `start <id...>`. */
  readonly usage: string;
  readonly aliases?: readonly string[];
  readonly summary: string;
  /** More for --help than the summary says. */
  readonly details?: string;
  /** Whole command lines. */
  readonly examples: readonly string[];
  /** Flags of its own, such as `{ "--nodes <count>": "how many" }`. Their values appear in `context.options`. */
  readonly options?: Readonly<Record<string, string>>;
  /**
   * It and all its commands take --dry-run: they throw `Withheld` or call `sayInstead` before they change anything.
   * Mostly the client throws. Every other command refuses the flag.
   */
  readonly hasDryRun?: true;
  /** `words` are the arguments as typed, at least as many as `usage` requires. Absent for a mere level. */
  readonly run?: (context: Context<Own>, words: readonly string[]) => Promise<void> | void;
}

const declaredExamples = new WeakMap<Command, readonly string[]>();
const withDryRun = new WeakSet<Command>();

/** For the command reference. Commander keeps no help text that it is given. */
export function examplesOf(command: Command): readonly string[] {
  return declaredExamples.get(command) ?? [];
}

export function addCommand<Own extends object = object>(parent: Command, spec: CommandSpec<Own>): Command {
  const command = parent
    .command(spec.usage)
    .aliases(spec.aliases ?? [])
    .summary(spec.summary)
    .description(spec.details === undefined ? spec.summary : `${spec.summary}\n\n${spec.details}`)
    .addHelpText("after", examplesText(spec.examples));
  declaredExamples.set(command, spec.examples);
  if (spec.hasDryRun ?? withDryRun.has(parent)) withDryRun.add(command);
  for (const [flags, description] of Object.entries(spec.options ?? {})) command.option(flags, description);
  const { run } = spec;
  if (run === undefined) return command;
  return command.action(() =>
    perform(new Context(command.optsWithGlobals<GlobalOptions & Own>()), (context) => {
      if (context.options.dryRun) requireDryRun(command);
      return run(context, command.args);
    }),
  );
}

/** Ends a dry run with its forecast, and closes the context. */
export async function perform<Own extends object>(
  context: Context<Own>,
  work: (context: Context<Own>) => Promise<void> | void,
): Promise<void> {
  try {
    await work(context);
  } catch (error) {
    if (!(error instanceof Withheld)) throw error;
    await (await import("./simulate-run.ts")).reportDryRun(context, error);
  } finally {
    await context.close();
  }
}

const PLANNABLE = /^systole (apply|delete|scale)$/;

function requireDryRun(command: Command): void {
  const path = pathOf(command);
  if (withDryRun.has(command) || PLANNABLE.test(path)) return;
  throw new SystoleError("usage", `"${path}" changes nothing, so it takes no --dry-run.`);
}

const refusals = new WeakMap<Command, string>();

/** Declares a command that people know from elsewhere and that systole lacks, so that it is refused by name. */
export function refuseCommand(parent: Command, name: string, why = ""): void {
  const command = parent.command(name, { hidden: true }).helpOption(false).allowUnknownOption().allowExcessArguments();
  const refusal = `"${pathOf(command)}" is not supported. ${why}`.trim();
  refusals.set(command, refusal);
  command.action(() => requireSupported(command));
}

export function requireSupported(command: Command): void {
  const refusal = refusals.get(command);
  if (refusal !== undefined) throw new SystoleError("usage", refusal);
}

export function examplesText(examples: readonly string[]): string {
  return `\n${examples.length === 1 ? "Example" : "Examples"}:\n${examples.map((line) => `  ${line}`).join("\n")}`;
}

/** Such as `systole resource start`. */
export function pathOf(command: Command): string {
  const names: string[] = [];
  for (let level: Command | null = command; level !== null; level = level.parent) names.unshift(level.name());
  return names.join(" ");
}

export function readDurationMs(what: string, text: string): number {
  const durationMs = parseDurationMs(text);
  if (durationMs !== undefined && durationMs > 0) return durationMs;
  throw new SystoleError("usage", `${what} takes a duration such as 30s, 5m or PT1H, not ${quote(text)}.`);
}

export function readVersion(text: string): number {
  if (/^\d+$/.test(text)) return Number(text);
  throw new SystoleError("usage", `A version is a whole number, not ${quote(text)}.`);
}

/** Reads a keyword that stands among the arguments, such as the `set` of `resource meta db set`. */
export function chooseWord<const Word extends string>(typed: string, choices: readonly Word[]): Word {
  const word = choices.find((choice) => choice === typed);
  if (word !== undefined) return word;
  const guess = didYouMean(closest(typed, choices)) ?? "";
  throw new SystoleError("usage", `Expected ${choices.join(" or ")}, not ${quote(typed)}. ${guess}`.trim());
}

export function expectWords(verb: string, words: readonly string[], expected: readonly string[]): void {
  if (words.length !== expected.length) throw new SystoleError("usage", `Expected "${verb} ${expected.join(" ")}".`);
}

const NEGATIVE_SCORE = /^-(inf|\d)/i;
/** No argument of a process can contain it. */
const SHIELD = "\0";

/** Commander, with the habits that do not suit us changed. */
export class SystoleCommand extends Command {
  override createCommand(name?: string): Command {
    return new SystoleCommand(name);
  }

  /** Commander would take the exit code from the process. Help that was asked for is a success; else it is misuse. */
  override help(context?: HelpContext | ((text: string) => string)): never {
    const error = typeof context === "object" && context.error;
    this.outputHelp({ error });
    if (error) throw new SystoleError("usage", `"${pathOf(this)}" needs one of its commands.`);
    throw new CommanderError(0, "commander.help", "");
  }

  /** Takes `-inf:`, `-INFINITY` and `-100:` for words, where commander would see options. */
  override parseOptions(words: string[]): ParseOptionsResult {
    const takesValue = (flag?: string): boolean =>
      flag !== undefined &&
      this.options.some((option) => option.required && [option.long, option.short].includes(flag));
    const { operands, unknown } = super.parseOptions(
      words.map((word, index) => (NEGATIVE_SCORE.test(word) && !takesValue(words[index - 1]) ? SHIELD + word : word)),
    );
    const unshield = (word: string): string => word.replace(SHIELD, "");
    return { operands: operands.map(unshield), unknown: unknown.map(unshield) };
  }
}
