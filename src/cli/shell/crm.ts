// The `crm` tool: crmsh's options and exit codes, around systole's commands.
import type { Command } from "commander";
import { EXIT_CODES, SystoleError } from "../../client/errors.ts";
import { describeFlags, type Flag, readFlags } from "../../compat/flags.ts";
import { thisRelease } from "../../system/release.ts";
import { chooseWord } from "../command.ts";
import type { GlobalOptions } from "../context.ts";
import { Output } from "../output.ts";
import { createProgram, report } from "../program.ts";
import { wordsOf } from "./crm-arguments.ts";
import { runAsCrm, translate, withHelpFlag } from "./crmsh.ts";
import { findCommand, isLevel } from "./words.ts";

/** The release that this stands in for. */
const CRMSH_VERSION = "4.4.1";

const FLAGS = {
  file: { spellings: "-f --file", value: "FILE", help: "run the commands in a file, or with - on standard input" },
  force: { spellings: "-F --force", help: "do not ask, and store what an agent objects to" },
  no: { spellings: "-n --no", help: "answer no to every question" },
  wait: { spellings: "-w --wait", help: "after each change, wait for the cluster to settle" },
  display: { spellings: "-D --display", value: "TYPE", help: "plain turns colour off" },
  debug: { spellings: "-d --debug", help: "tell each step on standard error" },
  version: { spellings: "--version", help: "print the version" },
  help: { spellings: "-h --help", help: "print this" },
} satisfies Record<string, Flag>;

const HELP = [
  "Usage: crm [options] [command...]",
  "",
  'Without a command, or with only a level, it is a shell. "crm help" lists the commands.',
  "",
  "Options:",
  ...describeFlags(FLAGS),
];

export async function runCrm(typed: readonly string[]): Promise<number> {
  const output = new Output({});
  const program = createProgram();
  const end = endOfFlags(typed);
  let given: ReadonlyMap<keyof typeof FLAGS, string> | undefined;
  try {
    given = readFlags(FLAGS, typed.slice(0, end));
    if (given.has("help")) output.say(...HELP);
    else if (given.has("version")) output.say(`crm ${CRMSH_VERSION}`, `Provided by systole ${thisRelease()}`);
    else {
      if (chooseWord(given.get("display") ?? "color", ["plain", "color", "color-always"]) === "plain")
        process.env.NO_COLOR = "1";
      const options: GlobalOptions = {
        crm: { settles: given.has("wait") },
        wait: false,
        force: given.has("force"),
        ...(given.has("debug") && { verbose: true }),
        ...(given.has("no") && { ask: () => Promise.resolve(false) }),
      };
      for (const [name, value] of Object.entries(options)) program.setOptionValue(name, value);
      await dispatch(program, await wordsOf(typed.slice(end)), given.get("file"));
    }
    return 0;
  } catch (error) {
    // crmsh knows one way to fail.
    return report(error, output, program.opts()) && (given ? EXIT_CODES.failed : EXIT_CODES.usage);
  } finally {
    await output.flush();
  }
}

function endOfFlags(words: readonly string[]): number {
  const isValue = (index: number): boolean => /^(-[Fnwd]*[fD]|--file|--display)$/.test(words[index - 1] ?? "");
  const end = words.findIndex((word, index) => !word.startsWith("-") && !isValue(index));
  return end === -1 ? words.length : end;
}

async function dispatch(program: Command, typed: readonly string[], file: string | undefined): Promise<void> {
  const words = withHelpFlag(translate(typed));
  const { path, command, used } = await findCommand(program, [], words);
  if (used === words.length && isLevel(command)) return (await import("./start.ts")).startShell(program, path, file);
  if (file !== undefined) throw new SystoleError("usage", "Give either -f or a command.");
  await runAsCrm(program, { ...program.opts<GlobalOptions>() }, path, words.slice(used));
}
