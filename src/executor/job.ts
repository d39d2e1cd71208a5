// What a lane is asked to do, and with which definition it does it.
import type { Definition, Grant, OperationDefinition } from "../cib/definition.ts";
import { volumesHeldBy } from "../cib/inventory/parts.ts";
import type { Reloading } from "../cib/metadata.ts";
import { isActive, type LaneAction, type Migration } from "../cib/status.ts";
import type { Instance } from "./instance.ts";

export interface Job {
  readonly action: LaneAction;
  readonly why: string;
  readonly change?: string;
  readonly grant?: Grant;
  /** In place of the configured ones, where the node might work those out otherwise than the controller did. */
  readonly parameters?: Readonly<Record<string, string>>;
  /** More meta attributes for this run alone: the instance's number, and the notification variables. */
  readonly meta?: Readonly<Record<string, string>>;
  /** With a probe, it runs no agent: it warns the target that the resource may soon arrive. */
  readonly migration?: Migration;
  /** With a stop, in place of a pod's own grace period. */
  readonly graceMs?: number;
  /** With a demote. Some agents demote by stopping their service, which a monitor before the stop would call a failure. */
  readonly stopFollows?: true;
  /** With a probe, it runs no agent: what is active counts as failed, on the operator's word. */
  readonly fails?: true;
  /** The probe with which a new daemon takes over from the last. */
  readonly adopts?: true;
  /** The node does it of its own accord, knowing nothing of what other nodes are doing. */
  readonly unbidden?: true;
}

/** These may make a node an owner, or move a resource to one. */
export const ADVANCES: readonly LaneAction[] = ["start", "promote", "migrate_to", "migrate_from"];

const NEEDS_ACTIVE: readonly LaneAction[] = ["promote", "demote", "migrate_to", "reload", "notify"];

/** It was planned on a state that the instance has since left. */
export function isMoot({ action, fails }: Job, instance: Instance | undefined): boolean {
  if (action === "cleanup") return !instance?.failures.length;
  // A failed stop or demote calls for more than the restart that would take its place.
  if (fails && instance?.failed && instance.failed.action !== "monitor") return true;
  return (fails ?? NEEDS_ACTIVE.includes(action)) && !(instance && isActive(instance));
}

/** It was ordered before the cluster had any volumes, so nobody has locked those that it would now be given. */
export function predatesVolumes({ action, parameters }: Job, current: Definition): boolean {
  return action === "start" && !parameters && volumesHeldBy(current.parameters).length > 0;
}

/** The definition that the instance has once the job has begun. What runs changes its parameters only by a reload. */
export function definitionFor(job: Job, current: Definition, instance: Instance | undefined): Definition {
  const parameters = parametersKept(job, instance) ?? job.parameters ?? current.parameters;
  return { ...current, parameters, meta: withNumber(current.meta, job.meta?.clone) };
}

/** What may have arrived by a migration is looked for, and stopped, with the parameters that its warning brought. */
function parametersKept({ action, migration }: Job, instance: Instance | undefined): Job["parameters"] {
  if (!instance || action === "reload") return undefined;
  const mayHaveArrived = instance.awaits !== undefined && action !== "start" && !migration;
  return isActive(instance) || mayHaveArrived ? instance.definition.parameters : undefined;
}

/** The configuration gives no number to the instances of an anonymous clone. */
export function withNumber(meta: Definition["meta"], clone: string | undefined): Definition["meta"] {
  return clone === undefined || meta.clone === undefined ? meta : { ...meta, clone };
}

export function operationFor(
  action: Exclude<LaneAction, "delete">,
  { operations }: Definition,
  reloading: Reloading | undefined,
): OperationDefinition {
  if (action === "reload") return operations[reloading?.action ?? "reload"];
  return operations[action === "cleanup" || action === "refresh" ? "probe" : action];
}

export function metaFor({ meta, migration }: Job): Record<string, string> {
  return { ...meta, ...(migration && { migrate_source: migration.source, migrate_target: migration.target }) };
}
