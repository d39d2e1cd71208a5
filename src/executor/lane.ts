import assert from "node:assert";
import type { AgentCall, Definition, Grant, OperationDefinition } from "../cib/definition.ts";
import { agentName } from "../cib/resources.ts";
import { isActive, mayRun, type AgentResult, type InstanceStatus, type LaneAction } from "../cib/status.ts";
import type { Happening } from "../cluster/history.ts";
import type { Instant } from "../cluster/time.ts";
import {
  afterCleanup,
  afterMonitor,
  afterProbe,
  afterRoleChange,
  afterStart,
  afterStop,
  type Instance,
  type Run,
} from "./instance.ts";
import { Monitors } from "./monitors.ts";

export interface Job {
  readonly action: LaneAction;
  readonly why: string;
  readonly grant?: Grant;
  /** The probe with which a new daemon takes over from the last. */
  readonly adopts?: true;
}

export type LaneEffect =
  /** Note this on disk, before any later effect; without `instance`, erase the note. */
  | { readonly type: "remember"; readonly resource: string; readonly instance?: Instance }
  | { readonly type: "run"; readonly call: AgentCall }
  | { readonly type: "record"; readonly happening: Happening };

/** What a lane shares with the others on its node. */
export interface LaneContext {
  readonly emit: (effect: LaneEffect) => void;
  /** The resource as the configuration has it now. */
  readonly configured: (resource: string) => Definition | undefined;
  readonly startFailureIsFatal: () => boolean;
}

interface Flight {
  /** A recurring monitor has none. */
  readonly job?: Job;
  readonly definition: Definition;
  readonly operation: OperationDefinition;
  readonly since: number;
}

/** One resource on one node: one operation at a time, in the order asked. Only its exit ends an operation (G3). */
export class Lane {
  readonly id: string;
  readonly #context: LaneContext;
  readonly #monitors = new Monitors();
  #instance: Instance | undefined;
  #remembered: Instance | undefined;
  #queue: readonly Job[] = [];
  #flight: Flight | "an earlier daemon's" | undefined;
  #status: InstanceStatus | undefined;

  constructor(id: string, context: LaneContext, remembered?: Instance) {
    this.id = id;
    this.#context = context;
    this.#instance = this.#remembered = remembered;
  }

  get isBusy(): boolean {
    return this.#flight !== undefined;
  }

  get isMonitoring(): boolean {
    return typeof this.#flight === "object" && !this.#flight.job;
  }

  get queue(): readonly Job[] {
    return this.#queue;
  }

  get monitorDueAt(): number {
    return this.#monitors.dueAt;
  }

