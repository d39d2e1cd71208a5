// What one instance's fate does to those that depend on it: they restart, go down, or may not start.
import { INFINITY } from "../cib/values.ts";
import type { Dependence } from "./causes.ts";
import { groupBy } from "./group-by.ts";
import { type Level, type Need, type Relations, needsBy } from "./relations.ts";
import { mayBePromoted, recoversByDemotion, settleRole, stops } from "./roles.ts";
import { type Cluster, type Instance, type Node, isFixed } from "./state.ts";

type Effect = (instance: Instance, level: Level, cause: Dependence) => void;
type Affect = (effect: Effect, ...parameters: Parameters<Effect>) => void;
type Provider = readonly Instance[];

/** An instance only ever gets worse off, from staying to restarting to down, so each is visited a few times at most. */
export function spreadConsequences({ instances }: Cluster, { needs }: Relations): void {
  const providedFor = needsBy(needs, "provider");
  // Iterating a Set visits what is added on the way.
  const workList = new Set<Need | Instance>(instances);
  const affect: Affect = (effect, instance, level, cause) => {
    const before = progressOf(instance);
    effect(instance, level, cause);
    if (instance.starts && instance.barredBy) takeDown(instance, "Started", instance.barredBy);
    settleRole(instance);
    if (progressOf(instance) !== before) workList.add(instance);
  };
  for (const item of workList) {
    workList.delete(item);
    if ("providers" in item) {
      enforce(item, affect);
    } else {
      for (const need of providedFor.get(item) ?? []) workList.add(need);
      takeAlongDependents(item, affect);
    }
  }
}

/** How many of the things that can befall it have. */
function progressOf(instance: Instance): number {
  const { stopCause, barredBy, downCause, demoteCause, unpromotedBy, starts, promotes } = instance;
  const causes = [stopCause, barredBy, downCause, demoteCause, unpromotedBy];
  return causes.filter(Boolean).length * 4 + Number(starts) * 2 + Number(promotes);
}

function enforce(need: Need, affect: Affect): void {
  const { providers, providerLevel, clone, minimum, thens, thenLevel, lasting } = need;
  const shortage = shortageOf(need, providers);
  const changes = lasting && minimum === undefined ? changesOf(need) : undefined;
  let peers: Map<Node | undefined, Provider[]> | undefined;
  for (const then of thens) {
    const interleaved = clone !== undefined && minimum === undefined && then.replica?.clone.settings.interleave;
    let lack = shortage;
    if (!lack && interleaved && then.node && providerLevel === "Started") {
      peers ??= groupBy(providers, ([member]) => member?.node);
      lack = shortageOf(need, peers.get(then.node) ?? [], then.node);
    }
    if (lack) affect(lack.isCertain && lasting ? takeDown : bar, then, thenLevel, lack.cause);
    // A clone that is not interleaved minds a replica that comes up anywhere. All else minds only its own node.
    const changing = changes && (clone && (interleaved || !then.replica) ? changes.beside(then) : changes.rising);
    if (changing) affect(restart, then, thenLevel, dependence("restarts-with", need, changing.id));
  }
}

function dependence(kind: Dependence["kind"], { origin, providerLevel }: Need, other: string): Dependence {
  return providerLevel === "Promoted" ? { kind, other, origin, role: providerLevel } : { kind, other, origin };
}

/** If too few of the providers can be relied on, why; and whether too few will even be there. */
function shortageOf(
  need: Need,
  providers: readonly Provider[],
  node?: Node,
): { cause: Dependence; isCertain: boolean } | undefined {
  const { providerLevel, clone, minimum = 1 } = need;
  const isUnreliable = (member: Instance): boolean => isOut(member, providerLevel) || isStuck(member);
  const isGone = (member: Instance): boolean => isOut(member, providerLevel) && !member.unseen;
  const countWithout = (flaw: (member: Instance) => boolean): number =>
    providers.reduce((count, members) => count + Number(!members.some(flaw)), 0);
  if (countWithout(isUnreliable) >= minimum) return undefined;

  const isCertain = countWithout(isGone) < minimum;
  const culprit = providers.flat().find(isCertain ? isGone : isUnreliable);
  const other = (clone && providers.length !== 1 ? clone.id : culprit?.id) ?? "";
  const detail = { ...(minimum > 1 && { minimum }), ...(node && !culprit && { node: node.name }) };
  return { cause: { ...dependence("needs", need, other), ...detail }, isCertain };
}

