// Puts a new configuration into the ledger, and keeps track of what it deleted until that has stopped.
import type { Configuration } from "../cib/configuration.ts";
import { laneIdentitiesOf } from "../cib/define.ts";
import { dependenciesOf } from "../cib/dependencies.ts";
import { describeChanges } from "../cib/diff.ts";
import { setTargetRole } from "../cib/edits.ts";
import { lower } from "../cib/inventory/lower.ts";
import { removeExpiredMoves } from "../cib/moves.ts";
import { primitiveIdOf } from "../cib/resources.ts";
import { workerCount, type Ledger } from "../cluster/ledger.ts";
import { upkeepOf } from "./inventory/upkeep.ts";
import { releasingOf } from "./inventory/waits.ts";
import type { Situation } from "./situation.ts";

type Removed = Ledger["removed"];

/** An edit that changes nothing makes no new version. */
export function withConfiguration(draft: Ledger, configuration: Configuration, who: string, wall: number): Ledger {
  const changes = describeChanges(draft.edition.configuration, configuration);
  if (changes.length === 0) return draft;
  const before = lower(draft.edition.configuration);
  const nodeCount = workerCount(draft);
  const kept = new Set(laneIdentitiesOf(lower(configuration), nodeCount).map(({ id }) => id));
  const gone = [...draft.removed.resources, ...laneIdentitiesOf(before, nodeCount)].filter(({ id }) => !kept.has(id));
  const dependencies = gone.length > 0 ? [...draft.removed.dependencies, ...dependenciesOf(before)] : [];
  return {
    ...draft,
    edition: { version: draft.edition.version + 1, who, at: wall, changes, configuration },
    removed: removal(gone, dependencies),
  };
}

/** The changes that the cluster makes to the configuration by itself, one kind to a version. */
export function withOwnEdit(draft: Ledger, situation: Situation): Ledger {
  const { ledger, plan, time } = situation;
  const { configuration } = ledger.edition;
  if (plan.toKeepStopped.length > 0) {
    const stopped = plan.toKeepStopped.reduce((edited, id) => setTargetRole(edited, id, "Stopped"), configuration);
    return withConfiguration(draft, stopped, "systole (multiple-active=stop_only)", time.wall);
  }
  const unexpired = removeExpiredMoves(configuration, time.wall);
  if (unexpired !== configuration) return withConfiguration(draft, unexpired, "systole (a move expired)", time.wall);
  const kept = upkeepOf(situation);
  return kept ? withConfiguration(draft, kept, "systole (volumes and pods)", time.wall) : draft;
}

/** Drops the deleted resources that no node knows any more, once their volumes are released. */
export function withoutForgotten(draft: Ledger, situation: Situation): Ledger {
  const { status } = situation;
  const { resources } = draft.removed;
  if (resources.length === 0 || releasingOf(situation).size > 0) return draft;
  const known = new Set(status.nodes.flatMap(({ instances }) => instances.map(({ resource }) => resource)));
  // All go together, since a dependency may run through one that has stopped already.
  return resources.some(({ id }) => known.has(id)) ? draft : { ...draft, removed: removal([], []) };
}

function removal(resources: Removed["resources"], dependencies: Removed["dependencies"]): Removed {
  const gone = new Set(resources.map(({ id }) => primitiveIdOf(id)));
  return { resources, dependencies: dependencies.filter(({ first, then }) => gone.has(first) || gone.has(then)) };
}
