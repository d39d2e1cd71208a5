// Where crmsh's commands are spelled otherwise than systole's, or have other habits.
import type { Command } from "commander";
import { SystoleError } from "../../client/errors.ts";
import { chooseWord, perform } from "../command.ts";
import { Context, type GlobalOptions } from "../context.ts";
import { runCommand } from "../program.ts";
import { delegate } from "./delegation.ts";

const UNSUPPORTED = new Map([
  ["cib", "For a trial, set CIB_file to a copy."],
  ["cibstatus", 'Use "systole simulate".'],
  ["corosync", "systole does not use Corosync."],
  ["options", ""],
  ["report", ""],
  ["script", ""],
]);

/** Takes the words of a command at the top level. */
export function translate(words: readonly string[]): readonly string[] {
  const [first = "", second = "", ...rest] = words;
  const remedy = UNSUPPORTED.get(first);
  if (remedy !== undefined) throw new SystoleError("usage", `"crm ${first}" is not supported. ${remedy}`.trim());
  if (first === "verify") return ["configure", "verify"];
  if (first === "cluster" && second === "status") return ["status"];
  if (first === "site" && second === "ticket") return ["ticket", ...rest];
  if (first !== "maintenance") return words;
  const isOn = chooseWord(second, ["on", "off"]) === "on";
  return rest.length > 0
    ? ["resource", "maintenance", ...rest, second]
    : ["configure", "property", `maintenance-mode=${String(isOn)}`];
}

/** `help configure show` and `configure help show` are `configure show --help`. */
export function withHelpFlag(words: readonly string[]): readonly string[] {
  const index = words.slice(0, 2).indexOf("help");
  return index === -1 ? words : [...words.toSpliced(index, 1), "--help"];
}

/** crmsh waits for nothing, or else for the whole transition. */
export async function runAsCrm(
  program: Command,
  options: GlobalOptions,
  path: readonly string[],
  rest: readonly string[],
): Promise<void> {
  const words = [...path, ...rest];
  // A value may begin with a dash.
  const shielded = words.at(-3) === "set" && words.at(-2) !== "--" ? words.toSpliced(-1, 0, "--") : words;
  if (!(await delegate(options, path.join(" "), rest))) await runCommand(program, shielded);
  const mayAct = ["resource", "node", "ticket"].includes(path[0] ?? "") && path[1] !== "status";
  if (!options.crm?.settles || !mayAct || rest.includes("--help")) return;
  await perform(new Context(options), async (context) => {
    await (await context.cib()).client?.settle();
  });
}