function isOut({ role }: Instance, level: Level): boolean {
  return level === "Promoted" ? role !== "Promoted" : role === "Stopped";
}

/** It is unwell, and cannot be put right. What runs on top of it is left alone, but nothing new starts there. */
function isStuck(instance: Instance): boolean {
  if (!isFixed(instance)) return false;
  if (instance.barredBy) return true;
  return instance.copies.some((copy) => copy.stopping || (copy.failed && (instance.hold ?? !recoversByDemotion(copy))));
}

interface Changes {
  readonly rising: Instance | undefined;
  readonly beside: (then: Instance) => Instance | undefined;
}

/** The providers that are to reach their level, or to leave it. */
function changesOf({ providers, providerLevel, clone }: Need): Changes | undefined {
  let changing: Map<Node | undefined, Instance> | undefined;
  let rising: Instance | undefined;
  for (const members of providers) {
    for (const member of members) {
      if (rises(member, providerLevel)) (changing ??= new Map()).set(member.node, (rising = member));
      if (!clone) continue;
      for (const node of nodesLeft(member, providerLevel)) (changing ??= new Map()).set(node, member);
    }
  }
  const byNode = changing;
  return byNode && { rising, beside: ({ node, copies }) => byNode.get(node) ?? byNode.get(copies[0]?.node) };
}

export function rises({ starts, promotes }: Instance, level: Level): boolean {
  return level === "Promoted" ? promotes : starts;
}

/** The nodes on which it is to leave a level, be it by a fence. */
export function nodesLeft(instance: Instance, level: Level): Node[] {
  const leaves = level === "Promoted" ? instance.demoteCause !== undefined : stops(instance);
  const nodes: Node[] = [];
  for (const sighting of instance.sightings) {
    const isThere = level === "Promoted" ? mayBePromoted(sighting) : sighting.active;
    if (isThere && (leaves || sighting.node.fence)) nodes.push(sighting.node);
  }
  return nodes;
}

/** What must run with an instance cannot run without it, whatever it was that took it down. */
function takeAlongDependents(first: Instance, affect: Affect): void {
  for (const { dependent, score, origin, role, attribute } of first.dependents) {
    if (score < INFINITY) continue;
    const cause: Dependence = { kind: "needs", other: first.id, origin };
    // Only in a loop of colocations can a dependent have been placed apart from its primary.
    const isApart = attribute === undefined && first.node && dependent.node && dependent.node !== first.node;
    if (isApart || (first.downCause && !first.unseen)) affect(takeDown, dependent, "Started", cause);
    else if (role === "Promoted" && first.unpromotedBy) affect(takeDown, dependent, "Started", { ...cause, role });
    else if (first.downCause ?? isStuck(first)) affect(bar, dependent, "Started", cause);
  }
}

function bar(instance: Instance, level: Level, cause: Dependence): void {
  if (level === "Promoted") instance.promotionBarredBy ??= cause;
  else instance.barredBy ??= cause;
}

function takeDown(instance: Instance, level: Level, cause: Dependence): void {
  if (level === "Promoted") {
    if (instance.promoted && !instance.hold) instance.unpromotedBy ??= cause;
    return;
  }
  mustStop(instance, cause);
  if (isFixed(instance)) instance.barredBy ??= cause;
  else instance.downCause ??= cause;
  instance.starts = false;
}

function restart(instance: Instance, level: Level, cause: Dependence): void {
  if (isFixed(instance)) return;
  if (level === "Promoted") {
    if (instance.copies.some(mayBePromoted)) instance.demoteCause ??= cause;
    return;
  }
  mustStop(instance, cause);
  if (!instance.downCause) instance.starts = true;
}

function mustStop(instance: Instance, cause: Dependence): void {
  if (instance.copies.length > 0 && !instance.hold) instance.stopCause ??= cause;
}
