// The states that a client can wait for. Each judges one overview, and remembers none.
import type {
  FailureOverview,
  InstanceOverview,
  NodeOverview,
  Overview,
  ResourceOverview,
} from "../cluster/overview.ts";
import { isNewer, type Revision } from "../cluster/revision.ts";

export type Verdict =
  | { readonly type: "reached"; readonly overview: Overview }
  | { readonly type: "pending"; readonly waitingFor: readonly string[] }
  | { readonly type: "unreachable"; readonly why: string };

export interface Goal {
  /** Completes "waiting for …", as in "db to start". */
  readonly what: string;
  readonly judge: (overview: Overview) => Verdict;
}

/** Only an overview from a live controller that knew of the request counts. A store that rolls back shows older ones. */
export function judge(goal: Goal, overview: Overview, revision: Revision, seenFrom: Revision): Verdict | undefined {
  return overview.quorum && overview.controller !== null && !isNewer(seenFrom, revision)
    ? goal.judge(overview)
    : undefined;
}

export const anyOverview: Goal = {
  what: "the status",
  judge: (overview) => ({ type: "reached", overview }),
};

export const settled: Goal = {
  what: "the cluster to settle",
  judge(overview) {
    if (overview.settled) return { type: "reached", overview };
    if (overview.blocked === undefined) return { type: "pending", waitingFor: overview.waitingFor };
    return { type: "unreachable", why: sentence(`The cluster cannot settle: ${overview.blocked}`) };
  },
};

/** Here and below, `ids` are primitives. A clone has started once it has all the instances that it can get, and one at least. */
export function started(ids: readonly string[]): Goal {
  return eachResource(ids, "start", { holds: (resource) => healthyNodes(resource).length > 0, ifGone: "fails" });
}

/** No instance is left anywhere, failed and lost ones included, so whatever it held is released (G5). */
export function stopped(ids: readonly string[]): Goal {
  return eachResource(ids, "stop", { holds: ({ instances }) => instances.length === 0, ifGone: "holds" });
}

/** With `node`, there. */
export function promoted(ids: readonly string[], node?: string): Goal {
  const holds = (resource: ResourceOverview): boolean =>
    healthyNodes(promotedPart(resource)).some((name) => node === undefined || name === node);
  return eachResource(ids, node === undefined ? "be promoted" : `be promoted on ${node}`, { holds, ifGone: "fails" });
}

/** With `node`, only there. An instance that has failed or is lost may still be promoted, so it counts. */
export function demoted(ids: readonly string[], node?: string): Goal {
  const holds = (resource: ResourceOverview): boolean =>
    promotedPart(resource).instances.every((instance) => node !== undefined && instance.node !== node);
  return eachResource(ids, node === undefined ? "be demoted" : `be demoted on ${node}`, { holds, ifGone: "holds" });
}

export function promotedAwayFrom(ids: readonly string[], node: string): Goal {
  const holds = (resource: ResourceOverview): boolean => runsAwayFrom(promotedPart(resource), node);
  return eachResource(ids, `be promoted away from ${node}`, { holds, ifGone: "fails" });
}

/** A clone's other instances may stay where they are. */
export function runningOn(ids: readonly string[], node: string): Goal {
  const holds = (resource: ResourceOverview): boolean =>
    healthyNodes(resource).includes(node) &&
    (resource.clone !== undefined || resource.instances.every((instance) => instance.node === node));
  return eachResource(ids, `move to ${node}`, { holds, ifGone: "fails" });
}

export function runningAwayFrom(ids: readonly string[], node: string): Goal {
  const holds = (resource: ResourceOverview): boolean => runsAwayFrom(resource, node);
  return eachResource(ids, `move away from ${node}`, { holds, ifGone: "fails" });
}

/** They may run elsewhere, or nowhere. */
export function absentFrom(ids: readonly string[], node: string): Goal {
  return eachResource(ids, `leave ${node}`, { holds: (resource) => !isOn(resource, node), ifGone: "holds" });
}

/** Nothing more will happen to them by itself, whatever state that leaves them in. Without `ids`, to any. */
export function atRest(ids?: readonly string[]): Goal {
  return {
    what: `${ids ? listOf(ids) : "the resources"} to come to rest`,
    judge(overview) {
      const wanted = ids && new Set(ids);
      const waitingFor = overview.resources.filter(({ id }) => wanted?.has(id) ?? true).flatMap(outstanding);
      return waitingFor.length > 0 ? { type: "pending", waitingFor } : { type: "reached", overview };
    },
  };
}

/** The nodes run nothing that the cluster manages, and what they ran before, `evicted`, has come to rest. */
export function vacated(nodes: readonly string[], evicted: readonly string[]): Goal {
  return {
    what: `${listOf(nodes)} to go into standby`,
    judge(overview) {
      const held = new Set(overview.nodes.flatMap(({ name, holds }) => (nodes.includes(name) ? holds : [])));
      const left = overview.resources.filter(({ id, managed }) => managed && held.has(id));
      const stuck = left.filter((resource) => outstanding(resource).length === 0);
      if (stuck.length > 0) return unreachable(stuck, `leave ${listOf(nodes)}`, overview);
      return atRest([...evicted, ...left.map(({ id }) => id)]).judge(overview);
    },
  };
}

