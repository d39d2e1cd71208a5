// `node label`.
import type { Command } from "commander";
import { labelsOfNode } from "../cib/inventory/selectors.ts";
import { quote } from "../cib/problem.ts";
import { SystoleError } from "../client/errors.ts";
import { type LabelChanges, labelNodes } from "../client/labels.ts";
import { requireNode } from "../client/lookup.ts";
import { addCommand } from "./command.ts";
import type { Context } from "./context.ts";
import { reportEdit } from "./outcome.ts";
import { table } from "./table.ts";

export function addLabelCommand(parent: Command): void {
  addCommand<{ all?: boolean }>(parent, {
    usage: "label [words...]",
    aliases: ["labels"],
    summary: "Set, remove or list the labels that pods and volumes pick nodes by",
    details: "First the nodes, then KEY=VALUE to set a label or KEY- to remove one. Without those, it lists.",
    options: { "--all": "every node", "--overwrite": "accepted, as kubectl needs it: a value is always replaced" },
    examples: ["systole node label node1 node2 disk=ssd", "systole node label node2 disk-", "systole node label"],
    run: label,
  });
}

async function label(context: Context<{ all?: boolean }>, words: readonly string[]): Promise<void> {
  const firstChange = words.findIndex((word) => /=|-$/.test(word));
  const named = firstChange === -1 ? words : words.slice(0, firstChange);
  const changes = readChanges(words.slice(named.length));
  if (context.options.all ? named.length > 0 : named.length === 0 && changes.size > 0) {
    throw new SystoleError("usage", "Give either --all or the names of nodes.");
  }
  const client = await context.client();
  const overview = await client.status();
  for (const name of named) requireNode(overview, name);
  const names = named.length > 0 ? named : overview.nodes.map(({ name }) => name);
  if (changes.size > 0) return reportEdit(context, await labelNodes(client, names, changes));
  const { configuration } = await client.configuration();
  const nodes = names.map((name) => ({ name, labels: labelsOfNode(configuration, name) }));
  const rows = nodes.map(({ name, labels }) => [
    name,
    Object.entries(labels)
      .map((pair) => pair.join("="))
      .join(" "),
  ]);
  context.output.result({ nodes }, table(rows));
}

function readChanges(words: readonly string[]): LabelChanges {
  const changes = new Map<string, string | undefined>();
  for (const word of words) {
    const [, key, value] = /^([^=]+)=(.*)$/s.exec(word) ?? /^([^=]+)-$/.exec(word) ?? [];
    if (key === undefined) throw new SystoleError("usage", `Expected KEY=VALUE or KEY-, not ${quote(word)}.`);
    if (changes.has(key)) throw new SystoleError("usage", `The label ${quote(key)} is given twice.`);
    changes.set(key, value);
  }
  return changes;
}
