// The words for each reason, and the command that would lift it. No parameter's value ever reaches these.
import { INFINITY } from "../cib/values.ts";
import type { Hold, Incident, Origin, Reason } from "./reasons.ts";

const EXIT_CODES = new Map([
  [0, "running"],
  [1, "error"],
  [2, "invalid parameter"],
  [3, "not implemented"],
  [4, "no permission"],
  [5, "not installed"],
  [6, "not configured"],
  [7, "not running"],
  [8, "promoted"],
  [9, "failed while promoted"],
]);

const BLOCKED_BY: Record<Extract<Hold, { kind: "blocked" }>["by"], string> = {
  "on-fail": "on-fail is block",
  "fencing-off": "fencing is off",
  "no-fence": "that node cannot be fenced",
  "missing-agent": "it may still be running",
};

export function describeIncident({ node, failure }: Incident): string {
  const { action, intervalMs, ending, rc, exitReason } = failure;
  const operation = action === "monitor" && intervalMs === 0 ? "probe" : action;
  if (ending === "missing") return `${operation} failed on ${node} (the agent is not installed)`;
  if (ending === "timeout") return `${operation} timed out on ${node}`;
  return `${operation} failed on ${node} (${exitReason ?? EXIT_CODES.get(rc) ?? `exit code ${rc}`})`;
}

export function describeOrigin({ kind, id }: Origin): string {
  return `${kind} ${id}`;
}

export function listOf(words: readonly string[]): string {
  return words.length < 2 ? words.join("") : `${words.slice(0, -1).join(", ")} and ${words.at(-1) ?? ""}`;
}

type Words = { readonly [Kind in Reason["kind"]]: (reason: Reason & { kind: Kind }) => string };

/** Each is a clause about the resource in question, or about a node. */
const WORDS: Words = {
  offline: ({ node }) => `${node} is offline`,
  lost: ({ node }) => `${node} is lost and not fenced`,
  pending: ({ node }) => `${node} is pending`,
  leaving: ({ node }) => `${node} is shutting down`,
  standby: ({ node }) => `${node} is in standby`,
  "node-maintenance": ({ node }) => `${node} is in maintenance`,
  "standby-after-failure": (it) => `${it.node} is in standby, as ${it.resource}'s ${describeIncident(it)}`,
  "fenced-after-failure": (it) => `${it.node} has to be fenced, as ${it.resource}'s ${describeIncident(it)}`,

  "not-opted-in": () => "symmetric-cluster is false, and no location constraint allows it",
  stickiness: () => "stickiness",
  location: ({ constraint }) => `location ${constraint}`,
  "awaits-node": ({ node }) => `cannot leave ${node}, which is pending`,
  "hard-error": describeIncident,
  "failed-too-often": (it) =>
    it.count >= INFINITY
      ? describeIncident(it)
      : `${describeIncident(it)}, and its fail count of ${it.count} has reached migration-threshold ${it.threshold}`,
  with: ({ other, origin }) => `runs with ${other} (${describeOrigin(origin)})`,
  apart: ({ other, origin }) => `keeps apart from ${other} (${describeOrigin(origin)})`,
  dependent: ({ other, origin }) => `the wishes of ${other} (${describeOrigin(origin)})`,

  removed: () => "was removed from the configuration",
  "target-role": () => "target-role is Stopped",
  "stop-all": () => "stop-all-resources is true",
  "no-quorum": () => "the cluster has no quorum",
  "stopped-for-running-twice": ({ nodes }) => `was found running on ${listOf(nodes)}, and multiple-active is stop_only`,
  "stopped-after-failure": (it) => `${describeIncident(it)}, and on-fail keeps it stopped`,
  misconfigured: (it) => `${describeIncident(it)}, which says that it is misconfigured for every node`,

  "cluster-maintenance": () => "the cluster is in maintenance mode",
  maintenance: () => "is in maintenance",
  unmanaged: () => "is-managed is false",
  "left-running": () => "was removed from the configuration, but stop-orphan-resources is false",
  "blocked-for-running-twice": ({ nodes }) => `blocked: it runs on ${listOf(nodes)}, and multiple-active is block`,
  blocked: (it) => `blocked: ${describeIncident(it)}, and ${BLOCKED_BY[it.by]}`,

  needs: ({ other, origin }) => `must ${origin.kind === "order" ? "start after" : "run with"} ${other}`,
  "restarts-with": ({ other }) => `must start after ${other}, which is about to start`,
  stopping: () => "a stop is under way",
  "parameters-changed": () => "its parameters have changed",
  "agent-changed": () => "its agent has changed",
  banned: () => "it may no longer run there",
  displaced: () => "its place is no longer there",
  "running-twice": ({ nodes }) => `was found running on ${listOf(nodes)}`,
  failed: describeIncident,
  nowhere: () => "cannot run anywhere",

  "ordering-loop": () => "the order constraints that it depends on form a loop",
  "stops-after": ({ other }) => `cannot stop before ${other}`,
  "awaits-start": ({ other, origin }) => `waits for ${other} to start (${describeOrigin(origin)}), which it cannot`,
  action: ({ action, resource, node }) => `waits for the ${action} of ${resource} on ${node}`,
};

export function describe(reason: Reason): string {
  // The compiler cannot see that the entry picked by a reason's kind takes that very reason.
  return (WORDS[reason.kind] as (reason: Reason) => string)(reason);
}

/** The command that lifts a reason from the resource `id`, where there is one. */
export function remedyFor(reason: Reason, id: string): string | undefined {
  if ("failure" in reason) {
    return reason.kind === "fenced-after-failure" ? undefined : `systole resource cleanup ${reason.resource}`;
  }
  switch (reason.kind) {
    case "lost":
      return `systole node clearstate ${reason.node}  # only once ${reason.node} is certainly off`;
    case "standby":
      return `systole node online ${reason.node}`;
    case "node-maintenance":
      return `systole node ready ${reason.node}`;
    case "location":
      return /^cli-(ban|prefer)-/.test(reason.constraint)
        ? `systole resource clear ${reason.resource}`
        : `systole configure delete ${reason.constraint}`;
    case "not-opted-in":
      return `systole configure location ${id}-allowed ${id} 0: NODE`;
    case "apart":
    case "awaits-start":
      return `systole configure delete ${reason.origin.id}`;
    case "target-role":
      return `systole resource start ${id}`;
    case "stop-all":
      return "systole configure property stop-all-resources=false";
    case "cluster-maintenance":
      return "systole configure property maintenance-mode=false";
    case "left-running":
      return "systole configure property stop-orphan-resources=true";
    case "maintenance":
      return `systole resource meta ${id} set maintenance false`;
    case "unmanaged":
      return `systole resource meta ${id} set is-managed true`;
    case "blocked-for-running-twice":
      return `systole resource refresh ${id}  # after stopping all copies but one by hand`;
    default:
      return undefined;
  }
}
