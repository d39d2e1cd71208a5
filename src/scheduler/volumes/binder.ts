// Binds claims in the pass that places their consumers. `placement.ts` consults it in each consumer's turn.
import { consumersOf } from "../../cib/inventory/consumers.ts";
import { keyOf } from "../../cib/inventory/names.ts";
import type { Volume } from "../../cib/inventory/storage-schema.ts";
import { isActive } from "../../cib/status.ts";
import { INFINITY } from "../../cib/values.ts";
import { byMerits } from "../merits.ts";
import { type Cluster, type Instance, isFixed, type Node } from "../state.ts";
import type { Offer } from "./fit.ts";
import { closeGates } from "./gates.ts";
import { bindAtOnce } from "./immediate.ts";
import { Matching } from "./matching.ts";
import { Occupancy, type Stay } from "./occupancy.ts";
import type { VolumeScore } from "./reasons.ts";
import { pinParts, type Rig, rigsOf } from "./rigs.ts";
import type { Seating } from "./seating.ts";
import { elsewhere, steer } from "./steering.ts";
import { Stock } from "./stock.ts";
import {
  bind,
  canProvision,
  hasFailedOn,
  provision,
  type Request,
  seatOf,
  type Tenancy,
  tenancyOf,
  type Tenant,
} from "./tenants.ts";

/** What `search.ts` has found after an earlier pass: a node for each of these consumers, and volumes for their claims. */
export interface Guide {
  readonly nodes: ReadonlyMap<string, string>;
  readonly volumes: ReadonlyMap<string, Volume>;
}

/** Undefined for a cluster that has nothing to do with volumes or pods. Ask once the nodes are scored. */
export function binderFor(cluster: Cluster, guide: Guide | undefined): Binder | undefined {
  const { configuration } = cluster;
  return configuration.inventory || consumersOf(configuration).length > 0 ? new Binder(cluster, guide) : undefined;
}

/** The volumes that a consumer's unbound claims would get on one node. A claim that has none here is provisioned. */
type Supply = Pick<Matching<Request, Offer>, "of">;

export class Binder {
  readonly tenancy: Tenancy;
  readonly rigs: ReadonlyMap<string, Rig>;
  readonly occupancy: Occupancy;
  /** The seat that each pod holds against all others, even while it does not run. */
  readonly seats = new Map<Tenant, Stay>();
  private readonly stock: Stock;
  private readonly promised = new Map<Request, Volume>();

  constructor(cluster: Cluster, guide: Guide | undefined) {
    const tenancy = (this.tenancy = tenancyOf(cluster));
    const rigs = (this.rigs = rigsOf(tenancy));
    const stock = (this.stock = new Stock(tenancy.inventory, tenancy.terrain));
    this.occupancy = new Occupancy(tenancy.terrain);
    for (const { instance, pod } of tenancy.tenants.values()) if (pod?.deleting) instance.veto = { kind: "deleting" };
    for (const rig of rigs.values()) pinParts(rig);
    bindAtOnce(tenancy, stock);
    steer({ ...tenancy, stock, rigs });
    closeGates(tenancy);
    if (guide) this.follow(guide);
    this.holdSeats();
  }

  /** Of those that share a claim, the ones that run choose the node. */
  leadersOf(instance: Instance): string[] {
    const weightOf = (one: Instance): number => (one.copies.length > 0 ? 2 + Number(isFixed(one)) : Number(!!one.home));
    return this.undecidedSharersOf(instance)
      .map(({ user }) => user.instance)
      .filter((other) => weightOf(other) > weightOf(instance))
      .sort((a, b) => weightOf(b) - weightOf(a))
      .map(({ id }) => id);
  }

  /** Bans the nodes that the consumers before it have left no room on. */
  narrow(instance: Instance): void {
    const tenant = this.tenancy.tenants.get(instance);
    if (!tenant || instance.veto) return;
    const { scores } = instance;
    const stay = this.occupancy.set(tenant, undefined);
    // For a claim that stays Pending, it is worth knowing whether one more volume would help.
    const isHopeless = tenant.requests.some(({ isLate }) => isLate) && scores.candidates().length === 0;
    for (const node of scores.nodes) {
      if (scores.of(node) <= -INFINITY) {
        const crowding = isHopeless ? this.occupancy.crowding(tenant, node) : undefined;
        if (crowding) scores.ban(node, crowding);
        continue;
      }
      const objection = this.occupancy.objection(tenant, node) ?? this.supply(tenant, node);
      if ("kind" in objection) scores.ban(node, objection);
    }
    this.occupancy.set(tenant, stay);
  }

