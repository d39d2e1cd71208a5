import type { Command } from "commander";
import { formatProblem } from "../cib/problem.ts";
import { SystoleError } from "../client/errors.ts";
import { explain } from "../client/queries.ts";
import type { Explanation } from "../cluster/requests.ts";
import { addCommand } from "./command.ts";
import type { Context } from "./context.ts";
import { paint, type Line } from "./output.ts";

interface ExplainOptions {
  readonly xmlFile?: string;
  readonly now?: string;
  readonly namespace?: string;
}

export function registerExplain(program: Command): void {
  addCommand<ExplainOptions>(program, {
    usage: "explain [id]",
    summary: "Say why a resource runs where it does, or what keeps it from running",
    details:
      "An id names a primitive, a group, a clone, a tag, or one instance of a clone as ID:N.\nA claim, a volume, a pod or a set is pvc/NAME, pv/NAME, pod/NAME or sts/NAME.",
    options: {
      "-n, --namespace <name>": "the namespace of a claim, a pod or a set",
      "--xml-file <file>": "explain a CIB with its status instead of the live cluster; - is standard input",
      "--now <time>": "with --xml-file, the time that date rules and failures are judged at",
    },
    examples: [
      "systole explain db",
      "systole explain pvc/data-db-0",
      "cibadmin --query | systole explain --xml-file - db",
    ],
    async run(context, [id]) {
      const explanations = await explanationsFor(context, id);
      const lines = explanations.flatMap((explanation, index) => [
        ...(index > 0 ? [""] : []),
        ...explanationLines(explanation),
      ]);
      context.output.result({ explanations }, lines.length > 0 ? lines : ["No resources are configured."]);
    },
  });
}

async function explanationsFor(context: Context<ExplainOptions>, id?: string): Promise<readonly Explanation[]> {
  const { xmlFile, now, namespace } = context.options;
  if (xmlFile === undefined) {
    if (now !== undefined)
      throw new SystoleError(
        "usage",
        '--now needs --xml-file. For the live cluster at another time, use "systole simulate --now".',
      );
    return explain(await context.client(), id, namespace);
  }
  const { explainFile } = await import("../client/simulation/explain-scene.ts");
  const { explanations, warnings } = await explainFile(xmlFile, { id, now });
  context.output.note(...warnings.map(formatProblem));
  return explanations;
}

export function explanationLines({ summary, details, remedies }: Explanation): Line[] {
  return [
    [paint("bold", summary)],
    ...details.map((detail) => `  ${detail}`),
    ...(remedies.length > 0 ? [remedies.length > 1 ? "  To change that, any one of:" : "  To change that:"] : []),
    ...remedies.map((remedy) => ["    ", paint("cyan", remedy)]),
  ];
}
