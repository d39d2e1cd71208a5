import assert from "node:assert/strict";
import { createRequire } from "node:module";
import { bundleSimulator, type Simulator } from "../simulator/bundle.ts";
import type { Figure } from "./figures.ts";

const SIZE = { nodes: 3, resources: 10 };
const WARM_UP_SEEDS = 100;
const SEEDS_PER_ROUND = 50;
const ROUNDS = 7;

export async function simulator(): Promise<Figure[]> {
  const { playBatch }: Simulator = createRequire(import.meta.url)(await bundleSimulator());
  const speedOf = (from: number, count: number) => {
    const beganAtMs = performance.now();
    const { virtualMs, failures } = playBatch(from, count, { size: SIZE });
    const tookMs = performance.now() - beganAtMs;
    assert.deepEqual(failures, []);
    return virtualMs / tookMs;
  };
  speedOf(1, WARM_UP_SEEDS);
  return [
    {
      what: `Virtual time over elapsed time, with ${SIZE.nodes} nodes, ${SIZE.resources} resources and faults`,
      unit: "×",
      samples: Array.from({ length: ROUNDS }, (_, i) =>
        speedOf(1 + WARM_UP_SEEDS + i * SEEDS_PER_ROUND, SEEDS_PER_ROUND),
      ),
      target: { atLeast: 1000 },
    },
  ];
}
