// Which consumer has which node so far, and what that leaves for the others.
import type { Node } from "../state.ts";
import type { Term } from "./pod-rules.ts";
import type { PodRivalry, VolumeScore } from "./reasons.ts";
import type { Request, Tenant } from "./tenants.ts";
import type { Terrain } from "./terrain.ts";

const MIB = 1024 * 1024;
/** From the units that nodes declare to those that requests are counted in. */
const SCALES = { cpu: 1000, memory: MIB } as const;
const ATTRIBUTES = ["cpu", "memory"] as const;
const NOBODY: ReadonlySet<Tenant> = new Set();

/** The tenants in each place, for each subject. Nothing empty is kept. */
class Register<Subject> {
  private readonly places = new Map<Subject, Map<string, Set<Tenant>>>();

  has(subject: Subject): boolean {
    return this.places.has(subject);
  }

  at(subject: Subject, place: string | undefined): ReadonlySet<Tenant> {
    return (place === undefined ? undefined : this.places.get(subject)?.get(place)) ?? NOBODY;
  }

  note(subject: Subject, place: string | undefined, tenant: Tenant, isThere: boolean): void {
    if (place === undefined) return;
    const places = this.places.get(subject) ?? new Map<string, Set<Tenant>>();
    const tenants = places.get(place) ?? new Set();
    if (isThere) places.set(place, tenants.add(tenant));
    else if (tenants.delete(tenant) && tenants.size === 0) places.delete(place);
    if (places.size > 0) this.places.set(subject, places);
    else this.places.delete(subject);
  }
}

export interface Stay {
  readonly node: Node;
  /** It is to use its claims there. Otherwise it only holds the seat. */
  readonly uses: boolean;
}

export class Occupancy {
  private readonly stays = new Map<Tenant, Stay>();
  private readonly picked = new Register<Term>();
  private readonly repelling = new Register<Term>();
  private readonly ports = new Register<string>();
  private readonly users = new Map<Request, Set<Tenant>>();
  private readonly booked: { cpu: number; memory: number }[];

  constructor(private readonly terrain: Terrain) {
    this.booked = terrain.nodes.map(() => ({ cpu: 0, memory: 0 }));
  }

  stayOf(tenant: Tenant): Stay | undefined {
    return this.stays.get(tenant);
  }

  /** Without a stay, it leaves. Returns the one that it had. */
  set(tenant: Tenant, stay: Stay | undefined): Stay | undefined {
    const former = this.stays.get(tenant);
    if (former) this.note(tenant, former, false);
    if (stay) this.note(tenant, stay, true);
    return former;
  }

  usersOf(request: Request): ReadonlySet<Tenant> {
    return this.users.get(request) ?? NOBODY;
  }

  countNear(term: Term, node: Node): number {
    return this.picked.at(term, this.terrain.placeOf(node, term.topologyKey)).size;
  }

  /** The first thing that keeps a tenant, which must have no stay, from the node. */
  objection(tenant: Tenant, node: Node): VolumeScore | undefined {
    return this.clash(tenant, node) ?? (node === tenant.settledOn ? undefined : this.loneliness(tenant, node));
  }

  /** As `objection`, but only what no further tenant could mend. */
  clash(tenant: Tenant, node: Node): VolumeScore | undefined {
    return this.contention(tenant, node) ?? (node === tenant.settledOn ? undefined : this.crowding(tenant, node));
  }

  /** What keeps it from even holding a seat there. */
  crowding(tenant: Tenant, node: Node): VolumeScore | undefined {
    const [rivalry] = this.rivalries(tenant, node);
    return rivalry ?? this.shortage(node, tenant.rules.requests);
  }

  /** Anti-affinity works both ways. */
  *rivalries({ rules }: Tenant, node: Node): Generator<PodRivalry, void> {
    for (const register of [this.picked, this.repelling]) {
      for (const term of register === this.picked ? rules.antiAffinity : rules.pickedBy) {
        const { topologyKey } = term;
        for (const { instance } of register.at(term, this.terrain.placeOf(node, topologyKey)))
          yield { kind: "pod-anti-affinity", rival: instance.id, topologyKey, node: node.name };
      }
    }
    for (const port of rules.hostPorts) {
      for (const { instance } of this.ports.at(port, node.name))
        yield { kind: "host-port", rival: instance.id, port, node: node.name };
    }
  }

  bookedOn(node: Node): Tenant["rules"]["requests"] {
    return this.booked[node.index] ?? { cpu: 0, memory: 0 };
  }

  /** A node that declares no capacity, and has not said what its machine has, has room for anything. */
  shortage(node: Node, requests: Tenant["rules"]["requests"]): VolumeScore | undefined {
    const { machine } = node.status;
    for (const attribute of ATTRIBUTES) {
      const [needed, scale] = [requests[attribute], SCALES[attribute]];
      if (needed === 0) continue;
      const measured = machine && (attribute === "cpu" ? machine.cores : machine.memoryBytes / MIB);
      const total = node.capacity.get(attribute) ?? measured ?? Infinity;
      const free = total * scale - this.bookedOn(node)[attribute];
      if (needed > free)
        return { kind: "requests", attribute, needed: needed / scale, free: free / scale, total, node: node.name };
    }
    return undefined;
  }

  private contention({ requests }: Tenant, node: Node): VolumeScore | undefined {
    for (const request of requests) {
      const [first] = request.sharing === "all" ? [] : this.usersOf(request);
      const host = first && this.stays.get(first)?.node;
      if (!host) continue;
      const [claim, user] = [request.key, first.instance.id];
      if (request.sharing === "none") return { kind: "claim-taken", claim, user };
      if (host !== node) return { kind: "claim-shared", claim, user, host: host.name };
    }
    return undefined;
  }

  /** The first of pods that are all to be together has nobody to join. */
  private loneliness({ rules }: Tenant, node: Node): VolumeScore | undefined {
    const unmet = rules.affinity.find((term) => {
      if (this.countNear(term, node) > 0) return false;
      const isFirst = !this.picked.has(term) && rules.pickedBy.includes(term);
      return !isFirst || this.terrain.placeOf(node, term.topologyKey) === undefined;
    });
    return unmet && { kind: "pod-affinity", selector: unmet.selector, node: node.name };
  }

  private note(tenant: Tenant, stay: Stay, isThere: boolean): void {
    const { node, uses } = stay;
    const { pickedBy, antiAffinity, hostPorts, requests } = tenant.rules;
    const placeFor = ({ topologyKey }: Term): string | undefined => this.terrain.placeOf(node, topologyKey);
    if (isThere) this.stays.set(tenant, stay);
    else this.stays.delete(tenant);
    for (const term of pickedBy) this.picked.note(term, placeFor(term), tenant, isThere);
    for (const term of antiAffinity) this.repelling.note(term, placeFor(term), tenant, isThere);
    for (const port of hostPorts) this.ports.note(port, node.name, tenant, isThere);
    const booked = this.booked[node.index];
    if (booked) for (const each of ATTRIBUTES) booked[each] += isThere ? requests[each] : -requests[each];
    for (const request of uses ? tenant.requests : []) {
      const users = this.users.get(request) ?? new Set();
      if (isThere) this.users.set(request, users.add(tenant));
      else users.delete(tenant);
    }
  }
}
