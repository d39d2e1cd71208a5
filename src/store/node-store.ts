import type { HistoryEntry } from "../cluster/history.ts";
import type { Edition } from "../cluster/ledger.ts";
import type { Index, Notice, Slot } from "../cluster/messages.ts";
import type { Answer } from "../cluster/requests.ts";
import type { Revision } from "../cluster/revision.ts";
import { REQUEST_LIFE_MS } from "../cluster/time.ts";
import type { StoreAddress } from "./address.ts";
import { runScript } from "./caller.ts";
import { Connection } from "./connection.ts";
import { ErrandStore } from "./errand-store.ts";
import { Fetcher } from "./fetcher.ts";
import { decodeIfSound, encode } from "./format.ts";
import { Keys } from "./keys.ts";
import { encodeBody, fetchNotices, parseRevision } from "./notices.ts";
import { Relay } from "./relay.ts";
import { Route } from "./route.ts";
import { ANSWER, COLLECT, POST } from "./scripts.ts";

const COMMAND_TIMEOUT_MS = 3000;
const HISTORY_LENGTH = 10_000;
const HISTORY_BATCH = 500;

export type Push =
  { readonly type: "posted"; readonly slot: Slot; readonly revision: Revision } | { readonly type: "requested" };

/** The store as a node's main thread uses it. Each call is tried once, and throws `StoreError`. */
export class NodeStore {
  readonly #keys: Keys;
  readonly #connection: Connection;
  readonly #listener: Connection;
  readonly #relay: Relay | undefined;
  readonly #fetcher = new Fetcher((slots) => this.fetch(slots));
  readonly #posting = new Set<Notice>();

  constructor(address: StoreAddress, onPush: (push: Push) => void) {
    this.#keys = new Keys(address.cluster);
    const route = new Route(address);
    this.#connection = new Connection(address, COMMAND_TIMEOUT_MS, route);
    this.#relay = address.source === undefined ? undefined : new Relay(address.source, route);
    this.#listener = this.#connection.another();
    this.#listener.listen(this.#keys.pushes, (push) => {
      const [slot, revision] = push.split(" ");
      if (revision) onPush({ type: "posted", slot: slot as Slot, revision: parseRevision(revision) });
      else if (push === "requests") onPush({ type: "requested" });
    });
  }

  /** Calls back whenever that node may have an errand to collect. */
  errands(node: string, onPush: () => void): ErrandStore {
    this.#listener.listen(this.#keys.pushes, (push) => {
      if (push === `errands/${node}`) onPush();
    });
    return new ErrandStore(this.#keys, this.#connection);
  }

  /** Resolves when the first attempt to connect has ended, one way or the other. */
  async opened(): Promise<void> {
    await this.#connection.attempted();
  }

  /** Throws `NewerFormatError` if the ledger or a heartbeat has one. */
  async checkFormat(): Promise<void> {
    const heartbeats = await this.#connection.use((redis) => redis.hvals(this.#keys.heartbeats));
    for (const text of heartbeats) decodeIfSound(text, "a heartbeat");
    await this.fetch(["ledger"]);
  }

  /** A large message may be asked for again, at a heartbeat, while it is still on its way. It is not sent twice. */
  async post(notice: Notice): Promise<void> {
    if (this.#posting.has(notice)) return;
    this.#posting.add(notice);
    await this.#send(notice).finally(() => this.#posting.delete(notice));
  }

  async #send(notice: Notice): Promise<void> {
    const { slot, revision, body } = notice;
    const { notices, index, editions, pushes } = this.#keys;
    const version = slot === "edition" ? [(body as Edition).version] : [];
    const args = [pushes, slot, revision.era, revision.serial, encodeBody(notice), ...version];
    await runScript(this.#connection, POST, [notices, index, editions], args);
  }

  async fetch<S extends Slot>(slots: readonly S[]): Promise<Notice<S>[]> {
    return fetchNotices(this.#connection, this.#keys, slots);
  }

  /** Like `fetch`, but it leaves out what has come, in these revisions or later ones, with an earlier call. */
  catchUp(revisions: Index): Promise<Notice[]> {
    return this.#fetcher.get(revisions);
  }

  /** The requests as their clients encoded them. */
  async collectRequests(): Promise<string[]> {
    return (await runScript(this.#connection, COLLECT, [this.#keys.requests], [REQUEST_LIFE_MS])) as string[];
  }

  async answer({ id, outcome }: Answer): Promise<void> {
    await runScript(this.#connection, ANSWER, [this.#keys.answer(id)], [this.#keys.pushes, encode(outcome)]);
  }

  async appendHistory(entries: readonly HistoryEntry[]): Promise<void> {
    const { history } = this.#keys;
    await this.#connection.use((redis) =>
      Promise.all(entries.map((entry) => redis.xadd(history, "MAXLEN", "~", HISTORY_LENGTH, "*", "e", encode(entry)))),
    );
  }

  /** A batch of what came after a position, or without one the latest batch; and the position to go on from. */
  async historyAfter(position: string | undefined): Promise<{ entries: HistoryEntry[]; position: string }> {
    const { history } = this.#keys;
    const items = await this.#connection.use(async (redis) =>
      position === undefined
        ? (await redis.xrevrange(history, "+", "-", "COUNT", HISTORY_BATCH)).reverse()
        : ((await redis.xread("COUNT", HISTORY_BATCH, "STREAMS", history, position))?.[0]?.[1] ?? []),
    );
    const entries = items.flatMap(
      ([, [, text = ""]]) => (decodeIfSound(text, "the history") as HistoryEntry | undefined) ?? [],
    );
    return { entries, position: items.at(-1)?.[0] ?? position ?? "0" };
  }

  /** The numbers of the versions of the configuration that it has. */
  async keptVersions(): Promise<number[]> {
    return (await this.#connection.use((redis) => redis.hkeys(this.#keys.editions))).map(Number);
  }

  /** Puts back an earlier version. */
  async keepEdition(edition: Edition): Promise<void> {
    await this.#connection.use((redis) => redis.hsetnx(this.#keys.editions, String(edition.version), encode(edition)));
  }

  /** Drops all but the newest `limit` versions of the configuration, and says how many went. */
  async pruneEditions(limit: number): Promise<number> {
    const { editions } = this.#keys;
    return this.#connection.use(async (redis) => {
      const versions = await redis.hkeys(editions);
      const old = versions.sort((a, b) => Number(b) - Number(a)).slice(Math.max(1, limit));
      return old.length === 0 ? 0 : redis.hdel(editions, ...old);
    });
  }

  /** Tells clients at once that this node is gone, after all that it has sent. */
  async signOff(node: string): Promise<void> {
    await this.#connection.use((redis) => redis.hdel(this.#keys.arrivals, node));
  }

  close(): void {
    this.#connection.close();
    this.#listener.close();
    this.#relay?.close();
  }
}
