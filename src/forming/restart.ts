// Replaces this node's daemon and touches no service: maintenance, stop, start, ready.
import type { Configuration } from "../cib/configuration.ts";
import { setNodeAttribute } from "../cib/edits.ts";
import { nodeSettings } from "../cib/settings.ts";
import { connect, type Client } from "../client/client.ts";
import { Deadline } from "../client/deadline.ts";
import { SystoleError } from "../client/errors.ts";
import { atRest } from "../client/goals.ts";
import { requireNode } from "../client/lookup.ts";
import type { NodeOverview, Overview } from "../cluster/overview.ts";
import { loadBallot } from "../daemon/ballot-file.ts";
import { findDaemon } from "../daemon/presence.ts";
import { messageOf } from "../system/errors.ts";
import type { Patience } from "./patience.ts";
import { openNode } from "./premises.ts";
import { startNode, stopNode, type Started } from "./running.ts";

/**
 * A node attribute, set and removed in the same edits as `maintenance`. It tells a maintenance that an interrupted
 * restart has left from one that the operator wants.
 */
const MARK = "restarting";
/** The restart's own time may have run out by then. */
const UNDO_TIMEOUT_MS = 30_000;
/** Long enough for the store to fail over, if this node held its primary. */
const REACH_TIMEOUT_MS = 15_000;
const ABSENT = ["lost", "offline"];
const REMEDY = 'Mend the cause, and "systole cluster restart" finishes the job.';

export interface RestartOptions {
  /** Goes ahead even if the others have no quorum meanwhile. */
  readonly force: boolean;
  /** It is heeded until the daemon is told to stop. From then on, the quickest way back is to finish. */
  readonly signal: AbortSignal;
}

export async function restartNode(
  dir: string,
  { force, signal }: RestartOptions,
  patience: Patience,
): Promise<Started> {
  const { name } = openNode(dir);
  loadBallot(dir); // A release that cannot read it must not stop the daemon that can.
  const client = await connect({ dir, reachTimeoutMs: REACH_TIMEOUT_MS, onProgress: patience.onProgress });
  try {
    const overview = findDaemon(dir) && (await client.freshStatus(patience.deadline));
    if (overview && !force) requireSpare(name, overview);
    if (overview) await beginMaintenance(client, requireNode(overview, name), patience.deadline, signal);
    const started = await replaceDaemon(dir, name, patience);
    const receipt = await client.edit((draft) => withoutMaintenance(draft, name), patience.deadline);
    const holds = started.overview && requireNode(started.overview, name).holds;
    return { ...started, overview: await client.waitFor(atRest(holds), receipt) };
  } finally {
    client.close();
  }
}

/** Should the node be slow to return, the others would lose quorum and stop their services. */
export function requireSpare(name: string, { nodes }: Overview): void {
  const others = nodes.filter((node) => node.name !== name && !ABSENT.includes(node.state));
  if (others.length === 0 || 2 * others.length > nodes.length) return;
  const remedy = "Bring the other members back, or add --force to rely on its return within quorum-timeout.";
  throw new SystoleError("failed", `Without ${name} the cluster has no quorum. ${remedy} Nothing was changed.`);
}

async function beginMaintenance(
  client: Client,
  { name, witness, holds }: NodeOverview,
  deadline: Deadline,
  signal: AbortSignal,
): Promise<void> {
  if (witness) return;
  try {
    await client.waitFor(atRest(holds), await client.edit((draft) => withMaintenance(draft, name), deadline), signal);
  } catch (error) {
    const outcome = await client
      .edit((draft) => withoutMaintenance(draft, name), new Deadline(UNDO_TIMEOUT_MS))
      .then(
        () => `${name} was not restarted, and is as it was.`,
        () => `${name} was not restarted, and may be left in maintenance. ${REMEDY}`,
      );
    throw withOutcome(error, outcome);
  }
}

/** If this fails, the maintenance stays: without it, the cluster would fence the node to get at its services. */
async function replaceDaemon(dir: string, name: string, patience: Patience): Promise<Started> {
  try {
    // What is left running is no cause for a warning here.
    await stopNode(dir, { ...patience, onWarning: () => undefined });
    return await startNode(dir, patience, "waits");
  } catch (error) {
    throw withOutcome(error, `The maintenance of ${name} stays, so that its services run on, unmonitored. ${REMEDY}`);
  }
}

function withOutcome(error: unknown, outcome: string): SystoleError {
  return new SystoleError(error instanceof SystoleError ? error.kind : "failed", `${messageOf(error)}\n${outcome}`);
}

function withMaintenance(configuration: Configuration, name: string): Configuration {
  if (nodeSettings(configuration, name).maintenance) return configuration;
  return setNodeAttribute(setNodeAttribute(configuration, name, "maintenance", "on"), name, MARK, "on");
}

function withoutMaintenance(configuration: Configuration, name: string): Configuration {
  if (!nodeSettings(configuration, name).attributes.has(MARK)) return configuration;
  return setNodeAttribute(setNodeAttribute(configuration, name, "maintenance", undefined), name, MARK, undefined);
}
