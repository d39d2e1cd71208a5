// For each kind of object: what of it the cluster owns, what cannot change, and what an edit that omits it does.
import { isSame } from "../is-same.ts";
import { error, type Problem, warning } from "../problem.ts";
import { without } from "../without.ts";
import { claimOf, findItem, phaseOf, volumeOf } from "./lookup.ts";
import { keyOf, subjectOf } from "./names.ts";
import { bytesOf } from "./quantity.ts";
import type { Inventory, Item, Section } from "./schema.ts";
import { isWantedBySet, podNameOf } from "./sets.ts";
import type { Claim, Volume } from "./storage-schema.ts";
import type { Pod, StatefulSet } from "./workload-schema.ts";

export interface Hearing {
  readonly stored: Inventory;
  readonly wanted: Inventory;
  readonly report: (problem: Problem) => void;
}

/** Without a rule, or with no answer from it, an object is taken as it is given, and deleted if it is omitted. */
export interface Rules<Kind> {
  readonly added?: (item: Kind, hearing: Hearing) => Kind;
  readonly changed?: (old: Kind, item: Kind, hearing: Hearing) => Kind;
  readonly omitted?: (old: Kind, hearing: Hearing) => Kind | undefined;
}

export const RULES: { readonly [S in Section]: Rules<Item<S>> } = {
  classes: {},
  volumes: { added: addedVolume, changed: changedVolume, omitted: omittedVolume },
  claims: { changed: changedClaim, omitted: omittedClaim },
  sets: { changed: changedSet, omitted: omittedSet },
  pods: { added: addedPod, changed: changedPod, omitted: (old) => old.owner && old },
  budgets: {},
};

function addedVolume(volume: Volume, { report }: Hearing): Volume {
  if (volume.provisioned === undefined) return volume;
  const id = subjectOf("volumes", volume);
  report(warning({ id }, `${id} now counts as one that you supplied: its storage is neither made nor deleted.`));
  return without(volume, "provisioned");
}

function changedVolume(old: Volume, volume: Volume, hearing: Hearing): Volume {
  const { stored, report } = hearing;
  const id = subjectOf("volumes", old);
  const phase = phaseOf(stored, old);
  if (phase === "Bound" || old.provisioned) {
    const fixed = ({ source, volumeMode, nodeAffinity }: Volume): Fields => ({
      source:
        source.type === "rbd" ? { ...source, options: source.options.namespace } : { ...source, create: undefined },
      volumeMode,
      nodeAffinity,
    });
    const why = phase === "Bound" ? "while it is bound" : "as the cluster provisioned it";
    refuseChanges(id, fixed(old), fixed(volume), why, hearing);
  }
  const changed = carrying(volume, old, "released", "provisioned");
  if (phase === "Released" && old.provisioned && volume.reclaimPolicy !== old.reclaimPolicy) {
    report(warning({ id }, `${id} keeps the policy ${old.reclaimPolicy}, under which it was released.`));
    changed.reclaimPolicy = old.reclaimPolicy;
  }
  // An edit can reserve a volume by a claim's name. A uid is the cluster's to write, and to take away.
  if (old.claimRef?.uid === undefined && !old.released && volume.claimRef?.uid === undefined) return changed;
  if (volume.claimRef && (!old.claimRef || keyOf(volume.claimRef) !== keyOf(old.claimRef))) {
    const remedy = phase === "Released" ? `Run "systole volume reuse ${old.name}" to hand it on.` : undefined;
    report(warning({ id, word: "claimRef" }, `${id} stays ${phase}, whatever its claimRef says.`, remedy));
  }
  return carrying(changed, old, "claimRef");
}

function omittedVolume(old: Volume, { stored, wanted, report }: Hearing): Volume | undefined {
  const claim = claimOf(stored, old);
  if (!claim || (claim.deleting && !old.provisioned)) return undefined;
  const id = subjectOf("volumes", old);
  // What was provisioned is in nobody's files, and a claim that is omitted too has a warning of its own.
  if (!old.provisioned && findItem(wanted, "claims", keyOf(claim)))
    report(warning({ id }, `${id} is kept, as it is bound to ${keyOf(claim)}.`, "Delete that claim first."));
  return old;
}

