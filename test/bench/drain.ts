import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { volumePartId } from "../../src/cib/inventory/names.ts";
import { type Cluster, startCluster } from "../support/cluster.ts";
import { tempDir } from "../support/temp.ts";
import { AgentLog, TIMED_AGENT } from "./agent-log.ts";
import type { Figure } from "./figures.ts";

const CONSUMERS = Array.from({ length: 20 }, (_, i) => `db${i + 1}`);
const DELAY_S = "0.1";
const ROUNDS = 5;
const QUIET_MS = 300;
const PV_AGENT = join(import.meta.dirname, "../../agents/pv");

const lockOf = (consumer: string) => volumePartId(consumer, "lock");

/** Its arguments are consumers, each followed by its lock. */
const SHELL_LOOP = `
  run() { OCF_RESOURCE_INSTANCE=$2 "$0" "$1"; }
  while (($#)); do run stop "$1"; run stop "$2"; run start "$2"; run start "$1"; shift 2; done`;

export async function drain(): Promise<Figure[]> {
  const log = new AgentLog();
  const disks = tempDir();
  const configuration = CONSUMERS.flatMap((id) => [
    `volume ${id} shared=${join(disks, id)} size=1Gi`,
    `claim ${id} size=1Gi volume=${id}`,
    `${log.primitive(id, `delay=${DELAY_S}`)} meta claims=${id} resource-stickiness=100`,
    `location ${id}-not-third ${id} -inf: node3`,
  ]).join("\n");
  const cluster = await startCluster({ env: { SYSTOLE_AGENT_PATH: installAgents(log) }, configuration });
  try {
    await cluster.ok("node", "drain", "node2");
    const [samples, loops]: number[][] = [[], []];
    for (let round = 0; round < ROUNDS; round++) {
      const [from, to] = round % 2 === 0 ? ["node1", "node2"] : ["node2", "node1"];
      await cluster.ok("node", "uncordon", to);
      await cluster.ok("wait");
      await sleep(QUIET_MS);
      loops.push(await timeMoves(log, () => moveInShellLoop(log)));
      samples.push(await timeMoves(log, () => cluster.ok("node", "drain", from)));
      await assertAllOn(cluster, to);
    }
    return [
      {
        what: `Draining ${CONSUMERS.length} resources with volumes, one at a time, at 100 ms an action`,
        unit: "ms",
        samples,
        floor: { what: "the same agents in a shell loop", samples: loops },
        target: { timesFloor: 1.3 },
      },
    ];
  } finally {
    await cluster.stop();
  }
}

/** The timed agent also stands in for `ocf:systole:pv`, so that a lock takes as long as its consumer. */
function installAgents({ directEnv }: AgentLog): string {
  const path = tempDir();
  for (const provider of ["test", "systole"]) mkdirSync(join(path, provider));
  symlinkSync(TIMED_AGENT, join(path, "test", "timed"));
  const lock = `#!/bin/bash
    [[ $1 != meta-data ]] || exec "${PV_AGENT}" meta-data
    OCF_RESKEY_log="${directEnv.OCF_RESKEY_log}" OCF_RESKEY_delay=${DELAY_S}
    source "${TIMED_AGENT}"`;
  writeFileSync(join(path, "systole", "pv"), lock, { mode: 0o755 });
  return path;
}

/** Fails unless the agents' own notes show whole moves, one after the other. */
async function timeMoves(log: AgentLog, move: () => unknown): Promise<number> {
  log.clear();
  const beganAtMs = performance.now();
  await move();
  const elapsedMs = performance.now() - beganAtMs;
  const steps = ["stop", "start"]
    .flatMap((action) => log.ended(action).map((ending) => ({ ...ending, action })))
    .sort((a, b) => a.atMs - b.atMs);
  const order = steps.flatMap(({ action, resource }) =>
    action === "stop" && CONSUMERS.includes(resource) ? resource : [],
  );
  assert.deepEqual(order.toSorted(), CONSUMERS.toSorted());
  assert.deepEqual(
    steps.map(({ action, resource }) => `${action} ${resource}`),
    order.flatMap((id) => [`stop ${id}`, `stop ${lockOf(id)}`, `start ${lockOf(id)}`, `start ${id}`]),
  );
  return elapsedMs;
}

function moveInShellLoop(log: AgentLog): void {
  const env = { ...log.directEnv, OCF_RESKEY_delay: DELAY_S };
  execFileSync("bash", ["-c", SHELL_LOOP, TIMED_AGENT, ...CONSUMERS.flatMap((id) => [id, lockOf(id)])], { env });
}

async function assertAllOn(cluster: Cluster, node: string): Promise<void> {
  const { resources } = await cluster.status();
  const hosts = resources.flatMap(({ id, instances }) => (CONSUMERS.includes(id) ? instances : []));
  assert.deepEqual(
    hosts.map((instance) => instance.node),
    CONSUMERS.map(() => node),
  );
}
