// Telling processes apart, and ending groups of them.
import { readdirSync, readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";

const TERM_GRACE_MS = 1000;
/** What outlasts SIGKILL is stuck in the kernel, and will run no more code of its own. */
const KILL_GRACE_MS = 5000;
const POLL_MS = 20;

/** A pid is used again; a pid with its start time is not. */
export interface ProcessIdentity {
  readonly pid: number;
  readonly startTicks: number;
}

/** The machine's monotonic clock, which means the same to every process until the next boot. */
export function monotonicMs(): number {
  return Number(process.hrtime.bigint() / 1_000_000n);
}

/** Undefined for a process that has exited, zombies included. */
function inspect(pid: number): { group: number; startTicks: number } | undefined {
  let stat: string;
  try {
    stat = readFileSync(`/proc/${String(pid)}/stat`, "utf8");
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === "ENOENT" || code === "ESRCH") return undefined;
    throw error;
  }
  // The fields are counted from the end of the command's name, which may hold anything.
  const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
  if (fields[0] === "Z" || fields[0] === "X") return undefined;
  return { group: Number(fields[2]), startTicks: Number(fields[19]) };
}

export function identify(pid: number): ProcessIdentity | undefined {
  const found = inspect(pid);
  return found && { pid, startTicks: found.startTicks };
}

export function isRunning({ pid, startTicks }: ProcessIdentity): boolean {
  return unlessUnknown(() => inspect(pid)?.startTicks === startTicks);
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
    readdirSync("/proc").some((name) => /^\d+$/.test(name) && inspect(Number(name))?.group === group),
  );
}

/** When /proc cannot be read, say for lack of descriptors, a process has to be taken for alive. */
function unlessUnknown(isAlive: () => boolean): boolean {
  try {
    return isAlive();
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
