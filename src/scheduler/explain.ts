// Says why a resource runs where it does, or what keeps it from running, from the data of the pass that decided.
import { isActive } from "../cib/status.ts";
import { INFINITY, formatScore } from "../cib/values.ts";
import type { Dependence, Reason, ScoreSource } from "./reasons.ts";
import type { Schedule } from "./schedule.ts";
import type { Instance, Node } from "./state.ts";
import { describe, describeIncident, describeOrigin, listOf, remedyFor } from "./wording.ts";

export interface Explanation {
  readonly resource: string;
  readonly summary: string;
  /** One line each. A line that is indented belongs to the one above. */
  readonly details: readonly string[];
  /** Commands that would change the outcome. */
  readonly remedies: readonly string[];
}

const MAX_NODES_IN_SHORT = 3;
/** A longer chain of causes is shown by its beginning and its end. */
const MAX_LINKS_SHOWN = 10;

/** One clause for a resource that is not running or is stuck. Undefined if it runs and all is well. */
export function shortReason(schedule: Schedule, resourceId: string): string | undefined {
  for (const instance of instancesOf(schedule, resourceId) ?? []) {
    const trouble = troubleOf(instance);
    if (!trouble) continue;
    const clause = clauseFor(schedule, instance, trouble);
    return instance.id === resourceId ? clause : `${instance.id}: ${clause}`;
  }
  return undefined;
}

/** Why this plan starts or stops a primitive, for the history. */
export function motive(schedule: Schedule, resourceId: string, action: "start" | "stop"): string {
  const instance = schedule.instances.get(resourceId);
  if (!instance) return "it is not known";
  if (action === "start") return whyThere(instance);
  const { stopCause, node, home } = instance;
  if (!stopCause) return "its probe failed";
  if (stopCause.kind === "banned" && home) return banClause(instance, home);
  if (stopCause.kind === "displaced" && node) return `it moves to ${node.name}, as ${whyThere(instance)}`;
  return clauseFor(schedule, instance, stopCause);
}

/** Undefined if neither the configuration nor any node knows the id. */
export function explain(schedule: Schedule, resourceId: string): Explanation | undefined {
  const instances = instancesOf(schedule, resourceId);
  if (!instances) return undefined;
  const [first] = instances;
  if (!first) return { resource: resourceId, summary: `${resourceId} has no members`, details: [], remedies: [] };

  // A group goes where its first member goes, and ends at the first member that is in trouble.
  const subject = instances.find(troubleOf) ?? first;
  const chain = chainFrom(schedule, subject);
  const root = chain.at(-1) ?? subject;
  const details = [
    ...(first.id === resourceId ? [] : instances.map((member) => `${member.id} ${stateOf(member)}`)),
    ...chainLines(chain),
    ...scoreLines(root.hold || root.veto ? undefined : root),
    ...failureLines(new Set([subject, root])),
  ];
  const summary = summaryOf(schedule, resourceId, instances, subject);
  return { resource: resourceId, summary, details, remedies: remediesFor(root) };
}

function instancesOf({ instances, members }: Schedule, resourceId: string): Instance[] | undefined {
  const ids = members.get(resourceId);
  if (ids) return ids.map((id) => instances.get(id)).filter((instance) => instance !== undefined);
  const removed = instances.get(resourceId);
  return removed && removed.sightings.length > 0 ? [removed] : undefined;
}

/** The nodes on which it has been started or found, and has not stopped since. */
function runningOn({ sightings }: Instance): Node[] {
  return sightings.filter(({ active, record }) => active && isActive(record)).map(({ node }) => node);
}

/** The one reason that matters most, if anything is amiss. */
function troubleOf(instance: Instance): Reason | undefined {
  const { id, hold, pinnedBy, stopCause, downCause, obstacle, wait, copies, sightings } = instance;
  if (hold?.kind === "blocked" || hold?.kind === "blocked-for-running-twice") return hold;
  if (pinnedBy && stopCause) return { kind: "stops-after", other: pinnedBy.id };
  if (obstacle) return obstacle;
  const fence = sightings.find(({ active, node }) => active && node.fence)?.node.fence;
  if (fence) return fence;
  if (wait && wait.kind !== "action" && (stopCause || instance.starts)) return wait;
  if (downCause) return dependenceBehind(instance) ?? downCause;
  if (!instance.resource) return hold;
  const failed = copies.find((copy) => copy.failed);
  if (failed?.failed) return { kind: "failed", resource: id, node: failed.node.name, failure: failed.failed };
  if (stopCause?.kind === "running-twice") return stopCause;
  return runningOn(instance).length === 0 ? wait : undefined;
}

