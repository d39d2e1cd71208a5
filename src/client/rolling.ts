// Rolling maintenance: one node after another is drained, worked on, and seen healthy again.
import { setTimeout as sleep } from "node:timers/promises";
import type { NodeOverview, Overview, ResourceOverview } from "../cluster/overview.ts";
import type { Client } from "./client.ts";
import { Deadline } from "./deadline.ts";
import { drainOf, setCordons } from "./drains.ts";
import { SystoleError } from "./errors.ts";
import { anyOverview, describeFailure, settled, type Goal } from "./goals.ts";
import { requireNode } from "./lookup.ts";

const STORE_REREAD_MS = 200;

export type Stage = "working" | "returning" | "healthy";

export interface Round {
  /** For each wait: the node's return, its resources' health, the store's copies. */
  readonly timeoutMs: number;
  /** The work restarts the node, perhaps only after it has ended, so a node that is merely online is not yet back. */
  readonly reboots: boolean;
  readonly drain: (node: string) => Promise<void>;
  readonly work: (node: string) => Promise<void>;
  readonly onStage: (node: string, stage: Stage) => void;
  readonly signal: AbortSignal;
}

/** Without names, every member. The controller goes last, so that the cluster elects only once. */
export function chooseTurns(overview: Overview, names: readonly string[]): readonly string[] {
  const members = overview.nodes.map(({ name }) => name);
  const isController = (name: string): number => Number(name === overview.controller);
  const turns = names.length > 0 ? names : members.toSorted((one, other) => isController(one) - isController(other));
  for (const name of turns) {
    const node = requireNode(overview, name);
    if (isUp(node)) continue;
    throw new SystoleError("failed", `${name} is ${node.state}. Bring it back, or name the other nodes.`);
  }
  for (const name of turns) requireSpare(overview, name, []);
  return turns;
}

/** Stops at the first failure. A node whose drain has begun then stays cordoned. */
export async function roll(client: Client, turns: readonly string[], round: Round): Promise<void> {
  for (const [index, node] of turns.entries()) {
    try {
      await takeTurn(client, node, turns.slice(0, index), round);
    } catch (error) {
      if (!(error instanceof SystoleError)) throw error;
      const done = index > 0 ? ` Done: ${turns.slice(0, index).join(", ")}.` : "";
      const remedy = `Mend the cause, uncordon ${node} if it is cordoned, and go on by naming: ${turns.slice(index).join(" ")}`;
      throw new SystoleError(error.kind, `${error.message}\nThe round stopped at ${node}.${done} ${remedy}`);
    }
  }
}

async function takeTurn(client: Client, name: string, finished: readonly string[], round: Round): Promise<void> {
  const { timeoutMs, signal, onStage } = round;
  const receipt = await client.request({ type: "sync" });
  const wait = async (goal: Goal, after = receipt): Promise<Overview> =>
    client.waitFor(goal, { ...after, deadline: new Deadline(timeoutMs) }, signal);

  const before = await wait(settled);
  const { witness, cordoned } = requireNode(before, name);
  requireSpare(before, name, finished);
  if (!witness) await round.drain(name);

  // A drain takes its time, and another node may have gone meanwhile.
  const emptied = await awaitCopies(client, new Deadline(timeoutMs), signal);
  requireSpare(emptied, name, finished);
  onStage(name, "working");
  await round.work(name);

  onStage(name, "returning");
  // The work may have taken the controller or the store's primary away. A wait sits that out, and a request would not.
  await wait(anyOverview);
  await wait(back(requireNode(emptied, name), round.reboots), await client.request({ type: "sync" }));
  await wait(asHealthyAs(before), await setCordons(client, witness || cordoned ? [] : [name], false));
  onStage(name, "healthy");
}

/**
 * The others must be a majority of the members, and of the store's copies. One that is drained and still cordoned may
 * be switched off at any moment, by another round for one, so it does not count unless this round has finished it.
 */
