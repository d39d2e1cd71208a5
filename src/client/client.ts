// A connection to one cluster: read, edit, ask and wait. Every call ends by its deadline (G6).
import { setTimeout as sleep } from "node:timers/promises";
import type { Configuration } from "../cib/configuration.ts";
import type { Problem } from "../cib/problem.ts";
import { changeOfVersion } from "../cluster/changes.ts";
import type { DrainOptions, DrainPlan } from "../cluster/drains.ts";
import type { HistoryEntry } from "../cluster/history.ts";
import type { Edition } from "../cluster/ledger.ts";
import type { ErrandReport, Task } from "../cluster/locks/errands.ts";
import type { Overview } from "../cluster/overview.ts";
import type { Explanation, Observation, Outcome, Trial, Wish } from "../cluster/requests.ts";
import type { Revision } from "../cluster/revision.ts";
import { describeStore, readAddress, type StoreAddress } from "../store/address.ts";
import { ClientStore, type HistoryBatch } from "../store/client-store.ts";
import type { ErrandStore } from "../store/errand-store.ts";
import { messageOf } from "../system/errors.ts";
import { Deadline } from "./deadline.ts";
import { resolveDir } from "./directory.ts";
import { Withheld } from "./dry-run.ts";
import { Outdated, SystoleError } from "./errors.ts";
import { anyOverview, settled, type Goal } from "./goals.ts";
import { inStoredForm, withAdoptedAlerts } from "./kept-alerts.ts";
import { Liaison, REREAD_MS, UNCHANGED } from "./liaison.ts";
import { Lookout, type Sighting } from "./lookout.ts";
import { storeStatusOf, type StoreStatus } from "./store-status.ts";

const DEFAULT_TIMEOUT_MS = 300_000;
const DEFAULT_REACH_TIMEOUT_MS = 3000;
const MAX_JITTER_MS = 200;

export interface ClientOptions {
  /** Default: `SYSTOLE_DIR`, else the user's state directory. */
  readonly dir?: string;
  /** The limit for each call, and for a request together with the wait that follows it. Default: five minutes. */
  readonly timeoutMs?: number;
  /** How long a call looks for a store and a node at its outset. Default: three seconds. */
  readonly reachTimeoutMs?: number;
  /** Told each step. It never gets a password or a parameter's value. */
  readonly log?: (message: string) => void;
  /** Any call that would change something throws `Withheld` instead. */
  readonly dryRun?: boolean;
  /** Told what a wait is waiting for, whenever that changes. */
  readonly onProgress?: (message: string) => void;
  /** Ends waits and watches. Requests still go through, so that a caller can undo what it began. */
  readonly signal?: AbortSignal;
  /** Who the history says has asked. Default: `USER@HOST`. */
  readonly who?: string;
  /** An edit throws `Outdated` once the configuration is past this version. */
  readonly onlyAtVersion?: number;
}

/** The controller's word that a request is carried out or stored, and the point from which to wait for its effects. */
export interface Receipt {
  /** The version of the configuration, as the request left it. */
  readonly version: number;
  /** The id under which logs and history show what comes of it. Absent if it changed nothing. */
  readonly change?: string;
  readonly seenFrom: Revision;
  readonly deadline: Deadline;
  /** What an edit changed, in words. Empty if it changed nothing. */
  readonly changes: readonly string[];
  /** The warnings that an edit brought in. */
  readonly warnings: readonly Problem[];
}

/** A request that is stored, with the state that it asks for. Pass both to `waitFor` to see it through. */
export interface Underway extends Receipt {
  readonly goal: Goal;
}

/** Runs again after each conflict, on a newer configuration, so it must leave no trace of an earlier run. */
export type Change = (configuration: Configuration) => Configuration | Promise<Configuration>;
type VersionedChange = (configuration: Configuration, version: number) => ReturnType<Change>;

type Question = Exclude<Wish, { type: "edit" | "explain" | "observe" | "plan-drain" }>;

