// Telling processes apart, and ending groups of them.
import { readdirSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { isAlive, type ProcessIdentity, readProcess } from "./host.ts";

const TERM_GRACE_MS = 1000;
/** What outlasts SIGKILL is stuck in the kernel, and will run no more code of its own. */
const KILL_GRACE_MS = 5000;
const POLL_MS = 20;

/** The machine's monotonic clock, which means the same to every process until the next boot. */
export function monotonicMs(): number {
  return Number(process.hrtime.bigint() / 1_000_000n);
}

export function identify(pid: number): ProcessIdentity | undefined {
  const found = readProcess(pid);
  return found && { pid, startTicks: found.startTicks };
}

export function isRunning(identity: ProcessIdentity): boolean {
  return unlessUnknown(() => isAlive(identity));
}

/** Sends TERM to a process group, and KILL to what is left of it a moment later. */
export async function endGroup(group: number): Promise<void> {
  signalGroup(group, "SIGTERM");
  if (await holdsWithin(TERM_GRACE_MS, () => !hasMembers(group))) return;
  signalGroup(group, "SIGKILL");
  await holdsWithin(KILL_GRACE_MS, () => !hasMembers(group));
}

export async function holdsWithin(limitMs: number, condition: () => boolean): Promise<boolean> {
  const deadlineMs = monotonicMs() + limitMs;
  while (!condition()) {
    if (monotonicMs() >= deadlineMs) return false;
    await sleep(POLL_MS);
  }
  return true;
}

function hasMembers(group: number): boolean {
  // Signal 0 is the quick answer, but it counts zombies, and a container may have nobody to reap them.
  if (!signalGroup(group, 0)) return false;
  return unlessUnknown(() =>
    readdirSync("/proc").some((name) => /^\d+$/.test(name) && readProcess(Number(name))?.group === group),
  );
}

/** When /proc cannot be read, say for lack of descriptors, a process has to be taken for alive. */
function unlessUnknown(check: () => boolean): boolean {
  try {
    return check();
  } catch {
    return true;
  }
}

function signalGroup(group: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(-group, signal);
  } catch {
    return false;
  }
}
