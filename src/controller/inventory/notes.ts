// Says why each object of the inventory is not as it is meant to be, and whether that will pass (G6, G7).
import { findConsumer } from "../../cib/inventory/consumers.ts";
import { claimOf, findItem, inventoryOf, phaseOf, volumeOf } from "../../cib/inventory/lookup.ts";
import { keyOf, podId, readVolumePartId, SECTIONS, volumePartId } from "../../cib/inventory/names.ts";
import { choreOf } from "../../cib/inventory/parts.ts";
import type { Inventory, Item, Section } from "../../cib/inventory/schema.ts";
import { ordinalsOf, podNameOf } from "../../cib/inventory/sets.ts";
import type { Claim, Volume } from "../../cib/inventory/storage-schema.ts";
import type { Pod, StatefulSet } from "../../cib/inventory/workload-schema.ts";
import type { Note } from "../../cluster/overview.ts";
import { shortReason, whyPending } from "../../scheduler/explain.ts";
import type { Situation } from "../situation.ts";
import type { Waits } from "../waits.ts";
import { type Activity, activityOf, type Presence } from "./activity.ts";
import { whatKeepsClaim, whatKeepsPod } from "./disposal.ts";
import { claimsDeletedWith, outdatedOf, podsOf } from "./set-keeper.ts";
import { upkeepOf } from "./upkeep.ts";

type Remark = Pick<Note, "reason" | "outlook">;

interface Scene {
  readonly situation: Situation;
  readonly inventory: Inventory;
  readonly activity: Activity;
  readonly waits: Waits;
}

const passing = (reason: string): Remark => ({ reason, outlook: "passing" });
const blocked = (reason: string): Remark => ({ reason, outlook: "blocked" });
const LEAVING = passing("it is about to be removed");

const REMARKS: { readonly [S in Section]: (item: Item<S>, scene: Scene) => Remark | undefined } = {
  classes: ({ deleting }) => deleting && LEAVING,
  volumes: aboutVolume,
  claims: aboutClaim,
  sets: aboutSet,
  pods: aboutPod,
  budgets: ({ deleting }) => deleting && LEAVING,
};

export function notesOf(situation: Situation, waits: Waits): Note[] {
  const scene = { situation, inventory: inventoryOf(situation.configuration), activity: activityOf(situation), waits };
  const notes = SECTIONS.flatMap((section) => notesOn(section, scene.inventory[section], scene));
  // The next edit, or a node that is on its way in, may lift any blockage.
  const isInFlux = upkeepOf(situation) !== undefined || waits.joining.length > 0;
  return isInFlux ? notes.map((note) => (note.outlook === "blocked" ? { ...note, outlook: "passing" } : note)) : notes;
}

function notesOn<S extends Section>(section: S, items: readonly Item<S>[], scene: Scene): Note[] {
  return items.flatMap((item) => {
    const remark = REMARKS[section](item, scene);
    return remark ? { section, key: keyOf(item), ...remark } : [];
  });
}

function aboutVolume(volume: Volume, scene: Scene): Remark | undefined {
  const { inventory, activity } = scene;
  const claim = claimOf(inventory, volume);
  if (volume.deleting && claim) {
    const cause = `it is bound to the claim ${keyOf(claim)}`;
    return claim.deleting ? because(cause, aboutClaim(claim, scene)) : blocked(`${cause}. Delete that first`);
  }
  const chore = choreOf(inventory, volume);
  if (chore === "delete" || (chore && !volume.deleting)) return aboutChore(volume, chore, scene);
  if (volume.deleting) return aboutUsers(activity.usersOf(volume), scene);
  if (phaseOf(inventory, volume) !== "Released") return undefined;
  const kept = volume.reclaimPolicy === "Delete" ? "systole deletes only what it provisioned" : "its data is kept";
  return blocked(`its claim is gone, and ${kept}. Run "systole volume reuse ${volume.name}" to hand it on`);
}

function aboutChore({ name }: Volume, chore: "create" | "delete", scene: Scene): Remark {
  const id = volumePartId(name, chore);
  const participle = chore === "create" ? "made" : "deleted";
  const failure = scene.activity.latestFailureOf(id);
  if (scene.activity.hasStarted(id)) return passing(`its storage has been ${participle}`);
  if (isMoving(id, scene) && (!failure || scene.activity.isStarting(id)))
    return passing(`its storage is being ${participle}`);
  if (failure) {
    const why = failure.exitReason ?? (failure.ending === "timeout" ? "it timed out" : `rc ${failure.rc}`);
    const reason = `its storage could not be ${participle} on ${failure.node} (${why}). That is tried again`;
    return { reason, outlook: "failed" };
  }
  const remedy = `"systole volume abandon ${name}" gives it up`;
  return blocked(`its storage cannot be ${participle}: ${obstacleTo(id, scene) ?? "no node can do that"}. ${remedy}`);
}

