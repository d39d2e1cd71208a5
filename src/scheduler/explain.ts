// Says why a resource runs where it does, or what keeps it from running, from the data of the pass that decided.
import { referentsOf } from "../cib/resources.ts";
import { chainFrom, type Link, linkTo } from "./explain-chain.ts";
import { clauseFor, whyPromoted, whyThere } from "./explain-clauses.ts";
import { abridged, chainLines, failureLines, peersOf, promotionLines, scoreLines } from "./explain-details.ts";
import { remediesAt } from "./explain-remedies.ts";
import { cloneReason, isCloned, whyItMoves } from "./explain-short.ts";
import { instancesOf, isSurplus, promotedOn, promotionTroubleOf, runningOn, troubleOf } from "./explain-trouble.ts";
import type { Schedule } from "./schedule.ts";
import type { Instance, Node } from "./state.ts";
import { describe, listOf } from "./wording.ts";

export { motive, shortReason } from "./explain-short.ts";

export interface Explanation {
  readonly resource: string;
  readonly summary: string;
  /** One line each. A line that is indented belongs to the one above. */
  readonly details: readonly string[];
  /** Command lines, each of which would change the outcome. */
  readonly remedies: readonly string[];
}

/** Of a tag, each member. Without an id, each resource that is in no other, and each that is removed but known. */
export function explainAll(schedule: Schedule, id?: string): Explanation[] {
  const { configuration, instances } = schedule.cluster;
  const ids =
    id === undefined
      ? [...configuration.resources, ...instances.filter(({ resource }) => !resource)].map((each) => each.id)
      : referentsOf(configuration, id);
  return ids.flatMap((each) => explain(schedule, each) ?? []);
}

/** A primitive, a group, a clone, or `ID:N`. Undefined if neither the configuration nor any node knows the id. */
export function explain(schedule: Schedule, id: string): Explanation | undefined {
  const instances = instancesOf(schedule, id)?.filter((one) => !isSurplus(one) || one.sightings.length > 0);
  if (!instances) return undefined;
  const isClone = schedule.members.has(id) && isCloned(schedule, id);
  const [first] = instances;
  if (!first) {
    const summary = isClone ? `${id} is not running: clone-max is 0` : `${id} has no members`;
    return { resource: id, summary, details: [], remedies: [] };
  }
  const questions = questionsAbout(schedule, first, instances);
  const chains = questions.map((question) => chainFrom(schedule, question));
  const roots = chains.map(({ root }) => root);
  const parts = first.id === id ? [] : abridged(instances, (part) => sentenceOn(schedule, part.id, part, !isClone));
  const causes = chains.flatMap((chain) => [chainLines(schedule, chain), groundsAt(schedule, chain.root, isClone)]);
  const standings = first.candidacy ? promotionLines(schedule, peersOf(first)) : [];
  const failures = failureLines([...instances, ...roots.map(({ instance }) => instance)]);
  return {
    resource: id,
    summary: isClone ? cloneSummary(schedule, id, instances) : summaryOf(schedule, id, first, instances),
    details: withoutRepeats([parts, ...causes, standings, failures]),
    remedies: [...new Set([...roots, ...questions.filter(isAboutPlace)].flatMap((link) => remediesAt(schedule, link)))],
  };
}

function isAboutPlace({ about }: Link): boolean {
  return about === "place";
}

function withoutRepeats(blocks: readonly string[][]): string[] {
  return [...new Map(blocks.map((lines) => [lines.join("\n"), lines])).values()].flat();
}

