import type { Configuration } from "../cib/configuration.ts";
import type { ClusterStatus } from "../cib/status.ts";
import type { Ledger } from "../cluster/ledger.ts";
import type { Instant } from "../cluster/time.ts";
import { schedule, type Schedule } from "../scheduler/schedule.ts";
import { obstacleToFencing } from "./fencer.ts";
import { instancesOf, type MemberView } from "./roster.ts";

/** What the controller knows at one moment, and the plan that follows from it. */
export interface Situation {
  readonly time: Instant;
  /** Committed. */
  readonly ledger: Ledger;
  readonly configuration: Configuration;
  readonly members: readonly MemberView[];
  readonly status: ClusterStatus;
  readonly plan: Schedule;
}

export function assess(ledger: Ledger, members: readonly MemberView[], time: Instant, last?: Situation): Situation {
  const { configuration } = ledger.edition;
  const status: ClusterStatus = {
    // A controller that hears no majority withholds every order, so it can plan for when it does.
    quorum: true,
    nodes: members.map((member) => ({
      name: member.name,
      state: member.state,
      leaving: member.reported && member.report?.intent === "leaving",
      fenceable: obstacleToFencing(ledger, member.name) === undefined,
      attributes: {},
      instances: instancesOf(member, members, configuration),
    })),
    formerDependencies: ledger.removed.dependencies,
  };
  return { time, ledger, configuration, members, status, plan: schedule(configuration, status, time.wall, last?.plan) };
}
