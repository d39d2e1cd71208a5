// How far each resource has got in leaving a node. The plan shows it, so any controller can tell.
import { readVolumePartId } from "../../cib/inventory/names.ts";
import type { Departure, Drain, DrainStep } from "../../cluster/drains.ts";
import { splitLane } from "../../cluster/overview.ts";
import { shortReason } from "../../scheduler/explain.ts";
import type { Instance } from "../../scheduler/state.ts";
import { isHealthy } from "./budgets.ts";
import { evictedBy, type Forecast, type Terms } from "./forecast.ts";
import {
  culpritOf,
  isBoundAway,
  isFenceDevice,
  isOn,
  isPromoted,
  peersOf,
  primitiveOf,
  residentsOf,
  type Scene,
  successorOf,
} from "./scene.ts";
import { baggageOf } from "./volumes.ts";

export interface Passage extends Departure {
  /** Nothing that is planned will get it any further. */
  readonly isStuck?: boolean;
  /** It has stopped, but its volumes are still in use, so their release has not begun. */
  readonly isEarly?: boolean;
}

interface Held {
  readonly volume: string;
  readonly holder: Instance;
  /** A service that has yet to stop using it. */
  readonly user: string | undefined;
}

type Progress = Omit<Passage, "resource" | "volumes">;
type Errand = Terms & Pick<Drain, "resources">;

const AT_REST: readonly DrainStep[] = ["queued", "staying", "moved", "stopped"];

export function isOnItsWay({ step }: Departure): boolean {
  return !AT_REST.includes(step);
}

export function isPending(departure: Departure): boolean {
  return departure.step === "queued" || isOnItsWay(departure);
}

/** In the order in which they leave. */
export function passagesOf(scene: Scene, drain: Errand, forecast: Forecast): Passage[] {
  const evicted = evictedBy(drain);
  const ids = new Set([
    ...evicted,
    ...forecast.parties.flatMap(({ resources }) => resources),
    ...drain.resources,
    ...residentsOf(scene.plan, drain.node).map(primitiveOf),
  ]);
  return [...ids].map((resource) => {
    const here = scene.plan.cluster.instancesOf(resource).filter((each) => isOn(each, drain.node));
    const isLeaving = evicted.has(resource) || here.every((each) => isBoundAway(each, drain.node));
    const [first] = here;
    // The stop of a storage resource is itself a release.
    const held = heldFor(scene, drain.node, resource, evicted).filter(
      ({ holder, user }) => !first || (holder === first && user === undefined),
    );
    const release = releaseOf(scene, resource, drain.node, held);
    const progress = !first
      ? (release ?? arrivalOf(scene, drain, resource, evicted.has(resource)))
      : isLeaving
        ? (release ?? exitOf(scene, drain.node, first))
        : waitOf(forecast, resource);
    return { resource, volumes: baggageOf(scene.stored, resource).map(({ volume }) => volume), ...progress };
  });
}

export function asDeparture({ resource, step, to, by, volumes, why }: Passage): Departure {
  return { resource, step, to, by, volumes, why };
}

/** What else is still on the node, or may be: a deleted resource, its volume, a chore, or what has yet to be probed. */
export function leftoversOf(
  { plan, stored, status }: Scene,
  { node, options }: Terms,
  told: readonly Departure[],
): string[] {
  const partsOf = (id: string): string[] => baggageOf(stored, id).flatMap(({ parts }) => parts);
  const accounted = new Set(
    told.flatMap(({ resource, step }) =>
      step === "moved" || step === "stopped" ? [] : [resource, ...partsOf(resource)],
    ),
  );
  const left = plan.cluster.instances
    .filter((each) => isOn(each, node) && !(each.hold && options.leaveUnmanaged && !readVolumePartId(each.id)))
    .map(primitiveOf);
  const unprobed = plan.actions.flatMap((each) =>
    each.action === "probe" && each.node === node ? (each.resource ?? []) : [],
  );
  // A live migration may have brought these, though no agent has run there.
  const records = status.nodes.find(({ name }) => name === node)?.instances ?? [];
  const awaited = records.flatMap(({ resource, awaits }) => (awaits === undefined ? [] : splitLane(resource).id));
  return [...new Set([...left, ...unprobed, ...awaited])].filter((id) => !accounted.has(id));
}

