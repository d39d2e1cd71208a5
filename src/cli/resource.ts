import type { Command } from "commander";
import { quote } from "../cib/problem.ts";
import { addScores, formatScore, parseBoolean } from "../cib/values.ts";
import { SystoleError } from "../client/errors.ts";
import { describeFailure } from "../client/goals.ts";
import { requireNode } from "../client/lookup.ts";
import { observed, requireObserved } from "../client/observed.ts";
import {
  demoteResources,
  promoteResources,
  recheck,
  restartResources,
  setSwitch,
  startResources,
  stopResources,
} from "../client/resources.ts";
import type { Overview, ResourceOverview } from "../cluster/overview.ts";
import { addCommand, chooseWord, expectWords, refuseCommand } from "./command.ts";
import type { Context } from "./context.ts";
import { catchingInterruptions } from "../system/interruptions.ts";
import { awaitOutcome, resourcesView, type View } from "./outcome.ts";
import { addMoveCommands } from "./resource-moves.ts";
import { addQueryCommands } from "./resource-queries.ts";
import { addTraceCommands } from "./resource-trace.ts";
import { addValuesCommand } from "./values.ts";

export function registerResource(program: Command): void {
  const resource = addCommand(program, {
    usage: "resource",
    summary: "Start, stop, move and clean up resources",
    hasDryRun: true,
    details:
      "An id names a primitive, a group, a clone or a tag. A command waits until its state holds, unless given --no-wait.",
    examples: ["systole resource start db", "systole resource move db node2 PT1H"],
  });
  addStatus(resource);
  addRoleCommands(resource);
  addPromotionCommands(resource);
  addMoveCommands(resource);
  addFailureCommands(resource);
  addSwitchCommands(resource);
  addTraceCommands(resource);
  addQueryCommands(resource);
  addValuesCommand(resource, {
    name: "meta",
    list: "meta",
    summary: "Set, delete or show a meta attribute",
    examples: ["systole resource meta db set migration-threshold 3"],
  });
  addValuesCommand(resource, {
    name: "param",
    list: "parameters",
    summary: "Set, delete or show a parameter; a change restarts or reloads the resource",
    examples: ["systole resource param disk set pool fast", "systole resource param disk show pool"],
  });
  addValuesCommand(resource, {
    name: "utilization",
    list: "utilization",
    summary: "Set, delete or show what a primitive takes of a node's capacity",
    examples: ["systole resource utilization db set memory 4096"],
  });
  refuseCommand(resource, "delete", 'Use "systole configure delete".');
  refuseCommand(resource, "secret", 'Use "systole resource param": secrets are hidden from logs and listings.');
}

function addStatus(resource: Command): void {
  addCommand(resource, {
    usage: "status [id...]",
    aliases: ["locate", "list", "show"],
    summary: "Say where resources run",
    examples: ["systole resource status db"],
    async run(context, ids) {
      const overview = await (await context.client()).status();
      const shown = ids.length > 0 ? ids.flatMap((id) => requireObserved(overview, id)) : overview.resources;
      for (const doubt of shown.flatMap(doubtsAbout)) context.output.warn(doubt);
      const { data, lines } = resourcesView(ids.length > 0 ? ids : overview.resources.map(({ id }) => id))(overview);
      context.output.result(data, lines);
    },
  });
}

/** The line that scripts read counts whatever may still run as running. */
function doubtsAbout({ id, instances }: ResourceOverview): string[] {
  return instances.flatMap(({ node, failed, lost }) => {
    if (lost) return `${node} is lost, so the state of ${id} there is not known.`;
    return failed ? `${id} has failed on ${node}.` : [];
  });
}

function addRoleCommands(resource: Command): void {
  addCommand(resource, {
    usage: "start <id...>",
    summary: "Start resources, and wait until they run",
    examples: ["systole resource start db web"],
    run: async (context, ids) =>
      awaitOutcome(context, await startResources(await context.client(), ids), resourcesView(ids)),
  });
  addCommand(resource, {
    usage: "stop <id...>",
    summary: "Stop resources, and wait until they have released all that they hold",
    examples: ["systole resource stop db --timeout 2m"],
    run: async (context, ids) =>
      awaitOutcome(context, await stopResources(await context.client(), ids), resourcesView(ids)),
  });
  addCommand(resource, {
    usage: "restart <id...>",
    summary: "Stop running resources and start them again",
    details: "It always waits for the stop. If that fails or is interrupted, the resources are asked to run as before.",
    examples: ["systole resource restart web"],
    async run(context, ids) {
      const client = await context.client();
      const underway = await catchingInterruptions((signal) => restartResources(client, ids, signal));
      await awaitOutcome(context, underway, resourcesView(ids));
    },
  });
}

