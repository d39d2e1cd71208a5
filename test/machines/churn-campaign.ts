// npm run churn -- [--rounds N] [--only KIND]
import { readFlags } from "../simulator/flags.ts";
import { missingNeeds } from "../support/needs.ts";
import { ChurnLab, type Kind, KINDS } from "./churn.ts";

const PROGRESS_EVERY = 10;

function refuse(message: string, code: number): never {
  console.error(message);
  process.exit(code);
}

const { rounds, only } = readFlags("churn", { rounds: 100, only: "" });
const kinds = Object.keys(KINDS).filter((kind) => only === "" || kind === only) as Kind[];
if (kinds.length === 0) refuse(`--only takes one of ${Object.keys(KINDS).join(", ")}, not "${only}".`, 64);
if (rounds < 1) refuse("--rounds takes 1 or more.", 64);
if (missingNeeds("ceph") !== "") refuse("This needs Ceph: see docs/faults.md.", 1);

const lab = new ChurnLab();
const startedAt = performance.now();
const elapsed = () => `${((performance.now() - startedAt) / 1000).toFixed(0)} s`;

async function play(kind: Kind): Promise<void> {
  try {
    await lab.play(kind, rounds, (round) => {
      if (round % PROGRESS_EVERY === 0 && round < rounds) console.log(`${kind}: ${round} rounds, ${elapsed()}`);
    });
    console.log(`${kind}: all ${rounds} rounds passed in ${elapsed()} (${KINDS[kind]})`);
  } catch (error) {
    console.log(`${kind}: FAILED. ${error.message}\n${lab.cluster.logs()}`);
    process.exitCode = 1;
  }
}

// Ceph's daemons would outlive an interrupt, which ends this process without waiting.
process.prependListener("exit", () => lab.ceph.downAtOnce());
try {
  await lab.up();
  await Promise.all(kinds.map(play));
} finally {
  await lab.down();
}
