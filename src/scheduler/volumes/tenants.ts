// The working state of one pass for consumers and claims.
import { consumersOf } from "../../cib/inventory/consumers.ts";
import { inventoryOf, volumeOf } from "../../cib/inventory/lookup.ts";
import { keyOf } from "../../cib/inventory/names.ts";
import { isExclusive, partsOf } from "../../cib/inventory/parts.ts";
import { provisionsLocally } from "../../cib/inventory/provisioners.ts";
import type { Inventory } from "../../cib/inventory/schema.ts";
import type { Claim, StorageClass, Volume } from "../../cib/inventory/storage-schema.ts";
import type { Pod } from "../../cib/inventory/workload-schema.ts";
import type { Cluster, Instance, Node } from "../state.ts";
import { classOf, whyUnprovisioned } from "./fit.ts";
import { NO_RULES, type PodRules, podRulesOf } from "./pod-rules.ts";
import type { Binding } from "./seating.ts";
import { Terrain } from "./terrain.ts";

/** A claim, and what becomes of it. */
export interface Request {
  readonly key: string;
  readonly claim: Claim;
  readonly users: Tenant[];
  /** How many may use it at once: one consumer, those on one node, or all. */
  readonly sharing: "none" | "node" | "all";
  /** The class that can make a volume for it. */
  readonly maker: StorageClass | undefined;
  readonly isBound: boolean;
  /** Its volume is chosen together with a consumer's node. */
  isLate: boolean;
  /** The one that it has, or gets in this pass. */
  volume: Volume | undefined;
  binding: Binding | undefined;
}

/** A consumer. */
export interface Tenant {
  readonly instance: Instance;
  readonly pod: Pod | undefined;
  readonly rules: PodRules;
  readonly requests: readonly Request[];
  /** The keys of the claims that it names, and that do not exist. */
  readonly missing: readonly string[];
  /** Where it runs and need not stop. Rules about labels and other pods do not drive it from there. */
  readonly settledOn: Node | undefined;
}

export interface Tenancy {
  readonly cluster: Cluster;
  readonly inventory: Inventory;
  readonly terrain: Terrain;
  readonly tenants: ReadonlyMap<Instance, Tenant>;
  /** By key, the oldest first. */
  readonly requests: ReadonlyMap<string, Request>;
}

export function tenancyOf(cluster: Cluster): Tenancy {
  const inventory = inventoryOf(cluster.configuration);
  const claims = inventory.claims.toSorted((a, b) => (a.createdAt ?? 0) - (b.createdAt ?? 0));
  const requests = new Map(claims.map((claim) => [keyOf(claim), requestFor(inventory, claim)]));
  const tenants = new Map<Instance, Tenant>();
  for (const { id, pod, claims: keys } of consumersOf(cluster.configuration)) {
    for (const instance of cluster.instancesOf(id)) {
      const tenant: Tenant = {
        instance,
        pod,
        rules: (pod && podRulesOf(inventory).get(pod)) ?? NO_RULES,
        requests: keys.flatMap((key) => requests.get(key) ?? []),
        missing: keys.filter((key) => !requests.has(key)),
        settledOn: instance.copies.find(({ failed, stopping, outdated }) => !failed && !stopping && !outdated)?.node,
      };
      tenants.set(instance, tenant);
      for (const { users } of tenant.requests) users.push(tenant);
    }
  }
  return { cluster, inventory, terrain: new Terrain(cluster), tenants, requests };
}

function requestFor(inventory: Inventory, claim: Claim): Request {
  const volume = volumeOf(inventory, claim);
  const maker = volume || whyUnprovisioned(inventory, claim) ? undefined : classOf(inventory, claim);
  const isForOneNode =
    isExclusive(claim) || (volume ? partsOf(inventory, volume).length > 0 : !!maker && provisionsLocally(maker));
  return {
    key: keyOf(claim),
    claim,
    users: [],
    sharing: claim.accessModes.includes("ReadWriteOncePod") ? "none" : isForOneNode ? "node" : "all",
    maker,
    isBound: volume !== undefined,
    isLate: false,
    volume,
    binding: undefined,
  };
}

export function canProvision({ terrain }: Tenancy, { maker }: Request, node: Node): boolean {
  return maker !== undefined && terrain.admits(maker.allowedNodes, node);
}

export function bind(request: Request, volume: Volume): void {
  request.volume = volume;
  request.binding = { claim: request.key, volume: volume.name };
}

export function provision(request: Request, maker: StorageClass, node: Node | undefined): void {
  request.binding = { claim: request.key, provision: { class: maker.name, ...(node && { node: node.name }) } };
}

/** Where it runs, or else the seat that was committed for it. */
export function seatOf({ terrain }: Tenancy, { instance, pod }: Tenant): Node | undefined {
  return instance.copies.length > 0 ? (instance.home ?? instance.copies[0]?.node) : terrain.named(pod?.node);
}

/** Whether a failure, its own or that of a part of its volumes, rules that node out. */
export function hasFailedOn({ scores }: Instance, name: string | undefined): boolean {
  if (name === undefined) return false;
  return scores.contributions.some(({ node, source }) => {
    const { kind } = source.kind === "part-banned" ? source.cause : source;
    return node.name === name && (kind === "hard-error" || kind === "failed-too-often");
  });
}
