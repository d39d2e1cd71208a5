// What has to stop after an instance that cannot stop stays where it is.
import { type Need, type Relations, needsBy } from "./relations.ts";
import { promotedCopies } from "./roles.ts";
import type { Cluster, Instance } from "./state.ts";
import { type Work, trackOf } from "./tracks.ts";

export function pinPrerequisites({ instances }: Cluster, { needs }: Relations): void {
  const workList = instances.filter(({ hold, copies }) => hold !== undefined && copies.length > 0);
  if (workList.length === 0) return;
  const needsOf = needsBy(needs, "then");
  // A failure that blocks has a claim on all that it needs. What is left alone on purpose has one only within its group.
  const blocking = new Set(workList.filter(({ hold }) => hold?.kind === "blocked"));
  for (const instance of workList) {
    const stuck = blocking.has(instance);
    const claims = (needsOf.get(instance) ?? []).filter(({ origin }) => stuck || origin.kind === "group");
    const needed = claims.flatMap((need) => heldInPlace(need, instance));
    for (const first of stuck ? [...needed, ...instance.formerlyNeeded] : needed) {
      if (first.hold || first.pinnedBy || first.copies.length === 0) continue;
      first.pinnedBy = instance;
      if (stuck) blocking.add(first);
      workList.push(first);
    }
  }
}

/** The providers that cannot leave their level while `fixed` stays as it is. Of a clone, those on its own node. */
function heldInPlace(need: Need, fixed: Instance): Instance[] {
  if (!need.lasting || fixed.copies.length === 0) return [];
  if (need.thenLevel === "Promoted" && !(fixed.hold && promotedCopies(fixed).length > 0)) return [];
  const providers = need.providers.flat();
  if (need.providerLevel === "Promoted") return providers.filter((provider) => promotedCopies(provider).length > 0);
  if (!need.clone) return providers;
  return providers.filter(({ copies }) => copies.some(({ node }) => fixed.copies.some((copy) => copy.node === node)));
}

export function cannotStop({ hold, pinnedBy, copies }: Instance): boolean {
  return copies.length > 0 && (hold?.kind === "blocked" || pinnedBy !== undefined);
}

/** It cannot stop, or is left alone on purpose. */
export function willNotStop({ hold, pinnedBy, copies }: Instance): boolean {
  return copies.length > 0 && (hold ?? pinnedBy) !== undefined;
}

/** What cannot stop also keeps what it needs from being demoted, and the earlier members of its group from starting. */
export function blockBehindPins(work: Work, { needs }: Relations): void {
  for (const need of needs) {
    if (need.providerLevel !== "Promoted" && need.origin.kind !== "group") continue;
    for (const then of need.thens) {
      if (!cannotStop(then)) continue;
      for (const provider of heldInPlace(need, then)) {
        const phase = trackOf(work, provider)[need.providerLevel === "Promoted" ? "demote" : "start"];
        if (phase) work.graph.block(phase.open, { kind: "stops-after", other: then.id });
      }
    }
  }
}
