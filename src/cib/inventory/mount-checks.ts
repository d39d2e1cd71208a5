// An image that is not mapped has no path, so a pod's mount of it is left out.
import type { Configuration } from "../configuration.ts";
import { type Problem, quote, warning } from "../problem.ts";
import { blueprintsOf } from "./blueprints.ts";
import { findItem, inventoryOf, phaseOf, volumeOf } from "./lookup.ts";
import { keyOf } from "./names.ts";
import { defaultClassOf, volumeFor } from "./provisioners.ts";
import type { Inventory } from "./schema.ts";
import type { Claim, Volume } from "./storage-schema.ts";

export function* checkMounts(configuration: Configuration): Iterable<Problem> {
  const inventory = inventoryOf(configuration);
  let unmappedClasses: ReadonlySet<string> | undefined;
  const mayBeUnmapped = (claim: Claim): boolean => {
    const volume = volumeOf(inventory, claim) ?? findItem(inventory, "volumes", claim.volumeName ?? "");
    if (volume) return isUnmapped(volume);
    const name = claim.storageClass ?? defaultClassOf(inventory)?.name ?? "";
    if ((unmappedClasses ??= classesOfUnmapped(inventory)).has(name)) return true;
    const storageClass = findItem(inventory, "classes", name);
    return isUnmapped(storageClass && volumeFor(storageClass, claim, { uid: "", createdAt: 0, node: undefined }));
  };
  for (const { id, pod, claims } of blueprintsOf(configuration)) {
    for (const { volume: word, path } of pod.spec.container.mounts) {
      const used = pod.spec.volumes.find(({ name }) => name === word);
      if (used?.type !== "claim") continue;
      const key = keyOf({ namespace: pod.namespace, name: used.claim });
      const claim = findItem(inventory, "claims", key) ?? claims.find(({ name }) => name === used.claim);
      if (!claim || !mayBeUnmapped(claim)) continue;
      yield warning(
        { id, word: path },
        `${id}: an image with map=none is locked but not mounted, so what is written to ${quote(path)} does not reach it.`,
        `Use map=krbd, or have the service open the image, which $(volume.${word}) names in a systole/param annotation.`,
      );
    }
  }
}

function classesOfUnmapped(inventory: Inventory): Set<string> {
  const free = inventory.volumes.filter((volume) => isUnmapped(volume) && phaseOf(inventory, volume) === "Available");
  return new Set(free.map(({ storageClass }) => storageClass));
}

function isUnmapped(volume: Volume | undefined): boolean {
  return volume?.source.type === "rbd" && volume.source.options.map === "none";
}
