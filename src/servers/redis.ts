/**
 * A private redis-server for a node or a local cluster. Every function takes that node's or cluster's directory, and
 * keeps the server's configuration, data and log in `redis/` under it.
 */
import { loadSettings, redisUrl } from "./settings.ts";

export { ServerError } from "./errors.ts";
export { stopRedis, type ServerLog } from "./lifecycle.ts";
export { RedisSupervisor } from "./supervisor.ts";

/** Gives the directory its port and password, once, and starts nothing. The URL holds the password. */
export async function prepareRedis(dir: string): Promise<{ url: string }> {
  return { url: redisUrl(await loadSettings(dir)) };
}
