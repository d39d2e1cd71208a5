// What a node knows of one resource, and how each result of its agent changes that.
import type { Definition, OperationDefinition } from "../cib/definition.ts";
import { isActive, mayRun, type AgentResult, type Failure, type InstanceStatus } from "../cib/status.ts";
import { INFINITY } from "../cib/values.ts";

export interface Instance extends Pick<InstanceStatus, "role" | "failed" | "failures"> {
  /** What it was last started or probed with. It is stopped with the same, whatever the configuration says by then. */
  readonly definition: Definition;
}

/** An operation that has ended. */
export interface Run {
  readonly operation: OperationDefinition;
  readonly result: AgentResult;
  readonly wall: number;
}

const NOT_RUNNING = 7;

/** The exit codes by which a monitor finds an instance healthy; 190 and 191 say "degraded, but working". */
const ROLE_BY_EXIT_CODE = new Map<number, Instance["role"]>([
  [0, "Started"],
  [190, "Started"],
  [8, "Promoted"],
  [191, "Promoted"],
  [NOT_RUNNING, "Stopped"],
]);

/** Invalid parameters, not installed, not configured: the agent cannot have started anything that way. */
const CANNOT_RUN = new Set([2, 5, 6]);

function roleFound({ ending, rc }: AgentResult): Instance["role"] | undefined {
  return ending === "exited" ? ROLE_BY_EXIT_CODE.get(rc) : undefined;
}

export function afterProbe(instance: Instance, run: Run): Instance {
  const role = roleFound(run.result);
  // Finding it running does not undo a failure: only a stop or a cleanup does.
  if (role) return { ...instance, role, failed: role === "Stopped" ? undefined : instance.failed };
  if (!isActive(instance) && CANNOT_RUN.has(run.result.rc)) return withFailure(instance, run, "Stopped");
  return withFailure(instance, run, "Started");
}

export function afterCleanup(instance: Instance, run: Run): Instance {
  return afterProbe({ ...instance, failed: undefined, failures: [] }, run);
}

export function afterStart(instance: Instance, run: Run, failureIsFatal: boolean): Instance {
  if (run.result.rc === 0) return { ...instance, role: "Started", failed: undefined };
  const neverRan = run.result.ending === "missing" && !mayRun(instance);
  return withFailure(instance, run, neverRan ? "Stopped" : "Started", failureIsFatal ? INFINITY : 1);
}

export function afterStop(instance: Instance, run: Run): Instance {
  if (run.result.rc === 0) return { ...instance, role: "Stopped", failed: undefined };
  return withFailure(instance, run, isActive(instance) ? instance.role : "Started", INFINITY);
}

/** After a promote or a demote. One that failed may have left the instance promoted. */
export function afterRoleChange(instance: Instance, run: Run, role: "Promoted" | "Started"): Instance {
  return run.result.rc === 0 ? { ...instance, role } : withFailure(instance, run, "Promoted");
}

export function afterMonitor(instance: Instance, run: Run): Instance {
  if (roleFound(run.result) !== instance.role) {
    return withFailure(instance, run, isActive(instance) ? instance.role : "Started");
  }
  const recovered = instance.failed && isOf(instance.failed, run.operation);
  return recovered ? { ...instance, failed: undefined } : instance;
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

function isOf(failure: Failure, operation: OperationDefinition): boolean {
  return failure.action === operation.action && failure.intervalMs === operation.intervalMs;
}
