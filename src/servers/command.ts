import { delimiter, isAbsolute, join } from "node:path";
import { isProgram } from "../runtime/host.ts";
import { packageRoot } from "../runtime/package-root.ts";
import { ServerError } from "./errors.ts";
import { CONFIG_NAME, redisHome } from "./settings.ts";

export interface Command {
  readonly file: string;
  readonly args: string[];
  readonly env: NodeJS.ProcessEnv;
}

/** Runs the prepared server of `dir` in the foreground. The password stays in its configuration file. */
export function redisCommand(dir: string): Command {
  const home = redisHome(dir);
  return { file: findRedisServer(), args: [join(home, CONFIG_NAME), "--dir", home], env: process.env };
}

/** The one on PATH, else the one that `npm run setup` unpacked. Links stay unresolved: Redis acts by its name. */
function findRedisServer(): string {
  const path = (process.env.PATH ?? "").split(delimiter).filter((dir) => isAbsolute(dir));
  const file = [...path, join(packageRoot(), ".cache", "redis")]
    .map((dir) => join(dir, "redis-server"))
    .find(isProgram);
  if (file === undefined) {
    throw new ServerError(
      'redis-server is not on PATH. Install it, for example with "sudo apt-get install redis-server".',
    );
  }
  return file;
}
