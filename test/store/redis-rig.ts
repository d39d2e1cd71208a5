// Two real servers, which the shipped classes reach through wires.
import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { Redis } from "ioredis";
import type { Request } from "../../src/cluster/requests.ts";
import type { StoreAddress } from "../../src/store/address.ts";
import { StoreError } from "../../src/store/caller.ts";
import { ClientStore } from "../../src/store/client-store.ts";
import { decode } from "../../src/store/format.ts";
import { HeartbeatStore } from "../../src/store/heartbeat-store.ts";
import { Keys } from "../../src/store/keys.ts";
import { NodeStore } from "../../src/store/node-store.ts";
import { startRedis, type TestRedis } from "../support/redis.ts";
import { until } from "../support/until.ts";
import { UNANSWERED, type Reply, type Rig } from "./rig.ts";
import { Wire } from "./wire.ts";

// A test cannot set the server's clock, so this moves every stored time the other way. KEYS: requests. ARGV: the step.
const STEP_CLOCK = `
local requests = redis.call("HGETALL", KEYS[1])
for i = 1, #requests, 2 do
  local at, request = string.match(requests[i + 1], "(%d+)( .*)")
  redis.call("HSET", KEYS[1], requests[i], string.format("%.0f", at - ARGV[1]) .. request)
end
for _, key in ipairs(redis.call("KEYS", "*")) do
  local at = redis.call("PEXPIRETIME", key)
  if at > 0 then redis.call("PEXPIREAT", key, string.format("%.0f", at - ARGV[1])) end
end`;

export interface Server extends TestRedis {
  readonly port: number;
  /** One command, on a connection of its own. */
  call(command: string, ...args: (string | number)[]): Promise<unknown>;
}

/** A primary and a spare, with one password. */
export async function startServers(): Promise<[Server, Server]> {
  const [primary, spare] = await Promise.all([startRedis(), startRedis()]);
  const { password } = new URL(primary.url);
  await serverAt(spare, spare.url).call("CONFIG", "SET", "requirepass", password);
  return [serverAt(primary, primary.url), serverAt(spare, withPort(primary.url, new URL(spare.url).port))];
}

export async function redisRig([primary, spare]: [Server, Server]): Promise<Rig> {
  const address = { url: primary.url, cluster: randomUUID() };
  const [a, b] = await Promise.all([openPeer(address), openPeer(address)]);
  const client = new ClientStore(address);
  const replication = await new Wire().open();
  const serveBoth = async (server: Server) => void (await Promise.all([a.reach(server), b.reach(server)]));
  const promote = (server: Server) => server.call("REPLICAOF", "NO", "ONE");
  let stalled: Promise<void> | undefined;

  /** Returns when the replica has all that the leader has. */
  async function follow(replica: Server, leader: Server) {
    const mark = randomUUID();
    await leader.call("SET", "mark", mark);
    await leader.call("CONFIG", "SET", "repl-diskless-sync-delay", 0);
    await replica.call("CONFIG", "SET", "masterauth", new URL(leader.url).password);
    replication.leadTo(leader.port);
    await replica.call("REPLICAOF", "127.0.0.1", replication.port);
    await until("the replica to catch up", async () => (await replica.call("GET", "mark")) === mark);
  }

  await serveBoth(primary);
  return {
    a,
    b,
    async ask(request) {
      await until("the client to connect", () => client.readVersions());
      return client.ask(request, 0);
    },
    wait: sleep,
    stepClock: async (ms) => void (await primary.call("EVAL", STEP_CLOCK, 1, new Keys(address.cluster).requests, ms)),
    stall(ms) {
      const pid = primary.pid();
      process.kill(pid, "SIGSTOP");
      stalled = sleep(ms).then(() => {
        process.kill(pid, "SIGCONT");
        stalled = undefined;
      });
    },
    isStalled: () => stalled !== undefined,
    flush: async () => void (await primary.call("FLUSHALL")),
    async restartEmpty() {
      await primary.wipe();
      await primary.start();
      await Promise.all([follow(spare, primary), serveBoth(primary)]);
    },
    async cutReplica() {
      await follow(spare, primary);
      replication.cut();
    },
    async promoteReplica() {
      await promote(spare);
      await serveBoth(spare);
    },
    async split() {
      await follow(spare, primary);
      await promote(spare);
      await b.reach(spare);
    },
    // The old primary then serves again, so that tests read what it has kept.
    async rejoin() {
      await follow(primary, spare);
      await promote(primary);
      await serveBoth(primary);
    },
    async close() {
      await stalled;
      await Promise.all([promote(primary), promote(spare)]);
      for (const part of [a, b, client, replication]) part.close();
    },
  };
}

async function openPeer({ url, cluster }: StoreAddress) {
  const wire = await new Wire().open();
  const address = { url: withPort(url, wire.port), cluster };
  const pushes = [];
  const node = new NodeStore(address, (push) => pushes.push(push));
  const heartbeats = new HeartbeatStore(address);
  let server: Server;
  let canBeat = false;
  heartbeats.onReady(() => (canBeat = true));

  async function reach(next: Server) {
    [server, canBeat] = [next, false];
    wire.leadTo(server.port);
    await until("every connection", () => canBeat && wire.isSubscribed && node.fetch(["edition"]));
  }

  return {
    pushes,
    post: (notice) => replyTo(node.post(notice)),
    fetch: (slots) => replyTo(node.fetch(slots)),
    beat: (heartbeat) => replyTo(heartbeats.beat(heartbeat)),
    collect: () => replyTo(node.collectRequests().then((all) => all.map((text) => decode(text, "it") as Request))),
    answer: (answer) => replyTo(node.answer(answer)),
    cut: () => wire.cut(),
    heal: () => reach(server),
    reach,
    close: () => [node, heartbeats, wire].forEach((part) => part.close()),
  };
}

function replyTo<T>(command: Promise<T>): Reply<T> {
  return command.catch((error) => {
    if (error instanceof StoreError) return UNANSWERED;
    throw error;
  });
}

function serverAt(redis: TestRedis, url: string): Server {
  return {
    ...redis,
    url,
    port: Number(new URL(url).port),
    call(command, ...args) {
      const connection = new Redis(url, { protocol: 2, enableReadyCheck: false, disableClientInfo: true });
      return connection.call(command, ...args).finally(() => connection.disconnect());
    },
  };
}

function withPort(url: string, port: number | string): string {
  return Object.assign(new URL(url), { port: String(port) }).href;
}