/** A group goes where its first member goes, and ends at the first member that is in trouble. So does a clone. */
function questionsAbout(schedule: Schedule, first: Instance, instances: readonly Instance[]): Link[] {
  const troubled = instances.filter((instance) => troubleOf(instance));
  const isPassing = (instance: Instance): boolean => troubleOf(instance)?.kind === "action";
  const subject = troubled.find((one) => !isPassing(one)) ?? instances.find(({ hold }) => hold) ?? troubled[0];
  const isPromoted = instances.some(({ role }) => role === "Promoted");
  const candidate = isPromoted ? undefined : instances.find(({ candidacy, downCause }) => candidacy && !downCause);
  return [
    ...(subject ? [linkTo(subject, "trouble")] : []),
    ...(!subject || (isPassing(subject) && !subject.hold) ? [linkTo(first, "place")] : []),
    ...(candidate ? [linkTo(candidate, "promotion")] : []),
  ];
}

/** The scores at the end of a chain, where they had a say. Those of one replica say little of a whole clone's place. */
function groundsAt(schedule: Schedule, { instance, about }: Link, isClone: boolean): string[] {
  if (about === "promotion") return promotionLines(schedule, peersOf(instance));
  if (instance.hold || instance.veto || !instance.resource) return [];
  const isMoot =
    isClone && instance.replica && instance.node && peersOf(instance).length >= instance.scores.nodes.length;
  return isMoot ? [] : scoreLines(schedule, instance);
}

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
  const role =
    promoted.length === 0 ? "" : instances.length === 1 ? ", promoted" : `, promoted on ${namesOf(promoted)}`;
  return `${doubtful ? "may be running" : "runs"} on ${namesOf(nodes)}${role}`;
}

/** Where one instance is, what becomes of it, and why. A `terse` one gives no reason for what is in order. */
function sentenceOn(schedule: Schedule, name: string, instance: Instance, terse = false): string {
  const state = `${name} ${stateOf([instance])}`;
  const trouble = troubleOf(instance);
  const { hold, stopCause, node, home, migration, starts } = instance;
  if (trouble && (trouble.kind !== "action" || !starts)) return `${state}: ${clauseFor(schedule, instance, trouble)}`;
  if (hold) return `${state}, and is left alone: ${describe(hold)}`;
  const because = (why: string): string => (terse ? "" : `: ${why}`);
  if (node && trouble) return `${state}, and is to start on ${node.name}${because(whyThere(schedule, instance))}`;
  if (node && (migration || (stopCause && node !== home))) {
    return `${state}, and ${migration ? "migrates" : "moves"} to ${node.name}: ${whyItMoves(schedule, instance)}`;
  }
  if (stopCause) return `${state}, and restarts: ${clauseFor(schedule, instance, stopCause)}`;
  return state + because(whyThere(schedule, instance));
}

function summaryOf(schedule: Schedule, id: string, first: Instance, instances: readonly Instance[]): string {
  const subject = instances.find((member) => (troubleOf(member)?.kind ?? "action") !== "action");
  if (!subject || instances.length === 1) return sentenceOn(schedule, id, first) + roleClause(schedule, first);
  const trouble = troubleOf(subject);
  const isPartial = runningOn(subject).length === 0 && instances.some((member) => runningOn(member).length > 0);
  const why = trouble ? `: ${subject.lane}: ${clauseFor(schedule, subject, trouble)}` : "";
  return `${id} ${isPartial ? "runs only in part" : stateOf([subject])}${why}`;
}

function roleClause(schedule: Schedule, instance: Instance): string {
  if (!instance.candidacy || instance.downCause) return "";
  const reason = promotionTroubleOf(schedule, instance);
  const isNow = promotedOn(instance).length > 0;
  if (!reason) return `. It ${isNow ? "is" : "is to be"} promoted: ${whyPromoted(schedule, instance)}`;
  return `. It ${isNow ? "is to be demoted" : "is not promoted"}: ${clauseFor(schedule, instance, reason)}`;
}

function cloneSummary(schedule: Schedule, id: string, instances: readonly Instance[]): string {
  const ending = instances.filter(({ downCause }) => !downCause);
  const [now, then] = [namesOf(instances.flatMap(runningOn)), namesOf(ending.flatMap(({ node }) => node ?? []))];
  const state = `${id} ${stateOf(instances)}${then === "" || then === now ? "" : `, and is to run on ${then}`}`;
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
