// What `status` says beside a resource, and what the history says of an action.
import { cloneOf, primitiveIdOf } from "../cib/resources.ts";
import { banClauseOn, banClauses, clauseFor, whyNonePromoted, whyPromoted, whyThere } from "./explain-clauses.ts";
import { instancesOf, isSurplus, objectionsTo, promotedOn, promotionTroubleOf, troubleOf } from "./explain-trouble.ts";
import type { Action } from "./plan.ts";
import type { Schedule } from "./schedule.ts";
import type { Instance, Node } from "./state.ts";
import { describe } from "./wording.ts";

/** One clause for a resource that is not running, lacks instances, is not promoted or is stuck. Else undefined. */
export function shortReason(schedule: Schedule, id: string): string | undefined {
  const instances = instancesOf(schedule, id) ?? [];
  if (schedule.members.has(id) && isCloned(schedule, id))
    return cloneReason(schedule, id, instances, { passing: true });
  for (const instance of instances) {
    const trouble = troubleOf(instance);
    if (trouble) return prefixFor(id, instance) + clauseFor(schedule, instance, trouble);
  }
  return undefined;
}

export function isCloned({ cluster, instances, members }: Schedule, id: string): boolean {
  const [first] = members.get(id) ?? [];
  if (first !== undefined) return instances.get(first)?.replica !== undefined;
  return cloneOf(cluster.configuration, id) !== undefined;
}

/** Names the instance, unless that goes without saying. The first member of a group speaks for the group. */
export function prefixFor(id: string, { id: own, lane, group }: Instance): string {
  const speaksForAll = !lane.includes(":") && (!group || group.members[0]?.id === own);
  return own === id || lane === id || speaksForAll ? "" : `${lane}: `;
}

/**
 * An instance that is stuck matters most, then the want of a promoted one, then those that have no node.
 * `passing` counts the wait for an action as a reason too.
 */
export function cloneReason(
  schedule: Schedule,
  id: string,
  instances: readonly Instance[],
  { passing }: { passing: boolean },
): string | undefined {
  const wanted = instances.filter((instance) => !isSurplus(instance));
  const troubled = instances.flatMap((instance) => {
    const trouble = isSurplus(instance) && instance.sightings.length === 0 ? undefined : troubleOf(instance);
    return trouble && (passing || trouble.kind !== "action") ? [{ instance, trouble }] : [];
  });
  const gravest = troubled.find(({ instance, trouble }) => trouble !== instance.downCause && trouble.kind !== "needs");
  if (gravest) return prefixFor(id, gravest.instance) + clauseFor(schedule, gravest.instance, gravest.trouble);
  if (wanted.length === 0) return "clone-max is 0";
  const [first] = troubled;
  if (first && wanted.every(({ downCause }) => downCause)) return clauseFor(schedule, first.instance, first.trouble);
  if (wanted[0]?.replica?.clone.settings.promotable && !wanted.some(({ role }) => role === "Promoted")) {
    const isNow = wanted.some((instance) => promotedOn(instance).length > 0);
    return `nothing ${isNow ? "can stay" : "is"} promoted: ${whyNonePromoted(schedule, wanted)}`;
  }
  if (!first) return undefined;
  const { instance, trouble } = first;
  if (isSurplus(instance)) return `${instance.lane}: ${describe(trouble)}`;
  const countOf = (some: readonly Instance[]): number => new Set(some.map(({ replica }) => replica)).size;
  const down = countOf(wanted.filter(({ downCause }) => downCause));
  const part =
    instance.replica?.members[0] === instance || primitiveIdOf(instance.lane) === id ? "" : `${instance.lane}: `;
  const why = trouble.kind === "nowhere" ? banClauses(schedule, instance) : clauseFor(schedule, instance, trouble);
  return `${down} of ${countOf(wanted)} instances cannot run: ${part}${why}`;
}

type Deed = Pick<Action, "action" | "resource" | "node" | "replica" | "peer">;

/** Why the plan has this action, for the history and for `simulate`. */
export function motive(schedule: Schedule, deed: Deed): string {
  const instance = instanceBehind(schedule, deed);
  switch (deed.action) {
    case "point":
      return "it keeps other actions in order";
    case "fence": {
      const fence = schedule.cluster.nodes.find(({ name }) => name === deed.node)?.fence;
      return !fence || fence.kind === "lost" ? "it is lost" : describe(fence);
    }
    case "unfence":
      return "it has not been unfenced since it came up";
    case "shutdown":
      return "it has asked to shut down";
    case "probe":
      return "its state was unknown";
    case "cleanup":
    case "refresh":
      return "its failures no longer count";
    case "delete":
      return instance?.resource ? "its record is out of date" : "it is no longer configured";
    case "notify":
      return "another instance of its clone changes";
    case "reload":
      return "parameters have changed that its agent can reload";
    case "start":
      return instance ? whyThere(schedule, instance) : "it is under way";
    case "promote":
      return instance ? whyPromoted(schedule, instance) : "it is under way";
    case "demote":
      return instance ? whyDemoted(schedule, instance, deed) : "it is under way";
    case "stop":
    case "migrate_to":
    case "migrate_from":
      return instance ? whyItLeaves(schedule, instance, deed) : "it is under way";
  }
}

function instanceBehind({ instances }: Schedule, { resource = "", replica }: Deed): Instance | undefined {
  return instances.get(replica ? `${primitiveIdOf(resource)}:${replica.number}` : resource);
}

function whyItLeaves(schedule: Schedule, instance: Instance, deed: Deed): string {
  const { stopCause, node, home, strays, migration, lane } = instance;
  const stray = deed.action === "stop" ? strays.find((each) => each.node.name === deed.node) : undefined;
  if (stray?.failed) return describe({ kind: "failed", resource: lane, node: stray.node.name, failure: stray.failed });
  if (stray?.record.migration) return `it has migrated to ${stray.record.migration.target}`;
  if (stray) return "it was found there, but runs elsewhere";
  const from = migration?.source ?? instance.copies[0]?.node ?? home;
  if (stopCause && stopCause.kind !== "banned" && stopCause.kind !== "displaced")
    return clauseFor(schedule, instance, stopCause);
  if (!stopCause && !migration) return "a copy is left there";
  const trouble = node ? undefined : troubleOf(instance);
  if (trouble?.kind === "needs") return clauseFor(schedule, instance, trouble);
  if (from && (!node || isDrivenFrom(instance, from))) return banClauseOn(schedule, instance, from);
  return node ? `it moves to ${node.name}, as ${whyThere(schedule, instance)}` : "it cannot run anywhere";
}

function whyDemoted(schedule: Schedule, instance: Instance, deed: Deed): string {
  const { demoteCause, stopCause } = instance;
  if (demoteCause?.kind === "not-chosen") {
    return clauseFor(schedule, instance, promotionTroubleOf(schedule, instance) ?? demoteCause);
  }
  if (demoteCause && !stopCause) return clauseFor(schedule, instance, demoteCause);
  return whyItLeaves(schedule, instance, { ...deed, action: "stop" });
}

/** Why an instance that goes on running leaves the node that it has. */
export function whyItMoves(schedule: Schedule, instance: Instance): string {
  const { home } = instance;
  return home && isDrivenFrom(instance, home) ? banClauseOn(schedule, instance, home) : whyThere(schedule, instance);
}

/** Rather than drawn to another node. */
function isDrivenFrom(instance: Instance, node: Node): boolean {
  const objection = objectionsTo(instance).get(node);
  return objection !== undefined && objection.source.kind !== "with";
}