  /** The last words before its node is chosen. */
  advise(instance: Instance): void {
    const tenant = this.tenancy.tenants.get(instance);
    if (!tenant || instance.veto) return;
    for (const { request, user } of this.undecidedSharersOf(instance)) {
      const { id, scores, home, veto } = user.instance;
      // What runs does not move for a newcomer.
      if (request.sharing === "none" || veto || (!home && instance.copies.length > 0)) continue;
      instance.scores.grant({
        totals: scores.totals.slice(),
        source: { kind: "sharer", claim: request.key, user: id },
      });
    }
    this.preferPods(tenant);
    this.preferTightestFit(tenant);
  }

  /** Books its choice, with the volumes of all its claims. Without one it keeps the seat that it had. */
  settle(instance: Instance): void {
    const tenant = this.tenancy.tenants.get(instance);
    if (!tenant) return;
    const node = instance.node ?? instance.choice;
    this.occupancy.set(tenant, node ? { node, uses: instance.node !== undefined } : this.seats.get(tenant));
    const supply = node && node === instance.choice ? this.supply(tenant, node) : undefined;
    if (!supply || "kind" in supply) return;
    for (const request of tenant.requests) {
      if (!request.isLate || request.binding) continue;
      const volume = this.promised.get(request) ?? supply.of(request)?.volume;
      if (volume) bind(request, volume);
      else if (request.maker) provision(request, request.maker, node);
      if (volume) this.stock.take(volume);
    }
  }

  seating(): Seating {
    const seats = new Map<string, string>();
    for (const { instance, pod } of this.tenancy.tenants.values()) {
      const node = instance.node ?? instance.choice;
      if (!pod || !node || pod.deleting || node.name === pod.node) continue;
      // One that cannot start anywhere goes round the nodes at every retry, which must not cost a version each time.
      const hasStarted = instance.copies.some((copy) => copy.node === node && isActive(copy.record) && !copy.failed);
      if (hasStarted || !hasFailedOn(instance, pod.node)) seats.set(keyOf(pod), node.name);
    }
    return { bindings: [...this.tenancy.requests.values()].flatMap(({ binding }) => binding ?? []), seats };
  }

  private follow({ nodes, volumes }: Guide): void {
    const { tenants, requests, terrain } = this.tenancy;
    for (const tenant of tenants.values()) {
      const node = terrain.named(nodes.get(tenant.instance.id));
      if (!node) continue;
      tenant.instance.scores.banAllBut([node], { kind: "makes-room" });
      this.occupancy.set(tenant, { node, uses: true });
    }
    for (const [key, volume] of volumes) {
      const request = requests.get(key);
      if (request) this.promised.set(request, volume);
      this.stock.take(volume);
    }
  }

  /** Where two would be in each other's way, one that runs comes first, and then one whose volume leaves it no choice. */
  private holdSeats(): void {
    const { tenancy, occupancy } = this;
    const claimants = [...tenancy.tenants.values()].flatMap((tenant) => {
      const runs = tenant.instance.copies.length > 0;
      const only = runs ? undefined : this.onlyNodeOf(tenant);
      const node = tenant.pod && !occupancy.stayOf(tenant) ? (only ?? seatOf(tenancy, tenant)) : undefined;
      return node ? { tenant, node, runs, isTied: only !== undefined } : [];
    });
    const inOrder = byMerits(claimants, ({ tenant, runs, isTied }) => [runs, isTied, tenant.pod?.node !== undefined]);
    for (const { tenant, node, runs, isTied } of inOrder) {
      const isBarred = tenant.pod && !isTied && tenancy.terrain.unmetOn(node, tenant.pod.spec).length > 0;
      if (!runs && (isBarred || occupancy.crowding(tenant, node))) continue;
      this.seats.set(tenant, { node, uses: false });
      occupancy.set(tenant, { node, uses: false });
    }
  }

