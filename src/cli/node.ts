import type { Command } from "commander";
import { shownValue } from "../cib/secrets.ts";
import { nodeSettings } from "../cib/settings.ts";
import { SystoleError } from "../client/errors.ts";
import { localNode, requireNode } from "../client/lookup.ts";
import { clearNodeState, fenceNode, setNodeMode } from "../client/nodes.ts";
import type { Overview } from "../cluster/overview.ts";
import { addCommand, refuseCommand } from "./command.ts";
import type { Context } from "./context.ts";
import { addDrainCommand } from "./node-drain.ts";
import { addLabelCommand } from "./node-label.ts";
import { addNodeValuesCommands } from "./node-values.ts";
import { awaitOutcome, type View } from "./outcome.ts";
import { nodeRow, transientOf } from "./status-view.ts";
import { table } from "./table.ts";
import { addValuesCommand } from "./values.ts";

const MODE_COMMANDS = [
  { name: "standby", mode: "standby", on: true, summary: "Move everything off nodes, and keep them empty" },
  { name: "online", mode: "standby", on: false, summary: "End the standby of nodes" },
  { name: "maintenance", mode: "maintenance", on: true, summary: "Leave all that runs on nodes alone, unmonitored" },
  { name: "ready", mode: "maintenance", on: false, summary: "End the maintenance of nodes" },
  { name: "cordon", mode: "cordoned", on: true, summary: "Place nothing new on nodes; what runs there stays" },
  { name: "uncordon", mode: "cordoned", on: false, summary: "Let nodes take resources again" },
] as const;

export function registerNode(program: Command): void {
  const node = addCommand(program, {
    usage: "node",
    summary: "Take nodes out of service, bring them back, and fence them",
    examples: ["systole node standby node2", "systole node online node2"],
  });
  addCommand(node, {
    usage: "status [node]",
    aliases: ["show", "list"],
    summary: "Show the nodes with their attributes",
    examples: ["systole node status"],
    run: showNodes,
  });
  for (const { name, mode, on, summary } of MODE_COMMANDS) {
    addCommand<{ all?: boolean }>(node, {
      usage: `${name} [node...]`,
      summary,
      details: "Without a name, the node whose directory this is.",
      options: { "--all": "every node" },
      examples: [`systole node ${name} node2`],
      async run(context, words) {
        const names = await chosenNodes(context, words);
        await awaitOutcome(context, await setNodeMode(await context.client(), names, mode, on), nodesView(names));
      },
    });
  }
  addDrainCommand(node);
  addFencingCommands(node);
  addValuesCommand(node, {
    name: "attribute",
    list: "node",
    summary: "Set, delete or show an attribute of a node",
    examples: ["systole node attribute node1 set rack r7"],
  });
  addNodeValuesCommands(node);
  addLabelCommand(node);
  refuseCommand(node, "delete");
}

function addFencingCommands(node: Command): void {
  addCommand(node, {
    usage: "fence <node>",
    summary: "Cut a node off through its fence device",
    details: "On a terminal it asks first, unless given --force.",
    examples: ["systole node fence node3"],
    async run(context, [name = ""]) {
      requireNode(await (await context.client()).status(), name);
      await context.confirm(`Fence ${name}? Whatever runs there ends without a stop.`);
      await awaitOutcome(context, await fenceNode(await context.client(), name), nodesView([name]));
    },
  });
  addCommand(node, {
    usage: "clearstate <node>",
    summary: "Declare that a lost node is off, so that its resources may start elsewhere",
    details: "If it is not off, they run twice. On a terminal it asks first, unless given --force.",
    examples: ["systole node clearstate node3"],
    async run(context, [name = ""]) {
      requireNode(await (await context.client()).status(), name);
      await context.confirm(`Is ${name} really off? If it is not, its resources will run twice.`);
      await awaitOutcome(context, await clearNodeState(await context.client(), name), nodesView([name]));
    },
  });
}

/** crmsh lets a lifetime follow the names, and `forever` is the one that systole has. */
async function chosenNodes(context: Context<{ all?: boolean }>, words: readonly string[]): Promise<readonly string[]> {
  const overview = await (await context.client()).status();
  const members = overview.nodes.map(({ name }) => name);
  const lifetime = words.slice(-1).find((word) => ["forever", "reboot"].includes(word) && !members.includes(word));
  if (lifetime === "reboot")
    throw new SystoleError(
      "usage",
      'The lifetime "reboot" is not supported. Leave it out, or use "systole node status-attr NODE set standby on".',
    );
  const names = lifetime === undefined ? words : words.slice(0, -1);
  if (!context.options.all) return names.length > 0 ? names : [localNode(context.dir, overview)];
  if (names.length > 0) throw new SystoleError("usage", "Give either --all or the names of nodes.");
  return members;
}

async function showNodes(context: Context, [name]: readonly string[]): Promise<void> {
  const client = await context.client();
  const overview = await client.status();
  const { configuration } = await client.configuration();
  const nodes = (name === undefined ? overview.nodes : [requireNode(overview, name)]).map((node) => ({
    ...node,
    attributes: Object.fromEntries(
      [...nodeSettings(configuration, node.name).attributes].map(([key, value]) => [key, shownValue(key, value)]),
    ),
  }));
  const rows = nodes.map((node) => {
    const attributes = Object.entries(node.attributes).map(([key, value]) => `${key}=${value}`);
    const transient = transientOf(node);
    return [
      ...nodeRow(node, overview),
      [...attributes, ...(transient ? [`until reboot: ${transient}`] : [])].join(" "),
    ];
  });
  context.output.result({ nodes }, table(rows));
}

function nodesView(names: readonly string[]): (overview: Overview) => View {
  return (overview) => {
    const nodes = overview.nodes.filter(({ name }) => names.includes(name));
    return {
      data: { nodes },
      lines: nodes.map(({ name, state, cordoned }) => `node ${name}: ${state}${cordoned ? ", cordoned" : ""}`),
    };
  };
}
