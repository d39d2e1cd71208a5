// Volumes that are tied to a node, pods that must stay apart, and what an operator does when the two leave no room.
import type { Configuration } from "../../src/cib/configuration.ts";
import { consumersOfClaim } from "../../src/cib/inventory/consumers.ts";
import { abandonVolume, scaleSet } from "../../src/cib/inventory/edits.ts";
import { claimOf, inventoryOf } from "../../src/cib/inventory/lookup.ts";
import { keyOf, podId } from "../../src/cib/inventory/names.ts";
import type { Volume } from "../../src/cib/inventory/storage-schema.ts";
import type { Pod, StatefulSet } from "../../src/cib/inventory/workload-schema.ts";
import type { Machine } from "./machine.ts";
import type { World } from "./world.ts";

/** Undefined if every node can reach it. */
export function homeOf({ nodeAffinity }: Volume): string | undefined {
  return nodeAffinity?.[0][0].values[0];
}

export function mustStayApart({ template }: StatefulSet): boolean {
  return template.spec.podAntiAffinity.some(({ weight }) => weight === undefined);
}

export function pairOnOneMachine(pods: readonly Pod[], machines: readonly Machine[]): string | undefined {
  for (const { name, agents } of machines) {
    const here = pods.map(podId).filter((id) => agents.services.has(id));
    if (here.length > 1) return `${here.join(" and ")} run together on ${name}, against their anti-affinity`;
  }
  return undefined;
}

/** Abandons the volumes that their consumers cannot get to, and asks for no more pods than can stay apart. */
export function withRoomForAll(old: Configuration, { checker, storage }: World): Configuration {
  const workers = checker.committed.members.flatMap(({ name, witness }) => (witness ? [] : name));
  const { volumes, sets } = inventoryOf(old);
  let configuration = old;
  for (const volume of volumes) {
    const home = homeOf(volume);
    if (home === undefined || (volume.deleting && !volume.provisioned)) continue;
    const isOutOfReach = !workers.includes(home) || (sets.some(mustStayApart) && isCrowdedOut(configuration, volume));
    if (isOutOfReach && storage.usersOf(volume.name).length === 0)
      configuration = abandonVolume(configuration, volume.name);
  }
  const crowded = sets.find((set) => mustStayApart(set) && !set.deleting && set.replicas > workers.length);
  return crowded ? scaleSet(configuration, crowded.name, workers.length) : configuration;
}

/** Its pod can go nowhere else, and another pod has the seat there. */
function isCrowdedOut(configuration: Configuration, volume: Volume): boolean {
  const inventory = inventoryOf(configuration);
  const claim = claimOf(inventory, volume);
  const pod = claim && consumersOfClaim(configuration, keyOf(claim))[0]?.pod;
  return pod !== undefined && inventory.pods.some(({ name, node }) => name !== pod.name && node === homeOf(volume));
}