/** `before` is the node as it was when the fence was asked for. */
export function fenced(before: NodeOverview): Goal {
  const { name } = before;
  return {
    what: `${name} to be fenced`,
    judge(overview) {
      const node = overview.nodes.find((candidate) => candidate.name === name);
      if (node && node.timesDown > before.timesDown) return { type: "reached", overview };
      if (node?.condemned && node.fenceError === undefined) return { type: "pending", waitingFor: [`fence ${name}`] };
      if (node?.state === "offline") return { type: "reached", overview };
      const why = node?.fenceError ?? "the verdict was dropped before a device confirmed it";
      return { type: "unreachable", why: sentence(`${name} was not fenced: ${why}`) };
    },
  };
}

interface Placed {
  readonly instances: readonly InstanceOverview[];
}

function promotedPart({ instances }: Placed): Placed {
  return { instances: instances.filter(({ role }) => role === "Promoted") };
}

function runsAwayFrom(resource: Placed, node: string): boolean {
  return healthyNodes(resource).length > 0 && !isOn(resource, node);
}

function healthyNodes({ instances }: Placed): string[] {
  return instances.filter(({ failed, lost }) => !failed && !lost).map(({ node }) => node);
}

/** Such as "start failed on node1 (rc 1): port 80 is in use". */
export function describeFailure({ action, intervalMs, node, ending, rc, exitReason }: FailureOverview): string {
  const operation = action === "monitor" && intervalMs === 0 ? "probe" : action;
  const outcome = {
    exited: `failed on ${node} (rc ${rc})`,
    timeout: `timed out on ${node}`,
    missing: `found no agent on ${node}`,
  }[ending];
  return `${operation} ${outcome}${exitReason ? `: ${exitReason}` : ""}`;
}

interface Condition {
  readonly holds: (resource: ResourceOverview) => boolean;
  /** For a resource that is deleted meanwhile, and that no node knows any more. */
  readonly ifGone: "holds" | "fails";
}

/** A state counts only once nothing is planned or in flight for the resource, since that could undo it. */
function eachResource(ids: readonly string[], verb: string, { holds, ifGone }: Condition): Goal {
  return {
    what: `${listOf(ids)} to ${verb}`,
    judge(overview) {
      const byId = new Map(overview.resources.map((resource) => [resource.id, resource]));
      const gone = ifGone === "fails" ? ids.filter((id) => !byId.has(id)) : [];
      if (gone.length > 0) return { type: "unreachable", why: `${listOf(gone)} cannot ${verb}: deleted meanwhile.` };
      const open = ids.flatMap((id) => byId.get(id) ?? []).filter((one) => one.waitingFor.length > 0 || !holds(one));
      if (open.length === 0) return { type: "reached", overview };
      const stuck = open.filter((resource) => outstanding(resource).length === 0);
      return stuck.length > 0
        ? unreachable(stuck, verb, overview)
        : { type: "pending", waitingFor: open.flatMap(outstanding) };
    },
  };
}

/** What will still happen to the resource without the operator. */
function outstanding({ blocked, waitingFor }: ResourceOverview): readonly string[] {
  return blocked === undefined ? waitingFor : [];
}

function unreachable(stuck: readonly ResourceOverview[], verb: string, { nodes }: Overview): Verdict {
  const lines = stuck.flatMap((resource) => [
    sentence(`${resource.id} cannot ${verb}: ${resource.blocked ?? whyStuck(resource, nodes)}`),
    ...resource.failures.map((failure) => `  ${describeFailure(failure)}`),
  ]);
  return { type: "unreachable", why: lines.join("\n") };
}

/** What a clone lacks is not why the instances that it has are left alone. */
function whyStuck(resource: ResourceOverview, nodes: readonly NodeOverview[]): string {
  const isLeftAlone = resource.clone !== undefined && !resource.managed && resource.instances.length > 0;
  return (isLeftAlone ? undefined : resource.reason) ?? whereabouts(resource, nodes);
}

function whereabouts(resource: ResourceOverview, nodes: readonly NodeOverview[]): string {
  const { instances, managed } = resource;
  const inRole = promotedPart(resource).instances;
  const where = (some: readonly InstanceOverview[]): string => listOf([...new Set(some.map(({ node }) => node))]);
  let place = instances.length > 0 ? `it stays on ${where(instances)}` : "it stays stopped";
  if (inRole.length > 0) place += `, promoted on ${where(inRole)}`;
  const frozen = nodes.find(({ name, state }) => state === "maintenance" && isOn(resource, name));
  if (frozen) return `${place}, as ${frozen.name} is in maintenance. Run "systole node ready ${frozen.name}"`;
  return managed ? place : `${place}, as it is not managed`;
}

function isOn({ instances }: Placed, node: string): boolean {
  return instances.some((instance) => instance.node === node);
}

function listOf(names: readonly string[]): string {
  return names.join(", ");
}

function sentence(text: string): string {
  return text.endsWith(".") ? text : `${text}.`;
}
