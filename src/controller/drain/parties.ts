// Which resources of a node can only leave it together.
import { INFINITY } from "../../cib/values.ts";
import type { Instance } from "../../scheduler/state.ts";
import { primitiveOf, type Scene } from "./scene.ts";
import { baggageOf } from "./volumes.ts";

/** A group, what must be colocated, and what shares a lock. Each party keeps the order of `residents`. */
export function partiesOf({ stored }: Scene, residents: readonly Instance[]): Instance[][] {
  const bondsOf = new Map(residents.map((instance) => [instance, bonds(instance)]));
  const bound = new Map<string, Instance[]>();
  for (const [instance, names] of bondsOf) {
    names.push(...baggageOf(stored, primitiveOf(instance)).flatMap(({ parts }) => parts));
    for (const name of names) bound.set(name, [...(bound.get(name) ?? []), instance]);
  }
  const partyOf = new Map<Instance, Instance[]>();
  for (const first of residents) {
    if (!partyOf.has(first)) {
      const party: Instance[] = [];
      // Iterating a Set visits what is added on the way.
      const reached = new Set([first]);
      for (const member of reached) {
        partyOf.set(member, party);
        for (const name of bondsOf.get(member) ?? []) for (const mate of bound.get(name) ?? []) reached.add(mate);
      }
    }
    partyOf.get(first)?.push(first);
  }
  return [...new Set(partyOf.values())];
}

/** What it cannot run without, on the same node. */
export function primariesOf({ primaries }: Instance): Instance[] {
  return primaries.filter(({ score }) => score >= INFINITY).map(({ primary }) => primary);
}

/** Instances that have one of these ids in common are in one party. What needs a clone finds it elsewhere too. */
function bonds(instance: Instance): string[] {
  const primaries = instance.primaries
    .filter(({ score }) => score >= INFINITY)
    .filter(({ primary, role }) => !primary.replica || instance.replica !== undefined || role === "Promoted")
    .map(({ primary }) => primitiveOf(primary));
  return [primitiveOf(instance), ...(instance.group ? [instance.group.id] : []), ...primaries];
}
