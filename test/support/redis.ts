import { rmSync } from "node:fs";
import { join } from "node:path";
import { ensureRunning, type ServerLog } from "../../src/servers/lifecycle.ts";
import { findRedisProcess, signal, waitForExit } from "../../src/servers/processes.ts";
import { prepareRedis, stopRedis } from "../../src/servers/redis.ts";
import { redisHome } from "../../src/servers/settings.ts";
import { tempDir } from "./temp.ts";

export interface TestRedis {
  /** With the password. It stays the same through `kill`, `wipe` and `start`. */
  url: string;
  dir: string;
  pid(): number | undefined;
  /** Starts the server again after `stop`, `kill` or `wipe`. */
  start(): Promise<void>;
  stop(): Promise<void>;
  kill(): Promise<void>;
  /** Kills the server and removes its data. */
  wipe(): Promise<void>;
}

const homes: string[] = [];

// Runs ahead of the removal of the directories, by which the servers are recognised.
process.prependListener("exit", () => {
  for (const server of homes.map(findRedisProcess)) if (server) signal(server, "SIGKILL");
});

const NO_LOG: ServerLog = { info: () => undefined, warn: () => undefined };

/** Prepares and starts the server of `dir` unless it is running. It outlives this process, and nothing restarts it. */
export async function startDetachedRedis(dir: string, log = NO_LOG): Promise<{ url: string; pid: number }> {
  const { pid } = await ensureRunning(dir, log);
  return { ...(await prepareRedis(dir)), pid };
}

/** A real redis-server of the test's own, set up as a node would set it up. */
export async function startRedis(): Promise<TestRedis> {
  const dir = tempDir();
  const home = redisHome(dir);
  homes.push(home);
  const { url } = await startDetachedRedis(dir);

  async function kill() {
    const server = findRedisProcess(home);
    if (!server) return;
    signal(server, "SIGKILL");
    await waitForExit(server, 30_000);
  }

  return {
    url,
    dir,
    kill,
    pid: () => findRedisProcess(home)?.pid,
    start: async () => void (await startDetachedRedis(dir)),
    stop: () => stopRedis(dir),
    async wipe() {
      await kill();
      rmSync(join(home, "appendonlydir"), { recursive: true, force: true });
    },
  };
}
