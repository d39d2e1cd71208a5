// Which replicas of a promotable clone are promoted, once each has its node.
import { isActive } from "../cib/status.ts";
import { INFINITY, addScores } from "../cib/values.ts";
import { blueprintOf } from "./blueprint.ts";
import { nodesWith, sourceOf } from "./colocation.ts";
import { evictedReplicas } from "./cordons.ts";
import { attributeScore } from "./health.ts";
import { matchesOf } from "./locations.ts";
import { byMerits } from "./merits.ts";
import type { Tie } from "./parties.ts";
import type { PromotionBar, ScoreSource } from "./reasons.ts";
import type { Contribution, Wish } from "./scores.ts";
import { type Candidacy, type Clone, type Cluster, type Instance, type Node, type Replica } from "./state.ts";
import { type Hearings, gently, scale } from "./wishes.ts";

/** The colocations that have a say. */
interface Electorate {
  readonly primaries: readonly Tie[];
  readonly dependents: readonly Tie[];
  readonly hearings: Hearings;
}

interface Candidate {
  readonly replica: Replica;
  readonly node: Node;
  readonly candidacy: Candidacy;
  /** Its score before its node is weighed. */
  readonly ownScore: number;
}

function attributeOf({ lane }: Instance): string {
  return `master-${lane}`;
}

/** What the agents say of a node. A score counts where the clone has been looked for, or before it has been anywhere. */
function promotionScores({ settings }: Cluster, { members }: Replica, node: Node): Contribution[] {
  const scores: Contribution[] = [];
  for (const member of members) {
    const { records, resource } = member;
    if (!records[node.index] && records.some((record) => record)) continue;
    const own = attributeOf(member);
    const attribute = node.attributes.has(own) || !resource ? own : `master-${resource.primitive.id}`;
    const value = node.attributes.get(attribute);
    if (value === undefined) continue;
    scores.push({ node, score: attributeScore(settings, value), source: { kind: "promotion-score", attribute } });
  }
  return scores;
}

/** A node on which a replica could be promoted is the better place for it. */
export function addPromotionScores(cluster: Cluster, { replicas }: Clone): void {
  for (const replica of replicas) {
    for (const node of cluster.nodes) {
      for (const { score, source } of promotionScores(cluster, replica, node)) {
        if (score > 0) replica.members[0]?.scores.add(node, score, source);
      }
    }
  }
}

export function promote(cluster: Cluster, clone: Clone, electorate: Electorate): void {
  const locations = (blueprintOf(cluster.configuration).locations.get(clone.id) ?? []).flatMap((application) =>
    matchesOf(cluster, application, "promotion"),
  );
  const colocations = electorate.primaries.flatMap(termsOf);
  const candidates = clone.replicas.flatMap((replica) => nominate(cluster, replica, [...locations, ...colocations]));
  weighNodes(
    clone,
    candidates.filter(({ candidacy }) => !candidacy.bar),
    electorate,
  );
  elect(clone, candidates, electorate.primaries);
}

/** A colocation of the unpromoted role counts against promotion where one of the promoted role would count for it. */
function termsOf(tie: Tie): Contribution[] {
  const { score, dependent } = tie.pairing;
  if (!dependent.role) return [];
  const [beside, source] = [nodesWith(tie), sourceOf(tie)];
  if (dependent.role === "Unpromoted") return beside.map((node) => ({ node, score: -score, source }));
  const elsewhere = score >= INFINITY ? tie.primary.scores.nodes.filter((node) => !beside.includes(node)) : [];
  return [
    ...beside.map((node) => ({ node, score, source })),
    ...elsewhere.map((node) => ({ node, score: -INFINITY, source })),
  ];
}

/** A replica stands if its promotion score and the constraints on its role sum to 0 or more. No score counts as -1. */
function nominate(cluster: Cluster, replica: Replica, constraints: readonly Contribution[]): Candidate[] {
  const { members } = replica;
  const candidacy: Candidacy = { score: 0, contributions: [], bar: undefined };
  for (const member of members) member.candidacy = candidacy;
  const [lead] = members;
  const node = lead?.node;
  if (!node) {
    candidacy.bar = { kind: "not-running" };
    return [];
  }
  const own = promotionScores(cluster, replica, node);
  candidacy.isUnscored = own.length === 0;
  if (candidacy.isUnscored) candidacy.score = -1;
  for (const term of [...own, ...constraints]) if (term.node === node) count(candidacy, term);

  if (isHeld(replica)) candidacy.bar = isPromoted(replica, node) ? undefined : { kind: "role-held" };
  else
    candidacy.bar =
      members.find(({ promotionVeto }) => promotionVeto)?.promotionVeto ??
      barByCordon(replica, node) ??
      barByScore(candidacy, lead, node);
  return [{ replica, node, candidacy, ownScore: candidacy.score }];
}

