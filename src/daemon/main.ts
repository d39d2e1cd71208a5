import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { setFlagsFromString } from "node:v8";
import { schedule } from "node-cron";
import { RedisSupervisor } from "../servers/redis.ts";
import { describeStore } from "../store/address.ts";
import { loadBallot } from "./ballot-file.ts";
import { Driver } from "./driver.ts";
import { messageOf } from "./errors.ts";
import { moveIn, type HomeOptions } from "./home.ts";
import { openLog, type Log, type LogOptions } from "./log.ts";

const PRUNE_SCHEDULE = "*/20 * * * * *";
const LOG_FLUSH_MS = 500;
/** Time for the caller to print an error and set the exit code. */
const LINGER_MS = 200;
const SIGNALS = ["SIGTERM", "SIGINT"] as const;

export type DaemonOptions = HomeOptions & LogOptions;

/** Runs one node until it is told to shut down. */
export async function runDaemon(options: DaemonOptions): Promise<void> {
  // A daemon lives long and mostly idles. By default V8 would keep twice the memory that it needs.
  for (const flag of ["--optimize-for-size", "--semi-space-growth-factor=1"]) setFlagsFromString(flag);
  const home = await moveIn(options);
  const ballot = loadBallot(home.dir);
  const log = openLog(home.dir, home.name, options);
  const server = home.ownsStore ? new RedisSupervisor(home.dir, log) : undefined;
  try {
    await server?.start();
    log.info(`${home.name} is starting in ${home.dir}, with the store at ${describeStore(home.address)}`);
    await serve(new Driver(home, ballot, log), log);
    log.info(`${home.name} has shut down`);
  } catch (error) {
    log.error(`${home.name} cannot go on: ${messageOf(error)}`, { stack: (error as Error).stack });
    throw error;
  } finally {
    await server?.stop();
    await closeLog(log);
    // An agent in flight is the next daemon's to wait for. It must not keep this process, and so the lock, alive.
    setTimeout(() => process.exit(), LINGER_MS).unref();
  }
}

async function serve(driver: Driver, log: Log): Promise<void> {
  const pruning = schedule(
    PRUNE_SCHEDULE,
    () => {
      driver.pruneEditions();
    },
    { timezone: "UTC", suppressMissedWarning: true },
  );
  // A terminal that closes is no reason to stop services.
  process.on("SIGHUP", () => undefined);
  const impatience = new Promise<void>((resolve) => {
    onSignals(() => {
      log.info("Shutting down: resources move away first. A second signal exits at once, and leaves them running.");
      driver.leave();
      onSignals(resolve);
    });
  });
  try {
    await Promise.race([driver.ended, impatience]);
  } finally {
    await pruning.destroy();
    await driver.close();
  }
}

/** Replaces the handler. There always is one, so that no signal falls through to the default and ends the process. */
function onSignals(handler: () => void): void {
  for (const signal of SIGNALS) {
    const earlier = process.listeners(signal);
    process.on(signal, handler);
    for (const listener of earlier) process.off(signal, listener);
  }
}

async function closeLog(log: Log): Promise<void> {
  const flushed = once(log.transports[0] ?? log, "finish");
  log.end();
  await Promise.race([flushed.catch(() => undefined), sleep(LOG_FLUSH_MS)]);
}
