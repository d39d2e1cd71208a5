// The long form: the chain of causes, and the scores and failures at its end. Every list has a bound.
import { addScores, formatScore } from "../cib/values.ts";
import { type Chain, type Link, reasonAt } from "./explain-chain.ts";
import { clauseFor, inWords, termInWords, whyNonePromoted, whyThere } from "./explain-clauses.ts";
import { contributionsOf, isSurplus, promotionTroubleOf } from "./explain-trouble.ts";
import type { Schedule } from "./schedule.ts";
import type { Contribution } from "./scores.ts";
import type { Instance, Node } from "./state.ts";
import { describeIncident, describeOrigin, listOf } from "./wording.ts";

const MAX_TERMS = 8;
const MAX_ITEMS = 32;

/** The lines of the first few items, and the number of the others. */
export function abridged<Item>(
  items: readonly Item[],
  linesOf: (item: Item) => string | string[],
  limit = MAX_ITEMS,
): string[] {
  const hidden = items.length > limit + 1 ? items.length - limit : 0;
  return [...items.slice(0, items.length - hidden).flatMap(linesOf), ...(hidden > 0 ? [`(and ${hidden} more)`] : [])];
}

export function chainLines(schedule: Schedule, { head, skipped, root }: Chain): string[] {
  return [
    ...head.flatMap((link) => linkLine(schedule, link, head.length > 1)),
    ...(skipped > 0 ? [`(and so on, through ${skipped} more)`] : []),
    ...(head.includes(root) ? [] : linkLine(schedule, root, true)),
  ];
}

function linkLine(schedule: Schedule, link: Link, isReached: boolean): string[] {
  const { instance, about } = link;
  const { lane, node, replica } = instance;
  const reason = reasonAt(schedule, link);
  if (!reason) {
    const isAnchor = about === "place" && isReached && node;
    return isAnchor ? [`${lane} has ${node.name}: ${whyThere(schedule, instance)}`] : [];
  }
  // What the summary has said in full is not said again.
  if (!isReached && reason.kind !== "action" && reason.kind !== "needs") return [];
  const origin = reason.kind === "needs" ? ` (${describeOrigin(reason.origin)})` : "";
  if (about !== "promotion") return [`${lane}: ${inWords(schedule, reason)}${origin}`];
  const peers = peersOf(instance);
  if (origin !== "" || !replica || peers.some(({ role }) => role === "Promoted")) {
    return [`${lane} is not promoted${node ? ` on ${node.name}` : ""}: ${inWords(schedule, reason)}${origin}`];
  }
  return [`${replica.clone.id}: nothing is promoted: ${whyNonePromoted(schedule, peers)}`];
}

/** The first member of each replica that its clone asks for. */
export function peersOf({ replica }: Instance): Instance[] {
  return (replica?.clone.replicas ?? []).flatMap(({ members }) => members.slice(0, 1)).filter((one) => !isSurplus(one));
}

/** Nodes that come out alike are named together. Each replica has scores of its own, so it goes by its number. */
export function scoreLines(schedule: Schedule, instance: Instance): string[] {
  const { id, scores } = instance;
  const termsOn = new Map<Node, Contribution[]>(scores.nodes.map((node) => [node, []]));
  for (const entry of contributionsOf(instance)) termsOn.get(entry.node)?.push(entry);
  const alike = new Map<string, { lines: string[]; names: string[] }>();
  for (const [node, terms] of termsOn) {
    const verdict = node === instance.node ? ", chosen" : scores.of(node) < 0 ? ", ruled out" : "";
    const lines = [`score ${formatScore(scores.of(node))}${verdict}`, ...termLines(schedule, terms)];
    const key = lines.join("\n");
    if (!alike.get(key)?.names.push(node.name)) alike.set(key, { lines, names: [node.name] });
  }
  const isChosen = ({ names }: { names: string[] }): boolean => names[0] === instance.node?.name;
  const groups = [...alike.values()];
  const shown =
    groups.length > MAX_ITEMS ? groups.toSorted((a, b) => Number(isChosen(b)) - Number(isChosen(a))) : groups;
  return abridged(shown, ({ lines: [score = "", ...terms], names }) => [
    `${id} on ${listOf(names)}: ${score}`,
    ...terms,
  ]);
}

interface Term {
  readonly score: number;
  readonly words: string;
}

/** Terms that read alike and pull the same way are told as their sum. */
function merged(schedule: Schedule, contributions: readonly Contribution[]): Term[] {
  const terms = new Map<string, Term>();
  for (const contribution of contributions) {
    const words = termInWords(schedule, contribution);
    const key = `${Math.sign(contribution.score)} ${words}`;
    terms.set(key, { words, score: addScores(terms.get(key)?.score ?? 0, contribution.score) });
  }
  return [...terms.values()];
}

/** Of many terms, the weightiest. */
function termLines(schedule: Schedule, contributions: readonly Contribution[]): string[] {
  const terms = merged(schedule, contributions);
  const byWeight = (a: Term, b: Term): number => Math.abs(b.score) - Math.abs(a.score) || a.score - b.score;
  const lineOf = ({ score, words }: Term): string => `${score > 0 ? "+" : ""}${formatScore(score)} ${words}`;
  return abridged(terms.length > MAX_TERMS ? terms.toSorted(byWeight) : terms, lineOf, MAX_TERMS).map(
    (line) => `  ${line}`,
  );
}

/** How each of these replicas fared in the choice of those to promote. */
export function promotionLines(schedule: Schedule, instances: readonly Instance[]): string[] {
  const candidates = instances.filter(({ candidacy, downCause }) => candidacy && !downCause);
  return abridged(candidates, (instance) => {
    const { lane, node, candidacy } = instance;
    const { score = 0, contributions = [] } = candidacy ?? {};
    const reason = promotionTroubleOf(schedule, instance);
    const isScored = contributions.length > 0 && reason?.kind !== "no-promotion-score";
    const verdict = reason?.kind === "promotion-banned" ? "ruled out" : reason && clauseFor(schedule, instance, reason);
    const outcome = isScored || !reason ? `score ${formatScore(score)}, ${verdict ?? "chosen"}` : verdict;
    const lacksScore = isScored && candidacy?.isUnscored;
    return [
      `promotion of ${lane} on ${node?.name ?? "no node"}: ${outcome ?? ""}`,
      ...termLines(schedule, contributions),
      ...(lacksScore ? ["  -1 no promotion score is set"] : []),
    ];
  });
}

export function failureLines(instances: Iterable<Instance>): string[] {
  const failures = [...new Set(instances)].flatMap(({ lane, sightings }) =>
    sightings.flatMap(({ node, record }) =>
      record.failures.map((failure) => ({ resource: lane, node: node.name, failure })),
    ),
  );
  return abridged(
    failures,
    (it) => `${it.resource}: ${describeIncident(it)}; fail count ${formatScore(it.failure.count)}`,
  );
}
