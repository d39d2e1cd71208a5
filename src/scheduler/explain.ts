// Says why a resource runs where it does, or what keeps it from running, from the data of the pass that decided.
import { referentsOf } from "../cib/resources.ts";
import { chainFrom, type Link, linkTo } from "./explain-chain.ts";
import { abridged, chainLines, failureLines, peersOf, promotionLines, scoreLines } from "./explain-details.ts";
import { remediesAt } from "./explain-remedies.ts";
import { isCloned } from "./explain-short.ts";
import { cloneSummary, lastingTroubleOf, sentenceOn, summaryOf } from "./explain-summary.ts";
import { instancesOf, isSurplus, troubleOf } from "./explain-trouble.ts";
import type { Schedule } from "./schedule.ts";
import type { Instance } from "./state.ts";
import {
  explainObject,
  explainPendingClaims,
  isRoutinePart,
  type Teller,
  withClaims,
} from "./volumes/explain-objects.ts";

export { motive, shortReason } from "./explain-short.ts";
export { whyPending } from "./volumes/explain.ts";

export interface Explanation {
  readonly resource: string;
  readonly summary: string;
  /** One line each. A line that is indented belongs to the one above. */
  readonly details: readonly string[];
  /** Command lines, each of which would change the outcome. */
  readonly remedies: readonly string[];
}

/**
 * Of a tag, each member. Without an id, each resource that is in no other, each that is removed but known, and each
 * claim that is Pending. An id that no resource has may name an object of the inventory.
 */
export function explainAll(schedule: Schedule, id?: string): Explanation[] {
  const { configuration, instances } = schedule.cluster;
  const ids =
    id === undefined
      ? [...configuration.resources, ...instances.filter(({ resource }) => !resource)].map((each) => each.id)
      : referentsOf(configuration, id);
  const { tenancy } = schedule;
  if (!tenancy) return ids.flatMap((each) => explain(schedule, each) ?? []);
  const explainResource: Teller["explainResource"] = (each) => {
    const explanation = explain(schedule, each);
    return explanation && id !== undefined ? withClaims(teller, explanation) : explanation;
  };
  const teller: Teller = { schedule, tenancy, explainResource };
  const told = ids.flatMap((each) =>
    id === undefined && isRoutinePart(schedule, each) ? [] : (explainResource(each) ?? []),
  );
  if (id === undefined) return [...told, ...explainPendingClaims(teller)];
  return told.length > 0 ? told : explainObject(teller, id);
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
  const questions = questionsAbout(first, instances);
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
function questionsAbout(first: Instance, instances: readonly Instance[]): Link[] {
  const stuck = instances.find(lastingTroubleOf) ?? instances.find(({ hold }) => hold);
  const subject = stuck ?? instances.find(troubleOf);
  const isPromoted = instances.some(({ role }) => role === "Promoted");
  const candidate = isPromoted ? undefined : instances.find(({ candidacy, downCause }) => candidacy && !downCause);
  return [
    ...(subject ? [linkTo(subject, "trouble")] : []),
    ...(stuck ? [] : [linkTo(first, "place")]),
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
