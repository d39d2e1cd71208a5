import assert from "node:assert/strict";
import { createRequire } from "node:module";
import { bundleSimulator, type Simulator } from "../simulator/bundle.ts";
import type { Options } from "../simulator/history.ts";
import type { Figure } from "./figures.ts";

const SIZE = { nodes: 3, resources: 10 };
const WARM_UP_SEEDS = 200;
const ROUNDS = 7;

export async function simulator(): Promise<Figure[]> {
  const { playBatch }: Simulator = createRequire(import.meta.url)(await bundleSimulator());
  let seed = 1;
  const speedOf = (count: number, options: Options) => {
    const beganAtMs = performance.now();
    const { virtualMs, failures } = playBatch(seed, count, { size: SIZE, ...options });
    const tookMs = performance.now() - beganAtMs;
    assert.deepEqual(failures, []);
    seed += count;
    return virtualMs / tookMs;
  };
  const figure = (what: string, seedsPerRound: number, options: Options): Figure => ({
    what: `Virtual time over elapsed time, with ${SIZE.nodes} nodes and ${SIZE.resources} resources: ${what}`,
    unit: "×",
    samples: Array.from({ length: ROUNDS }, () => speedOf(seedsPerRound, options)),
    target: { atLeast: 1000 },
  });
  speedOf(WARM_UP_SEEDS, {});
  return [
    figure("histories as seeds draw them", 50, {}),
    figure("ten minutes, with trouble every 30 s", 10, { troubledMs: 600_000, gapMs: 30_000 }),
  ];
}
