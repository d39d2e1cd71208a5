// The scheduler: from what is asked and what is known, to what to do and why. `docs/scheduling.md` has the rules.
import type { Configuration } from "../cib/configuration.ts";
import { resourcesOf } from "../cib/resources.ts";
import { configurationAt } from "../cib/moment.ts";
import type { ClusterStatus } from "../cib/status.ts";
import { createActions } from "./actions.ts";
import { delayStartsUntilPrimariesKnown, delayStopsUntilDependentsKnown, delayStopsUntilJustified } from "./caution.ts";
import { spreadConsequences } from "./consequences.ts";
import { type Incumbents, incumbentsOf, recallIncumbents } from "./cordons.ts";
import { forgiveFailures, respondToFailures } from "./failures.ts";
import { createNodeActions, createShutdowns, orderRequirements } from "./fences.ts";
import { Graph, type Vertex } from "./graph.ts";
import { createInquiries } from "./inquiries.ts";
import { findCopies, holdUnmanaged, recallHomes, respondToMultipleActive, vetoUnwanted } from "./limits.ts";
import { limitDiscovery } from "./locations.ts";
import { giveUpLoopedMigrations } from "./migration.ts";
import { condemnNodes } from "./nodes.ts";
import { observe } from "./observe.ts";
import { orderFormerDependencies, orderSequences } from "./ordering.ts";
import { orderCollectives } from "./phases.ts";
import { blockBehindPins, pinPrerequisites } from "./pins.ts";
import { place } from "./placement.ts";
import type { Plan } from "./plan.ts";
import { scoreNodes } from "./preferences.ts";
import { type Relations, relate } from "./relations.ts";
import { resolve, sortWithoutLoops } from "./resolve.ts";
import { orderByCapacity, orderRivals } from "./room.ts";
import { type Cluster, type Instance, recheckBy } from "./state.ts";
import { applyTickets } from "./tickets.ts";
import { newWork } from "./tracks.ts";
import { decideTransitions } from "./transitions.ts";
import type { Turns } from "./turns.ts";
import { type Binder, binderFor, type Guide } from "./volumes/binder.ts";
import { orderHandovers } from "./volumes/handover.ts";
import { releaseIfUnused } from "./volumes/rigs.ts";
import { findGuide, isBetter } from "./volumes/search.ts";
import { NO_SEATING, type Seating } from "./volumes/seating.ts";
import type { Tenancy } from "./volumes/tenants.ts";

export interface Schedule extends Plan {
  /** As rules saw them, with built-in attributes. */
  readonly nodes: Cluster["nodes"];
  /** The pass that decided, which `explain` reads. */
  readonly cluster: Readonly<Cluster>;
  /** What was decided for each instance, and why. */
  readonly instances: ReadonlyMap<string, Readonly<Instance>>;
  /** The instances that each configured id stands for. */
  readonly members: ReadonlyMap<string, readonly string[]>;
  /** The node of each instance that is being restarted or moved, as it was before the stop. */
  readonly restarts: ReadonlyMap<string, string>;
  readonly incumbents: Incumbents;
  readonly turns: Turns;
  /** The bindings and the seats of pods that are to be committed now. */
  readonly seating: Seating;
  /** What became of each claim and consumer, if there are any. */
  readonly tenancy: Tenancy | undefined;
  /** What is to stay stopped under `multiple-active=stop_only`. Once it has stopped, the status no longer shows why. */
  readonly toKeepStopped: readonly string[];
}

type Precedent = Pick<Schedule, "actions" | "restarts" | "incumbents" | "turns">;

/**
 * Between the stop and the start of a restart, the status no longer shows where an instance ran. Given the `previous`
 * schedule, it sticks to that node all the same. That is a preference only: no safety rule rests on it.
 */
export function schedule(
  configured: Configuration,
  status: ClusterStatus,
  now: number,
  previous?: Precedent,
): Schedule {
  const { cluster, relations, turns, binder } = bestOf((guide) => arrange(configured, status, now, previous, guide));

  // What becomes of each instance?
  decideTransitions(cluster);
  settleFates(cluster, relations, binder);

  // How to get there?
  let steps = orderedSteps(cluster, relations, binder);
  while (giveUpLoopedMigrations(steps)) {
    settleFates(cluster, relations, binder);
    steps = orderedSteps(cluster, relations, binder);
  }

  return {
    actions: resolve(steps),
    recheckAt: cluster.recheckAt,
    nodes: cluster.nodes,
    cluster,
    instances: new Map(cluster.instances.map((instance) => [instance.id, instance])),
    members: membersOf(cluster),
    restarts: restartsOf(cluster, previous),
    incumbents: incumbentsOf(cluster),
    turns,
    seating: binder?.seating() ?? NO_SEATING,
    tenancy: binder?.tenancy,
    toKeepStopped: cluster.instances
      .filter(({ veto, hold }) => veto?.kind === "stopped-for-running-twice" && !hold)
      .flatMap(({ resource }) => resource?.primitive.id ?? []),
  };
}

