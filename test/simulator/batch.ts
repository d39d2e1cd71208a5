// The entry of the bundle that plays many histories. Bundled, the code runs several times faster than under tsx.
import { playHistory, type Options } from "./history.ts";

export interface Tally {
  histories: number;
  virtualMs: number;
  /** For each kind of thing: how often it happened, and in how many histories. */
  reached: Record<string, [times: number, histories: number]>;
  failures: { seed: number; message: string }[];
}

export function emptyTally(): Tally {
  return { histories: 0, virtualMs: 0, reached: {}, failures: [] };
}

export function addTo(sum: Tally, part: Tally): void {
  sum.histories += part.histories;
  sum.virtualMs += part.virtualMs;
  sum.failures.push(...part.failures);
  for (const [kind, [times, histories]] of Object.entries(part.reached)) {
    const [allTimes, allHistories] = sum.reached[kind] ?? [0, 0];
    sum.reached[kind] = [allTimes + times, allHistories + histories];
  }
}

export function playBatch(from: number, count: number, options: Options = {}): Tally {
  const tally = emptyTally();
  for (let seed = from; seed < from + count; seed++) {
    const { world, failure } = playHistory(seed, options);
    addTo(tally, {
      histories: 1,
      virtualMs: world.clock.now,
      reached: Object.fromEntries([...world.counts].map(([kind, times]) => [kind, [times, 1]])),
      failures: failure ? [{ seed, message: failure.message }] : [],
    });
  }
  return tally;
}

export { playHistory };
export { hunt, huntQuickly } from "./hunt.ts";
export { playScenario } from "./scenario.ts";
