// What no two volumes, and no two claims, may have in common.
import type { Configuration } from "../configuration.ts";
import { error, type Problem, warning } from "../problem.ts";
import { normalPath } from "./field-checks.ts";
import { claimOf, inventoryOf, volumeOf } from "./lookup.ts";
import { HOSTNAME_LABEL, keyOf, subjectOf } from "./names.ts";
import { imageNameOf } from "./parts.ts";
import type { Inventory } from "./schema.ts";
import { labelsOfNode, matchesAny } from "./selectors.ts";
import type { Volume } from "./storage-schema.ts";

export function* checkSharing(configuration: Configuration): Iterable<Problem> {
  const inventory = inventoryOf(configuration);
  yield* checkStorage(configuration, inventory);
  yield* checkBindings(inventory);
  yield* checkMountPoints(inventory);
}

/** Each item whose key an earlier one has too, with the first of those. */
function* clashes<Item>(items: readonly Item[], keysOf: (item: Item) => readonly string[]): Iterable<[Item, Item]> {
  const firsts = new Map<string, Item>();
  for (const item of items) {
    const keys = keysOf(item);
    const first = keys.map((key) => firsts.get(key)).find((found) => found !== undefined);
    if (first !== undefined) yield [item, first];
    for (const key of keys) if (!firsts.has(key)) firsts.set(key, item);
  }
}

/** Two claims would each take the same data for their own. Only volumes that are meant to be shared may overlap. */
function* checkStorage(configuration: Configuration, inventory: Inventory): Iterable<Problem> {
  const volumes = inventory.volumes.filter((volume) => !volume.deleting || claimOf(inventory, volume));
  const rivals = new Map<Volume, Volume[]>();
  for (const [volume, first] of clashes(volumes, (each) => [storageOf(each)])) {
    if (!rivals.has(first)) rivals.set(first, [first]);
    rivals.get(first)?.push(volume);
  }
  const nodes = configuration.nodes.map(({ name }) => labelsOfNode(configuration, name));
  const hostsOf = ({ nodeAffinity = [] }: Volume): string[] => [
    // Where no node is known to match, equal affinities still clash.
    JSON.stringify(nodeAffinity),
    ...nodes.flatMap((labels) => (matchesAny(nodeAffinity, labels) ? (labels[HOSTNAME_LABEL] ?? []) : [])),
    ...nodeAffinity
      .flat()
      .flatMap(({ key, operator, values }) => (key === HOSTNAME_LABEL && operator === "In" ? values : [])),
  ];
  for (const group of rivals.values()) {
    if (group.every(isForMany)) continue;
    const isEverywhere = group.some(({ source, nodeAffinity }) => source.type === "rbd" || !nodeAffinity);
    for (const [volume, first] of clashes(group, isEverywhere ? () => [""] : hostsOf)) {
      const { source } = volume;
      const [id, word] = [subjectOf("volumes", volume), source.type === "rbd" ? source.image : source.path];
      const cause = `${id} is the same ${source.type === "rbd" ? "image" : "path"} as the volume ${first.name}.`;
      yield error({ id, word }, cause, "Give each volume storage of its own.");
    }
  }
}

function storageOf({ source }: Volume): string {
  if (source.type !== "rbd") return normalPath(source.path);
  return JSON.stringify([source.options.cephconf, source.options.mon?.split(",").sort(), imageNameOf(source)]);
}

function isForMany({ source, accessModes }: Volume): boolean {
  return source.type === "shared" && accessModes.every((mode) => mode === "ReadWriteMany" || mode === "ReadOnlyMany");
}

/** A binding needs both of its halves, so no more than one of these comes true. */
function* checkBindings(inventory: Inventory): Iterable<Problem> {
  const { volumes, claims } = inventory;
  for (const [claim, first] of clashes(claims, ({ volumeName, deleting }) =>
    volumeName && !deleting ? [volumeName] : [],
  )) {
    const [id, word] = [subjectOf("claims", claim), claim.volumeName ?? ""];
    yield warning({ id, word }, `${id} and ${keyOf(first)} both ask for the volume ${word}, and only one can have it.`);
  }
  for (const [volume, first] of clashes(volumes, ({ claimRef, released }) =>
    claimRef?.uid && !released ? [claimRef.uid] : [],
  )) {
    const id = subjectOf("volumes", volume);
    yield warning(
      { id, word: "claimRef" },
      `${id} and ${first.name} name the same claim, and only one can be its volume.`,
    );
  }
  for (const claim of claims) {
    const volume = volumeOf(inventory, claim);
    if (!volume || volume.volumeMode === claim.volumeMode) continue;
    const id = subjectOf("claims", claim);
    const cause = `${id} has the volumeMode ${claim.volumeMode}, and its volume ${volume.name} has ${volume.volumeMode}.`;
    yield error({ id, word: volume.name }, cause, "Give both the same.");
  }
}

function* checkMountPoints({ claims }: Inventory): Iterable<Problem> {
  for (const [claim, first] of clashes(claims, ({ mountPoint }) => (mountPoint ? [normalPath(mountPoint)] : []))) {
    const id = subjectOf("claims", claim);
    const cause = `${id} has the same mount point as ${keyOf(first)}.`;
    yield warning({ id, word: claim.mountPoint }, cause, "Keep their consumers on different nodes.");
  }
}
