// What the kernel says about this machine: its boot, its processes and its programs.
import { accessSync, constants, readFileSync, statSync } from "node:fs";
import { availableParallelism, totalmem } from "node:os";
import type { Machine } from "../cib/status.ts";

/** A pid is used again; a pid with its start time is not, until the next boot. */
export interface ProcessIdentity {
  readonly pid: number;
  readonly startTicks: number;
}

export interface ProcessState extends ProcessIdentity {
  readonly parentPid: number;
  readonly group: number;
  readonly paused: boolean;
}

export function thisMachine(): Machine {
  return { cores: availableParallelism(), memoryBytes: totalmem() };
}

export function bootId(): string {
  return readFileSync("/proc/sys/kernel/random/boot_id", "utf8").trim();
}

/** Undefined once the process has exited. A zombie that has threads left has not: it holds its ports and locks. */
export function readProcess(pid: number): ProcessState | undefined {
  let stat: string;
  try {
    stat = readFileSync(`/proc/${pid}/stat`, "utf8");
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === "ENOENT" || code === "ESRCH") return undefined;
    throw error;
  }
  // Numbered as in proc(5). The second field is the program's name, which may hold blanks and parentheses.
  const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
  const field = (number: number): number => Number(fields[number - 3]);
  const [state, threads] = [fields[0], field(20)];
  if ((state === "Z" || state === "X") && threads <= 1) return undefined;
  return { pid, parentPid: field(4), group: field(5), startTicks: field(22), paused: state === "T" };
}

export function isAlive({ pid, startTicks }: ProcessIdentity): boolean {
  return readProcess(pid)?.startTicks === startTicks;
}

export function isProgram(file: string): boolean {
  try {
    if (statSync(file, { throwIfNoEntry: false })?.isFile() !== true) return false;
    accessSync(file, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}
