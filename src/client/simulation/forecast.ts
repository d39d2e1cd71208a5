// Plans, carries the plan out on paper, and plans again until nothing is left: the steps, and where everything ends up.
import type { Configuration } from "../../cib/configuration.ts";
import { inventoryOf, withInventory } from "../../cib/inventory/lookup.ts";
import { keyOf } from "../../cib/inventory/names.ts";
import { uidFrom } from "../../cib/inventory/uids.ts";
import { primitiveIdOf, primitivesOf } from "../../cib/resources.ts";
import { configurationAt } from "../../cib/moment.ts";
import { isActive, type ClusterStatus } from "../../cib/status.ts";
import { upkeep } from "../../controller/inventory/upkeep.ts";
import { shortReason } from "../../scheduler/explain.ts";
import type { Action } from "../../scheduler/plan.ts";
import type { Schedule } from "../../scheduler/schedule.ts";
import type { Binding } from "../../scheduler/volumes/seating.ts";
import { carryOut } from "./effects.ts";
import { failNode, reconfigure } from "./events.ts";
import { type Impasse, impasseOf } from "./impasse.ts";
import { type Lingering, lingeringIn } from "./lingering.ts";
import { type Step, stepsOf } from "./steps.ts";
import { planOf, type Scene } from "./scene.ts";

const MAX_ROUNDS = 12;
/** A set replaces its pods in turn: each is marked, stopped, made anew, seated and started. */
const ROUNDS_PER_POD = 6;
const MAX_ROUNDS_FOR_PODS = 192;

export interface Copy {
  readonly node: string;
  readonly role: string;
}

export interface Destination {
  readonly id: string;
  readonly before: readonly Copy[];
  readonly instances: readonly Copy[];
  /** Why it is down or stuck in the end. */
  readonly reason?: string;
}

export interface Forecast {
  readonly actions: readonly Step[];
  /** The plans that follow once `actions` are done, in turn. */
  readonly later: readonly (readonly Step[])[];
  /** False if there was still something to do after the last of them. */
  readonly settles: boolean;
  readonly quorum: boolean;
  /** The nodes that nothing can fence, if any are to be fenced. The steps that wait for that do not happen. */
  readonly unfenceable?: readonly string[];
  /** The claims that are bound on the way, if any are. */
  readonly bindings?: readonly Binding[];
  /** The deletions that are not carried out in the end, if any are not. */
  readonly lingering?: readonly Lingering[];
  readonly resources: readonly Destination[];
}

export interface Loss {
  readonly node: string;
  readonly quorum: boolean;
  /** Nothing can fence it, so what waits for that stays down. */
  readonly unfenceable?: true;
  /** What is left with no instance, with none promoted, or with none that is known to run. */
  readonly down: readonly { readonly id: string; readonly role: "Started" | "Promoted"; readonly reason?: string }[];
  /** What runs on a node where it did not before. */
  readonly moved: readonly string[];
}

interface Rest {
  readonly scene: Scene;
  /** The last plan, which has nothing feasible to do unless the rounds ran out. */
  readonly plan: Schedule;
  readonly impasse: Impasse;
}

/** `onPlan` sees each plan that has anything to do. */
export function settle(first: Scene, onPlan?: (plan: Schedule, scene: Scene) => void): Rest {
  let scene = { ...first, configuration: withClaimUids(first.configuration) };
  let plan = planOf(scene);
  const { pods, sets, claims } = inventoryOf(scene.configuration);
  const count = sets.reduce((sum, { replicas }) => sum + replicas, pods.length + Math.min(claims.length, 1));
  const rounds = MAX_ROUNDS + Math.min(MAX_ROUNDS_FOR_PODS, ROUNDS_PER_POD * count);
  for (let round = 0; round < rounds; round++) {
    const { configuration, status, now } = scene;
    const kept = upkeep({ configuration, version: round }, { configuration: inEffect(scene), status, plan }, now);
    const { feasible } = impasseOf(scene, inEffect(scene), plan.actions);
    // The first plan is told even if none of it can happen.
    if (!hasWork(round === 0 ? plan.actions : feasible) && !kept) break;
    onPlan?.(plan, scene);
    scene = { ...scene, status: carryOut(inEffect(scene), status, feasible, now) };
    if (kept) scene = reconfigure(scene, kept);
    plan = planOf(scene, plan);
  }
  return { scene, plan, impasse: impasseOf(scene, inEffect(scene), plan.actions) };
}

