import { setTimeout as sleep } from "node:timers/promises";
import { isAlive, type ProcessIdentity } from "../runtime/host.ts";
import { messageOf } from "../system/errors.ts";
import { endServer, ensureRunning, stopRedis, type ServerLog } from "./lifecycle.ts";

/** An adopted server is not our child and sends no exit event, so every server is watched by looking. */
const WATCH_INTERVAL_MS = 250;
const FIRST_BACKOFF_MS = 100;
const LONGEST_BACKOFF_MS = 5000;
/** A server that lasted this long was not in a crash loop, and is restarted at once. */
const STABLE_AFTER_MS = 10_000;

/** Keeps the redis-server of one directory running, from `start` until `stop`. */
export class RedisSupervisor {
  readonly #dir: string;
  readonly #log: ServerLog;
  readonly #stopping = new AbortController();
  /** Gives the server that it watched last. */
  #watching: Promise<ProcessIdentity | undefined> | undefined;

  constructor(dir: string, log: ServerLog) {
    this.#dir = dir;
    this.#log = log;
  }

  /** Resolves when the server answers. If this first start fails, it rejects with a `ServerError` and tries no more. */
  async start(): Promise<void> {
    const started = ensureRunning(this.#dir, this.#log);
    this.#watching = started.then(
      (server) => this.#watch(server),
      () => undefined,
    );
    await started;
  }

  async stop(): Promise<void> {
    this.#stopping.abort();
    await endServer(await this.#watching);
    await stopRedis(this.#dir);
  }

  async #watch(first: ProcessIdentity): Promise<ProcessIdentity | undefined> {
    let server: ProcessIdentity | undefined = first;
    let backoffMs = 0;
    for (;;) {
      if (server) {
        const watchedFrom = performance.now();
        while (isAlive(server)) if (!(await this.#pause(WATCH_INTERVAL_MS))) return server;
        if (performance.now() - watchedFrom >= STABLE_AFTER_MS) backoffMs = 0;
        this.#log.warn(`redis-server (pid ${server.pid}) has died. Starting it again.`);
      }
      if (!(await this.#pause(backoffMs))) return undefined;
      backoffMs = Math.min(Math.max(2 * backoffMs, FIRST_BACKOFF_MS), LONGEST_BACKOFF_MS);
      server = await this.#restart(backoffMs);
    }
  }

  async #restart(nextTryMs: number): Promise<ProcessIdentity | undefined> {
    try {
      return await ensureRunning(this.#dir, this.#log);
    } catch (error) {
      this.#log.warn(`${messageOf(error)} Trying again in ${nextTryMs} ms.`);
      return undefined;
    }
  }

  /** False once the supervisor is told to stop. */
  #pause(durationMs: number): Promise<boolean> {
    return sleep(durationMs, true, { signal: this.#stopping.signal }).catch(() => false);
  }
}
