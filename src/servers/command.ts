import { delimiter, isAbsolute, join } from "node:path";
import { isProgram } from "../runtime/host.ts";
import { packageRoot } from "../runtime/package-root.ts";
import { ServerError } from "./errors.ts";
import type { Server } from "./server.ts";

export const PROGRAMS = ["redis-server", "valkey-server"];

export interface Command {
  readonly file: string;
  readonly args: string[];
  readonly env: NodeJS.ProcessEnv;
}

/** Runs a prepared server in the foreground. The password stays in its configuration file. */
export function serverCommand({ home, configName, flags }: Server): Command {
  return { file: findRedisServer(), args: [join(home, configName), ...flags, "--dir", home], env: process.env };
}

/** The one on PATH, else the one that `npm run setup` unpacked. Links stay unresolved: Redis acts by its name. */
export function lookForRedisServer(): string | undefined {
  const path = (process.env.PATH ?? "").split(delimiter).filter((dir) => isAbsolute(dir));
  return [...path, join(packageRoot(), ".cache", "redis")]
    .flatMap((dir) => PROGRAMS.map((program) => join(dir, program)))
    .find(isProgram);
}

export function findRedisServer(): string {
  const file = lookForRedisServer();
  if (file === undefined) {
    throw new ServerError(
      'redis-server is not on PATH. Install it, for example with "sudo apt-get install redis-server".',
    );
  }
  return file;
}
