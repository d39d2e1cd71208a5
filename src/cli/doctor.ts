import type { Command } from "commander";
import { addCommand } from "./command.ts";

export function registerDoctor(program: Command): void {
  addCommand(program, {
    usage: "doctor",
    summary: "Find what will hurt later, and say how to mend it",
    details: `It looks at fencing, quorum, the store, each node's agents, timeouts, leftover constraints and what the loss of a node
would cost. It changes nothing, and lists what it could not check. It exits with 1 if it finds an error or a warning,
and with 102 if the cluster does not answer.`,
    examples: ["systole doctor", "systole doctor --json"],
    run: async (context) => (await import("./doctor-run.ts")).runDoctor(context),
  });
}
