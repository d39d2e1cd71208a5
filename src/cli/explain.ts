import type { Command } from "commander";
import { explain } from "../client/queries.ts";
import type { Explanation } from "../cluster/requests.ts";
import { addCommand } from "./command.ts";
import { paint, type Line } from "./output.ts";

export function registerExplain(program: Command): void {
  addCommand(program, {
    usage: "explain [id]",
    summary: "Say why a resource runs where it does, or what keeps it from running",
    examples: ["systole explain db"],
    async run(context, [id]) {
      const explanations = await explain(await context.client(), id);
      const lines = explanations.flatMap((explanation, index) => [...(index > 0 ? [""] : []), ...linesOf(explanation)]);
      context.output.result({ explanations }, lines.length > 0 ? lines : ["No resources are configured."]);
    },
  });
}

function linesOf({ summary, details, remedies }: Explanation): Line[] {
  return [
    [paint("bold", summary)],
    ...details.map((detail) => `  ${detail}`),
    ...(remedies.length > 0 ? ["  To change that:"] : []),
    ...remedies.map((remedy) => ["    ", paint("cyan", remedy)]),
  ];
}
