import { changeAskedBy } from "../cluster/changes.ts";
import type { Happening, HistoryEntry } from "../cluster/history.ts";
import type { Request } from "../cluster/requests.ts";
import type { NodeStore } from "../store/node-store.ts";
import { RecentKeys } from "../system/recent-keys.ts";
import { logHappening, type Log } from "./log.ts";

const BACKLOG_LIMIT = 5000;
const REQUESTS_REMEMBERED = 64;

/** Logs what happens, and adds it to the cluster's history. While the store is away, the newest entries wait. */
export class Chronicle {
  readonly #node: string;
  readonly #store: NodeStore;
  readonly #log: Log;
  readonly #requests = new RecentKeys(REQUESTS_REMEMBERED);
  #backlog: HistoryEntry[] = [];

  constructor(node: string, store: NodeStore, log: Log) {
    this.#node = node;
    this.#store = store;
    this.#log = log;
  }

  record(happening: Happening): void {
    logHappening(this.#log, happening);
    this.#backlog.push({ ...happening, node: this.#node, at: new Date().toISOString() });
  }

  /** A client repeats its request until it is answered. An edit is logged when it has its version. */
  requested(request: Request): void {
    const { id, who, wish } = request;
    const change = changeAskedBy(request);
    if (change === undefined || !this.#requests.meet(id)) return;
    this.#log.info(`${wish.type} asked for by ${who}`, { change, request: id });
  }

  send(): void {
    if (this.#backlog.length === 0) return;
    const entries = this.#backlog;
    this.#backlog = [];
    this.#store.appendHistory(entries).catch(() => {
      this.#backlog = [...entries, ...this.#backlog].slice(-BACKLOG_LIMIT);
    });
  }
}
