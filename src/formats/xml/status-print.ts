// Writes a status as the shortest history that leads to it, so that Pacemaker's tools can read it too.
import type { Configuration, NodeEntry } from "../../cib/configuration.ts";
import { FEATURE_SET } from "../../cib/pacemaker.ts";
import { parseAgentName } from "../../cib/resources.ts";
import type { ClusterStatus, Failure, InstanceStatus, NodeStatus, TicketState } from "../../cib/status.ts";
import { formatScore, SECOND_MS } from "../../cib/values.ts";
import { usualId } from "./grammar.ts";
import { type Markup, markup } from "./markup.ts";
import { type CibState, printCib } from "./print.ts";

/** Every operation is attributed to one transition of one controller. */
const CONTROLLER = "00000000-0000-0000-0000-000000000000";

const MEMBERSHIP = {
  online: { in_ccm: true, crmd: "online", join: "member", expected: "member" },
  pending: { in_ccm: true, crmd: "online", join: "pending", expected: "member" },
  lost: { in_ccm: false, crmd: "offline", join: "down", expected: "member" },
  offline: { in_ccm: false, crmd: "offline", join: "down", expected: "down" },
} as const;

const OP_STATUS = { exited: 0, timeout: 2, missing: 7, pending: -1 } as const;

interface Run extends Partial<Pick<Failure, "intervalMs" | "at" | "exitReason">> {
  readonly action: string;
  readonly ending?: keyof typeof OP_STATUS;
  readonly expected: number;
  readonly rc: number;
}

function idOf({ nodes }: Configuration, name: string): string {
  return nodes.find((node) => node.name === name)?.id ?? name;
}

/** A CIB knows only the nodes that its configuration lists, and gives each an id. */
function withMembers(configuration: Configuration, { nodes }: ClusterStatus): Configuration {
  const unlisted = nodes
    .filter(({ name }) => !configuration.nodes.some((node) => node.name === name))
    .map(({ name }): NodeEntry => ({ name, attributes: [], utilization: [] }));
  return {
    ...configuration,
    nodes: [...configuration.nodes, ...unlisted].map((node) => ({ ...node, id: node.id ?? node.name })),
  };
}

/** A whole CIB. */
export function printStatus(configuration: Configuration, status: ClusterStatus, epoch = 1): string {
  const complete = withMembers(configuration, status);
  const state = stateOf(complete, status);
  return printCib(complete, { ...state, header: { ...state.header, epoch } });
}

function stateOf(configuration: Configuration, { quorum, nodes, tickets = [] }: ClusterStatus): CibState {
  const leader = nodes.find(({ leads }) => leads);
  return {
    header: {
      crm_feature_set: FEATURE_SET,
      "have-quorum": Number(quorum),
      "dc-uuid": leader && idOf(configuration, leader.name),
    },
    status: [
      ...nodes.map((node) =>
        nodeState(idOf(configuration, node.name), configuration.inventory ? node : { ...node, machine: undefined }),
      ),
      ...(tickets.length > 0 ? [markup("tickets", {}, tickets.map(ticketState))] : []),
    ],
  };
}

function ticketState({ name, granted, standby, wasGranted }: TicketState): Markup {
  return markup("ticket_state", { id: name, granted, standby, "last-granted": wasGranted ? 1 : undefined });
}

function nodeState(id: string, node: NodeStatus): Markup {
  const pairs = attributesOf(node).map(([name, value]) =>
    markup("nvpair", { id: usualId(`status-${id}`, name), name, value }),
  );
  return markup("node_state", { id, uname: node.name, ...MEMBERSHIP[node.state] }, [
    markup("transient_attributes", { id }, [markup("instance_attributes", { id: `status-${id}` }, pairs)]),
    markup("lrm", { id }, [markup("lrm_resources", {}, historiesOf(node))]),
  ]);
}