  private onlyNodeOf({ requests }: Tenant): Node | undefined {
    const { terrain } = this.tenancy;
    const nodes = requests.reduce(
      (left, { volume }) => (volume?.nodeAffinity ? left.filter((n) => terrain.admits(volume.nodeAffinity, n)) : left),
      terrain.nodes,
    );
    return nodes.length === 1 && nodes !== terrain.nodes ? nodes[0] : undefined;
  }

  /** Those with which it shares a claim that nobody has chosen a node for. A group keeps together anyway. */
  private undecidedSharersOf(instance: Instance): { request: Request; user: Tenant }[] {
    const isStranger = ({ instance: other }: Tenant): boolean =>
      other !== instance && !(other.group && other.group === instance.group);
    return (this.tenancy.tenants.get(instance)?.requests ?? [])
      .filter((request) => request.sharing !== "all" && this.occupancy.usersOf(request).size === 0)
      .flatMap((request) => request.users.filter(isStranger).map((user) => ({ request, user })));
  }

  /** All of its late claims at once, or why that cannot be. Those that cannot be provisioned choose first. */
  private supply({ requests }: Tenant, node: Node): Supply | VolumeScore {
    const { tenancy, stock } = this;
    const open: Request[] = [];
    for (const request of requests) {
      if (!request.isLate) continue;
      const volume = request.volume ?? this.promised.get(request);
      if (volume && !tenancy.terrain.admits(volume.nodeAffinity, node))
        return elsewhere(volume, tenancy.terrain.within(volume.nodeAffinity));
      if (volume) continue;
      if (!request.binding) open.push(request);
      else if (!canProvision(tenancy, request, node)) return { kind: "no-volume", claim: request.key, node: node.name };
    }
    if (open.length === 0) return NO_SUPPLY;
    const matching = new Matching<Request, Offer>();
    for (const request of byMerits(open, (each) => [!canProvision(tenancy, each, node)])) {
      if (matching.add(request, stock.optionsFor(request.claim, node)) || canProvision(tenancy, request, node))
        continue;
      return { kind: "no-volume", claim: request.key, node: node.name };
    }
    return matching;
  }

  /** A wish to keep apart adds to the other nodes, since a score below 0 would rule a node out. */
  private preferPods(tenant: Tenant): void {
    const { instance, rules } = tenant;
    const seat = rules.wishes.length > 0 ? seatOf(this.tenancy, tenant) : undefined;
    if (rules.wishes.length === 0 || (seat && instance.scores.of(seat) >= 0)) return;
    const candidates = instance.scores.candidates();
    const sums = candidates.map((node) =>
      rules.wishes.reduce((sum, { term, weight }) => sum + weight * this.occupancy.countNear(term, node), 0),
    );
    const least = Math.min(...sums);
    candidates.forEach((node, index) => {
      instance.scores.add(node, (sums[index] ?? 0) - least, { kind: "preferred-pods" });
    });
  }

  /** Among nodes that tie, a volume that exists beats one to be made, and a small one beats a large one. */
  private preferTightestFit(tenant: Tenant): void {
    const { scores } = tenant.instance;
    const open = tenant.requests.filter(({ isLate, binding }) => isLate && !binding);
    if (open.length === 0) return;
    const best = Math.max(0, ...scores.totals);
    const fits = scores.nodes.flatMap((node) => {
      const supply = scores.of(node) === best ? this.supply(tenant, node) : undefined;
      if (!supply || "kind" in supply) return [];
      return { node, bytes: open.reduce((sum, each) => sum + (supply.of(each)?.bytes ?? Number.MAX_SAFE_INTEGER), 0) };
    });
    const least = Math.min(...fits.map(({ bytes }) => bytes));
    const tightest = fits.filter(({ bytes }) => bytes === least);
    if (tightest.length < fits.length) for (const { node } of tightest) scores.add(node, 1, { kind: "tightest-fit" });
  }
}

const NO_SUPPLY: Supply = { of: () => undefined };
