import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import type { Overview } from "../../src/cluster/overview.ts";
import type { Cluster } from "../support/cluster.ts";
import { FENCE_LOCAL } from "../support/sandbox.ts";
import { AgentLog, TIMED_AGENT } from "./agent-log.ts";
import { MANY, startCrowd } from "./crowd.ts";
import type { Figure } from "./figures.ts";
import { PHASES_MS, strike } from "./outage.ts";

const NODES = 16;
const NODE_TIMEOUT_MS = 3000;
const QUIET_MS = 3000;
const PATIENCE_MS = 60_000;
const POLL_MS = 250;

/** Every round has a full cluster, in which each node has probed everything and runs its sixteenth. */
export async function scale(): Promise<Figure[]> {
  const log = new AgentLog();
  const cluster = await startCrowd(log, NODES, MANY);
  try {
    const [samples, floors, shares]: number[][] = [[], [], []];
    for (const phaseMs of PHASES_MS) {
      const [before, primary]: [Overview, string] = [await cluster.status(), await cluster.store.primary()];
      const { name: victim, holds } = before.nodes
        .filter(({ name }) => name !== before.controller && name !== primary)
        .reduce((busiest, node) => (node.holds.length >= busiest.holds.length ? node : busiest));
      const share = holds.filter((id) => id.startsWith("service"));
      assert(share.length >= Math.floor(MANY / NODES), `${victim} runs only ${share.length} resources`);

      samples.push(await timeFailover(cluster, log, { victim, share, phaseMs }));
      await assertNothingElseHappened(cluster, log, { victim, share, before });
      floors.push(NODE_TIMEOUT_MS + (await runAgentsDirectly(cluster, log, victim, share)));
      shares.push(share.length);
      await bringBack(cluster, victim);
    }
    return [
      {
        what: `Failover of ${Math.max(...shares)} of ${MANY} resources on ${NODES} nodes, from the kill to the last start`,
        unit: "ms",
        samples,
        floor: { what: "node-timeout + fence agent + start agents", samples: floors },
        target: { timesFloor: 1.3 },
      },
    ];
  } finally {
    await cluster.stop();
  }
}

async function timeFailover(cluster: Cluster, log: AgentLog, { victim, share, phaseMs }): Promise<number> {
  await sleep(QUIET_MS);
  const pids = await cluster.processes(victim);
  log.clear();
  const struckAtMs = await strike(cluster, { victim, pids, signal: "SIGKILL", phaseMs });
  while (log.ended("start").length < share.length) {
    assert(Date.now() < struckAtMs + PATIENCE_MS, `the resources of ${victim} have not all started`);
    await sleep(POLL_MS);
  }
  await cluster.ok("wait");
  return lastStartIn(log) - struckAtMs;
}

async function assertNothingElseHappened(cluster: Cluster, log: AgentLog, { victim, share, before }): Promise<void> {
  const after: Overview = await cluster.status();
  const others = ({ nodes }: Overview) =>
    nodes.filter(({ name }) => name !== victim).map(({ name, state, timesUp }) => ({ name, state, timesUp }));
  assert.deepEqual(others(after), others(before), "another node was condemned");
  assert.equal(after.controller, before.controller);
  assert.deepEqual(log.ended("stop"), []);
  const started = log.ended("start").map(({ resource }) => resource);
  assert.deepEqual(started.toSorted(), share.toSorted());
  assert.deepEqual(await cluster.processes(victim), []);
}

/** The same fence, and then the same starts all at once, as no limit holds the cluster's back either. */
async function runAgentsDirectly(cluster: Cluster, log: AgentLog, victim: string, share: string[]): Promise<number> {
  const launch = 'for id; do OCF_RESOURCE_INSTANCE=$id "$0" start & done; wait';
  log.clear();
  const beganAtMs = Date.now();
  execFileSync(FENCE_LOCAL, { input: `dir=${cluster.dir}\nplug=${victim}\naction=reboot\n` });
  await once(spawn("sh", ["-c", launch, TIMED_AGENT, ...share], { env: log.directEnv }), "exit");
  assert.equal(log.ended("start").length, share.length);
  return lastStartIn(log) - beganAtMs;
}

/** Without stickiness, the resources spread evenly again. */
async function bringBack(cluster: Cluster, victim: string): Promise<void> {
  await cluster.ok("local", "boot", victim);
  await cluster.ok("wait");
  for (const stickiness of [0, 1]) await cluster.load(`rsc_defaults resource-stickiness=${stickiness}`);
}

function lastStartIn(log: AgentLog): number {
  return Math.max(...log.ended("start").map(({ atMs }) => atMs));
}
