// Every option that systole knows by name. Reading, validating and merging all go by these tables.
import { cronSchedule } from "./cron.ts";
import { actionLimit, byNode, hostCheck, hostMap } from "./fencing-values.ts";
import { memoise } from "./memoise.ts";
import { boolean, choice, count, duration, role, score, type ValueType } from "./value-types.ts";
import { DAY_MS, INFINITY, parseDate, SECOND_MS } from "./values.ts";

export interface Option<Value = unknown> {
  /** Its spellings. If several are set, the first counts. */
  readonly names: readonly string[];
  readonly type: ValueType<Value>;
  readonly fallback: Value;
}

export interface OptionTable {
  /** What messages call one of its options. */
  readonly noun: string;
  readonly honoured: Readonly<Record<string, Option>>;
  /** Pacemaker acts on these and systole does not. They are stored, with a warning. */
  readonly ignored: readonly string[];
  /** Notes, bookkeeping and text that is passed on as it is. They are stored in silence. */
  readonly inert: readonly string[];
  /** Whether other names are the rule. Then they pass in silence, and one that looks like a slip is only a warning. */
  readonly isOpen?: true;
  /** Slips that vendors' guides have spread. They do nothing, under Pacemaker either, and are only a warning. */
  readonly misprints?: readonly string[];
}

export function option<Value>(
  names: string | string[],
  type: ValueType<Value>,
  fallback: NoInfer<Value>,
): Option<Value> {
  return { names: [names].flat(), type, fallback };
}

/** An option whose default depends on other things. */
function optional<Value>(names: string | string[], type: ValueType<Value>): Option<Value | undefined> {
  return option<Value | undefined>(names, type, undefined);
}

function words(text: string): string[] {
  return text.trim().split(/\s+/);
}

/** Node's timers overflow after 24.8 days. */
const LONGEST_TIMER_MS = 24 * DAY_MS;
const timeout = duration(1, LONGEST_TIMER_MS);
const delay = duration(0, LONGEST_TIMER_MS);

const lifetime = duration(0, 3650 * DAY_MS);

const cuts = choice(["reboot", "off"]);
const fenceAction: ValueType<"reboot" | "off"> = {
  ...cuts,
  read: (text) => cuts.read(text.replace(/^poweroff$/i, "off")),
};

const devicePath: ValueType<string | undefined> = {
  expected: "an absolute path, such as /dev/watchdog",
  read: (text) => (text.startsWith("/") ? text : undefined),
};

export const CLUSTER_PROPERTIES = {
  noun: "cluster property",
  honoured: {
    fencingEnabled: option(["fencing-enabled", "stonith-enabled"], boolean, true),
    fenceAction: option(["fencing-action", "stonith-action"], fenceAction, "reboot"),
    fenceTimeoutMs: option(["fencing-timeout", "stonith-timeout"], timeout, 60 * SECOND_MS),
    fenceMaxAttempts: option(["fencing-max-attempts", "stonith-max-attempts"], count(1), INFINITY),
    concurrentFencing: option("concurrent-fencing", boolean, true),
    noQuorumPolicy: option(
      "no-quorum-policy",
      choice(["stop", "freeze", "ignore", "demote", "fence", "suicide"]),
      "stop",
    ),
    // A member counts as heard for 750 ms, so shorter limits would lose nodes that are well.
    nodeTimeoutMs: option("node-timeout", duration(SECOND_MS, DAY_MS), 3 * SECOND_MS),
    quorumTimeoutMs: option("quorum-timeout", duration(2 * SECOND_MS, DAY_MS), 15 * SECOND_MS),
    watchdogDevice: option("watchdog-device", devicePath, undefined),
    watchdogTimeoutMs: option("watchdog-timeout", duration(SECOND_MS, 600 * SECOND_MS), 5 * SECOND_MS),
    maintenance: option("maintenance-mode", boolean, false),
    startFailureIsFatal: option("start-failure-is-fatal", boolean, true),
    symmetric: option("symmetric-cluster", boolean, true),
    stopAll: option("stop-all-resources", boolean, false),
    stopRemoved: option(["stop-removed-resources", "stop-orphan-resources"], boolean, true),
    placementStrategy: option(
      "placement-strategy",
      choice(["default", "utilization", "minimal", "balanced"]),
      "default",
    ),
    // 0 is no limit here, but for migrations it is -1.
    batchLimit: option("batch-limit", count(0), 0),
    nodeActionLimit: option("node-action-limit", count(0), 0),
    migrationLimit: option("migration-limit", count(-1), -1),
    shutdownLock: option("shutdown-lock", boolean, false),
    shutdownLockLimitMs: option("shutdown-lock-limit", lifetime, 0),
    startupFencing: option("startup-fencing", boolean, true),
    startupProbes: option("enable-startup-probes", boolean, true),
    nodePendingTimeoutMs: option("node-pending-timeout", lifetime, 0),
    nodeHealthStrategy: option(
      "node-health-strategy",
      choice(["none", "migrate-on-red", "only-green", "progressive", "custom"]),
      "none",
    ),
    nodeHealthBase: option("node-health-base", score, 0),
    nodeHealthRed: option("node-health-red", score, -INFINITY),
    nodeHealthYellow: option("node-health-yellow", score, 0),
    nodeHealthGreen: option("node-health-green", score, 0),
    historyLimit: option("configuration-history-limit", count(1), 100),
    backupSchedule: option("backup-schedule", cronSchedule, "@daily"),
    lockAuditSchedule: option("lock-audit-schedule", cronSchedule, "*/15 * * * *"),
    backupLimit: option("backup-limit", count(1), 30),
  },
  ignored: words(`
    cancel-removed-actions cluster-delay cluster-ipc-limit dc-deadtime election-timeout enable-acl fence-reaction
    fence-remote-without-quorum fencing-reaction fencing-watchdog-timeout join-finalization-timeout
    join-integration-timeout load-threshold pe-error-series-max pe-input-series-max pe-warn-series-max
    priority-fencing-delay remove-after-stop shutdown-escalation stonith-watchdog-timeout stop-orphan-actions
    stop-removed-actions transition-delay
    default-action-timeout default-resource-stickiness is-managed-default`),
  inert: words(`
    cluster-infrastructure cluster-name cluster-recheck-interval dc-version expected-quorum-votes have-watchdog
    last-lrm-refresh`),
} satisfies OptionTable;

