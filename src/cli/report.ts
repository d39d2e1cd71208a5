import type { Command } from "commander";
import { addCommand } from "./command.ts";
import type { ReportFlags } from "./report-run.ts";

export function registerReport(program: Command): void {
  addCommand<ReportFlags>(program, {
    usage: "report [file]",
    summary: "Pack logs, history, status and configuration into a .tar.gz, with secrets removed",
    hasDryRun: true,
    details: `The file is systole-report-TIME.tar.gz unless one is named, and is overwritten only with --force.
It works while the cluster is down or partly down, and says what is missing.`,
    options: { "--since <time>": "only the logs and history of this last while, such as 2h, or from this date on" },
    examples: ["systole report", "systole report outage.tar.gz --since 2h"],
    run: async (context, [file]) => (await import("./report-run.ts")).runReport(context, file),
  });
}
