import type { Command } from "commander";
import { shownValue } from "../cib/secrets.ts";
import { nodeSettings } from "../cib/settings.ts";
import { SystoleError } from "../client/errors.ts";
import { localNode, noSuch, requireNode } from "../client/lookup.ts";
import { clearNodeState, fenceNode, setNodeMode, setNodeModeUntilReboot } from "../client/nodes.ts";
import type { Overview } from "../cluster/overview.ts";
import { addCommand } from "./command.ts";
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
    hasDryRun: true,
    examples: ["systole node standby node2", "systole node online node2"],
  });
  addCommand(node, {
    usage: "status [node]",
    aliases: ["show", "list"],
    summary: "Show the nodes with their attributes",
    examples: ["systole node status"],
    run: (context, words) => (context.options.crm ? showNodesAsCrm : showNodes)(context, words),
  });
  for (const { name, mode, on, summary } of MODE_COMMANDS) {
    addCommand<{ all?: boolean }>(node, {
      usage: `${name} [node...]`,
      summary,
      details: 'Without a name, the node whose directory this is. A closing "reboot" makes it last until then.',
      options: { "--all": "every node" },
      examples: [`systole node ${name} node2`],
      async run(context, words) {
        const { names, untilReboot } = await chosenNodes(context, words);
        const client = await context.client();
        if (!on || !untilReboot)
          return awaitOutcome(context, await setNodeMode(client, names, mode, on), nodesView(names));
        if (context.options.dryRun) throw new SystoleError("usage", 'The lifetime "reboot" takes no --dry-run.');
        await awaitOutcome(context, await setNodeModeUntilReboot(client, names, mode), nodesView(names));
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
  addMembershipCommands(node);
}

function addMembershipCommands(node: Command): void {
  addCommand(node, {
    usage: "server [node...]",
    summary: "Print the names under which nodes are reached",
    examples: ["systole node server"],
    async run(context, names) {
      const overview = await (await context.client()).status();
      const nodes = names.length > 0 ? names.map((name) => requireNode(overview, name)) : overview.nodes;
      const servers = nodes.map(({ name }) => name);
      context.output.result({ servers }, servers);
    },
  });
  addCommand(node, {
    usage: "delete <node>",
    summary: "Remove a node that is offline from the cluster, for good",
    details: 'With --force it need not be offline, and this is "systole cluster leave NODE".',
    examples: ["systole node delete node3"],
    async run(context, [name = ""]) {
      const { state } = requireNode(await (await context.client()).status(), name);
      if (state !== "offline" && !context.options.force) {
        throw new SystoleError(
          "failed",
          `${name} is not offline. Stop it first, or give --force. Nothing was changed.`,
        );
      }
      await (await import("./cluster-actions.ts")).leave(context, [name]);
    },
  });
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

/** crmsh lets a lifetime follow the names. */
async function chosenNodes(
  context: Context<{ all?: boolean }>,
  words: readonly string[],
): Promise<{ names: readonly string[]; untilReboot: boolean }> {
  const overview = await (await context.client()).status();
  const members = overview.nodes.map(({ name }) => name);
  const lifetime = words.slice(-1).find((word) => ["forever", "reboot"].includes(word) && !members.includes(word));
  const [named, untilReboot] = [lifetime === undefined ? words : words.slice(0, -1), lifetime === "reboot"];
  if (!context.options.all)
    return { names: named.length > 0 ? named : [localNode(context.dir, overview)], untilReboot };
  if (named.length > 0) throw new SystoleError("usage", "Give either --all or the names of nodes.");
  return { names: members, untilReboot };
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

async function showNodesAsCrm(context: Context, [name]: readonly string[]): Promise<void> {
  const { configuration, status } = await (await context.cib()).scene();
  const members = status.nodes.map((node) => node.name);
  if (name !== undefined && !members.includes(name)) throw noSuch("node", name, members);
  const nodes = name === undefined ? members : [name];
  const lines = nodes.flatMap((node) => {
    const id = configuration.nodes.find((entry) => entry.name === node)?.id ?? node;
    const attributes = [...nodeSettings(configuration, node).attributes];
    return [
      `${node}${id === node ? "" : `(${id})`}: member`,
      ...attributes.map(([key, value]) => `\t${key}=${shownValue(key, value)}`),
    ];
  });
  context.output.result({ nodes }, lines);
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