export const RESOURCE_META = {
  noun: "meta attribute",
  honoured: {
    targetRole: option("target-role", role, "Started"),
    managed: option("is-managed", boolean, true),
    maintenance: option("maintenance", boolean, false),
    stickiness: optional("resource-stickiness", score),
    priority: option("priority", score, 0),
    migrationThreshold: option("migration-threshold", count(0), INFINITY),
    failureTimeoutMs: option("failure-timeout", lifetime, 0),
    multipleActive: option(
      "multiple-active",
      choice(["stop_start", "stop_only", "stop_unexpected", "block"]),
      "stop_start",
    ),
    critical: option("critical", boolean, true),
    allowMigrate: option("allow-migrate", boolean, false),
    allowUnhealthyNodes: option("allow-unhealthy-nodes", boolean, false),
    requires: optional("requires", choice(["nothing", "quorum", "fencing", "unfencing"])),
    provides: optional("provides", choice(["unfencing"])),
    ordered: optional("ordered", boolean),
    collocated: option("collocated", boolean, true),
    cloneMax: optional("clone-max", count(0)),
    cloneNodeMax: option("clone-node-max", count(0), 1),
    cloneMin: option("clone-min", count(0), 0),
    globallyUnique: optional("globally-unique", boolean),
    interleave: option("interleave", boolean, false),
    notify: option("notify", boolean, false),
    promotable: option("promotable", boolean, false),
    promotedMax: option(["promoted-max", "master-max"], count(0), 1),
    promotedNodeMax: option(["promoted-node-max", "master-node-max"], count(0), 1),
  },
  ignored: words(`
    container-attribute-target remote-addr remote-allow-migrate remote-connect-timeout
    remote-port restart-type`),
  // `consumersOf` reads the first. The last two make a guest node, and are refused as that.
  inert: words("claims description container remote-node"),
} satisfies OptionTable;

const onFail = choice(["restart", "ignore", "block", "stop", "standby", "fence", "demote"], ["restart-container"]);

export const OPERATION_DEFAULTS = {
  noun: "operation default",
  honoured: {
    timeoutMs: option("timeout", timeout, 20 * SECOND_MS),
    startDelayMs: option("start-delay", delay, 0),
    onFail: optional("on-fail", onFail),
  },
  ignored: words("enabled interval interval-origin requires role"),
  inert: words("description record-pending"),
} satisfies OptionTable;