function attributesOf({
  attributes,
  leaving,
  unfenced,
  machine,
  instances,
}: NodeStatus): (readonly [string, string])[] {
  const counts = instances.flatMap(({ resource, failures }) =>
    failures.flatMap(({ action, intervalMs, count, at }) => [
      [`fail-count-${resource}#${action}_${intervalMs}`, formatScore(count)] as const,
      [`last-failure-${resource}#${action}_${intervalMs}`, String(seconds(at))] as const,
    ]),
  );
  return [
    ...Object.entries(attributes),
    ...(leaving ? [["shutdown", "1"] as const] : []),
    ...(unfenced ? [["#node-unfenced", "1"] as const] : []),
    ...Object.entries(machine ? { "#cores": `${machine.cores}`, "#memory-bytes": `${machine.memoryBytes}` } : {}),
    ...counts,
  ];
}

function seconds(timeMs: number): number {
  return Math.floor(timeMs / SECOND_MS);
}

function historiesOf({ name, instances, locks = [] }: NodeStatus): Markup[] {
  const lockOn = (lane: string): number | undefined => {
    const lock = locks.find(({ resource }) => resource === lane);
    return lock && seconds(lock.since);
  };
  const onlyLocked = locks.filter((lock) => !instances.some(({ resource }) => resource === lock.resource));
  return [
    ...instances.map((record) =>
      markup(
        "lrm_resource",
        { id: record.resource, ...parseAgentName(record.agent), "shutdown-lock": lockOn(record.resource) },
        runsOf(record, name).map((run, index) => operation(record, name, run, index + 1)),
      ),
    ),
    ...onlyLocked.map(({ resource }) => markup("lrm_resource", { id: resource, "shutdown-lock": lockOn(resource) })),
  ];
}

/** Past failures first, then what gave it its role, then the failure that stands, then what is under way. */
function runsOf({ role, failed, failures, pending, migration }: InstanceStatus, node: string): Run[] {
  const success = (action: string): Run => ({ action, expected: 0, rc: 0 });
  const failure = (run: Failure): Run => {
    const isProbe = run.action === "monitor" && run.intervalMs === 0;
    const watchesPromoted = run.action === "monitor" && (run.rc === 0 || (role === "Promoted" && run.rc !== 8));
    return { ...run, expected: isProbe ? 7 : watchesPromoted ? 8 : 0 };
  };
  const past = failures
    .filter(({ countOnly }) => !countOnly)
    .filter(({ action, intervalMs }) => action !== failed?.action || intervalMs !== failed.intervalMs);
  const half = migration && (migration.source === node ? "migrate_to" : "migrate_from");
  const reached = {
    Unknown: [],
    Stopped: [past.length > 0 ? success("stop") : { action: "monitor", expected: 7, rc: 7 }],
    Started: [success(half && !pending.includes(half) && failed?.action !== half ? half : "start")],
    Unpromoted: [success("start")],
    Promoted: [success("promote")],
  }[role];
  const underWay = pending
    .filter((action) => !["notify", "cleanup", "refresh", "delete"].includes(action))
    .map((action): Run => {
      const isProbe = action === "probe";
      return { action: isProbe ? "monitor" : action, ending: "pending", expected: isProbe ? 7 : 0, rc: 193 };
    });
  return [
    ...(role === "Unknown" ? [] : past.map(failure)),
    ...reached,
    ...(failed ? [failure(failed)] : []),
    ...underWay,
  ];
}

function operation({ resource, migration }: InstanceStatus, node: string, run: Run, call: number): Markup {
  const { action, intervalMs = 0, ending = "exited", expected, rc, at, exitReason } = run;
  const key = `${call}:1:${expected}:${CONTROLLER}`;
  const ends = action.startsWith("migrate_") ? migration : undefined;
  return markup("lrm_rsc_op", {
    id: `${resource}_${action}_${intervalMs}_${call}`,
    operation_key: `${resource}_${action}_${intervalMs}`,
    operation: action,
    interval: intervalMs,
    on_node: node,
    crm_feature_set: FEATURE_SET,
    "transition-key": key,
    "transition-magic": `${OP_STATUS[ending]}:${rc};${key}`,
    "call-id": ending === "pending" ? -1 : call,
    "op-status": OP_STATUS[ending],
    "rc-code": rc,
    "last-rc-change": at === undefined ? undefined : seconds(at),
    "exit-reason": exitReason,
    migrate_source: ends?.source,
    migrate_target: ends?.target,
  });
}
