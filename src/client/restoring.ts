// What a rollback or a restore would make of a configuration.
import type { Configuration } from "../cib/configuration.ts";
import { mergeUpdate, removeObjects } from "../cib/edits.ts";
import type { Problem } from "../cib/problem.ts";
import { emptyConfiguration, objectIds } from "../cib/resources.ts";
import { readConfiguration } from "../cib/shape.ts";
import type { Resolved } from "../formats/draft.ts";
import type { Backup } from "../store/backup.ts";
import { SystoleError } from "./errors.ts";
import { fenceDevicesOf, fencesToKeep, isLocalFence, keptFenceWarning } from "./local-fences.ts";
import type { Proposal } from "./proposals.ts";

/** `earlier` is a version of this same cluster. */
export function proposeRollback(earlier: Configuration): Proposal {
  const apply = (current: Configuration): Resolved => {
    const kept = fencesToKeep(current, earlier);
    const configuration = { ...earlier, resources: [...kept, ...earlier.resources] };
    return { configuration, problems: kept.map(keptFenceWarning) };
  };
  return { drafts: [], lenient: true, apply };
}

/** `cluster` is the id of the cluster that is to take it. */
export function proposeRestore(backup: Backup, cluster: string): Proposal {
  const read = readConfiguration(backup.configuration);
  if ("problems" in read) {
    const message = "The backup holds a configuration that this systole cannot read. Nothing was changed.";
    throw new SystoleError("unreadable", message, read.problems);
  }
  if (backup.cluster === cluster) return proposeRollback(read.configuration);
  return { drafts: [], lenient: true, apply: (current) => transplant(read.configuration, current) };
}

/**
 * Another cluster's `fence_local` would kill that cluster's node, and confirm while ours runs on. So none is taken over:
 * each gives way to our own of the same id, or goes.
 */
function transplant(foreign: Configuration, current: Configuration): Resolved {
  const own = fenceDevicesOf(current).filter(isLocalFence);
  const theirs = fenceDevicesOf(foreign)
    .filter(isLocalFence)
    .map(({ id }) => id);
  const clash = own.find(({ id }) => !theirs.includes(id) && objectIds(foreign).includes(id));
  if (clash) {
    const cause = `The backup uses the id of this cluster's fence device, ${clash.id}, for something else.`;
    throw new SystoleError("exists", `${cause} Give the device another id first. Nothing was changed.`);
  }
  const dropped = theirs.filter((id) => !own.some((device) => device.id === id));
  const { configuration, alsoRemoved } = removeObjects(foreign, dropped);
  const others = fenceDevicesOf(configuration).filter((device) => !isLocalFence(device));
  const problems = [
    caution("The backup is of another cluster.", "Make sure that it no longer runs these resources."),
    ...own.map(({ id }) => caution(`The fence device ${id} stays this cluster's own.`)),
    ...dropped.map((id) => caution(`The fence device ${id} is left out, as it would fence the other cluster.`)),
    ...alsoRemoved.map((id) => caution(`${id} is left out with the fence device that it names.`)),
    ...others.map(({ id }) =>
      caution(`The fence device ${id} was set up for the other cluster.`, "Check that it reaches these machines."),
    ),
  ];
  return { configuration: mergeUpdate(configuration, { ...emptyConfiguration(), resources: own }), problems };
}

function caution(cause: string, remedy?: string): Problem {
  return { severity: "warning", cause, remedy };
}
