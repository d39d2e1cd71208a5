// `systole local`. Each command loads what it needs on use, so that cutting the power does not wait for a parser to load.
import type { Command } from "commander";
import { Withheld } from "../client/dry-run.ts";
import { SystoleError } from "../client/errors.ts";
import type { Booted } from "../local/boot.ts";
import { DEFAULT_NODES, isNodeCount, LocalCluster, MAX_NODES } from "../local/layout.ts";
import { quote } from "../system/quote.ts";
import { addCommand } from "./command.ts";
import type { Context } from "./context.ts";
import { paint, type Line } from "./output.ts";
import { patienceOf } from "./patience.ts";

const TWO_MACHINES =
  "Two machines lack a third vote: when either is lost, the other has no majority, and nothing fails over. " +
  'To see a failover, make a cluster with "--nodes 2 --witness" or "--nodes 3".';

interface UpFlags {
  readonly nodes?: string;
  readonly witness?: boolean;
}

const NODE_COMMANDS = [
  { name: "kill", summary: "Cut a node's power: its daemon, store, agents and services end at once", run: kill },
  { name: "boot", summary: "Power a node on, or restart its daemon if only that has died", run: boot },
  { name: "freeze", summary: "Pause every process of a node", run: freeze },
  { name: "thaw", summary: "Resume a frozen node", run: thaw },
];

export function registerLocal(program: Command): void {
  const local = addCommand(program, {
    usage: "local",
    summary: "Run a cluster of real nodes on this machine",
    hasDryRun: true,
    examples: ["systole local up", "systole local kill node1", "systole local down"],
  });
  addCommand<UpFlags>(local, {
    usage: "up [files...]",
    summary: "Start the nodes with fencing set up, load the files, and wait until all has settled",
    details: "On an existing local cluster it starts what is not running, and keeps the configuration.",
    options: {
      "--nodes <count>": `how many nodes, from 1 to ${MAX_NODES} (default: ${DEFAULT_NODES}, or 2 with --witness)`,
      "--witness": 'add a machine named "witness", which votes and keeps the store but runs no resources',
    },
    examples: ["systole local up --dir /tmp/lab --nodes 5 cluster.crm", "systole local up --nodes 2 --witness"],
    run: up,
  });
  for (const { name, summary, run } of NODE_COMMANDS) {
    addCommand(local, { usage: `${name} <node>`, summary, examples: [`systole local ${name} node2`], run });
  }
  addCommand(local, {
    usage: "down",
    summary: "End every process of the cluster, release its volumes, and keep its files",
    examples: ["systole local down"],
    run: down,
  });
  addCommand(local, {
    usage: "demo",
    summary: "Watch a service and its locked volume survive a power cut, in a temporary cluster",
    examples: ["systole local demo"],
    async run(context) {
      if (context.options.dryRun) return context.sayInstead("run the demo in a temporary cluster, and remove that");
      await (await import("./local-demo.ts")).showDemo(context);
    },
  });
}

async function up(context: Context<UpFlags>, files: readonly string[]): Promise<void> {
  const { dir, options, output } = context;
  const nodes = options.nodes === undefined ? undefined : readNodeCount(options.nodes);
  const { readSourceFile } = await import("../client/source-file.ts");
  const sources = await Promise.all(files.map(readSourceFile));
  if (options.dryRun) {
    const exists = LocalCluster.find(dir) !== undefined;
    await (await import("../client/preflight.ts")).preflight(sources, exists ? "unknown" : "empty", options);
    const start = exists ? "start what is not running of the local cluster" : "make and start a local cluster";
    const load = sources.length > 0 ? `, and load ${sources.map(({ name }) => name).join(", ")}` : "";
    return context.sayInstead(`${start} in ${dir}${load}`);
  }
  const local = await import("../local/up.ts");
  const { cluster, booted } = await local.up({
    ...patienceOf(context),
    dir,
    nodes,
    witness: options.witness,
    sources,
    force: options.force,
    settle: options.wait,
    onWarning: (line) => output.note(line),
  });

  if (booted.length === 2) output.warn(TWO_MACHINES);
  const names = booted.map(({ node }) => node).join(", ");
  const command = (text: string): Line => ["  ", paint("cyan", text)];
  output.result({ dir: cluster.dir, nodes: booted }, [
    `${names} ${booted.length === 1 ? "is" : "are"} online. To go on:`,
    command(`export SYSTOLE_DIR=${quote(cluster.dir)}`),
    command("systole status"),
    command("systole local down"),
  ]);
}