interface Arrangement {
  readonly cluster: Cluster;
  readonly relations: Relations;
  readonly turns: Turns;
  readonly binder: Binder | undefined;
}

function arrange(
  configured: Configuration,
  status: ClusterStatus,
  now: number,
  previous: Precedent | undefined,
  guide: Guide | undefined,
): Arrangement {
  // What is the case?
  const { configuration, changesAt } = configurationAt(configured, now);
  const cluster = observe(configuration, status, now);
  const relations = relate(cluster);
  recheckBy(cluster, changesAt);
  condemnNodes(cluster, status);
  holdUnmanaged(cluster);
  forgiveFailures(cluster);
  respondToFailures(cluster);
  applyTickets(cluster);
  findCopies(cluster);
  recallHomes(cluster, previous?.restarts ?? new Map());
  recallIncumbents(cluster, previous?.incumbents);
  respondToMultipleActive(cluster);

  // What should run where?
  vetoUnwanted(cluster);
  pinPrerequisites(cluster, relations);
  limitDiscovery(cluster);
  scoreNodes(cluster);
  const binder = binderFor(cluster, guide);
  return { cluster, relations, binder, turns: place(cluster, previous, binder) };
}

/** If a consumer is left without a node, and a search finds room for it, everything is placed once more. */
function bestOf(arrangeBy: (guide?: Guide) => Arrangement): Arrangement {
  const first = arrangeBy();
  const guide = first.binder && findGuide(first.binder);
  if (!guide) return first;
  const second = arrangeBy(guide);
  return isBetter(first.binder, ({ id }) => second.cluster.instancesOf(id).some(({ choice }) => choice))
    ? second
    : first;
}

function settleFates(cluster: Cluster, relations: Relations, binder: Binder | undefined): void {
  spreadConsequences(cluster, relations);
  binder?.rigs.forEach(releaseIfUnused);
}

function orderedSteps(cluster: Cluster, relations: Relations, binder: Binder | undefined): Vertex[] {
  const work = newWork(new Graph(), cluster.instances);
  const nodeActions = createNodeActions(cluster, work);
  createActions(work);
  createInquiries(cluster, work, nodeActions);
  createShutdowns(cluster, work, nodeActions);

  orderRequirements(cluster, work, nodeActions);
  orderCollectives(cluster, work, relations);
  orderSequences(work, relations);
  orderFormerDependencies(work);
  orderRivals(cluster, work, relations);
  orderByCapacity(cluster, work);
  blockBehindPins(work, relations);
  if (binder) orderHandovers(binder, work);

  delayStartsUntilPrimariesKnown(work);
  delayStopsUntilDependentsKnown(work, relations);
  delayStopsUntilJustified(cluster, work);
  return sortWithoutLoops(work.graph);
}

function membersOf({ configuration, instancesOf }: Cluster): Map<string, string[]> {
  return new Map(
    resourcesOf(configuration).map(({ resource: { id } }) => [id, instancesOf(id).map((each) => each.id)]),
  );
}

function restartsOf({ instances }: Cluster, previous: Precedent | undefined): Map<string, string> {
  const restarts = new Map<string, string>();
  for (const { id, starts, home } of instances) if (starts && home) restarts.set(id, home.name);
  const isUnderWay = restarts.size > 0;
  // What is down for the length of another's restart may be the reason for it, and must not lose its say by stopping.
  for (const { id, downCause, home, scores } of instances) {
    if (!home || (downCause?.kind !== "needs" && downCause?.kind !== "nowhere")) continue;
    // A restart that ends in a promotion pauses until the agent has set its score.
    const awaitsPromotion = (): boolean =>
      scores.contributions.some(({ source }) => source.kind === "with" && source.role === "Promoted");
    if (isUnderWay || (previous?.restarts.has(id) && awaitsPromotion())) restarts.set(id, home.name);
  }
  // What has left a cordoned node would be new there.
  for (const { id, choice, home, resource } of instances) {
    if (home?.cordon && (choice ? choice !== home : home.evicted.has(resource?.primitive.id ?? "")))
      restarts.delete(id);
  }
  return restarts;
}
