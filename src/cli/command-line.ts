// Reads the flags, and loads the one command that was asked for, or the shell.
import { once } from "node:events";
import { thisRelease } from "../system/release.ts";
import { Output } from "./output.ts";
import { createProgram, register, report, respelled, runCommand } from "./program.ts";

/** Named without a command, these open a shell. The first is the top. */
const LEVELS = ["", "configure", "resource", "node", "ra"];
const INPUT_PATIENCE_MS = 2000;

export async function runCommandLine(typed: string[]): Promise<number> {
  const program = createProgram();
  const output = new Output({ json: typed.includes("--json") });
  // Commander's own `help` goes only one level down.
  const argv = typed[0] === "help" ? [...typed.slice(1), "--help"] : typed;
  try {
    const { operands, unknown } = program.parseOptions(respelled(argv));
    if (program.opts<{ version?: boolean }>().version) {
      const version = thisRelease();
      output.result({ version }, [`systole ${version}`]);
      return 0;
    }
    const file = scriptAmong(unknown);
    const isBare = LEVELS.includes(operands.join(" ")) && (unknown.length === 0 || file !== undefined);
    if (isBare && (file !== undefined || (await hasInput()))) {
      await (await import("./shell/start.ts")).startShell(program, operands, file);
    } else {
      await register(program, operands[0]);
      await runCommand(program, argv);
    }
    return 0;
  } catch (error) {
    return report(error, output, program.opts());
  } finally {
    await output.flush();
  }
}

/** `-f` is no flag of the program's, since `apply` and `delete` have their own. */
function scriptAmong(flags: readonly string[]): string | undefined {
  const [flag = "", value, ...others] = flags;
  if (value === undefined) return /^--file=(.+)/s.exec(flag)?.[1];
  return others.length === 0 && ["-f", "--file"].includes(flag) ? value : undefined;
}

/** A program that forgot the command, and left its end of the pipe open, gets the usage rather than a hang. */
async function hasInput(): Promise<boolean> {
  const { stdin } = process;
  if (stdin.isTTY) return true;
  await once(stdin, "readable", { signal: AbortSignal.timeout(INPUT_PATIENCE_MS) }).catch(() => stdin.destroy());
  return stdin.readableLength > 0;
}