function requireSpare(overview: Overview, name: string, finished: readonly string[]): void {
  const isDrained = (node: NodeOverview): boolean =>
    node.cordoned === true && !finished.includes(node.name) && drainOf(overview, node.name) !== undefined;
  const groups = [
    { voters: overview.nodes, loss: "the cluster has no quorum" },
    { voters: overview.nodes.filter(({ keepsStore }) => keepsStore), loss: "the store has no majority" },
  ];
  for (const { voters, loss } of groups) {
    const others = voters.filter((node) => node.name !== name);
    const missing = others.filter((node) => !isUp(node) || isDrained(node));
    if (others.length === voters.length || 2 * (others.length - missing.length) > voters.length) continue;
    const remedies = missing.map((node) => `${isUp(node) ? "uncordon the drained" : "bring back"} ${node.name}`);
    const remedy =
      missing.length > 0 ? `First ${remedies.join(" or ")}.` : "That takes three members; one may be a witness.";
    throw new SystoleError("failed", `Without ${name} ${loss}. ${remedy}`);
  }
}

/** A copy that has just come back cannot take over from the primary until it has caught up. */
async function awaitCopies(client: Client, deadline: Deadline, signal: AbortSignal): Promise<Overview> {
  for (;;) {
    const overview = await client.freshStatus();
    if (signal.aborted) throw new SystoleError("failed", "Interrupted.");
    const keepers = overview.nodes.filter((node) => node.keepsStore && isUp(node)).length;
    if (keepers <= 1 || ((await client.storeStatus(overview))?.followers ?? 0) >= keepers - 1) return overview;
    if (deadline.passed) {
      throw new SystoleError("timeout", `${deadline.timedOut} waiting for the store's copies to follow its primary.`);
    }
    await sleep(STORE_REREAD_MS);
  }
}

function back({ name, timesUp }: NodeOverview, reboots: boolean): Goal {
  return {
    what: `${name} to come back`,
    judge(overview) {
      const node = overview.nodes.find((candidate) => candidate.name === name);
      if (node === undefined) return { type: "unreachable", why: `${name} is no member any more.` };
      if (!isUp(node)) return { type: "pending", waitingFor: [`${name}, which is ${node.state}`] };
      if (reboots && node.timesUp === timesUp) return { type: "pending", waitingFor: [`${name} to restart`] };
      return overview.settled ? { type: "reached", overview } : { type: "pending", waitingFor: overview.waitingFor };
    },
  };
}

/** Once the cluster has settled, every resource has as many healthy and as many promoted instances as it had. */
function asHealthyAs(before: Overview): Goal {
  const earlier = new Map(before.resources.map((resource) => [resource.id, resource]));
  return {
    what: "the resources to be healthy again",
    judge(overview) {
      const verdict = settled.judge(overview);
      if (verdict.type !== "reached") return verdict;
      const lines = overview.resources.flatMap((resource) => describeDecline(earlier.get(resource.id), resource));
      return lines.length === 0 ? verdict : { type: "unreachable", why: lines.join("\n") };
    },
  };
}

function describeDecline(before: ResourceOverview | undefined, now: ResourceOverview): string[] {
  if (before === undefined || now.removed) return [];
  const count = ({ instances }: ResourceOverview, kind: string): number =>
    instances.filter(({ failed, lost, role }) => !failed && !lost && (kind === "healthy" || role === "Promoted"))
      .length;
  const kind = ["healthy", "promoted"].find((one) => count(now, one) < count(before, one));
  if (kind === undefined) return [];
  const counts = `${now.id} has ${count(now, kind)} of the ${count(before, kind)} ${kind} instances that it had`;
  return [
    now.reason === undefined ? `${counts}.` : `${counts}: ${now.reason}.`,
    ...now.failures.map((failure) => `  ${describeFailure(failure)}`),
  ];
}

function isUp({ state, condemned }: NodeOverview): boolean {
  return !condemned && state !== "lost" && state !== "offline" && state !== "pending";
}
