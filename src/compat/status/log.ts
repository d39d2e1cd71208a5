// What a CIB has on record that is only ever shown: its last change, and each operation with its call id and times.
import type { Configuration } from "../../cib/configuration.ts";
import { SECOND_MS } from "../../cib/values.ts";
import { wholeNumber } from "../../formats/xml/status-history.ts";
import { laneOf } from "../../formats/xml/status-records.ts";
import { scan, type Tag } from "../../formats/xml/status-scanner.ts";

export interface Run {
  /** Such as `db_monitor_10000`. */
  readonly key: string;
  readonly action: string;
  readonly intervalMs: number;
  readonly call: number;
  readonly rc: number;
  readonly expectedRc: number;
  /** Pacemaker's `op-status`. */
  readonly status: number;
  readonly exitReason: string | undefined;
  readonly at: number | undefined;
  readonly execMs: number | undefined;
  readonly queueMs: number | undefined;
}

export interface NodeLog {
  readonly expectedUp: boolean;
  /** By lane, in the order of their call ids. */
  readonly runs: Map<string, Run[]>;
}

export interface Log {
  readonly lastChange: Readonly<Partial<Record<"time" | "user" | "client" | "origin", string>>>;
  /** By the node's name, in the order of the status section. */
  readonly logs: ReadonlyMap<string, NodeLog>;
  /** When each ticket was last granted, where that is known. */
  readonly grants: ReadonlyMap<string, number>;
}

const WANTED = new Set([
  ...["cib-last-written", "update-user", "update-client", "update-origin", "id", "uname", "expected", "last-granted"],
  ...["operation", "operation_key", "interval", "call-id", "rc-code", "op-status", "transition-key", "exit-reason"],
  ...["last-rc-change", "exec-time", "queue-time"],
]);

/** `xml` has been read as a CIB before, so its opening tag and its status are known to be sound. */
export function readLog(xml: string, configuration: Configuration): Log {
  const text = xml.replace(/<!--[^]*?-->/g, "");
  const names = new Map(configuration.nodes.map(({ id, name }) => [id ?? name, name]));
  const logs = new Map<string, NodeLog>();
  const grants = new Map<string, number>();
  let lastChange: Log["lastChange"] = {};
  let node: NodeLog | undefined;
  let runs: Run[] = [];

  const open = (tag: Tag): void => {
    const id = tag.get("id") ?? "";
    if (tag.name === "lrm_rsc_op") runs.push(readRun(tag));
    else if (tag.name === "lrm_resource") {
      const lane = laneOf(configuration, id);
      node?.runs.set(lane, (runs = node.runs.get(lane) ?? []));
    } else if (tag.name === "node_state") {
      node = { expectedUp: tag.get("expected") === "member", runs: new Map() };
      logs.set(names.get(id) ?? tag.get("uname") ?? id, node);
    } else if (tag.name === "ticket_state") {
      // 1 is "at some time".
      const seconds = wholeNumber(tag.get("last-granted"));
      if (seconds > 1) grants.set(id, seconds * SECOND_MS);
    } else if (tag.name === "cib") {
      const [user, client, origin] = ["user", "client", "origin"].map((part) => tag.get(`update-${part}`));
      lastChange = { time: tag.get("cib-last-written"), user, client, origin };
    }
  };
  const opening = /<cib\s(?:"[^"]*"|'[^']*'|[^"'>/])*/.exec(text)?.[0];
  const status = /<status[\s>][^]*<\/status\s*>/.exec(text)?.[0];
  for (const part of [opening && `${opening}/>`, status]) {
    if (part) scan(part, { wanted: WANTED, open, close: () => undefined });
  }
  for (const log of logs.values()) for (const each of log.runs.values()) each.sort(byCall);
  return { lastChange, logs, grants };
}

/** What is pending has no call id yet, and comes last. */
function byCall(a: Run, b: Run): number {
  return Number(a.call < 0) - Number(b.call < 0) || a.call - b.call || (a.at ?? 0) - (b.at ?? 0);
}

function readRun(tag: Tag): Run {
  const optional = (name: string): number | undefined =>
    tag.get(name) === undefined ? undefined : wholeNumber(tag.get(name));
  const seconds = optional("last-rc-change");
  return {
    key: tag.get("operation_key") ?? tag.get("id") ?? "",
    action: tag.get("operation") ?? "",
    intervalMs: wholeNumber(tag.get("interval")),
    call: wholeNumber(tag.get("call-id")),
    rc: wholeNumber(tag.get("rc-code")),
    expectedRc: wholeNumber(tag.get("transition-key")?.split(":")[2]),
    status: wholeNumber(tag.get("op-status")),
    exitReason: tag.get("exit-reason"),
    at: seconds ? seconds * SECOND_MS : undefined,
    execMs: optional("exec-time"),
    queueMs: optional("queue-time"),
  };
}
