import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { schedule } from "node-cron";
import type { Ballot } from "../cluster/voter.ts";
import { describeStore } from "../store/address.ts";
import { NewerFormatError } from "../store/format.ts";
import { messageOf } from "../system/errors.ts";
import { loadBallot } from "./ballot-file.ts";
import { Door } from "./door.ts";
import { Driver } from "./driver.ts";
import { PermanentError } from "./errors.ts";
import { moveIn, type Home, type HomeOptions } from "./home.ts";
import { openLog, type Log, type LogOptions } from "./log.ts";
import { dismissalOf, retireNode } from "./retirement.ts";
import { listenToSignals, type Signals } from "./signals.ts";
import { StoreKeeper } from "./store-keeper.ts";
import { spareMemory } from "./thrift.ts";

const PRUNE_SCHEDULE = "*/20 * * * * *";
const LOG_FLUSH_MS = 500;
/** Time for the caller to print an error and set the exit code. */
const LINGER_MS = 200;

export interface DaemonOptions extends HomeOptions, LogOptions {
  /** Called once the directory holds a node, and is this daemon's alone. `warn` writes to its log. */
  readonly onMovedIn?: (warn: (message: string) => void) => void;
}

/** Runs one node until it is told to shut down. */
export async function runDaemon(options: DaemonOptions): Promise<void> {
  spareMemory();
  const signals = listenToSignals();
  const home = await moveIn(options);
  const ballot = loadBallot(home.dir);
  const log = openLog(home.dir, home.name, options);
  try {
    options.onMovedIn?.((message) => log.warn(message));
    const { dismissed } = await runNode(home, ballot, signals, log);
    if (dismissed) {
      await retireNode(home.dir, home);
      throw new PermanentError(dismissalOf(home));
    }
    log.info(`${home.name} has shut down`);
  } catch (error) {
    const stack =
      error instanceof PermanentError || error instanceof NewerFormatError ? undefined : (error as Error).stack;
    log.error(`${home.name} cannot go on: ${messageOf(error)}`, { stack });
    throw error;
  } finally {
    await closeLog(log);
    // An agent in flight is the next daemon's to wait for. It must not keep this process, and so the lock, alive.
    setTimeout(() => process.exit(), LINGER_MS).unref();
  }
}

async function runNode(home: Home, ballot: Ballot, signals: Signals, log: Log): Promise<{ dismissed: boolean }> {
  const { dir, name, address } = home;
  const keeper = home.ownsStore ? new StoreKeeper(home, ballot, log) : undefined;
  try {
    await keeper?.start();
    log.info(`${name} is starting in ${dir}, with the store at ${describeStore(address)}`);
    const driver = new Driver(home, ballot, log, (newer) => keeper?.show(newer));
    const door = new Door({ dir, name, log, storeOpened: keeper && (() => keeper.opened()) });
    return await serve(driver, door, signals, log);
  } finally {
    await keeper?.stop();
  }
}

async function serve(driver: Driver, door: Door, signals: Signals, log: Log): Promise<{ dismissed: boolean }> {
  const pruning = schedule(
    PRUNE_SCHEDULE,
    () => {
      driver.pruneEditions();
    },
    { timezone: "UTC", suppressMissedWarning: true },
  );
  void signals.shutDown.then(() => {
    log.info("Shutting down: resources move away first. A second signal exits at once, and leaves them running.");
    driver.leave();
  });
  try {
    return await Promise.race([driver.ended, signals.exitAtOnce.then(() => ({ dismissed: false }))]);
  } finally {
    await door.close();
    await pruning.destroy();
    await driver.close();
  }
}

async function closeLog(log: Log): Promise<void> {
  const flushed = once(log.transports[0] ?? log, "finish");
  log.end();
  await Promise.race([flushed.catch(() => undefined), sleep(LOG_FLUSH_MS)]);
}
