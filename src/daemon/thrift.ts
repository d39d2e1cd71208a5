// A daemon lives long and mostly idles. Left to itself, V8 would keep twice the memory that it needs.
import { getHeapStatistics, setFlagsFromString } from "node:v8";
import { lower } from "../cib/inventory/lower.ts";
import { primitivesOf } from "../cib/resources.ts";
import type { Ledger } from "../cluster/ledger.ts";

const SPARING = ["--optimize-for-size", "--semi-space-growth-factor=1"];
const V8_DEFAULTS = ["--no-optimize-for-size", "--semi-space-growth-factor=2"];
/** Beyond this the cluster is large, and plans count for more than memory. */
const SMALL_HEAP_BYTES = 48e6;
/** From this many records on, one for each resource on each node, a spare heap would double the time of a plan. */
const LARGE_PLAN = 2000;
const LOOK_MS = 3000;

let flagsInForce: readonly string[] | undefined;
let hasLargePlans = false;

/** For the rest of the process. */
export function spareMemory(): void {
  fitFlags();
  setInterval(fitFlags, LOOK_MS).unref();
}

/** `ledger` is the controller's. It tells of large plans before the first is made, where the heap would only afterwards. */
export function expectPlansFor(ledger: Ledger | undefined): void {
  const records = ledger ? primitivesOf(lower(ledger.edition.configuration)).length * ledger.members.length : 0;
  if (records >= LARGE_PLAN === hasLargePlans) return;
  hasLargePlans = !hasLargePlans;
  fitFlags();
}

function fitFlags(): void {
  const isSmall = !hasLargePlans && getHeapStatistics().used_heap_size < SMALL_HEAP_BYTES;
  const flags = isSmall ? SPARING : V8_DEFAULTS;
  if (flags !== flagsInForce) for (const flag of flags) setFlagsFromString(flag);
  flagsInForce = flags;
}
