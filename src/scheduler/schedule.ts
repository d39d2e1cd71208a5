// The scheduler: from what is asked and what is known, to what to do and why. `docs/scheduling.md` has the rules.
import type { Configuration } from "../cib/configuration.ts";
import { resourcesOf } from "../cib/resources.ts";
import { configurationAt } from "../cib/rules.ts";
import type { ClusterStatus } from "../cib/status.ts";
import { createActions } from "./actions.ts";
import { delayStartsUntilPrimariesKnown, delayStopsUntilJustified } from "./caution.ts";
import { forgiveFailures, respondToFailures } from "./failures.ts";
import {
  findCopies,
  holdUnmanaged,
  pinPrerequisites,
  recallHomes,
  respondToMultipleActive,
  vetoUnwanted,
} from "./limits.ts";
import { limitDiscovery } from "./locations.ts";
import { condemnNodes } from "./nodes.ts";
import { observe } from "./observe.ts";
import { orderDependencies, orderFormerDependencies, orderRivals, orderSequences } from "./ordering.ts";
import { place } from "./placement.ts";
import type { Plan } from "./plan.ts";
import { scoreNodes } from "./preferences.ts";
import { resolve } from "./resolve.ts";
import { type Cluster, type Instance, recheckBy } from "./state.ts";
import { applyTickets } from "./tickets.ts";
import { decideTransitions } from "./transitions.ts";

export interface Schedule extends Plan {
  /** As rules saw them, with built-in attributes. */
  readonly nodes: Cluster["nodes"];
  /** What was decided for each instance, and why. */
  readonly instances: ReadonlyMap<string, Readonly<Instance>>;
  /** The instances that each configured id stands for. */
  readonly members: ReadonlyMap<string, readonly string[]>;
  /** The node of each instance that is being restarted or moved, as it was before the stop. */
  readonly restarts: ReadonlyMap<string, string>;
  /** What is to stay stopped under `multiple-active=stop_only`. Once it has stopped, the status no longer shows why. */
  readonly toKeepStopped: readonly string[];
}

/**
 * Between the stop and the start of a restart, the status no longer shows where an instance ran. Given the `previous`
 * schedule, it sticks to that node all the same. That is a preference only: no safety rule rests on it.
 */
export function schedule(
  configured: Configuration,
  status: ClusterStatus,
  now: number,
  previous?: Pick<Schedule, "restarts">,
): Schedule {
  // What is the case?
  const { configuration, changesAt } = configurationAt(configured, now);
  const cluster = observe(configuration, status, now);
  recheckBy(cluster, changesAt);
  condemnNodes(cluster);
  holdUnmanaged(cluster);
  forgiveFailures(cluster);
  respondToFailures(cluster);
  applyTickets(cluster);
  findCopies(cluster);
  recallHomes(cluster, previous?.restarts ?? new Map());
  respondToMultipleActive(cluster);

  // What should run where?
  vetoUnwanted(cluster);
  pinPrerequisites(cluster);
  limitDiscovery(cluster);
  scoreNodes(cluster);
  place(cluster);
  decideTransitions(cluster);

  // How to get there?
  const work = createActions(cluster);
  orderDependencies(cluster, work);
  orderFormerDependencies(cluster, work);
  orderSequences(cluster, work);
  orderRivals(cluster, work);
  delayStartsUntilPrimariesKnown(cluster, work);
  delayStopsUntilJustified(cluster, work);

  return {
    actions: resolve(work.graph),
    recheckAt: cluster.recheckAt,
    nodes: cluster.nodes,
    instances: new Map(cluster.instances.map((instance) => [instance.id, instance])),
    members: membersOf(cluster),
    restarts: restartsOf(cluster),
    toKeepStopped: cluster.instances
      .filter(({ veto, hold }) => veto?.kind === "stopped-for-running-twice" && !hold)
      .flatMap(({ resource }) => resource?.primitive.id ?? []),
  };
}

function membersOf({ configuration, instancesOf }: Cluster): Map<string, string[]> {
  return new Map(
    resourcesOf(configuration).map(({ resource: { id } }) => [id, instancesOf(id).map((each) => each.id)]),
  );
}

function restartsOf({ instances }: Cluster): Map<string, string> {
  const restarts = new Map<string, string>();
  for (const { id, starts, home } of instances) if (starts && home) restarts.set(id, home.name);
  return restarts;
}
