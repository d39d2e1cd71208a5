// `node status-attr` and `node utilization`. They have the grammar of `node attribute`.
import type { Command } from "commander";
import { Withheld } from "../client/dry-run.ts";
import { SystoleError } from "../client/errors.ts";
import { callAttribute } from "../client/local-daemon.ts";
import { noSuch, requireNode } from "../client/lookup.ts";
import { entriesAt, withEntry } from "../client/sections.ts";
import { addCommand, chooseWord, expectWords } from "./command.ts";
import type { Context } from "./context.ts";
import { reportEdit } from "./outcome.ts";

interface Asked {
  readonly verb: "set" | "delete" | "show";
  readonly node: string;
  readonly name: string;
  readonly value?: string;
}

const COMMANDS = [
  {
    name: "status-attr",
    summary: "Set, delete or show an attribute that lasts until the node reboots",
    example: "node1 set master-db 100",
    run: statusAttribute,
  },
  {
    name: "utilization",
    summary: "Set, delete or show a capacity of a node",
    example: "node1 set cpu 8",
    run: capacity,
  },
];

export function addNodeValuesCommands(parent: Command): void {
  for (const { name: commandName, summary, example, run } of COMMANDS) {
    addCommand(parent, {
      usage: `${commandName} <node> <set|delete|show> <name> [value]`,
      summary,
      details: 'Put "--" before a value that begins with a dash.',
      examples: [`systole node ${commandName} ${example}`],
      async run(context, [node = "", word = "", name = "", ...rest]) {
        const verb = chooseWord(word, ["set", "delete", "show"]);
        expectWords(verb, [name, ...rest], verb === "set" ? ["NAME", "VALUE"] : ["NAME"]);
        await run(context, { verb, node, name, value: rest[0] });
      },
    });
  }
}

async function statusAttribute(context: Context, asked: Asked): Promise<void> {
  const { verb, node, name, value } = asked;
  if (verb === "show") {
    const outcome = await callAttribute(context.dir, node, { type: "read" });
    show(context, asked, "status", outcome.type === "done" ? outcome.values : []);
    return;
  }
  if (context.options.dryRun) throw new Withheld({ type: "attribute", node, name, value });
  const outcome = await callAttribute(
    context.dir,
    node,
    value === undefined ? { type: "delete", name } : { type: "set", name, value },
  );
  if (outcome.type === "down" && verb === "set") {
    throw new SystoleError("failed", `${node} is down, so it keeps no such attribute. Nothing was changed.`);
  }
  await context.settleIfAsked();
  context.output.result({ id: node, name }, [
    `node ${node}: ${name} is ${verb === "set" ? "set until it reboots" : "deleted"}`,
  ]);
}

async function capacity(context: Context, asked: Asked): Promise<void> {
  const { verb, node, name, value } = asked;
  const client = await context.client();
  const [place, deadline] = [{ list: "utilization", node } as const, client.deadline()];
  requireNode(await client.status(deadline), node);
  if (verb !== "show")
    return reportEdit(context, await client.edit((before) => withEntry(before, place, name, value), deadline));
  const entries = entriesAt((await client.configuration(deadline)).configuration, place);
  show(
    context,
    asked,
    "nodes",
    entries.map((entry) => [entry.name, entry.value]),
  );
}

function show(
  { output }: Context,
  { node, name }: Asked,
  scope: string,
  values: readonly (readonly [string, string])[],
): void {
  const [, value] = values.find(([each]) => each === name) ?? [];
  if (value === undefined) throw noSuch(`attribute of ${node} named`, name, new Map(values).keys());
  output.result({ id: node, name, value }, [`scope=${scope}  name=${name} value=${value}`]);
}
