// The sentence that opens an explanation: where it is, what becomes of it, and why.
import { clauseFor, whyPromoted, whyThere } from "./explain-clauses.ts";
import { peersOf } from "./explain-details.ts";
import { cloneReason, prefixFor, whyItMoves } from "./explain-short.ts";
import { promotedOn, promotionTroubleOf, runningOn, troubleOf } from "./explain-trouble.ts";
import type { Reason } from "./reasons.ts";
import type { Schedule } from "./schedule.ts";
import { type Instance, isFixed, type Node } from "./state.ts";
import { describe, listOf } from "./wording.ts";

function namesOf(nodes: readonly Node[]): string {
  return listOf([...new Set(nodes)].sort((a, b) => a.index - b.index).map(({ name }) => name));
}

function stateOf(instances: readonly Instance[]): string {
  const nodes = instances.flatMap(runningOn);
  if (nodes.length === 0) return "is not running";
  const isDoubtful = ({ sightings }: Instance): boolean =>
    sightings.some(({ active, failed, node }) => active && (failed ?? node.fence));
  const doubtful = instances.filter((instance) => runningOn(instance).length > 0).every(isDoubtful);
  const promoted = instances.flatMap(promotedOn);
  const role = promoted.length === 0 ? "" : nodes.length === 1 ? ", promoted" : `, promoted on ${namesOf(promoted)}`;
  return `${doubtful ? "may be running" : "runs"} on ${namesOf(nodes)}${role}`;
}

/** What the plan does with it, if anything. */
function outlookOf(instance: Instance): string {
  const { node, home, starts, stopCause, downCause, migration, obstacle, sightings } = instance;
  if (obstacle || isFixed(instance)) return "";
  if (downCause || !node) return sightings.some(({ active }) => active) ? ", and is to stop" : "";
  if (migration) return `, and migrates to ${node.name}`;
  if (stopCause) return node === home ? ", and restarts" : `, and moves to ${node.name}`;
  return starts || runningOn(instance).length === 0 ? `, and is to start on ${node.name}` : "";
}

/** A wait for an action passes by itself. */
export function lastingTroubleOf(instance: Instance): Reason | undefined {
  const trouble = troubleOf(instance);
  return trouble?.kind === "action" ? undefined : trouble;
}

/** A `terse` sentence gives no reason for what is in order. */
export function sentenceOn(schedule: Schedule, name: string, instance: Instance, terse = false): string {
  const outlook = outlookOf(instance);
  const state = `${name} ${stateOf([instance])}${outlook}`;
  const trouble = lastingTroubleOf(instance);
  const { hold, stopCause, node, home, migration } = instance;
  if (trouble) {
    const isDelay = outlook !== "" && (trouble.kind === "lost" || trouble.kind === "pending");
    const clause = clauseFor(schedule, instance, trouble);
    if (!isDelay) return `${state}: ${clause}`;
    return `${state}, but not while ${clause}${instance.veto ? `. It is to stay stopped: ${describe(instance.veto)}` : ""}`;
  }
  if (hold) return `${state}, and is left alone: ${describe(hold)}`;
  if (migration || (stopCause && node !== home)) return `${state}: ${whyItMoves(schedule, instance)}`;
  if (stopCause) return `${state}: ${clauseFor(schedule, instance, stopCause)}`;
  return terse ? state : `${state}: ${whyThere(schedule, instance)}`;
}

/** Of a primitive, one instance, or a group, whose first member is `first`. */
export function summaryOf(schedule: Schedule, id: string, first: Instance, instances: readonly Instance[]): string {
  const subject = instances.find(lastingTroubleOf) ?? first;
  const trouble = lastingTroubleOf(subject);
  if (!trouble || subject === first) return sentenceOn(schedule, id, first) + roleClause(schedule, first);
  const isPartial = runningOn(subject).length === 0 && instances.some((member) => runningOn(member).length > 0);
  const outlook = subject.downCause && !first.downCause ? ", and is to run only in part" : outlookOf(subject);
  const state = isPartial ? "runs only in part" : stateOf([subject]) + outlook;
  return `${id} ${state}: ${prefixFor(id, subject)}${clauseFor(schedule, subject, trouble)}`;
}

function roleClause(schedule: Schedule, instance: Instance): string {
  if (!instance.candidacy || instance.downCause) return "";
  const reason = promotionTroubleOf(schedule, instance);
  const isNow = promotedOn(instance).length > 0;
  if (!reason) return `. It ${isNow ? "is" : "is to be"} promoted: ${whyPromoted(schedule, instance)}`;
  return `. It ${isNow ? "is to be demoted" : "is not promoted"}: ${clauseFor(schedule, instance, reason)}`;
}

export function cloneSummary(schedule: Schedule, id: string, instances: readonly Instance[]): string {
  const ending = instances.filter(({ downCause }) => !downCause);
  const [now, then] = [namesOf(instances.flatMap(runningOn)), namesOf(ending.flatMap(({ node }) => node ?? []))];
  const stops = then === "" && instances.some((instance) => outlookOf(instance) !== "");
  const outlook = then === "" || then === now ? "" : `, and is to run on ${then}`;
  const state = `${id} ${stateOf(instances)}${stops ? ", and is to stop" : outlook}`;
  const trouble = cloneReason(schedule, id, instances, { passing: false });
  if (trouble !== undefined) return `${state}: ${trouble}`;
  const [first] = ending;
  if (first?.hold) return `${state}, and is left alone: ${describe(first.hold)}`;
  const chosen = ending.find(({ role }) => role === "Promoted");
  if (!chosen?.node) return first ? `${state}: ${whyThereAll(schedule, first)}` : state;
  const isNow = promotedOn(chosen).includes(chosen.node);
  return `${state}. The instance on ${chosen.node.name} ${isNow ? "is" : "is to be"} promoted: ${whyPromoted(schedule, chosen)}`;
}

function whyThereAll(schedule: Schedule, first: Instance): string {
  const count = peersOf(first).length;
  return count === 1 ? whyThere(schedule, first) : `all ${count} instances that it asks for have a node`;
}
