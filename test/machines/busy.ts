// Load is no fault: with every core busy and 500 monitors running, nobody may be fenced and nothing may restart.
import { readFileSync } from "node:fs";
import { availableParallelism, loadavg } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { type LabCluster, NODES } from "./cluster.ts";
import { review } from "./round.ts";

const MONITORS = 500;
const INTERVAL_S = 10;

export async function stayBusy(cluster: LabCluster, durationMs: number): Promise<boolean> {
  const { lab } = cluster;
  const page = lab.record.turnPage("getting busy");
  const ids = Array.from({ length: MONITORS }, (_, index) => `load${index}`);
  // Each is tied to a node, or the cluster would be right to move them about.
  const statements = ids.flatMap((id, index) => [
    `primitive ${id} ocf:lab:tally op monitor interval=${INTERVAL_S}s`,
    `location at-${id} ${id} 100: ${NODES[index % NODES.length]}`,
  ]);
  await cluster.load(statements.join("\n"));

  lab.write("tally", "");
  const spinners = NODES.flatMap((node) => Array<string>(availableParallelism()).fill(node));
  const spin = ["timeout", String(durationMs / 1000), "sh", "-c", "while :; do :; done"];
  await Promise.all(spinners.map((node) => lab.launch(node, spin)));
  console.log(`${MONITORS} monitors, each every ${INTERVAL_S} s, and ${spinners.length} processes that spin`);
  await sleep(durationMs);

  const tally = readFileSync(join(lab.dir, "tally"), "utf8").split("\n");
  const monitors = tally.filter((line) => line.startsWith("monitor"));
  const monitored = new Set(monitors).size;
  const { acknowledged, needlessFences, needlessRestarts } = review(page, []);
  const restarts = [...needlessRestarts, ...tally.filter((line) => line.startsWith("start"))];
  const lost = await cluster.lostEdits().catch((error) => [error.message]);
  const failures = [...lab.record.breaches(), ...needlessFences, ...restarts, ...lost];
  if (monitored < MONITORS) failures.push(`only ${monitored} resources were monitored`);

  console.log(`${durationMs / 1000} s at a load of ${loadavg()[0].toFixed(1)}: ${monitors.length} monitors ran`);
  console.log(`${acknowledged} edits acknowledged, ${lost.length} lost`);
  console.log(`${needlessFences.length} fences, ${restarts.length} restarts`);
  for (const failure of failures.slice(0, 20)) console.log(`FAILED: ${failure}`);
  return failures.length === 0;
}
