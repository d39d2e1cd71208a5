// A daemon lives long and mostly idles. Left to itself, V8 would keep twice the memory that it needs.
import { getHeapStatistics, setFlagsFromString } from "node:v8";
import { lower } from "../cib/inventory/lower.ts";
import { primitivesOf } from "../cib/resources.ts";
import type { Ledger } from "../cluster/ledger.ts";

const SPARING = ["--optimize-for-size", "--semi-space-growth-factor=1"];
const V8_DEFAULTS = ["--no-optimize-for-size", "--semi-space-growth-factor=2"];
/** Beyond this the cluster is large. Plans then count for more than memory, and compacting would be a long pause. */
const SMALL_HEAP_BYTES = 48e6;
/** From this many records on, one for each resource on each node, a spare heap would double the time of a plan. */
const LARGE_PLAN = 2000;
const TOLERATED_GROWTH_BYTES = 3e6;
const LOOK_MS = 3000;
/** A daemon at rest uses less of a core than this. */
const RESTING_SHARE = 0.05;
/** Compacting a small heap holds up the thread for some 50 ms. */
const LEAST_GAP_MS = 30_000;

export interface Usage {
  readonly atMs: number;
  readonly cpuMs: number;
  readonly usedBytes: number;
  readonly heldBytes: number;
}

let flagsInForce: readonly string[] | undefined;
let hasLargePlans = false;

/** For the rest of the process. What an edit or a round of monitors leaves behind is given back at the next rest. */
export function spareMemory(): void {
  let last = usage();
  let compacted: Usage | undefined;
  const look = (): void => {
    const now = usage();
    fitFlags(now);
    if (isWorthCompacting(now, last, compacted)) {
      compacted = now;
      void compactHeap().then(() => (compacted = usage()));
    }
    last = now;
  };
  fitFlags(last);
  setInterval(look, LOOK_MS).unref();
}

/** `ledger` is the controller's. It tells of large plans before the first is made, where the heap would only afterwards. */
export function expectPlansFor(ledger: Ledger | undefined): void {
  const records = ledger ? primitivesOf(lower(ledger.edition.configuration)).length * ledger.members.length : 0;
  if (records >= LARGE_PLAN === hasLargePlans) return;
  hasLargePlans = !hasLargePlans;
  fitFlags(usage());
}

export function isWorthCompacting(now: Usage, last: Usage, compacted: Usage | undefined): boolean {
  const isResting = now.cpuMs - last.cpuMs < RESTING_SHARE * (now.atMs - last.atMs);
  if (!isSmall(now) || !isResting) return false;
  if (!compacted) return true;
  return now.atMs >= compacted.atMs + LEAST_GAP_MS && now.heldBytes >= compacted.heldBytes + TOLERATED_GROWTH_BYTES;
}

/** Only the inspector can ask for a collection that shrinks the heap. A session within the process opens no port. */
export async function compactHeap(): Promise<void> {
  try {
    const { Session } = await import("node:inspector/promises");
    const session = new Session();
    session.connect();
    // The answer comes from within the session, which must outlive it.
    await session.post("HeapProfiler.collectGarbage").finally(() => setImmediate(() => session.disconnect()));
  } catch {
    // Node can be built without an inspector. The daemon is then a little larger.
  }
}

function isSmall({ usedBytes }: Usage): boolean {
  return !hasLargePlans && usedBytes < SMALL_HEAP_BYTES;
}

function usage(): Usage {
  const { user, system } = process.cpuUsage();
  const { used_heap_size: usedBytes, total_physical_size: heldBytes } = getHeapStatistics();
  return { atMs: performance.now(), cpuMs: (user + system) / 1000, usedBytes, heldBytes };
}

function fitFlags(now: Usage): void {
  const flags = isSmall(now) ? SPARING : V8_DEFAULTS;
  if (flags !== flagsInForce) for (const flag of flags) setFlagsFromString(flag);
  flagsInForce = flags;
}
