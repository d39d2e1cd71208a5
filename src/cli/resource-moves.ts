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

interface MoveFlags {
  readonly lifetime?: string;
  readonly promoted?: boolean;
  readonly master?: boolean;
}

type MoveContext = Context<MoveFlags>;

const ROLE_OPTIONS = { "--promoted": "only the promoted role of a promotable clone", "--master": "the same" };
const MOVE_OPTIONS = {
  "--lifetime <duration>": "remove the constraint after this long, such as 30m or PT1H",
  ...ROLE_OPTIONS,
};

export function addMoveCommands(resource: Command): void {
  addCommand<MoveFlags>(resource, {
    usage: "move <id> [node] [lifetime] [force]",
    aliases: ["migrate"],
    summary: "Move a resource to a node, or away from where it runs",
    details: 'It leaves a constraint behind. With "force" it does so even for a node that is not online.',
    options: MOVE_OPTIONS,
    examples: [
      "systole resource move db node2",
      "systole resource move db node2 PT1H",
      "systole resource move pg-clone node2 --promoted",
    ],
    run: (context, words) => runMove(context, words, moveResource),
  });
  addCommand<MoveFlags>(resource, {
    usage: "ban <id> [node] [lifetime] [force]",
    summary: "Keep a resource off a node, or off the one where it runs",
    details: "It leaves a constraint behind. A resource that can run nowhere else stops.",
    options: MOVE_OPTIONS,
    examples: ["systole resource ban db node1 --lifetime 30m"],
    run: (context, words) => runMove(context, words, banResource),
  });
  addCommand<MoveFlags>(resource, {
    usage: "clear <id> [node]",
    aliases: ["unmove", "unmigrate", "unban"],
    summary: "Remove the constraints that move and ban left behind",
    options: ROLE_OPTIONS,
    examples: ["systole resource clear db"],
    async run(context, [id = "", node]) {
      const underway = await clearResource(await context.client(), id, { node, promoted: isAboutRole(context) });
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
  return { node, lifetimeMs, force: saysForce || context.options.force, promoted: isAboutRole(context) };
}

function isAboutRole({ options }: MoveContext): boolean {
  return options.promoted === true || options.master === true;
}

function describeConstraint(id: string, { constraint, effect, promoted, node, expires }: MoveUnderway): string[] {
  const subject = promoted ? `the promoted role of ${id}` : id;
  const what = effect === "prefers" ? `holds ${subject} on ${node}` : `keeps ${subject} off ${node}`;
  const until = expires === undefined ? "until it is cleared" : `until ${localTime(expires)}`;
  return [`The constraint ${constraint} ${what} ${until}.`, `To remove it: systole resource clear ${id}`];
}

/** The scheduler's reasons, if they can be had. The failure that they add to matters more than they do. */
async function causesOf(client: Client, id: string): Promise<string[]> {
  const explanations = await explain(client, id).catch(() => []);
  return explanations.flatMap(({ details }) => details).map((detail) => `  ${detail}`);
}
