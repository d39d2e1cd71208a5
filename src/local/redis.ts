// A local cluster is for trying things, so on a machine without Redis it gets a private one, as a fresh clone does.
// A real node never uses that copy: its store should be one that the system keeps up to date.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { statSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, isAbsolute, join } from "node:path";
import { createInterface } from "node:readline";
import { SystoleError } from "../client/errors.ts";
import { packageRoot } from "../runtime/package-root.ts";
import { lookForRedisServer } from "../servers/command.ts";
import type { Patience } from "./boot.ts";

const MAX_TIMER_MS = 2 ** 31 - 1;

/** The directory that nodes need on their PATH to find a redis-server. Undefined if they find one as it is. */
export async function provideRedis(patience: Patience): Promise<string | undefined> {
  if (lookForRedisServer() !== undefined) return undefined;
  const { XDG_CACHE_HOME: cache = "" } = process.env;
  const home = join(isAbsolute(cache) ? cache : join(homedir(), ".cache"), "systole", "redis");
  requireOwn(home);
  await fetchInto(home, patience);
  return home;
}

/** Under `sudo -E`, root would otherwise run a program that the user can replace. */
function requireOwn(home: string): void {
  for (const dir of [home, dirname(home), dirname(dirname(home))]) {
    const owner = statSync(dir, { throwIfNoEntry: false })?.uid;
    if (owner === undefined || owner === 0 || owner === process.getuid?.()) continue;
    const remedy = 'Run "sudo apt-get install redis-server", or set XDG_CACHE_HOME to a directory of your own.';
    throw new SystoleError("failed", `redis-server is not on PATH, and ${dir} belongs to another user. ${remedy}`);
  }
}

/** The script does nothing if a working copy is there. */
async function fetchInto(home: string, { deadline, signal, onProgress }: Patience): Promise<void> {
  const script = spawn(process.execPath, [join(packageRoot(), "scripts", "fetch-redis.mjs"), home], {
    stdio: ["ignore", "ignore", "pipe"],
    timeout: Math.min(Math.ceil(deadline.remainingMs) + 1, MAX_TIMER_MS),
    signal,
  });
  const said: string[] = [];
  createInterface({ input: script.stderr }).on("line", (line) => {
    said.push(line);
    onProgress?.(line.trim());
  });
  await once(script, "close").finally(() => signal?.throwIfAborted());
  if (script.exitCode === 0) return;
  if (deadline.passed) throw new SystoleError("timeout", `${deadline.timedOut} fetching a redis-server.`);
  throw new SystoleError("failed", ["redis-server is not on PATH.", ...said].join("\n"));
}
