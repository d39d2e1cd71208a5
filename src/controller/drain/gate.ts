// Decides which parties may leave now: by the queue for volumes, by the budgets, and by whether they would find a place.
import type { Departure } from "../../cluster/drains.ts";
import { type Breach, breachBy, describeBreach, disruptedBy } from "./budgets.ts";
import { isOnItsWay } from "./departures.ts";
import type { Party, Terms } from "./forecast.ts";
import { isOn, isStranded, type Scene, supposeEvicted } from "./scene.ts";
import { hasOwnVolume } from "./volumes.ts";

export interface Admission {
  readonly admitted: readonly Party[];
  /** With those evicted. */
  readonly scene: Scene;
  /** What each of the other primitives waits for. */
  readonly holdups: ReadonlyMap<string, string>;
}

export interface Line extends Terms {
  readonly parties: readonly Party[];
  readonly departures: readonly Departure[];
}

/** Says what a party must wait for, if anything, given those that go ahead of it. */
type Check = (party: Party, ahead: readonly Party[]) => string | undefined;

const NO_PLACE = "a place on another node";

/** It counts only the parties' own members against the budgets, and so needs no plan. `admit` may let fewer go. */
export function shortlist(scene: Scene, line: Line): Admission {
  const check: Check = (party, ahead) => wording(breachBy(scene, instancesIn(scene, line.node, [...ahead, party])));
  return { ...sift(scene, line, check), scene };
}

/** One plan usually vouches for the whole shortlist. If not, each party is tried in turn. */
export function admit(scene: Scene, line: Line): Admission {
  const hopeful = shortlist(scene, line);
  if (hopeful.admitted.length === 0) return hopeful;
  const together = tryOut(scene, line.node, hopeful.admitted);
  if (together.holdup === undefined) return { ...hopeful, scene: together.after };

  let latest = scene;
  const { admitted, holdups } = sift(scene, line, (party) => {
    const { after, holdup } = tryOut(latest, line.node, [party]);
    if (holdup === undefined) latest = after;
    return holdup;
  });
  if (admitted.length > 0 || line.departures.some(isOnItsWay)) return { admitted, holdups, scene: latest };
  return admitEntangled(scene, line, holdups) ?? { admitted, holdups, scene };
}

/** Parties that find no place one by one, such as pods with an affinity for each other, may find one together. */
function admitEntangled(scene: Scene, line: Line, holdups: Admission["holdups"]): Admission | undefined {
  const placeless = line.parties.filter(({ resources }) => resources.some((id) => holdups.get(id) === NO_PLACE));
  if (placeless.length === 0) return undefined;
  for (const admitted of [placeless, [...new Set([...placeless, ...line.parties.filter(({ isLast }) => isLast)])]]) {
    const { after, holdup } = tryOut(scene, line.node, admitted);
    if (holdup === undefined) return { admitted, holdups, scene: after };
  }
  return undefined;
}

function sift({ stored }: Scene, line: Line, check: Check): Omit<Admission, "scene"> {
  const moving = line.departures.filter(isOnItsWay).map(({ resource }) => resource);
  const carrying = moving.filter((id) => hasOwnVolume(stored, id));
  // A party takes one place, however many of its members have volumes.
  const places = new Set(carrying.map((id) => line.evictions.find(({ resources }) => resources.includes(id)) ?? id));
  let free = line.options.volumesAtOnce - places.size;
  const areOthersLeft = moving.length > 0 || line.parties.some(({ isLast }) => !isLast);
  const admitted: Party[] = [];
  const holdups = new Map<string, string>();
  for (const party of line.parties) {
    const holdup =
      party.isLast && areOthersLeft
        ? "the other resources to leave"
        : party.hasVolumes && free <= 0
          ? "its turn among the resources with volumes"
          : check(party, admitted);
    if (holdup === undefined) {
      admitted.push(party);
      free -= Number(party.hasVolumes);
    } else for (const id of party.resources) holdups.set(id, holdup);
  }
  return { admitted, holdups };
}

function tryOut(scene: Scene, node: string, parties: readonly Party[]): { after: Scene; holdup: string | undefined } {
  const own = instancesIn(scene, node, parties);
  const resources = parties.flatMap((party) => party.resources);
  const after = supposeEvicted(scene, node, resources);
  const isPlaceless = after.plan.cluster.instances.some((each) => own.has(each.id) && isStranded(after.plan, each));
  const lost = new Set([...own, ...disruptedBy(scene.plan, after.plan)]);
  return { after, holdup: isPlaceless ? NO_PLACE : wording(breachBy(scene, lost)) };
}

function instancesIn({ plan }: Scene, node: string, parties: readonly Party[]): Set<string> {
  const instances = parties.flatMap(({ resources }) => resources.flatMap((id) => plan.cluster.instancesOf(id)));
  return new Set(instances.filter((each) => isOn(each, node)).map(({ id }) => id));
}

function wording(breach: Breach | undefined): string | undefined {
  return breach && describeBreach(breach);
}
