import { Redis } from "ioredis";
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { readAddress } from "../../src/store/address.ts";
import { Keys } from "../../src/store/keys.ts";
import { startCluster, type Cluster } from "../support/cluster.ts";
import { FENCE_LOCAL } from "../support/sandbox.ts";
import { AgentLog, agents, TIMED_AGENT } from "./agent-log.ts";
import type { Figure } from "./figures.ts";

const NODE_TIMEOUT_MS = 3000;
/** Silence is counted from the last heartbeat, so kills are spread evenly over the 250 ms between two. */
const PHASES_MS = [25, 75, 125, 175, 225];
const QUIET_MS = 1500;

export async function failover(): Promise<Figure[]> {
  const log = new AgentLog();
  const configuration = `property node-timeout=${NODE_TIMEOUT_MS}ms\n${log.primitive("service")}`;
  const cluster = await startCluster({ agents, configuration });
  try {
    const figures: Figure[] = [];
    for (const killController of [false, true]) {
      const rounds = [];
      for (const phaseMs of PHASES_MS) rounds.push(await killOwner(cluster, log, killController, phaseMs));
      figures.push({
        what: `Failover, from the kill to the new start; the owner is ${killController ? "" : "not "}the controller`,
        unit: "ms",
        samples: rounds.map(({ tookMs }) => tookMs),
        floor: { what: "node-timeout + fence agent + start agent", samples: rounds.map(({ floorMs }) => floorMs) },
        target: { timesFloor: 1.05 },
      });
    }
    return figures;
  } finally {
    await cluster.stop();
  }
}

async function killOwner(cluster: Cluster, log: AgentLog, killController: boolean, phaseMs: number) {
  const { controller, nodes } = await cluster.status();
  const victim = killController ? controller : nodes.find(({ name }) => name !== controller).name;
  if ((await cluster.locate("service")) !== victim) {
    await cluster.ok("resource", "move", "service", victim);
    await cluster.ok("resource", "clear", "service");
  }
  await cluster.ok("wait");
  assert.equal(await cluster.locate("service"), victim);
  assert.equal((await cluster.status()).controller, controller);
  await sleep(QUIET_MS);

  log.clear();
  const pid = cluster.daemonPid(victim);
  await afterHeartbeat(cluster, victim, phaseMs);
  const killedAtMs = Date.now();
  process.kill(pid, "SIGKILL");
  const start = await log.started("service");
  assert.notEqual(start.node, victim);
  await cluster.ok("wait");

  const floorMs = NODE_TIMEOUT_MS + (await runAgentsDirectly(cluster, log, victim));
  await cluster.ok("local", "boot", victim);
  return { tookMs: start.atMs - killedAtMs, floorMs };
}

/** Resolves `phaseMs` after the node's next heartbeat has reached the store. */
async function afterHeartbeat(cluster: Cluster, node: string, phaseMs: number): Promise<void> {
  const address = readAddress(cluster.dir);
  const redis = new Redis(address.url);
  const lastArrival = async () => Number(await redis.hget(new Keys(address.cluster).arrivals, node));
  try {
    const [before, deadline] = [await lastArrival(), Date.now() + NODE_TIMEOUT_MS];
    while ((await lastArrival()) === before) {
      assert(Date.now() < deadline, `${node} sends no heartbeats`);
      await sleep(2);
    }
    await sleep(Math.max(0, (await lastArrival()) + phaseMs - Date.now()));
  } finally {
    redis.disconnect();
  }
}

/** The same two programs that the cluster ran, against the same dead node. */
async function runAgentsDirectly(cluster: Cluster, log: AgentLog, victim: string): Promise<number> {
  log.clear();
  const beganAtMs = Date.now();
  execFileSync(FENCE_LOCAL, { input: `dir=${cluster.dir}\nplug=${victim}\naction=reboot\n` });
  execFileSync(TIMED_AGENT, ["start"], { env: { ...log.directEnv, OCF_RESOURCE_INSTANCE: "service" } });
  return (await log.started("service")).atMs - beganAtMs;
}