/** If an instance has no node because its primary has none, that is the cause worth telling. */
function dependenceBehind({ downCause, primaries }: Instance): Dependence | undefined {
  if (downCause?.kind !== "nowhere") return undefined;
  const colocation = primaries.find(({ primary, score }) => score >= INFINITY && !primary.node && !primary.unseen);
  return colocation && { kind: "needs", other: colocation.primary.id, origin: colocation.origin };
}

function clauseFor(schedule: Schedule, instance: Instance, reason: Reason): string {
  if (reason.kind === "needs" || reason.kind === "stops-after") {
    const other = schedule.instances.get(reason.other);
    return other ? `${describe(reason)}, which ${predicamentOf(other)}` : describe(reason);
  }
  if (reason.kind === "action" && reason.resource === instance.id && reason.action === "start") {
    return `starting on ${reason.node}`;
  }
  if (reason.kind !== "nowhere") return describe(reason);
  const clauses = banClauses(instance);
  const more = clauses.length > MAX_NODES_IN_SHORT ? [`and ${clauses.length - MAX_NODES_IN_SHORT} more`] : [];
  const why = [...clauses.slice(0, MAX_NODES_IN_SHORT), ...more].join("; ");
  return why === "" ? describe(reason) : `${describe(reason)}: ${why}`;
}

function predicamentOf({ hold, pinnedBy, veto, downCause }: Instance): string {
  if (hold?.kind === "blocked" || hold?.kind === "blocked-for-running-twice") return "is blocked";
  if (hold) return downCause ? "is not running and not managed" : "is not managed";
  if (pinnedBy) return "cannot stop";
  if (veto?.kind === "target-role") return "has target-role Stopped";
  return downCause ? "cannot run anywhere" : "runs elsewhere";
}

/** What counts most against a node: the first ban, or else the lowest score. */
function objectionTo({ scores }: Instance, node: Node): ScoreSource | undefined {
  const against = scores.contributions.filter((entry) => entry.node === node && entry.score < 0);
  return against.sort((a, b) => a.score - b.score)[0]?.source;
}

/** One clause for each objection. Nodes that share one are named together. */
function banClauses(instance: Instance): string[] {
  const alike = new Map<string, Node[]>();
  for (const node of instance.scores.nodes) {
    const gist = banClause(instance, node, "");
    alike.set(gist, [...(alike.get(gist) ?? []), node]);
  }
  return [...alike.values()].flatMap((nodes) =>
    nodes.slice(0, 1).map((first) => banClause(instance, first, listOf(nodes.map(({ name }) => name)))),
  );
}

function banClause(instance: Instance, node: Node, where = node.name): string {
  const source = objectionTo(instance, node);
  if (!source) return `${node.name} is ruled out`;
  if (source.kind === "location") return `${describe(source)} bans ${where}`;
  if (source.kind === "with") return `must run with ${source.other}`;
  if (source.kind === "apart") return `must not run with ${source.other}, which has ${where}`;
  if (source.kind === "hard-error" || source.kind === "failed-too-often") return describe({ ...source, node: where });
  return describe(source);
}

function stateOf(instance: Instance): string {
  const nodes = listOf(runningOn(instance).map(({ name }) => name));
  if (nodes === "") return "is not running";
  const doubtful = instance.sightings.some(({ active, failed, node }) => active && (failed ?? node.fence));
  return `${doubtful ? "may be running" : "runs"} on ${nodes}`;
}

