// A plan as Pacemaker sums it up: one change for each node and instance, and the scores that led to it.
import type { Role } from "../../cib/configuration.ts";
import { utilizationOf } from "../../cib/settings.ts";
import type { Action } from "../../scheduler/plan.ts";
import { groupBy } from "../../scheduler/group-by.ts";
import type { Dependence, Reason } from "../../scheduler/reasons.ts";
import type { Schedule } from "../../scheduler/schedule.ts";
import type { Instance, Node } from "../../scheduler/state.ts";
import { primitivesIn, type Picture, type PrimitivePicture } from "./picture.ts";

export interface NodeChange {
  readonly task: string;
  readonly node: string;
  readonly reason?: string;
}

export interface Place {
  readonly node: string;
  readonly role: Role;
}

export interface ResourceChange {
  readonly change: "Start" | "Stop" | "Move" | "Migrate" | "Restart" | "Recover" | "Reload" | RoleChange;
  readonly id: string;
  readonly from?: Place;
  readonly to?: Place;
  readonly reason?: string;
  /** It is called for, and cannot be done. */
  readonly blocked?: boolean;
}

type RoleChange = "Promote" | "Demote" | "Re-promote";

/** The nodes that are `unseen` have never been up. */
export function nodeChangesOf({ actions, cluster }: Schedule, unseen: ReadonlySet<string>): NodeChange[] {
  return actions.flatMap(({ action, node = "" }): NodeChange[] => {
    if (action === "unfence") return [{ task: "Fence (on)", node, reason: "required by resource" }];
    if (action !== "fence") return [];
    const reason = unseen.has(node)
      ? "node is unclean"
      : whyFenced(cluster.nodes.find(({ name }) => name === node)?.fence);
    return [{ task: `Fence (${cluster.settings.fenceAction})`, node, reason }];
  });
}

function whyFenced(cause: Node["fence"]): string {
  switch (cause?.kind) {
    case "terminate":
      return "termination was requested";
    case "fenced-without-quorum":
      return "cluster does not have quorum";
    case "fenced-for-ticket":
      return "deadman ticket was lost";
    case "fenced-after-failure":
      return `${cause.resource} failed there`;
    default:
      return "peer is no longer part of the cluster";
  }
}

export function resourceChangesOf(plan: Schedule, picture: Picture): ResourceChange[] {
  const keyOf = ({ resource = "", replica }: Action): string =>
    replica && !resource.includes(":") ? `${resource}:${replica.number}` : resource;
  const actions = groupBy(
    plan.actions.filter(({ inFlight }) => !inFlight),
    keyOf,
  );
  return picture.resources.flatMap(primitivesIn).flatMap((shown) => {
    const instance = plan.instances.get(shown.instanceId);
    return instance ? changesOf(plan, shown, instance, actions.get(shown.instanceId) ?? []) : [];
  });
}

function changesOf(
  plan: Schedule,
  shown: PrimitivePicture,
  instance: Instance,
  actions: readonly Action[],
): ResourceChange[] {
  const { instanceId: id, role, promotable } = shown;
  const has = (wanted: Action["action"]): boolean => actions.some(({ action }) => action === wanted);
  const places = shown.nodes.map(({ name }): Place => ({ node: name, role }));
  const [from] = places;
  const nextRole = instance.role === "Started" && promotable ? "Unpromoted" : instance.role;
  const to = instance.node && nextRole !== "Stopped" ? { node: instance.node.name, role: nextRole } : undefined;
  const arrives = has("start") || has("migrate_from");
  if (instance.hold) return [];

  if (!from) {
    if (arrives) return [{ change: has("promote") ? "Promote" : "Start", id, to }];
    const reason = whyNot(plan, instance.downCause);
    const node = (instance.choice ?? favouriteOf(instance))?.name;
    return node && reason ? [{ change: "Start", id, to: { node, role: "Started" }, reason, blocked: true }] : [];
  }
  if (!to || (instance.stopCause && !arrives)) {
    if (!instance.stopCause && instance.copies.length > 0) return [];
    const reason = whyNot(plan, instance.downCause) ?? "node availability";
    const blocked = !has("stop") && (instance.obstacle ?? instance.pinnedBy) !== undefined;
    return places.map((place) => ({ change: "Stop", id, from: place, reason, blocked }));
  }
  if (has("migrate_to") || has("migrate_from")) return [{ change: "Migrate", id, from, to }];
  if (arrives) {
    const change = shown.failed ? "Recover" : from.node === to.node ? "Restart" : "Move";
    return [
      { change, id, from, to, reason: change === "Restart" ? whyRestarted(plan, instance.stopCause) : undefined },
    ];
  }
  if (has("promote")) return [{ change: has("demote") ? "Re-promote" : "Promote", id, from, to }];
  if (has("demote")) return [{ change: "Demote", id, from, to }];
  return has("reload") ? [{ change: "Reload", id, from, to }] : [];
}

/** Where it would go if it were allowed to run. */
function favouriteOf({ scores, replica, downCause }: Instance): Node | undefined {
  if (downCause?.kind !== "no-quorum") return undefined;
  return scores.candidates().sort((a, b) => scores.of(b) - scores.of(a))[replica?.number ?? 0];
}

/** Of a group or a clone, it is the end of all its starts or promotions. */
function awaited({ instances }: Schedule, { other, role }: Dependence): string {
  const [start, promote] = instances.has(other) ? ["start", "promote"] : ["running", "promoted"];
  return `${other} ${role ? promote : start}`;
}

function whyNot(plan: Schedule, cause: Reason | undefined): string | undefined {
  if (cause?.kind === "no-quorum") return "no quorum";
  if (cause?.kind !== "needs") return undefined;
  return cause.origin.kind === "colocation" ? `colocation with ${cause.other}` : `unrunnable ${awaited(plan, cause)}`;
}

function whyRestarted(plan: Schedule, cause: Reason | undefined): string | undefined {
  if (cause?.kind === "restarts-with") return `required ${awaited(plan, cause)}`;
  const isChanged = cause?.kind === "parameters-changed" || cause?.kind === "agent-changed";
  return isChanged ? "resource definition change" : undefined;
}

export interface Allocation {
  readonly id: string;
  /** By the node's name. */
  readonly scores: readonly (readonly [string, number])[];
  readonly node: string | undefined;
  readonly utilization: ReadonlyMap<string, number>;
  readonly promotionScore: number | undefined;
}

export function allocationsOf({ cluster }: Schedule): Allocation[] {
  return cluster.instances.map(({ id, scores, choice, resource, candidacy, replica }) => ({
    id,
    scores: cluster.nodes.map((node) => [node.name, scores.of(node)] as const),
    node: choice?.name,
    utilization: resource ? utilizationOf(resource.primitive) : new Map(),
    promotionScore: replica?.clone.settings.promotable ? (candidacy?.score ?? 0) : undefined,
  }));
}
