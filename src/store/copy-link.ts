// One copy of the store, as the daemons that look after the copies speak to it.
import type { Redis } from "ioredis";
import { countFollowers } from "./followers.ts";
import { Link } from "./link.ts";
import { formatEndpoint, type Access, type Endpoint } from "./sentinel-set.ts";

const TIMEOUT_MS = 500;

export interface CopyState {
  /** Whom it follows, or tries to. Absent on a primary. */
  readonly leader?: Endpoint;
  readonly isLinked: boolean;
  /** For how long it has been without the primary. Zero also if it has had none since it started. */
  readonly orphanedForMs: number;
  readonly followerCount: number;
  readonly hasData: boolean;
  /** Sentinel promotes the replica with the lowest, and never one with 0. Absent on a primary. */
  readonly priority?: number;
  /** How much of the stream of writes it has. */
  readonly offset: number;
  readonly cannotWrite: boolean;
}

/** Each call is tried once, and throws `StoreError`. */
export class CopyLink {
  readonly #link: Link;

  constructor(endpoint: Endpoint, access: Access) {
    this.#link = new Link({ ...endpoint, ...access }, TIMEOUT_MS, `the copy at ${formatEndpoint(endpoint)}`);
  }

  async state(): Promise<CopyState> {
    await this.#link.attempted();
    return this.#link.use(readCopyState);
  }

  async follow({ host, port }: Endpoint): Promise<void> {
    await this.#call("REPLICAOF", host, port);
  }

  async lead(): Promise<void> {
    await this.#call("REPLICAOF", "NO", "ONE");
  }

  /** Until `resumeWrites`, and for `limitMs` at most. */
  async holdWrites(limitMs: number): Promise<void> {
    await this.#call("CLIENT", "PAUSE", limitMs, "WRITE");
  }

  async resumeWrites(): Promise<void> {
    await this.#call("CLIENT", "UNPAUSE");
  }

  async configure(setting: string, value: string | number): Promise<void> {
    await this.#call("CONFIG", "SET", setting, value);
  }

  close(): void {
    this.#link.close();
  }

  async #call(command: string, ...args: (string | number)[]): Promise<void> {
    await this.#link.attempted();
    await this.#link.use((redis) => redis.call(command, ...args));
  }
}

async function readCopyState(redis: Redis): Promise<CopyState> {
  const text = await redis.info("replication", "keyspace", "persistence");
  const field = (name: string): string | undefined => new RegExp(`^${name}:(.*)$`, "m").exec(text)?.[1];
  const leader = field("master_host");
  return {
    ...(leader !== undefined && {
      leader: { host: leader, port: Number(field("master_port")) },
      priority: Number(field("slave_priority")),
    }),
    isLinked: field("master_link_status") === "up",
    orphanedForMs: Math.max(0, Number(field("master_link_down_since_seconds") ?? 0)) * 1000,
    followerCount: countFollowers(text),
    hasData: field("db0") !== undefined,
    offset: Number(field("master_repl_offset")),
    cannotWrite: field("aof_last_write_status") === "err",
  };
}
