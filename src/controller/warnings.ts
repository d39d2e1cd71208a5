// What an operator should know even while all resources are where they belong.
import type { Configuration } from "../cib/configuration.ts";
import { isCovered } from "../cib/fencing.ts";
import { clusterSettings } from "../cib/settings.ts";
import { describeJump } from "../cluster/history.ts";
import { isSameTerms, wantedTerms } from "../cluster/watchdog-terms.ts";
import type { MemberView } from "./roster.ts";
import type { Situation } from "./situation.ts";

type Warning = string | false;

export function warningsOf({ configuration, members }: Situation): string[] {
  return [
    clusterSettings(configuration).maintenance && "maintenance-mode is on: nothing is started, stopped or monitored.",
    aboutFencing(members, configuration),
    members.length === 2 &&
      'With two members, the loss of either ends quorum, so nothing fails over. Add a third machine, or a witness: "systole cluster join --witness".',
    aboutReleases(members),
    ...members.flatMap((member) => [
      aboutAbsence(member),
      aboutDisk(member),
      aboutClock(member),
      aboutWatchdog(member, configuration),
    ]),
  ].filter((warning) => warning !== false);
}

function aboutFencing(members: readonly MemberView[], configuration: Configuration): Warning {
  if (members.length === 1) return false;
  if (!clusterSettings(configuration).fencingEnabled) {
    return "Fencing is off (stonith-enabled=false), so one owner (G1) is not guaranteed: a silent node's resources may end up running twice.";
  }
  const bare = members.filter(
    ({ name, witness }) => !witness && !isCovered(configuration, name) && !wantedTerms(configuration, name),
  );
  const names = bare.map(({ name }) => name).join(", ");
  return (
    bare.length > 0 && `No fence device covers ${names}: if such a node is lost, its resources wait for the operator.`
  );
}

function aboutReleases(members: readonly MemberView[]): Warning {
  const releases = new Set(members.flatMap(({ heard, report }) => (heard ? (report?.vitals.release ?? []) : [])));
  return (
    releases.size > 1 &&
    `The nodes run different releases of systole (${[...releases].join(", ")}). Finish the upgrade.`
  );
}

function aboutAbsence({ name, standing, why }: MemberView): Warning {
  return standing.state === "away" && `${name} is away: ${why}. It is fenced if the cluster has to stop or move that.`;
}

function aboutDisk({ name, heard, report }: MemberView): Warning {
  return (
    heard && report?.cannotSave === true && `${name} cannot save its ledger, so it casts no votes. Is its disk full?`
  );
}

function aboutClock({ name, heard, report }: MemberView): Warning {
  const byMs = report?.vitals.clockJumpMs;
  if (!heard || byMs === undefined) return false;
  return `The clock of ${name} has jumped ${describeJump(byMs)}. Failover does not depend on it, but date rules, schedules and certificates do.`;
}

function aboutWatchdog({ name, heard, report, standing }: MemberView, configuration: Configuration): Warning {
  if (!heard || !report) return false;
  const { watchdog, watchdogError } = report.vitals;
  if (watchdogError !== undefined) {
    const outcome = standing.state === "up" ? "it cannot fence itself" : "it is not admitted";
    return `${name} cannot arm its watchdog, so ${outcome}: ${watchdogError}`;
  }
  return (
    watchdog !== undefined &&
    !isSameTerms(watchdog, wantedTerms(configuration, name)) &&
    `${name} keeps its earlier watchdog settings until "systole cluster restart" is run there.`
  );
}
