import { fileURLToPath } from "node:url";

const cached = (path: string) => fileURLToPath(new URL(`../../.cache/${path}`, import.meta.url));

/** The servers that are tested beside the one that systole runs itself. `.ci/run` installs them. */
export const SERVERS = {
  "redis-8": cached("redis-8/bin/redis-server"),
  valkey: cached("valkey/bin/valkey-server"),
};
