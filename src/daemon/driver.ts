import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { clusterSettings } from "../cib/settings.ts";
import { withChange } from "../cluster/changes.ts";
import type { Happening } from "../cluster/history.ts";
import type { OwnView, Surroundings } from "../cluster/inquiries.ts";
import type { Notice } from "../cluster/messages.ts";
import type { WatchdogTerms } from "../cluster/ledger.ts";
import type { Request } from "../cluster/requests.ts";
import type { Ballot } from "../cluster/voter.ts";
import type { NodeEffect, NodeEvent } from "../node/events.ts";
import { Node } from "../node/node.ts";
import { thisMachine } from "../runtime/host.ts";
import { monotonicMs } from "../runtime/processes.ts";
import { AgentRunner } from "../runtime/runner.ts";
import { StoreError } from "../store/caller.ts";
import { NewerFormatError } from "../store/format.ts";
import { NodeStore } from "../store/node-store.ts";
import { messageOf } from "../system/errors.ts";
import { thisRelease } from "../system/release.ts";
import { Alerter } from "./alerts/alerter.ts";
import { Archivist } from "./archivist.ts";
import { Auditor } from "./auditor.ts";
import { saveBallot } from "./ballot-file.ts";
import { calendar } from "./calendar.ts";
import { Chronicle } from "./chronicle.ts";
import { Counter } from "./counter.ts";
import { ErrandRunner } from "./errand-runner.ts";
import { Heartbeats } from "./heartbeats.ts";
import type { Home } from "./home.ts";
import { readRequest } from "./inbound.ts";
import { Journal } from "./journal.ts";
import { KeptVersions } from "./kept-versions.ts";
import { type Log, logPlan } from "./log.ts";
import { instant, Loop } from "./loop.ts";
import { MigrationWarnings } from "./migration-warnings.ts";
import { expectPlansFor } from "./thrift.ts";
import { WatchdogDevice } from "./watchdog-device.ts";

const SAVE_RETRY_MS = 1000;

type AgentEffect = Extract<NodeEffect, { type: "run" | "outwait" | "describe" | "fence" | "outwait-fence" }>;

/** Carries out a `Node`'s effects on the disk, the store and the agents, and tells it the results. It decides nothing. */
export class Driver {
  /** Resolves when the node has shut down, and rejects when it cannot go on. */
  readonly ended: Promise<{ dismissed: boolean }>;
  readonly #home: Home;
  readonly #log: Log;
  readonly #onBallot: (ballot: Ballot) => void;
  readonly #node: Node;
  readonly #store: NodeStore;
  readonly #loop: Loop;
  readonly #heartbeats: Heartbeats;
  readonly #runner: AgentRunner;
  readonly #journal: Journal;
  readonly #warnings: MigrationWarnings;
  readonly #counter: Counter;
  readonly #watchdog: WatchdogDevice;
  readonly #chronicle: Chronicle;
  readonly #alerter: Alerter;
  readonly #archivist: Archivist;
  readonly #auditor: Auditor;
  readonly #keptVersions: KeptVersions;
  #newerFormat: Error | undefined;
  #finish: (exit: { dismissed: boolean }) => void = () => undefined;
  #fail: (error: unknown) => void = () => undefined;

