// The `systole` command: reads the flags, loads the one command that was asked for, and turns errors into exit codes.
import { CommanderError, type Command } from "commander";
import { didYouMean } from "../cib/problem.ts";
import { EXIT_CODES, SystoleError } from "../client/errors.ts";
import { thisRelease } from "../system/release.ts";
import { examplesText, pathOf, readDurationMs, SystoleCommand } from "./command.ts";
import type { GlobalOptions } from "./context.ts";
import { Output, tolerateClosedPipes } from "./output.ts";
import { hideFromProcessList, withoutSecrets } from "./secret-arguments.ts";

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
  ["cluster", async () => (await import("./cluster.ts")).registerCluster],
  ["local", async () => (await import("./local.ts")).registerLocal],
  ["compat", async () => (await import("./compat.ts")).registerCompat],
  ["daemon", async () => (await import("./daemon.ts")).registerDaemon],
]);

/** kubectl's spellings of the flags that every command takes. */
const RESPELLINGS = new Map([
  ["--wait=true", "--wait"],
  ["--wait=false", "--no-wait"],
  ["--dry-run=client", "--dry-run"],
  ["--dry-run=server", "--dry-run"],
]);

/** Takes the arguments after the program's name, and gives the exit code once all output is written. */
export async function main(typed: string[]): Promise<number> {
  tolerateClosedPipes();
  hideFromProcessList(typed);
  // The scripts in the compat directory come this way. Their flags are Pacemaker's, not ours.
  if (typed[0] === "compat" && typed[1] === "run") return (await import("../compat/main.ts")).runTool(typed.slice(2));
  const program = createProgram();
  const output = new Output({ json: typed.includes("--json") });
  // Commander's own `help` goes only one level down.
  const argv = typed[0] === "help" ? [...typed.slice(1), "--help"] : respelled(typed);
  try {
    const [name = ""] = program.parseOptions(argv).operands;
    if (program.opts<{ version?: boolean }>().version) {
      printVersion(output);
      return 0;
    }
    await register(program, name);
    await program.parseAsync(argv, { from: "user" });
    return 0;
  } catch (error) {
    return report(error, output, program.opts());
  } finally {
    await output.flush();
  }
}

/** kubectl also takes `-o=json` for `-o json`. */
function respelled(words: readonly string[]): string[] {
  const end = words.includes("--") ? words.indexOf("--") : words.length;
  const respell = (word: string): string[] =>
    /^-[flno]=/.test(word) ? [word.slice(0, 2), word.slice(3)] : [RESPELLINGS.get(word) ?? word];
  return [...words.slice(0, end).flatMap(respell), ...words.slice(end)];
}

function createProgram(): Command {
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
    .addHelpText("after", examplesText(["systole local up", "systole resource start db", "systole status"]))
    .configureHelp({ showGlobalOptions: true, subcommandTerm: (command) => command.name() })
    .configureOutput({ outputError: () => undefined })
    .exitOverride((error) => throwUsageError(error, program));
  return program;
}

async function register(program: Command, name: string): Promise<void> {
  const asked = COMMANDS.get(name);
  for (const load of asked ? [asked] : COMMANDS.values()) (await load())(program);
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

function report(error: unknown, output: Output, options: GlobalOptions): number {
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

function printVersion(output: Output): void {
  const version = thisRelease();
  output.result({ version }, [`systole ${version}`]);
}