  /** The same object for as long as nothing has changed. Absent once there is nothing to know. */
  get status(): InstanceStatus | undefined {
    return (this.#status ??= this.#describe());
  }

  add(job: Job): void {
    this.#setQueue([...this.#queue, job]);
  }

  /** Drops queued jobs of these kinds, and says whether there were any. */
  withdraw(...actions: LaneAction[]): boolean {
    const kept = this.#queue.filter(({ action }) => !actions.includes(action));
    if (kept.length === this.#queue.length) return false;
    this.#setQueue(kept);
    return true;
  }

  /** An agent that an earlier daemon launched still runs, and holds the lane like any other. */
  holdForSurvivor(): void {
    this.#flight = "an earlier daemon's";
  }

  survivorEnded(): void {
    this.#flight = undefined;
  }

  /** Launches the next job that needs an agent. */
  launchJob(now: number): void {
    while (!this.isBusy) {
      const [job, ...rest] = this.#queue;
      if (!job) return;
      this.#setQueue(rest);
      this.#begin(job, now);
    }
  }

  launchMonitor(now: number): void {
    const [operation, definition] = [this.#monitors.due(now), this.#definition()];
    if (operation && definition) this.#launch({ definition, operation, since: now });
  }

  exited(result: AgentResult, { now, wall }: Instant): void {
    const [flight, before] = [this.#flight, this.#instance];
    assert(typeof flight === "object" && before, "only the operation in flight can exit");
    const { job, definition, operation } = flight;
    this.#flight = undefined;
    if (!job && !this.#monitors.ended(operation, result, now)) return;

    const after = this.#outcome(job, { ...before, definition }, { operation, result, wall });
    const ok = after.failures.every((failure) => before.failures.includes(failure));
    if (!job && ok && after.failed === before.failed) return;
    const [action, why] = [job?.action ?? "monitor", job?.why ?? "recurring"];
    const tookMs = Math.round(now - flight.since);
    this.#context.emit({
      type: "record",
      happening: { type: "operation", resource: this.id, action, ok, tookMs, why, ...result },
    });
    // The last daemon's start or stop may have ended half-way, which no probe can tell from "not running".
    const needsStop =
      job?.adopts && isActive(before) && !mayRun(after) && definition.managed && before.failed?.action !== "stop";
    if (needsStop) this.#setQueue([{ action: "stop", why: "it ended while no daemon watched it" }, ...this.#queue]);
    else this.#update(after);
    if (job) this.#monitors.set([], now);
    this.scheduleMonitors(now);
  }

  /** Monitors follow the configuration at once; everything else waits for an order. */
  scheduleMonitors(now: number): void {
    const instance = this.#instance;
    const awaitsStop = instance?.failed?.intervalMs === 0;
    const known = instance !== undefined && instance.role !== "Unknown" && !awaitsStop;
    const role = known && isActive(instance) ? "Started" : "Stopped";
    const monitors = known ? (this.#definition()?.monitors ?? []) : [];
    this.#monitors.set(
      monitors.filter((monitor) => monitor.role === role),
      now,
    );
  }

  #begin(job: Job, now: number): void {
    const instance = this.#instance;
    if (job.action === "delete") {
      if (instance && !mayRun(instance)) this.#update(undefined);
      this.scheduleMonitors(now);
      return;
    }
    if (job.action === "cleanup" && !instance?.failures.length) return;
    const definition = this.#definition();
    if (!definition || (job.action === "start" && !this.#configured())) return;

    this.#instance ??= { definition, role: "Unknown", failed: undefined, failures: [] };
    // Should the daemon die now, its successor must know what may be running, and with which parameters.
    if (job.action === "start") this.#remember({ ...this.#instance, definition, role: "Started" });
    const action = job.action === "cleanup" || job.action === "refresh" ? "probe" : job.action;
    this.#launch({ job, definition, operation: definition.operations[action], since: now });
  }

  #launch(flight: Flight): void {
    assert(!this.isBusy, "a lane runs one operation at a time");
    this.#flight = flight;
    const { definition: resource, operation, job } = flight;
    this.#context.emit({ type: "run", call: { resource, operation, grant: job?.grant } });
  }

  #outcome(job: Job | undefined, instance: Instance, run: Run): Instance {
    switch (job?.action) {
      case undefined:
        return afterMonitor(instance, run);
      case "probe":
        return afterProbe(instance, run);
      case "cleanup":
      case "refresh":
        return afterCleanup(instance, run);
      case "start":
        return afterStart(instance, run, this.#context.startFailureIsFatal());
      case "stop":
        return afterStop(instance, run);
      case "promote":
        return afterRoleChange(instance, run, "Promoted");
      case "demote":
        return afterRoleChange(instance, run, "Started");
      case "delete":
        assert.fail("a delete runs no agent");
    }
  }

  /** The configuration's definition, unless that is of another agent, and so of another resource by the same name. */
  #configured(): Definition | undefined {
    const [configured, own] = [this.#context.configured(this.id), this.#instance?.definition];
    return configured && (!own || agentName(own.agent) === agentName(configured.agent)) ? configured : undefined;
  }

  /** What runs keeps the parameters that it runs with; timeouts and monitors are always the newest. */
  #definition(): Definition | undefined {
    const [configured, instance] = [this.#configured(), this.#instance];
    if (!configured) return instance && { ...instance.definition, monitors: [] };
    return instance && isActive(instance) ? { ...configured, parameters: instance.definition.parameters } : configured;
  }

  #update(instance: Instance | undefined): void {
    this.#instance = instance;
    this.#status = undefined;
    this.#remember(instance && (mayRun(instance) || instance.failures.length > 0) ? instance : undefined);
  }

  #remember(instance: Instance | undefined): void {
    if (instance === this.#remembered) return;
    this.#remembered = instance;
    this.#context.emit({ type: "remember", resource: this.id, instance });
  }

  #setQueue(queue: readonly Job[]): void {
    this.#queue = queue;
    this.#status = undefined;
  }

  #describe(): InstanceStatus | undefined {
    const inFlight = typeof this.#flight === "object" && this.#flight.job ? [this.#flight.job] : [];
    const pending = [...inFlight, ...this.#queue].map(({ action }) => action);
    const definition = this.#instance?.definition ?? (pending.length > 0 ? this.#configured() : undefined);
    if (!definition) return undefined;
    const { role, failed, failures } = this.#instance ?? { role: "Unknown", failures: [] };
    const parameters = isActive({ role }) || failures.length > 0 ? definition.parameters : undefined;
    return { resource: this.id, agent: agentName(definition.agent), role, parameters, failed, failures, pending };
  }
}
