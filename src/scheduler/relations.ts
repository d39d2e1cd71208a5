// Groups and orders as they bear on instances: what comes before what, and what needs what.
import type { Order, OrderedAction } from "../cib/configuration.ts";
import { isUpward, orderingsOf } from "../cib/dependencies.ts";
import { INFINITY } from "../cib/values.ts";
import { blueprintOf } from "./blueprint.ts";
import { groupBy } from "./group-by.ts";
import type { Origin } from "./reasons.ts";
import type { Clone, Cluster, Group, Instance } from "./state.ts";

/** What a constraint names: a primitive, a group or a clone. */
export interface Unit {
  readonly id: string;
  readonly instances: readonly Instance[];
  readonly clone: Clone | undefined;
}

/** Of the actions that happen anyway, those of `firsts` come before those of `thens`. */
export interface Sequence {
  readonly firsts: readonly Unit[];
  readonly firstAction: OrderedAction;
  readonly thens: readonly Unit[];
  readonly thenAction: OrderedAction;
  readonly strength: Order["strength"];
  readonly symmetrical: boolean;
  readonly requireAll: boolean;
  readonly origin: Origin;
}

/** What an instance reaches by a start, or by a promotion. */
export type Level = "Started" | "Promoted";

/** `thens` cannot reach their level unless enough providers are at theirs. */
export interface Need {
  /** Each is a resource or a replica, as the instances that must all be there for it to count. */
  readonly providers: readonly (readonly Instance[])[];
  readonly providerLevel: Level;
  /** Set if the providers are the replicas of one clone. */
  readonly clone: Clone | undefined;
  /** The provider is a group, which stops and starts as a whole even if its members migrate. */
  readonly isGroup: boolean;
  /** Set if any so many providers will do. It then matters to nobody which of them come and go. */
  readonly minimum: number | undefined;
  readonly thens: readonly Instance[];
  readonly thenLevel: Level;
  /** They cannot stay at their level without it either. */
  readonly lasting: boolean;
  readonly origin: Origin;
}

export interface Relations {
  readonly unitOf: (id: string) => Unit;
  readonly sequences: readonly Sequence[];
  readonly needs: readonly Need[];
}

export function relate(cluster: Cluster): Relations {
  const units = new Map<string, Unit>();
  const unitOf = (id: string): Unit => {
    let unit = units.get(id);
    if (!unit) units.set(id, (unit = newUnit(id, cluster.instancesOf(id))));
    return unit;
  };
  const sequences = cluster.groups.flatMap(withinGroup);
  for (const { first, then, strength, symmetrical, requireAll, source } of orderingsOf(cluster.configuration)) {
    sequences.push({
      firsts: first.resources.map(unitOf),
      firstAction: first.action,
      thens: then.resources.map(unitOf),
      thenAction: then.action,
      strength,
      symmetrical,
      requireAll,
      origin: { kind: "order", id: source.id },
    });
  }
  const needs = [...sequences.flatMap(needsOf), ...promotionNeeds(cluster, unitOf)];
  return { unitOf, sequences, needs };
}

/** A replica is not promoted beside a resource that has its place there, but then cannot start. */
function promotionNeeds({ configuration }: Cluster, unitOf: Relations["unitOf"]): Need[] {
  return blueprintOf(configuration)
    .pairings.filter(({ score, dependent }) => score >= INFINITY && dependent.role === "Promoted")
    .map(({ dependent, primary, origin }) => ({
      providers: providersIn(unitOf(primary.resource.id)),
      providerLevel: primary.role === "Promoted" ? "Promoted" : "Started",
      clone: unitOf(primary.resource.id).clone,
      isGroup: false,
      minimum: 1,
      thens: unitOf(dependent.resource.id).instances,
      thenLevel: "Promoted",
      lasting: false,
      origin,
    }));
}

function newUnit(id: string, instances: readonly Instance[]): Unit {
  return { id, instances, clone: instances[0]?.replica?.clone };
}

/** Each member of an ordered group starts, and is promoted, after the one before it. */
function withinGroup({ id, settings, members }: Group): Sequence[] {
  if (!settings.ordered) return [];
  const origin: Origin = { kind: "group", id };
  const actions = isPromotable(members[0]) ? (["start", "promote"] as const) : (["start"] as const);
  const sequences: Sequence[] = [];
  let firsts: Unit[] | undefined;
  for (const member of members) {
    const thens = [{ id: member.id, instances: [member], clone: undefined }];
    for (const action of actions) {
      if (!firsts) continue;
      sequences.push({
        firsts,
        firstAction: action,
        thens,
        thenAction: action,
        strength: "Mandatory",
        symmetrical: true,
        requireAll: true,
        origin,
      });
    }
    firsts = thens;
  }
  return sequences;
}

export function isGroup({ id, instances }: Unit): boolean {
  return instances[0]?.group?.id === id;
}

export function isPromotable(instance: Instance | undefined): boolean {
  return instance?.replica?.clone.settings.promotable ?? false;
}

export function isNeed({ strength, firstAction, thenAction }: Sequence): boolean {
  return strength === "Mandatory" && isUpward(firstAction) && isUpward(thenAction);
}

function levelOf(action: OrderedAction): Level {
  return action === "start" || action === "stop" ? "Started" : "Promoted";
}

function needsOf(sequence: Sequence): Need[] {
  if (!isNeed(sequence)) return [];
  const { firstAction, thenAction, symmetrical, requireAll, origin } = sequence;
  // An order says nothing about an empty group, or about the promotion of what has no roles.
  const firsts = sequence.firsts.filter(
    ({ instances: [one] }) => one && (firstAction === "start" || isPromotable(one)),
  );
  const thens = instancesIn(sequence.thens);
  const need = (providers: Need["providers"], unit: Unit | undefined, minimum: number | undefined): Need => ({
    providers,
    providerLevel: levelOf(firstAction),
    clone: unit?.clone,
    isGroup: unit !== undefined && isGroup(unit),
    minimum,
    thens,
    thenLevel: levelOf(thenAction),
    lasting: symmetrical,
    origin,
  });
  if (!requireAll && firsts.length > 1) return [need(firsts.flatMap(providersIn), undefined, 1)];
  return firsts.map((unit) => {
    const minimum = unit.clone?.settings.cloneMin ?? 0;
    return need(providersIn(unit), unit, minimum > 0 ? minimum : unit.clone && !requireAll ? 1 : undefined);
  });
}

export function instancesIn(units: readonly Unit[]): readonly Instance[] {
  const [only] = units;
  return only && units.length === 1 ? only.instances : units.flatMap(({ instances }) => instances);
}

function providersIn({ instances, clone }: Unit): (readonly Instance[])[] {
  return clone ? [...groupBy(instances, ({ replica }) => replica).values()] : [instances];
}

/** The needs that each instance provides for, or has. */
export function needsBy(needs: readonly Need[], side: "provider" | "then"): Map<Instance, Need[]> {
  const index = new Map<Instance, Need[]>();
  for (const need of needs) {
    for (const instances of side === "then" ? [need.thens] : need.providers) {
      for (const instance of instances) {
        const listed = index.get(instance);
        if (listed) listed.push(need);
        else index.set(instance, [need]);
      }
    }
  }
  return index;
}
