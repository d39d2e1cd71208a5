// Holds a command line against the real commands and their flags, and runs nothing.
import { CommanderError, type Command } from "commander";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { createProgram, register, runCommand } from "../../../src/cli/program.ts";
import { translate, withHelpFlag } from "../../../src/cli/shell/crmsh.ts";
import { findCommand } from "../../../src/cli/shell/words.ts";
import { runTool } from "../../../src/compat/main.ts";
import { ROOT } from "./pages.ts";
import { PACEMAKER_TOOLS } from "./refusals.ts";

const { scripts } = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"));

let shared: Promise<Command> | undefined;

/** A sentence may name a command or a flag without what follows it. */
export const INCOMPLETE = /missing|needs one of its commands|, not ""/i;

/** Undefined if the words are right, or are another program's. */
export async function mistakeIn([name, ...words]: string[]): Promise<string | undefined> {
  if (name === "sudo") return mistakeIn(words);
  if (name === "npm" && words[0] === "run" && !(words[1] in scripts)) return `There is no script "${words[1]}".`;
  if (PACEMAKER_TOOLS.includes(name)) return mistakeInTool(name, words);
  if (name !== "systole" && name !== "crm") return undefined;
  // These open the shell.
  if (/^(configure|resource|node|ra)? ?(-f( \S+)?)?$/.test(words.join(" "))) return undefined;
  try {
    const program = await (shared ??= idleProgram(() => undefined));
    await runCommand(program, name === "crm" ? await spelledOut(program, words) : withHelpFlag(words));
    return undefined;
  } catch (error) {
    return error instanceof CommanderError && error.exitCode === 0 ? undefined : error.message;
  }
}

/** With --help, a tool reads all its flags and does nothing. */
async function mistakeInTool(name: string, words: string[]): Promise<string | undefined> {
  let complaint: string | undefined;
  const streams = { stdout: { write: () => undefined }, stderr: { write: (text) => (complaint = text.trim()) } };
  await runTool([name, "--help", ...words], {}, streams);
  return complaint;
}

async function spelledOut(program: Command, typed: string[]): Promise<string[]> {
  const start = typed.findIndex((word) => !word.startsWith("-"));
  if (start === -1) return ["--help"];
  const words = withHelpFlag(translate(typed.slice(start)));
  const { path, used } = await findCommand(program, [], words);
  return [...typed.slice(0, start), ...path, ...words.slice(used)];
}

/** The examples in every command's --help. */
export async function helpExamples(): Promise<string[]> {
  let help = "";
  for (const command of everyCommand(await idleProgram((text) => (help += text)))) command.outputHelp();
  return [...help.matchAll(/^Examples?:\n((?: {2}.*\n)+)/gm)].map(([, lines]) => lines);
}

/** The real tree, with every action taken out. */
async function idleProgram(write: (text: string) => void): Promise<Command> {
  const program = createProgram();
  await register(program);
  for (const command of everyCommand(program)) {
    command.configureOutput({ writeOut: write, writeErr: write });
    if (!command["_actionHandler"]) continue;
    command.action(() => {
      if (command["_hidden"]) throw new Error(`"${command.name()}" is declared only to be refused.`);
    });
  }
  return program;
}

function everyCommand(command: Command): Command[] {
  return [command, ...command.commands.flatMap(everyCommand)];
}
