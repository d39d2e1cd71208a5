// The words for each reason. No parameter's value ever reaches these.
import { abridge } from "../cib/abridge.ts";
import { HOSTNAME_LABEL } from "../cib/inventory/names.ts";
import { formatRequirement } from "../cib/inventory/selectors.ts";
import { formatDate, INFINITY } from "../cib/values.ts";
import type { Hold, Incident, MissingTicket, Origin, Reason } from "./reasons.ts";

const EXIT_CODE_NAMES = new Map([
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

const TICKET_STATES: Record<MissingTicket["state"], string> = {
  "never-granted": "is not granted",
  revoked: "was revoked",
  standby: "is in standby",
};

export const NODE_STATES = {
  offline: "offline",
  lost: "lost and not fenced",
  pending: "pending",
  leaving: "shutting down",
  standby: "in standby",
  cordoned: "cordoned",
  "node-maintenance": "in maintenance",
};

const MAX_LISTED = 8;

export function describeIncident({ node, failure }: Incident): string {
  const { action, intervalMs, ending, rc, exitReason } = failure;
  const operation = action === "monitor" && intervalMs === 0 ? "probe" : action;
  if (ending === "missing") return `${operation} failed on ${node} (the agent is not installed)`;
  if (ending === "timeout") return `${operation} timed out on ${node}`;
  return `${operation} failed on ${node} (${exitReason ?? EXIT_CODE_NAMES.get(rc) ?? `exit code ${rc}`})`;
}

export function describeOrigin({ kind, id }: Origin): string {
  return `${kind} ${id}`;
}

function describeNode({ kind, node }: { kind: keyof typeof NODE_STATES; node: string }): string {
  return `${node} is ${NODE_STATES[kind]}`;
}

function describeTicket({ ticket, state, constraint }: MissingTicket): string {
  return `ticket ${ticket} ${TICKET_STATES[state]} (constraint ${constraint})`;
}

/** What a colocation or an order asks for: a resource, some of its instances, or its promoted one. */
function partnerIn(reason: { other: string; role?: string; minimum?: number; node?: string }): string {
  const { other, role, minimum = 1, node } = reason;
  if (role === "Promoted" || role === "Unpromoted") return `the ${role.toLowerCase()} ${other}`;
  if (minimum > 1) return `${minimum} instances of ${other}`;
  return node === undefined ? other : `${other} on ${node}`;
}

export function listOf(words: readonly string[]): string {
  if (words.length > MAX_LISTED) return abridge(words, MAX_LISTED, MAX_LISTED - 1);
  return words.length < 2 ? words.join("") : `${words.slice(0, -1).join(", ")} and ${words.at(-1) ?? ""}`;
}

function describeAmount(attribute: "cpu" | "memory", amount: number): string {
  return attribute === "cpu" ? `${Math.max(0, Number(amount.toFixed(3)))}` : `${Math.max(0, Math.round(amount))}Mi`;
}

type Words = { readonly [Kind in Reason["kind"]]: (reason: Reason & { kind: Kind }) => string };

/** Each is a clause about the resource in question, or about a node. */
const WORDS: Words = {
  offline: describeNode,
  lost: describeNode,
  pending: describeNode,
  leaving: describeNode,
  standby: describeNode,
  cordoned: describeNode,
  evicted: ({ node }) => `${node} is being drained`,
  "node-maintenance": describeNode,
  terminate: ({ node }) => `${node} has to be fenced, as its terminate attribute is set`,
  "fenced-without-quorum": ({ node }) =>
    `${node} has to be fenced, as there is no quorum and no-quorum-policy is fence`,
  "fenced-for-ticket": (it) => `${it.node} has to be fenced, as it runs ${it.resource} and ${describeTicket(it)}`,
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
  health: ({ node, attribute, value }) => `${attribute} is ${value} on ${node}`,
  "shutdown-lock": ({ node, until }) =>
    `shutdown-lock keeps it for ${node}${until === undefined ? "" : ` until ${formatDate(until)}`}`,
  "not-discovered": ({ constraint }) =>
    `location ${constraint} has resource-discovery=exclusive, and names other nodes`,
  "no-capacity": ({ attribute, needed, free }) => `it needs ${needed} of ${attribute}, and ${free} is free`,
  "clone-node-max": ({ clone, limit }) => `the node has its share of ${clone} (clone-node-max is ${limit})`,
  "promotion-score": ({ attribute }) => `promotion score ${attribute}`,
  with: (it) => `runs with ${partnerIn(it)} (${describeOrigin(it.origin)})`,
  apart: (it) => `keeps apart from ${partnerIn(it)} (${describeOrigin(it.origin)})`,
  dependent: ({ other, origin }) => `the wishes of ${other} (${describeOrigin(origin)})`,

  "label-missing": ({ requirement, node }) =>
    requirement.operator === "In" || requirement.operator === "Exists"
      ? `the label ${formatRequirement(requirement)} is missing on ${node}`
      : `it asks for ${formatRequirement(requirement)}, which does not hold on ${node}`,
  "node-name": ({ named }) => `its nodeName is ${named}`,
  "claim-missing": ({ claim }) => `its claim ${claim} does not exist`,
  "claim-pending": ({ claim }) => `its claim ${claim} is not bound`,
  "no-volume": ({ claim, node }) => `no free volume suits the claim ${claim} on ${node}`,
  "volume-elsewhere": ({ volume, nodes, stranded }) => {
    if (stranded) return `it waits for ${listOf(nodes)}, where its volume ${volume} is`;
    return `its volume ${volume} ${nodes.length > 0 ? `is tied to ${listOf(nodes)}` : "has an affinity that no node meets"}`;
  },
  "volume-held": ({ part, nodes }) => `${part} cannot leave ${listOf(nodes)}`,
  "part-banned": ({ part, cause }) => `${part}: ${describe(cause)}`,
  "claim-taken": ({ claim, user }) => `${user} uses the claim ${claim}, which is ReadWriteOncePod`,
  "claim-shared": ({ claim, user, host }) => `it shares the claim ${claim} with ${user}, which has ${host}`,
  sharer: ({ claim, user }) => `the wishes of ${user}, which shares the claim ${claim}`,
  "pod-affinity": ({ selector, node }) =>
    `its affinity finds no pod with ${selector.map(formatRequirement).join(",") || "any labels"} near ${node}`,
  "pod-anti-affinity": ({ rival, topologyKey, node }) =>
    `anti-affinity keeps it from ${rival}, which has ${topologyKey === HOSTNAME_LABEL ? "" : `the ${topologyKey} of `}${node}`,
  "host-port": ({ rival, port, node }) => `${rival} has port ${port} on ${node}`,
  requests: ({ attribute, needed, free, node }) =>
    `it requests ${describeAmount(attribute, needed)} of ${attribute}, and ${describeAmount(attribute, free)} is free on ${node}`,
  seat: () => "its seat there",
  "volume-ready": () => "its volume being locked there",
  "tightest-fit": () => "the smallest volumes that fit",
  "preferred-node": () => "its preferred node affinity",
  "preferred-pods": () => "its preferences about other pods",
  "makes-room": () => "it has to leave room for other consumers",
  serves: ({ user }) => `it goes where ${user} goes`,
  deleting: () => "it is being deleted",
  unused: () => "no consumer of the volume is to run",
  lacks: ({ things }) => `it needs ${listOf(things)}, which systole does not provide`,
  "claim-deleting": ({ claim }) => `its claim ${claim} is being deleted`,
  binding: ({ claim }) => `its claim ${claim} is about to be bound`,
  provisioning: ({ volume }) => `its volume ${volume} has yet to be made`,
  "awaits-turn": ({ other }) => `waits for ${other} to be ready, as its set starts in order`,

  removed: () => "was removed from the configuration",
  "target-role": () => "target-role is Stopped",
  "stop-all": () => "stop-all-resources is true",
  "no-quorum": () => "the cluster has no quorum",
  "stopped-for-running-twice": ({ nodes }) => `was found running on ${listOf(nodes)}, and multiple-active is stop_only`,
  "clone-max": ({ clone, limit }) => `it is an instance too many for ${clone} (clone-max is ${limit})`,
  "no-ticket": describeTicket,
  "stopped-after-failure": (it) => `${describeIncident(it)}, and on-fail keeps it stopped`,
  misconfigured: (it) => `${describeIncident(it)}, which says that it is misconfigured for every node`,

  "not-running": () => "it does not run",
  "target-role-unpromoted": () => "target-role is Unpromoted",
  "demoted-without-quorum": () => "the cluster has no quorum",
  "promotion-banned": () => "its promotion scores less than 0",
  "no-promotion-score": ({ attribute, node }) => `its agent has set no promotion score (${attribute}) on ${node}`,
  "promoted-max": ({ limit, winners }) =>
    winners.length === 0 ? `promoted-max is ${limit}` : `promoted-max is ${limit}, and ${listOf(winners)} came first`,
  "promoted-node-max": ({ limit }) => `its node has its share of promoted instances (promoted-node-max is ${limit})`,
  "role-held": () => "it is left in the role that it has",
  "demoted-after-failure": (it) => `${describeIncident(it)}, and on-fail is demote`,

  "cluster-maintenance": () => "the cluster is in maintenance mode",
  maintenance: () => "is in maintenance",
  unmanaged: () => "is-managed is false",
  "left-running": () => "was removed from the configuration, but stop-orphan-resources is false",
  "frozen-for-ticket": (it) => `${describeTicket(it)}, and loss-policy is freeze`,
  "blocked-for-running-twice": ({ nodes }) => `blocked: it runs on ${listOf(nodes)}, and multiple-active is block`,
  blocked: (it) => `blocked: ${describeIncident(it)}, and ${BLOCKED_BY[it.by]}`,

  needs: (it) => `must ${it.origin.kind === "order" ? "start after" : "run with"} ${partnerIn(it)}`,
  "restarts-with": ({ other, role }) =>
    `must start after ${other}, which is about to ${role ? "be promoted" : "start"}`,
  stopping: () => "a stop is under way",
  "parameters-changed": () => "its parameters have changed",
  "agent-changed": () => "its agent has changed",
  banned: () => "it may no longer run there",
  displaced: () => "its place is no longer there",
  "clone-removed": () => "its clone was removed from the configuration",
  "running-twice": ({ nodes }) => `was found running on ${listOf(nodes)}`,
  "migration-abandoned": ({ source, target }) => `its migration from ${source} to ${target} cannot be finished`,
  failed: describeIncident,
  "not-chosen": () => "it is not the one to be promoted",
  demoting: () => "a demotion is under way",
  nowhere: () => "cannot run anywhere",

  "ordering-loop": () => "the order constraints that it depends on form a loop",
  "stops-after": ({ other }) => `cannot stop before ${other}`,
  "no-room-in-clone": ({ clone, other }) => `would exceed the clone-max of ${clone}, as ${other} cannot be stopped`,
  "awaits-start": ({ other, origin }) => `waits for ${other} to start (${describeOrigin(origin)}), which it cannot`,
  "awaits-action": ({ other, action }) => `an order has it wait for the ${action} of ${other}, which cannot happen`,
  "no-quorum-to-fence": ({ node }) => `waits for the fence of ${node}, for which there is no quorum`,
  unfencing: ({ node }) => `waits for ${node} to be unfenced`,
  action: ({ action, resource, node }) => `waits for the ${action} of ${resource} on ${node}`,
};

export function describe(reason: Reason): string {
  // The compiler cannot see that the entry picked by a reason's kind takes that very reason.
  return (WORDS[reason.kind] as (reason: Reason) => string)(reason);
}