const origin: ValueType<number> = {
  expected: "a date or a time of day, such as 2030-01-06T02:00:00Z or 02:00",
  read: (text) => parseDate(/^\d\d:/.test(text) ? `2000-01-01T${text}` : text),
};

export const OPERATION_OPTIONS = {
  noun: "operation option",
  honoured: {
    ...OPERATION_DEFAULTS.honoured,
    intervalMs: option("interval", delay, 0),
    enabled: option("enabled", boolean, true),
    role: option("role", role, "Started"),
    checkLevel: optional(["OCF_CHECK_LEVEL", "depth"], count(0)),
    intervalOrigin: optional("interval-origin", origin),
  },
  ignored: ["requires"],
  inert: OPERATION_DEFAULTS.inert,
  misprints: ["on_fail"],
} satisfies OptionTable;

/** Tools write the time of the request in place of `true`. */
const request: ValueType<boolean> = {
  ...boolean,
  read: (text) => boolean.read(text) ?? (/^\d+$/.test(text) ? Number(text) > 0 : undefined),
};

export const NODE_ATTRIBUTES = {
  noun: "node attribute",
  honoured: {
    standby: option("standby", boolean, false),
    cordoned: option("cordoned", boolean, false),
    maintenance: option("maintenance", boolean, false),
    terminate: option("terminate", request, false),
    watchdogDevice: option("watchdog-device", devicePath, undefined),
  },
  ignored: [],
  inert: [],
  isOpen: true,
} satisfies OptionTable;

/** Parameters of a fence device that are meant for the cluster rather than for the agent. */
export const FENCE_PARAMETERS = {
  noun: "fencing parameter",
  honoured: {
    hostList: option<string>("pcmk_host_list", { expected: "node names", read: (text) => text }, ""),
    hostMap: option("pcmk_host_map", hostMap, new Map()),
    hostCheck: optional("pcmk_host_check", hostCheck),
    delayBaseMs: option("pcmk_delay_base", byNode(delay), 0),
    delayMaxMs: option("pcmk_delay_max", delay, 0),
    actionLimit: option("pcmk_action_limit", actionLimit, 1),
    rebootTimeoutMs: optional("pcmk_reboot_timeout", timeout),
    offTimeoutMs: optional("pcmk_off_timeout", timeout),
    onTimeoutMs: optional("pcmk_on_timeout", timeout),
    listTimeoutMs: optional("pcmk_list_timeout", timeout),
    statusTimeoutMs: optional("pcmk_status_timeout", timeout),
    rebootTries: option("pcmk_reboot_retries", count(0), 2),
    offTries: option("pcmk_off_retries", count(0), 2),
    onTries: option("pcmk_on_retries", count(0), 2),
  },
  ignored: words("pcmk_list_retries pcmk_monitor_retries pcmk_monitor_timeout pcmk_status_retries"),
  inert: words(`
    pcmk_host_argument pcmk_list_action pcmk_monitor_action pcmk_off_action pcmk_on_action pcmk_reboot_action
    pcmk_status_action`),
} satisfies OptionTable;

export type OptionValues<Table extends OptionTable> = {
  readonly [Key in keyof Table["honoured"]]: Table["honoured"][Key]["fallback"];
};

/** To be copied whole. V8 makes a slow hash table of an object that gets this many keys one by one. */
const fallbacksIn = memoise((table: OptionTable) =>
  Object.fromEntries(honouredIn(table).map(([key, { fallback }]) => [key, fallback])),
);

/** The meaning of every honoured option. One that is absent, or does not read, takes its default. */
export function readOptions<Table extends OptionTable>(
  table: Table,
  values: ReadonlyMap<string, string>,
): OptionValues<Table> {
  const meanings = { ...fallbacksIn(table) };
  if (values.size === 0) return meanings as OptionValues<Table>;
  for (const [key, { names, type, fallback }] of honouredIn(table)) {
    let text: string | undefined;
    for (const name of names) text ??= values.get(name);
    if (text !== undefined) meanings[key] = type.read(text) ?? type.salvage?.(text) ?? fallback;
  }
  return meanings as OptionValues<Table>;
}

const honouredIn = memoise((table: OptionTable) => Object.entries(table.honoured));

export function findOption(table: OptionTable, name: string): Option | undefined {
  return honouredIn(table).find(([, { names }]) => names.includes(name))?.[1];
}

export const knownNames = memoise((table: OptionTable): readonly string[] => [
  ...Object.values(table.honoured).flatMap(({ names }) => names),
  ...table.ignored,
  ...table.inert,
]);
