import type { Failure, InstanceStatus } from "../cib/status.ts";
import type { Report } from "../cluster/messages.ts";

/** Notes when the controller first saw each failure, since `failure-timeout` must not compare two machines' clocks. */
export class FailureDates {
  readonly #byNode = new Map<string, Dated>();

  /** The report's instances, with `seenAt` on each failure. */
  date(node: string, report: Report, wall: number): readonly InstanceStatus[] {
    const last = this.#byNode.get(node);
    if (last?.reported === report.instances) return last.dated;
    const seen = new Map<string, number>();
    const dated = report.instances.map((instance) => {
      if (instance.failures.length === 0) return instance;
      const stamp = (failure: Failure): Failure => {
        const key = `${instance.resource} ${failure.action} ${failure.intervalMs} ${failure.at}`;
        seen.set(key, last?.seen.get(key) ?? wall);
        return { seenAt: seen.get(key), ...failure };
      };
      return { ...instance, failures: instance.failures.map(stamp) };
    });
    this.#byNode.set(node, { reported: report.instances, dated, seen });
    return dated;
  }
}

interface Dated {
  readonly reported: readonly InstanceStatus[];
  readonly dated: readonly InstanceStatus[];
  readonly seen: ReadonlyMap<string, number>;
}
