// What `node drain` reads, calls and prints.
import { beginDrains, cancelDrains, followDrains, isBeingDrained, refusal } from "../client/drains.ts";
import { NOTHING_CHANGED } from "../client/dry-run.ts";
import { localNode, requireNode } from "../client/lookup.ts";
import { chooseTurns, roll, type Stage } from "../client/rolling.ts";
import type { DrainOptions, DrainPlan } from "../cluster/drains.ts";
import { readDurationMs } from "./command.ts";
import type { Context } from "./context.ts";
import { execFor } from "./drain-exec.ts";
import { DEFAULT_EXEC_TIMEOUT_MS, readDrainOptions, type DrainFlags } from "./drain-options.ts";
import { DrainProgress } from "./drain-progress.ts";
import { planLines } from "./drain-view.ts";
import { catchingInterruptions } from "../system/interruptions.ts";

type Draining = Context<DrainFlags>;

const STAGES: Record<Stage, (node: string) => string> = {
  working: (node) => `Running the command for ${node}.`,
  returning: (node) => `Waiting for ${node} and the resources to be healthy.`,
  healthy: (node) => `${node} and the resources are healthy.`,
};

export async function runDrain(context: Draining, words: readonly string[]): Promise<void> {
  const { options: flags, output } = context;
  if (!flags.dryRun && !flags.cancel) output.expectEvents();
  const options = readDrainOptions(flags);
  const names = [...new Set(words)];
  if (flags.each) return drainEach(context, names, options);
  const nodes = names.length > 0 ? names : [localNode(context.dir, await (await context.client()).status())];
  if (flags.cancel) return cancel(context, nodes);
  if (flags.dryRun) return showPlans(context, nodes, options);
  return drain(context, nodes, options);
}

async function drain(
  context: Draining,
  nodes: readonly string[],
  options: DrainOptions,
  signal?: AbortSignal,
): Promise<void> {
  const client = await context.client();
  const progress = new DrainProgress(context.output);
  const draining = await beginDrains(client, nodes, options);
  let latest = draining.drains;
  const follow = async (interruption: AbortSignal): Promise<void> => {
    for (const one of latest) progress.begin(one, draining.attached.includes(one.node));
    if (context.options.wait === false) return;
    // A drain that is under way keeps its own timeout, so this command's can limit only the wait.
    const limitsWait = draining.attached.length === nodes.length && context.options.timeout !== undefined;
    await followDrains(client, draining, {
      onSight: (drains) => progress.show((latest = drains)),
      signal: interruption,
      deadline: limitsWait ? client.deadline() : undefined,
    });
  };
  try {
    await (signal ? follow(signal) : catchingInterruptions(follow));
  } finally {
    for (const one of latest) progress.end(one);
  }
}

async function drainEach(context: Draining, names: readonly string[], options: DrainOptions): Promise<void> {
  const { dir, output, options: flags } = context;
  const { exec: command = "", execTimeout, reboots = false } = flags;
  const timeoutMs = execTimeout === undefined ? DEFAULT_EXEC_TIMEOUT_MS : readDurationMs("--exec-timeout", execTimeout);
  const client = await context.client();
  const turns = chooseTurns(await client.freshStatus(), names);
  if (flags.dryRun) {
    output.say(`This would take ${turns.join(", ")} in turn, and run the command for each.`);
    return showPlans(context, turns, options);
  }
  await catchingInterruptions((signal) =>
    roll(client, turns, {
      timeoutMs: options.timeoutMs,
      reboots,
      signal,
      drain: (node) => drain(context, [node], options, signal),
      async work(node) {
        await output.flush();
        await execFor(node, { command, dir, timeoutMs, signal, printsTo: flags.json ? "stderr" : "stdout" });
      },
      onStage: (node, stage) => output.event({ event: stage, node }, [STAGES[stage](node)]),
    }),
  );
  output.event({ event: "finished", nodes: turns }, [`The round is done: ${turns.join(", ")}.`]);
}

async function cancel(context: Draining, nodes: readonly string[]): Promise<void> {
  const client = await context.client();
  if (context.options.dryRun) {
    const overview = await client.freshStatus();
    const draining = nodes.filter((node) => isBeingDrained(overview, requireNode(overview, node).name));
    return context.sayInstead(
      draining.length > 0 ? `cancel the drain of ${draining.join(" and ")}` : "cancel no drain",
    );
  }
  const cancelled = await cancelDrains(client, nodes);
  const lines = nodes.map((node) =>
    cancelled.includes(node)
      ? `The drain of ${node} is cancelled. What is on its way goes on. To lift the cordon: systole node uncordon ${node}`
      : `No drain of ${node} is under way.`,
  );
  context.output.result({ cancelled }, lines);
}

/** It fails as the drain would, after showing what it can. */
async function showPlans(context: Draining, nodes: readonly string[], options: DrainOptions): Promise<void> {
  const client = await context.client();
  const overview = await client.status();
  const plans: (DrainPlan & { readonly node: string })[] = [];
  for (const node of nodes) {
    const isSpared = requireNode(overview, node).witness && context.options.each;
    plans.push({ node, ...(isSpared ? { departures: [], obstacles: [] } : await client.planDrain(node, options)) });
  }
  const refused = plans.filter(({ obstacles }) => obstacles.length > 0);
  const lines = [
    ...plans.filter((plan) => !refused.includes(plan)).flatMap((plan) => planLines(plan.node, plan)),
    ...(plans.length > 1 ? ["Each plan is for that node alone, as things stand now."] : []),
  ];
  if (refused.length === 0) {
    context.output.result({ dryRun: true, plans }, [...lines, NOTHING_CHANGED]);
    return;
  }
  context.output.say(...lines);
  throw refusal(
    refused.map(({ node }) => node),
    refused.flatMap(({ obstacles }) => obstacles),
  );
}
