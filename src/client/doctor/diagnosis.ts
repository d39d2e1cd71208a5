// Every check, in one list. Their names are part of the interface.
import { missingAgents, missingAlertAgents } from "./checks/agents.ts";
import { noFencing, unarmedWatchdogs, unfenceableNodes } from "./checks/fencing.ts";
import { failCounts, forgottenMoves, leftAlone, staleLocks } from "./checks/leftovers.ts";
import {
  absentNodes,
  costlyLosses,
  endingCertificates,
  mixedReleases,
  silentCluster,
  storeCopies,
  voters,
} from "./checks/members.ts";
import { shortTimeouts, unmonitored } from "./checks/operations.ts";
import { strandedResources } from "./checks/stranded.ts";
import type { Concern, Facts, FactsWith, Gap, LiveFacts, Verdicts } from "./facts.ts";

interface Check {
  readonly name: string;
  /** Without this it is not run. */
  readonly needs?: keyof LiveFacts;
  readonly run: (facts: Facts) => Verdicts;
}

export const CHECKS: readonly Check[] = [
  { name: "cluster-down", run: silentCluster },
  { name: "no-fencing", run: noFencing },
  { name: "unfenceable-node", run: unfenceableNodes },
  live("unarmed-watchdog", "overview", unarmedWatchdogs),
  live("node-down", "overview", absentNodes),
  { name: "voters", run: voters },
  live("store-copies", "store", storeCopies),
  live("missing-agent", "checkups", missingAgents),
  live("missing-alert-agent", "checkups", missingAlertAgents),
  live("short-timeout", "checkups", shortTimeouts),
  { name: "no-monitor", run: unmonitored },
  { name: "forgotten-move", run: forgottenMoves },
  { name: "left-alone", run: leftAlone },
  live("fail-count", "overview", failCounts),
  live("stale-lock", "suspects", staleLocks),
  live("stranded", "losses", strandedResources),
  live("node-loss", "losses", costlyLosses),
  live("mixed-releases", "overview", mixedReleases),
  live("certificate", "checkups", endingCertificates),
];

const SEVERITIES: readonly Concern["severity"][] = ["error", "warning", "note"];

export interface Examination {
  readonly facts: Facts;
  /** Why each of the live facts that are absent could not be had. */
  readonly lacking: Readonly<Partial<Record<keyof LiveFacts, string>>>;
  /** Why each node that has no checkup has none. */
  readonly unanswered: ReadonlyMap<string, string>;
}

export interface Finding extends Concern {
  readonly check: string;
}

export interface Unchecked extends Gap {
  readonly checks: readonly string[];
}

export interface Diagnosis {
  /** There is no error and no warning. */
  readonly healthy: boolean;
  /** The gravest first. */
  readonly findings: readonly Finding[];
  readonly unchecked: readonly Unchecked[];
}

export function diagnose(examination: Examination): Diagnosis {
  const findings: Finding[] = [];
  const unchecked = gapsIn(examination);
  for (const { name, needs, run } of CHECKS) {
    if (needs && examination.facts[needs] === undefined) continue;
    for (const verdict of run(examination.facts)) {
      if ("severity" in verdict) findings.push({ check: name, ...verdict });
      else unchecked.push({ checks: [name], ...verdict });
    }
  }
  findings.sort((left, right) => SEVERITIES.indexOf(left.severity) - SEVERITIES.indexOf(right.severity));
  return { healthy: findings.every(({ severity }) => severity === "note"), findings, unchecked };
}

function gapsIn({ facts, lacking, unanswered }: Examination): Unchecked[] {
  const skipped = CHECKS.flatMap(({ name, needs }) =>
    needs && facts[needs] === undefined ? { name, why: lacking[needs] ?? "the cluster did not say" } : [],
  );
  const onNodes = CHECKS.filter(({ needs }) => needs === "checkups").map(({ name }) => name);
  return [
    ...[...new Set(skipped.map(({ why }) => why))].map((why) => {
      const checks = skipped.filter((check) => check.why === why).map(({ name }) => name);
      return { checks, what: checks.join(", "), why };
    }),
    ...[...unanswered].map(([node, why]) => ({ checks: onNodes, what: `the agents and certificates of ${node}`, why })),
  ];
}

function live<Key extends keyof LiveFacts>(name: string, needs: Key, run: (facts: FactsWith<Key>) => Verdicts): Check {
  return { name, needs, run: (facts) => run(facts as FactsWith<Key>) };
}
