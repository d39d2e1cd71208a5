import type { Configuration } from "../cib/configuration.ts";
import { configurationAt } from "../cib/moment.ts";
import { isSameStatus } from "../cib/same-status.ts";
import type { ClusterStatus, InstanceStatus, NodeStatus } from "../cib/status.ts";
import type { Ledger } from "../cluster/ledger.ts";
import type { Instant } from "../cluster/time.ts";
import { isUnfenced } from "../cluster/unfencing.ts";
import { schedule, type Schedule } from "../scheduler/schedule.ts";
import { obstacleToFencing } from "./fenceability.ts";
import { withMigrationsJoined } from "./migrations.ts";
import { instancesOf } from "./presumption.ts";
import { isOnItsWayOut, type MemberView } from "./roster.ts";

/** What the controller knows at one moment, and the plan that follows from it. */
export interface Situation {
  readonly time: Instant;
  /** Committed. */
  readonly ledger: Ledger;
  /** Lowered, and with its dates settled for this moment. An edit starts from the ledger's. */
  readonly configuration: Configuration;
  readonly members: readonly MemberView[];
  /** It leaves out the witnesses. */
  readonly status: ClusterStatus;
  readonly plan: Schedule;
}

export function assess(ledger: Ledger, members: readonly MemberView[], time: Instant, last?: Situation): Situation {
  const { configuration } = configurationAt(ledger.edition.configuration, time.wall);
  const status: ClusterStatus = {
    // A controller that hears no majority withholds every order, so it can plan for when it does.
    quorum: true,
    tickets: ledger.tickets,
    nodes: withMigrationsJoined(
      members
        .filter(({ witness }) => !witness)
        .map((member) => ({
          name: member.name,
          // To the scheduler, one that is away is still leaving. As soon as the plan needs anything of it, it is fenced.
          state: member.state === "away" ? "online" : member.state,
          leaving: member.state === "away" || isOnItsWayOut(member),
          fenceable: obstacleToFencing(member.name, ledger, members) === undefined,
          accountedFor: member.reported || undefined,
          leads: member.leads || undefined,
          unfenced: isUnfenced(member, configuration) || undefined,
          locks: member.locks,
          eviction: evictionFrom(member.name, ledger),
          machine: member.report?.vitals.machine,
          attributes: member.attributes,
          instances: instancesOf(member, members, ledger),
        })),
    ),
    formerDependencies: ledger.removed.dependencies,
  };
  const plan =
    last && stillHolds(last, configuration, status, time)
      ? last.plan
      : schedule(ledger.edition.configuration, status, time.wall, last?.plan);
  return { time, ledger, configuration, members, status, plan };
}

function evictionFrom(name: string, { drains }: Ledger): NodeStatus["eviction"] {
  const drain = drains?.find(({ node, outcome }) => node === name && !outcome);
  return drain && { resources: drain.evictions.flatMap(({ resources }) => resources), graceMs: drain.options.graceMs };
}

/** All that a node runs or may run, as the scheduler was told. */
export function instancesOn({ status }: Situation, node: string): readonly InstanceStatus[] {
  return status.nodes.find(({ name }) => name === node)?.instances ?? [];
}

/** Most news, such as a vote or a report that only confirms an order, changes nothing that the scheduler sees. */
function stillHolds(last: Situation, configuration: Configuration, status: ClusterStatus, { wall }: Instant): boolean {
  return (
    last.configuration === configuration &&
    wall >= last.time.wall &&
    wall < (last.plan.recheckAt ?? Infinity) &&
    isSameStatus(last.status, status)
  );
}
