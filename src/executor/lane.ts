import assert from "node:assert";
import type { Agent } from "../cib/configuration.ts";
import type { AgentCall, Definition, OperationDefinition } from "../cib/definition.ts";
import { withGrace } from "../cib/inventory/lower-pod.ts";
import type { Reloading } from "../cib/metadata.ts";
import { agentName } from "../cib/resources.ts";
import { bringsUp, isActive, mayRun, type AgentResult, type InstanceStatus } from "../cib/status.ts";
import { changeOfFailure } from "../cluster/changes.ts";
import type { Happening } from "../cluster/history.ts";
import type { Instant } from "../cluster/time.ts";
import { afterJob, afterMonitor, type Instance } from "./instance.ts";
import { definitionFor, isMoot, metaFor, operationFor, predatesVolumes, withNumber, type Job } from "./job.ts";
import { Monitors } from "./monitors.ts";

export type LaneEffect =
  /** Note this on disk, before any later effect; without `instance`, erase the note. */
  | { readonly type: "remember"; readonly resource: string; readonly instance?: Instance }
  /** Note the warning of a live migration where a reboot does not erase it, and say whether that is synced. */
  | { readonly type: "note-warning"; readonly resource: string; readonly warning: Instance }
  | { readonly type: "erase-warning"; readonly resource: string }
  | { readonly type: "run"; readonly call: AgentCall }
  | { readonly type: "record"; readonly happening: Happening };

/** What a lane shares with the others on its node. */
export interface LaneContext {
  readonly node: string;
  readonly emit: (effect: LaneEffect) => void;
  /** The resource as the configuration has it now. */
  readonly configured: (resource: string) => Definition | undefined;
  readonly startFailureIsFatal: () => boolean;
  /** Has the agent's meta-data read, so that `reloadingOf` can soon answer. */
  readonly describe: (agent: Agent) => void;
  readonly reloadingOf: (agent: Agent) => Reloading | undefined;
  readonly wallAt: (now: number) => number;
}

interface Flight {
  /** A recurring monitor has none. */
  readonly job?: Job;
  readonly definition: Definition;
  readonly operation: OperationDefinition;
  readonly since: number;
  /** In place of an agent, this record is on its way to the disk. */
  readonly warning?: Instance;
}

/** One resource on one node: one operation at a time, in the order asked. Only its exit ends an operation (G3). */
export class Lane {
  readonly id: string;
  readonly #context: LaneContext;
  readonly #monitors: Monitors;
  #instance: Instance | undefined;
  #remembered: Instance | undefined;
  #queue: readonly Job[] = [];
  #flight: Flight | "an earlier daemon's" | undefined;
  #status: InstanceStatus | undefined;
  #stopFollows: true | undefined;

  constructor(id: string, context: LaneContext, remembered?: Instance) {
    this.id = id;
    this.#context = context;
    this.#monitors = new Monitors(context.wallAt);
    this.#instance = this.#remembered = remembered;
  }

  get isBusy(): boolean {
    return this.#flight !== undefined;
  }

  get isMonitoring(): boolean {
    return typeof this.#flight === "object" && !this.#flight.job;
  }

