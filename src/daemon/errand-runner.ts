import type { Happening } from "../cluster/history.ts";
import {
  AGENT_TIMEOUT_MS,
  describeLock,
  identityOf,
  readLocks,
  type Errand,
  type ErrandReport,
  type Lock,
  type LockSite,
  type Reading,
} from "../cluster/locks/errands.ts";
import type { AgentRunner } from "../runtime/runner.ts";
import type { ErrandStore } from "../store/errand-store.ts";
import { messageOf } from "../system/errors.ts";
import { replyTo } from "./checkup.ts";
import type { Home } from "./home.ts";
import type { Log } from "./log.ts";

/** Further errands are left to be repeated, so that no number of commands can crowd out the monitors. */
const RUNNING_LIMIT = 4;
/** A repetition may be on its way when the answer is posted. */
const MEMORY_MS = 30_000;

/** Reads and breaks locks, and answers questions, for whoever asks this node. All of that is safe beside the lanes. */
export class ErrandRunner {
  readonly #home: Home;
  readonly #store: ErrandStore;
  readonly #runner: AgentRunner;
  readonly #log: Log;
  readonly #record: (happening: Happening) => void;
  readonly #running = new Set<string>();
  readonly #done = new Map<string, ErrandReport>();

  constructor(home: Home, store: ErrandStore, runner: AgentRunner, log: Log, record: (happening: Happening) => void) {
    this.#home = home;
    this.#store = store;
    this.#runner = runner;
    this.#log = log;
    this.#record = record;
  }

  /** Whatever is lost on the way is made up for, as its sender repeats it. */
  collect(): void {
    this.#store
      .collect(this.#home.name)
      .then((errands) => Promise.all(errands.map((errand) => this.#take(errand))))
      .catch((error: unknown) => this.#log.debug(`An errand was dropped: ${messageOf(error)}`));
  }

  async #take(errand: Errand): Promise<void> {
    const { id } = errand;
    let report = this.#done.get(id);
    if (!report) {
      if (this.#running.has(id) || this.#running.size >= RUNNING_LIMIT) return;
      this.#running.add(id);
      report = await this.#carryOut(errand).finally(() => this.#running.delete(id));
      this.#done.set(id, report);
      setTimeout(() => this.#done.delete(id), MEMORY_MS).unref();
    }
    await this.#store.answer(id, report);
  }

  async #carryOut({ who, task }: Errand): Promise<ErrandReport> {
    if (task.type === "look") {
      const readings = await Promise.all(task.sites.map((site) => this.#consult(site)));
      return { readings, reply: task.question && (await replyTo(task.question, this.#home.dir)) };
    }
    const { site, locks } = task;
    const reading = await this.#consult(site, locks);
    const error = "trouble" in reading ? reading.trouble : undefined;
    const { id: volume, resource } = site;
    this.#record({ type: "lock", volume, resource, who, locks: locks.map(describeLock), ok: !error, error });
    return { readings: [reading] };
  }

  async #consult({ resource, type, parameters }: LockSite, condemned?: readonly Lock[]): Promise<Reading> {
    const [action, timeoutMs] = condemned ? ["break-locks", AGENT_TIMEOUT_MS.break] : ["locks", AGENT_TIMEOUT_MS.look];
    const { rc, exitReason, printed } = await this.#runner.consult({
      resource: {
        id: resource,
        agent: { class: "ocf", provider: "systole", type },
        parameters,
        meta: condemned ? { condemned: condemned.map(identityOf).join("\n") } : {},
      },
      operation: { action, timeoutMs, intervalMs: 0, startDelayMs: 0, parameters: {} },
    });
    return rc === 0 ? { locks: readLocks(printed) } : { trouble: exitReason ?? `the agent exited with ${rc}` };
  }
}