async function kill({ dir, options, output }: Context, [name = ""]: readonly string[]): Promise<void> {
  const node = LocalCluster.open(dir).node(name);
  if (options.dryRun) throw new Withheld({ type: "loss", node: name }, [`cut the power of ${name}`]);
  const wasOn = node.power() === "on";
  await node.kill();
  output.result({ node: name, power: "off" }, [wasOn ? `${name} is off.` : `${name} was already off.`]);
}

async function boot(context: Context, [name = ""]: readonly string[]): Promise<void> {
  const cluster = LocalCluster.open(context.dir);
  const node = cluster.node(name);
  if (node.power() === "on" && node.main()?.paused) {
    throw new SystoleError("failed", `${name} is on, but frozen. Resume it with "systole local thaw ${name}".`);
  }
  if (context.options.dryRun) throw new Withheld({ type: "boot", node: name }, [`boot ${name}, unless it runs`]);
  const local = await import("../local/boot.ts");
  const booted = await local.boot(cluster, [node], patienceOf(context));
  context.output.result(booted[0], booted.map(describeBoot));
}

function describeBoot({ node, started, online }: Booted): string {
  const news = {
    machine: `${node} has booted`,
    daemon: `${node} was still on, so only its daemon was restarted`,
    nothing: `${node} is already running`,
  };
  return `${news[started]}. ${online ? "It is online." : "There is no quorum to join: boot more nodes."}`;
}

async function freeze({ dir, options, output }: Context, [name = ""]: readonly string[]): Promise<void> {
  const node = LocalCluster.open(dir).node(name);
  if (node.power() !== "on") {
    throw new SystoleError("failed", `${name} is off. Power it on with "systole local boot ${name}".`);
  }
  if (options.dryRun) throw new Withheld({ type: "loss", node: name }, [`freeze ${name}`]);
  await node.freeze();
  output.result({ node: name, power: "frozen" }, [`${name} is frozen.`]);
}

/** A frozen node is soon fenced, so finding it off is no failure. */
async function thaw(context: Context, [name = ""]: readonly string[]): Promise<void> {
  const { dir, options, output } = context;
  const node = LocalCluster.open(dir).node(name);
  if (options.dryRun) return context.sayInstead(`resume ${name}, if it is frozen`);
  await node.thaw();
  const power = node.power();
  const remedy = `Power it on with "systole local boot ${name}".`;
  const news = {
    on: `${name} is running.`,
    fenced: `${name} has been fenced. ${remedy}`,
    off: `${name} is off. ${remedy}`,
  };
  output.result({ node: name, power: power === "on" ? "on" : "off" }, [news[power]]);
}

async function down(context: Context): Promise<void> {
  const { dir, options, output } = context;
  const cluster = LocalCluster.find(dir);
  if (cluster && options.dryRun) return context.sayInstead(`end every process of the local cluster in ${dir}`);
  if (cluster) {
    await cluster.powerOff();
    const { releaseVolumes } = await import("../local/down.ts");
    for (const trouble of await releaseVolumes(cluster, patienceOf(context).deadline)) output.warn(trouble);
  }
  output.result({ dir, power: "off" }, [
    cluster ? `The local cluster is down. Its files stay in ${dir}.` : `There is no local cluster in ${dir}.`,
  ]);
}

function readNodeCount(text: string): number {
  const count = /^\d+$/.test(text) ? Number(text) : undefined;
  if (isNodeCount(count)) return count;
  throw new SystoleError("usage", `--nodes takes a number from 1 to ${MAX_NODES}, not ${JSON.stringify(text)}.`);
}
