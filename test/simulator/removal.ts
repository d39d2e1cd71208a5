// npm run simulate:rules -- [--only WORDS] [--seeds COUNT] [--no-scenarios] [--quick] [--jobs N]
// Checks the checker: takes each safety rule out in turn, and expects the simulator to notice.
import { once } from "node:events";
import { availableParallelism } from "node:os";
import { Worker } from "node:worker_threads";
import { bundleSimulator } from "./bundle.ts";
import { readFlags } from "./flags.ts";
import type { Catch } from "./hunt.ts";
import { RULES, type Rule } from "./rules.ts";

const flags = readFlags("simulate:rules", {
  only: "",
  seeds: 500,
  "no-scenarios": false,
  quick: false,
  jobs: availableParallelism(),
});

const WORKER = `
  const { parentPort, workerData: { file, seeds, scenarios, quickly } } = require("node:worker_threads");
  const { hunt, huntQuickly } = require(file);
  parentPort.postMessage(quickly ? huntQuickly(seeds, quickly) : hunt(seeds, scenarios));`;

/** In a thread of its own, which frees the bundle afterwards. */
async function huntWithout(rule: Rule | undefined): Promise<Catch | undefined> {
  const workerData = {
    file: await bundleSimulator(rule),
    seeds: flags.seeds,
    scenarios: !flags["no-scenarios"],
    quickly: flags.quick && rule?.name,
  };
  const [found] = await once(new Worker(WORKER, { eval: true, execArgv: [], workerData }), "message");
  return found;
}

const broken = flags.quick ? undefined : await huntWithout(undefined);
if (broken) {
  console.error(`The simulator fails with every rule in place, so a removal would prove nothing:\n${broken.how}`);
  process.exit(1);
}

const rules = RULES.filter(({ name }) => name.includes(flags.only));
const waiting = [...rules];
const caught = { "the checker": 0, "a scenario": 0 };
async function work(): Promise<void> {
  for (let rule = waiting.shift(); rule; rule = waiting.shift()) {
    const found = await huntWithout(rule);
    if (found && found.by !== "a crash") caught[found.by]++;
    const verdict = !found ? "MISSED" : found.by === "a crash" ? "CRASHED" : `caught by ${found.by}`;
    console.log(`${rule.name}: ${verdict}${found ? `\n    ${found.how}` : ""}`);
  }
}
await Promise.all(Array.from({ length: Math.max(1, flags.jobs) }, work));

const [byChecker, byScenario] = Object.values(caught);
console.log(
  `\n${byChecker + byScenario} of ${rules.length} removals caught: ${byChecker} by the checker, ${byScenario} by a scenario`,
);
process.exitCode = rules.length > 0 && byChecker + byScenario === rules.length ? 0 : 1;
