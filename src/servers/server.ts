import { join } from "node:path";
import type { ConnectionOptions } from "node:tls";

/** One process of `redis-server`: how it is started, and how it is reached. */
export interface Server {
  /** What messages call it. */
  readonly name: string;
  /** Holds its configuration, data and log. No two servers run in one home. */
  readonly home: string;
  readonly configName: string;
  readonly flags: readonly string[];
  readonly host: string;
  readonly port: number;
  readonly password: string;
  readonly tls?: ConnectionOptions;
  readonly readyTimeoutMs: number;
}

/** Heartbeats fill the file, and a restart replays it all, so it is rewritten long before the default of 64 MB. */
export const DURABILITY = `appendonly yes
appendfsync everysec
aof-load-truncated yes
auto-aof-rewrite-min-size 8mb
save ""`;

export const RECOGNITION = `# The command line is how systole recognises this server.
set-proc-title no`;

export function logOf({ home }: Server): string {
  return join(home, "redis.log");
}
