// npm run faults -- --rounds N --seed FIRST [--jobs N] [--witness]
// npm run faults -- --busy 10m
import { mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { median } from "../bench/figures.ts";
import { readFlags } from "../simulator/flags.ts";
import { missingNeeds } from "../support/needs.ts";
import { stayBusy } from "./busy.ts";
import { type ClusterOptions, type LabCluster, openCluster } from "./cluster.ts";
import { describeRound, drawRound, failuresOf, playRound, type Result } from "./round.ts";

interface Played extends Result {
  readonly kind: string;
}

const seconds = (ms: number) => `${(ms / 1000).toFixed(1)} s`;

function keepLogs(cluster: LabCluster): void {
  const dir = mkdtempSync(join(tmpdir(), "systole-faults-"));
  cluster.keepLogs(dir);
  console.log(`  The record and the logs are in ${dir}`);
}

/** Runs `use` on a new cluster, and keeps the logs unless it gives true. */
async function withCluster(options: ClusterOptions, use: (cluster: LabCluster) => Promise<boolean>): Promise<boolean> {
  const cluster = await openCluster(options);
  let passed = false;
  try {
    await cluster.form();
    return (passed = await use(cluster));
  } finally {
    if (!passed) keepLogs(cluster);
    await cluster.lab.close();
  }
}

/** Plays rounds back to back until the seeds run out, or one fails and so spoils the cluster. */
async function playOn(cluster: LabCluster, seeds: number[], played: Played[]): Promise<boolean> {
  for (let seed = seeds.shift(); seed !== undefined; seed = seeds.shift()) {
    const round = drawRound(seed);
    const result = await playRound(cluster, round);
    played.push({ ...result, kind: round.second ? "two faults" : round.fault.kind });
    const failures = failuresOf(result);
    const moved = result.failoverMs === undefined ? "" : `, moved in ${seconds(result.failoverMs)}`;
    console.log(`seed ${seed}: ${describeRound(round)}${moved}${failures.length > 0 ? ": FAILED" : ""}`);
    for (const failure of failures) console.log(`  ${failure}`);
    if (failures.length > 0) return false;
  }
  return true;
}

function printFigures(played: readonly Played[]): void {
  const row = (label: string, ...cells: (string | number)[]) =>
    console.log(label.padEnd(28) + cells.map((cell) => String(cell).padStart(10)).join(""));
  const sum = (rounds: readonly Played[], count: (round: Played) => number) =>
    rounds.reduce((total, round) => total + count(round), 0);

  row("\nFault".padEnd(29), "rounds", "failed", "fences", "failover", "worst");
  for (const kind of new Set(played.map(({ kind }) => kind).sort())) {
    const rounds = played.filter((round) => round.kind === kind);
    const times = rounds.flatMap(({ failoverMs }) => failoverMs ?? []);
    const failed = rounds.filter((round) => failuresOf(round).length > 0).length;
    const fences = sum(rounds, (round) => round.fences);
    row(
      kind,
      rounds.length,
      failed,
      fences,
      ...(times.length > 0 ? [median(times), Math.max(...times)] : []).map(seconds),
    );
  }
  console.log();
  row(
    "Edits acknowledged",
    sum(played, (round) => round.acknowledged),
  );
  const counted = {
    lostEdits: "Edits lost",
    breaches: "Two owners",
    needlessRestarts: "Needless restarts",
    needlessFences: "Needless fences",
  };
  for (const [name, label] of Object.entries(counted))
    row(
      label,
      sum(played, (round) => round[name].length),
    );
}

async function playRounds(seeds: number[], jobs: number, options: ClusterOptions): Promise<boolean> {
  const played: Played[] = [];
  const startedAt = performance.now();
  const work = async () => {
    while (seeds.length > 0) await withCluster(options, (cluster) => playOn(cluster, seeds, played));
  };
  await Promise.all(Array.from({ length: jobs }, work));
  printFigures(played);
  const failed = played.filter((round) => failuresOf(round).length > 0).length;
  console.log(`\n${played.length} rounds in ${seconds(performance.now() - startedAt)}: ${failed} failed`);
  return failed === 0;
}

function refuse(message: string, code: number): never {
  console.error(message);
  process.exit(code);
}

const { rounds, seed, jobs, witness, busy } = readFlags("faults", {
  rounds: 20,
  seed: 1,
  jobs: 1,
  witness: false,
  busy: "",
});
const [, amount, unit] = /^(\d{1,4})([sm])$/.exec(busy) ?? [];
if (busy !== "" && !amount) refuse(`--busy takes a time such as 90s or 10m, not "${busy}".`, 64);
if (rounds < 1 || jobs < 1) refuse("--rounds and --jobs take 1 or more.", 64);
const missing = missingNeeds("root", "namespaces", "resource-agents");
if (missing !== "") refuse(`The lab needs ${missing}: see docs/faults.md.`, 1);

const busyMs = Number(amount) * (unit === "m" ? 60_000 : 1000);
const seeds = Array.from({ length: rounds }, (_, index) => seed + index);
const passed = amount
  ? await withCluster({ editPauseMs: 10_000 }, (cluster) => stayBusy(cluster, busyMs))
  : await playRounds(seeds, jobs, { witness: witness ? "node3" : undefined });
process.exitCode = passed ? 0 : 1;
