import type { MonitorDefinition, OperationDefinition } from "../cib/definition.ts";
import type { AgentResult } from "../cib/status.ts";

interface Monitor {
  operation: MonitorDefinition;
  dueAt: number;
  lastResult?: AgentResult;
}

/** The recurring monitors of one instance. Each is timed from the end of its last run, so they never pile up. */
export class Monitors {
  readonly #wallAt: (now: number) => number;
  #monitors: Monitor[] = [];

  constructor(wallAt: (now: number) => number) {
    this.#wallAt = wallAt;
  }

  get dueAt(): number {
    let dueAt = Infinity;
    for (const monitor of this.#monitors) dueAt = Math.min(dueAt, monitor.dueAt);
    return dueAt;
  }

  /** A monitor that is new runs after its `start-delay`, or when its `interval-origin` says; one that stays keeps its time. */
  set(operations: readonly MonitorDefinition[], now: number): void {
    this.#monitors = operations.map((operation) => {
      const known = this.#find(operation);
      const dueAt = known?.dueAt ?? this.#nextBeat(operation, now) ?? now + operation.startDelayMs;
      return { operation, dueAt, lastResult: known?.lastResult };
    });
  }

  due(now: number): OperationDefinition | undefined {
    const dueAt = this.dueAt;
    return dueAt <= now ? this.#monitors.find((monitor) => monitor.dueAt === dueAt)?.operation : undefined;
  }

  /** Says whether the result is news: a monitor that keeps failing in the same way has failed once. */
  ended(operation: OperationDefinition, result: AgentResult, now: number): boolean {
    const monitor = this.#find(operation);
    if (!monitor) return false;
    const { lastResult } = monitor;
    monitor.dueAt = this.#nextBeat(monitor.operation, now) ?? now + operation.intervalMs;
    monitor.lastResult = result;
    return lastResult?.rc !== result.rc || lastResult.ending !== result.ending;
  }

  #nextBeat({ origin, intervalMs }: MonitorDefinition, now: number): number | undefined {
    if (origin === undefined) return undefined;
    const sinceOriginMs = this.#wallAt(now) - origin;
    return now + (Math.floor(sinceOriginMs / intervalMs) + 1) * intervalMs - sinceOriginMs;
  }

  #find({ intervalMs }: OperationDefinition): Monitor | undefined {
    return this.#monitors.find((monitor) => monitor.operation.intervalMs === intervalMs);
  }
}
