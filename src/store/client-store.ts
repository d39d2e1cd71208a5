import type { HistoryEntry } from "../cluster/history.ts";
import { withoutController } from "../cluster/leaderless.ts";
import type { Edition } from "../cluster/ledger.ts";
import { patienceMs, type Errand, type ErrandReport } from "../cluster/locks/errands.ts";
import type { Heartbeat } from "../cluster/messages.ts";
import type { Overview } from "../cluster/overview.ts";
import type { Outcome, Request } from "../cluster/requests.ts";
import type { Revision } from "../cluster/revision.ts";
import type { StoreAddress } from "./address.ts";
import { runScript, StoreError } from "./caller.ts";
import { ClientConnection } from "./client-connection.ts";
import type { ErrandStore } from "./errand-store.ts";
import { countFollowers } from "./followers.ts";
import { decode, decodeIfSound, encode } from "./format.ts";
import { Keys } from "./keys.ts";
import { fetchNotices, parseRevision } from "./notices.ts";
import { LOOK, SUBMIT } from "./scripts.ts";
import type { Endpoint } from "./sentinel-set.ts";

const ALIVE_MS = 1500;
const REPEAT_MS = 500;
const REREAD_MS = 100;
const HISTORY_BATCH = 1000;

export interface Look {
  /** The nodes whose heartbeats reach the store. With none, nobody is there to answer. */
  readonly alive: readonly string[];
  /** Absent until a controller has spoken, and for a moment after the store was wiped. */
  readonly latest?: { readonly overview: Overview; readonly revision: Revision };
}

export interface HistoryBatch {
  /** An entry may have come before, as appends are repeated and a store that went back is read from its start. */
  readonly entries: readonly HistoryEntry[];
  readonly position: string | undefined;
  readonly hasMore: boolean;
}

export interface Replication {
  readonly primary: Endpoint;
  /** How many copies keep up with it. */
  readonly followers: number;
}

/** The store as a client uses it. Reads are tried once and throw `StoreError`; the connection comes back by itself. */
export class ClientStore {
  readonly #keys: Keys;
  readonly #connection: ClientConnection;
  readonly #sleepers = new Set<() => void>();
  /** A watcher looks every second, and a large cluster's overview is long. */
  #lastOverview = { revisionText: "", body: "" };
  #pushes = 0;
  #pushesWhenRead = 0;

  constructor(address: StoreAddress) {
    this.#keys = new Keys(address.cluster);
    this.#connection = new ClientConnection(address);
  }

  /** Whether a Sentinel answers, so that a primary that is lost may yet be replaced. */
  get mayFailOver(): boolean {
    return this.#connection.mayFailOver;
  }

