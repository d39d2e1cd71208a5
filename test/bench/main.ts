// `npm run bench [-- NAME...]`, or `npm run bench -- soak [MINUTES]`. The method is in docs/benchmarks.md.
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
import { scale } from "./scale.ts";
import { scheduler } from "./scheduler.ts";
import { simulator } from "./simulator.ts";
import { size } from "./size.ts";
import { soak } from "./soak.ts";
import { status } from "./status.ts";

const BENCHMARKS = new Map([
  ["loss", { run: loss, takes: "240 s" }],
  ["failover", { run: failover, takes: "120 s" }],
  ["scale", { run: scale, takes: "7 min" }],
  ["group", { run: group, takes: "30 s" }],
  ["release", { run: release, takes: "90 s" }],
  ["drain", { run: drain, takes: "110 s" }],
  ["status", { run: status, takes: "10 s" }],
  ["size", { run: size, takes: "2 min" }],
  ["crm", { run: crm, takes: "90 s" }],
  ["attribute", { run: attribute, takes: "15 s" }],
  ["idle", { run: idle, takes: "200 s" }],
  ["scheduler", { run: scheduler, takes: "90 s" }],
  ["binding", { run: binding, takes: "15 s" }],
  ["simulator", { run: simulator, takes: "3 min" }],
]);

/** Each third of the soak needs a few rounds. */
const LEAST_SOAK_MINUTES = 3;

const chosen = choose(process.argv.slice(2));
console.log(
  `${availableParallelism()} × ${cpus()[0]?.model}, Node ${process.version}, load ${loadavg()[0].toFixed(1)}`,
);
console.log("Each figure is a median, with the range and the number of its samples.");
for (const { name, run, takes } of chosen) {
  console.log(`\n== ${name} (about ${takes})`);
  try {
    for (const figure of await run()) console.log(formatFigure(figure));
  } catch (error) {
    console.error(`${name} could not be measured:`, error);
    process.exitCode = 1;
  }
}

function choose(args: string[]) {
  if (args[0] === "soak") {
    const minutes = Number(args[1] ?? 30);
    if (args.length > 2 || !Number.isFinite(minutes) || minutes < LEAST_SOAK_MINUTES) {
      refuse(`The soak runs alone, and takes its length in minutes: ${LEAST_SOAK_MINUTES} or more.`);
    }
    return [{ name: "soak", run: () => soak(minutes), takes: `${minutes} min` }];
  }
  const names = [...BENCHMARKS.keys()];
  const unknown = args.find((name) => !BENCHMARKS.has(name));
  if (unknown !== undefined) {
    refuse(`There is no benchmark "${unknown}". Choose from: ${names.join(", ")}. Or give "soak [MINUTES]" alone.`);
  }
  return (args.length > 0 ? args : names).map((name) => ({ name, ...BENCHMARKS.get(name) }));
}

function refuse(message: string): never {
  console.error(message);
  process.exit(64);
}
