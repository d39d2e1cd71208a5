// Chooses the commands to offer. Each line is a way of its own, and lifts all that stands in that way.
import { primitiveIdOf } from "../cib/resources.ts";
import { INFINITY } from "../cib/values.ts";
import { type Link, reasonAt } from "./explain-chain.ts";
import { peersOf } from "./explain-details.ts";
import { contributionsOf, promotionTroubleOf } from "./explain-trouble.ts";
import type { Reason } from "./reasons.ts";
import type { Schedule } from "./schedule.ts";
import type { Contribution } from "./scores.ts";
import type { Instance, Node } from "./state.ts";
import { commandLine, isLeftByMove, type Remedy, remedyFor } from "./wording-remedies.ts";

const MAX_WAYS = 5;

/** All of these together change the outcome. */
type Way = readonly (Remedy | undefined)[];

export function remediesAt(schedule: Schedule, link: Link): string[] {
  const { instance, about } = link;
  if (about === "promotion") return linesFor(waysToPromote(schedule, instance));
  if (about === "place") return linesFor(waysToRelease(schedule, instance));
  const reason = reasonAt(schedule, link);
  if (reason?.kind === "nowhere") return linesFor(waysOntoANode(schedule, instance));
  const { veto, hold, wait } = instance;
  const lifted = reason === veto || reason === hold ? [hold, veto] : [reason];
  const way = lifted.flatMap((each) => (each && remedyOf(schedule, instance, each)) ?? []);
  return linesFor([way, wait?.kind === "lost" ? [remedyOf(schedule, instance, wait)] : []]);
}

function remedyOf({ cluster }: Schedule, { lane }: Instance, reason: Reason, node?: Node): Remedy | undefined {
  return remedyFor(reason, { configuration: cluster.configuration, id: primitiveIdOf(lane), node });
}

/** To give up a colocation is the last resort. */
function waysOntoANode(schedule: Schedule, instance: Instance): Way[] {
  const against = new Map<Node, Contribution[]>(instance.scores.nodes.map((node) => [node, []]));
  for (const entry of contributionsOf(instance)) against.get(entry.node)?.push(entry);
  const objections = [...against.values()].map(objectionsAmong);
  const wayPast = (some: readonly Contribution[]): Way =>
    some.map(({ source, node }) => remedyOf(schedule, instance, source, node));
  const gentle = objections.filter((some) => some.every(({ source }) => source.kind !== "with")).map(wayPast);
  return gentle.some(isComplete) ? gentle : objections.map(wayPast);
}

/** Every ban, and of the lesser terms as many as keep the sum below 0. */
function objectionsAmong(terms: readonly Contribution[]): Contribution[] {
  const lesser = terms.filter(({ score }) => score > -INFINITY).sort((a, b) => a.score - b.score);
  let sum = lesser.reduce((total, { score }) => total + score, 0);
  const objections = terms.filter(({ score }) => score <= -INFINITY);
  for (const term of lesser) {
    if (sum >= 0) break;
    objections.push(term);
    sum -= term.score;
  }
  return objections;
}

/** While nothing is promoted, any replica will do. */
function waysToPromote(schedule: Schedule, instance: Instance): Way[] {
  const peers = peersOf(instance);
  return (peers.some(({ role }) => role === "Promoted") ? [instance] : peers).map((peer) => {
    const reason = promotionTroubleOf(schedule, peer);
    if (reason?.kind !== "promotion-banned") return [reason && remedyOf(schedule, peer, reason, peer.node)];
    const objections = objectionsAmong(peer.candidacy?.contributions ?? []);
    return objections.map(({ source, node }) => remedyOf(schedule, peer, source, node));
  });
}

/** What runs well needs no remedy, but a move or a ban is easily forgotten. */
function waysToRelease(schedule: Schedule, instance: Instance): Way[] {
  const { node } = instance;
  const terms = [
    ...contributionsOf(instance).filter((term) => term.score < 0 || term.node === node),
    ...peersOf(instance).flatMap(({ candidacy }) => candidacy?.contributions ?? []),
  ];
  return terms
    .filter(({ source }) => source.kind === "location" && isLeftByMove(source.constraint))
    .map(({ source }) => [remedyOf(schedule, instance, source)]);
}

function isComplete(way: Way): way is readonly Remedy[] {
  return way.length > 0 && way.every((remedy) => remedy !== undefined);
}

/** The shortest ways first, and of those the ones that delete nothing; without those that only add to another. */
function linesFor(ways: readonly Way[]): string[] {
  const keyOf = (remedy: Remedy): string => commandLine([remedy]);
  const distinct = ways.filter(isComplete).map((way) => new Map(way.map((remedy) => [keyOf(remedy), remedy])));
  const deletions = (way: Map<string, Remedy>): number => [...way.values()].filter(({ deletes }) => deletes).length;
  const kept: Map<string, Remedy>[] = [];
  for (const way of distinct.sort((a, b) => a.size - b.size || deletions(a) - deletions(b))) {
    const isRedundant = kept.some((shorter) => [...shorter.keys()].every((key) => way.has(key)));
    if (!isRedundant && kept.length < MAX_WAYS) kept.push(way);
  }
  return kept.map((way) => commandLine([...way.values()]));
}