/** Finds the cluster of a directory. Whether it answers shows at the first call. `close` the client when done. */
export async function connect(options: ClientOptions = {}): Promise<Client> {
  const dir = resolveDir(options.dir);
  return Promise.resolve(new Client(findAddress(dir), { ...options, dir }));
}

export function findAddress(dir: string): StoreAddress {
  let address: StoreAddress | undefined;
  try {
    address = readAddress(dir);
  } catch (error) {
    throw new SystoleError("unreachable", `Cannot read the cluster's address in ${dir}: ${messageOf(error)}`);
  }
  if (address !== undefined) return address;
  const remedy = 'Start one with "systole local up" or "systole daemon", or name its directory with --dir.';
  throw new SystoleError("unreachable", `There is no cluster in ${dir}. ${remedy}`);
}

export class Client {
  readonly dir: string;
  /** The cluster's unique id. */
  readonly cluster: string;
  readonly #options: ClientOptions;
  readonly #store: ClientStore;
  readonly #lookout: Lookout;
  readonly #liaison: Liaison;

  constructor(address: StoreAddress, options: ClientOptions & { readonly dir: string }) {
    this.dir = options.dir;
    this.cluster = address.cluster;
    this.#options = options;
    this.#store = new ClientStore(address);
    this.#lookout = new Lookout(this.#store, options.reachTimeoutMs ?? DEFAULT_REACH_TIMEOUT_MS);
    this.#liaison = new Liaison(this.#store, this.#lookout, options);
    options.log?.(`using the cluster in ${this.dir}, whose store is ${describeStore(address)}`);
  }