/** A claim that comes from a file has none yet, and a binding goes by it. */
function withClaimUids(configuration: Configuration): Configuration {
  const inventory = inventoryOf(configuration);
  if (inventory.claims.every(({ uid }) => uid !== undefined)) return configuration;
  const claims = inventory.claims.map((claim) => ({ ...claim, uid: claim.uid ?? uidFrom(keyOf(claim)) }));
  return withInventory(configuration, { ...inventory, claims });
}

function hasWork(actions: readonly Action[]): boolean {
  return actions.some(({ action }) => action !== "point");
}

function inEffect({ configuration, now }: Scene): Configuration {
  return configurationAt(configuration, now).configuration;
}

/** `sequel` is what happens to the scene once it has come to rest, as the start does in a restart. */
export function forecast(scene: Scene, sequel?: (scene: Scene) => Scene): Forecast {
  const rounds: Step[][] = [];
  const bindings: Binding[] = [];
  const record = (plan: Schedule, at: Scene): void => {
    if (hasWork(plan.actions)) rounds.push(stepsOf(plan, inEffect(at)));
    bindings.push(...plan.seating.bindings);
  };
  const first = settle(scene, record);
  const rest = sequel ? settle(sequel(first.scene), record) : first;
  const [actions = [], ...later] = rounds;
  const { feasible, unfenceable } = rest.impasse;
  const resources = destinationsOf(scene.status, rest);
  const running = new Set(resources.flatMap(({ id, instances }) => (instances.length > 0 ? id : [])));
  const lingering = lingeringIn(rest.scene.configuration, (id) => running.has(id));
  return {
    actions,
    later,
    settles: !hasWork(feasible),
    quorum: rest.scene.status.quorum,
    ...(unfenceable.length > 0 && { unfenceable }),
    ...(bindings.length > 0 && { bindings }),
    ...(lingering.length > 0 && { lingering }),
    resources,
  };
}

/** What the loss of each node would cost, once the cluster has done what it is about to do. */
export function lossesOf(scene: Scene): Loss[] {
  const rested = settle(scene).scene;
  const online = rested.status.nodes.filter(({ state }) => state === "online");
  return online.map(({ name }) => {
    const rest = settle(failNode(rested, name));
    const destinations = destinationsOf(rested.status, rest);
    const isPromoted = ({ role }: Copy): boolean => role === "Promoted";
    const down = destinations.flatMap(({ id, before, instances, reason }): Loss["down"] => {
      const left = instances.filter(({ node }) => node !== name);
      if (before.length > 0 && left.length === 0) return [{ id, role: "Started", reason }];
      return before.some(isPromoted) && !left.some(isPromoted) ? [{ id, role: "Promoted", reason }] : [];
    });
    const moved = destinations.filter(({ before, instances }) =>
      instances.some(({ node, role }) => !before.some((copy) => copy.node === node && copy.role === role)),
    );
    return {
      node: name,
      quorum: rest.scene.status.quorum,
      ...(rest.impasse.unfenceable.includes(name) && { unfenceable: true }),
      down,
      moved: moved.map(({ id }) => id),
    };
  });
}

function destinationsOf(from: ClusterStatus, { scene, plan, impasse }: Rest): Destination[] {
  const [before, after] = [copiesIn(from), copiesIn(scene.status)];
  const configured = primitivesOf(inEffect(scene)).map(({ primitive }) => primitive.id);
  return [...new Set([...configured, ...before.keys(), ...after.keys()])].map((id) => ({
    id,
    before: before.get(id) ?? [],
    instances: after.get(id) ?? [],
    reason: reasonToWait(impasse, id) ?? shortReason(plan, id),
  }));
}

function reasonToWait({ waiting }: Impasse, id: string): string | undefined {
  const node = waiting.get(id);
  return node && `waits for the fence of ${node}, which nothing can fence`;
}

function copiesIn({ nodes }: ClusterStatus): Map<string, Copy[]> {
  const copies = new Map<string, Copy[]>();
  for (const { name, instances } of nodes) {
    for (const record of instances) {
      if (!isActive(record)) continue;
      const id = primitiveIdOf(record.resource);
      if (!copies.has(id)) copies.set(id, []);
      copies.get(id)?.push({ node: name, role: record.role });
    }
  }
  return copies;
}