function aboutClaim(claim: Claim, scene: Scene): Remark | undefined {
  const { situation, inventory, activity } = scene;
  if (claim.deleting) return aboutUsers(whatKeepsClaim(claim, situation.configuration, activity), scene);
  const volume = volumeOf(inventory, claim);
  if (!volume) return blocked(whyPending(situation.plan, keyOf(claim)));
  return volume.provisioned === "ordered" ? aboutChore(volume, "create", scene) : undefined;
}

function aboutPod(pod: Pod, scene: Scene): Remark | undefined {
  const { situation, activity, waits } = scene;
  const id = podId(pod);
  if (pod.deleting) return aboutUsers(whatKeepsPod(pod, situation.configuration, activity), scene);
  if (activity.isReady(id)) return undefined;
  if (!isMoving(id, scene)) return blocked(obstacleTo(id, scene) ?? "it is not started");
  return passing(shortReason(situation.plan, id) ?? `waiting for ${waits.byResource.get(id)?.waitingFor[0] ?? id}`);
}

function aboutSet(set: StatefulSet, scene: Scene): Remark | undefined {
  const { inventory } = scene;
  const pods = podsOf(inventory, set);
  const remarks = pods.flatMap((pod) => because(`the pod ${keyOf(pod)}`, aboutPod(pod, scene)) ?? []);
  if (set.deleting) {
    const claims = claimsDeletedWith(inventory, set);
    const ofClaims = claims.flatMap((claim) => because(`the claim ${keyOf(claim)}`, aboutClaim(claim, scene)) ?? []);
    return gravest([...remarks, ...ofClaims]) ?? LEAVING;
  }
  const missing = ordinalsOf(set)
    .map((ordinal) => keyOf({ namespace: set.namespace, name: podNameOf(set, ordinal) }))
    .find((key) => !findItem(inventory, "pods", key)?.owner);
  if (missing !== undefined) {
    const isTaken = upkeepOf(scene.situation) === undefined;
    return isTaken
      ? blocked(`something else has the name ${missing}. Delete that`)
      : passing("its pods are being made");
  }
  const isChanging = pods.length > set.replicas || outdatedOf(set, pods).length > 0;
  // While one pod is on its way, the others may only be waiting for that.
  return (
    remarks.find(({ outlook }) => outlook === "passing") ??
    remarks[0] ??
    (isChanging ? passing("its pods are being updated") : undefined)
  );
}

function aboutUsers(users: readonly Presence[], scene: Scene): Remark {
  // A lock rightly stays for as long as its consumer does.
  const consumers = users.filter(({ resource }) => !readVolumePartId(resource));
  const remarks = (consumers.length > 0 ? consumers : users).map(({ resource, node }) => {
    if (isMoving(resource, scene))
      return passing(`waiting for ${scene.waits.byResource.get(resource)?.waitingFor[0] ?? ""}`);
    const obstacle = obstacleTo(resource, scene);
    if (obstacle !== undefined) return blocked(`${resource} may still be running on ${node}: ${obstacle}`);
    if (consumers.length > 0 && !isDeletedPod(resource, scene))
      return blocked(`it is in use by ${resource} on ${node}. Stop or delete that first`);
    return blocked(`${resource} is left running on ${node}. End any maintenance, and manage it`);
  });
  return gravest(remarks) ?? LEAVING;
}

function isDeletedPod(id: string, { situation }: Scene): boolean {
  return findConsumer(situation.configuration, id)?.pod?.deleting === true;
}

function isMoving(id: string, { waits }: Scene): boolean {
  const wait = waits.byResource.get(id);
  return wait !== undefined && wait.blocked === undefined;
}

function obstacleTo(id: string, { situation, waits }: Scene): string | undefined {
  return waits.byResource.get(id)?.blocked?.replace(/\.$/, "") ?? shortReason(situation.plan, id);
}

function because(cause: string, remark: Remark | undefined): Remark | undefined {
  return remark && { ...remark, reason: `${cause}: ${remark.reason}` };
}

function gravest(remarks: readonly Remark[]): Remark | undefined {
  return remarks.find(({ outlook }) => outlook !== "passing") ?? remarks[0];
}
