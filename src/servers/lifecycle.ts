import { spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, existsSync, openSync, readFileSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { isAlive, readProcess, type ProcessIdentity } from "../runtime/host.ts";
import { PRIVATE_FILE } from "../system/private-files.ts";
import { serverCommand } from "./command.ts";
import { ServerError } from "./errors.ts";
import { ping } from "./ping.ts";
import { obstacleToListening } from "./ports.ts";
import { configNameOf, findRedisProcess, signal, waitForExit } from "./processes.ts";
import { logOf, type Server } from "./server.ts";
import { loadSettings, redisHome } from "./settings.ts";

export interface ServerLog {
  info(message: string): void;
  warn(message: string): void;
}

const READY_POLL_MS = 10;
const STOP_TIMEOUT_MS = 10_000;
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

/** Returns once the loopback server of `dir` answers: the one that is running already, or else a new one. */
export async function ensureRunning(dir: string, log: ServerLog): Promise<ProcessIdentity> {
  const server = await loadSettings(dir);
  const survivor = await adopt(server, log);
  return survivor && (await becomesReady(survivor, server)) ? survivor : startServer(server, log);
}

/** The process that an earlier daemon has left, if any. One that serves the same data in another way is stopped. */
export async function adopt(server: Server, log: ServerLog): Promise<ProcessIdentity | undefined> {
  const survivor = findRedisProcess(server.home);
  if (!survivor) return undefined;
  if (configNameOf(survivor.pid) !== server.configName) {
    await stopServer(server.home);
    return undefined;
  }
  log.info(`Adopted the ${server.name} that is running on port ${server.port} (pid ${survivor.pid}).`);
  return survivor;
}

/** Returns once it answers. Its configuration must have been written. */
export async function startServer(server: Server, log: ServerLog): Promise<ProcessIdentity> {
  let started = await launch(server);
  if (!started && DAMAGED_DATA.test(readLog(server))) {
    // Nothing is lost for good: other copies, and the nodes, put back what the store lacks.
    log.warn(`The store's data is damaged, so it starts empty. The files are now in ${setDataAside(server)}.`);
    started = await launch(server);
  }
  if (!started) throw new ServerError(`${server.name} did not start: ${lastWords(server)} (from ${logOf(server)})`);
  log.info(`Started ${server.name} on port ${server.port} (pid ${started.pid}).`);
  return started;
}

/** Ends the redis-server of `dir`, if it runs, and returns when it is gone. Its data stays. */
export async function stopRedis(dir: string): Promise<void> {
  await stopServer(redisHome(dir));
}

/** Ends the server that works in `home`. It is asked first, unless `how` is SIGKILL. */
export async function stopServer(home: string, how?: "SIGKILL"): Promise<void> {
  await endServer(findRedisProcess(home), how);
}

/** For a server that is known already. It could not be found again if its directory has been deleted. */
export async function endServer(
  running: ProcessIdentity | undefined,
  how: "SIGTERM" | "SIGKILL" = "SIGTERM",
): Promise<void> {
  if (!running) return;
  signal(running, how);
  signal(running, "SIGCONT"); // A paused server would never see the request.
  if (await waitForExit(running, STOP_TIMEOUT_MS)) return;
  signal(running, "SIGKILL");
  if (await waitForExit(running, STOP_TIMEOUT_MS)) return;
  throw new ServerError(`redis-server (pid ${running.pid}) outlived SIGKILL. Check the disk that holds its data.`);
}

export async function checkPort({ home, host, port }: Server): Promise<void> {
  const obstacle = await obstacleToListening(port, host);
  if (obstacle === undefined) return;
  const cause =
    obstacle === "EADDRINUSE"
      ? `another program listens on it. Find it with "ss -ltnp sport = :${port}" and stop it`
      : `it cannot be used (${obstacle}). Check that this machine has that address`;
  throw new ServerError(`Port ${port} on ${host} belongs to the store in ${home}, but ${cause}.`);
}

/** Undefined if the server exited instead of becoming ready. */
async function launch(server: Server): Promise<ProcessIdentity | undefined> {
  const { file, args, env } = serverCommand(server);
  await checkPort(server);
  const logFile = logOf(server);
  if (existsSync(logFile)) renameSync(logFile, `${logFile}.previous`);
  const output = openSync(logFile, "a", PRIVATE_FILE);
  // The shell only sets the umask. In a session of its own, the server is spared a Ctrl-C meant for the daemon,
  // which needs the store to shut down cleanly.
  const child = spawn("/bin/sh", ["-c", 'umask 077 && exec "$@"', "sh", file, ...args], {
    cwd: server.home,
    env,
    detached: true,
    stdio: ["ignore", output, output],
  });
  closeSync(output);
  await once(child, "spawn");
  child.unref();
  const started = child.pid === undefined ? undefined : readProcess(child.pid);
  return started && (await becomesReady(started, server)) ? started : undefined;
}

/** False if it exits first. One that stays silent is left running: it may be waiting for a slow disk. */
async function becomesReady(running: ProcessIdentity, server: Server): Promise<boolean> {
  const { name, home, configName, port, readyTimeoutMs } = server;
  const deadline = performance.now() + readyTimeoutMs;
  const which = `${name} (pid ${running.pid}, port ${port})`;
  while (isAlive(running)) {
    const result = await ping(server);
    if (result === "ready") return true;
    if (result === "wrong-password") {
      throw new ServerError(`${which} refuses the password in ${join(home, configName)}. Stop it, and try again.`);
    }
    if (performance.now() > deadline) {
      throw new ServerError(`${which} gave no answer in ${readyTimeoutMs / 1000} s. See ${logOf(server)}.`);
    }
    await sleep(READY_POLL_MS);
  }
  return false;
}

function setDataAside({ home }: Server): string {
  const aside = join(home, `${DATA_NAME}.damaged`);
  rmSync(aside, { recursive: true, force: true });
  renameSync(join(home, DATA_NAME), aside);
  return aside;
}

function readLog(server: Server): string {
  return readFileSync(logOf(server), "utf8");
}

/** Redis quotes a line of its configuration that it rejects, and that line may hold the password. */
function lastWords(server: Server): string {
  const lines = readLog(server).replaceAll(server.password, "***").trim().split("\n");
  const last = lines.at(-1) ?? "";
  const logged = /^\d+:\w \d+ \w+ \d+ [\d:.]+ . (.*)/.exec(last)?.[1];
  return logged ?? (lines.slice(-3).join(" ") || "it exited without a word");
}
