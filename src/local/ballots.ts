// What the machines' own disks say. Unlike the store, they can be read whatever is down.
import { memberOf, type Ledger } from "../cluster/ledger.ts";
import { isNewer } from "../cluster/revision.ts";
import type { Ballot } from "../cluster/voter.ts";
import { loadBallot } from "../daemon/ballot-file.ts";
import { DaemonError } from "../daemon/errors.ts";
import type { LocalCluster } from "./layout.ts";
import type { Machine } from "./machine.ts";

/** Undefined if it is lost or damaged. The machine's daemon says so when it is started. */
export function ballotOf({ dir }: Machine): Ballot | undefined {
  try {
    return loadBallot(dir);
  } catch (error) {
    if (error instanceof DaemonError) return undefined;
    throw error;
  }
}

/** The machines that have not left the cluster. */
export function membersOf({ machines }: LocalCluster): Machine[] {
  let newest: Ledger | undefined;
  for (const { ledger } of machines.flatMap((machine) => ballotOf(machine) ?? [])) {
    if (!newest || isNewer(ledger.stamp, newest.stamp)) newest = ledger;
  }
  return machines.filter(({ name }) => !newest || memberOf(newest, name));
}
