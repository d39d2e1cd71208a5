import type { OperationDefinition } from "../cib/definition.ts";
import type { AgentResult } from "../cib/status.ts";

interface Monitor {
  operation: OperationDefinition;
  dueAt: number;
  lastResult?: AgentResult;
}

/** The recurring monitors of one instance. Each is timed from the end of its last run, so they never pile up. */
export class Monitors {
  #monitors: Monitor[] = [];

  get dueAt(): number {
    let dueAt = Infinity;
    for (const monitor of this.#monitors) dueAt = Math.min(dueAt, monitor.dueAt);
    return dueAt;
  }

  /** A monitor that is new runs at once, after its `start-delay`; one that stays keeps its time. */
  set(operations: readonly OperationDefinition[], now: number): void {
    this.#monitors = operations.map((operation) => {
      const known = this.#find(operation);
      return { operation, dueAt: known?.dueAt ?? now + operation.startDelayMs, lastResult: known?.lastResult };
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
    monitor.dueAt = now + operation.intervalMs;
    monitor.lastResult = result;
    return lastResult?.rc !== result.rc || lastResult.ending !== result.ending;
  }

  #find({ intervalMs }: OperationDefinition): Monitor | undefined {
    return this.#monitors.find((monitor) => monitor.operation.intervalMs === intervalMs);
  }
}
