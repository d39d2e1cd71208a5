// Turn by turn, an early consumer may take what a later one cannot do without. This looks for a seating that has room
// for more. It moves nothing that runs, unseats no pod, and gives up after a bounded number of tries.
import { INFINITY } from "../../cib/values.ts";
import { groupBy } from "../group-by.ts";
import { byMerits } from "../merits.ts";
import { type Instance, isFixed, type Node } from "../state.ts";
import type { Binder, Guide } from "./binder.ts";
import type { Tenant } from "./tenants.ts";
import { type Seeker, Trial } from "./trial.ts";

/** A try puts one consumer on one node. These bound the searches that move others, singly and all together. */
const TRIES_PER_SEARCH = 20_000;
const TRIES_PER_PASS = 60_000;
/** A search that moves nobody else may try each of its own on each node this often. */
const SWEEPS = 4;

/** Undefined unless it does better than the binder's own pass. */
export function findGuide(binder: Binder): Guide | undefined {
  const { tenants } = binder.tenancy;
  const isLeftOut = ({ instance }: Tenant): boolean => !instance.choice && instance.ownTotals.some((sum) => sum >= 0);
  const open = [...tenants.values()].filter(isOpen);
  if (!open.some(isLeftOut)) return undefined;
  const seekers = seekersAmong(open);
  const trial = new Trial(binder, seekers);
  const hopeful = seekers.filter((seeker) => seeker.tenant.instance.choice ?? trial.nodesLeftTo(seeker).length > 0);
  if (hopeful.every(({ tenant }) => tenant.instance.choice)) return undefined;

  const search = new Search(trial, hopeful);
  for (const seeker of hopeful) {
    const { choice, copies } = seeker.tenant.instance;
    if (choice && (copies.length > 0 || binder.seats.has(seeker.tenant))) trial.seat(seeker, choice);
  }
  const sets = byMerits([...groupBy(hopeful, ({ tenant }) => setOf(tenant)).values()], ([first]) => [
    first?.tenant.instance.resource?.settings.priority ?? 0,
    !first || !followsPods(first),
  ]);
  for (const set of sets) search.admit(set);
  for (const set of sets) if (set.length > 1) for (const seeker of set) search.admit([seeker]);
  const guide = trial.guide();
  return isBetter(binder, ({ id }) => guide.nodes.has(id)) ? guide : undefined;
}

/** Whether it beats the binder's pass: more consumers in sets that are whole, or else more in all. */
export function isBetter({ tenancy }: Binder, isSeated: (instance: Instance) => boolean): boolean {
  const hopeful = [...tenancy.tenants.values()].filter(
    (tenant) => isOpen(tenant) && tenant.instance.ownTotals.some((sum) => sum >= 0),
  );
  const sets = [...groupBy(hopeful, setOf).values()];
  const meritsOf = (has: typeof isSeated): number[] => [
    sets.reduce((count, set) => count + (set.every(({ instance }) => has(instance)) ? set.length : 0), 0),
    hopeful.filter(({ instance }) => has(instance)).length,
  ];
  return byMerits([({ choice }: Instance): boolean => choice !== undefined, isSeated], meritsOf)[0] === isSeated;
}

/** One that runs takes part only for the sake of its unbound claims. */
function isOpen({ instance, requests }: Tenant): boolean {
  return !instance.veto && (instance.copies.length === 0 || requests.some(({ isLate }) => isLate));
}

/** A consumer outside of any set is a set of its own. */
function setOf({ pod, instance }: Tenant): unknown {
  return pod?.owner ? `${pod.namespace}/${pod.owner.set}` : instance;
}

function followsPods({ tenant }: Seeker): boolean {
  return tenant.rules.affinity.length > 0;
}

/** Colocations are heeded as far as is easy. The pass that follows the guide heeds them all, and has to confirm it. */
function seekersAmong(tenants: readonly Tenant[]): Seeker[] {
  const seeking = new Set(tenants.map(({ instance }) => instance));
  const leaders = new Map(tenants.map(({ instance }) => [instance, leadersOf(instance)]));
  const followers = groupBy(
    [...leaders].flatMap(([follower, all]) => all.map((leader) => ({ follower, leader }))),
    ({ leader }) => leader,
  );
  const seekers = tenants.map((tenant): Seeker => {
    const { instance } = tenant;
    const { choice, copies, ownTotals, scores } = instance;
    const own = leaders.get(instance) ?? [];
    const rivals = own.flatMap(rivalsOf);
    const isFit = (node: Node): boolean =>
      own.every((leader) => mayHave(leader, node)) && !rivals.some((one) => !seeking.has(one) && one.node === node);
    const nodes = scores.nodes.filter((node) => (copies.length > 0 ? node === choice : node === choice || isFit(node)));
    return {
      tenant,
      nodes: byMerits(nodes, (node) => [node === choice, ownTotals[node.index] ?? 0]),
      companions: [...new Set(own.flatMap((leader) => followers.get(leader) ?? []).map(({ follower }) => follower))],
      rivals: rivals.filter((rival) => seeking.has(rival)),
    };
  });
  return seekers.filter(({ nodes }) => nodes.length > 0);
}

