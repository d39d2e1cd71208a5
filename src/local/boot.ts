// Starts nodes' daemons, and sees each one through to its admission.
import { existsSync } from "node:fs";
import { delimiter, join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { connect, type Client } from "../client/client.ts";
import type { Deadline } from "../client/deadline.ts";
import { SystoleError } from "../client/errors.ts";
import { awaited, type Sighting } from "../client/lookout.ts";
import { packageRoot } from "../runtime/package-root.ts";
import type { Program } from "./anchor.ts";
import { ballotOf, membersOf } from "./ballots.ts";
import { renewCommandCertificate } from "./founding.ts";
import type { LocalCluster } from "./layout.ts";
import { exclusively } from "./lock.ts";
import type { Machine } from "./machine.ts";
import { provideRedis } from "./redis.ts";

const POLL_MS = 25;
/** Each late fence costs one more start. More than a few mean that something else is wrong. */
const MAX_STARTS = 4;
const PRESENT = ["online", "standby", "maintenance"];

export interface Patience {
  readonly deadline: Deadline;
  readonly signal?: AbortSignal;
  readonly onProgress?: (message: string) => void;
}

export interface Booted {
  readonly node: string;
  /** `daemon`: the machine was on, and the new daemon adopts what runs there. */
  readonly started: "machine" | "daemon" | "nothing";
  /** False if it runs, but there is no quorum to join. */
  readonly online: boolean;
}

/** Starts those of `nodes` that do not run. Returns when all are online, or have no quorum to join. */
export async function boot(cluster: LocalCluster, nodes: readonly Machine[], patience: Patience): Promise<Booted[]> {
  const { deadline, signal, onProgress } = patience;
  await exclusively(join(cluster.dir, "credentials"), deadline, () => renewCommandCertificate(cluster));
  const members = membersOf(cluster);
  const redisDir = await provideRedis(patience);
  const arrivals = nodes.map((node) => new Arrival(node, daemonOf(cluster, node, redisDir), deadline));
  const starts = await Promise.allSettled(arrivals.map((arrival) => arrival.start()));
  for (const start of starts) if (start.status === "rejected") throw start.reason;

  const client = await connect({ dir: cluster.dir, reachTimeoutMs: 0 });
  let told = "";
  try {
    for (;;) {
      signal?.throwIfAborted();
      const sighting = await glance(client);
      for (const arrival of arrivals) await arrival.observe(sighting, client);
      for (const arrival of arrivals) await arrival.keepAlive();
      const alone = !hasMajority(members);
      const missing = arrivals.filter((arrival) => !(alone ? arrival.isRunning : arrival.online));
      if (missing.length === 0) {
        return arrivals.map(({ node, started }) => ({ node: node.name, started, online: !alone }));
      }

      const waiting = `waiting for ${missing.map(({ node }) => node.name).join(", ")} to come online`;
      if (deadline.passed) throw timedOut(cluster, `${deadline.timedOut} ${waiting}.`, sighting);
      if (waiting !== told) onProgress?.(waiting);
      told = waiting;
      await sleep(POLL_MS);
    }
  } finally {
    client.close();
  }
}

/** One node on its way into the cluster. */
class Arrival {
  readonly node: Machine;
  started: Booted["started"] = "nothing";
  online = false;
  readonly #daemon: Program;
  readonly #deadline: Deadline;
  #starts = 0;
  #startedAt = 0;
  #formerIncarnation = -Infinity;
  /** For a while after a quick restart, the cluster still shows the node's former self as online. */
  #mayBeFormerSelf = false;

  constructor(node: Machine, daemon: Program, deadline: Deadline) {
    this.node = node;
    this.#daemon = daemon;
    this.#deadline = deadline;
  }

  /** Without quorum nobody admits a node. A daemon that has stored a new incarnation has got past its own checks. */
  get isRunning(): boolean {
    return (ballotOf(this.node)?.incarnation ?? -Infinity) > this.#formerIncarnation;
  }

  async start(): Promise<void> {
    const { node } = this;
    // In an empty directory the daemon would found a cluster of its own.
    if (!existsSync(join(node.dir, "node.json"))) {
      throw new SystoleError(
        "failed",
        `${node.name} has lost its files, and cannot rejoin. Restore ${node.dir} from a copy.`,
      );
    }
    await exclusively(node.dir, this.#deadline, async () => {
      const wasOn = node.power() === "on";
      if (wasOn && node.main()) return;
      if (this.started !== "machine") this.started = wasOn ? "daemon" : "machine";
      this.online = false;
      this.#starts++;
      this.#startedAt = Date.now();
      this.#formerIncarnation = ballotOf(node)?.incarnation ?? -Infinity;
      this.#mayBeFormerSelf = true;
      if (wasOn) await node.thaw(); // A new daemon must not adopt paused services.
      await node.start(this.#daemon);
    });
  }

  /** A fence that was meant for the node's former self cannot be recalled, so the answer to one is to boot again. */
  async keepAlive(): Promise<void> {
    const { node } = this;
    // In this order, since a power cut is written down before anything is killed.
    const [daemon, power] = [node.main(), node.power()];
    if (power === "on" && daemon) return;
    if (power === "fenced" && this.#starts < MAX_STARTS) return this.start();
    const words = node.lastWords();
    const why = {
      on: `The daemon of ${node.name} ended as it started. ${words ? `Its last words:\n${words}` : "It said nothing."}`,
      fenced: `${node.name} was fenced each time that it booted. "systole history" says why.`,
      off: `${node.name} was powered off while it booted.`,
    };
    throw new SystoleError("failed", why[power]);
  }

  async observe(sighting: Sighting | undefined, client: Client): Promise<void> {
    this.online = false;
    if (sighting?.type !== "overview") return;
    const { nodes, quorum, controller } = sighting.overview;
    if (!quorum || controller === null) return;
    const seen = nodes.find(({ name }) => name === this.node.name);
    const present = seen !== undefined && PRESENT.includes(seen.state);
    if (!this.#mayBeFormerSelf) this.online = present;
    else if (seen?.witness)
      this.#mayBeFormerSelf = !this.isRunning; // It is never admitted.
    else if (!present || (await this.#wasAdmitted(client))) this.#mayBeFormerSelf = false;
  }

  async #wasAdmitted(client: Client): Promise<boolean> {
    const history = (await unlessUnreachable(client.history(this.#deadline))) ?? [];
    const admission = history.findLast(
      (entry) => entry.type === "member" && entry.member === this.node.name && entry.state === "up",
    );
    return admission !== undefined && Date.parse(admission.at) >= this.#startedAt;
  }
}

function daemonOf(cluster: LocalCluster, node: Machine, redisDir: string | undefined): Program {
  // That URL would take the node to another store. Paths are made absolute, as the node has its own working directory.
  const { SYSTOLE_STORE_URL, SYSTOLE_AGENT_PATH, CEPH_CONF, ...env } = process.env;
  const absolute = (paths?: string): string | undefined =>
    paths
      ?.split(delimiter)
      .map((path) => path && resolve(path))
      .join(delimiter);
  return {
    file: process.execPath,
    args: [join(packageRoot(), "dist", "systole.cjs"), "daemon", "--quiet", "--dir", node.dir],
    env: {
      ...env,
      ...(redisDir !== undefined && { PATH: [env.PATH, redisDir].filter(Boolean).join(delimiter) }),
      SYSTOLE_DIR: cluster.dir,
      SYSTOLE_AGENT_PATH: absolute(SYSTOLE_AGENT_PATH),
      CEPH_CONF: CEPH_CONF && resolve(CEPH_CONF),
    },
  };
}

function hasMajority(members: readonly Machine[]): boolean {
  return members.filter((member) => member.main()?.paused === false).length > members.length / 2;
}

/** One look, which finds nothing until a node's heartbeat has reached the store. */
async function glance(client: Client): Promise<Sighting | undefined> {
  const next = await unlessUnreachable(client.watch().next());
  return next?.done === false ? next.value : undefined;
}

async function unlessUnreachable<T>(call: Promise<T>): Promise<T | undefined> {
  try {
    return await call;
  } catch (error) {
    if (error instanceof SystoleError && error.kind === "unreachable") return undefined;
    throw error;
  }
}

function timedOut({ dir }: LocalCluster, message: string, sighting: Sighting | undefined): SystoleError {
  const outstanding = sighting ? awaited(sighting) : "a first heartbeat";
  return new SystoleError("timeout", `${message} Outstanding: ${outstanding}. The logs are ${dir}/*/systole.log.`);
}
