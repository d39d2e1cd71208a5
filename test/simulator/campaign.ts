// npm run simulate -- --from FIRST --seeds COUNT [--jobs N] [--timeline] [--volumes] [--tools] [--favour migration|drain]
import { once } from "node:events";
import { availableParallelism } from "node:os";
import { Worker } from "node:worker_threads";
import { addTo, emptyTally, playHistory, type Tally } from "./batch.ts";
import { bundleSimulator } from "./bundle.ts";
import { readFlags } from "./flags.ts";
import { FAVOURS } from "./skews.ts";

const BATCH_SIZE = 50;
const FAILURES_TO_STOP_AT = 20;
const PROGRESS_EVERY = 5000;

const WORKER = `
  const { parentPort, workerData } = require("node:worker_threads");
  const { playBatch } = require(workerData);
  parentPort.on("message", (batch) => parentPort.postMessage(playBatch(...batch)));`;

async function playSeeds(from: number, seeds: number, jobs: number): Promise<Tally> {
  const workerData = await bundleSimulator();
  const tally = emptyTally();
  let next = from;
  const work = async () => {
    const worker = new Worker(WORKER, {
      eval: true,
      execArgv: [],
      workerData,
      resourceLimits: { maxYoungGenerationSizeMb: 96 },
    });
    while (next < from + seeds && tally.failures.length < FAILURES_TO_STOP_AT) {
      const count = Math.min(BATCH_SIZE, from + seeds - next);
      worker.postMessage([next, count, options]);
      next += count;
      addTo(tally, (await once(worker, "message"))[0]);
      if (tally.histories % PROGRESS_EVERY === 0)
        console.log(`${tally.histories} played, ${tally.failures.length} failed`);
    }
    await worker.terminate();
  };
  await Promise.all(Array.from({ length: jobs }, work));
  return tally;
}

function printTimeline(seed: number): void {
  const { world, failure } = playHistory(seed, { ...options, traced: true });
  console.log(`Seed ${seed}:\n\n${world.describe()}\n\n${failure ? failure.stack : "No violation."}\n`);
}

function printReached({ reached }: Tally): void {
  console.log(`${"Reached".padEnd(36)}${"times".padStart(12)}${"histories".padStart(12)}`);
  for (const kind of Object.keys(reached).sort()) {
    console.log(kind.padEnd(36) + reached[kind].map((count) => count.toLocaleString("en").padStart(12)).join(""));
  }
}

const { from, seeds, jobs, timeline, volumes, tools, favour } = readFlags("simulate", {
  from: 1,
  seeds: 1000,
  jobs: availableParallelism(),
  timeline: false,
  volumes: false,
  tools: false,
  favour: "",
});
if (favour && !FAVOURS.has(favour)) {
  console.error(`--favour takes ${[...FAVOURS.keys()].join(" or ")}, not "${favour}".`);
  process.exit(64);
}
const options = { volumes: volumes || undefined, tools: tools || undefined, skew: FAVOURS.get(favour) };
const drawFlags = (volumes ? " --volumes" : "") + (tools ? " --tools" : "") + (favour ? ` --favour ${favour}` : "");
const startedAt = performance.now();
const tally = await playSeeds(from, seeds, Math.max(1, jobs));
const failures = tally.failures.sort((a, b) => a.seed - b.seed);

if (timeline) for (let seed = from; seed < from + seeds; seed++) printTimeline(seed);
else if (failures.length > 0) printTimeline(failures[0].seed);
else printReached(tally);
for (const { seed, message } of failures) console.log(`seed ${seed}: ${message}`);
if (failures.length > 0)
  console.log(`Replay one with: npm run simulate -- --from ${failures[0].seed} --seeds 1${drawFlags}`);

const [hours, seconds] = [tally.virtualMs / 3_600_000, (performance.now() - startedAt) / 1000];
console.log(
  `\n${tally.histories} histories, ${hours.toFixed(1)} hours of cluster life in ${seconds.toFixed(0)} s: ${failures.length} with a violation`,
);
process.exitCode = failures.length > 0 ? 1 : 0;
