import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { SYSTOLE, type Cluster } from "../support/cluster.ts";
import { AgentLog } from "./agent-log.ts";
import { FEW, MANY, startCrowd } from "./crowd.ts";
import type { Figure } from "./figures.ts";
import { counterIn } from "./gauges.ts";

const NODES = 3;
const WARM_UP_MS = 5000;
/** A little over one monitor interval, so that every monitor falls in it. */
const WINDOW_S = 65;
const ROUNDS = 41;

/** Two clusters side by side, which differ only in the number of their resources. */
export async function size(): Promise<Figure[]> {
  const log = new AgentLog();
  const clusters: Cluster[] = [];
  try {
    clusters.push(await startCrowd(log, NODES, MANY));
    clusters.push(await startCrowd(new AgentLog(), NODES, FEW));
    await sleep(WARM_UP_MS);
    log.clear();
    const [many, few] = await Promise.all(clusters.map(watchTraffic));
    assert.equal(new Set(log.ended("monitor").map(({ resource }) => resource)).size, MANY, "not all were monitored");
    const rounds = Array.from({ length: ROUNDS }, () => [timeStatus(clusters[0], MANY), timeStatus(clusters[1], FEW)]);

    const figure = (what: string, unit: Figure["unit"], pairs: number[][], timesFloor: number): Figure => ({
      what: `${what}, with ${MANY} resources`,
      unit,
      samples: pairs.map(([withMany]) => withMany),
      floor: { what: `with ${FEW}`, samples: pairs.map(([, withFew]) => withFew) },
      target: { timesFloor },
    });
    return [
      figure("Bytes in and out of an idle store's primary", "kB/s", [[many.bytes / 1e3, few.bytes / 1e3]], 1.2),
      figure("Commands at an idle store's primary", "/s", [[many.commands, few.commands]], 1.2),
      figure('"systole status", the whole process', "ms", rounds, 2),
    ];
  } finally {
    await Promise.all(clusters.map((cluster) => cluster.stop()));
  }
}

/** Per second, by Redis's own counters. They cover the replicas, the Sentinels, and the commands inside scripts. */
function watchTraffic(cluster: Cluster): Promise<{ bytes: number; commands: number }> {
  return cluster.store.onPrimary(async (redis) => {
    const before = await redis.info("stats");
    await sleep(WINDOW_S * 1000);
    const after = await redis.info("stats");
    const rateOf = (name: string) => (counterIn(after, name) - counterIn(before, name)) / WINDOW_S;
    return {
      bytes: rateOf("total_net_input_bytes") + rateOf("total_net_output_bytes"),
      commands: rateOf("total_commands_processed"),
    };
  });
}

function timeStatus({ env }: Cluster, resources: number): number {
  const beganAtMs = performance.now();
  const output = execFileSync(process.execPath, [SYSTOLE, "status"], { env, encoding: "utf8" });
  const tookMs = performance.now() - beganAtMs;
  assert.equal(output.match(/service\d+ .* Started /g).length, resources);
  return tookMs;
}
