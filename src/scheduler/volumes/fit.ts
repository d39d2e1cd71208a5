// Which volumes suit which claims, by Kubernetes' rules. It follows from the inventory alone, so it is worked out once.
import { findItem, phaseOf } from "../../cib/inventory/lookup.ts";
import { keyOf } from "../../cib/inventory/names.ts";
import { isExclusive } from "../../cib/inventory/parts.ts";
import { defaultClassOf, provisionerOf } from "../../cib/inventory/provisioners.ts";
import { bytesOf } from "../../cib/inventory/quantity.ts";
import type { Inventory } from "../../cib/inventory/schema.ts";
import { firstUnmet } from "../../cib/inventory/selectors.ts";
import type { Claim, StorageClass, Volume } from "../../cib/inventory/storage-schema.ts";
import { memoise, memoiseWithin } from "../../cib/memoise.ts";
import { groupBy } from "../group-by.ts";
import { LabelIndex } from "./label-index.ts";
import type { Mismatch, Unprovisioned } from "./reasons.ts";

/** A volume that any claim may take. */
export interface Offer {
  readonly volume: Volume;
  readonly labels: Volume["labels"];
  readonly bytes: number;
  /** The smallest first, then the one with the fewest access modes, then by name. */
  readonly rank: number;
}

/** The offers that suit a claim in all but their size, by rank. Claims that ask for the same share one. */
export type Shelf = readonly Offer[];

export function classNameOf(inventory: Inventory, claim: Claim): string {
  return claim.storageClass ?? defaultClassOf(inventory)?.name ?? "";
}

export function classOf(inventory: Inventory, claim: Claim): StorageClass | undefined {
  return findItem(inventory, "classes", classNameOf(inventory, claim));
}

/** What the volume is comes before whose it is, so that freeing it is suggested only where that would help. */
export function mismatchOf(inventory: Inventory, claim: Claim, volume: Volume): Mismatch | undefined {
  const unlike = unlikeness(classNameOf(inventory, claim), claim, volume);
  if (unlike) return unlike;
  if (bytesOf(volume.capacity) < bytesOf(claim.request))
    return { kind: "capacity", has: volume.capacity, wanted: claim.request };
  const { claimRef } = volume;
  const owner = claimRef ? keyOf(claimRef) : "";
  const isNamed = claim.volumeName === volume.name || owner === keyOf(claim);
  const requirement = isNamed ? undefined : firstUnmet(claim.selector ?? [], volume.labels);
  if (requirement) return { kind: "selector", requirement };
  if (volume.deleting) return { kind: "deleting" };
  const phase = phaseOf(inventory, volume);
  if (phase !== "Available") return { kind: phase === "Bound" ? "bound" : "released", claim: owner };
  return claimRef && owner !== keyOf(claim) ? { kind: "reserved", claim: owner } : undefined;
}

function unlikeness(className: string, claim: Claim, volume: Volume): Mismatch | undefined {
  if (volume.storageClass !== className) return { kind: "class", has: volume.storageClass, wanted: className };
  if (volume.volumeMode !== claim.volumeMode)
    return { kind: "volume-mode", has: volume.volumeMode, wanted: claim.volumeMode };
  const wanted = claim.accessModes.find((mode) => !volume.accessModes.includes(mode));
  return wanted && { kind: "access-mode", wanted };
}

/** The volume that the claim names, or else the smallest that is reserved for it, if it suits. */
export function reservedFor(inventory: Inventory, claim: Claim): Volume | undefined {
  const { volumeName } = claim;
  const volumes =
    volumeName === undefined
      ? (catalogueOf(inventory).reserved.get(keyOf(claim)) ?? [])
      : [findItem(inventory, "volumes", volumeName)];
  return volumes.find((volume) => volume && !mismatchOf(inventory, claim, volume));
}

/** With the size that it needs. */
export const shelfOf = memoiseWithin((inventory: Inventory, claim: Claim): { shelf: Shelf; bytes: number } => {
  const { offers, shelves } = catalogueOf(inventory);
  const { accessModes, volumeMode, selector = [] } = claim;
  const className = classNameOf(inventory, claim);
  const key = JSON.stringify([className, accessModes, volumeMode, selector]);
  let shelf = shelves.get(key);
  if (!shelf) {
    const picked = offers.get(className)?.pick(selector) ?? [];
    shelves.set(key, (shelf = picked.filter(({ volume }) => !unlikeness(className, claim, volume))));
  }
  return { shelf, bytes: bytesOf(claim.request) };
});

interface Catalogue {
  /** By class. */
  readonly offers: ReadonlyMap<string, LabelIndex<Offer>>;
  /** By the claim that they name. */
  readonly reserved: ReadonlyMap<string, readonly Volume[]>;
  readonly shelves: Map<string, Shelf>;
}

const catalogueOf = memoise((inventory: Inventory): Catalogue => {
  const ranked = inventory.volumes
    .filter((volume) => !volume.deleting && phaseOf(inventory, volume) === "Available")
    .map((volume) => ({ volume, bytes: bytesOf(volume.capacity) }))
    .sort(
      (a, b) =>
        a.bytes - b.bytes ||
        a.volume.accessModes.length - b.volume.accessModes.length ||
        (a.volume.name < b.volume.name ? -1 : 1),
    )
    .map(({ volume, bytes }, rank): Offer => ({ volume, labels: volume.labels, bytes, rank }));
  const free = ranked.filter(({ volume }) => !volume.claimRef);
  const byClass = groupBy(free, ({ volume }) => volume.storageClass);
  return {
    offers: new Map([...byClass].map(([name, offers]) => [name, new LabelIndex(offers)])),
    reserved: groupBy(
      ranked.flatMap(({ volume }) => (volume.claimRef ? volume : [])),
      ({ claimRef }) => (claimRef ? keyOf(claimRef) : ""),
    ),
    shelves: new Map(),
  };
});

/** Undefined if its class can make a volume for it. */
export function whyUnprovisioned(inventory: Inventory, claim: Claim): Unprovisioned | undefined {
  const storageClass = classOf(inventory, claim);
  if (!storageClass || storageClass.deleting) return classNameOf(inventory, claim) ? "unknown-class" : "no-class";
  const provisioner = provisionerOf(storageClass);
  if (provisioner === undefined) return "no-provisioner";
  if (claim.selector?.length) return "selector";
  if (provisioner === "directory" && claim.volumeMode === "Block") return "block";
  return provisioner === "rbd" && !isExclusive(claim) ? "access-mode" : undefined;
}
