// What a node knows of one resource, and how each result of its agent changes that.
import type { Definition, OperationDefinition } from "../cib/definition.ts";
import { OCF } from "../cib/ocf.ts";
import { bringsUp, isActive, mayRun, type AgentResult, type Failure, type InstanceStatus } from "../cib/status.ts";
import { INFINITY } from "../cib/values.ts";
import type { Job } from "./job.ts";

export interface Instance extends Pick<InstanceStatus, "role" | "failed" | "failures" | "migration" | "awaits"> {
  /** What it was last started or probed with. It is stopped with the same, whatever the configuration says by then. */
  readonly definition: Definition;
  /** Its last job was an unbidden stop, after which a migration may still arrive. */
  readonly swept?: true;
}

/** The records that a daemon starts from. A warning stands in for any that does not have its resource as active. */
export function withWarnings(instances: readonly Instance[], warnings: readonly Instance[]): Instance[] {
  const records = new Map(instances.map((instance) => [instance.definition.id, instance]));
  for (const warning of warnings) {
    const record = records.get(warning.definition.id);
    if (!record || !isActive(record))
      records.set(warning.definition.id, { ...warning, failures: record?.failures ?? [] });
  }
  return [...records.values()];
}

/** An operation that has ended. */
export interface Run {
  readonly operation: OperationDefinition;
  readonly result: AgentResult;
  readonly wall: number;
}

/** The exit codes by which a monitor finds an instance healthy; 190 and 191 say "degraded, but working". */
const ROLE_BY_EXIT_CODE = new Map<number, Instance["role"]>([
  [0, "Started"],
  [190, "Started"],
  [8, "Promoted"],
  [191, "Promoted"],
  [OCF.notRunning, "Stopped"],
]);

/** Invalid parameters, not installed, not configured: the agent cannot have started anything that way. */
const CANNOT_RUN = new Set([2, 5, 6]);

function roleFound({ ending, rc }: AgentResult): Instance["role"] | undefined {
  return ending === "exited" ? ROLE_BY_EXIT_CODE.get(rc) : undefined;
}

/** The most that it may be after a failed probe or monitor. */
function roleAtWorst(instance: Instance, { result }: Run): Instance["role"] {
  const saysPromoted = roleFound(result) === "Promoted" || result.rc === OCF.failedPromoted;
  return saysPromoted || instance.role === "Promoted" ? "Promoted" : "Started";
}

function afterProbe(instance: Instance, run: Run): Instance {
  const role = roleFound(run.result);
  // Finding it running does not undo a failure: only a stop or a cleanup does.
  if (role) return { ...instance, role, failed: role === "Stopped" ? undefined : instance.failed };
  if (!isActive(instance) && CANNOT_RUN.has(run.result.rc)) return withFailure(instance, run, "Stopped");
  return withFailure(instance, run, roleAtWorst(instance, run));
}

function afterCleanup(instance: Instance, run: Run): Instance {
  return afterProbe({ ...instance, failed: undefined, failures: [] }, run);
}

function afterStart(instance: Instance, run: Run, failureIsFatal: boolean): Instance {
  if (run.result.rc === 0) return { ...instance, role: "Started", failed: undefined };
  const neverRan = run.result.ending === "missing" && !mayRun(instance);
  return withFailure(instance, run, neverRan ? "Stopped" : "Started", failureIsFatal ? INFINITY : 1);
}

function afterStop(instance: Instance, run: Run): Instance {
  if (run.result.rc !== 0) return withFailure(instance, run, isActive(instance) ? instance.role : "Started", INFINITY);
  const stopped: Instance = { ...instance, role: "Stopped", failed: undefined, migration: undefined };
  return instance.awaits === undefined ? stopped : { ...stopped, role: "Unknown", swept: true };
}

/** One that failed may have left the instance promoted. */
function afterPromote(instance: Instance, run: Run): Instance {
  return run.result.rc === 0 ? { ...instance, role: "Promoted" } : withFailure(instance, run, "Promoted");
}

function afterDemote(instance: Instance, run: Run): Instance {
  if (run.result.rc !== 0) return withFailure(instance, run, run.result.rc === OCF.notRunning ? "Started" : "Promoted");
  const { failed, definition } = instance;
  const recovered = failed && definition.endedByDemote.some((operation) => isOf(failed, operation));
  return { ...instance, role: "Started", failed: recovered ? undefined : failed };
}

/** After a `migrate_to` or a reload, which leave the role as it is. */
function afterAdjustment(instance: Instance, run: Run): Instance {
  return run.result.rc === 0 ? instance : withFailure(instance, run, instance.role);
}

export function afterMonitor(instance: Instance, run: Run): Instance {
  if (roleFound(run.result) !== instance.role) return withFailure(instance, run, roleAtWorst(instance, run));
  const recovered = instance.failed && isOf(instance.failed, run.operation);
  return recovered ? { ...instance, failed: undefined } : instance;
}

/** The record once a job's agent has ended. */
export function afterJob(job: Job, instance: Instance, run: Run, startFailureIsFatal: boolean): Instance {
  const { action, migration, adopts, unbidden } = job;
  // Only the controller knows when a migration can no longer arrive, and then it orders a probe.
  const settles = (action === "stop" && !unbidden) || bringsUp(action) || (action === "probe" && !adopts);
  const known = { ...instance, awaits: settles ? undefined : instance.awaits, swept: undefined };
  switch (action) {
    case "probe":
      return afterLook(afterProbe(known, run));
    case "cleanup":
    case "refresh":
      return afterLook(afterCleanup(known, run));
    case "start":
    case "migrate_from":
      return afterStart({ ...known, migration }, run, action === "start" && startFailureIsFatal);
    case "stop":
      return afterStop(known, run);
    case "promote":
      return afterPromote(known, run);
    case "demote":
      return afterDemote(known, run);
    case "migrate_to":
      return afterAdjustment({ ...known, migration }, run);
    case "reload":
      return afterAdjustment(known, run);
    case "notify":
    case "delete":
      return known;
  }
}

/** What a probe finds overrules a migration. That nothing has arrived yet says nothing about one that is awaited. */
function afterLook(instance: Instance): Instance {
  const isAwaited = instance.awaits !== undefined && instance.role === "Stopped";
  return { ...instance, role: isAwaited ? "Unknown" : instance.role, migration: undefined };
}

/** Whatever may be running after a failure has to be stopped; what cannot be has only its count. */
function withFailure(instance: Instance, run: Run, role: Instance["role"], weight = 1): Instance {
  const { action, intervalMs } = run.operation;
  const earlier = instance.failures.find((failure) => isOf(failure, run.operation));
  const count = Math.min(INFINITY, (earlier?.count ?? 0) + weight);
  const failure: Failure = { action, intervalMs, count, at: run.wall, ...run.result };
  const failures = [...instance.failures.filter((other) => other !== earlier), failure];
  return { ...instance, role, failures, failed: role === "Stopped" ? undefined : failure };
}

function isOf(failure: Failure, operation: Pick<OperationDefinition, "action" | "intervalMs">): boolean {
  return failure.action === operation.action && failure.intervalMs === operation.intervalMs;
}
