// Replays the operations that a node has on record for one resource, to learn what state they left it in.
import { OCF } from "../../cib/ocf.ts";
import type { Ending, Failure, InstanceStatus, LaneAction } from "../../cib/status.ts";
import { SECOND_MS } from "../../cib/values.ts";
import type { Tag } from "./status-scanner.ts";

/** One `lrm_rsc_op`. */
interface Entry {
  readonly action: string;
  readonly intervalMs: number;
  readonly call: number;
  readonly ending: Ending | "pending" | "cancelled";
  readonly rc: number;
  /** `action:transition:expected-rc:controller`. */
  readonly key: string;
  readonly at: number;
  readonly exitReason: string | undefined;
  readonly migration: InstanceStatus["migration"];
}

export type Outcome = Pick<InstanceStatus, "role" | "failed" | "failures" | "pending" | "migration">;

export const ENTRY_ATTRIBUTES = [
  ...["operation", "interval", "call-id", "op-status", "rc-code", "transition-key", "last-rc-change"],
  ...["exit-reason", "migrate_source", "migrate_target"],
];

const ENDINGS = new Map<string | undefined, Entry["ending"]>([
  ["-1", "pending"],
  ["1", "cancelled"],
  ["2", "timeout"],
  ["5", "missing"],
  ["7", "missing"],
]);

/** "Degraded, but working" counts as working. */
const HEALTHY = new Map([
  [190, OCF.success],
  [191, OCF.promoted],
]);
/** Invalid parameters, not installed: a probe that says so has found nothing running. */
const CANNOT_RUN = new Set([2, OCF.notInstalled]);

const ROLE_FOUND = new Map<number, Outcome["role"]>([
  [OCF.success, "Started"],
  [OCF.notRunning, "Stopped"],
  [OCF.promoted, "Promoted"],
]);

const ROLE_AFTER = new Map<string, Outcome["role"]>([
  ["start", "Started"],
  ["stop", "Stopped"],
  ["promote", "Promoted"],
  ["demote", "Started"],
  ["migrate_to", "Started"],
  ["migrate_from", "Started"],
]);

const AWAITED: readonly LaneAction[] = ["start", "stop", "promote", "demote", "migrate_to", "migrate_from", "reload"];

const UNKNOWN: Outcome = { role: "Unknown", failures: [], pending: [] };
export const STOPPED: Outcome = { ...UNKNOWN, role: "Stopped" };

function readEntry(tag: Tag): Entry {
  const source = tag.get("migrate_source");
  const target = tag.get("migrate_target");
  const rc = wholeNumber(tag.get("rc-code"));
  return {
    action: tag.get("operation") ?? "",
    intervalMs: wholeNumber(tag.get("interval")),
    call: wholeNumber(tag.get("call-id")),
    ending: ENDINGS.get(tag.get("op-status")) ?? "exited",
    rc: HEALTHY.get(rc) ?? rc,
    key: tag.get("transition-key") ?? "",
    at: wholeNumber(tag.get("last-rc-change")) * SECOND_MS,
    exitReason: tag.get("exit-reason"),
    migration: source && target ? { source, target } : undefined,
  };
}

export function wholeNumber(text: string | undefined): number {
  return Number.parseInt(text ?? "", 10) || 0;
}

/** Nearly every history of a large cluster is one probe that found nothing, which needs no replay. */
export function isBareProbe(operations: readonly Tag[]): boolean {
  const only = operations[0];
  return (
    operations.length === 1 &&
    only?.get("rc-code") === "7" &&
    only.get("op-status") === "0" &&
    only.get("interval") === "0" &&
    only.get("operation") === "monitor"
  );
}

/** An undated operation counts as later than any other. */
export function latestOf(operations: readonly Tag[]): number {
  return operations.reduce((latest, tag) => Math.max(latest, readEntry(tag).at || Infinity), 0);
}

