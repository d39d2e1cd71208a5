// What keeps a consumer from starting, although it has its node.
import { podId, volumePartId } from "../../cib/inventory/names.ts";
import { podNameOf, setOf } from "../../cib/inventory/sets.ts";
import type { StatefulSet } from "../../cib/inventory/workload-schema.ts";
import { isActive, isArriving } from "../../cib/status.ts";
import type { Instance } from "../state.ts";
import type { Gate } from "./reasons.ts";
import type { Tenancy, Tenant } from "./tenants.ts";

export function closeGates(tenancy: Tenancy): void {
  const laggards = new Map<StatefulSet, Laggard>();
  for (const tenant of tenancy.tenants.values())
    tenant.instance.barredBy = wantOf(tenant) ?? turnOf(tenancy, tenant, laggards);
}

function wantOf({ pod, requests }: Tenant): Gate | undefined {
  if (pod && pod.spec.lacks.length > 0) return { kind: "lacks", things: pod.spec.lacks };
  for (const { key, claim, isBound, volume } of requests) {
    if (claim.deleting) return { kind: "claim-deleting", claim: key };
    if (!isBound) return { kind: "binding", claim: key };
    if (volume?.provisioned === "ordered")
      return { kind: "provisioning", volume: volume.name, other: volumePartId(volume.name, "create") };
  }
  return undefined;
}

/** The first pod of a set that is not ready. */
interface Laggard {
  readonly id: string;
  readonly ordinal: number;
}

function turnOf(tenancy: Tenancy, { pod }: Tenant, laggards: Map<StatefulSet, Laggard>): Gate | undefined {
  if (!pod?.owner || pod.hasStarted) return undefined;
  const set = setOf(tenancy.inventory, pod);
  if (set?.podManagement !== "OrderedReady") return undefined;
  const laggard = laggards.get(set) ?? laggardOf(tenancy, set);
  laggards.set(set, laggard);
  return laggard.ordinal < pod.owner.ordinal ? { kind: "awaits-turn", other: laggard.id } : undefined;
}

/** If all are ready, it is one that does not exist. */
function laggardOf({ cluster }: Tenancy, set: StatefulSet): Laggard {
  for (let ordinal = set.firstOrdinal; ; ordinal++) {
    const id = podId({ namespace: set.namespace, name: podNameOf(set, ordinal) });
    if (!cluster.instancesOf(id).some(isReady)) return { id, ordinal };
  }
}

function isReady({ copies }: Instance): boolean {
  return copies.some(({ record, failed, stopping }) => isActive(record) && !isArriving(record) && !failed && !stopping);
}
