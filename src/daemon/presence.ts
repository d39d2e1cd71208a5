// Who has a node's directory: its one daemon, or a command that rebuilds it.
import { spawnSync } from "node:child_process";
import { closeSync, openSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { bootId, isAlive, readProcess, type ProcessIdentity } from "../runtime/host.ts";
import { hasCode } from "../system/errors.ts";
import { PRIVATE_FILE, replacePrivateFile } from "../system/private-files.ts";
import { DaemonError } from "./errors.ts";

/** Unlike SIGTERM, whose repetition means "at once", these say the same however often they are sent. */
export const SIGNALS = { shutDown: "SIGUSR2", exitAtOnce: "SIGQUIT" } as const;

/**
 * Gives the way to unlock, or nothing if the directory is taken. Node has no `flock`, but a lock that the tool takes
 * on our descriptor stays ours until that is closed.
 */
export function lockDirectory(dir: string): (() => void) | undefined {
  const descriptor = openSync(join(dir, "daemon.lock"), "a", PRIVATE_FILE);
  const { status, error } = spawnSync("flock", ["--nonblock", "0"], { stdio: [descriptor, "ignore", "ignore"] });
  if (status === 0) return () => closeSync(descriptor);
  closeSync(descriptor);
  if (error) throw new DaemonError(`flock cannot be run: ${error.message}. Install util-linux.`);
  return undefined;
}

/** A pid alone may come to name a stranger. With its start time and the boot, it names one process for ever. */
export function announceDaemon(dir: string): void {
  const record = `${process.pid} ${readProcess(process.pid)?.startTicks ?? 0} ${bootId()}\n`;
  replacePrivateFile(recordPath(dir), record, { flush: false });
}

export function findDaemon(dir: string): ProcessIdentity | undefined {
  try {
    const [pid, startTicks, boot] = readFileSync(recordPath(dir), "utf8").trim().split(" ");
    const daemon = { pid: Number(pid), startTicks: Number(startTicks) };
    return boot === bootId() && isAlive(daemon) ? daemon : undefined;
  } catch (error) {
    if (hasCode(error, "ENOENT")) return undefined;
    throw error;
  }
}

function recordPath(dir: string): string {
  return join(dir, "daemon.pid");
}