/** Its failures all have a count of 0: counts are kept apart from the history. */
export function replay(operations: readonly Tag[], hasExpired: (failure: Failure) => boolean): Outcome {
  const entries = operations.map(readEntry);
  const ended = entries.filter(({ ending }) => ending !== "pending" && ending !== "cancelled").sort(byAge);
  let outcome = UNKNOWN;
  for (const entry of ended) {
    if (entry.action === "notify") continue;
    const failure = failureOf(entry);
    if (!failure) outcome = afterSuccess(outcome, entry);
    else if (!hasExpired(failure)) outcome = afterFailure(outcome, entry, failure);
  }
  for (const entry of entries) {
    if (entry.ending === "pending" && !ended.some((other) => overtakes(other, entry)))
      outcome = awaiting(outcome, entry);
  }
  return outcome;
}

/** A recurring monitor keeps its call id, so its success and its failure are told apart by their times. */
function byAge(one: Entry, other: Entry): number {
  return one.call - other.call || one.at - other.at || Number(!!failureOf(one)) - Number(!!failureOf(other));
}

/** What is pending mostly has no call id yet. Then only a later transition of the same controller shows that it is stale. */
function overtakes(ended: Entry, pending: Entry): boolean {
  if (pending.call >= 0) return ended.call >= pending.call;
  const [, endedIn, , endedBy] = ended.key.split(":");
  const [, askedIn, , askedBy] = pending.key.split(":");
  return endedBy === askedBy && wholeNumber(endedIn) > wholeNumber(askedIn);
}

function isProbe({ action, intervalMs }: Pick<Entry, "action" | "intervalMs">): boolean {
  return action === "monitor" && intervalMs === 0;
}

function failureOf(entry: Entry): Failure | undefined {
  const { action, intervalMs, ending, rc, key, at, exitReason } = entry;
  if (ending === "pending" || ending === "cancelled") return undefined;
  const asExpected = isProbe(entry) ? ROLE_FOUND.has(rc) : rc === wholeNumber(key.split(":")[2]);
  if (ending === "exited" && asExpected) return undefined;
  const code = ending === "exited" ? rc : ending === "missing" ? OCF.notInstalled : 1;
  return { action, intervalMs, ending, rc: code, count: 0, at, ...(exitReason && { exitReason }) };
}

function afterSuccess(before: Outcome, entry: Entry): Outcome {
  const { action } = entry;
  const role = action === "monitor" ? roleSeen(before, entry) : ROLE_AFTER.get(action);
  if (!role) return before;
  const isMigration = action === "migrate_to" || action === "migrate_from";
  const endsMigration = action === "start" || role === "Stopped";
  return {
    ...before,
    role,
    failed: before.failed && !recovers(entry, before.failed) ? before.failed : undefined,
    migration: isMigration ? entry.migration : endsMigration ? undefined : before.migration,
  };
}

/** A recurring monitor outlives a promotion on the record, so only a probe shows that an instance is not promoted. */
function roleSeen({ role }: Outcome, entry: Entry): Outcome["role"] | undefined {
  return entry.rc === OCF.success && role === "Promoted" && !isProbe(entry) ? role : ROLE_FOUND.get(entry.rc);
}

function recovers(entry: Entry, failed: Failure): boolean {
  if (entry.action === "monitor") return entry.rc === OCF.notRunning || isSameOperation(entry, failed);
  return entry.action !== "demote";
}

export function isSameOperation(one: Pick<Failure, "action" | "intervalMs">, other: typeof one): boolean {
  return one.action === other.action && one.intervalMs === other.intervalMs;
}

function afterFailure(before: Outcome, entry: Entry, failure: Failure): Outcome {
  const failures = [...before.failures.filter((other) => !isSameOperation(other, failure)), failure];
  if (isProbe(failure) && CANNOT_RUN.has(failure.rc)) return { ...STOPPED, failures };
  const mayBePromoted =
    before.role === "Promoted" ||
    ["promote", "demote"].includes(failure.action) ||
    failure.rc === OCF.promoted ||
    failure.rc === OCF.failedPromoted;
  const migration = failure.action.startsWith("migrate_") ? entry.migration : before.migration;
  return { ...before, role: mayBePromoted ? "Promoted" : "Started", failed: failure, failures, migration };
}

function awaiting(before: Outcome, entry: Entry): Outcome {
  const action = isProbe(entry) ? "probe" : AWAITED.find((name) => name === entry.action);
  if (!action || before.pending.includes(action)) return before;
  const migration = action.startsWith("migrate_") ? entry.migration : before.migration;
  return { ...before, pending: [...before.pending, action], migration };
}
