// A seating that can be built up and taken apart again, for the search. Volumes are matched anew with each step.
import type { Volume } from "../../cib/inventory/storage-schema.ts";
import { groupBy } from "../group-by.ts";
import type { Instance, Node } from "../state.ts";
import type { Binder, Guide } from "./binder.ts";
import type { Offer } from "./fit.ts";
import { Matching } from "./matching.ts";
import { Occupancy } from "./occupancy.ts";
import { bestOf, Stock } from "./stock.ts";
import { canProvision, type Request, type Tenancy, type Tenant } from "./tenants.ts";

/** A consumer whose node is still open to choice. */
export interface Seeker {
  readonly tenant: Tenant;
  /** Where it could go if it were the only one, the best first. */
  readonly nodes: readonly Node[];
  /** The seekers that colocations keep on its node, and off it. */
  readonly companions: readonly Instance[];
  readonly rivals: readonly Instance[];
}

export class Trial {
  private readonly tenancy: Tenancy;
  private readonly occupancy: Occupancy;
  private readonly stock: Stock;
  private readonly matching = new Matching<Request, Offer>();
  private readonly seats = new Map<Instance, Node>();

  /** It begins with all that the binder has settled, apart from the seekers. */
  constructor(binder: Binder, seekers: readonly Seeker[]) {
    const { inventory, terrain, requests, tenants } = (this.tenancy = binder.tenancy);
    const taken = [...requests.values()].flatMap(({ isLate, binding, volume }) => (!isLate && binding && volume) || []);
    this.stock = new Stock(inventory, terrain, taken);
    this.occupancy = new Occupancy(terrain);
    const seeking = new Set(seekers.map(({ tenant }) => tenant));
    for (const tenant of tenants.values())
      if (!seeking.has(tenant)) this.occupancy.set(tenant, binder.occupancy.stayOf(tenant));
  }

  nodeOf({ tenant }: Seeker): Node | undefined {
    return this.seats.get(tenant.instance);
  }

  /** Seats it, if every rule allows that. */
  attempt(seeker: Seeker, node: Node): boolean {
    const { tenant, companions, rivals } = seeker;
    if (companions.some((other) => (this.seats.get(other) ?? node) !== node)) return false;
    if (rivals.some((other) => this.seats.get(other) === node)) return false;
    return !this.occupancy.objection(tenant, node) && this.seat(seeker, node);
  }

  /** For a seat that is known to be sound. False if there are no volumes for it. */
  seat(seeker: Seeker, node: Node): boolean {
    this.seats.set(seeker.tenant.instance, node);
    this.occupancy.set(seeker.tenant, { node, uses: true });
    if (this.rematch(seeker.tenant)) return true;
    this.lift(seeker);
    return false;
  }

  lift({ tenant }: Seeker): void {
    if (!this.seats.delete(tenant.instance)) return;
    this.occupancy.set(tenant, undefined);
    this.rematch(tenant);
  }

  /** The nodes that those who are seated leave it, whoever else may come. */
  nodesLeftTo({ tenant, nodes }: Seeker): Node[] {
    return nodes.filter((node) => !this.occupancy.clash(tenant, node));
  }

  /**
   * For each of these, the nodes to try. Undefined if there are too few places or volumes to go round, which two
   * matchings tell at once where a search would try every permutation. What they find is tried first.
   */
  outlook(seekers: readonly Seeker[]): Map<Seeker, Node[]> | undefined {
    const outlook = new Map(seekers.map((seeker) => [seeker, this.nodesLeftTo(seeker)]));
    if ([...outlook.values()].some((nodes) => nodes.length === 0)) return undefined;
    return this.shareOutVolumes(outlook) && this.shareOutPlaces(outlook) ? outlook : undefined;
  }

  guide(): Guide {
    const volumes = new Map<string, Volume>();
    for (const request of this.tenancy.requests.values()) {
      const offer = this.matching.of(request);
      if (offer) volumes.set(request.key, offer.volume);
    }
    return { nodes: new Map([...this.seats].map(([{ id }, { name }]) => [id, name])), volumes };
  }

  /** Each late claim of the tenant needs a volume that all of its seated users can reach, unless one can be made. */
  private rematch({ requests }: Tenant): boolean {
    const late = requests.filter(({ isLate }) => isLate);
    for (const request of late) this.matching.release(request);
    return late.every((request) => {
      const nodes = [...new Set(request.users.flatMap(({ instance }) => this.seats.get(instance) ?? []))];
      if (nodes.every((node) => canProvision(this.tenancy, request, node))) return true;
      return this.matching.add(request, this.stock.optionsAmong(request.claim, "every", nodes));
    });
  }

  private shareOutVolumes(outlook: Map<Seeker, Node[]>): boolean {
    const { matching, stock, tenancy } = this;
    const added: [Request, Node[]][] = [];
    const isEnough = [...outlook].every(([{ tenant }, nodes]) =>
      tenant.requests.every((request) => {
        if (!request.isLate || matching.of(request) || nodes.some((n) => canProvision(tenancy, request, n)))
          return true;
        added.push([request, nodes]);
        const options = stock.optionsAmong(request.claim, "some", nodes);
        return bestOf(options) !== undefined && matching.add(request, options);
      }),
    );
    for (const [request, nodes] of added) {
      const terms = matching.of(request)?.volume.nodeAffinity;
      putFirst(nodes, (node) => tenancy.terrain.admits(terms, node));
      matching.release(request);
    }
    return isEnough;
  }

  /** Pods that pick one another for anti-affinity need a place each. */
  private shareOutPlaces(outlook: Map<Seeker, Node[]>): boolean {
    const { terrain } = this.tenancy;
    const entries = [...outlook].flatMap(([{ tenant }, nodes]) => {
      const { antiAffinity, pickedBy } = tenant.rules;
      const mutual = [...new Set(antiAffinity)].filter((term) => pickedBy.includes(term) && !tenant.settledOn);
      return mutual.map((term) => ({ term, nodes }));
    });
    for (const [{ topologyKey }, rivals] of groupBy(entries, ({ term }) => term)) {
      const places = new Matching<Node[], string>();
      for (const { nodes } of rivals) {
        const list = nodes.flatMap((node) => terrain.placeOf(node, topologyKey) ?? []);
        // A node without the label takes any number of them.
        if (!places.add(nodes, { list, from: 0 }) && list.length === nodes.length) return false;
      }
      for (const { nodes } of rivals)
        putFirst(nodes, (node) => terrain.placeOf(node, topologyKey) === places.of(nodes));
    }
    return true;
  }
}

function putFirst(nodes: Node[], isFavoured: (node: Node) => boolean): void {
  nodes.sort((a, b) => Number(isFavoured(b)) - Number(isFavoured(a)));
}