function waitOf({ staying, routes }: Forecast, resource: string): Progress {
  const why = staying.get(resource);
  return why === undefined ? { step: "queued", ...routes.get(resource) } : { step: "staying", why };
}

function exitOf({ plan }: Scene, node: string, instance: Instance): Progress {
  // A migration ends with a stop at its source, when it already runs at its target.
  const isMigrating = instance.migration !== undefined || hasMigrated(instance, node);
  const step = isMigrating ? "migrating" : isPromoted(instance) ? "handing-over" : "stopping";
  const to = step === "handing-over" ? successorOf(plan, instance) : instance.node?.name;
  const isFenced = plan.nodes.some(({ name, fence }) => name === node && fence);
  return {
    step,
    to: to === node ? undefined : to,
    why: isFenced
      ? `waits for the fence of ${node}`
      : instance.hold
        ? shortReason(plan, primitiveOf(instance))
        : undefined,
    isStuck: instance.hold?.kind === "blocked",
  };
}

function hasMigrated({ resource, sightings }: Instance, node: string): boolean {
  const isElsewhere = sightings.some((each) => each.active && !each.failed && each.node.name !== node);
  return isElsewhere && resource?.settings.allowMigrate === true;
}

/** The volumes of a resource that the node has yet to give up. */
function heldFor({ plan, stored }: Scene, node: string, resource: string, evicted: ReadonlySet<string>): Held[] {
  return baggageOf(stored, resource).flatMap(({ volume, parts, isShared, users }) => {
    const instances = parts.flatMap((id) => plan.instances.get(id) ?? []);
    // Another of its users may be staying, and a storage resource may still await its turn.
    const mayStay = isShared || users !== undefined;
    const holder = instances.findLast(
      (part) => isOn(part, node) && (!mayStay || evicted.has(part.id) || isBoundAway(part, node)),
    );
    const user = users?.findLast((id) => plan.cluster.instancesOf(id).some((each) => isOn(each, node)));
    return holder ? { volume, holder, user } : [];
  });
}

function releaseOf({ plan }: Scene, resource: string, node: string, all: readonly Held[]): Progress | undefined {
  const to = plan.cluster.instancesOf(resource)[0]?.node?.name;
  const held = all.filter(({ user }) => user === undefined);
  if (held.length === 0) {
    const [inUse] = all;
    return inUse && { step: "releasing", to, why: `${inUse.user ?? ""} to stop using ${inUse.volume}`, isEarly: true };
  }
  const clauses = held.map(({ volume, holder }) => {
    const trouble = holder.hold && shortReason(plan, holder.id);
    return `the release of the volume ${volume}, which ${node} still holds${trouble ? ` (${trouble})` : ""}`;
  });
  return {
    step: "releasing",
    to: to === node ? undefined : to,
    why: clauses.join(", and "),
    isStuck: held.some(({ holder }) => holder.hold?.kind === "blocked"),
  };
}

function arrivalOf({ plan }: Scene, { options }: Terms, resource: string, wasEvicted: boolean): Progress {
  const peers = peersOf(plan, resource);
  const placed = peers.filter((each) => !culpritOf(plan, each));
  const arriving = placed.find((each) => each.promotes || (each.replica ? isComingUp(each) : !isHealthy(each)));
  if (arriving) return { step: "starting", to: arriving.node?.name, why: shortReason(plan, resource) };
  const [first] = peers;
  if (!first) return { step: "stopped" };
  if (placed.length === peers.length) return { step: "moved", to: first.replica ? undefined : first.node?.name };
  if (placed.length > 0 || isFenceDevice(first)) return { step: "stopped" };
  const why = shortReason(plan, resource);
  const veto = culpritOf(plan, first)?.veto?.kind;
  const isUnwanted = veto === "target-role" || veto === "stop-all" || veto === "removed";
  // What was allowed to stay behind may have gone down with the node.
  const wasLeft = !wasEvicted && (first.hold ? options.leaveUnmanaged : options.leavePinned);
  return isUnwanted || wasLeft ? { step: "stopped", why } : { step: "starting", why, isStuck: true };
}

/** Which replica came from the node no longer shows, and the others' troubles are none of the drain's business. */
function isComingUp({ starts, migration, copies }: Instance): boolean {
  const pending = copies.flatMap(({ record }) => record.pending);
  return starts || migration !== undefined || pending.includes("start") || pending.includes("promote");
}
