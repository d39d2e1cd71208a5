// The part of the controller's own edits that the scheduler asks for, without its sets and removals.
import type { Configuration } from "../../../src/cib/configuration.ts";
import { findItem, inventoryOf, withInventory } from "../../../src/cib/inventory/lookup.ts";
import { keyOf, volumePartId } from "../../../src/cib/inventory/names.ts";
import { volumeFor } from "../../../src/cib/inventory/provisioners.ts";
import type { Inventory } from "../../../src/cib/inventory/schema.ts";
import type { Claim, Volume } from "../../../src/cib/inventory/storage-schema.ts";
import { uidFrom } from "../../../src/cib/inventory/uids.ts";
import { isActive } from "../../../src/cib/status.ts";
import type { Schedule } from "../../../src/scheduler/schedule.ts";
import type { Binding } from "../../../src/scheduler/volumes/seating.ts";

/** With the plan's bindings and seats, and the volumes that it found made. The same object if there are none. */
export function withSeating(configuration: Configuration, { seating, instances }: Schedule): Configuration {
  const inventory = inventoryOf(configuration);
  const volumes = new Map<string, Volume>();
  const claims = new Map<string, Claim>();
  for (const volume of inventory.volumes) {
    const copies = instances.get(volumePartId(volume.name, "create"))?.copies ?? [];
    if (volume.provisioned === "ordered" && copies.some(({ record, failed }) => isActive(record) && !failed))
      volumes.set(volume.name, { ...volume, provisioned: "made" });
  }
  for (const binding of seating.bindings) {
    const claim = findItem(inventory, "claims", binding.claim);
    const volume = claim && volumeOfBinding(inventory, claim, binding);
    if (!claim || !volume) continue;
    const { namespace, name, uid = uidFrom(binding.claim) } = claim;
    volumes.set(volume.name, { ...volume, claimRef: { namespace, name, uid } });
    claims.set(binding.claim, { ...claim, uid, volumeName: volume.name });
  }
  if (volumes.size + seating.seats.size === 0) return configuration;
  return withInventory(configuration, {
    ...inventory,
    volumes: [...new Map([...inventory.volumes.map((each) => [each.name, each] as const), ...volumes]).values()],
    claims: inventory.claims.map((claim) => claims.get(keyOf(claim)) ?? claim),
    pods: inventory.pods.map((pod) => {
      const node = seating.seats.get(keyOf(pod));
      return node === undefined ? pod : { ...pod, node };
    }),
  });
}

function volumeOfBinding(inventory: Inventory, claim: Claim, binding: Binding): Volume | undefined {
  if ("volume" in binding) return findItem(inventory, "volumes", binding.volume);
  const storageClass = findItem(inventory, "classes", binding.provision.class);
  const commission = { uid: uidFrom(`volume of ${claim.uid ?? binding.claim}`), createdAt: 0 };
  return storageClass && volumeFor(storageClass, claim, { ...commission, node: binding.provision.node });
}
