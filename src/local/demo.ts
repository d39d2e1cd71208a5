// The failover story. Every step that it tells is observed: in the history, in the kernel's lock table, or over HTTP.
import { randomInt } from "node:crypto";
import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { connect, type Client } from "../client/client.ts";
import { Deadline } from "../client/deadline.ts";
import { SystoleError } from "../client/errors.ts";
import { describeFailure, settled } from "../client/goals.ts";
import { boot, type Patience } from "./boot.ts";
import { NoteService, type Answer } from "./demo-service.ts";
import { LocalCluster } from "./layout.ts";
import type { Machine } from "./machine.ts";
import { up } from "./up.ts";

const DEFAULT_TIMEOUT_MS = 120_000;
const POLL_MS = 20;

export interface Step {
  /** Since the demo began. */
  readonly atMs: number;
  readonly tone: "act" | "harm" | "repair" | "well";
  readonly label: string;
  readonly text: string;
}

export interface Audience {
  readonly timeoutMs?: number;
  readonly signal: AbortSignal;
  readonly chapter: (title: string, listing?: readonly string[]) => void;
  readonly step: (step: Step) => void;
  readonly progress: (message: string) => void;
}

type Entry = Awaited<ReturnType<Client["history"]>>[number];

/** Gives the closing sentence, or throws if anything did not hold. Either way it leaves no process and no file. */
export async function runDemo(audience: Audience): Promise<string> {
  const dir = realpathSync(mkdtempSync(join(tmpdir(), "systole-demo-")));
  const clusterDir = join(dir, "cluster");
  const { timeoutMs = DEFAULT_TIMEOUT_MS, signal, progress } = audience;
  const patience = { deadline: new Deadline(timeoutMs), signal, onProgress: progress };
  let client: Client | undefined;
  try {
    const beganAt = Date.now();
    const service = await NoteService.install(dir);
    audience.chapter("Three nodes keep an HTTP service running on a locked volume", ["", ...service.configuration, ""]);
    const sources = [{ name: "demo.crm", text: service.configuration.join("\n") }];
    const { cluster } = await up({ ...patience, dir: clusterDir, nodes: 3, sources });
    client = await connect({ dir: clusterDir });
    return await new Story({ audience, patience, beganAt, service, cluster, client }).tell();
  } catch (error) {
    throw signal.aborted ? signal.reason : error;
  } finally {
    client?.close();
    await LocalCluster.find(clusterDir)?.powerOff();
    rmSync(dir, { recursive: true, force: true });
  }
}

interface Stage {
  readonly audience: Audience;
  readonly patience: Patience;
  readonly beganAt: number;
  readonly service: NoteService;
  readonly cluster: LocalCluster;
  readonly client: Client;
}

class Story {
  readonly #stage: Stage;
  readonly #note = `ticket ${randomInt(1000, 10_000)}`;

  constructor(stage: Stage) {
    this.#stage = stage;
  }

  async tell(): Promise<string> {
    const { audience } = this.#stage;
    const owner = await this.#serve();
    audience.chapter(`${owner.name} loses its power`);
    const { heir, answer, outageMs } = await this.#failOver(owner);
    audience.chapter(`${owner.name} comes back`);
    await this.#rejoin(owner, heir, answer);
    return `All held: one owner at a time, no data lost, and ${seconds(outageMs)} without service.`;
  }

  async #serve(): Promise<Machine> {
    const { service, cluster, client } = this.#stage;
    const { resources } = await client.status();
    const [failure] = resources.flatMap(({ id, failures }) => failures.map((one) => `${id}: ${describeFailure(one)}`));
    insist(failure === undefined, failure ?? "");

