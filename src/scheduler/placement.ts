// Gives each party its turn, and in it each of its instances a node.
import { INFINITY } from "../cib/values.ts";
import { isMandatory } from "./bonds.ts";
import { Capacity } from "./capacity.ts";
import { assign, assignBest } from "./choice.ts";
import { placeReplicas } from "./clones.ts";
import { giveWay, isKnown, linkInstances, obey, wishToFollow } from "./colocation.ts";
import { type Party, type Tie, leadsOf, partiesOf } from "./parties.ts";
import { addPromotionScores, promote } from "./promotion.ts";
import { type Cluster, isFixed } from "./state.ts";
import { type Previous, type Turns, orderTurns } from "./turns.ts";
import type { Binder } from "./volumes/binder.ts";
import { placeParts } from "./volumes/rigs.ts";
import { Hearings } from "./wishes.ts";

interface Pass {
  readonly cluster: Cluster;
  readonly capacity: Capacity;
  readonly hearings: Hearings;
  readonly parties: ReadonlyMap<string, Party>;
  readonly binder: Binder | undefined;
}

/** A turn pauses to name each party that has to be placed first. */
type Turn = Generator<Party, void, void>;

export function place(cluster: Cluster, previous: Previous | undefined, binder: Binder | undefined): Turns {
  const parties = partiesOf(cluster);
  const capacity = new Capacity(cluster, parties.values());
  const turns = orderTurns(cluster, parties, capacity, previous);
  // What cannot move has the first claim to its node's capacity.
  for (const instance of cluster.instances.filter(isFixed))
    capacity.book(
      instance,
      instance.copies.map(({ node }) => node),
    );
  // The parts of volumes take no turn: they follow their consumers.
  const rigs = [...(binder?.rigs.values() ?? [])];
  for (const part of rigs.flatMap(({ parts }) => parts.flatMap(({ id }) => parties.get(id) ?? []))) part.turn = "over";
  takeTurns(
    { cluster, capacity, hearings: new Hearings(parties.size), parties, binder },
    turns.order.flatMap((id) => parties.get(id) ?? []),
  );
  for (const rig of rigs) placeParts(rig, capacity);
  for (const instance of cluster.instances) if (!instance.resource) assign(instance, undefined, capacity);
  linkInstances(cluster, parties.values());
  return turns;
}

function takeTurns(pass: Pass, parties: readonly Party[]): void {
  const paused: Iterator<Party, void>[] = [parties.values()];
  for (let turn = paused.at(-1); turn; turn = paused.at(-1)) {
    const { done, value: party } = turn.next();
    if (done) paused.pop();
    else if (party.turn === "to-come")
      paused.push(party.clone ? turnOfClone(pass, party) : turnOfPrimitive(pass, party));
  }
}

/** What must hold goes first, since a mere wish is dropped if it leaves no node. */
function* turnOfPrimitive({ capacity, hearings, parties, binder }: Pass, party: Party): Turn {
  const { scores, instances } = party;
  party.turn = "begun";
  party.dependents.forEach(giveWay);
  for (const mandatory of [true, false]) {
    for (const tie of party.primaries) {
      if (isMandatory(tie.pairing) !== mandatory) continue;
      yield tie.awaited;
      if (!isSettled(tie)) continue;
      if (mandatory) obey(tie, party.instances);
      else scores.grant(wishToFollow(tie));
    }
    // Each pause may have let other consumers take volumes and room.
    if (binder && (mandatory || party.primaries.length > 0)) {
      yield* instances.flatMap((instance) => binder.leadersOf(instance).flatMap((id) => parties.get(id) ?? []));
      for (const instance of instances) binder.narrow(instance);
    }
    for (const tie of party.dependents) {
      // With one node left, nothing that a dependent says could change the choice.
      if (isMandatory(tie.pairing) === mandatory && scores.hasChoice())
        hearings.hear(tie, (wish) => scores.grant(wish));
    }
  }
  for (const instance of instances) {
    binder?.advise(instance);
    assignBest(instance, capacity);
    binder?.settle(instance);
  }
  party.turn = "over";
}

/** A colocation of one role has no say in where the replicas run, only in which of them are promoted. */
function* turnOfClone({ cluster, capacity, hearings }: Pass, party: Party): Turn {
  const { clone } = party;
  if (!clone) return;
  party.turn = "begun";
  party.dependents.forEach(giveWay);
  for (const { awaited } of party.primaries) yield awaited;
  const settled = party.primaries.filter(isSettled);
  const ties = settled.filter(({ pairing }) => !pairing.dependent.role);
  for (const tie of ties) if (isMandatory(tie.pairing)) obey(tie, leadsOf(party));

  if (clone.settings.promotable) addPromotionScores(cluster, clone);
  const wishes = ties.filter(({ pairing }) => !isMandatory(pairing)).map(wishToFollow);
  placeReplicas(clone, { wishes, dependents: party.dependents, hearings }, capacity);
  if (clone.settings.promotable)
    promote(cluster, clone, { primaries: settled, dependents: party.dependents, hearings });
  party.turn = "over";
}

/** In a loop of colocations, one primary is still waiting for its own dependent. */
function isSettled(tie: Tie): boolean {
  const { primary, pairing } = tie;
  return (
    isKnown(tie) &&
    (primary.turn === "over" ||
      (pairing.score <= -INFINITY && !pairing.primary.role && primary.instances.every(isFixed)))
  );
}
