// What each node has been given so far in this pass, and how much of its capacity that leaves.
import type { ClusterSettings } from "../cib/settings.ts";
import { INFINITY } from "../cib/values.ts";
import type { Party, Tie } from "./parties.ts";
import type { ScoreSource } from "./reasons.ts";
import type { Cluster, Instance, Node } from "./state.ts";

type Amounts = ReadonlyMap<string, number>;

export class Capacity {
  readonly strategy: ClusterSettings["placementStrategy"];
  private readonly counts: number[];
  private readonly free: Map<string, number>[];
  /** What each instance and all that must run with it still need, with one replica for each clone. They share the map. */
  private readonly demands = new Map<Instance, Map<string, number>>();

  /** How many instances of each resource are yet to be booked. */
  private readonly unbooked = new Map<Instance["resource"], number>();

  constructor({ settings, nodes }: Cluster, parties: Iterable<Party>) {
    this.strategy = settings.placementStrategy;
    this.counts = nodes.map(() => 0);
    this.free = nodes.map(({ capacity }) => new Map(capacity));
    if (this.strategy === "default") return;
    for (const company of companiesOf(parties)) {
      const demand = new Map<string, number>();
      for (const instance of company) {
        if (this.recount(instance, 1) === 1) add(demand, instance, 1);
        this.demands.set(instance, demand);
      }
    }
  }

  countOn(node: Node): number {
    return this.counts[node.index] ?? 0;
  }

  count(node: Node): void {
    this.counts[node.index] = this.countOn(node) + 1;
  }

  /** Books an instance's utilization, once: on these nodes, or on none. */
  book(instance: Instance, nodes: readonly Node[]): void {
    const demand = this.demands.get(instance);
    if (!demand) return;
    this.demands.delete(instance);
    if (this.recount(instance, -1) === 0) add(demand, instance, -1);
    for (const node of nodes) add(this.freeOn(node), instance, -1);
  }

  /** Above 0 if `one` has more left than `other` of most kinds of capacity. */
  compare(one: Node, other: Node): number {
    const [ours, theirs] = [this.freeOn(one), this.freeOn(other)];
    const names = new Set([...ours.keys(), ...theirs.keys()]);
    return [...names].reduce((lead, name) => lead + Math.sign((ours.get(name) ?? 0) - (theirs.get(name) ?? 0)), 0);
  }

  /**
   * The nodes that cannot hold an instance with all that must run with it. If none can, as much of that as possible is
   * to run: only those that cannot hold the instance itself are out, and the roomiest is to be preferred.
   */
  shortages(instance: Instance): { bans: { node: Node; source: ScoreSource }[]; roomiest?: Node } {
    const demand = this.demands.get(instance);
    if (!demand) return { bans: [] };
    const candidates = instance.scores.candidates();
    const bansFor = (amounts: Amounts): { node: Node; source: ScoreSource }[] =>
      candidates.flatMap((node) => this.lacks(node, amounts).map((source) => ({ node, source })));
    const bans = bansFor(demand);
    if (bans.length < candidates.length || candidates.length === 0) return { bans };
    const roomiest = candidates.reduce((best, node) => (this.compare(node, best) >= 0 ? node : best));
    return { bans: bansFor(instance.resource?.utilization ?? new Map()), roomiest };
  }

  private recount({ resource }: Instance, change: 1 | -1): number {
    const count = (this.unbooked.get(resource) ?? 0) + change;
    this.unbooked.set(resource, count);
    return count;
  }

  /** The first kind of capacity that falls short, if any does. */
  private lacks(node: Node, amounts: Amounts): ScoreSource[] {
    for (const [attribute, needed] of amounts) {
      const free = this.freeOn(node).get(attribute) ?? 0;
      if (needed > 0 && needed > free) return [{ kind: "no-capacity", attribute, needed, free }];
    }
    return [];
  }

  private freeOn(node: Node): Map<string, number> {
    return this.free[node.index] ?? new Map<string, number>();
  }
}

function add(amounts: Map<string, number>, { resource }: Instance, sign: 1 | -1): void {
  for (const [name, amount] of resource?.utilization ?? []) amounts.set(name, (amounts.get(name) ?? 0) + sign * amount);
}

/** The instances of primitives that mandatory colocations join, or of clones that they join. */
function companiesOf(parties: Iterable<Party>): Instance[][] {
  const seen = new Set<Party>();
  return [...parties].flatMap((first) => {
    if (seen.has(first)) return [];
    const joined = new Set([first]);
    for (const party of joined) {
      seen.add(party);
      for (const tie of [...party.primaries, ...party.dependents])
        if (joins(tie)) joined.add(tie.dependent).add(tie.primary);
    }
    return [[...joined].flatMap(({ instances }) => instances)];
  });
}

function joins({ dependent, primary, pairing }: Tie): boolean {
  const isPlain = pairing.attribute === undefined && !pairing.dependent.role && !pairing.primary.role;
  return pairing.score >= INFINITY && isPlain && !dependent.clone === !primary.clone;
}