  /** For several calls that should share one time limit. */
  deadline(): Deadline {
    return new Deadline(this.#options.timeoutMs ?? DEFAULT_TIMEOUT_MS);
  }

  /** The latest overview, in one round trip. It needs a node, but no quorum. */
  async status(deadline = this.deadline()): Promise<Overview> {
    return (await this.#lookout.reach(deadline, (sighting) => sighting.type === "overview")).overview;
  }

  /** Where the store's primary is, and how many copies follow it. Undefined if the store is a single server. */
  async storeStatus(overview: Overview): Promise<StoreStatus | undefined> {
    const replication = await this.#store.readReplication();
    return replication && storeStatusOf(replication, overview);
  }

  /**
   * An overview that reflects all that was acknowledged before this call. It needs quorum.
   * `consequence` ends the message if the controller cannot be asked.
   */
  async freshStatus(deadline = this.deadline(), consequence = UNCHANGED): Promise<Overview> {
    await this.#liaison.reachQuorum(deadline, consequence);
    return this.waitFor(
      anyOverview,
      receiptFor(await this.#liaison.ask({ type: "sync" }, deadline, consequence), deadline),
    );
  }

  /** Yields what there is to see whenever it may have changed, for as long as the caller goes on. */
  async *watch(rereadMs = REREAD_MS): AsyncGenerator<Sighting> {
    await this.#liaison.reachNode(this.deadline());
    while (!this.#options.signal?.aborted) {
      yield await this.#lookout.look();
      await this.#store.changed(rereadMs);
    }
  }

  /** The current configuration, with its version. */
  async configuration(deadline = this.deadline()): Promise<Edition> {
    await this.#liaison.reachNode(deadline);
    return this.storedConfiguration(deadline);
  }

  /** As the store has it, whether or not a node is there to vouch for it. */
  async storedConfiguration(deadline = this.deadline()): Promise<Edition> {
    return withAdoptedAlerts(await this.#readEdition(deadline));
  }

  async #readEdition(deadline: Deadline): Promise<Edition> {
    return this.#lookout.read("the configuration", deadline, () => this.#store.readConfiguration());
  }

  /** The versions of the configuration that the store keeps, oldest first. The last is the current one. */
  async versions(deadline = this.deadline()): Promise<Edition[]> {
    const current = await this.configuration(deadline);
    const kept = await this.#lookout.read("the kept versions", deadline, () => this.#store.readVersions());
    return [...kept.filter(({ version }) => version < current.version), current];
  }

  /** One of `versions`. */
  async version(version: number, deadline = this.deadline()): Promise<Edition> {
    const current = await this.configuration(deadline);
    if (version === current.version) return current;
    const read = async (): Promise<{ kept?: Edition }> => ({ kept: await this.#store.readVersion(version) });
    const { kept } = await this.#lookout.read(`version ${version}`, deadline, read);
    if (kept !== undefined) return kept;
    const range = describeRuns((await this.versions(deadline)).map((edition) => edition.version));
    throw new SystoleError(
      "no-such-object",
      `Version ${version} is not kept. The cluster has ${range}: "systole configure versions" lists them.`,
    );
  }

  /** Oldest first. It needs only the store, so it works when every node is down. */
  async history(deadline = this.deadline()): Promise<HistoryEntry[]> {
    await this.#lookout.reach(deadline, (sighting): sighting is Sighting => sighting.type !== "no-store");
    return this.#lookout.read("the history", deadline, () => this.#store.readHistory());
  }

  /** A batch of what was added after a position, in the order of arrival. It is tried once. */
  async historyAfter(position?: string): Promise<HistoryBatch> {
    return this.#store.readHistoryAfter(position);
  }

  /** Takes the fences of a node, or of all, out of the history. The nodes' logs keep them. */
  async forgetFences(target?: string, deadline = this.deadline()): Promise<void> {
    const isMeant = (entry: HistoryEntry): boolean =>
      entry.type === "fence" && entry.target === (target ?? entry.target);
    await this.#lookout.reach(deadline, (sighting): sighting is Sighting => sighting.type !== "no-store");
    await this.#lookout.read("the history", deadline, () => this.#store.deleteFromHistory(isMeant));
  }

  /** Why a resource runs where it does, or what keeps it from running. Without one, all of them. */
  async explain(resource?: string, deadline = this.deadline()): Promise<readonly Explanation[]> {
    await this.#liaison.reachQuorum(deadline, "");
    const outcome = await this.#liaison.ask({ type: "explain", resource }, deadline);
    if (outcome.type !== "explained") throw unexpected(outcome);
    return outcome.explanations;
  }

  /** All that the controller plans on, with all that was acknowledged before this call. Fails as `trial` would. */
  async observe(trial?: Trial, deadline = this.deadline()): Promise<Observation> {
    await this.#liaison.reachQuorum(deadline, "");
    const outcome = await this.#liaison.ask({ type: "observe", trial }, deadline);
    if (outcome.type !== "observed") throw unexpected(outcome);
    return outcome;
  }

  /** What a drain would do if it began now. */
  async planDrain(node: string, options: DrainOptions, deadline = this.deadline()): Promise<DrainPlan> {
    await this.#liaison.reachQuorum(deadline, "");
    const outcome = await this.#liaison.ask({ type: "plan-drain", node, options }, deadline, "");
    if (outcome.type !== "planned") throw unexpected(outcome);
    return { departures: outcome.departures, obstacles: outcome.obstacles };
  }

  /** Validates the changed configuration whole and stores it atomically. Concurrent edits lose nothing. */
  async edit(change: VersionedChange, deadline = this.deadline(), lenient = false): Promise<Receipt> {
    const { review } = await import("./review.ts");
    await this.#liaison.reachQuorum(deadline);
    for (let attempt = 1; ; attempt++) {
      const stored = await this.#readEdition(deadline);
      const { version: base, configuration: before } = await withAdoptedAlerts(stored);
      const { onlyAtVersion = base } = this.#options;
      if (base > onlyAtVersion) throw new Outdated(onlyAtVersion, base);
      const { configuration, changes, warnings } = review(before, await change(before, base), lenient);
      if (this.#options.dryRun) throw new Withheld({ type: "edit", base, configuration }, changes, warnings);
      // An edit that changes nothing needs no new version, only the word that it looked at the current one.
      const idle = changes.length === 0;
      const edit = { type: "edit", base, configuration: await inStoredForm(configuration, stored) } as const;
      const outcome = await this.#liaison.ask(idle ? { type: "sync" } : edit, deadline);
      if (outcome.type === "done" && (!idle || outcome.version === base)) {
        this.#options.log?.(`version ${outcome.version}: ${changes.join("; ") || "nothing to change"}`);
        const id = idle ? undefined : this.#named(changeOfVersion(outcome.version));
        return { version: outcome.version, change: id, seenFrom: outcome.seenFrom, deadline, changes, warnings };
      }
      if (deadline.passed) {
        throw new SystoleError("timeout", `${deadline.timedOut}: other edits kept coming first. ${UNCHANGED}`);
      }
      this.#options.log?.(`version ${base} is out of date; redoing the edit`);
      await sleep(Math.random() * Math.min(10 * attempt, MAX_JITTER_MS));
    }
  }

  /** Leaves the configuration as it is, under a later version. An edit that comes first does that as well. */
  async bump(deadline = this.deadline()): Promise<void> {
    await this.#liaison.reachQuorum(deadline);
    const { version: base, configuration } = await this.#readEdition(deadline);
    await this.#liaison.ask({ type: "edit", base, configuration, bumps: true }, deadline);
  }

  /** Asks for anything but an edit. */
  async request(question: Question, deadline = this.deadline()): Promise<Receipt> {
    await this.#liaison.reachQuorum(deadline);
    const outcome = await this.#liaison.ask(question, deadline);
    return { ...receiptFor(outcome, deadline), change: outcome.change && this.#named(outcome.change) };
  }

  /** Has one node read or break locks. Undefined if it falls silent, or has not answered by the deadline. */
  async send(node: string, task: Task, deadline: Deadline): Promise<ErrandReport | undefined> {
    if (this.#options.dryRun && task.type !== "look") throw new Error("A dry run breaks no lock.");
    const { id, who } = (await import("./request.ts")).signRequest({ type: "sync" });
    this.#options.log?.(`asking ${node} to ${task.type} as errand ${id}`);
    return this.#store.send(node, { id, who, task }, deadline.remainingMs);
  }

  /** Reads or amends what the audits of the locks have found. `use` is repeated while the store is away. */
  async withAudit<T>(deadline: Deadline, use: (audit: ErrandStore) => Promise<T>): Promise<T> {
    const read = async (): Promise<{ value: T }> => ({ value: await use(await this.#store.errands()) });
    return (await this.#lookout.read("the audit's findings", deadline, read)).value;
  }

  /** Gives the first overview that reflects the request and meets the goal. Fails as soon as none can. */
  async waitFor(goal: Goal, receipt: Receipt, signal?: AbortSignal): Promise<Overview> {
    return this.#liaison.waitFor(goal, receipt, signal);
  }

  /** Waits until nothing is left to do about that request, or else about anything asked before this call. */
  async settle(after?: Receipt): Promise<Overview> {
    if (after !== undefined) return this.waitFor(settled, after);
    const deadline = this.deadline();
    await this.#liaison.reachQuorum(deadline, "It cannot settle until then.");
    return this.waitFor(settled, await this.request({ type: "sync" }, deadline));
  }

  close(): void {
    this.#store.close();
  }

  #named(change: string): string {
    this.#options.log?.(`this is change ${change}; follow it with "systole history --change ${change}"`);
    return change;
  }
}

function receiptFor(outcome: Outcome, deadline: Deadline): Receipt {
  if (outcome.type !== "done") throw unexpected(outcome);
  return { version: outcome.version, seenFrom: outcome.seenFrom, deadline, changes: [], warnings: [] };
}

function unexpected(outcome: Outcome): SystoleError {
  return new SystoleError("failed", `The controller's answer, "${outcome.type}", does not fit the request.`);
}

/** Such as `3 to 7, 9`. A store that has lost writes leaves gaps. */
function describeRuns(ascending: readonly number[]): string {
  const present = new Set(ascending);
  const lasts = ascending.filter((number) => !present.has(number + 1));
  const firsts = ascending.filter((number) => !present.has(number - 1));
  return firsts.map((first, run) => [...new Set([first, lasts[run]])].join(" to ")).join(", ");
}
