// The questions that crmsh hands on to Pacemaker's tools. So does this, and the answers read the same.
import type { Command } from "commander";
import { EXIT_CODES, SystoleError, type ErrorKind } from "../client/errors.ts";
import { addCommand } from "./command.ts";
import type { Context } from "./context.ts";

export function addQueryCommands(resource: Command): void {
  addCommand(resource, {
    usage: "constraints <id>",
    summary: "List the locations and colocations that bear on a resource",
    examples: ["systole resource constraints db"],
    run: (context, [id = ""]) => relay(context, ["crm_resource", "--stack", "--resource", id]),
  });
  addCommand(resource, {
    usage: "operations [id] [node]",
    summary: "List the operations that have given resources their present state",
    details: '"systole history" lists earlier ones too.',
    examples: ["systole resource operations db node1"],
    run: (context, [id, node]) =>
      relay(context, ["crm_resource", "--list-operations", id && `--resource=${id}`, node && `--node=${node}`]),
  });
  addCommand(resource, {
    usage: "scores",
    summary: "List each resource's score on each node",
    details: '"systole explain" says what a score is made of.',
    examples: ["systole resource scores"],
    run: (context) => relay(context, ["crm_simulate", "--live-check", "--show-scores", "--show-utilization"]),
  });
}

async function relay({ dir, output }: Context, words: readonly (string | undefined)[]): Promise<void> {
  const { runTool } = await import("../compat/main.ts");
  const said = { stdout: "", stderr: "" };
  const code = await runTool(
    words.filter((word) => word !== undefined),
    { ...process.env, SYSTOLE_DIR: dir },
    { stdout: { write: (text) => (said.stdout += text) }, stderr: { write: (text) => (said.stderr += text) } },
  );
  if (code !== 0) {
    const kind = (Object.keys(EXIT_CODES) as ErrorKind[]).find((each) => EXIT_CODES[each] === code);
    throw new SystoleError(kind ?? "failed", said.stderr.replace(/^\w+: /gm, "").trimEnd());
  }
  const lines = said.stdout.split("\n").slice(0, -1);
  output.result({ lines }, lines);
}
