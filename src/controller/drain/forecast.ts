// What a drain is in for: who leaves with whom, who stays, and what stands in its way. The scheduler is asked, what if.
import { dependenciesOf } from "../../cib/dependencies.ts";
import type { Departure, Drain } from "../../cluster/drains.ts";
import { shortReason } from "../../scheduler/explain.ts";
import type { Schedule } from "../../scheduler/schedule.ts";
import { type Instance, isFixed } from "../../scheduler/state.ts";
import { servesVolume } from "../../scheduler/volumes/rigs.ts";
import { describe } from "../../scheduler/wording.ts";
import { breachBy, describeDeadlock, disruptedBy, hasBudgets } from "./budgets.ts";
import { partiesOf, primariesOf } from "./parties.ts";
import {
  isBoundAway,
  isPromoted,
  isStranded,
  primitiveOf,
  residentsOf,
  type Scene,
  successorOf,
  supposeEvicted,
} from "./scene.ts";
import { hasOwnVolume } from "./volumes.ts";

export interface Party {
  /** The ids of its primitives. */
  readonly resources: readonly string[];
  /** It takes its turn in the queue. */
  readonly hasVolumes: boolean;
  /** Instances of clones, which the others may need for as long as they are on the node. */
  readonly isLast: boolean;
}

export interface Forecast {
  /** Those that have yet to be evicted, in the order in which they leave. */
  readonly parties: readonly Party[];
  /** Why, by primitive. */
  readonly staying: ReadonlyMap<string, string>;
  /** Where each primitive would go, and how. */
  readonly routes: ReadonlyMap<string, Route>;
  readonly obstacles: readonly string[];
}

export type Terms = Pick<Drain, "node" | "options" | "evictions">;

type Route = Pick<Departure, "to" | "by">;

interface Stay {
  readonly why: string;
  /** Unless the options allow it. */
  readonly obstacle?: string;
}

export function forecastOf(scene: Scene, terms: Terms): Forecast {
  const { node } = terms;
  const evicted = evictedBy(terms);
  const waiting = residentsOf(scene.plan, node).filter(
    (each) => !evicted.has(primitiveOf(each)) && !isBoundAway(each, node),
  );
  const all = partiesOf(scene, waiting);
  const emptied = supposeEvicted(scene, node, idsOf(waiting)).plan;
  const stays = staysAmong(all, emptied, terms);
  const leaving = all.filter((party) => !party.some((member) => stays.has(member)));
  const after = stays.size === 0 ? emptied : supposeEvicted(scene, node, idsOf(leaving.flat())).plan;
  const parties = leaving.map((members) => ({
    resources: idsOf(members),
    hasVolumes: members.some((member) => hasOwnVolume(scene.stored, primitiveOf(member))),
    isLast: members.every(({ replica }) => replica) && members.some((each) => isNeeded(each, after, node)),
  }));
  const rank = ({ hasVolumes, isLast }: Party): number => (isLast ? 2 : Number(hasVolumes));
  return {
    parties: parties.sort((one, other) => rank(one) - rank(other)),
    staying: new Map([...stays].map(([instance, { why }]) => [primitiveOf(instance), why])),
    routes: new Map(leaving.flat().map((each) => [primitiveOf(each), routeOf(each, after, node)])),
    obstacles: [
      ...new Set([...stays.values()].flatMap(({ obstacle }) => obstacle ?? [])),
      ...casualtiesOf(scene.plan, after, node),
      ...(terms.options.force || !hasBudgets(scene) ? [] : leaving.flatMap((party) => deadlockOf(scene, node, party))),
    ],
  };
}

export function evictedBy({ evictions }: Pick<Drain, "evictions">): Set<string> {
  return new Set(evictions.flatMap(({ resources }) => resources));
}

function idsOf(instances: readonly Instance[]): string[] {
  return [...new Set(instances.map(primitiveOf))];
}

function targetOf({ id }: Instance, after: Schedule, node: string): string | undefined {
  const target = after.instances.get(id)?.node?.name;
  return target === node ? undefined : target;
}

function routeOf(instance: Instance, after: Schedule, node: string): Route {
  if (isPromoted(instance)) return { to: successorOf(after, instance), by: "handing-over" };
  return { to: targetOf(instance, after, node), by: after.instances.get(instance.id)?.migration && "migrating" };
}

