// The `systole` command, under its own name or that of one of Pacemaker's tools. Neither loads the other's code.
import { tolerateClosedPipes } from "./output.ts";
import { hideFromProcessList } from "./secret-arguments.ts";

/** Takes the arguments after the program's name, and gives the exit code once all output is written. */
export async function main(typed: string[]): Promise<number> {
  tolerateClosedPipes();
  hideFromProcessList(typed);
  // The scripts in the compat directory come this way. Their flags are Pacemaker's, not ours.
  if (typed[0] === "compat" && typed[1] === "run") {
    if (typed[2] === "crm") return (await import("./shell/crm.ts")).runCrm(typed.slice(3));
    return (await import("../compat/main.ts")).runTool(typed.slice(2));
  }
  return (await import("./command-line.ts")).runCommandLine(typed);
}
