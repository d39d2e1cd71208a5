// The tree of commands, the flags that all of them take, and how an error becomes an exit code.
import { CommanderError, type Command } from "commander";
import { didYouMean } from "../cib/problem.ts";
import { EXIT_CODES, SystoleError } from "../client/errors.ts";
import { examplesText, pathOf, readDurationMs, SystoleCommand } from "./command.ts";
import type { GlobalOptions } from "./context.ts";
import type { Output } from "./output.ts";
import { withoutSecrets } from "./secret-arguments.ts";

type Register = (program: Command) => void;

/** Loaded on use, so that no command pays for another's start-up. */
const COMMANDS = new Map<string, () => Promise<Register>>([
  ["status", async () => (await import("./status.ts")).registerStatus],
  ["configure", async () => (await import("./configure.ts")).registerConfigure],
  ["resource", async () => (await import("./resource.ts")).registerResource],
  ["node", async () => (await import("./node.ts")).registerNode],
  ["apply", async () => (await import("./manifests.ts")).registerApply],
  ["get", async () => (await import("./manifests.ts")).registerGet],
  ["describe", async () => (await import("./manifests.ts")).registerDescribe],
  ["delete", async () => (await import("./manifests.ts")).registerDelete],
  ["scale", async () => (await import("./manifests.ts")).registerScale],
  ["volume", async () => (await import("./volume.ts")).registerVolume],
  ["ticket", async () => (await import("./ticket.ts")).registerTicket],
  ["window", async () => (await import("./window.ts")).registerWindow],
  ["ra", async () => (await import("./ra.ts")).registerRa],
  ["explain", async () => (await import("./explain.ts")).registerExplain],
  ["simulate", async () => (await import("./simulate.ts")).registerSimulate],
  ["import", async () => (await import("./import.ts")).registerImport],
  ["wait", async () => (await import("./wait.ts")).registerWait],
  ["history", async () => (await import("./history.ts")).registerHistory],
  ["doctor", async () => (await import("./doctor.ts")).registerDoctor],
  ["report", async () => (await import("./report.ts")).registerReport],
  ["cluster", async () => (await import("./cluster.ts")).registerCluster],
  ["local", async () => (await import("./local.ts")).registerLocal],
  ["compat", async () => (await import("./compat.ts")).registerCompat],
  ["completion", async () => (await import("./completion.ts")).registerCompletion],
  ["web", async () => (await import("./web.ts")).registerWeb],
  ["daemon", async () => (await import("./daemon.ts")).registerDaemon],
]);

export const COMMAND_NAMES = [...COMMANDS.keys()];

/** kubectl's spellings of the flags that every command takes. */
const RESPELLINGS = new Map([
  ["--wait=true", "--wait"],
  ["--wait=false", "--no-wait"],
  ["--dry-run=client", "--dry-run"],
  ["--dry-run=server", "--dry-run"],
]);

const SHELL_HELP = `
Without a command it is a shell, with the words cd, up, help and quit besides.
"systole -f FILE" runs a script, whose changes are stored as one.`;

/** kubectl also takes `-o=json` for `-o json`. */
export function respelled(words: readonly string[]): string[] {
  const end = words.includes("--") ? words.indexOf("--") : words.length;
  const respell = (word: string): string[] =>
    /^-[flno]=/.test(word) ? [word.slice(0, 2), word.slice(3)] : [RESPELLINGS.get(word) ?? word];
  return [...words.slice(0, end).flatMap(respell), ...words.slice(end)];
}

export function createProgram(): Command {
  const program: Command = new SystoleCommand("systole")
    .description("Keeps services running on a group of Linux machines.")
    .option("--dir <path>", "the directory of the node or local cluster (default: $SYSTOLE_DIR)")
    .option("--json", "print JSON, for errors too")
    .option("--timeout <duration>", "give up after this long (default: 5m)", (text) =>
      readDurationMs("--timeout", text),
    )
    .option("-w, --wait", "after an edit, wait for the cluster to settle")
    .option("--no-wait", "return once the wish is stored")
    .option("--dry-run", "show what the cluster would do, and change nothing")
    .option("-F, --force", "do not ask for confirmation")
    .option("-y, --yes", "the same as --force")
    .option("--verbose", "tell each step on standard error")
    .option("--version", "print the version")
    .addHelpText("after", SHELL_HELP)
    .addHelpText("after", examplesText(["systole local up", "systole resource start db", "systole status"]))
    .configureHelp({ showGlobalOptions: true, subcommandTerm: (command) => command.name() })
    .configureOutput({ outputError: () => undefined })
    .exitOverride((error) => throwUsageError(error, program));
  return program;
}

export async function runCommand(program: Command, words: readonly string[]): Promise<void> {
  await program.parseAsync(respelled(words), { from: "user" });
}

/** Declares the command of that name, or else all of them. */
export async function register(program: Command, name = ""): Promise<void> {
  const known = new Set(program.commands.map((command) => command.name()));
  const wanted = [...COMMANDS].filter(([each]) => !known.has(each) && (each === name || !COMMANDS.has(name)));
  if (wanted.length === 0) return;
  for (const [, load] of wanted) (await load())(program);
  const commands = [program];
  for (const command of commands) {
    command.exitOverride((error) => throwUsageError(error, command));
    commands.push(...command.commands);
  }
}

function throwUsageError(error: CommanderError, command: Command): never {
  if (error.exitCode === 0) throw error;
  const message = withoutSecrets(error.message, command.args);
  const [cause = "", guess] = message
    .replace(/^error: |\.$/g, "")
    .replaceAll("'", '"')
    .split("\n");
  const elsewhere = error.code === "commander.unknownCommand" ? findOneLevelDown(command) : undefined;
  const remedy = didYouMean(elsewhere) ?? guess?.slice(1, -1) ?? `Run "${pathOf(command)} --help" for the usage.`;
  throw new SystoleError("usage", `${cause.charAt(0).toUpperCase()}${cause.slice(1)}. ${remedy}`);
}

/** For a command whose level was left out: `systole property` means `systole configure property`. */
function findOneLevelDown({ commands, args: [name] }: Command): string | undefined {
  const found = commands.flatMap((level) => level.commands).find((command) => command.name() === name);
  return found && pathOf(found);
}

export function report(error: unknown, output: Output, options: GlobalOptions): number {
  if (error instanceof CommanderError) return error.exitCode;
  if (error instanceof SystoleError) {
    output.error(error);
    return error.exitCode;
  }
  // The daemon is a bundle of its own, so these errors are known by name rather than by class.
  if (error instanceof Error && ["NewerFormatError", "PermanentError"].includes(error.name)) {
    return report(new SystoleError("invalid", error.message), output, options);
  }
  const text = error instanceof Error ? (options.verbose && error.stack) || error.message : String(error);
  output.error(new SystoleError("failed", text));
  return EXIT_CODES.failed;
}
