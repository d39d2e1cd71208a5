import { Counter, type CounterConfiguration, Histogram, type Registry } from "prom-client";
import type { HistoryEntry } from "../../cluster/history.ts";
import { Failovers } from "./failovers.ts";

const OPERATION_BUCKETS = [0.025, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 120, 300];
const FAILOVER_BUCKETS = [0.25, 0.5, 1, 2, 3, 4, 5, 7.5, 10, 15, 30, 60, 120, 300];
const USUAL_ACTIONS = ["start", "stop", "monitor", "probe", "promote", "demote"];

/** The counters and histograms, which the history feeds. No label names a resource or a node, so none goes stale. */
export class Tallies {
  readonly #failovers = new Failovers();
  readonly #operations: Counter;
  readonly #operationTimes: Histogram;
  readonly #fences: Counter;
  readonly #elections: Counter;
  readonly #failoverTimes: Histogram;

  constructor(registry: Registry) {
    const spec = (
      name: string,
      help: string,
      ...labelNames: string[]
    ): Omit<CounterConfiguration<string>, "collect"> => ({
      name: `systole_${name}`,
      help,
      labelNames,
      registers: [registry],
    });
    this.#operations = new Counter(spec("operations_total", "Operations that have ended.", "action", "result"));
    this.#fences = new Counter(spec("fences_total", "Tries of a fence device to cut a node off.", "result"));
    this.#elections = new Counter(spec("elections_total", "Controllers that have taken office."));
    this.#operationTimes = new Histogram({
      ...spec("operation_duration_seconds", "How long operations took.", "action"),
      buckets: OPERATION_BUCKETS,
    });
    this.#failoverTimes = new Histogram({
      ...spec(
        "failover_duration_seconds",
        "From a node's last heartbeat, or a failure, to each start or promotion that makes up for it.",
        "cause",
        "action",
      ),
      buckets: FAILOVER_BUCKETS,
    });
    this.#startAtZero();
  }

  /** What happened before the first scrape is not counted, or a restart would count it again. It may end later, though. */
  recall(entry: HistoryEntry): void {
    this.#failovers.note(entry);
  }

  count(entries: readonly HistoryEntry[]): void {
    for (const entry of entries) this.#failovers.note(entry);
    for (const entry of entries) {
      if (entry.type === "controller") this.#elections.inc();
      if (entry.type === "fence" && entry.action !== "on") this.#fences.inc({ result: resultOf(entry) });
      if (entry.type !== "operation") continue;
      this.#operations.inc({ action: entry.action, result: resultOf(entry) });
      this.#operationTimes.observe({ action: entry.action }, entry.tookMs / 1000);
      const failover = this.#failovers.endedBy(entry);
      if (failover) this.#failoverTimes.observe({ cause: failover.cause, action: failover.action }, failover.seconds);
    }
  }

  /** Prometheus sees no increase in a series that is born at 1. */
  #startAtZero(): void {
    for (const result of ["ok", "failed"]) {
      this.#fences.inc({ result }, 0);
      for (const action of USUAL_ACTIONS) this.#operations.inc({ action, result }, 0);
    }
    for (const action of USUAL_ACTIONS) this.#operationTimes.zero({ action });
    for (const cause of ["node", "failure"]) {
      for (const action of ["start", "promote"]) this.#failoverTimes.zero({ cause, action });
    }
  }
}

function resultOf({ ok }: { readonly ok: boolean }): string {
  return ok ? "ok" : "failed";
}
