// Keeps `systole web` running beside a daemon. In a process of its own, no request can hold up a heartbeat.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { constants, setPriority } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { packageRoot } from "../runtime/package-root.ts";
import { messageOf } from "../system/errors.ts";
import { hasSite, recallSite } from "./memory.ts";

const FIRST_PAUSE_MS = 500;
const LONGEST_PAUSE_MS = 60_000;

/** Runs until `signal` or until the node forgets its site, and resolves once the server has ended. It never fails, as the daemon matters more. */
export async function superviseWeb(dir: string, warn: (message: string) => void, signal: AbortSignal): Promise<void> {
  const isOver = (): boolean => signal.aborted;
  for (let pauseMs = FIRST_PAUSE_MS; !isOver() && hasSite(dir); pauseMs = Math.min(2 * pauseMs, LONGEST_PAUSE_MS)) {
    const startedAt = performance.now();
    const ending = await runServer(dir, warn, signal).catch(messageOf);
    if (isOver()) return;
    if (performance.now() - startedAt > LONGEST_PAUSE_MS) pauseMs = FIRST_PAUSE_MS;
    warn(`The web server is down, and is started again in ${pauseMs / 1000} s. ${ending}`);
    await sleep(pauseMs, undefined, { signal }).catch(() => undefined);
  }
}

/** Passes on what it complains of, and gives how it ended. */
async function runServer(dir: string, warn: (message: string) => void, signal: AbortSignal): Promise<string> {
  const flags = Object.entries(recallSite(dir)).map(([name, value]) => `--${name}=${value}`);
  const command = [join(packageRoot(), "dist", "systole.cjs"), "web", "--dir", dir, "--attached", ...flags];
  // Its input ends when this process does, however that comes about. Its own session spares it a terminal's Ctrl-C.
  const child = spawn(process.execPath, command, { detached: true, stdio: ["pipe", "ignore", "pipe"] });
  createInterface(child.stderr).on("line", (line) => warn(`The web server says: ${line}`));
  const kill = (): boolean => child.kill("SIGKILL");
  signal.addEventListener("abort", kill);
  try {
    if (child.pid !== undefined) yieldToDaemon(child.pid);
    await once(child, "close");
    return child.signalCode ? `It got ${child.signalCode}.` : `It exited with ${child.exitCode ?? 0}.`;
  } finally {
    signal.removeEventListener("abort", kill);
  }
}

function yieldToDaemon(pid: number): void {
  try {
    setPriority(pid, constants.priority.PRIORITY_BELOW_NORMAL);
  } catch {
    // It has ended already, or the daemon's own priority is lower still.
  }
}
