import { Redis } from "ioredis";
import { failureOf, type StoreError } from "./caller.ts";
import type { Access, Endpoint } from "./sentinel-set.ts";

/** The first attempt comes soon, as a copy drops its clients at the moment that it is promoted. */
const FIRST_RECONNECT_MS = 20;
const RECONNECT_MS = 100;
/** A server that has refused this often is not just restarting, and is tried at a pace that costs less. */
const EAGER_ATTEMPTS = 30;
const PATIENT_RECONNECT_MS = 400;

/** A URL, or a place on the network. */
export type Server = string | (Endpoint & Access);

/**
 * A connection to one server that fails fast and comes back by itself. ioredis would queue commands while it is
 * offline, send unanswered ones again, and stay on a frozen server for ever; here a command is tried once, and within a
 * time limit.
 */
export class Link {
  readonly #redis: Redis;
  readonly #complaint: string;
  #trouble = "it has not answered yet";

  /** `complaint` begins the message of every error. */
  constructor(server: Server, timeoutMs: number, complaint: string) {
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
      connectTimeout: timeoutMs,
      commandTimeout: timeoutMs,
      retryStrategy: pauseBefore,
    } as const;
    this.#redis = typeof server === "string" ? new Redis(server, options) : new Redis({ ...server, ...options });
    this.#redis.on("error", (error: Error) => (this.#trouble = error.message));
    this.#redis.on("ready", () => (this.#trouble = "the connection was cut"));
  }

  /** Calls back each time that the connection is made. */
  onReady(listener: () => void): void {
    this.#redis.on("ready", listener);
  }

  /** Resolves when the attempt to connect that is under way has ended, one way or the other. */
  async attempted(): Promise<void> {
    if (this.#redis.status !== "connecting" && this.#redis.status !== "connect") return;
    await new Promise<void>((resolve) => {
      const done = (): void => {
        this.#redis.off("ready", done).off("close", done).off("error", done).off("end", done);
        resolve();
      };
      this.#redis.on("ready", done).on("close", done).on("error", done).on("end", done);
    });
  }

  async use<T>(command: (redis: Redis) => Promise<T>): Promise<T> {
    if (this.#redis.status !== "ready") throw this.#failure(this.#trouble);
    try {
      return await command(this.#redis);
    } catch (error) {
      const { message } = error as Error;
      if (message === "Command timed out") this.#redis.disconnect(true);
      // The cause is left out: ioredis attaches the command's arguments, which may hold secrets.
      throw this.#failure(message);
    }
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

  #failure(trouble: string): StoreError {
    return failureOf(this.#complaint, trouble);
  }
}

function pauseBefore(attempt: number): number {
  if (attempt === 1) return FIRST_RECONNECT_MS;
  return attempt <= EAGER_ATTEMPTS ? RECONNECT_MS : PATIENT_RECONNECT_MS;
}
