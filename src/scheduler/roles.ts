// Who is promoted now, and which demotions and promotions lead from there to what placement chose.
import type { DemoteCause } from "./causes.ts";
import type { Instance, Sighting } from "./state.ts";

/** It is promoted, or may be, or is about to be. A demotion counts only once it has ended. */
export function mayBePromoted({ active, record }: Sighting): boolean {
  return active && (record.role === "Promoted" || record.pending.includes("promote"));
}

export function promotedCopies({ copies }: Instance): Sighting[] {
  return copies.filter(mayBePromoted);
}

/** It has been told to give up its promotion already. */
export function isDemoting({ record: { pending }, stopping }: Sighting): boolean {
  return stopping || pending.lastIndexOf("demote") > pending.lastIndexOf("promote");
}

/** It has failed in a way that a demotion puts right. */
export function recoversByDemotion({ failed, response }: Sighting): boolean {
  return failed !== undefined && response === "demote";
}

export function stops({ stopCause, pinnedBy, hold }: Instance): boolean {
  return stopCause !== undefined && !pinnedBy && !hold;
}

/** Brings the instance's role, demotion and promotion into line with the rest of its fate. */
export function settleRole(instance: Instance): void {
  instance.role = instance.downCause ? "Stopped" : "Started";
  const isPromoted = instance.copies.some(mayBePromoted);
  if (!isPromoted && !instance.promoted) return;
  if (instance.hold) {
    if (isPromoted && !instance.downCause) instance.role = "Promoted";
    return;
  }
  if (isPromoted) instance.demoteCause ??= ownDemoteCause(instance);
  const wanted = instance.promoted && !instance.downCause;
  const needsPromotion = wanted && (!isPromoted || instance.demoteCause !== undefined);
  if (needsPromotion) instance.unpromotedBy ??= instance.promotionBarredBy;
  instance.promotes = needsPromotion && !instance.unpromotedBy && !mustWaitForPromotion(instance, isPromoted);
  if (instance.promotes || (wanted && !needsPromotion)) instance.role = "Promoted";
}

/**
 * What is unwell and cannot stop is in no state to be promoted. What restarts in place for the sake of another is
 * weighed again once it has been demoted.
 */
function mustWaitForPromotion({ pinnedBy, stopCause }: Instance, isPromoted: boolean): boolean {
  if (!stopCause) return false;
  return pinnedBy !== undefined || (isPromoted && stopCause.kind === "restarts-with");
}

function ownDemoteCause(instance: Instance): DemoteCause | undefined {
  if (stops(instance)) return instance.stopCause;
  const copies = promotedCopies(instance);
  const failing = copies.find(recoversByDemotion);
  if (failing?.failed)
    return { kind: "failed", resource: instance.id, node: failing.node.name, failure: failing.failed };
  if (copies.some(isDemoting)) return { kind: "demoting" };
  return instance.promoted ? instance.unpromotedBy : { kind: "not-chosen" };
}
