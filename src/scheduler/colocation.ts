// A dependent follows its primary. `wishes.ts` has the other direction.
import { memoise } from "../cib/memoise.ts";
import { INFINITY } from "../cib/values.ts";
import { isMandatory } from "./bonds.ts";
import { type Party, type Tie, leadsOf } from "./parties.ts";
import type { ScoreSource } from "./reasons.ts";
import type { Scores, Wish } from "./scores.ts";
import { type Clone, type Cluster, type Instance, type Node, isFixed } from "./state.ts";

export function sourceOf({ primary, pairing }: Tie): ScoreSource {
  const { role } = pairing.primary;
  return {
    kind: pairing.score > 0 ? "with" : "apart",
    other: primary.id,
    origin: pairing.origin,
    ...(role && { role }),
  };
}

/** The instances that stand for a party on one side of a colocation, and the nodes that they hold. */
interface Delegation {
  readonly delegates: readonly Instance[];
  readonly hosts: readonly Node[];
}

/** Any number of resources may depend on one clone, and all of them ask the same. */
const delegationsOf = memoise<Clone, Map<string, Delegation>>(() => new Map());

/** Of a clone, one for each replica in the role. To be with a replica is to be with all of it, and so with its last member. */
function delegationOf({ primary: { clone, instances }, pairing }: Tie): Delegation {
  const { score, primary } = pairing;
  if (!clone) return { delegates: instances, hosts: hostsOf(instances, score) };
  const key = [primary.role, Math.sign(score), isMandatory(pairing)].join();
  const known = delegationsOf(clone).get(key);
  if (known) return known;
  const delegates = clone.replicas
    .flatMap(({ members }) => members.at(score >= INFINITY ? -1 : 0) ?? [])
    .filter(({ promoted }) => primary.role === undefined || promoted === (primary.role === "Promoted"));
  // A clone's dependents have other replicas to go to, so they leave one that is blocked.
  const reliable = delegates.filter(({ hold }) => score < 0 || hold?.kind !== "blocked");
  const delegation = { delegates, hosts: hostsOf(reliable, score) };
  delegationsOf(clone).set(key, delegation);
  return delegation;
}

function hostsOf(instances: readonly Instance[], score: number): Node[] {
  if (score <= -INFINITY) return instances.flatMap(nodesTakenBy);
  return instances.map(({ node }) => node).filter((node) => node !== undefined);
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
export function nodesWith(tie: Tie): readonly Node[] {
  return alike(tie.primary.scores.nodes, delegationOf(tie).hosts, tie.pairing.attribute);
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
  const {
    score,
    origin,
    attribute,
    dependent: end,
    primary: { role },
  } = tie.pairing;
  if (end.role) return;
  const { delegates } = delegationOf(tie);
  for (const dependent of leadsOf(tie.dependent)) {
    const place = dependent.node ?? dependent.home;
    const nearby = place && delegates.length > 1 ? alike(dependent.scores.nodes, [place], attribute) : [];
    const primary =
      delegates.find(({ node }) => node && nearby.includes(node)) ?? delegates[0] ?? tie.primary.instances[0];
    if (primary) link({ dependent, primary, score, origin, attribute, role });
  }
}

function link(colocation: Instance["primaries"][number]): void {
  colocation.dependent.primaries.push(colocation);
  colocation.primary.dependents.push(colocation);
}
