// Starts and stops this machine's node, and sees either through.
import { Deadline } from "../client/deadline.ts";
import { SystoleError } from "../client/errors.ts";
import { awaited, type Sighting } from "../client/lookout.ts";
import { memberOf } from "../cluster/ledger.ts";
import type { Overview } from "../cluster/overview.ts";
import { loadBallot } from "../daemon/ballot-file.ts";
import { SYSTEM_DIR } from "../daemon/founding.ts";
import { findDaemon, SIGNALS } from "../daemon/presence.ts";
import { isAlive } from "../runtime/host.ts";
import { signal } from "../servers/processes.ts";
import { Pending, until, withLookout, type Patience } from "./patience.ts";
import { openNode, type Resident } from "./premises.ts";
import { DetachedService, type Service } from "./service.ts";
import { isSystemdRunning, SystemdService } from "./systemd.ts";

/** How long a daemon that has found no majority is given to find one, before the operator is told to start more. */
const QUORUM_PATIENCE_MS = 5000;
const PRESENT = ["online", "standby", "maintenance"];

export interface Started {
  readonly node: string;
  readonly wasRunning: boolean;
  /** Absent if it runs, but has no quorum to join. */
  readonly overview?: Overview;
}

export interface Stopped {
  readonly node: string;
  readonly wasRunning: boolean;
}

export function serviceFor(dir: string): Service {
  const isSystemService = dir === SYSTEM_DIR && process.getuid?.() === 0 && isSystemdRunning();
  return isSystemService ? new SystemdService(dir) : new DetachedService(dir);
}

/** Returns when the node is online. With `alone: "returns"`, also when it runs and the others are what is missing. */
export async function startNode(dir: string, patience: Patience, alone: "returns" | "waits"): Promise<Started> {
  const node = openNode(dir);
  const { incarnation: before, ledger } = loadBallot(dir);
  const service = serviceFor(dir);
  const wasRunning = findDaemon(dir) !== undefined;
  if (!wasRunning) service.start();
  const hasBegun = (): boolean => wasRunning || loadBallot(dir).incarnation > before;
  let loneliness: Deadline | undefined;

  return withLookout(node.address, (lookout) => {
    const check = async (): Promise<Started | Pending> => {
      checkAlive(node, service, hasBegun());
      if (!hasBegun()) return new Pending(`the daemon of ${node.name} to start`);
      const sighting = await lookout.look();
      const overview = sighting.type === "overview" && sighting.overview.quorum ? sighting.overview : undefined;
      if (overview && isOnline(node, overview)) return { node: node.name, wasRunning, overview };
      loneliness = overview ? undefined : (loneliness ?? new Deadline(QUORUM_PATIENCE_MS));
      if (alone === "returns" && ledger.members.length > 1 && loneliness?.passed) {
        return { node: node.name, wasRunning };
      }
      return new Pending(`${node.name} to come online (${outstanding(sighting)})`);
    };
    return until(patience, check, `Its daemon runs on, and logs to ${dir}/systole.log.`);
  });
}

function checkAlive({ dir, name }: Resident, service: Service, hasBegun: boolean): void {
  if (findDaemon(dir)) return;
  const failure = service.failure() ?? (hasBegun ? `See ${dir}/systole.log.` : undefined);
  if (failure === undefined) return;
  openNode(dir); // It says so, if the node has just learnt of its dismissal.
  throw new SystoleError("failed", `The daemon of ${name} has ended. ${failure}`);
}

/** For a while after a quick restart, the overview still shows the node's former self. Its ledger tells them apart. */
function isOnline({ dir, name }: Resident, { controller, nodes }: Overview): boolean {
  const { incarnation, ledger } = loadBallot(dir);
  const [member, shown] = [memberOf(ledger, name), nodes.find((node) => node.name === name)];
  if (controller === null || member === undefined || shown === undefined) return false;
  const { witness, standing, timesUp } = member;
  const isAdmitted = standing.state === "up" && standing.incarnation === incarnation && shown.timesUp >= timesUp;
  return PRESENT.includes(shown.state) && (witness === true || isAdmitted);
}

function outstanding(sighting: Sighting): string {
  const { blocked, waitingFor = [] } = sighting.type === "overview" ? sighting.overview : {};
  return blocked ?? `outstanding: ${waitingFor[0] ?? awaited(sighting)}`;
}

/** Returns when the daemon has exited, which it does once its resources have moved away. */
export async function stopNode(dir: string, patience: Patience): Promise<Stopped> {
  const { name } = openNode(dir);
  const wasRunning = findDaemon(dir) !== undefined;
  serviceFor(dir).stop();
  await endDaemon(dir, SIGNALS.shutDown, patience, `${name} to move its resources away and shut down`);
  if (wasRunning) warnOfLeftovers(dir, name, patience);
  return { node: name, wasRunning };
}

export async function endDaemon(dir: string, how: NodeJS.Signals, patience: Patience, what: string): Promise<void> {
  const daemon = findDaemon(dir);
  if (daemon === undefined) return;
  signal(daemon, how);
  await until(patience, () => isAlive(daemon) && new Pending(what), 'It goes on: "systole status" shows what is left.');
}

function warnOfLeftovers(dir: string, name: string, { onWarning }: Patience): void {
  const { ledger } = loadBallot(dir);
  const standing = memberOf(ledger, name)?.standing;
  if (standing?.state === "away") {
    const left = standing.left.map(({ resource }) => resource).join(", ");
    onWarning(`These are unmanaged or would not stop, and are left running on ${name}: ${left}.`);
  } else if (standing !== undefined && standing.state !== "down" && ledger.members.length > 1) {
    onWarning(`No controller saw ${name} leave. If the others start without it, they will fence it.`);
  }
}
