import assert from "node:assert/strict";
import { removeObjects } from "../../src/cib/edits.ts";
import type { Client } from "../../src/client/client.ts";
import { settled } from "../../src/client/goals.ts";
import { loadSources } from "../../src/client/load.ts";
import { recheck } from "../../src/client/resources.ts";
import { startCluster, type Cluster } from "../support/cluster.ts";
import { until } from "../support/until.ts";
import type { Figure } from "./figures.ts";
import { gaugesOf, type Gauge } from "./gauges.ts";

const SURVIVORS = ["node1", "node2", "node3"];
const VICTIMS = ["node4", "node5"];
/** Long enough for a machine that is busy with other work for part of the time. */
const NODE_TIMEOUT_S = 10;
const BATCH = 10;
const BATCHES_ALIVE = 5;
const BATCHES_PER_ROUND = 8;
/** The last third of the run may exceed the middle third by this much. */
const LEVEL = 1.05;

interface Reading {
  readonly minute: number;
  readonly values: readonly number[];
}

export async function soak(minutes: number): Promise<Figure[]> {
  const configuration = `property node-timeout=${NODE_TIMEOUT_S}s`;
  const cluster = await startCluster({ nodes: SURVIVORS.length + VICTIMS.length, configuration });
  const end = new AbortController();
  try {
    const client = await cluster.client();
    const pids = SURVIVORS.map(cluster.daemonPid);
    const gauges = gaugesOf(cluster, SURVIVORS, end.signal);
    const readings: Reading[] = [];
    for (const [i, { what, unit }] of gauges.entries()) console.log(`  ${columnOf(i)}: ${what}, in ${unit}`);
    printRow(["minute", ...gauges.map((_, i) => columnOf(i))]);

    const beganAtMs = performance.now();
    for (let round = 0, minute = 0; minute < minutes; round++) {
      for (let i = 0; i < BATCHES_PER_ROUND; i++) await replaceBatch(client, round * BATCHES_PER_ROUND + i);
      await failAndCleanUp(client);
      await failOver(cluster, client, VICTIMS[round % VICTIMS.length]);
      assert.deepEqual(SURVIVORS.map(cluster.daemonPid), pids, "a daemon that was to live throughout has ended");

      minute = (performance.now() - beganAtMs) / 60_000;
      const values = await Promise.all(gauges.map(({ read }) => read()));
      readings.push({ minute, values });
      printRow([minute.toFixed(1), ...values.map((value, i) => value.toFixed(gauges[i].unit === "MB" ? 2 : 0))]);
    }
    console.log(`  ${readings.length} failovers, and ${(await client.status()).version} versions of the configuration`);
    return gauges.map((gauge, column) => figureOf(gauge, column, readings, minutes));
  } finally {
    end.abort();
    await cluster.stop();
  }
}

/** Adds a batch of resources under new names, and deletes the oldest. */
async function replaceBatch(client: Client, batch: number): Promise<void> {
  const idsOf = (number: number) => Array.from({ length: BATCH }, (_, i) => `service${number * BATCH + i}`);
  const text = idsOf(batch)
    .map((id) => `primitive ${id} ocf:systole:dummy op monitor interval=10s`)
    .join("\n");
  await client.waitFor(settled, (await loadSources(client, "update", [{ name: "a batch", text }])).receipt);
  if (batch < BATCHES_ALIVE) return;
  const oldest = idsOf(batch - BATCHES_ALIVE);
  await client.waitFor(settled, await client.edit((current) => removeObjects(current, oldest).configuration));
}

async function failAndCleanUp(client: Client): Promise<void> {
  const { id, instances } = (await client.status()).resources.findLast(({ id }) => id.startsWith("service"));
  const failure = await client.request({ type: "fail", resources: [id], node: instances[0].node });
  const { resources } = await client.waitFor(settled, failure);
  assert.equal(resources.find((resource) => resource.id === id).failures.length, 1);
  await client.waitFor(settled, await recheck(client, "cleanup", { id }));
}

async function failOver(cluster: Cluster, client: Client, victim: string): Promise<void> {
  const nodeIn = async () => (await client.status()).nodes.find(({ name }) => name === victim);
  const settle = async () => client.waitFor(settled, await client.request({ type: "sync" }));
  assert((await nodeIn()).holds.length > 0, `${victim} runs nothing`);
  await cluster.ok("local", "kill", victim);
  await until(`${victim} to be fenced`, async () => (await nodeIn()).state === "offline", 10_000 * NODE_TIMEOUT_S);
  const { resources } = await settle();
  assert(resources.every(({ instances }) => instances.length === 1));
  await cluster.ok("local", "boot", victim);
  await settle();
}

function figureOf({ what, unit, judged }: Gauge, column: number, readings: Reading[], minutes: number): Figure {
  const third = (number: number): number[] => {
    const within = readings.filter(({ minute }) => Math.min(3, Math.ceil((3 * minute) / minutes)) === number);
    const values = within.map(({ values }) => values[column]);
    return judged === "by its peak" ? [Math.max(...values)] : values;
  };
  const figure = { what: `${what}, in the last third`, unit, samples: third(3) };
  const floor = { what: "in the middle third", samples: third(2) };
  return { ...figure, floor, target: typeof judged === "object" ? judged : { timesFloor: LEVEL } };
}

function columnOf(index: number): string {
  return String.fromCharCode("A".charCodeAt(0) + index);
}

function printRow(cells: readonly string[]): void {
  console.log(cells.map((cell) => cell.padStart(8)).join(""));
}
