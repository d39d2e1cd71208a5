// The scheduler: from what is asked and what is known, to what to do and why. `docs/scheduling.md` has the rules.
import type { Configuration } from "../cib/configuration.ts";
import type { ClusterStatus } from "../cib/status.ts";
import { createActions } from "./actions.ts";
import { blueprintOf } from "./blueprint.ts";
import { delayStartsUntilPrimariesKnown, delayStopsUntilJustified } from "./caution.ts";
import { forgiveFailures, respondToFailures } from "./failures.ts";
import { findCopies, holdUnmanaged, pinPrerequisites, respondToMultipleActive, vetoUnwanted } from "./limits.ts";
import { observe } from "./observe.ts";
import { orderDependencies, orderFormerDependencies, orderRivals, orderSequences } from "./ordering.ts";
import { place } from "./placement.ts";
import type { Plan } from "./plan.ts";
import { scoreNodes } from "./preferences.ts";
import { resolve } from "./resolve.ts";
import type { Cluster, Instance } from "./state.ts";
import { decideTransitions } from "./transitions.ts";

export interface Schedule extends Plan {
  /** What was decided for each instance, and why. */
  readonly instances: ReadonlyMap<string, Readonly<Instance>>;
  /** The primitives that each configured id stands for. */
  readonly members: ReadonlyMap<string, readonly string[]>;
  /** The node of each instance that is being restarted in place. */
  readonly restarts: ReadonlyMap<string, string>;
  /** What is to stay stopped under `multiple-active=stop_only`. Once it has stopped, the status no longer shows why. */
  readonly toKeepStopped: readonly string[];
}

/**
 * Between the stop and the start of a restart, the status no longer shows where an instance ran. Given the `previous`
 * schedule, it sticks to that node all the same. That is a preference only: no safety rule rests on it.
 */
export function schedule(
  configuration: Configuration,
  status: ClusterStatus,
  now: number,
  previous?: Pick<Schedule, "restarts">,
): Schedule {
  // What is the case?
  const cluster = observe(configuration, status, now);
  holdUnmanaged(cluster);
  forgiveFailures(cluster);
  respondToFailures(cluster);
  findCopies(cluster, previous?.restarts ?? new Map());
  respondToMultipleActive(cluster);

  // What should run where?
  vetoUnwanted(cluster);
  pinPrerequisites(cluster);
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
    instances: new Map(cluster.instances.map((instance) => [instance.id, instance])),
    members: blueprintOf(configuration).members,
    restarts: restartsOf(cluster),
    toKeepStopped: cluster.instances
      .filter(({ veto, hold }) => veto?.kind === "stopped-for-running-twice" && !hold)
      .map(({ id }) => id),
  };
}

function restartsOf({ instances }: Cluster): Map<string, string> {
  const restarts = new Map<string, string>();
  for (const { id, starts, node, home } of instances) if (starts && node && node === home) restarts.set(id, node.name);
  return restarts;
}
