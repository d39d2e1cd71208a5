import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Worker } from "node:worker_threads";
import { clusterSettings } from "../cib/settings.ts";
import type { Request } from "../cluster/requests.ts";
import type { Instant } from "../cluster/time.ts";
import type { Ballot } from "../cluster/voter.ts";
import type { NodeEffect, NodeEvent } from "../node/events.ts";
import { Node } from "../node/node.ts";
import { packageRoot } from "../runtime/package-root.ts";
import { monotonicMs } from "../runtime/processes.ts";
import { AgentRunner } from "../runtime/runner.ts";
import { StoreError } from "../store/connection.ts";
import { NodeStore } from "../store/node-store.ts";
import { saveBallot } from "./ballot-file.ts";
import { Chronicle } from "./chronicle.ts";
import { messageOf } from "./errors.ts";
import type { HeartbeatNews } from "./heartbeat-thread.ts";
import type { Home } from "./home.ts";
import { readRequest } from "./inbound.ts";
import { Journal } from "./journal.ts";
import type { Log } from "./log.ts";

const SAVE_RETRY_MS = 1000;
const LONGEST_TIMER_MS = 60_000;

/** Gives a `Node` its clock, disk, store and agents. It decides nothing. */
export class Driver {
  /** Resolves when the node has shut down, and rejects when it cannot go on. */
  readonly ended: Promise<void>;
  readonly #home: Home;
  readonly #log: Log;
  readonly #node: Node;
  readonly #store: NodeStore;
  readonly #heartbeats: Worker;
  readonly #runner: AgentRunner;
  readonly #journal: Journal;
  readonly #chronicle: Chronicle;
  #finish: () => void = () => undefined;
  #fail: (error: unknown) => void = () => undefined;
  #timer: NodeJS.Timeout | undefined;
  #timerAt = Infinity;
  #isAdvanceDue = false;
  #isClosed = false;
  #trouble: string | undefined;

  constructor(home: Home, ballot: Ballot, log: Log) {
    const { name, address, dir, runDir, rscTmp, varRun } = home;
    this.ended = new Promise((resolve, reject) => ([this.#finish, this.#fail] = [resolve, reject]));
    this.#home = home;
    this.#log = log;
    this.#journal = new Journal(runDir, log);
    this.#runner = new AgentRunner({
      ...{ node: name, cluster: address.cluster, stateDir: join(dir, "agents"), runDir, rscTmp, varRun },
      onOutput: (resource, action, text) =>
        log.log(action === "monitor" ? "debug" : "info", `${action} of ${resource} said: ${text}`),
    });
    const left = { instances: this.#journal.read(), survivors: this.#runner.survivors() };
    this.#node = new Node(name, ballot, left, monotonicMs());
    this.#store = new NodeStore(address, this.#handle);
    this.#chronicle = new Chronicle(name, this.#store, log);
    this.#heartbeats = new Worker(join(packageRoot(), "dist", "heartbeat.cjs"), {
      workerData: address,
      resourceLimits: { maxYoungGenerationSizeMb: 2 },
    });
    this.#heartbeats.on("message", this.#hear).on("error", this.#fail);
    void this.#store.opened().then(this.#advanceSoon);
  }

  leave(): void {
    this.#handle({ type: "leave" });
  }

