// A local cluster's replicated store, seen from outside: each copy and Sentinel is asked directly, not through systole.
import { Redis } from "ioredis";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { storeKeepers } from "../../src/cluster/seats.ts";
import { loadBallot } from "../../src/daemon/ballot-file.ts";
import { Machine } from "../../src/local/machine.ts";
import { until } from "./until.ts";

const TIMEOUT_MS = 5000;
/** Past any election that was begun and not won. */
const EPOCH_LEAP = 100;

export class StoreCopies {
  readonly #dir: string;

  constructor(clusterDir: string) {
    this.#dir = clusterDir;
  }

  /** Runs `work` on a connection of its own to that node's copy. */
  async onCopy<T>(node: string, work: (redis: Redis) => Promise<T>): Promise<T> {
    return this.#visit(this.#sites().get(node).storePort, work);
  }

  async onPrimary<T>(work: (redis: Redis) => Promise<T>): Promise<T> {
    return this.onCopy(await this.primary(), work);
  }

  /** The node that holds the primary, once every running copy follows it and every running Sentinel could replace it. */
  async primary(): Promise<string> {
    return until("the store's copies and Sentinels to agree", async () => {
      const live = [...this.#sites()].filter(([node]) => new Machine(this.#dir, node).main()?.paused === false);
      const roles = await Promise.all(live.map(([node]) => this.onCopy(node, (redis) => redis.role())));
      const [primary, { storePort }] = live[roles.findIndex(([role]) => role === "master")];
      const followers = roles.filter(([, , port, link]) => Number(port) === storePort && link === "connected");
      const views = await Promise.all(live.map(([, { sentinelPort }]) => this.#visit(sentinelPort, viewOf)));
      const others = live.length - 1;
      const isAgreed = views.every(
        (view) => view.port === storePort && view.replicas >= others && view.peers >= others,
      );
      return followers.length === others && isAgreed && primary;
    });
  }

  /**
   * Puts the primary on the first of `nodes`, unless one of them has it. SENTINEL FAILOVER would pick its own heir, so
   * the Sentinels are told the outcome, as one tells another, and the daemons then give the copies their roles.
   */
  async movePrimary(...nodes: string[]): Promise<void> {
    if (nodes.includes(await this.primary())) return;
    const sites = this.#sites();
    const { storePort } = sites.get(nodes[0]);
    const announce = async (sentinel: Redis) => {
      const [{ name, "config-epoch": epoch }] = await list(sentinel, "MASTERS");
      const [{ ip, port, runid }] = await list(sentinel, "SENTINELS", name);
      const next = Number(epoch) + EPOCH_LEAP;
      await sentinel.publish("__sentinel__:hello", [ip, port, runid, next, name, ip, storePort, next].join());
    };
    await this.#visit(sites.get(nodes[0]).sentinelPort, announce);
    await until(`the primary to move to ${nodes[0]}`, async () => (await this.primary()) === nodes[0]);
  }

  #sites() {
    const keepers = storeKeepers(loadBallot(join(this.#dir, "node1")).ledger);
    return new Map(keepers.map(({ name, site }) => [name, site]));
  }

  async #visit<T>(port: number, work: (redis: Redis) => Promise<T>): Promise<T> {
    const read = (name: string) => readFileSync(join(this.#dir, "credentials", name), "utf8");
    const redis = new Redis({
      host: "127.0.0.1",
      port,
      password: read("password").trim(),
      tls: { ca: read("ca.crt"), cert: read("node.crt"), key: read("node.key") },
      lazyConnect: true,
      enableReadyCheck: false,
      retryStrategy: null,
      commandTimeout: TIMEOUT_MS,
    });
    redis.on("error", () => undefined);
    try {
      await redis.connect();
      return await work(redis);
    } finally {
      redis.disconnect();
    }
  }
}

/** Whom a Sentinel takes for the primary, and how many healthy replicas and other Sentinels it knows. */
async function viewOf(sentinel: Redis) {
  const [{ name, port, flags }] = await list(sentinel, "MASTERS");
  const count = async (what: string, healthy: string) =>
    (await list(sentinel, what, name)).filter((entry) => entry.flags === healthy).length;
  return {
    port: flags === "master" && Number(port),
    replicas: await count("REPLICAS", "slave"),
    peers: await count("SENTINELS", "sentinel"),
  };
}

async function list(sentinel: Redis, ...question: string[]): Promise<Record<string, string>[]> {
  const entries = (await sentinel.call("SENTINEL", ...question)) as string[][];
  return entries.map((fields) =>
    Object.fromEntries(fields.flatMap((field, i) => (i % 2 ? [[fields[i - 1], field]] : []))),
  );
}
