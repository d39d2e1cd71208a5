// A pid alone may come to name a stranger. With its start time and the kernel's boot id, it names one process for ever.
import { readFileSync, renameSync, writeFileSync } from "node:fs";

export interface LiveProcess {
  readonly pid: number;
  readonly paused: boolean;
}

export function bootId(): string {
  return readFileSync("/proc/sys/kernel/random/boot_id", "utf8").trim();
}

/** Writes "PID START_TIME BOOT_ID", which agents/fence_local reads too. Writes nothing for a process that has ended. */
export function recordProcess(path: string, pid: number): void {
  const found = inspect(pid);
  if (found === undefined) return;
  writeFileSync(`${path}.new`, found.record);
  renameSync(`${path}.new`, path);
}

/** The recorded process, if it is still there. */
export function recordedProcess(path: string): LiveProcess | undefined {
  const record = readIfPresent(path);
  if (record === undefined) return undefined;
  const pid = Number.parseInt(record);
  const found = inspect(pid);
  return found?.record === record ? { pid, paused: found.state === "T" } : undefined;
}

export function readIfPresent(path: string): string | undefined {
  try {
    return readFileSync(path, "utf8");
  } catch (error) {
    if (["ENOENT", "ENOTDIR", "ESRCH"].includes((error as NodeJS.ErrnoException).code ?? "")) return undefined;
    throw error;
  }
}

function inspect(pid: number): { readonly record: string; readonly state: string } | undefined {
  const stat = readIfPresent(`/proc/${pid}/stat`);
  // The fields follow the command's name, which may itself hold blanks and brackets.
  const fields = stat?.slice(stat.lastIndexOf(")") + 2).split(" ") ?? [];
  const [state, threads, startTime] = [fields[0], fields[17], fields[19]];
  if (state === undefined || startTime === undefined) return undefined;
  // A zombie that has threads left still holds its ports and locks.
  if ((state === "Z" || state === "X") && Number(threads) <= 1) return undefined;
  return { record: `${pid} ${startTime} ${bootId()}\n`, state };
}
