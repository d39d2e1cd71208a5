// Writes docs/reference.md from the declarations that --help prints. Run `npm run reference` after changing a command.
import { writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import type { Command } from "commander";
import { format, resolveConfig } from "prettier";
import { examplesOf, pathOf } from "../src/cli/command.ts";
import { createProgram, register } from "../src/cli/program.ts";

export const REFERENCE_FILE = fileURLToPath(new URL("../docs/reference.md", import.meta.url));

const OPENING = `# Command reference

<!-- Written by "npm run reference" from the declarations in src/cli. Change those, not this page. -->

Every command, as its \`--help\` describes it. [Commands](commands.md) says when each returns, what JSON it prints and what
the exit codes mean.`;

export async function reference(): Promise<string> {
  const program = createProgram();
  await register(program);
  const blocks = [
    OPENING,
    commandTable(program),
    "## Flags of every command",
    flagTable(program),
    ...visibleCommands(program).flatMap((command) => sectionOn(command, 2)),
  ];
  const style = { ...(await resolveConfig(REFERENCE_FILE)), parser: "markdown", embeddedLanguageFormatting: "off" };
  return format(blocks.join("\n\n"), style);
}

function sectionOn(command: Command, depth: number): string[] {
  const [summary, ...details] = command.description().split("\n\n");
  const aliases = command.aliases().map(code).join(", ");
  const below = visibleCommands(command);
  return [
    `${"#".repeat(depth)} ${pathOf(command)}`,
    `${prose(summary)}.${aliases && ` Also called ${aliases}.`}`,
    below.length > 0 ? commandTable(command) : fenced("text", [`${pathOf(command)} ${command.usage()}`]),
    ...details.map((text) => (isLaidOut(text) ? fenced("text", [text]) : prose(text))),
    flagTable(command),
    fenced("sh", examplesOf(command)),
    ...below.flatMap((each) => sectionOn(each, depth + 1)),
  ];
}

/** Without those that are only there to be refused, and without commander's own `help`. */
function visibleCommands(command: Command): Command[] {
  return command.commands.filter((each) => command.createHelp().visibleCommands(command).includes(each));
}

function commandTable(parent: Command): string {
  const link = (command: Command) => `[${code(command.name())}](#${pathOf(command).replaceAll(" ", "-")})`;
  return table(
    ["Command", "Does"],
    visibleCommands(parent).map((command) => [link(command), prose(command.summary())]),
  );
}

function flagTable({ options }: Command): string {
  const shown = options.filter(({ hidden }) => !hidden);
  return table(
    ["Flag", "Meaning"],
    shown.map(({ flags, description }) => [code(flags), prose(description)]),
  );
}

function table(head: string[], rows: string[][]): string {
  const line = (cells: string[]) =>
    `| ${cells.map((cell) => cell.replaceAll("|", "\\|").replaceAll("\n", " ")).join(" | ")} |`;
  return rows.length === 0 ? "" : [head, head.map(() => "---"), ...rows].map(line).join("\n");
}

/** A grammar or a list whose blanks matter. */
function isLaidOut(text: string): boolean {
  return /^ | {2}/m.test(text);
}

/** Help is plain text, so whatever Markdown would act on is escaped. */
function prose(text: string): string {
  return text.replace(/[\\`*<[]|\b_|_\b|^[-+>#](?=\s)/gm, "\\$&");
}

function code(text: string): string {
  return `\`${text}\``;
}

function fenced(language: string, lines: readonly string[]): string {
  return lines.length === 0 ? "" : [`\`\`\`${language}`, ...lines, "```"].join("\n");
}

if (process.argv[1] === fileURLToPath(import.meta.url)) writeFileSync(REFERENCE_FILE, await reference());
