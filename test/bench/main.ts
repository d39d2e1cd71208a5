// `npm run bench [-- NAME...]`. The method is in docs/benchmarks.md.
import { availableParallelism, cpus, loadavg } from "node:os";
import { attribute } from "./attribute.ts";
import { binding } from "./binding.ts";
import { crm } from "./crm.ts";
import { drain } from "./drain.ts";
import { failover } from "./failover.ts";
import { formatFigure } from "./figures.ts";
import { group } from "./group.ts";
import { idle } from "./idle.ts";
import { loss } from "./loss.ts";
import { release } from "./release.ts";
import { scheduler } from "./scheduler.ts";
import { simulator } from "./simulator.ts";
import { status } from "./status.ts";

const BENCHMARKS = new Map([
  ["loss", { run: loss, takes: "240 s" }],
  ["failover", { run: failover, takes: "120 s" }],
  ["group", { run: group, takes: "30 s" }],
  ["release", { run: release, takes: "90 s" }],
  ["drain", { run: drain, takes: "110 s" }],
  ["status", { run: status, takes: "10 s" }],
  ["crm", { run: crm, takes: "90 s" }],
  ["attribute", { run: attribute, takes: "15 s" }],
  ["idle", { run: idle, takes: "200 s" }],
  ["scheduler", { run: scheduler, takes: "90 s" }],
  ["binding", { run: binding, takes: "15 s" }],
  ["simulator", { run: simulator, takes: "3 min" }],
]);

const asked = process.argv.slice(2);
const unknown = asked.find((name) => !BENCHMARKS.has(name));
if (unknown !== undefined) {
  console.error(`There is no benchmark "${unknown}". Choose from: ${[...BENCHMARKS.keys()].join(", ")}.`);
  process.exit(64);
}

console.log(
  `${availableParallelism()} × ${cpus()[0]?.model}, Node ${process.version}, load ${loadavg()[0].toFixed(1)}`,
);
console.log("Each figure is a median, with the range and the number of its samples.");
for (const name of asked.length > 0 ? asked : BENCHMARKS.keys()) {
  const { run, takes } = BENCHMARKS.get(name);
  console.log(`\n== ${name} (about ${takes})`);
  try {
    for (const figure of await run()) console.log(formatFigure(figure));
  } catch (error) {
    console.error(`${name} could not be measured:`, error);
    process.exitCode = 1;
  }
}
