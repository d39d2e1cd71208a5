// npm run simulate:rules -- [--only WORDS] [--seeds COUNT] [--no-scenarios]
// Checks the checker: takes each safety rule out in turn, and expects the simulator to notice.
import { once } from "node:events";
import { Worker } from "node:worker_threads";
import { bundleSimulator } from "./bundle.ts";
import { readFlags } from "./flags.ts";
import { RULES, type Rule } from "./rules.ts";

const flags = readFlags("simulate:rules", { only: "", seeds: 5000, "no-scenarios": false });

const WORKER = `
  const { parentPort, workerData: { file, seeds, scenarios } } = require("node:worker_threads");
  parentPort.postMessage(require(file).firstFailure(seeds, scenarios));`;

/** In a thread of its own, which frees the bundle afterwards. */
async function firstFailure(without: Rule | undefined, seeds: number): Promise<string | undefined> {
  const workerData = { file: await bundleSimulator(without), seeds, scenarios: !flags["no-scenarios"] };
  const [failure] = await once(new Worker(WORKER, { eval: true, execArgv: [], workerData }), "message");
  return failure;
}

const broken = await firstFailure(undefined, 100);
if (broken !== undefined) {
  console.error(`The simulator fails with every rule in place, so a removal would prove nothing:\n${broken}`);
  process.exit(1);
}

const rules = RULES.filter(({ name }) => name.includes(flags.only));
let missed = 0;
for (const rule of rules) {
  const failure = await firstFailure(rule, flags.seeds);
  if (failure === undefined) missed++;
  console.log(failure === undefined ? `MISSED  ${rule.name}` : `caught  ${rule.name}\n        ${failure}`);
}
console.log(`\n${rules.length - missed} of ${rules.length} removals caught`);
process.exitCode = missed > 0 || rules.length === 0 ? 1 : 0;
