// A party is what is placed in one turn: a clone, or a primitive outside of any clone.
import { blueprintOf } from "./blueprint.ts";
import type { Bond, Pairing } from "./bonds.ts";
import type { Scores } from "./scores.ts";
import type { Clone, Cluster, Instance } from "./state.ts";

export interface Party {
  readonly id: string;
  readonly clone: Clone | undefined;
  readonly instances: readonly Instance[];
  readonly scores: Scores;
  /** The ties in which it is the dependent, and those in which it is the primary. */
  readonly primaries: Tie[];
  readonly dependents: Tie[];
  turn: "to-come" | "begun" | "over";
}

export interface Tie {
  readonly pairing: Pairing;
  readonly dependent: Party;
  readonly primary: Party;
  readonly awaited: Party;
}

/** By id, as configured. */
export function partiesOf(cluster: Cluster): Map<string, Party> {
  const parties = new Map<string, Party>();
  for (const instance of cluster.instances) {
    const clone = instance.replica?.clone;
    const { id, scores } = clone ?? instance;
    if (!instance.resource || parties.has(id)) continue;
    const instances = cluster.instancesOf(id);
    parties.set(id, { id, clone, instances, scores, primaries: [], dependents: [], turn: "to-come" });
  }
  const { bondsByPrimary, bondsByDependent } = blueprintOf(cluster.configuration);
  const tieOf = (bond: Bond): Tie | undefined => {
    const [dependent, primary] = [parties.get(bond.dependent), parties.get(bond.primary)];
    // A clone of an empty group has no instances, and so is no party.
    return (
      dependent &&
      primary && { pairing: bond.pairing, dependent, primary, awaited: parties.get(bond.awaited) ?? primary }
    );
  };
  for (const tie of bondsByPrimary.map(tieOf)) tie?.dependent.primaries.push(tie);
  for (const tie of bondsByDependent.map(tieOf)) tie?.primary.dependents.push(tie);
  return parties;
}

/** The instances that the others of a party follow: the first member of each replica. */
export function leadsOf({ clone, instances }: Party): readonly Instance[] {
  return clone ? clone.replicas.flatMap(({ members }) => members.slice(0, 1)) : instances;
}
