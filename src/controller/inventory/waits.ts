// What a consumer waits for besides its own actions, so that no wait for it ends early (G5) or gives up early (G6).
import { boundVolumesOf, consumersOf } from "../../cib/inventory/consumers.ts";
import { findItem, inventoryOf } from "../../cib/inventory/lookup.ts";
import { podId, readVolumePartId, volumePartId } from "../../cib/inventory/names.ts";
import type { Volume } from "../../cib/inventory/storage-schema.ts";
import { shortReason } from "../../scheduler/explain.ts";
import type { Situation } from "../situation.ts";
import type { Wait } from "../waits.ts";
import { activityOf } from "./activity.ts";
import { podsOf } from "./set-keeper.ts";
import { upkeepOf } from "./upkeep.ts";

export const UPKEEP = "the controller to update volumes, claims and pods";

interface Tally {
  readonly byResource: ReadonlyMap<string, Wait>;
  readonly note: (id: string, what: string, blocked: string | undefined) => void;
}

export function noteWaitsOfConsumers(situation: Situation, { byResource, note }: Tally): void {
  const { configuration, plan } = situation;
  const activity = activityOf(situation);
  const share = (id: string, source: string): void => {
    const { waitingFor = [], blocked } = byResource.get(source) ?? {};
    for (const what of waitingFor) note(id, what, blocked);
  };
  for (const [id, volume] of usesOf(situation)) {
    for (const { resource, node } of activity.leftoversOf(volume)) {
      if (byResource.has(resource)) share(id, resource);
      else {
        const why = shortReason(plan, resource) ?? "the cluster does not manage it there";
        note(id, `release of ${volume.name} on ${node}`, `its volume ${volume.name} is still held on ${node}: ${why}`);
      }
    }
    share(id, volumePartId(volume.name, "create"));
  }
  const inventory = inventoryOf(configuration);
  if (upkeepOf(situation)) {
    for (const { id, pod } of consumersOf(configuration))
      if (!activity.isReady(id) || pod?.deleting) note(id, UPKEEP, undefined);
  }
  for (const set of inventory.sets.filter(({ podManagement }) => podManagement === "OrderedReady")) {
    const pods = podsOf(inventory, set);
    const first = pods.find((pod) => !activity.isReady(podId(pod)));
    if (!first) continue;
    for (const pod of pods.slice(pods.indexOf(first) + 1))
      if (!pod.hasStarted && !pod.deleting) share(podId(pod), podId(first));
  }
}

/** The removed consumers whose volumes have yet to be released. */
export function releasingOf(situation: Situation): Set<string> {
  if (!situation.configuration.inventory) return new Set();
  const activity = activityOf(situation);
  return new Set(
    formerUsesOf(situation).flatMap(([id, volume]) => (activity.leftoversOf(volume).length > 0 ? id : [])),
  );
}

type Use = readonly [consumer: string, volume: Volume];

function usesOf(situation: Situation): Use[] {
  const { configuration } = situation;
  const current = consumersOf(configuration).flatMap(({ id }) =>
    boundVolumesOf(configuration, id).map((volume): Use => [id, volume]),
  );
  return [...current, ...formerUsesOf(situation)];
}

function formerUsesOf({ configuration, status }: Situation): Use[] {
  return status.formerDependencies.flatMap(({ first, then }): Use[] => {
    const name = readVolumePartId(then) ? undefined : readVolumePartId(first)?.volume;
    const volume = name === undefined ? undefined : findItem(inventoryOf(configuration), "volumes", name);
    return volume ? [[then, volume]] : [];
  });
}
