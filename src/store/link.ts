import { Redis } from "ioredis";
import { failureOf, type StoreError } from "./caller.ts";
import type { Access, Endpoint } from "./sentinel-set.ts";

/** The first attempt comes soon, as a copy drops its clients at the moment that it is promoted. */
const FIRST_RECONNECT_MS = 20;
const RECONNECT_MS = 100;
/** A server that has refused this often is not just restarting, and is tried at a pace that costs less. */
const EAGER_ATTEMPTS = 30;
const PATIENT_RECONNECT_MS = 400;
/**
 * A server whose machine has taken the call gets this long to let the caller in. If all who wait for a busy server hung
 * up and called again, it would spend its time on handshakes that nobody finishes, and never recover.
 */
const HANDSHAKE_MS = 5000;
/** For this long after such a wait, a late reply is put down to the server, and not to a cut that calls for a new start. */
const LENIENT_MS = 10_000;

/** A URL, or a place on the network. */
export type Server = string | (Endpoint & Access);

/**
 * A connection to one server that fails fast and comes back by itself. ioredis would queue commands while it is
 * offline, send unanswered ones again, and stay on a frozen server for ever; here a command is tried once, and within a
 * time limit.
 */
export class Link {
  readonly #redis: Redis;
  readonly #timeoutMs: number;
  readonly #complaint: string;
  #attempt: Promise<void> | undefined;
  #lenientUntilMs = 0;
  #trouble = "it has not answered yet";

  /** `complaint` begins the message of every error. */
  constructor(server: Server, timeoutMs: number, complaint: string) {
    this.#timeoutMs = timeoutMs;
    this.#complaint = complaint;
    const options = {
      protocol: 2,
      enableOfflineQueue: false,
      autoResendUnfulfilledCommands: false,
      autoResubscribe: false,
      maxRetriesPerRequest: 0,
      enableReadyCheck: false,
      disableClientInfo: true,
      disconnectTimeout: 0,
      connectTimeout: timeoutMs + HANDSHAKE_MS,
      commandTimeout: timeoutMs + HANDSHAKE_MS,
      retryStrategy: pauseBefore,
    } as const;
    this.#redis = typeof server === "string" ? new Redis(server, options) : new Redis({ ...server, ...options });
    this.#redis.on("error", (error: Error) => (this.#trouble = error.message));
    this.#redis.on("ready", () => (this.#trouble = "the connection was cut"));
    this.#redis.on("connecting", () => void (this.#attempt = this.#watchAttempt()));
  }

  /** Calls back each time that the connection is made. */
  onReady(listener: () => void): void {
    this.#redis.on("ready", listener);
  }

  /** Resolves when the attempt to connect that is under way has ended, one way or the other, or is overdue. */
  async attempted(): Promise<void> {
    // ioredis tells of an attempt a tick after it has begun.
    if (this.#redis.status === "connecting") await new Promise((resolve) => process.nextTick(resolve));
    await this.#attempt;
  }

  async use<T>(command: (redis: Redis) => Promise<T>): Promise<T> {
    if (this.#redis.status !== "ready") throw this.#failure(this.#trouble);
    try {
      const reply = command(this.#redis);
      if (await this.#isInTime(reply)) return await reply;
    } catch (error) {
      // The cause is left out: ioredis attaches the command's arguments, which may hold secrets.
      throw this.#failure((error as Error).message);
    }
    if (performance.now() >= this.#lenientUntilMs) this.#redis.disconnect(true);
    throw this.#failure("Command timed out");
  }

  /** Gives this connection over to listening. Whatever is pushed while it is cut is lost. */
  listen(channel: string, listener: (push: string) => void): void {
    this.#redis.on("message", (_channel: string, push: string) => {
      listener(push);
    });
    this.onReady(() => {
      this.#redis.subscribe(channel).catch(() => {
        this.#redis.disconnect(true);
      });
    });
  }

  close(): void {
    this.#redis.disconnect();
  }

  async #watchAttempt(): Promise<void> {
    const ended = new Promise<void>((resolve) => {
      const done = (): void => {
        this.#redis.off("ready", done).off("close", done).off("error", done).off("end", done);
        resolve();
      };
      this.#redis.on("ready", done).on("close", done).on("error", done).on("end", done);
    });
    this.#lenientUntilMs = 0;
    if (await this.#isInTime(ended)) return;
    this.#trouble = "connect ETIMEDOUT";
    // After a cut has healed, a new call gets through sooner than the kernel repeats the old one.
    if (this.#redis.stream.connecting) this.#redis.stream.destroy();
    else void ended.then(() => (this.#lenientUntilMs = performance.now() + LENIENT_MS));
  }

  /** What has come while this process was busy is in time, though the timer is heard first. */
  #isInTime(work: Promise<unknown>): Promise<boolean> {
    return new Promise((resolve) => {
      const timer = setTimeout(() => setImmediate(resolve, false), this.#timeoutMs);
      const done = (): void => {
        clearTimeout(timer);
        resolve(true);
      };
      work.then(done, done);
    });
  }

  #failure(trouble: string): StoreError {
    return failureOf(this.#complaint, trouble);
  }
}

function pauseBefore(attempt: number): number {
  if (attempt === 1) return FIRST_RECONNECT_MS;
  return attempt <= EAGER_ATTEMPTS ? RECONNECT_MS : PATIENT_RECONNECT_MS;
}
