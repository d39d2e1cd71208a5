import assert from "node:assert/strict";
import { apart, claim, Depot, pod, volume } from "../scheduler/volumes/depot.ts";
import type { Figure } from "./figures.ts";

const NODES = 32;
const REPLICAS = 4;
const ROUNDS = 15;

export async function binding(): Promise<Figure[]> {
  return [
    figure("late, to local volumes, for sets with anti-affinity", true),
    figure("at once, to shared volumes, with no consumers", false),
  ];
}

function figure(how: string, isLate: boolean): Figure {
  // The first rounds only warm the compiler up.
  const rounds = Array.from({ length: ROUNDS + 3 }, () => [100, 1000].map((count) => measure(count, isLate))).slice(3);
  return {
    what: `Binding 1000 claims to 1000 volumes on ${NODES} nodes, ${how}`,
    unit: "ms",
    samples: rounds.map(([, large]) => large),
    floor: { what: "100 to 100", samples: rounds.map(([small]) => small) },
    target: { timesFloor: 15 },
  };
}

/** The whole first pass over a configuration, with nothing remembered from an earlier one. */
function measure(count: number, isLate: boolean): number {
  const numbers = Array.from({ length: count }, (_, index) => index);
  const setOf = (n: number) => Math.floor(n / REPLICAS);
  const sizeOf = (n: number) => 10 * (1 + (setOf(n) % 5));
  const replica = (n: number) => {
    const set = `set${setOf(n)}`;
    const spec = { ...apart(set), requests: { cpu: "100m" } };
    return pod(`p${n}`, `c${n}`, spec, { labels: { app: set }, owner: { set, ordinal: n % REPLICAS } });
  };
  const inventory = {
    volumes: numbers.map((n) => volume(`v${n}`, sizeOf(n), isLate ? `n${1 + (n % NODES)}` : "")),
    claims: numbers.map((n) => claim(`c${n}`, sizeOf(n))),
    ...(isLate ? { pods: numbers.map(replica) } : { classes: [] }),
  };
  const depot = new Depot(inventory, "", NODES);
  depot.configuration = structuredClone(depot.configuration);
  const beganAtMs = performance.now();
  const { bindings } = depot.plan().seating;
  const elapsedMs = performance.now() - beganAtMs;
  assert.equal(bindings.length, count, "Not every claim was bound.");
  return elapsedMs;
}
