// One round: strike a whole cluster, see what it does, mend it, and judge by the record alone.
import { setTimeout as sleep } from "node:timers/promises";
import { Random } from "../simulator/random.ts";
import { until } from "../support/until.ts";
import { type LabCluster, NODES, serviceOf } from "./cluster.ts";
import { drawFault, type Fault } from "./faults.ts";
import type { Page } from "./record.ts";

/** Longer than it takes to fence a silent node. */
const HOLD_MS = 4500;
const CHANCE_OF_PAIR = 0.25;

export interface Round {
  readonly fault: Fault;
  /** Strikes while the cluster deals with the first. The two may leave no majority, so nothing has to move. */
  readonly second?: { readonly fault: Fault; readonly afterMs: number };
}

export interface Result {
  /** From the fault until the evicted service's address answered from another node. */
  failoverMs?: number;
  acknowledged: number;
  fences: number;
  lostEdits: string[];
  breaches: string[];
  needlessRestarts: string[];
  needlessFences: string[];
  /** What the minority did, and what never came to pass. */
  otherFailures: string[];
}

export function drawRound(seed: number): Round {
  const random = new Random(seed);
  const fault = drawFault(random);
  if (!random.chance(CHANCE_OF_PAIR)) return { fault };
  return { fault, second: { fault: drawFault(random), afterMs: random.integer(0, 4000) } };
}

export function describeRound({ fault, second }: Round): string {
  const words = ({ kind, target }: Fault) => `${kind} (${target})`;
  return second ? `${words(fault)}, and ${second.afterMs} ms later ${words(second.fault)}` : words(fault);
}

export function failuresOf(result: Result): string[] {
  const { breaches, lostEdits, needlessFences, needlessRestarts, otherFailures } = result;
  const losses = lostEdits.map((edit) => `${edit} was acknowledged, and is lost`);
  return [...breaches, ...losses, ...needlessFences, ...needlessRestarts, ...otherFailures];
}

export async function playRound(cluster: LabCluster, round: Round): Promise<Result> {
  const { record } = cluster.lab;
  const page = record.turnPage(describeRound(round));
  const otherFailures: string[] = [];
  let failoverMs: number | undefined;
  let lostEdits: string[] = [];
  try {
    if (round.second) await sufferPair(cluster, round);
    else failoverMs = await suffer(cluster, round.fault, otherFailures);
    await Promise.all(faultsOf(round).map((fault) => fault.mend?.(cluster)));
    await cluster.becomeWhole();
    lostEdits = await cluster.lostEdits();
  } catch (error) {
    otherFailures.push(error.message);
  }
  return { failoverMs, lostEdits, breaches: record.breaches(), otherFailures, ...review(page, faultsOf(round)) };
}

function faultsOf({ fault, second }: Round): Fault[] {
  return second ? [fault, second.fault] : [fault];
}

async function suffer(cluster: LabCluster, fault: Fault, failures: string[]): Promise<number | undefined> {
  const { evicts, isolates } = fault;
  const struckAt = Date.now();
  const page = cluster.lab.record.turnPage("striking");
  await fault.strike(cluster);
  let failoverMs: number | undefined;
  if (cluster.homes.includes(evicts)) {
    const subject = serviceOf(evicts);
    const node = await until(`${subject} to be served by another node than ${evicts}`, () => {
      const server = cluster.servedBy(subject);
      return server !== evicts && server;
    });
    failoverMs = page.entries({ kind: "answered", node, subject })[0].at - struckAt;
  } else {
    await sleep(fault.holdMs ?? HOLD_MS);
  }
  for (const kind of isolates ? (["starting", "fencing"] as const) : []) {
    const deeds = page.entries({ kind, node: isolates });
    failures.push(...deeds.map(({ subject }) => `${isolates} was ${kind} ${subject} from a minority`));
  }
  await relent(cluster);
  return failoverMs;
}

async function sufferPair(cluster: LabCluster, { fault, second }: Round): Promise<void> {
  // One fault may keep the other from striking, or hold it up until both are over.
  const strikes = Promise.allSettled([
    fault.strike(cluster),
    sleep(second.afterMs).then(() => second.fault.strike(cluster)),
  ]);
  await sleep(second.afterMs + HOLD_MS);
  await relent(cluster);
  await strikes;
}

async function relent({ lab }: LabCluster): Promise<void> {
  lab.record.turnPage("relenting");
  lab.setFenceDevice("working");
  await Promise.all([lab.heal(), ...NODES.map((node) => lab.power("thaw", node))]);
}

/** What happened on a page that these faults do not excuse. */
export function review(page: Page, faults: readonly Fault[]) {
  const hushedTwice = NODES.filter((node) => faults.filter(({ hushes }) => hushes?.includes(node)).length > 1);
  const mayFence = [...hushedTwice, ...faults.flatMap((fault) => fault.mayFence ?? [])];
  const mayMove = [...mayFence, ...faults.flatMap((fault) => fault.mayEmpty ?? [])].map(serviceOf);
  const fences = page.entries({ kind: "fencing" });
  return {
    acknowledged: page.entries({ kind: "acknowledged" }).length,
    fences: fences.length,
    needlessFences: fences
      .filter(({ subject }) => !mayFence.includes(subject))
      .map(({ node, subject }) => `${node} fenced ${subject} needlessly`),
    needlessRestarts: page
      .entries({ kind: "starting" })
      .filter(({ subject }) => !mayMove.includes(subject))
      .map(({ node, subject }) => `${subject} was needlessly started again, on ${node}`),
  };
}
