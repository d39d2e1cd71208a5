import type { Command } from "commander";
import { addCommand } from "./command.ts";

export function registerWait(program: Command): void {
  addCommand(program, {
    usage: "wait",
    summary: "Wait until nothing is left to do",
    details: "Fails at once if the cluster cannot settle without you, and says why.",
    examples: ["systole wait --timeout 2m"],
    async run(context) {
      const overview = await (await context.client()).settle();
      context.output.result(overview, ["The cluster has settled."]);
    },
  });
}
