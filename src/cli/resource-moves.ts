import type { Command } from "commander";
import { parseDurationMs } from "../cib/values.ts";
import type { Client } from "../client/client.ts";
import { SystoleError } from "../client/errors.ts";
import { banResource, clearResource, moveResource, type MoveOptions, type MoveUnderway } from "../client/moves.ts";
import { explain } from "../client/queries.ts";
import { addCommand, chooseWord, readDurationMs } from "./command.ts";
import type { Context } from "./context.ts";
import { awaitOutcome, resourcesView } from "./outcome.ts";
import { localTime } from "./time.ts";

type MoveContext = Context<{ lifetime?: string }>;

const LIFETIME_OPTION = { "--lifetime <duration>": "remove the constraint after this long, such as 30m or PT1H" };

export function addMoveCommands(resource: Command): void {
  addCommand<{ lifetime?: string }>(resource, {
    usage: "move <id> [node] [lifetime] [force]",
    aliases: ["migrate"],
    summary: "Move a resource to a node, or away from where it runs",
    details: 'It leaves a constraint behind. With "force" it does so even for a node that is not online.',
    options: LIFETIME_OPTION,
    examples: ["systole resource move db node2", "systole resource move db node2 PT1H"],
    run: (context, words) => runMove(context, words, moveResource),
  });
  addCommand<{ lifetime?: string }>(resource, {
    usage: "ban <id> [node] [lifetime] [force]",
    summary: "Keep a resource off a node, or off the one where it runs",
    details: "It leaves a constraint behind. A resource that can run nowhere else stops.",
    options: LIFETIME_OPTION,
    examples: ["systole resource ban db node1 --lifetime 30m"],
    run: (context, words) => runMove(context, words, banResource),
  });
  addCommand(resource, {
    usage: "clear <id> [node]",
    aliases: ["unmove", "unmigrate", "unban"],
    summary: "Remove the constraints that move and ban left behind",
    examples: ["systole resource clear db"],
    async run(context, [id = "", node]) {
      const underway = await clearResource(await context.client(), id, node);
      const lines = underway.changes.length > 0 ? underway.changes : ["There was nothing to clear."];
      await awaitOutcome(context, underway, resourcesView([id]), { data: {}, lines });
    },
  });
}

async function runMove(
  context: MoveContext,
  [id = "", ...words]: readonly string[],
  move: typeof moveResource,
): Promise<void> {
  const client = await context.client();
  const underway = await move(client, id, await readMoveOptions(context, words));
  const { constraint, expires } = underway;
  const lines = describeConstraint(id, underway);
  try {
    await awaitOutcome(context, underway, resourcesView([id]), { data: { constraint, expires }, lines });
  } catch (error) {
    if (!(error instanceof SystoleError)) throw error;
    const causes = error.kind === "failed" ? await causesOf(client, id) : [];
    throw new SystoleError(error.kind, [error.message, ...causes, ...lines].join("\n"));
  }
}

/** crmsh's `[NODE] [LIFETIME] [force]`. A lone word that reads as a duration is one, unless a node has that name. */
async function readMoveOptions(context: MoveContext, typed: readonly string[]): Promise<MoveOptions> {
  if (typed[2] !== undefined) chooseWord(typed[2], ["force"]);
  const saysForce = typed.at(-1) === "force";
  let [node, lifetime] = saysForce ? typed.slice(0, -1) : typed;
  if (node !== undefined && lifetime === undefined && parseDurationMs(node) !== undefined) {
    const { nodes } = await (await context.client()).status();
    if (!nodes.some(({ name }) => name === node)) [node, lifetime] = [undefined, node];
  }
  if (lifetime !== undefined && context.options.lifetime !== undefined) {
    throw new SystoleError("usage", "The lifetime is given twice.");
  }
  lifetime ??= context.options.lifetime;
  const lifetimeMs = lifetime === undefined ? undefined : readDurationMs("The lifetime", lifetime);
  return { node, lifetimeMs, force: saysForce || context.options.force };
}

function describeConstraint(id: string, { constraint, effect, node, expires }: MoveUnderway): string[] {
  const what = effect === "prefers" ? `holds ${id} on ${node}` : `keeps ${id} off ${node}`;
  const until = expires === undefined ? "until it is cleared" : `until ${localTime(expires)}`;
  return [`The constraint ${constraint} ${what} ${until}.`, `To remove it: systole resource clear ${id}`];
}

/** The scheduler's reasons, if they can be had. The failure that they add to matters more than they do. */
async function causesOf(client: Client, id: string): Promise<string[]> {
  const explanations = await explain(client, id).catch(() => []);
  return explanations.flatMap(({ details }) => details).map((detail) => `  ${detail}`);
}
