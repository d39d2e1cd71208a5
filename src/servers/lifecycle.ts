import { spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, existsSync, openSync, readFileSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { isAlive, readProcess, type ProcessIdentity } from "../runtime/host.ts";
import { redisCommand, type Command } from "./command.ts";
import { ServerError } from "./errors.ts";
import { ping } from "./ping.ts";
import { isPortFree, LOOPBACK } from "./ports.ts";
import { findRedisProcess, signal, waitForExit } from "./processes.ts";
import { CONFIG_NAME, loadSettings, redisHome, type RedisSettings } from "./settings.ts";

export interface ServerLog {
  info(message: string): void;
  warn(message: string): void;
}

const READY_TIMEOUT_MS = 30_000;
const READY_POLL_MS = 10;
const STOP_TIMEOUT_MS = 10_000;
const LOG_NAME = "redis.log";
const DATA_NAME = "appendonlydir";

/** How Redis says that its data is damaged, as against out of reach (no permission, no space), which must stay put. */
const DAMAGED_DATA = new RegExp(
  [
    "Bad file format reading the append only file",
    "Unexpected end of file reading the append only file",
    "Unknown command .* reading the append only file",
    "The append log file .* doesn't exist",
    "Unable to obtain the AOF file .* No such file",
    "the truncated file is not the last file",
    "Reading the manifest file",
    "Found an empty AOF manifest",
    "Error reading the RDB",
    "Internal error in RDB reading",
  ].join("|"),
  "i",
);

/** Returns once the server of `dir` answers: the one that is running already, or else a new one. */
export async function ensureRunning(dir: string, log: ServerLog): Promise<ProcessIdentity> {
  const settings = await loadSettings(dir);
  const survivor = findRedisProcess(settings.home);
  if (survivor && (await becomesReady(survivor, settings))) {
    log.info(`Adopted the redis-server that is running on port ${settings.port} (pid ${survivor.pid}).`);
    return survivor;
  }

  const command = redisCommand(dir);
  let server = await launch(command, settings);
  if (!server && DAMAGED_DATA.test(readLog(settings))) {
    // Nothing is lost for good: nodes put back what the store lacks.
    log.warn(`The store's data is damaged, so it starts empty. The files are now in ${setDataAside(settings)}.`);
    server = await launch(command, settings);
  }
  if (!server) {
    throw new ServerError(`redis-server did not start: ${lastWords(settings)} (from ${join(settings.home, LOG_NAME)})`);
  }
  log.info(`Started redis-server on port ${settings.port} (pid ${server.pid}).`);
  return server;
}

/** Ends the server of `dir`, if it runs, and returns when it is gone. Its data stays. */
export async function stopRedis(dir: string): Promise<void> {
  const server = findRedisProcess(redisHome(dir));
  if (!server) return;
  signal(server, "SIGTERM");
  signal(server, "SIGCONT"); // A paused server would never see the request.
  if (await waitForExit(server, STOP_TIMEOUT_MS)) return;
  signal(server, "SIGKILL");
  if (await waitForExit(server, STOP_TIMEOUT_MS)) return;
  throw new ServerError(`redis-server (pid ${server.pid}) outlived SIGKILL. Check the disk that holds its data.`);
}

/** Undefined if the server exited instead of becoming ready. */
async function launch({ file, args, env }: Command, settings: RedisSettings): Promise<ProcessIdentity | undefined> {
  const { home, port } = settings;
  if (!(await isPortFree(port))) {
    throw new ServerError(
      `Port ${port} on ${LOOPBACK} belongs to the store in ${home}, but another program listens on it. ` +
        `Find it with "ss -ltnp sport = :${port}" and stop it.`,
    );
  }
  const logFile = join(home, LOG_NAME);
  if (existsSync(logFile)) renameSync(logFile, `${logFile}.previous`);
  const output = openSync(logFile, "a", 0o600);
  // The shell only sets the umask. In a session of its own, the server is spared a Ctrl-C meant for the daemon,
  // which needs the store to shut down cleanly.
  const child = spawn("/bin/sh", ["-c", 'umask 077 && exec "$@"', "sh", file, ...args], {
    cwd: home,
    env,
    detached: true,
    stdio: ["ignore", output, output],
  });
  closeSync(output);
  await once(child, "spawn");
  child.unref();
  const server = child.pid === undefined ? undefined : readProcess(child.pid);
  return server && (await becomesReady(server, settings)) ? server : undefined;
}

/** False if it exits first. One that stays silent is left running: it may be waiting for a slow disk. */
async function becomesReady(server: ProcessIdentity, settings: RedisSettings): Promise<boolean> {
  const deadline = performance.now() + READY_TIMEOUT_MS;
  const which = `redis-server (pid ${server.pid}, port ${settings.port})`;
  while (isAlive(server)) {
    const result = await ping(settings);
    if (result === "ready") return true;
    if (result === "wrong-password") {
      throw new ServerError(
        `${which} refuses the password in ${join(settings.home, CONFIG_NAME)}. Stop it, and try again.`,
      );
    }
    if (performance.now() > deadline) {
      throw new ServerError(
        `${which} gave no answer in ${READY_TIMEOUT_MS / 1000} s. See ${join(settings.home, LOG_NAME)}.`,
      );
    }
    await sleep(READY_POLL_MS);
  }
  return false;
}

function setDataAside({ home }: RedisSettings): string {
  const aside = join(home, `${DATA_NAME}.damaged`);
  rmSync(aside, { recursive: true, force: true });
  renameSync(join(home, DATA_NAME), aside);
  return aside;
}

function readLog({ home }: RedisSettings): string {
  return readFileSync(join(home, LOG_NAME), "utf8");
}

/** Redis quotes a line of its configuration that it rejects, and that line may hold the password. */
function lastWords(settings: RedisSettings): string {
  const lines = readLog(settings).replaceAll(settings.password, "***").trim().split("\n");
  const last = lines.at(-1) ?? "";
  const logged = /^\d+:\w \d+ \w+ \d+ [\d:.]+ . (.*)/.exec(last)?.[1];
  return logged ?? (lines.slice(-3).join(" ") || "it exited without a word");
}