  /** Without a live controller, the last overview is brought up to date from the nodes' own reports. */
  async readOverview(): Promise<Look> {
    const { notices, index, heartbeats, arrivals, audit } = this.#keys;
    const connection = this.#beginRead();
    const known = this.#lastOverview;
    const args = [ALIVE_MS, known.revisionText];
    const reply = await runScript(connection, LOOK, [notices, index, heartbeats, arrivals, audit], args);
    const [news, revisionText, heartbeatTexts, auditText] = reply as [string, string, string[], string];
    const body = revisionText === known.revisionText ? known.body : news;
    this.#lastOverview = { revisionText, body };
    const beating = heartbeatTexts.flatMap(
      (text) => (decodeIfSound(text, "a heartbeat") as Heartbeat | undefined) ?? [],
    );
    const alive = beating.map(({ node }) => node);
    if (body === "") return { alive };

    const revision = parseRevision(revisionText);
    const overview = withAudit(decode(body, "the store's overview") as Overview, auditText);
    if (beating.some(({ node, leads }) => node === overview.controller && leads === revision.era)) {
      return { alive, latest: { overview, revision } };
    }
    const slots = alive.map((node) => `report/${node}` as const);
    const reports = await fetchNotices(connection, this.#keys, slots);
    const reportOf = new Map(alive.map((node, i) => [node, reports.find(({ slot }) => slot === slots[i])?.body]));
    return { alive, latest: { overview: withoutController(overview, reportOf), revision } };
  }

  /** Undefined if the store is a single server, or will not say. */
  async readReplication(): Promise<Replication | undefined> {
    try {
      const primary = await this.#connection.primary();
      if (!primary) return undefined;
      return { primary, followers: countFollowers((await this.#connection.call("INFO", "replication")) as string) };
    } catch (error) {
      if (error instanceof StoreError) return undefined;
      throw error;
    }
  }

  /** The latest committed configuration that the store has. An edit based on a stale one is answered `conflict`. */
  async readConfiguration(): Promise<Edition | undefined> {
    const [notice] = await fetchNotices(this.#beginRead(), this.#keys, ["edition"] as const);
    return notice?.body;
  }

  async readVersion(version: number): Promise<Edition | undefined> {
    const connection = this.#beginRead();
    const text = (await connection.call("HGET", this.#keys.editions, version)) as string | null;
    return text === null ? undefined : (decode(text, `version ${version}`) as Edition);
  }

  /** The kept versions, oldest first. */
  async readVersions(): Promise<Edition[]> {
    const connection = this.#beginRead();
    const texts = (await connection.call("HVALS", this.#keys.editions)) as string[];
    return texts.map((text) => decode(text, "a kept version") as Edition).sort((a, b) => a.version - b.version);
  }

  /** Oldest first. */
  async readHistory(): Promise<HistoryEntry[]> {
    const entries = await this.#readStream();
    // An append that timed out is repeated, so an entry may be there twice.
    const texts = new Set(entries.flatMap(([, fields]) => fields.slice(1)));
    const history = [...texts].map((text) => decode(text, "the history") as HistoryEntry);
    return history.sort((a, b) => Date.parse(a.at) - Date.parse(b.at));
  }

  /** If the entry at `position` is gone, the store may have gone back, and so may its positions. */
  async readHistoryAfter(position: string | undefined): Promise<HistoryBatch> {
    const range = ["XRANGE", this.#keys.history, position ?? "-", "+", "COUNT", HISTORY_BATCH] as const;
    const items = (await this.#connection.call(...range)) as [id: string, fields: string[]][];
    if (position !== undefined && items[0]?.[0] !== position) return this.readHistoryAfter(undefined);
    const entries = items
      .filter(([id]) => id !== position)
      .flatMap(([, [, text = ""]]) => (decodeIfSound(text, "the history") as HistoryEntry | undefined) ?? []);
    return { entries, position: items.at(-1)?.[0], hasMore: items.length === HISTORY_BATCH };
  }

  /** Gives how many entries it deleted. */
  async deleteFromHistory(isMeant: (entry: HistoryEntry) => boolean): Promise<number> {
    const entries = await this.#readStream();
    const ids = entries.flatMap(([id, [, text = ""]]) =>
      isMeant(decode(text, "the history") as HistoryEntry) ? id : [],
    );
    if (ids.length > 0) await this.#connection.call("XDEL", this.#keys.history, ...ids);
    return ids.length;
  }

  /**
   * Repeats the request until it is answered, through cut connections and changes of controller.
   * Gives `undefined` once `timeoutMs` has passed; the request may then have been carried out or not.
   */
  async ask(request: Request, timeoutMs: number): Promise<Outcome | undefined> {
    return (await this.#repeat(this.#keys.requests, "requests", request, timeoutMs)) as Outcome | undefined;
  }

  /** Like `ask`, of one node. It gives up early once that node's heartbeats have ceased. */
  async send(node: string, errand: Errand, timeoutMs: number): Promise<ErrandReport | undefined> {
    const deadline = performance.now() + Math.min(timeoutMs, patienceMs(errand.task));
    while (performance.now() < deadline) {
      const sliceMs = Math.min(ALIVE_MS, deadline - performance.now());
      const report = await this.#repeat(this.#keys.errands(node), `errands/${node}`, errand, sliceMs);
      if (report !== undefined) return report as ErrandReport;
      const look = await this.readOverview().catch(() => undefined);
      if (look && look.alive.length > 0 && !look.alive.includes(node)) break;
    }
    return undefined;
  }

  async errands(): Promise<ErrandStore> {
    const { ErrandStore } = await import("./errand-store.ts");
    return new ErrandStore(this.#keys, this.#beginRead());
  }

  async #repeat(key: string, push: string, request: Request | Errand, timeoutMs: number): Promise<unknown> {
    const text = encode(request);
    const deadline = performance.now() + timeoutMs;
    let repeatAt = 0;
    this.#listen();
    do {
      try {
        const connection = this.#beginRead();
        if (performance.now() >= repeatAt) {
          await runScript(connection, SUBMIT, [key], [this.#keys.pushes, request.id, text, push]);
          repeatAt = performance.now() + REPEAT_MS;
        }
        const answer = (await connection.call("GET", this.#keys.answer(request.id))) as string | null;
        if (answer !== null) return decode(answer, "an answer");
      } catch (error) {
        if (!(error instanceof StoreError)) throw error;
      }
      await this.changed(Math.min(REREAD_MS, deadline - performance.now()));
    } while (performance.now() < deadline);
    return undefined;
  }

  /** Resolves when something may have changed since the last read began, and at the latest after `timeoutMs`. */
  async changed(timeoutMs: number): Promise<void> {
    this.#listen();
    if (this.#pushes !== this.#pushesWhenRead) return;
    await new Promise<void>((resolve) => {
      const wake = (): void => {
        clearTimeout(timer);
        this.#sleepers.delete(wake);
        resolve();
      };
      const timer = setTimeout(wake, Math.max(0, timeoutMs));
      this.#sleepers.add(wake);
    });
  }

  close(): void {
    this.#connection.close();
  }

  async #readStream(): Promise<[id: string, fields: string[]][]> {
    return (await this.#beginRead().call("XRANGE", this.#keys.history, "-", "+")) as [string, string[]][];
  }

  #beginRead(): ClientConnection {
    this.#pushesWhenRead = this.#pushes;
    return this.#connection;
  }

  #listen(): void {
    this.#connection.listen(this.#keys.pushes, (push) => {
      if (push !== undefined && !/^(answer|overview |edition )/.test(push)) return;
      this.#pushes++;
      for (const wake of this.#sleepers) wake();
    });
  }
}

/** The audit of the locks runs beside the controller, and so has its own place for warnings. */
function withAudit(overview: Overview, text: string): Overview {
  const audit = text === "" ? undefined : (decodeIfSound(text, "the audit") as { warnings: string[] } | undefined);
  return audit ? { ...overview, warnings: [...overview.warnings, ...audit.warnings] } : overview;
}
