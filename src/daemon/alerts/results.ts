import type { AgentCall, MonitorDefinition } from "../../cib/definition.ts";
import { OCF } from "../../cib/ocf.ts";
import type { AgentResult } from "../../cib/status.ts";
import type { AlertEvent } from "./events.ts";

type ResourceEvent = Omit<Extract<AlertEvent, { topic: "resources" }>, "node">;

/** Tells which results of this node's agents are news. */
export class Results {
  /** By lane and interval: how each monitor last ended, since anything else was done to its resource. */
  readonly #monitors = new Map<string, Map<number, string>>();

  /** All are, but for a probe that finds nothing and a monitor that ends as it did before. */
  newsOf({ resource, operation }: AgentCall, result: AgentResult, tookMs: number): ResourceEvent | undefined {
    const { action, intervalMs } = operation;
    const isProbe = action === "monitor" && intervalMs === 0;
    if (intervalMs > 0) {
      const endings = this.#monitors.get(resource.id) ?? new Map<number, string>();
      const ending = `${result.ending} ${result.rc}`;
      if (endings.get(intervalMs) === ending) return undefined;
      this.#monitors.set(resource.id, endings.set(intervalMs, ending));
    } else if (action !== "notify") {
      this.#monitors.delete(resource.id);
    }
    if (isProbe && result.rc === OCF.notRunning) return undefined;
    const isPromoted = (operation as Partial<MonitorDefinition>).role === "Promoted";
    const expectedRc = isProbe ? OCF.notRunning : isPromoted ? OCF.promoted : 0;
    return { topic: "resources", resource: resource.id, action, intervalMs, expectedRc, tookMs, result };
  }
}
