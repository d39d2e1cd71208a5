// One round of the benchmarks that lose a node: the service is put on a victim, which is struck between two heartbeats.
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { readAddress } from "../../src/store/address.ts";
import { Keys } from "../../src/store/keys.ts";
import type { Cluster } from "../support/cluster.ts";
import type { AgentLog } from "./agent-log.ts";

export const SERVICE = "service";
/** Silence is counted from the last heartbeat, so faults are spread evenly over the 250 ms between two. */
export const PHASES_MS = [25, 75, 125, 175, 225];
const QUIET_MS = 1500;
const ARRANGEMENTS = 4;
const HEARTBEAT_PATIENCE_MS = 3000;

/** What the victim holds besides the service. */
export interface Offices {
  readonly controller: boolean;
  readonly primary: boolean;
}

/** Gives a node that runs the service and holds just these offices, as seen at the last moment. */
export async function prepareVictim(cluster: Cluster, offices: Offices): Promise<string> {
  // Moving the primary by force leaves a gap in the store, in which another node may become the controller.
  for (let attempt = 0; attempt < ARRANGEMENTS; attempt++) {
    const victim = await arrange(cluster, offices);
    const [{ controller }, primary] = [await cluster.status(), await cluster.store.primary()];
    if ((controller === victim) === offices.controller && (primary === victim) === offices.primary) return victim;
  }
  assert.fail(`no node could be given just these offices: ${JSON.stringify(offices)}`);
}

async function arrange(cluster: Cluster, offices: Offices): Promise<string> {
  const { controller, nodes } = await cluster.status();
  const others = nodes.map(({ name }) => name).filter((name) => name !== controller);
  if (offices.controller) await cluster.store.movePrimary(...(offices.primary ? [controller] : others));
  const primary = await cluster.store.primary();
  const victim = offices.controller ? controller : others.find((name) => (name === primary) === offices.primary);
  if ((await cluster.locate(SERVICE)) !== victim) {
    await cluster.ok("resource", "move", SERVICE, victim);
    await cluster.ok("resource", "clear", SERVICE);
  }
  await cluster.ok("wait");
  await sleep(QUIET_MS);

  assert.equal(await cluster.locate(SERVICE), victim);
  return victim;
}

export interface Blow {
  readonly victim: string;
  readonly pids: readonly number[];
  readonly signal: "SIGKILL" | "SIGSTOP";
  readonly phaseMs: number;
}

/** From the signal until the service has started on another node. The victim has been fenced by then, and stays off. */
export async function timeOutage(cluster: Cluster, log: AgentLog, blow: Blow): Promise<number> {
  log.clear();
  const struckAtMs = await strike(cluster, blow);
  const start = await log.started(SERVICE);
  assert.notEqual(start.node, blow.victim);
  assert.deepEqual(await cluster.processes(blow.victim), []);
  await cluster.ok("wait");
  return start.atMs - struckAtMs;
}

/** Gives the time at which it sent the signal. */
export async function strike(cluster: Cluster, { victim, pids, signal, phaseMs }: Blow): Promise<number> {
  await afterHeartbeat(cluster, victim, phaseMs);
  const struckAtMs = Date.now();
  for (const pid of pids) {
    try {
      process.kill(pid, signal);
    } catch (error) {
      if (error.code !== "ESRCH") throw error;
    }
  }
  return struckAtMs;
}

/** Resolves `phaseMs` after the node's next heartbeat has reached the store. */
async function afterHeartbeat(cluster: Cluster, node: string, phaseMs: number): Promise<void> {
  const { arrivals } = new Keys(readAddress(cluster.dir).cluster);
  const arrivedAtMs = await cluster.store.onPrimary(async (redis) => {
    const lastArrival = async () => Number(await redis.hget(arrivals, node));
    const [before, deadline] = [await lastArrival(), Date.now() + HEARTBEAT_PATIENCE_MS];
    while ((await lastArrival()) === before) {
      assert(Date.now() < deadline, `${node} sends no heartbeats`);
      await sleep(2);
    }
    return lastArrival();
  });
  await sleep(Math.max(0, arrivedAtMs + phaseMs - Date.now()));
}
