// The flags of `node drain`.
import { quote } from "../cib/problem.ts";
import { formatDuration, parseDurationMs } from "../cib/values.ts";
import { SystoleError } from "../client/errors.ts";
import { DEFAULT_DRAIN_OPTIONS as DEFAULTS, type DrainOptions } from "../cluster/drains.ts";
import { readDurationMs } from "./command.ts";
import type { GlobalOptions } from "./context.ts";

export const DEFAULT_EXEC_TIMEOUT_MS = 3_600_000;
const MAX_COUNT = 1000;

export interface DrainFlags {
  readonly gracePeriod?: string;
  readonly detachTimeout?: string;
  readonly reattachTimeout?: string;
  readonly retries?: string;
  readonly volumesAtOnce?: string;
  readonly ignoreEverywhere?: boolean;
  readonly ignoreDaemonsets?: boolean;
  readonly leaveUnmanaged?: boolean;
  readonly leavePinned?: boolean;
  readonly cancel?: boolean;
  readonly each?: boolean;
  readonly exec?: string;
  readonly execTimeout?: string;
  readonly reboots?: boolean;
}

export const DRAIN_FLAGS = {
  "--grace-period <duration>": "how long a pod may take to stop (default, or -1: its own)",
  "--detach-timeout <duration>": `from a stop until its volumes are released (default: ${formatDuration(DEFAULTS.detachTimeoutMs)})`,
  "--reattach-timeout <duration>": `from then until it is healthy elsewhere (default: ${formatDuration(DEFAULTS.reattachTimeoutMs)})`,
  "--retries <count>": `how often a failed eviction is tried again (default: ${DEFAULTS.retries})`,
  "--volumes-at-once <count>": `how many resources with volumes leave side by side (default: ${DEFAULTS.volumesAtOnce})`,
  "--ignore-everywhere": "leave the clones that run on every node",
  "--ignore-daemonsets": "the same as --ignore-everywhere",
  "--delete-emptydir-data": "changes nothing: an emptyDir never outlasts its pod's stop",
  "--leave-unmanaged": "go ahead although unmanaged resources stay behind",
  "--leave-pinned": "go ahead although what has nowhere to go stays behind",
  "--cancel": "end the drain; the node stays cordoned",
  "--each": "one node after another (default: all), with --exec",
  "--exec <command>": "a shell command to run while a node is empty; it finds the node in $SYSTOLE_NODE",
  "--exec-timeout <duration>": `how long that command may take (default: ${formatDuration(DEFAULT_EXEC_TIMEOUT_MS)})`,
  "--reboots": "the command restarts the node, perhaps after it has ended: wait for that",
};

export function readDrainOptions(flags: DrainFlags & GlobalOptions): DrainOptions {
  requireCoherent(flags);
  const duration = (flag: string, text: string | undefined): number | undefined =>
    text === undefined ? undefined : readDurationMs(flag, text);
  return {
    timeoutMs: flags.timeout ?? DEFAULTS.timeoutMs,
    graceMs: readGraceMs(flags.gracePeriod),
    detachTimeoutMs: duration("--detach-timeout", flags.detachTimeout) ?? DEFAULTS.detachTimeoutMs,
    reattachTimeoutMs: duration("--reattach-timeout", flags.reattachTimeout) ?? DEFAULTS.reattachTimeoutMs,
    retries: readCount("--retries", flags.retries, 0) ?? DEFAULTS.retries,
    volumesAtOnce: readCount("--volumes-at-once", flags.volumesAtOnce, 1) ?? DEFAULTS.volumesAtOnce,
    // Not --yes: a script that only wants no questions must not break a budget.
    force: flags.force === true,
    ignoreEverywhere: flags.ignoreEverywhere === true || flags.ignoreDaemonsets === true,
    leaveUnmanaged: flags.leaveUnmanaged === true,
    leavePinned: flags.leavePinned === true,
  };
}

function requireCoherent({ each, exec, execTimeout, reboots, cancel, wait }: DrainFlags & GlobalOptions): void {
  const mistakes = [
    each && cancel && "Give --each or --cancel, not both.",
    each && !exec?.trim() && "--each needs a command, such as --exec 'ssh $SYSTOLE_NODE apt-get -y upgrade'.",
    each && wait === false && "--each waits for each node in turn, so it takes no --no-wait.",
    !each && (exec ?? execTimeout ?? reboots) !== undefined && "--exec, --exec-timeout and --reboots need --each.",
  ];
  const mistake = mistakes.find((one) => typeof one === "string");
  if (mistake !== undefined) throw new SystoleError("usage", mistake);
}

function readGraceMs(text: string | undefined): number | undefined {
  if (text === undefined || text === "-1") return undefined;
  return parseDurationMs(text) === 0 ? 0 : readDurationMs("--grace-period", text);
}

function readCount(flag: string, text: string | undefined, least: number): number | undefined {
  if (text === undefined) return undefined;
  if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= MAX_COUNT) return Number(text);
  throw new SystoleError("usage", `${flag} takes a whole number from ${least} to ${MAX_COUNT}, not ${quote(text)}.`);
}
