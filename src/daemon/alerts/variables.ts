// An event as Pacemaker's alert agents expect to find it in their environment.
import type { Addressee } from "../../cib/alerts.ts";
import { exitCodeName, PACEMAKER_VERSION } from "../../cib/pacemaker.ts";
import type { AgentResult, Ending } from "../../cib/status.ts";
import type { Variables } from "../../runtime/environment.ts";
import type { AlertEvent, Dispatch } from "./events.ts";
import { formatTimestamp } from "./timestamp.ts";

const STATUS_CODES: Readonly<Record<Ending, number>> = { exited: 0, timeout: 2, missing: 7 };
/** Pacemaker's code for a fence that failed for no more specific reason. */
const FENCE_FAILED = -201;

type Facts = Readonly<Record<string, string | number | undefined>>;

/** The facts come last, so that no attribute can pose as one. Scripts for ClusterMon know them as `CRM_notify_`. */
export function variablesFor({ event, at, sequence }: Dispatch, addressee: Addressee): Variables {
  const facts: Facts = {
    version: PACEMAKER_VERSION,
    node: event.node,
    node_sequence: sequence,
    recipient: addressee.recipient ?? "",
    timestamp: formatTimestamp(addressee.timestampFormat, at),
    timestamp_epoch: Math.floor(at / 1000),
    timestamp_usec: String((at % 1000) * 1000).padStart(6, "0"),
    ...factsOf(event),
  };
  const variables = { ...addressee.parameters };
  for (const [name, value] of Object.entries(facts)) {
    if (value !== undefined) variables[`CRM_alert_${name}`] = variables[`CRM_notify_${name}`] = String(value);
  }
  return variables;
}

function factsOf(event: AlertEvent): Facts {
  switch (event.topic) {
    case "nodes":
      return { kind: "node", nodeid: event.nodeId, desc: event.state };
    case "fencing": {
      const { action, node, by, means, error } = event;
      const outcome = error === undefined ? `OK (${means})` : `Error (${means}: ${error})`;
      const desc = `Operation ${action} of ${node} by ${by} for systole@${by}: ${outcome}`;
      return { kind: "fencing", task: "st_notify_fence", rc: error === undefined ? 0 : FENCE_FAILED, desc };
    }
    case "resources":
      return {
        kind: "resource",
        rsc: event.resource,
        task: event.action,
        interval: event.intervalMs,
        rc: event.result.rc,
        target_rc: event.expectedRc,
        status: STATUS_CODES[event.result.ending],
        exec_time: event.tookMs,
        desc: describeResult(event.result),
      };
    case "attributes":
      return { kind: "attribute", nodeid: event.nodeId, attribute_name: event.name, attribute_value: event.value };
  }
}

function describeResult({ ending, rc }: AgentResult): string {
  if (ending === "exited") return exitCodeName(rc);
  return ending === "timeout" ? "Timed Out" : "Not installed";
}