/** Itself, and all that it must share a node with. */
function leadersOf(first: Instance): Instance[] {
  const leaders = new Set([first]);
  for (const { primaries } of leaders) {
    for (const { primary, score, attribute } of primaries)
      if (score >= INFINITY && attribute === undefined && !primary.replica) leaders.add(primary);
  }
  return [...leaders];
}

function rivalsOf({ primaries, dependents }: Instance): Instance[] {
  return [
    ...primaries.flatMap(({ primary, score }) => (score <= -INFINITY ? primary : [])),
    ...dependents.flatMap(({ dependent, score }) => (score <= -INFINITY && !dependent.copies[0] ? dependent : [])),
  ];
}

function mayHave(leader: Instance, node: Node): boolean {
  if (isFixed(leader) && leader.node) return leader.node === node;
  const isServed = leader.primaries.every(
    ({ primary: { replica }, score, attribute, role }) =>
      !replica ||
      score < INFINITY ||
      attribute !== undefined ||
      replica.clone.replicas.some(
        ({ members: [lead] }) => lead?.node === node && (role !== "Promoted" || lead.promoted),
      ),
  );
  return isServed && !leader.veto && (leader.ownTotals[node.index] ?? 0) >= 0;
}

class Search {
  private fund = TRIES_PER_PASS;

  constructor(
    private readonly trial: Trial,
    private readonly seekers: readonly Seeker[],
  ) {}

  /** Seats all of these beside those that have a seat, or none. The others move only if that is the only way. */
  admit(set: readonly Seeker[]): void {
    const { trial } = this;
    const fresh = set.filter((seeker) => !trial.nodeOf(seeker));
    if (fresh.length === 0 || this.backtrack(fresh, SWEEPS * sweepOf(fresh)).found || this.fund <= 0) return;

    const movable = this.seekers.flatMap((seeker) => {
      const node = trial.nodeOf(seeker);
      return node && (seeker.nodes.length > 1 || followsPods(seeker)) ? { seeker, node } : [];
    });
    const all = [...fresh, ...movable.map(({ seeker }) => seeker)];
    for (const seeker of all) trial.lift(seeker);
    const { found, tries } = this.backtrack(all, Math.min(TRIES_PER_SEARCH, this.fund) + all.length);
    this.fund -= tries + sweepOf(all);
    if (!found) for (const { seeker, node } of movable) trial.seat(seeker, node);
  }

  /**
   * Depth first. Whoever last found no node goes first from then on, so that the search backs up quickly past the
   * choices that are not to blame. Pods that follow others come last, since those must be there first.
   */
  private backtrack(seekers: readonly Seeker[], limit: number): { found: boolean; tries: number } {
    const { trial } = this;
    const outlook = trial.outlook(seekers);
    if (!outlook) return { found: false, tries: 0 };
    const waiting = byMerits(seekers, (one) => [!followsPods(one), -(outlook.get(one)?.length ?? 0)]).reverse();
    const path: { seeker: Seeker; next: number }[] = [];
    let stuck: Seeker | undefined;
    let tries = 0;
    const advance = (): void => {
      const position = stuck && !trial.nodeOf(stuck) ? waiting.lastIndexOf(stuck) : -1;
      for (const seeker of waiting.splice(position, 1)) path.push({ seeker, next: 0 });
    };
    advance();
    for (let step = path.at(-1); step && tries < limit; step = path.at(-1)) {
      const { seeker } = step;
      const node = outlook.get(seeker)?.[step.next++];
      trial.lift(seeker);
      if (node) {
        tries++;
        if (!trial.attempt(seeker, node)) continue;
        if (waiting.length === 0) return { found: true, tries };
        if (seeker === stuck) stuck = undefined;
        advance();
      } else {
        path.pop();
        waiting.push(seeker);
        if (!followsPods(seeker)) stuck ??= seeker;
      }
    }
    for (const { seeker } of path) trial.lift(seeker);
    return { found: false, tries };
  }
}

function sweepOf(seekers: readonly Seeker[]): number {
  return seekers.reduce((sum, { nodes }) => sum + nodes.length, 0);
}