function addPromotionCommands(resource: Command): void {
  addCommand(resource, {
    usage: "promote <id...>",
    summary: "Let the cluster promote promotable clones, and wait until it has",
    details: 'Promotion scores decide where. To choose the node, use "systole resource move ID NODE --promoted".',
    examples: ["systole resource promote pg-clone"],
    run: async (context, ids) =>
      awaitOutcome(context, await promoteResources(await context.client(), ids), resourcesView(ids)),
  });
  addCommand(resource, {
    usage: "demote <id...>",
    summary: "Keep promotable clones unpromoted, and wait until no instance is promoted",
    details: 'It lasts until "systole resource promote" or "systole resource start".',
    examples: ["systole resource demote pg-clone"],
    run: async (context, ids) =>
      awaitOutcome(context, await demoteResources(await context.client(), ids), resourcesView(ids)),
  });
}

function addFailureCommands(resource: Command): void {
  addCommand(resource, {
    usage: "cleanup [id] [node] [force]",
    summary: "Forget failures, and probe again what had failed",
    details: "Without an id or a node, all of them. Nothing that is healthy restarts.",
    examples: ["systole resource cleanup db", "systole resource cleanup db node1"],
    run: (context, words) => runRecheck(context, "cleanup", words),
  });
  addCommand(resource, {
    usage: "refresh [id] [node] [force]",
    aliases: ["reprobe"],
    summary: "Forget failures, and probe again whether or not there were any",
    details: "Without an id or a node, all of them. Nothing that is healthy restarts.",
    examples: ["systole resource refresh db"],
    run: (context, words) => runRecheck(context, "refresh", words),
  });
  addCommand(resource, {
    usage: "failcount <id> <show|delete|set> <node> [0]",
    summary: "Show or reset how often a resource has failed on a node",
    examples: ["systole resource failcount db show node1", "systole resource failcount db delete node1"],
    run: runFailcount,
  });
}

/** crmsh's closing `force` keeps a cleanup from spreading to the whole group, which it never does here. */
async function runRecheck(context: Context, type: "cleanup" | "refresh", words: readonly string[]): Promise<void> {
  if (words[2] !== undefined) chooseWord(words[2], ["force"]);
  const [id, node] = words.at(-1) === "force" ? words.slice(0, -1) : words;
  const view = (overview: Overview): View => {
    const concerned = id === undefined ? overview.resources : observed(overview, id);
    for (const { id: failed, failures } of concerned) {
      const remaining = failures.filter((failure) => node === undefined || failure.node === node);
      for (const failure of remaining) context.output.warn(`${failed}: ${describeFailure(failure)}`);
    }
    return resourcesView(id === undefined ? concerned.map((one) => one.id) : [id])(overview);
  };
  await awaitOutcome(context, await recheck(await context.client(), type, { id, node }), view);
}

async function runFailcount(context: Context, [id = "", word = "", ...rest]: readonly string[]): Promise<void> {
  const verb = chooseWord(word, ["show", "delete", "set"]);
  expectWords(verb, rest, verb === "set" ? ["NODE", "0"] : ["NODE"]);
  const [node = "", value = "0"] = rest;
  if (value !== "0") throw new SystoleError("usage", `A fail count can only be set to 0, not to ${quote(value)}.`);
  if (verb !== "show") return runRecheck(context, "cleanup", [id, node]);
  const overview = await (await context.client()).status();
  const failures = requireObserved(overview, id).flatMap((resource) => resource.failures);
  requireNode(overview, node);
  const count = failures.reduce((sum, failure) => addScores(sum, failure.node === node ? failure.count : 0), 0);
  context.output.result({ id, node, count }, [`scope=status  name=fail-count-${id} value=${formatScore(count)}`]);
}

function addSwitchCommands(resource: Command): void {
  const flip = async (
    context: Context,
    ids: readonly string[],
    name: "is-managed" | "maintenance",
    on: boolean,
  ): Promise<void> => awaitOutcome(context, await setSwitch(await context.client(), ids, name, on), resourcesView(ids));
  addCommand(resource, {
    usage: "manage <id...>",
    summary: "Let the cluster start and stop resources again",
    examples: ["systole resource manage db"],
    run: (context, ids) => flip(context, ids, "is-managed", true),
  });
  addCommand(resource, {
    usage: "unmanage <id...>",
    summary: "Keep the cluster from starting or stopping resources; monitors go on",
    examples: ["systole resource unmanage db"],
    run: (context, ids) => flip(context, ids, "is-managed", false),
  });
  addCommand(resource, {
    usage: "maintenance <id> [on|off]",
    summary: "Leave a resource alone, without even monitoring it",
    examples: ["systole resource maintenance db", "systole resource maintenance db off"],
    async run(context, [id = "", word = "on"]) {
      const on = parseBoolean(word) ?? chooseWord(word, ["on", "off"]) === "on";
      await flip(context, [id], "maintenance", on);
    },
  });
}