function summaryOf(schedule: Schedule, id: string, instances: readonly Instance[], subject: Instance): string {
  const partly = runningOn(subject).length === 0 && instances.some((member) => runningOn(member).length > 0);
  const state = `${id} ${partly ? "runs only in part" : stateOf(subject)}`;
  const trouble = shortReason(schedule, id);
  if (trouble !== undefined) return `${state}: ${trouble}`;
  const { hold, stopCause, node, home } = subject;
  if (hold) return `${state}, and is left alone: ${describe(hold)}`;
  if (!stopCause || !node) return `${state}: ${whyThere(subject)}`;
  if (node === home) return `${state}, and restarts: ${describe(stopCause)}`;
  const why = stopCause.kind === "banned" && home ? banClause(subject, home) : whyThere(subject);
  return `${state}, and moves to ${node.name}: ${why}`;
}

function whyThere(instance: Instance): string {
  const { scores, node, tied } = instance;
  if (tied.length > 0) return `of the ${tied.length} nodes with the best score, none had fewer resources`;
  const primary = instance.primaries.find(({ score }) => score >= INFINITY)?.primary;
  if (primary) return `it must run with ${primary.id}`;
  if (scores.totals.filter((total) => total >= 0).length === 1) return "no other node may run it";
  return `that node has the best score, ${formatScore(node ? scores.of(node) : 0)}`;
}

/** Follows the trouble from one resource to the next, down to the one whose trouble is its own. */
function chainFrom(schedule: Schedule, subject: Instance): Instance[] {
  const chain = new Set([subject]);
  for (const instance of chain) {
    const trouble = troubleOf(instance) ?? (instance === subject ? undefined : pinOf(instance));
    const other = trouble && "other" in trouble ? schedule.instances.get(trouble.other) : undefined;
    if (other) chain.add(other);
  }
  return [...chain];
}

function pinOf({ pinnedBy }: Instance): Reason | undefined {
  return pinnedBy && { kind: "stops-after", other: pinnedBy.id };
}

function chainLines(chain: readonly Instance[]): string[] {
  const lines = chain.flatMap((instance) => {
    const reason = troubleOf(instance) ?? instance.hold ?? pinOf(instance);
    if (!reason) return [];
    const origin = reason.kind === "needs" ? ` (${describeOrigin(reason.origin)})` : "";
    return [`${instance.id}: ${describe(reason)}${origin}`];
  });
  if (lines.length <= MAX_LINKS_SHOWN) return lines;
  return [
    ...lines.slice(0, MAX_LINKS_SHOWN - 2),
    `(and so on, through ${lines.length - MAX_LINKS_SHOWN + 1} more)`,
    ...lines.slice(-1),
  ];
}

function scoreLines(instance: Instance | undefined): string[] {
  if (!instance) return [];
  const { id, scores } = instance;
  return scores.nodes.flatMap((node) => {
    const verdict = node === instance.node ? ", chosen" : scores.of(node) < 0 ? ", ruled out" : "";
    const terms = scores.contributions
      .filter((entry) => entry.node === node)
      .map(({ score, source }) => `  ${score > 0 ? "+" : ""}${formatScore(score)} ${describe(source)}`);
    return [`${id} on ${node.name}: score ${formatScore(scores.of(node))}${verdict}`, ...terms];
  });
}

function failureLines(instances: ReadonlySet<Instance>): string[] {
  return [...instances].flatMap(({ id, sightings }) =>
    sightings.flatMap(({ node, record }) =>
      record.failures.map((failure) => {
        const incident = describeIncident({ resource: id, node: node.name, failure });
        return `${id}: ${incident}; fail count ${formatScore(failure.count)}`;
      }),
    ),
  );
}

function remediesFor(instance: Instance): string[] {
  const { id, hold, scores, node } = instance;
  const trouble = troubleOf(instance);
  const reasons = [trouble, hold].filter((reason) => reason !== undefined);
  for (const { score, source, node: scored } of scores.contributions) {
    const keepsItDown = trouble?.kind === "nowhere" && score < 0;
    const leftByMove =
      source.kind === "location" && source.constraint.startsWith("cli-") && (score < 0 || scored === node);
    if (keepsItDown || (leftByMove && !trouble)) reasons.push(source);
  }
  return [...new Set(reasons.flatMap((reason) => remedyFor(reason, id) ?? []))];
}
