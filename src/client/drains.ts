// Asks for drains and follows them. The controller carries them out, so they go on when the client is gone.
import { setNodeAttribute } from "../cib/edits.ts";
import { isPending } from "../cluster/drain-progress.ts";
import type { DrainOptions, DrainOutcome, DrainOverview } from "../cluster/drains.ts";
import type { Overview } from "../cluster/overview.ts";
import type { Client, Receipt } from "./client.ts";
import { Deadline } from "./deadline.ts";
import { SystoleError } from "./errors.ts";
import { anyOverview, type Goal } from "./goals.ts";
import { requireNode } from "./lookup.ts";

/** The controller ends a drain that is out of time, and knows best why. A client waits this long for its word. */
const VERDICT_PATIENCE_MS = 20_000;

const ENDINGS: Record<DrainOutcome["type"], string> = {
  done: "is done",
  failed: "failed",
  "timed-out": "timed out",
  cancelled: "was cancelled",
};

export interface Draining {
  readonly receipt: Receipt;
  readonly drains: readonly DrainOverview[];
  /** The nodes whose drains were under way already, and so keep their own options. */
  readonly attached: readonly string[];
}

export interface Following {
  /** Told how the drains stand, at each look. */
  readonly onSight: (drains: readonly DrainOverview[]) => void;
  readonly signal?: AbortSignal;
  /** Default: as long as the drains themselves may take. */
  readonly deadline?: Deadline;
}

export function drainOf({ drains = [] }: Overview, node: string): DrainOverview | undefined {
  return drains.find((drain) => drain.node === node);
}

export function isBeingDrained(overview: Overview, node: string): boolean {
  const drain = drainOf(overview, node);
  return drain !== undefined && drain.outcome === undefined;
}

export async function beginDrains(client: Client, nodes: readonly string[], options: DrainOptions): Promise<Draining> {
  const deadline = client.deadline();
  const before = await client.freshStatus(deadline);
  const open = nodes.filter((node) => !requireNode(before, node).cordoned);
  const attached = nodes.filter((node) => isBeingDrained(before, node));
  // Asking again for one that is under way would begin another, should it end just now.
  const fresh = nodes.filter((node) => !attached.includes(node));
  if (fresh.length > 1) await cordonTogether(client, fresh, open, options);
  let receipt: Receipt | undefined;
  for (const node of fresh) receipt = await client.request({ type: "drain", node, options }, deadline);
  receipt ??= await client.request({ type: "sync" }, deadline);
  const overview = await client.waitFor(anyOverview, receipt);
  return { receipt, attached, drains: nodes.map((node) => drainOf(overview, node) ?? throwGone(node)) };
}

/** Otherwise the first drain would fill the next node, and one could begin although another must be refused. */
async function cordonTogether(
  client: Client,
  nodes: readonly string[],
  open: readonly string[],
  options: DrainOptions,
): Promise<void> {
  await setCordons(client, open, true);
  const obstacles: string[] = [];
  for (const node of nodes) obstacles.push(...(await client.planDrain(node, options)).obstacles);
  if (obstacles.length === 0) return;
  await setCordons(client, open, false);
  throw refusal(nodes, obstacles);
}

export async function setCordons(client: Client, nodes: readonly string[], on: boolean): Promise<Receipt> {
  return client.edit((configuration) =>
    nodes.reduce((draft, node) => setNodeAttribute(draft, node, "cordoned", on ? "on" : undefined), configuration),
  );
}

export function refusal(nodes: readonly string[], obstacles: readonly string[]): SystoleError {
  return new SystoleError(
    "failed",
    listed(`${nodes.join(nodes.length > 2 ? ", " : " and ")} cannot be drained. Nothing was moved.`, obstacles),
  );
}

/** Gives the drains once all are done. If one is not, it throws when all have ended. */
export async function followDrains(
  client: Client,
  { receipt, drains }: Draining,
  { onSight, signal, deadline = new Deadline(Math.max(...drains.map(longestMs))) }: Following,
): Promise<readonly DrainOverview[]> {
  const nodes = drains.map(({ node }) => node);
  let latest = drains;
  const ended: Goal = {
    what: `the drain of ${nodes.join(" and ")}`,
    judge(overview) {
      // One that has ended may be followed by another's. One that is replaced unseen has its successor's outcome.
      latest = latest.map((drain) => (drain.outcome ? drain : (drainOf(overview, drain.node) ?? gone(drain))));
      onSight(latest);
      const waitingFor = latest.filter(({ outcome }) => !outcome).map(({ node }) => `the drain of ${node}`);
      return waitingFor.length > 0 ? { type: "pending", waitingFor } : { type: "reached", overview };
    },
  };
  try {
    await client.waitFor(ended, { ...receipt, deadline }, signal);
  } catch (error) {
    throw error instanceof SystoleError ? leftGoing(error, latest) : error;
  }
  requireDone(latest);
  return latest;
}

/** Gives the nodes whose drains were under way. */
export async function cancelDrains(client: Client, nodes: readonly string[]): Promise<readonly string[]> {
  const deadline = client.deadline();
  const overview = await client.freshStatus(deadline);
  for (const node of nodes) requireNode(overview, node);
  const draining = nodes.filter((node) => isBeingDrained(overview, node));
  for (const node of draining) {
    await client.waitFor(anyOverview, await client.request({ type: "cancel-drain", node }, deadline));
  }
  return draining;
}

function describeEnding(node: string, { type }: DrainOutcome): string {
  return `The drain of ${node} ${ENDINGS[type]}.`;
}

/** With force, the timeout is where the last stops begin. */
function longestMs({ options }: DrainOverview): number {
  const { timeoutMs, force, detachTimeoutMs, reattachTimeoutMs } = options;
  return timeoutMs + (force ? timeoutMs + detachTimeoutMs + reattachTimeoutMs : 0) + VERDICT_PATIENCE_MS;
}

function requireDone(drains: readonly DrainOverview[]): void {
  const undone = drains.flatMap(({ node, outcome }) => (outcome && outcome.type !== "done" ? [{ node, outcome }] : []));
  if (undone.length === 0) return;
  const accounts = undone.map(({ node, outcome }) => listed(describeEnding(node, outcome), outcome.reasons));
  const nodes = undone.map(({ node }) => node).join(" ");
  const remedy = `The cordon stays. Drain again, or lift it with "systole node uncordon ${nodes}".`;
  const kind = undone.every(({ outcome }) => outcome.type === "timed-out") ? "timeout" : "failed";
  throw new SystoleError(kind, [...accounts, remedy].join("\n"));
}

function leftGoing({ kind, message }: SystoleError, drains: readonly DrainOverview[]): SystoleError {
  const going = drains.filter(({ outcome }) => !outcome);
  const pending = going
    .flatMap(({ departures }) => departures.filter(isPending))
    .map(({ resource, step, why }) => `${resource} is ${step.replace("-", " ")}${why ? ` (${why})` : ""}.`);
  const command = `systole node drain ${going.map(({ node }) => node).join(" ")}`;
  const remedy = `The drain goes on. Run "${command}" to follow it again, or add --cancel to end it.`;
  return new SystoleError(kind, `${listed(message, pending)}\n${remedy}`);
}

function gone(drain: DrainOverview): DrainOverview {
  return { ...drain, outcome: { type: "failed", reasons: [`${drain.node} is no member any more.`] } };
}

function throwGone(node: string): never {
  throw new SystoleError("failed", `The cluster has no drain of ${node} on record. See "systole history ${node}".`);
}

function listed(heading: string, items: readonly string[]): string {
  return [heading, ...[...new Set(items)].map((item) => `  ${item}`)].join("\n");
}