/** A claim that is Pending has been promised nothing, so all of it can be mended. */
function changedClaim(old: Claim, claim: Claim, hearing: Hearing): Claim {
  const volume = volumeOf(hearing.stored, old);
  if (!volume) return claim;
  const id = subjectOf("claims", old);
  if (claim.uid !== undefined && claim.uid !== old.uid && claim.volumeName !== old.volumeName) {
    hearing.report(
      warning({ id }, `${id} stays bound to ${volume.name}: the edit describes another claim of that name.`),
    );
    return old;
  }
  const fixed = (given: Claim): Fields => ({
    accessModes: [...given.accessModes].sort(),
    volumeMode: given.volumeMode,
    storageClassName: given.storageClass ?? volume.storageClass,
    selector: given.selector,
    volumeName: given.volumeName ?? old.volumeName,
  });
  refuseChanges(
    id,
    { ...fixed(old), storageClassName: volume.storageClass },
    fixed(claim),
    "while it is bound",
    hearing,
  );
  const { capacity } = findItem(hearing.wanted, "volumes", volume.name) ?? volume;
  if (bytesOf(claim.request) > Math.max(bytesOf(capacity), bytesOf(old.request))) {
    const cause = `${id} cannot grow to ${claim.request}: its volume ${volume.name} has ${capacity}.`;
    hearing.report(error({ id, word: claim.request }, cause, "Enlarge the storage, and then the volume's capacity."));
  }
  return carrying(claim, old, "volumeName", "storageClass");
}

function omittedClaim(old: Claim, { stored, wanted, report }: Hearing): Claim | undefined {
  if (isWantedBySet(wanted, old)) return old;
  const volume = volumeOf(stored, old);
  if (!volume) return undefined;
  const id = subjectOf("claims", old);
  const remedy = `Run "systole delete pvc ${keyOf(old)}" if it is to go.`;
  report(warning({ id }, `${id} is kept, and so is its volume ${volume.name}.`, remedy));
  return old;
}

function changedSet(old: StatefulSet, set: StatefulSet, hearing: Hearing): StatefulSet {
  const fixed = ({ selector, claimTemplates }: StatefulSet): Fields => ({
    selector: [...selector].sort((one, other) => one.key.localeCompare(other.key, "en")),
    volumeClaimTemplates: claimTemplates.map((template) => ({
      ...without(template, "labels", "annotations"),
      request: bytesOf(template.request),
    })),
  });
  refuseChanges(subjectOf("sets", old), fixed(old), fixed(set), "once it exists", hearing);
  return set;
}

function omittedSet(old: StatefulSet, { report }: Hearing): StatefulSet {
  const id = subjectOf("sets", old);
  if (old.claimsWhenDeleted === "Delete" && old.claimTemplates.length > 0)
    report(warning({ id }, `The claims of ${id} are kept: only "systole delete" deletes them with it.`));
  return { ...old, claimsWhenDeleted: "Retain", claimsWhenScaled: "Retain", deleting: true };
}

function addedPod(pod: Pod, { wanted }: Hearing): Pod {
  const { namespace, name, owner } = pod;
  const set = owner && findItem(wanted, "sets", keyOf({ namespace, name: owner.set }));
  const unplaced = without(pod, "node", "hasStarted");
  return set && podNameOf(set, owner.ordinal) === name ? unplaced : without(unplaced, "owner");
}

/** Of a set's pod, only the meta attributes are the operator's. */
function changedPod(old: Pod, pod: Pod, { report }: Hearing): Pod {
  const isThatPod = pod.uid === old.uid;
  if (!old.owner) {
    const changed = carrying(pod, old, "owner", "node", "hasStarted");
    return isThatPod || pod.meta ? changed : carrying(changed, old, "meta");
  }
  const id = subjectOf("pods", old);
  if (pod.uid === undefined && !isSame(pod.spec, old.spec))
    report(warning({ id }, `${id} is left as it is: the StatefulSet ${old.owner.set} keeps it.`, "Change that."));
  return isThatPod ? carrying(old, pod, "meta") : old;
}

type Fields = Readonly<Record<string, unknown>>;

function refuseChanges(id: string, before: Fields, after: Fields, why: string, { report }: Hearing): void {
  for (const word of Object.keys(before).filter((field) => !isSame(before[field], after[field])))
    report(error({ id, word }, `The ${word} of ${id} cannot change ${why}.`, "Delete it, and create it again."));
}

/** `item`, with these fields as `source` has them or lacks them. */
function carrying<Kind extends Item>(item: Kind, source: Kind, ...fields: readonly (keyof Kind)[]): Kind {
  const carried = without(item, ...fields) as Kind;
  for (const field of fields) if (source[field] !== undefined) carried[field] = source[field];
  return carried;
}
