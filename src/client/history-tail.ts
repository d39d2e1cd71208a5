// Follows the history as it grows, without reading it whole again.
import type { HistoryEntry } from "../cluster/history.ts";
import { RecentKeys } from "../system/recent-keys.ts";
import type { Client } from "./client.ts";

/** More than the store keeps, since one that has gone back is read again from its start. */
const REMEMBERED = 12_000;
const BATCHES_AT_ONCE = 20;

export class HistoryTail {
  readonly #seen = new RecentKeys(REMEMBERED);
  #position: string | undefined;
  #hasBegun = false;
  readonly #onPast: (entry: HistoryEntry) => void;

  /** `onPast` gets what was there before the first call. */
  constructor(onPast: (entry: HistoryEntry) => void = () => undefined) {
    this.#onPast = onPast;
  }

  /** What is new since the last call; at the first, nothing. If the store is away, the rest comes with a later call. */
  async read(client: Pick<Client, "historyAfter">): Promise<HistoryEntry[]> {
    const news: HistoryEntry[] = [];
    for (let count = 0; count < BATCHES_AT_ONCE; count++) {
      const batch = await client.historyAfter(this.#position).catch(() => undefined);
      if (!batch) break;
      this.#position = batch.position;
      for (const entry of batch.entries.filter((each) => this.#seen.meet(JSON.stringify(each)))) {
        if (this.#hasBegun) news.push(entry);
        else this.#onPast(entry);
      }
      if (batch.hasMore) continue;
      this.#hasBegun = true;
      break;
    }
    return news.sort((one, other) => Date.parse(one.at) - Date.parse(other.at));
  }
}
