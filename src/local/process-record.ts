// A pid alone may come to name a stranger. With its start time and the kernel's boot id, it names one process for ever.
import { readFileSync } from "node:fs";
import { bootId, readProcess, type ProcessIdentity } from "../runtime/host.ts";
import { replacePrivateFile } from "../system/private-files.ts";

export interface LiveProcess {
  readonly pid: number;
  readonly paused: boolean;
}

/** Writes "PID START_TIME BOOT_ID", which agents/fence_local reads too. Writes nothing for a process that has ended. */
export function recordProcess(path: string, pid: number): void {
  const found = readProcess(pid);
  if (found === undefined) return;
  replacePrivateFile(path, recordOf(found), { flush: false });
}

/** The recorded process, if it is still there. */
export function recordedProcess(path: string): LiveProcess | undefined {
  const record = readIfPresent(path);
  if (record === undefined) return undefined;
  const pid = Number.parseInt(record);
  const found = readProcess(pid);
  return found && recordOf(found) === record ? { pid, paused: found.paused } : undefined;
}

export function readIfPresent(path: string): string | undefined {
  try {
    return readFileSync(path, "utf8");
  } catch (error) {
    if (["ENOENT", "ENOTDIR", "ESRCH"].includes((error as NodeJS.ErrnoException).code ?? "")) return undefined;
    throw error;
  }
}

function recordOf({ pid, startTicks }: ProcessIdentity): string {
  return `${pid} ${startTicks} ${bootId()}\n`;
}
