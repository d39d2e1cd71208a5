// Which nodes get the replicas of a clone.
import type { Capacity } from "./capacity.ts";
import { assign, assignBest } from "./choice.ts";
import { byMerits } from "./merits.ts";
import type { Tie } from "./parties.ts";
import { willNotStop } from "./pins.ts";
import type { Origin } from "./reasons.ts";
import { type Wish, addIfBearable } from "./scores.ts";
import { handOverIdleSightings } from "./sightings.ts";
import { type Clone, type Instance, type Node, isFixed } from "./state.ts";
import type { Hearings } from "./wishes.ts";

/** Those who would like the replicas on some nodes rather than on others. */
interface Audience {
  readonly wishes: readonly Wish[];
  readonly dependents: readonly Tie[];
  readonly hearings: Hearings;
}

/** A replica, by its first member, which the others follow. */
interface Contender {
  readonly lead: Instance;
  readonly followers: readonly Instance[];
  /** Where any member of it runs. */
  readonly home: Node | undefined;
}

/** The replicas that may stay do so first, so that a newcomer never pushes one of them aside. */
export function placeReplicas(clone: Clone, audience: Audience, capacity: Capacity): void {
  const { settings, size, scores } = clone;
  const limit = settings.cloneNodeMax;
  const open = scores.candidates().length;
  const fairShare = Math.min(limit, Math.max(1, Math.floor(size / Math.max(1, open))));
  const wishes = gatherWishes(clone, audience);
  const counts = scores.nodes.map(() => 0);
  const countOn = ({ index }: Node): number => counts[index] ?? 0;
  const placesOn = (node: Node): number => Math.max(0, fairShare - countOn(node));

  const waiting = new Set(contendersOf(clone, wishes));
  if (!settings.globallyUnique) for (const contender of waiting) keepWithStuckMember(contender);
  let unplaced = [...waiting].filter(({ lead }) => !lead.veto).length;
  const seat = (contender: Contender): void => {
    const { lead } = contender;
    if (lead.node) counts[lead.node.index] = countOn(lead.node) + 1;
    if (!lead.veto) unplaced--;
    placeFollowers(contender, capacity);
    waiting.delete(contender);
  };

  for (const contender of waiting) {
    const { lead, home } = contender;
    if (!home) continue;
    const better = placesOn(home) > 0 ? betterThanHome(contender, home, wishes, capacity) : undefined;
    const stays = better !== undefined && better.reduce((sum, node) => sum + placesOn(node), 0) < unplaced;
    if (stays) assign(lead, home, capacity);
    else if (isFixed(lead)) assignBest(lead, capacity);
    else continue;
    seat(contender);
  }
  for (const contender of waiting) {
    const { lead } = contender;
    for (const node of scores.nodes) {
      if (countOn(node) >= limit) lead.scores.ban(node, { kind: "clone-node-max", clone: clone.id, limit });
    }
    if (lead.scores.hasChoice())
      for (const wish of [...wishesOfFollowers(contender), ...wishes]) lead.scores.grant(wish);
    assignBest(lead, capacity);
    seat(contender);
  }
  handOverIdleSightings(clone);
}

/** Nobody need be heard if every node that may have a replica gets one. */
function gatherWishes({ scores, size, settings }: Clone, { wishes, dependents, hearings }: Audience): Wish[] {
  if (size >= scores.candidates().length && settings.cloneNodeMax <= 1) return [];
  const totals = scores.totals.slice();
  const granted: Wish[] = [];
  for (const tie of dependents)
    hearings.hear(tie, (wish) => addIfBearable(totals, wish.totals) && granted.push(wish) > 0);
  return [...granted, ...wishes];
}

/** Those that cannot move; those that run where they may; the healthy; those on the better node; then by number. */
function contendersOf({ replicas }: Clone, wishes: readonly Wish[]): Contender[] {
  const contenders = replicas.flatMap(({ members }): Contender[] => {
    const [lead, ...followers] = members;
    return lead ? [{ lead, followers, home: members.find((member) => member.home)?.home }] : [];
  });
  return byMerits(contenders, (contender) => {
    const { lead, home } = contender;
    return [
      isFixed(lead) && home !== undefined,
      home !== undefined || lead.sightings.some(({ active }) => active),
      home !== undefined && lead.scores.of(home) >= 0,
      lead.copies.length > 0,
      promotionProspectOf(lead),
      isHealthy(contender),
      home ? (outlookOf(contender, wishes)[home.index] ?? 0) : 0,
    ];
  });
}

/** Anonymous replicas are told apart by node. Members started elsewhere would count as one too many, and stop again. */
function keepWithStuckMember({ lead, followers }: Contender): void {
  const stuck = followers.find(willNotStop);
  if (!stuck) return;
  const nodes = stuck.copies.map(({ node }) => node);
  lead.scores.banAllBut(nodes, { kind: "dependent", other: stuck.id, origin: membershipOf(stuck) });
}

/** Unique replicas have promotion scores of their own. */
function promotionProspectOf({ scores, replica }: Instance): number {
  if (!replica?.clone.settings.promotable || !replica.clone.settings.globallyUnique) return 0;
  return scores.contributions.reduce(
    (best, { score, source }) => (source.kind === "promotion-score" ? Math.max(best, score) : best),
    0,
  );
}

function isHealthy({ lead, followers }: Contender): boolean {
  return [lead, ...followers].every(({ copies }) => copies.every(({ failed }) => !failed));
}

/** The nodes that it would rather have, and that have room for it. Undefined if it may not stay at all. */
function betterThanHome(
  contender: Contender,
  home: Node,
  wishes: readonly Wish[],
  capacity: Capacity,
): Node[] | undefined {
  const { lead } = contender;
  const full = capacity.shortages(lead).bans.map(({ node }) => node);
  if (lead.veto || lead.scores.of(home) < 0 || full.includes(home) || !isHealthy(contender)) return undefined;
  const totals = outlookOf(contender, wishes);
  const isBetter = ({ index }: Node): boolean => (totals[index] ?? 0) > (totals[home.index] ?? 0);
  return lead.scores.candidates().filter((node) => isBetter(node) && !full.includes(node));
}

/** Its scores, were all wishes granted that can be. */
function outlookOf(contender: Contender, wishes: readonly Wish[]): number[] {
  const totals = contender.lead.scores.totals.slice();
  for (const wish of [...wishesOfFollowers(contender), ...wishes]) addIfBearable(totals, wish.totals);
  return totals;
}

function originOf({ group }: Instance): Origin | undefined {
  return group?.settings.collocated ? { kind: "group", id: group.id } : undefined;
}

/** Whether or not the group is collocated. */
function membershipOf({ group, id }: Instance): Origin {
  return { kind: "group", id: group?.id ?? id };
}

function wishesOfFollowers({ lead, followers }: Contender): Wish[] {
  const origin = originOf(lead);
  if (!origin) return [];
  return followers.map(({ id, ownTotals }) => ({
    totals: ownTotals,
    source: { kind: "dependent", other: id, origin },
  }));
}

/** A node has one record of each member, so the members of a replica share a node even if the group is not collocated. */
function placeFollowers({ lead, followers }: Contender, capacity: Capacity): void {
  let previous = lead;
  for (const follower of followers) {
    const origin = membershipOf(follower);
    if (!previous.unseen)
      follower.scores.banAllBut(previous.node ? [previous.node] : [], { kind: "with", other: previous.id, origin });
    assignBest(follower, capacity);
    if (originOf(follower)) previous = follower;
  }
}