  /** Enforces the limit on kept versions. One node doing so is enough. */
  pruneEditions(): void {
    if (!this.#node.isController) return;
    this.#attempt(this.#store.pruneEditions(clusterSettings(this.#node.ledger.edition.configuration).historyLimit));
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    clearTimeout(this.#timer);
    await this.#heartbeats.terminate();
    await this.#store.signOff(this.#home.name).catch(() => undefined);
    this.#store.close();
  }

  readonly #handle = (event: NodeEvent): void => {
    this.#guard(() => {
      this.#node.handle(event, instant());
    });
    this.#advanceSoon();
  };

  /** Events that arrive together are decided on together. */
  readonly #advanceSoon = (): void => {
    if (this.#isAdvanceDue) return;
    this.#isAdvanceDue = true;
    setImmediate(() => {
      this.#isAdvanceDue = false;
      this.#guard(this.#advance);
    });
  };

  readonly #advance = (): void => {
    const effects = this.#node.advance(instant());
    for (const effect of effects) if (effect.type === "record") this.#chronicle.record(effect.happening);
    this.#chronicle.send();
    for (const effect of effects) this.#perform(effect);
    this.#setTimer(this.#node.wakeAt);
  };

  /** After a broken invariant the node's state means nothing, so it is not asked again. */
  #guard(step: () => void): void {
    if (this.#isClosed) return;
    try {
      step();
    } catch (error) {
      this.#isClosed = true;
      this.#fail(error);
    }
  }

  /** A timer that is early costs one idle `advance`, which is cheaper than moving it at every heartbeat. */
  #setTimer(wakeAt: number): void {
    if (wakeAt >= this.#timerAt) return;
    clearTimeout(this.#timer);
    this.#timerAt = wakeAt;
    const ring = (): void => {
      this.#timerAt = Infinity;
      this.#advanceSoon();
    };
    this.#timer = setTimeout(ring, Math.min(Math.max(1, wakeAt - monotonicMs()), LONGEST_TIMER_MS));
  }

  #perform(effect: NodeEffect): void {
    switch (effect.type) {
      case "save":
        this.#await(this.#save(effect.ballot), () => ({ type: "saved" }));
        return;
      case "post":
        this.#attempt(this.#store.post(effect.notice));
        return;
      case "fetch":
        this.#await(this.#store.fetch(effect.slots), (notices) => ({ type: "fetched", notices }));
        return;
      case "collect":
        this.#await(this.#store.collectRequests(), (texts) => ({ type: "collected", requests: this.#admit(texts) }));
        return;
      case "answer":
        this.#attempt(this.#store.answer(effect.answer));
        return;
      case "pulse":
        this.#heartbeats.postMessage(effect.pulse);
        return;
      case "remember":
        this.#journal.write(effect.resource, effect.instance);
        return;
      case "run":
        this.#await(this.#runner.run(effect.call), (result) => ({
          type: "exited",
          resource: effect.call.resource.id,
          result,
        }));
        return;
      case "outwait":
        this.#await(this.#runner.outwait(effect.resource), () => ({ type: "outwaited", resource: effect.resource }));
        return;
      case "fence":
        this.#await(this.#runner.fence(effect.shot.call), (result) => ({ type: "fenced", shot: effect.shot, result }));
        return;
      case "record":
        return;
      case "exit":
        this.#finish();
        return;
    }
  }

  #await<T>(work: Promise<T>, toEvent: (value: T) => NodeEvent): void {
    this.#attempt(work.then(toEvent).then(this.#handle));
  }

  /** What the store fails to take is made up for at a later heartbeat. */
  #attempt(work: Promise<unknown>): void {
    work.catch((error: unknown) => {
      if (error instanceof StoreError) this.#log.debug(error.message);
      else this.#fail(error);
    });
  }

  /** The node casts no vote until this succeeds. */
  async #save(ballot: Ballot): Promise<void> {
    while (!this.#isClosed) {
      try {
        await saveBallot(this.#home.dir, ballot);
        return;
      } catch (error) {
        this.#log.error(`The ledger cannot be saved, so this node does not vote: ${messageOf(error)}`);
        await sleep(SAVE_RETRY_MS);
      }
    }
  }

  #admit(texts: readonly string[]): Request[] {
    return texts.flatMap((text) => {
      try {
        const read = readRequest(text);
        if ("wish" in read) return read;
        this.#attempt(this.#store.answer(read));
      } catch {
        this.#log.warn("A request could not be read, and was dropped.");
      }
      return [];
    });
  }

  readonly #hear = (news: HeartbeatNews): void => {
    const trouble = "trouble" in news ? news.trouble : undefined;
    if (trouble !== undefined && this.#trouble === undefined) this.#log.warn(`${trouble}. Trying again.`);
    if (trouble === undefined && this.#trouble !== undefined) this.#log.info("The store answers again.");
    this.#trouble = trouble;
    if ("sighting" in news) this.#handle({ type: "sighted", sighting: news.sighting });
  };
}

function instant(): Instant {
  return { now: monotonicMs(), wall: Date.now() };
}
