import type { Command } from "commander";
import { addCommand } from "./command.ts";
import type { SimulateOptions } from "./simulate-run.ts";

/** Each may be given several times. */
const SUPPOSITIONS = {
  "--load <file>": 'suppose that this is loaded, as by "configure load update"',
  "--node-up <node>": "suppose that this node has just come up",
  "--node-standby <node>": "suppose that this node is put in standby",
  "--node-fail <node>": "suppose that this node is lost",
  "--ticket-grant <ticket>": "suppose that this ticket is granted",
  "--ticket-revoke <ticket>": "suppose that this ticket is revoked",
  "--op-fail <failure>": "suppose that RESOURCE:OPERATION[@NODE][=RC] has just failed",
};

export function registerSimulate(program: Command): void {
  const command = addCommand<SimulateOptions>(program, {
    usage: "simulate",
    summary: "Show what the cluster would do, and why, without doing it",
    details: "It plans on the live cluster, or with --xml-file on a CIB, which needs no cluster.",
    options: {
      "-x, --xml-file <file>": "a CIB with its status; - is standard input",
      "--now <time>": "plan for this time, such as 2030-01-31T12:00:00Z",
      "--each-node": "say for each node what would stay down if it were lost",
      "--graph": "print the plan for Graphviz",
    },
    examples: [
      "systole simulate --node-fail node2",
      "systole simulate --op-fail db:monitor@node1=7",
      "systole simulate --each-node",
      "systole simulate --xml-file cib.xml --graph | dot -Tsvg > plan.svg",
    ],
    run: async (context) => (await import("./simulate-run.ts")).simulate(context),
  });
  for (const [flags, description] of Object.entries(SUPPOSITIONS)) {
    command.option(flags, description, (value: string, earlier?: string[]) => [...(earlier ?? []), value]);
  }
}
