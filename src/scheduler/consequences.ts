// What one instance's fate does to those that depend on it: they restart, go down, or may not start.
import { INFINITY } from "../cib/values.ts";
import type { Bar, Dependence } from "./causes.ts";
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
    if (instance.starts && instance.barredBy) keepDown(instance, instance.barredBy);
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

/** A number that changes whenever its fate does. */
function progressOf(instance: Instance): number {
  const { stopCause, barredBy, downCause, demoteCause, unpromotedBy, starts, promotes, migration } = instance;
  const facts = [stopCause, barredBy, downCause, demoteCause, unpromotedBy, starts, promotes, migration];
  return facts.reduce((bits: number, fact) => bits * 2 + Number(Boolean(fact)), 0);
}

function enforce(need: Need, affect: Affect): void {
  const { providers, clone, minimum, thens, thenLevel, lasting } = need;
  const shortage = shortageOf(need, providers);
  const changes = lasting && minimum === undefined ? changesOf(need) : undefined;
  let peersOn: Map<Node | undefined, Provider[]> | undefined;
  for (const then of thens) {
    const interleaved = clone !== undefined && minimum === undefined && then.replica?.clone.settings.interleave;
    let lack = shortage;
    if (interleaved && then.node) {
      peersOn ??= groupBy(providers, ([member]) => member?.node);
      const peers = peersOn.get(then.node);
      lack = shortageOf(need, peers ?? [], then.node);
      // A replica without a peer does not run at all, whichever of its actions the order names.
      if (lack && lasting && !peers && !providers.flat().some(({ unseen }) => unseen)) {
        affect(takeDown, then, "Started", (shortage ?? lack).cause);
        continue;
      }
      if (!peers && lasting) lack = shortage;
    }
    if (lack) affect(lack.isCertain && lasting ? takeDown : bar, then, thenLevel, lack.cause);
    if (!changes) continue;
    // A clone that is not interleaved minds a replica that comes up anywhere. All else minds only its own node.
    const changing = clone && (interleaved || !then.replica) ? changes.beside(then) : changes.rising;
    const effect = changes.interrupts ? interrupt : restart;
    if (changing) affect(effect, then, thenLevel, dependence("restarts-with", need, changing.id));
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

function isOut(instance: Instance, level: Level): boolean {
  return isBroken(instance) || (level === "Promoted" ? instance.role !== "Promoted" : instance.role === "Stopped");
}

/** It is there only because it cannot be stopped: its recovery is blocked, or it is pinned with nowhere to go. */
function isBroken({ hold, pinnedBy, choice, copies }: Instance): boolean {
  if (pinnedBy) return choice === undefined;
  return hold?.kind === "blocked" && copies.some(({ failed }) => failed);
}

/** It is unwell, and cannot be put right. What runs on top of it is left alone, but nothing new starts there. */
function isStuck(instance: Instance): boolean {
  if (!isFixed(instance)) return false;
  if (instance.barredBy) return true;
  return instance.copies.some((copy) => copy.stopping || (copy.failed && !recoversByDemotion(copy)));
}

interface Changes {
  readonly rising: Instance | undefined;
  readonly beside: (then: Instance) => Instance | undefined;
  /** One goes down and one comes up, so a dependent cannot stay up throughout. */
  readonly interrupts: boolean;
}

/** The providers that are to reach their level, or to leave it. One that migrates does neither. */
function changesOf({ providers, providerLevel, isGroup }: Need): Changes | undefined {
  let changing: Map<Node | undefined, Instance> | undefined;
  let rising: Instance | undefined;
  let falls = false;
  for (const members of providers) {
    for (const member of members) {
      if (member.migration && !isGroup) continue;
      if (rises(member, providerLevel)) (changing ??= new Map()).set(member.node, (rising = member));
      for (const node of nodesLeft(member, providerLevel)) {
        (changing ??= new Map()).set(node, member);
        falls = true;
      }
    }
  }
  const byNode = changing;
  if (!byNode) return undefined;
  const beside: Changes["beside"] = ({ node, copies }) => byNode.get(node) ?? byNode.get(copies[0]?.node);
  return { rising, beside, interrupts: falls && rising !== undefined };
}

function rises({ starts, promotes }: Instance, level: Level): boolean {
  return level === "Promoted" ? promotes : starts;
}

/** The nodes on which it is to leave a level, be it by a fence. */
function nodesLeft(instance: Instance, level: Level): Node[] {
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
    if (isApart || isBroken(first) || (first.downCause && !first.unseen)) affect(takeDown, dependent, "Started", cause);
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
  keepDown(instance, cause);
}

function keepDown(instance: Instance, cause: Bar): void {
  mustStop(instance, cause);
  if (isFixed(instance)) instance.barredBy ??= cause;
  else instance.downCause ??= cause;
  instance.starts = false;
  instance.migration = undefined;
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

function interrupt(instance: Instance, level: Level, cause: Dependence): void {
  if (level === "Started") instance.migration = undefined;
  restart(instance, level, cause);
}

function mustStop(instance: Instance, cause: Bar): void {
  if (instance.copies.length > 0 && !instance.hold) instance.stopCause ??= cause;
}