  get isSwept(): boolean {
    return this.#instance?.swept === true;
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

  /** Something that its status shows has changed outside it. */
  restate(): void {
    this.#status = undefined;
  }

  add(job: Job): void {
    this.#setQueue([...this.#queue, job]);
  }

  /** Drops queued jobs, and says whether there were any. */
  withdraw(isUnwanted: (job: Job) => boolean): boolean {
    if (this.#queue.length === 0) return false;
    const kept = this.#queue.filter((job) => !isUnwanted(job));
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

    const run = { operation, result, wall };
    // A reload that failed may have left the old parameters in force.
    const known = job?.action === "reload" && result.rc !== 0 ? before : { ...before, definition };
    const after = job ? afterJob(job, known, run, this.#context.startFailureIsFatal()) : afterMonitor(known, run);
    const ok = job?.action === "notify" ? result.rc === 0 : after.failures.every((it) => before.failures.includes(it));
    if (!job && ok && after.failed === before.failed) return;
    const [action, why] = [job?.action ?? "monitor", job?.why ?? "recurring"];
    const tookMs = Math.round(now - flight.since);
    const failure = ok || job?.action === "notify" ? undefined : changeOfFailure(this.id, { at: wall });
    const change = job?.change ?? failure;
    this.#context.emit({
      type: "record",
      happening: { type: "operation", resource: this.id, action, ok, tookMs, why, change, failure, ...result },
    });
    if (job?.action === "notify") {
      this.restate();
      return;
    }
    if (job) this.#stopFollows = ok ? job.stopFollows : undefined;
    if (job && isActive(after)) this.#context.describe(definition.agent);
    // The last daemon's start or stop may have ended half-way, which no probe can tell from "not running".
    const needsStop =
      job?.adopts && isActive(before) && !mayRun(after) && definition.managed && before.failed?.action !== "stop";
    if (needsStop) this.#setQueue([{ action: "stop", why: "it ended while no daemon watched it" }, ...this.#queue]);
    else this.#update(after);
    if (job) this.#monitors.set([], now);
    this.scheduleMonitors(now);
  }

  /** The migration sets out once a report shows the warning, so none shows it before it would outlast a reboot. */
  warningNoted(isSynced: boolean, now: number): void {
    const flight = this.#flight;
    assert(typeof flight === "object" && flight.warning, "only a warning in flight can be noted");
    this.#flight = undefined;
    if (isSynced) this.#update(flight.warning);
    this.restate();
    this.scheduleMonitors(now);
  }

  /** Monitors follow the configuration at once; everything else waits for an order. */
  scheduleMonitors(now: number): void {
    const instance = this.#instance;
    const awaitsStop = this.#stopFollows ?? instance?.failed?.intervalMs === 0;
    // What has been sent to another node would be found missing.
    const hasLeft = instance?.migration?.source === this.#context.node;
    const monitors = awaitsStop || hasLeft ? [] : (this.#definition()?.monitors ?? []);
    this.#monitors.set(
      monitors.filter(({ role }) => role === instance?.role),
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
    const current = this.#definition();
    if (!current || isMoot(job, instance) || (bringsUp(job.action) && !this.#configured())) return;
    if (predatesVolumes(job, current)) return;

    const definition = definitionFor(job, current, instance);
    const known = (this.#instance ??= { definition, role: "Unknown", failed: undefined, failures: [] });
    const { action, migration } = job;
    if (action === "probe" && migration) {
      if (isActive(known)) return;
      const warning: Instance = { ...known, definition, role: "Unknown", awaits: migration.source, swept: undefined };
      this.#flight = { job, definition, operation: definition.operations.probe, since: now, warning };
      this.#context.emit({ type: "note-warning", resource: this.id, warning });
      return;
    }
    if (job.fails) {
      this.#flight = { job, definition, operation: definition.operations.probe, since: now };
      this.exited(
        { ending: "exited", rc: 1, exitReason: "Simulated failure" },
        { now, wall: this.#context.wallAt(now) },
      );
      return;
    }
    // Should the daemon die now, its successor must know what may be running, and with which parameters.
    if (bringsUp(action)) this.#remember({ ...known, definition, role: "Started" });
    if (action === "migrate_to") this.#remember({ ...known, migration });
    if (action === "promote") this.#remember({ ...known, role: "Promoted" });
    if (bringsUp(action)) this.#context.describe(definition.agent);
    const operation = operationFor(action, definition, this.#context.reloadingOf(definition.agent));
    this.#launch({ job, definition, operation: withGrace(operation, definition, job.graceMs), since: now });
  }

  #launch(flight: Flight): void {
    assert(!this.isBusy, "a lane runs one operation at a time");
    this.#flight = flight;
    const { definition, operation, job } = flight;
    const resource = job ? { ...definition, meta: { ...definition.meta, ...metaFor(job) } } : definition;
    this.#context.emit({ type: "run", call: { resource, operation, grant: job?.grant, change: job?.change } });
  }

  /** The configuration's definition, unless that is of another agent, and so of another resource by the same name. */
  #configured(): Definition | undefined {
    const [configured, own] = [this.#context.configured(this.id), this.#instance?.definition];
    return configured && (!own || agentName(own.agent) === agentName(configured.agent)) ? configured : undefined;
  }

  /** What runs keeps its parameters and its number; timeouts and monitors are always the newest. */
  #definition(): Definition | undefined {
    const [configured, instance] = [this.#configured(), this.#instance];
    if (!configured) return instance && { ...instance.definition, monitors: [] };
    if (!instance || !isActive(instance)) return configured;
    const { parameters, meta } = instance.definition;
    return { ...configured, parameters, meta: withNumber(configured.meta, meta.clone) };
  }

  #update(instance: Instance | undefined): void {
    const isLifted = this.#instance?.awaits !== undefined && instance?.awaits === undefined;
    if (isLifted) this.#context.emit({ type: "erase-warning", resource: this.id });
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
    const jobs = [...inFlight, ...this.#queue];
    const pending = jobs.map(({ action }) => action);
    const definition = this.#instance?.definition ?? (pending.length > 0 ? this.#configured() : undefined);
    if (!definition) return undefined;
    const { role, failed, failures, awaits } = this.#instance ?? { role: "Unknown", failures: [] };
    const moving = jobs.findLast(({ action }) => action === "migrate_to" || action === "migrate_from");
    const ordered = isActive({ role }) ? undefined : jobs.findLast(({ action }) => action === "start")?.parameters;
    return {
      resource: this.id,
      agent: agentName(definition.agent),
      role,
      parameters: ordered ?? (isActive({ role }) || failures.length > 0 ? definition.parameters : undefined),
      reloadable: isActive({ role }) ? this.#context.reloadingOf(definition.agent)?.parameters : undefined,
      cloned: (isActive({ role }) && definition.meta.clone !== undefined) || undefined,
      migration: moving?.migration ?? this.#instance?.migration,
      awaits,
      stopFollows: this.#stopFollows,
      failed,
      failures,
      pending,
    };
  }
}
