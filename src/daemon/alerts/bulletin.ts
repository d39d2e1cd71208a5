import type { HistoryEntry } from "../../cluster/history.ts";
import type { NodeStore } from "../../store/node-store.ts";
import { RecentKeys } from "../../system/recent-keys.ts";

const REMEMBERED_ENTRIES = 256;

export type News = Extract<HistoryEntry, { type: "member" | "fence" }>;

/** Follows the history for what only the controller sees, and every node is to tell. */
export class Bulletin {
  readonly #store: Pick<NodeStore, "historyAfter">;
  readonly #since: number;
  /** An append that timed out is repeated, so an entry may be there twice. */
  readonly #recent = new RecentKeys(REMEMBERED_ENTRIES);
  #position: string | undefined;

  /** `since` is the time from which on entries are news. */
  constructor(store: Pick<NodeStore, "historyAfter">, since: number) {
    this.#store = store;
    this.#since = since;
  }

  /** One call at a time. What a failed one missed, the next one brings. */
  async read(): Promise<News[]> {
    const isFirst = this.#position === undefined;
    const { entries, position } = await this.#store.historyAfter(this.#position);
    this.#position = position;
    return entries
      .filter((entry) => entry.type === "member" || entry.type === "fence")
      .filter((entry) => (!isFirst || Date.parse(entry.at) >= this.#since) && this.#recent.meet(JSON.stringify(entry)));
  }
}
