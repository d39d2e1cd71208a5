import { type HistoryEntry, isLoss } from "../../cluster/history.ts";

const OUTAGES_REMEMBERED = 2000;

export interface Failover {
  readonly cause: "node" | "failure";
  readonly action: string;
  readonly seconds: number;
}

interface Outage {
  readonly cause: Failover["cause"];
  /** In milliseconds since 1970. */
  readonly since: number;
}

/** Times each start and promotion that is part of a node's loss or of a failure, from when that began. */
export class Failovers {
  /** By the id of the change. */
  readonly #outages = new Map<string, Outage>();

  /** To be called for a whole batch before `endedBy`, as the clocks that order it may differ. */
  note(entry: HistoryEntry): void {
    const at = Date.parse(entry.at);
    if (entry.type === "member" && entry.change && isLoss(entry)) {
      this.#begin(entry.change, { cause: "node", since: at - (entry.silentMs ?? 0) });
    } else if (entry.type === "operation" && entry.failure) {
      // A recovery that fails does not set the clock back.
      this.#begin(entry.failure, this.#outages.get(entry.change ?? "") ?? { cause: "failure", since: at });
    }
  }

  endedBy(entry: HistoryEntry): Failover | undefined {
    if (entry.type !== "operation" || !entry.ok || (entry.action !== "start" && entry.action !== "promote"))
      return undefined;
    const outage = this.#outages.get(entry.change ?? "");
    const { action, at } = entry;
    return outage && { cause: outage.cause, action, seconds: Math.max(0, Date.parse(at) - outage.since) / 1000 };
  }

  #begin(change: string, outage: Outage): void {
    if (!this.#outages.has(change)) this.#outages.set(change, outage);
    const [oldest = ""] = this.#outages.keys();
    if (this.#outages.size > OUTAGES_REMEMBERED) this.#outages.delete(oldest);
  }
}
