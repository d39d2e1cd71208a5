import type { Command } from "commander";
import { addCommand } from "./command.ts";

export function registerImport(program: Command): void {
  addCommand<{ apply?: boolean }>(program, {
    usage: "import <file>",
    summary: "Tell what would become of a Pacemaker cluster, and take it over",
    hasDryRun: true,
    details: `The file is what "cibadmin --query" or "crm configure show" prints; "-" is standard input.
It reports what carries over, what does not, and what the first plan would do. That needs no cluster.
With --force, --apply goes ahead without what does not carry over.`,
    options: { "--apply": "store it in maintenance mode, and probe what runs; nothing is started or stopped" },
    examples: ["cibadmin --query | systole import -", "systole import cib.xml --apply"],
    run: async (context, [file = ""]) => (await import("./import-run.ts")).runImport(context, file),
  });
}
