// What one volume, class or claim must satisfy, taken alone.
import type { Configuration } from "../configuration.ts";
import { checkVariables } from "../option-checks.ts";
import { didYouMean, error, type Problem, quote, warning } from "../problem.ts";
import { clusterSettings } from "../settings.ts";
import { closest } from "../suggest.ts";
import { checkPath, checkQuantity, checkSelectors, normalPath } from "./field-checks.ts";
import { DEFAULT_NAMESPACE, HOSTNAME_LABEL, subjectOf } from "./names.ts";
import { isExclusive, isOnOneNode } from "./parts.ts";
import { volumeFor } from "./provisioners.ts";
import type { AccessMode, Claim, ClaimSpec, StorageClass, Volume, VolumeSource } from "./storage-schema.ts";

const RBD_OPTIONS = ["namespace", "map", "user", "mon", "cephconf", "keyring", "secret", "ceph_timeout"];
const MAPS = ["krbd", "nbd", "none"];
const CEPH_NAME = /^[^-/@\s\p{Cc}][^/@\p{Cc}]{0,254}$/u;

export function* checkVolume(
  configuration: Configuration,
  volume: Volume,
  id = subjectOf("volumes", volume),
): Iterable<Problem> {
  const { source, nodeAffinity, mountOptions } = volume;
  yield* checkQuantity(id, "capacity", volume.capacity);
  yield* checkModes(id, volume.accessModes);
  yield* checkSelectors(id, nodeAffinity);
  yield* checkVariables(id, [["mountOptions", mountOptions.join()]]);
  yield* source.type === "rbd" ? checkImage(id, source) : checkPlace(id, source.path);
  if ("fsType" in source && source.fsType !== undefined && !/^[a-z0-9]{1,32}$/.test(source.fsType)) {
    const word = source.fsType;
    yield error({ id, word }, `${id}: ${quote(word)} is not a type of filesystem.`, "Name one such as ext4 or xfs.");
  }
  const tie = `Give it a node affinity for one ${HOSTNAME_LABEL} (in crm text, node=NODE)`;
  if (source.type === "local" && !nodeAffinity) {
    yield error({ id }, `${id} is local, and does not say to which node.`, `${tie}.`);
  }
  if (source.type === "block" && !isOnOneNode(volume) && !clusterSettings(configuration).fencingEnabled) {
    const cause = `${id} is a block device that several nodes may reach, and only fencing keeps it to one writer.`;
    yield error({ id, word: source.path }, cause, `${tie}, or turn fencing on.`);
  }
  if (volume.volumeMode === "Block" && (source.type === "local" || source.type === "shared")) {
    yield error({ id, word: "Block" }, `${id} is a directory, so its volumeMode cannot be Block.`, "Name a device.");
  }
  if (volume.volumeMode === "Block" && source.type === "rbd" && source.options.map === "nbd") {
    const cause = `${id}: under map=nbd its device has no fixed path, so its volumeMode cannot be Block.`;
    yield error({ id, word: "nbd" }, cause, "Use map=krbd.");
  }
}

/** What it provisions is judged here, once and beforehand. */
export function* checkClass(configuration: Configuration, storageClass: StorageClass): Iterable<Problem> {
  const id = subjectOf("classes", storageClass);
  yield* checkSelectors(id, storageClass.allowedNodes);
  const sample = volumeFor(storageClass, SAMPLE_CLAIM, { uid: "UID", createdAt: 0, node: "node" });
  if (sample) yield* checkVolume(configuration, { ...sample, nodeAffinity: [[]] }, id);
}

const SAMPLE_CLAIM: Claim = {
  namespace: DEFAULT_NAMESPACE,
  name: "sample",
  labels: {},
  annotations: {},
  request: "1Gi",
  accessModes: ["ReadWriteOnce"],
  volumeMode: "Filesystem",
};

export function* checkClaim(id: string, claim: ClaimSpec): Iterable<Problem> {
  const { mountPoint: word } = claim;
  yield* checkQuantity(id, "request", claim.request);
  yield* checkModes(id, claim.accessModes);
  yield* checkSelectors(id, [claim.selector]);
  if (word === undefined) return;
  yield* checkPlace(id, word);
  if (claim.volumeMode === "Block" || !isExclusive(claim)) {
    const what = claim.volumeMode === "Block" ? "a block device" : "a volume that many nodes share";
    const cause = `${id} asks for ${what}, which is not mounted, so it cannot have a mount point.`;
    yield error({ id, word }, cause, "Leave it out, and use the volume's own path.");
  }
}

function* checkModes(id: string, modes: readonly AccessMode[]): Iterable<Problem> {
  const word = "ReadWriteOncePod";
  if (!modes.includes(word) || modes.every((mode) => mode === word)) return;
  yield error({ id, word }, `${id}: ${word} cannot be combined with another access mode.`, "Keep one of them.");
}

function* checkPlace(id: string, word: string): Iterable<Problem> {
  yield* checkPath(id, word);
  if (word.startsWith("/") && normalPath(word) === "/") {
    yield error({ id, word }, `${id}: the root directory cannot be locked or mounted over.`, "Name one below it.");
  }
}

function* checkImage(id: string, { pool, image, options }: VolumeSource & { type: "rbd" }): Iterable<Problem> {
  const { namespace, map } = options;
  for (const word of [pool, image, ...(namespace ? [namespace] : [])]) {
    if (CEPH_NAME.test(word)) continue;
    const cause = `${id}: ${quote(word)} cannot be the name of a pool, a namespace or an image.`;
    yield error({ id, word }, cause, 'Give each by itself, without "/" or "@".');
  }
  if (map !== undefined && !MAPS.includes(map)) {
    const remedy = didYouMean(closest(map, MAPS)) ?? "It must be krbd, nbd or none.";
    yield error({ id, word: map }, `${id}: ${quote(map)} is not a valid value for map.`, remedy);
  }
  yield* checkVariables(id, Object.entries(options));
  for (const word of Object.keys(options).filter((name) => !RBD_OPTIONS.includes(name))) {
    const guess = closest(word, RBD_OPTIONS);
    const remedy = didYouMean(guess) ?? `Its options are ${RBD_OPTIONS.join(", ")}.`;
    yield (guess ? error : warning)({ id, word }, `${id}: an RBD volume has no option ${quote(word)}.`, remedy);
  }
}
