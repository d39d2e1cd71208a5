// Whose turn comes first. Whatever a party is colocated with is still placed before it.
import type { Resource } from "../cib/configuration.ts";
import { resourceSettings } from "../cib/settings.ts";
import { INFINITY, addScores } from "../cib/values.ts";
import type { Capacity } from "./capacity.ts";
import { byMerits } from "./merits.ts";
import type { Party } from "./parties.ts";
import type { Plan } from "./plan.ts";
import { type Totals, addIfBearable } from "./scores.ts";
import type { Cluster, Instance, Node } from "./state.ts";
import { scale } from "./wishes.ts";

/** The order of turns, as one pass hands it to the next. */
export interface Turns {
  /** The ids of the parties. */
  readonly order: readonly string[];
  readonly digest: number;
  /** The digests of the orders that were tried and left since the cluster was last at rest. */
  readonly abandoned: ReadonlySet<number>;
}

/**
 * By falling priority, then as written. Where capacity counts, the strongest claims on nodes come in between. Claims
 * depend on where things run, so two resources could oust each other for ever: an order that was left is not taken again.
 */
export function orderTurns(
  cluster: Cluster,
  parties: ReadonlyMap<string, Party>,
  capacity: Capacity,
  previous?: Previous,
): Turns {
  const ranked = rank(cluster, parties, capacity);
  const order = ranked.map(({ id }) => id);
  if (capacity.strategy === "default") return { order, digest: 0, abandoned: new Set() };
  const digest = digestOf(ranked);
  const before = previous?.turns;
  if (!before || (digest === before.digest && previous.actions.length === 0))
    return { order, digest, abandoned: new Set() };
  if (digest === before.digest) return before;
  const former = before.order.flatMap((id) => parties.get(id) ?? []);
  const isReconfigured = former.length !== order.length || digestOf(former) !== before.digest;
  if (isReconfigured) return { order, digest, abandoned: new Set() };
  return before.abandoned.has(digest)
    ? before
    : { order, digest, abandoned: new Set(before.abandoned).add(before.digest) };
}

export interface Previous extends Pick<Plan, "actions"> {
  readonly turns: Turns;
}

/** FNV-1a of the ids and their priorities. */
function digestOf(parties: readonly Party[]): number {
  const text = parties.map(({ id, instances }) => `${id} ${instances[0]?.resource?.settings.priority ?? 0}`).join(" ");
  let digest = 0x811c9dc5;
  for (let index = 0; index < text.length; index++) digest = Math.imul(digest ^ text.charCodeAt(index), 0x01000193);
  return digest;
}

function rank(cluster: Cluster, parties: ReadonlyMap<string, Party>, capacity: Capacity): Party[] {
  const { configuration } = cluster;
  const partiesIn = (resource: Resource): Party[] =>
    (resource.kind === "group" ? resource.members : [resource])
      .map(({ id }) => parties.get(id))
      .filter((party) => party !== undefined);
  const outlooks = capacity.strategy === "default" ? undefined : outlooksOf(parties.values());
  const nodes = cluster.nodes.toSorted(
    (a, b) =>
      Number(!b.closure) - Number(!a.closure) || (capacity.strategy === "balanced" ? capacity.compare(b, a) : 0),
  );
  return byMerits(configuration.resources, (resource) => [
    resourceSettings(configuration, resource, []).priority,
    ...(outlooks ? claimsOf(partiesIn(resource), outlooks, nodes) : []),
  ]).flatMap(partiesIn);
}

/** Its score where it runs, and then on each node. */
function claimsOf(members: readonly Party[], outlooks: ReadonlyMap<Party, Totals>, nodes: readonly Node[]): number[] {
  const last = members.at(-1);
  const totals = (last && outlooks.get(last)) ?? [];
  const whereabouts = members.flatMap(({ instances }) =>
    instances.flatMap((instance) => whereaboutsOf(instance) ?? []),
  );
  return [whereabouts[0], ...nodes].map((node) => (node ? (totals[node.index] ?? 0) : -INFINITY));
}

/** What ran on a node that is lost has a claim to be recovered. */
function whereaboutsOf({ home, sightings }: Instance): Node | undefined {
  return home ?? sightings.find(({ active }) => active)?.node;
}

/** Its scores as if every node were open: that its node is taken from it does not weaken its claim to another. */
function ownOutlookOf({ scores, clone, instances: [instance] }: Party): number[] {
  const totals = scores.nodes.map(() => 0);
  const add = ({ index }: Node, score: number): number => (totals[index] = addScores(totals[index] ?? 0, score));
  for (const { node, score, source } of scores.contributions)
    if (source !== node.closure && source !== node.cordon && source.kind !== "evicted") add(node, score);
  const lostOn = instance && !clone && !instance.home ? whereaboutsOf(instance) : undefined;
  if (lostOn?.fence) add(lostOn, instance?.resource?.settings.stickiness ?? 0);
  return totals;
}

/** Each party's scores, together with those of all that it follows. */
function outlooksOf(parties: Iterable<Party>): Map<Party, Totals> {
  const outlooks = new Map<Party, Totals>();
  const entered = new Set<Party>();
  const workList = [...parties];
  for (let party = workList.at(-1); party; party = workList.at(-1)) {
    if (!entered.has(party)) {
      entered.add(party);
      for (const { primary } of party.primaries) if (!entered.has(primary)) workList.push(primary);
      continue;
    }
    workList.pop();
    if (outlooks.has(party)) continue;
    const totals = ownOutlookOf(party);
    for (const { primary, pairing } of party.primaries) {
      const theirs = outlooks.get(primary) ?? [];
      const open = primary.scores.nodes.map(({ index, closure }) => (closure ? -INFINITY : (theirs[index] ?? 0)));
      addIfBearable(totals, scale(open, pairing.score / INFINITY));
    }
    outlooks.set(party, totals);
  }
  return outlooks;
}
