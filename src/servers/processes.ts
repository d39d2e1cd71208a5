import { existsSync, readdirSync, readFileSync, readlinkSync, realpathSync } from "node:fs";
import { basename } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { isAlive, readProcess, type ProcessIdentity } from "../runtime/host.ts";
import { hasCode } from "../system/errors.ts";
import { PROGRAMS } from "./command.ts";

const EXIT_POLL_MS = 10;

/**
 * The redis-server that works in `home`, whoever started it. The kernel is asked rather than a pid file, which can be
 * stale, or missing after a crash at the wrong moment.
 */
export function findRedisProcess(home: string): ProcessIdentity | undefined {
  if (!existsSync(home)) return undefined;
  const realHome = realpathSync(home);
  const matches = readdirSync("/proc")
    .map(Number)
    .filter((pid) => pid > 0 && isRedisIn(realHome, pid))
    .flatMap((pid) => readProcess(pid) ?? []);
  // While it rewrites its data, the server has a child that looks just like it.
  return matches.find(({ parentPid }) => !matches.some(({ pid }) => pid === parentPid));
}

/** The name of the configuration file that a server was started with. Undefined for any other process. */
export function configNameOf(pid: number): string | undefined {
  try {
    const words = readFileSync(`/proc/${pid}/cmdline`, "utf8").split("\0");
    const names = words.map((word) => basename(word));
    return names.some((name) => PROGRAMS.includes(name)) ? names.find((name) => name.endsWith(".conf")) : undefined;
  } catch {
    return undefined; // It has just exited.
  }
}

function isRedisIn(realHome: string, pid: number): boolean {
  try {
    return readlinkSync(`/proc/${pid}/cwd`) === realHome && configNameOf(pid) !== undefined;
  } catch {
    return false; // It has just exited, or is another user's.
  }
}

export function signal(target: ProcessIdentity, name: NodeJS.Signals): void {
  try {
    if (isAlive(target)) process.kill(target.pid, name);
  } catch (error) {
    if (!hasCode(error, "ESRCH")) throw error;
  }
}

/** Whether it exited in time. */
export async function waitForExit(target: ProcessIdentity, timeoutMs: number): Promise<boolean> {
  const deadline = performance.now() + timeoutMs;
  while (isAlive(target)) {
    if (performance.now() > deadline) return false;
    await sleep(EXIT_POLL_MS);
  }
  return true;
}
