// Whose turn comes first. Whatever a party is colocated with is still placed before it.
import type { Resource } from "../cib/configuration.ts";
import { resourceSettings } from "../cib/settings.ts";
import { INFINITY, addScores } from "../cib/values.ts";
import { byMerits } from "./merits.ts";
import type { Party } from "./parties.ts";
import { type Totals, addIfBearable } from "./scores.ts";
import type { Cluster } from "./state.ts";

/** By falling priority, then as written. Where capacity counts, the strongest claims on nodes come in between. */
export function inTurnOrder(cluster: Cluster, parties: ReadonlyMap<string, Party>): Party[] {
  const { configuration, settings } = cluster;
  const partiesIn = (resource: Resource): Party[] =>
    (resource.kind === "group" ? resource.members : [resource]).flatMap(({ id }) => parties.get(id) ?? []);
  const outlooks = settings.placementStrategy === "default" ? undefined : outlooksOf(parties.values());
  return byMerits(configuration.resources, (resource) => [
    resourceSettings(configuration, resource, []).priority,
    ...(outlooks ? claimsOf(partiesIn(resource), outlooks) : []),
  ]).flatMap(partiesIn);
}

/** Its score where it runs, and then on each node. */
function claimsOf(members: readonly Party[], outlooks: ReadonlyMap<Party, Totals>): number[] {
  const last = members.at(-1);
  const totals = (last && outlooks.get(last)) ?? [];
  const home = members.flatMap(({ instances }) => instances).find((instance) => instance.home)?.home;
  return [home ? (totals[home.index] ?? 0) : -INFINITY, ...totals];
}

/** Each party's scores, together with those of all that it follows. */
function outlooksOf(parties: Iterable<Party>): Map<Party, Totals> {
  const outlooks = new Map<Party, Totals>();
  const entered = new Set<Party>();
  const workList = [...parties];
  for (let party = workList.at(-1); party; party = workList.at(-1)) {
    if (!entered.has(party)) {
      entered.add(party);
      for (const { primary } of party.primaries) if (!entered.has(primary)) workList.push(primary);
      continue;
    }
    workList.pop();
    if (outlooks.has(party)) continue;
    const totals = party.scores.totals.slice();
    for (const { primary, pairing } of party.primaries) {
      const weigh = (score: number): number =>
        pairing.score < 0 && score < 0 ? 0 : addScores(0, Math.round((score * pairing.score) / INFINITY));
      addIfBearable(totals, outlooks.get(primary)?.map(weigh) ?? []);
    }
    outlooks.set(party, totals);
  }
  return outlooks;
}
