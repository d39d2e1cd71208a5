// What has to stop after an instance that cannot stop stays where it is.
import { type Need, type Relations, needsBy } from "./relations.ts";
import { promotedCopies } from "./roles.ts";
import type { Cluster, Instance } from "./state.ts";

export function pinPrerequisites({ instances }: Cluster, { needs }: Relations): void {
  const workList = instances.filter(({ hold, copies }) => hold !== undefined && copies.length > 0);
  if (workList.length === 0) return;
  const needsOf = needsBy(needs, "then");
  for (const instance of workList) {
    const needed = (needsOf.get(instance) ?? []).flatMap((need) => heldInPlace(need, instance));
    // A removed resource that is left running on purpose has no claim on anything.
    const stuck = instance.hold === undefined || instance.hold.kind === "blocked";
    for (const first of stuck ? [...needed, ...instance.formerlyNeeded] : needed) {
      if (first.hold || first.pinnedBy || first.copies.length === 0) continue;
      first.pinnedBy = instance;
      workList.push(first);
    }
  }
}

/** The providers that cannot leave their level while `fixed` stays as it is. Of a clone, those on its own node. */
export function heldInPlace(need: Need, fixed: Instance): Instance[] {
  if (!need.lasting || fixed.copies.length === 0) return [];
  if (need.thenLevel === "Promoted" && !(fixed.hold && promotedCopies(fixed).length > 0)) return [];
  const providers = need.providers.flat();
  if (need.providerLevel === "Promoted") return providers.filter((provider) => promotedCopies(provider).length > 0);
  if (!need.clone) return providers;
  return providers.filter(({ copies }) => copies.some(({ node }) => fixed.copies.some((copy) => copy.node === node)));
}
