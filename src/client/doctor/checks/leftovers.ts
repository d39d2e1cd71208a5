// What was meant for a while, or happened once, and still binds the cluster.
import type { Location, Rule } from "../../../cib/configuration.ts";
import { OCF } from "../../../cib/ocf.ts";
import { findResource, parentsOf, resourcesOf } from "../../../cib/resources.ts";
import { clusterSettings, nodeSettings, resourceSettings } from "../../../cib/settings.ts";
import { INFINITY } from "../../../cib/values.ts";
import { groupBy } from "../../../scheduler/group-by.ts";
import { type Concern, type Facts, type FactsWith, nameSome, type Verdicts, workersOf } from "../facts.ts";

const MOVE_EFFECTS = {
  prefer: (names: string) =>
    `A "move" still holds ${names}. After a failover it goes back as soon as its node does, with a second outage.`,
  ban: (names: string) => `A "move" or a "ban" still keeps ${names} off a node, even when that is the last one left.`,
};

export function* forgottenMoves({ configuration }: Facts): Verdicts {
  const endless = configuration.constraints.filter(
    (constraint): constraint is Location => constraint.kind === "location" && !constraint.rules.some(hasEnd),
  );
  for (const [kind, effect] of Object.entries(MOVE_EFFECTS)) {
    const moves = endless.filter(({ id }) => id.startsWith(`cli-${kind}-`));
    if (moves.length === 0) continue;
    const resources = [...new Set(moves.flatMap(({ resource }) => resource ?? []))];
    yield {
      severity: "warning",
      subjects: moves.map(({ id }) => id),
      message: effect(nameSome(resources)),
      commands: resources.map((id) => `systole resource clear ${id}`),
    };
  }
}

export function* leftAlone(facts: Facts): Verdicts {
  const { configuration } = facts;
  if (clusterSettings(configuration).maintenance) {
    const message = "The cluster is in maintenance-mode, so nothing is monitored or recovered.";
    yield {
      severity: "warning",
      subjects: [],
      message,
      commands: ["systole configure property maintenance-mode=false"],
    };
    return;
  }
  const isInMaintenance = (node: string): boolean =>
    nodeSettings(configuration, node).maintenance ||
    facts.overview?.nodes.find(({ name }) => name === node)?.state === "maintenance";
  yield* unrecovered(workersOf(facts).filter(isInMaintenance), "in maintenance", (node) => `node ready ${node}`);

  // What a group or a clone passes down is mended there.
  const outermost = (has: (settings: ReturnType<typeof resourceSettings>) => boolean): string[] =>
    resourcesOf(configuration)
      .filter(({ resource, parents }) => has(resourceSettings(configuration, resource, parents)))
      .filter(({ parents: [parent, ...above] }) => !parent || !has(resourceSettings(configuration, parent, above)))
      .map(({ resource }) => resource.id);
  const inMaintenance = outermost(({ maintenance }) => maintenance);
  yield* unrecovered(inMaintenance, "in maintenance", (id) => `resource maintenance ${id} off`);
  const unmanaged = outermost(({ managed, maintenance }) => !managed && !maintenance);
  yield* unrecovered(unmanaged, "unmanaged", (id) => `resource manage ${id}`);
}

export function* failCounts({ configuration, overview }: FactsWith<"overview">): Verdicts {
  const tallies = overview.resources.flatMap(({ id, failures }) => {
    const resource = failures.length > 0 ? findResource(configuration, id) : undefined;
    // A bad configuration rules out every node, which the check for stranded resources says.
    if (!resource || failures.some(({ rc }) => rc === OCF.notConfigured)) return [];
    const { migrationThreshold, failureTimeoutMs } = resourceSettings(
      configuration,
      resource,
      parentsOf(configuration, id),
    );
    if (migrationThreshold === 0 || failureTimeoutMs > 0) return [];
    return [...groupBy(failures, ({ node }) => node)].map(([node, here]) => {
      const count = here.reduce((sum, failure) => sum + failure.count, 0);
      return { id, node, left: migrationThreshold - Math.min(count, INFINITY) };
    });
  });
  const outcomes = [
    [
      tallies.filter(({ left }) => left <= 0),
      "have reached migration-threshold. That node is ruled out until a cleanup",
    ],
    [tallies.filter(({ left }) => left === 1), "are one short of migration-threshold. The next rules that node out"],
  ] as const;
  for (const [alike, outcome] of outcomes) {
    if (alike.length === 0) continue;
    yield {
      severity: "warning",
      subjects: [...new Set(alike.map(({ id }) => id))],
      message: `The failures of ${nameSome(alike.map(({ id, node }) => `${id} on ${node}`))} ${outcome}.`,
      commands: alike.map(({ id, node }) => `systole resource cleanup ${id} ${node}`),
    };
  }
}

export function* staleLocks({ suspects }: FactsWith<"suspects">): Verdicts {
  const subjects = [...new Set(suspects.map(({ id }) => id))];
  if (subjects.length === 0) return;
  yield {
    severity: "warning",
    subjects,
    message: `The last audit found a lock on ${nameSome(subjects)} that nothing accounts for. It may keep the next start out.`,
    advice: 'See whose it is first, with "systole volume locks".',
    commands: subjects.map((id) => `systole volume break ${id}`),
  };
}

function hasEnd({ tests }: Rule): boolean {
  return tests.some(({ kind }) => kind === "date");
}

function unrecovered(subjects: readonly string[], state: string, mend: (subject: string) => string): Concern[] {
  if (subjects.length === 0) return [];
  const message = `Left ${state}: ${nameSome(subjects)}. What fails there is not recovered.`;
  return [{ severity: "warning", subjects, message, commands: subjects.map((subject) => `systole ${mend(subject)}`) }];
}