function barByCordon(replica: Replica, node: Node): PromotionBar | undefined {
  return node.cordon && !isPromoted(replica, node) && !replica.clone.incumbents.includes(node.name)
    ? node.cordon
    : undefined;
}

function barByScore({ score, contributions }: Candidacy, lead: Instance, node: Node): PromotionBar | undefined {
  if (score >= 0) return undefined;
  if (contributions.some((term) => term.score < 0)) return { kind: "promotion-banned" };
  return { kind: "no-promotion-score", attribute: attributeOf(lead), node: node.name };
}

function count(candidacy: Candidacy, term: Contribution): void {
  if (term.score === 0) return;
  candidacy.score = addScores(candidacy.score, term.score);
  candidacy.contributions.push(term);
}

/** Among those that stand, the clone's own liking for each node counts too, and so does that of its dependents. */
function weighNodes({ scores }: Clone, candidates: readonly Candidate[], { dependents, hearings }: Electorate): void {
  if (candidates.length < 2) return;
  const totals = scores.totals.slice();
  const note = ({ totals: changes, source }: Wish): void => {
    for (const { node, candidacy } of candidates) record(candidacy, node, changes[node.index] ?? 0, source);
  };
  const { contributions } = scores;
  for (const { node, candidacy } of candidates)
    candidacy.contributions.push(...contributions.filter((term) => term.node === node));

  for (const tie of dependents) hearings.hear(tie, gently(totals, note));
  for (const { node, candidacy } of candidates)
    totals[node.index] = addScores(totals[node.index] ?? 0, candidacy.score);
  for (const tie of dependents) if (tie.pairing.primary.role === "Promoted") hearings.hear(tie, gently(totals, note));
  for (const { node, candidacy } of candidates) candidacy.score = totals[node.index] ?? 0;
}

function record({ contributions }: Candidacy, node: Node, score: number, source: ScoreSource): void {
  if (score !== 0) contributions.push({ node, score, source });
}

/**
 * What cannot be demoted; while one is evicted, what can take over at once; then the highest score; then what is
 * promoted already; then what runs, and runs well; then the node that the clone's primaries like best; then by number.
 */
function elect(clone: Clone, candidates: readonly Candidate[], primaries: readonly Tie[]): void {
  const { settings } = clone;
  const isHandingOver = evictedReplicas(clone).length > 0;
  const likings = primaries.map(({ primary, pairing }) => scale(primary.scores.totals, pairing.score / INFINITY));
  const standing = candidates.filter(({ candidacy }) => !candidacy.bar);
  const ranked = byMerits(standing, ({ replica, node, candidacy, ownScore }) => {
    const copies = replica.members.flatMap((member) => member.copies);
    return [
      isHeld(replica),
      isHandingOver && runsWellOn(replica, node),
      candidacy.score,
      isPromoted(replica, node),
      ownScore,
      copies.length > 0,
      !copies.some(({ failed }) => failed),
      likings.reduce((sum, totals) => addScores(sum, totals[node.index] ?? 0), 0),
    ];
  });
  const winners: string[] = [];
  for (const { replica, node, candidacy } of ranked) {
    const here = winners.filter((name) => name === node.name);
    if (isHeld(replica)) candidacy.bar = undefined;
    else if (winners.length >= settings.promotedMax)
      candidacy.bar = { kind: "promoted-max", limit: settings.promotedMax, winners };
    else if (here.length >= settings.promotedNodeMax)
      candidacy.bar = { kind: "promoted-node-max", limit: settings.promotedNodeMax, winners: here };
    if (candidacy.bar) continue;
    winners.push(node.name);
    for (const member of replica.members) member.promoted = member.node !== undefined;
  }
}

function runsWellOn({ members }: Replica, node: Node): boolean {
  return members.every(({ copies }) =>
    copies.some((copy) => copy.node === node && isActive(copy.record) && !copy.failed && !copy.stopping),
  );
}

function isHeld({ members }: Replica): boolean {
  return members.some(({ hold }) => hold);
}

/** As it will be once what has been ordered has ended. */
function isPromoted({ members }: Replica, node: Node): boolean {
  return members.some(({ copies }) =>
    copies.some(({ node: host, record }) => {
      const last = record.pending.findLast((action) => action === "promote" || action === "demote");
      return host === node && (last ? last === "promote" : record.role === "Promoted");
    }),
  );
}