    const joined = await this.#happened("the nodes to join", 0, (entry) => entry.type === "member");
    this.#step(
      "well",
      "online",
      `${cluster.machines.map(({ name }) => name).join(", ")}: a daemon and a copy of the store each`,
      joined,
    );
    const owner = await this.#lockOwner(0, "well");
    const started = await this.#happened("web to start", 0, (entry) => isStart(entry, "web"));
    this.#step("well", "serving", `web listens on ${service.url}`, started);

    const answer = await service.ask(this.#note);
    await this.#insistOn(answer, owner);
    this.#step("act", "write", `PUT "${this.#note}": ${owner.name} has stored it on the volume`);
    return owner;
  }

  async #failOver(owner: Machine): Promise<{ heir: Machine; answer: Answer; outageMs: number }> {
    const { service } = this.#stage;
    const { name } = owner;
    const count = (await owner.processes()).length;
    const cutAt = Date.now();
    await owner.kill();
    this.#step("act", "cut", `all ${count} processes of ${name} are gone, with no warning`);
    insist((await service.ask()) === undefined, `the service outlived the power of ${name}`);
    this.#step("harm", "down", "GET: no answer");

    const lost = await this.#happened(`${name} to be missed`, cutAt, (entry) => isStanding(entry, name, "condemned"));
    this.#step("harm", "lost", `${name} is silent, but might still write: nothing moves yet`, lost);
    const isFence = (entry: Entry): boolean => entry.type === "fence" && entry.target === name && entry.ok;
    const fence = await this.#happened(`${name} to be fenced`, cutAt, isFence);
    this.#step("repair", "fenced", `${fence.node} has had the fence device confirm that ${name} is off`, fence);

    const heir = await this.#lockOwner(cutAt, "repair");
    const early = (await this.#historySince(cutAt)).some(
      (entry) => isStart(entry, "volume") && timeOf(entry) < timeOf(fence),
    );
    insist(!early, "the volume moved before the fence");

    const answer = await this.#until("the service to answer", () => service.ask());
    const outageMs = Date.now() - cutAt;
    await this.#insistOn(answer, heir);
    this.#step(
      "well",
      "serving",
      `GET: "${answer.note}", from ${heir.name}, ${seconds(outageMs)} after the cut`,
      cutAt + outageMs,
    );
    return { heir, answer, outageMs };
  }

  async #rejoin(formerOwner: Machine, heir: Machine, before: Answer): Promise<void> {
    const { service, cluster, client, patience } = this.#stage;
    const settle = async (): Promise<unknown> =>
      client.waitFor(settled, await client.request({ type: "sync" }, patience.deadline), patience.signal);
    await settle();
    const bootAt = Date.now();
    this.#step("act", "boot", `${formerOwner.name} is powered on`);
    await boot(cluster, [formerOwner], patience);
    this.#step("well", "rejoined", `${formerOwner.name} is online`);

    await settle();
    const after = await service.ask();
    await this.#insistOn(after, heir);
    const restarted = (await this.#historySince(bootAt)).some(
      (entry) => isStart(entry, "volume") || isStart(entry, "web"),
    );
    insist(!restarted && after?.pid === before.pid, `the return of ${formerOwner.name} restarted the service`);
    this.#step("well", "steady", `GET: "${this.#note}", from the same process on ${heir.name}: no restart`);
  }

  /** Waits for the volume to start, and has the kernel confirm that this node, and no other, holds its lock. */
  async #lockOwner(since: number, tone: Step["tone"]): Promise<Machine> {
    const { service, cluster } = this.#stage;
    const start = await this.#happened("the volume to be locked", since, (entry) => isStart(entry, "volume"));
    for (const node of cluster.machines) {
      const holds = (await node.processes()).some((pid) => service.isLockedBy(pid));
      insist(holds === (node.name === start.node), `${node.name} ${holds ? "also holds" : "does not hold"} the lock`);
    }
    const news = since === 0 ? `${start.node} holds the volume's lock` : `the volume's lock has moved to ${start.node}`;
    this.#step(tone, "locked", news, start);
    return cluster.node(start.node);
  }

  async #insistOn(answer: Answer | undefined, node: Machine): Promise<void> {
    insist(answer !== undefined, "the service does not answer");
    insist(answer.note === this.#note, `the note reads ${JSON.stringify(answer.note)}, not "${this.#note}"`);
    insist(
      (await node.processes()).includes(answer.pid),
      `the answer did not come from ${node.name}, which has the lock`,
    );
  }

  async #historySince(since: number): Promise<Entry[]> {
    const { client, patience } = this.#stage;
    return (await client.history(patience.deadline)).filter((entry) => timeOf(entry) >= since);
  }

  /** The latest such entry, once there is one. */
  async #happened(what: string, since: number, matches: (entry: Entry) => boolean): Promise<Entry> {
    return this.#until(what, async () => (await this.#historySince(since)).findLast(matches));
  }

  async #until<T>(what: string, look: () => Promise<T | undefined>): Promise<T> {
    const { deadline, signal, onProgress } = this.#stage.patience;
    onProgress?.(`waiting for ${what}`);
    for (;;) {
      const seen = await look();
      if (seen !== undefined) return seen;
      if (deadline.passed) throw new SystoleError("timeout", `${deadline.timedOut} waiting for ${what}.`);
      await sleep(POLL_MS, undefined, { signal });
    }
  }

  #step(tone: Step["tone"], label: string, text: string, when: Entry | number = Date.now()): void {
    const { audience, beganAt } = this.#stage;
    audience.signal.throwIfAborted();
    audience.step({ atMs: (typeof when === "number" ? when : timeOf(when)) - beganAt, tone, label, text });
  }
}

function insist(holds: boolean, otherwise: string): asserts holds {
  if (!holds) throw new SystoleError("failed", `The demo failed: ${otherwise}.`);
}

function isStanding(entry: Entry, node: string, state: "up" | "condemned"): boolean {
  return entry.type === "member" && entry.member === node && entry.state === state;
}

function isStart(entry: Entry, resource: string): boolean {
  return entry.type === "operation" && entry.action === "start" && entry.ok && entry.resource === resource;
}

function timeOf({ at }: Entry): number {
  return Date.parse(at);
}

function seconds(durationMs: number): string {
  return `${(durationMs / 1000).toFixed(2)} s`;
}