  constructor(home: Home, ballot: Ballot, log: Log, onBallot: (ballot: Ballot) => void) {
    const { name, address, dir, runDir, rscTmp, varRun } = home;
    this.ended = new Promise((resolve, reject) => ([this.#finish, this.#fail] = [resolve, reject]));
    this.#home = home;
    this.#log = log;
    this.#onBallot = onBallot;
    this.#journal = new Journal(runDir, log);
    this.#warnings = new MigrationWarnings(dir, log);
    this.#watchdog = new WatchdogDevice(runDir, log);
    this.#runner = new AgentRunner({
      ...{ node: name, cluster: address.cluster, dir, stateDir: join(dir, "agents"), runDir, rscTmp, varRun },
      onOutput: (resource, action, text, change) =>
        log.log(action === "monitor" ? "debug" : "info", `${action} of ${resource} said: ${text}`, { change }),
    });
    const left = {
      instances: this.#journal.read(),
      attributes: this.#journal.readAttributes(),
      warnings: this.#warnings.read(),
      survivors: this.#runner.survivors(),
      fencing: this.#runner.fenceTargets(),
      watchdog: this.#watchdog.armedWith,
      release: thisRelease(),
      machine: thisMachine(),
      calendar,
    };
    this.#node = new Node(name, ballot, left, monotonicMs());
    this.#loop = new Loop(this.#node, { onEffects: this.#performAll, onCrash: this.#fail });
    this.#store = new NodeStore(address, this.#loop.handle);
    this.#chronicle = new Chronicle(name, this.#store, log);
    this.#alerter = new Alerter(home, this.#node, this.#store, log);
    this.#archivist = new Archivist(home, log);
    this.#auditor = new Auditor(home, log, () => this.#node.isController);
    this.#runErrands();
    this.#keptVersions = new KeptVersions(dir, this.#store, log);
    this.#heartbeats = new Heartbeats(address, log, {
      onSighting: (sighting) => {
        this.#loop.handle({ type: "sighted", sighting });
      },
      onNewerFormat: this.#retire,
      onCrash: this.#fail,
    });
    this.#counter = new Counter(runDir, log, {
      onAttribute: (request) => this.#loop.handle({ type: "attribute", ...request }),
      surroundings: () => this.#surroundings(),
      ownView: () => this.#ownView(),
    });
    void this.#begin();
  }

  leave(): void {
    this.#loop.handle({ type: "leave" });
  }

  /** Puts back the kept versions that the store lacks, and enforces their limit. For that, one node is enough. */
  pruneEditions(): void {
    if (this.#newerFormat) return;
    this.#keptVersions.tend();
    if (!this.#node.isController) return;
    this.#attempt(this.#store.pruneEditions(clusterSettings(this.#node.ledger.edition.configuration).historyLimit));
  }

  /** After an orderly end, the last alerts get a moment to go out. */
  async close(): Promise<void> {
    this.#loop.stop();
    this.#counter.close();
    this.#auditor.close();
    await this.#heartbeats.stop();
    await this.#store.signOff(this.#home.name).catch(() => undefined);
    this.#store.close();
    await this.#archivist.close();
    await this.#keptVersions.close();
    await this.#alerter.close({ isOrderly: this.#node.hasExited });
  }

  /** The history goes first, so that a client who sees a result can also read how it came about. */
  readonly #performAll = (effects: readonly NodeEffect[]): void => {
    for (const effect of effects) if (effect.type === "feed") this.#feed(effect.terms);
    for (const effect of effects) if (effect.type === "record") this.#record(effect.happening);
    this.#chronicle.send();
    for (const effect of effects) this.#perform(effect);
    this.#alerter.follow();
    expectPlansFor(this.#node.isController ? this.#node.ledger : undefined);
  };

  #record(happening: Happening): void {
    const named = happening.type === "fence" ? withChange(happening, this.#node.ledger) : happening;
    this.#chronicle.record(named);
    this.#alerter.happened(named);
  }

  #perform(effect: NodeEffect): void {
    switch (effect.type) {
      case "save":
        this.#await(this.#save(effect.ballot), () => ({ type: "saved" }));
        this.#onBallot(effect.ballot);
        return;
      case "post":
        this.#attempt(this.#store.post(effect.notice));
        this.#overhear(effect.notice);
        this.#alerter.posted(effect.notice);
        return;
      case "fetch":
        this.#await(this.#store.catchUp(effect.revisions), (notices) => {
          for (const notice of notices) this.#overhear(notice);
          return { type: "fetched", notices };
        });
        return;
      case "collect":
        this.#await(this.#store.collectRequests(), (texts) => ({ type: "collected", requests: this.#admit(texts) }));
        return;
      case "answer":
        this.#attempt(this.#store.answer(effect.answer));
        return;
      case "pulse":
        this.#heartbeats.pulse(effect.pulse);
        return;
      case "remember":
        this.#journal.write(effect.resource, effect.instance);
        return;
      case "note-warning":
        this.#await(this.#warnings.note(effect.resource, effect.warning), (isSynced) => ({
          type: "warning-noted",
          resource: effect.resource,
          isSynced,
        }));
        return;
      case "erase-warning":
        this.#warnings.erase(effect.resource);
        return;
      case "keep":
        this.#journal.writeAttributes(effect.attributes);
        return;
      case "reply":
        this.#counter.reply(effect.id, effect.reply);
        return;
      case "disarm":
        this.#watchdog.disarm();
        return;
      case "planned":
        logPlan(this.#log, effect);
        return;
      case "feed":
      case "record":
        return;
      case "exit":
        if (this.#newerFormat) this.#fail(this.#newerFormat);
        else this.#finish(effect);
        return;
      default:
        this.#performOnAgent(effect);
    }
  }

  #performOnAgent(effect: AgentEffect): void {
    switch (effect.type) {
      case "run":
        this.#await(this.#alerter.observe(effect.call, this.#runner.run(effect.call)), (result) => ({
          type: "exited",
          resource: effect.call.resource.id,
          result,
        }));
        return;
      case "outwait":
        this.#await(this.#runner.outwait(effect.resource), () => ({ type: "outwaited", resource: effect.resource }));
        return;
      case "describe":
        this.#await(this.#runner.reloadingOf(effect.agent), (reloading) => ({
          ...effect,
          type: "described",
          reloading,
        }));
        return;
      case "fence":
        this.#await(this.#runner.fence(effect.shot.call), (result) => ({ type: "fenced", shot: effect.shot, result }));
        return;
      case "outwait-fence":
        this.#await(this.#runner.outwaitFence(effect.target), () => ({
          type: "fence-outwaited",
          target: effect.target,
        }));
        return;
    }
  }

  /** A cluster of one would otherwise start its resources before a heartbeat has shown it a newer format. */
  async #begin(): Promise<void> {
    await this.#store.opened();
    await this.#store.checkFormat().catch(this.#onTrouble);
    this.#loop.wake();
  }

  /** The store has an edit before its maker is answered, which this node may not. */
  async #surroundings(): Promise<Surroundings> {
    const [stored] = await this.#store.fetch(["edition"]).catch(() => []);
    const known = this.#node.edition;
    const { configuration } = stored && stored.body.version > known.version ? stored.body : known;
    const { properties, resourceDefaults, operationDefaults, nodes } = configuration;
    const members = this.#node.ledger.members.map(({ name }) => name);
    const sections = { properties, resourceDefaults, operationDefaults, nodes };
    return { type: "surroundings", name: this.#home.name, members, sections };
  }

  #ownView(): OwnView {
    const observation = this.#node.ownView(instant());
    return { type: "own-view", alone: observation && { observation, version: this.#node.edition.version } };
  }

  #runErrands(): void {
    const { name } = this.#home;
    const store = this.#store.errands(name, () => errands.collect());
    const errands = new ErrandRunner(this.#home, store, this.#runner, this.#log, (happening) => {
      this.#chronicle.record(happening);
      this.#chronicle.send();
    });
  }

  #overhear(notice: Notice): void {
    this.#archivist.overhear(notice);
    this.#auditor.overhear(notice);
    this.#keptVersions.overhear(notice);
  }

  /** Exiting at once would leave its resources to a fence. */
  readonly #retire = (newerFormat: Error): void => {
    if (this.#newerFormat) return;
    this.#newerFormat = newerFormat;
    this.#log.error(`This node stops its resources and exits, as ${newerFormat.message}`);
    this.#loop.handle({ type: "outdated" });
  };

  /** It comes before any other effect, so that nothing slow stands between the check of quorum and the feed. */
  #feed(terms: WatchdogTerms): void {
    const event = this.#watchdog.feed(terms);
    if (event) this.#loop.handle(event);
  }

  #await<T>(work: Promise<T>, toEvent: (value: T) => NodeEvent): void {
    this.#attempt(work.then(toEvent).then(this.#loop.handle));
  }

  #attempt(work: Promise<unknown>): void {
    work.catch(this.#onTrouble);
  }

  /** What the store fails to take is made up for at a later heartbeat. */
  readonly #onTrouble = (error: unknown): void => {
    if (error instanceof StoreError) this.#log.debug(error.message);
    else if (error instanceof NewerFormatError) this.#retire(error);
    else this.#fail(error);
  };

  /** The node casts no vote until this succeeds. */
  async #save(ballot: Ballot): Promise<void> {
    while (!this.#loop.isStopped) {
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
        if ("wish" in read) {
          this.#chronicle.requested(read);
          return read;
        }
        this.#attempt(this.#store.answer(read));
      } catch {
        this.#log.warn("A request could not be read, and was dropped.");
      }
      return [];
    });
  }
}