function isNeeded(instance: Instance, after: Schedule, node: string): boolean {
  return instance.dependents.length > 0 || targetOf(instance, after, node) === undefined;
}

/** On every node that it may run on, that is. A promoted instance hands over all the same. */
function runsEverywhere(instance: Instance, emptied: Schedule, node: string): boolean {
  if (!instance.replica || isPromoted(instance) || targetOf(instance, emptied, node) !== undefined) return false;
  return instance.replica.clone.size >= emptied.nodes.length || !isStranded(emptied, instance);
}

/** Whoever stays keeps its party there, and whatever it must run beside. */
function staysAmong(parties: readonly Instance[][], emptied: Schedule, terms: Terms): Map<Instance, Stay> {
  const stays = new Map<Instance, Stay>();
  for (const party of parties) {
    const isIgnored =
      terms.options.ignoreEverywhere && party.every((each) => runsEverywhere(each, emptied, terms.node));
    for (const member of party) {
      const stay = isIgnored ? { why: "it runs on every node" } : ownStayOf(member, emptied, terms);
      if (stay) stays.set(member, stay);
    }
  }
  const partyOf = new Map(parties.flatMap((party) => party.map((member) => [member, party])));
  for (const [stayer] of stays) {
    for (const kept of [...(partyOf.get(stayer) ?? []), ...primariesOf(stayer)]) {
      if (partyOf.has(kept) && !stays.has(kept)) stays.set(kept, { why: `it must be with ${primitiveOf(stayer)}` });
    }
  }
  return stays;
}

function ownStayOf(resident: Instance, emptied: Schedule, { node, options }: Terms): Stay | undefined {
  const instance = emptied.instances.get(resident.id) ?? resident;
  const id = primitiveOf(instance);
  const stay = (why: string, isAllowed: boolean, remedy: string): Stay =>
    isAllowed ? { why } : { why, obstacle: `${id} cannot leave ${node}: ${why}. ${remedy}` };
  if (isFixed(instance)) {
    const why = instance.hold ? describe(instance.hold) : `${instance.pinnedBy?.lane ?? ""} needs it, and cannot stop`;
    return stay(why, options.leaveUnmanaged, "Put that right, or leave it behind with --leave-unmanaged.");
  }
  if (!isStranded(emptied, instance)) return undefined;
  const lack = instance.replica && isPromoted(instance) ? "no replica can take over" : "it has nowhere to go";
  const reason = shortReason(emptied, id);
  const why = reason === undefined ? lack : `${lack} (${reason})`;
  return stay(why, options.leavePinned, "Make room for it, stop it, or leave it behind with --leave-pinned.");
}

/** What would lose its place to those that leave, or could not do without them. */
function casualtiesOf(before: Schedule, after: Schedule, node: string): string[] {
  const lost = disruptedBy(before, after).flatMap((id) => {
    const instance = after.instances.get(id);
    return instance && !servesVolume(after.cluster, id) && isStranded(after, instance) ? instance : [];
  });
  return idsOf(lost).map((id) => {
    const why = shortReason(after, id) ?? "it could run nowhere";
    return `Draining ${node} would stop ${id}: ${why}. Make room for it, or stop it first.`;
  });
}

/** The scheduler is asked only about a party that others depend on, as a node may have hundreds. */
function deadlockOf(scene: Scene, node: string, party: readonly Instance[]): string[] {
  const resources = idsOf(party);
  const hasDependents =
    party.some(({ dependents }) => dependents.some(({ dependent }) => !party.includes(dependent))) ||
    dependenciesOf(scene.plan.cluster.configuration).some(
      ({ first, then }) => resources.includes(first) && !resources.includes(then),
    );
  // What merely needs a clone has left by the time that its instance stops.
  const takesAlong = hasDependents && !party.every(({ replica }) => replica);
  const others = takesAlong ? disruptedBy(scene.plan, supposeEvicted(scene, node, resources).plan) : [];
  const breach = breachBy(scene, new Set([...party.map(({ id }) => id), ...others]));
  return breach?.isForGood ? [describeDeadlock(breach, resources)] : [];
}
