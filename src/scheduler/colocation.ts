// A dependent follows its primary. `wishes.ts` has the other direction.
import { INFINITY } from "../cib/values.ts";
import type { End } from "./bonds.ts";
import type { Party, Tie } from "./parties.ts";
import type { ScoreSource } from "./reasons.ts";
import type { Scores, Wish } from "./scores.ts";
import { type Cluster, type Instance, type Node, isFixed } from "./state.ts";

export function sourceOf({ primary, pairing }: Tie): ScoreSource {
  const { role } = pairing.primary;
  return {
    kind: pairing.score > 0 ? "with" : "apart",
    other: primary.id,
    origin: pairing.origin,
    ...(role && { role }),
  };
}

/** The instances that stand for a party: one for each replica in the role. "With" a replica means with all of it. */
function delegatesOf({ clone, instances }: Party, { role }: End, score: number): readonly Instance[] {
  if (!clone) return instances;
  return clone.replicas
    .flatMap(({ members }) => members.at(score >= INFINITY ? -1 : 0) ?? [])
    .filter(({ promoted }) => role === undefined || promoted === (role === "Promoted"));
}

function nodesTakenBy(instance: Instance): Node[] {
  if (isFixed(instance)) return [...instance.copies, ...instance.strays].map(({ node }) => node);
  return instance.node ? [instance.node] : [];
}

function alike(nodes: readonly Node[], hosts: readonly Node[], attribute: string | undefined): readonly Node[] {
  if (attribute === undefined) return hosts;
  const values = new Set(hosts.map(({ attributes }) => attributes.get(attribute)?.toLowerCase()));
  return nodes.filter(({ attributes }) => values.has(attributes.get(attribute)?.toLowerCase()));
}

/** The nodes that count as being with the primary. */
export function nodesWith({ primary, pairing }: Tie): readonly Node[] {
  const { score, attribute } = pairing;
  // A clone's dependents have other replicas to go to, so they leave one that is blocked.
  const isShunned = ({ hold, replica }: Instance): boolean =>
    score > 0 && replica !== undefined && hold?.kind === "blocked";
  const delegates = delegatesOf(primary, pairing.primary, score).filter((instance) => !isShunned(instance));
  const hosts = delegates.flatMap(score <= -INFINITY ? nodesTakenBy : ({ node }) => node ?? []);
  return alike(primary.scores.nodes, hosts, attribute);
}

/** Nothing follows from a primary of which nobody knows whether it runs. */
export function isKnown({ primary }: Tie): boolean {
  return !primary.instances.every(({ unseen }) => unseen);
}

export function obey(tie: Tie, followers: readonly { readonly scores: Scores }[]): void {
  const [nodes, source] = [nodesWith(tie), sourceOf(tie)];
  for (const { scores } of followers) {
    if (tie.pairing.score > 0) scores.banAllBut(nodes, source);
    else for (const node of nodes) scores.ban(node, source);
  }
}

export function wishToFollow(tie: Tie): Wish {
  const totals = tie.primary.scores.nodes.map(() => 0);
  for (const { index } of nodesWith(tie)) totals[index] = tie.pairing.score;
  return { totals, source: sourceOf(tie) };
}

/** A primary has to give way to a dependent that cannot move, or that a loop of colocations has placed before it. */
export function giveWay({ dependent, primary, pairing }: Tie): void {
  if (pairing.score > -INFINITY || pairing.dependent.role || pairing.primary.role) return;
  const taken = alike(primary.scores.nodes, dependent.instances.flatMap(nodesTakenBy), pairing.attribute);
  for (const node of taken) {
    for (const { scores } of primary.instances)
      scores.ban(node, { kind: "apart", other: dependent.id, origin: pairing.origin });
  }
}

/** Notes which instance each has ended up beside, for the stages that follow. */
export function linkInstances({ groups }: Cluster, parties: Iterable<Party>): void {
  for (const { primaries } of parties) for (const tie of primaries) linkAlong(tie);
  for (const { id, settings, members } of groups) {
    if (!members[0]?.replica || !settings.collocated) continue;
    members.forEach((dependent, position) => {
      const primary = members[position - 1];
      if (primary) link({ dependent, primary, score: INFINITY, origin: { kind: "group", id } });
    });
  }
}

function linkAlong(tie: Tie): void {
  const { score, origin, attribute } = tie.pairing;
  if (tie.pairing.dependent.role) return;
  const { role } = tie.pairing.primary;
  const placeOf = (node: Node | undefined): string | undefined =>
    attribute === undefined ? node?.name : node?.attributes.get(attribute)?.toLowerCase();
  const delegates = delegatesOf(tie.primary, tie.pairing.primary, score);
  const byPlace = new Map(delegates.filter(({ node }) => node).map((primary) => [placeOf(primary.node), primary]));
  for (const dependent of delegatesOf(tie.dependent, tie.pairing.dependent, 0)) {
    const primary = byPlace.get(placeOf(dependent.node ?? dependent.home)) ?? delegates[0] ?? tie.primary.instances[0];
    if (primary) link({ dependent, primary, score, origin, attribute, role });
  }
}

function link(colocation: Instance["primaries"][number]): void {
  colocation.dependent.primaries.push(colocation);
  colocation.primary.dependents.push(colocation);
}
