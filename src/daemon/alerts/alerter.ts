import { setTimeout as sleep } from "node:timers/promises";
import { type Addressee, addresseesOf, isWebhook, selects } from "../../cib/alerts.ts";
import type { Alert, Configuration } from "../../cib/configuration.ts";
import type { AgentCall } from "../../cib/definition.ts";
import { isKeptAlerts } from "../../cib/foreign.ts";
import { nodeNumbers } from "../../cib/pacemaker.ts";
import { nodeSettings } from "../../cib/settings.ts";
import type { AgentResult } from "../../cib/status.ts";
import type { Attribute } from "../../cluster/attributes.ts";
import { type Happening, meansOf } from "../../cluster/history.ts";
import type { Notice } from "../../cluster/messages.ts";
import type { Overview } from "../../cluster/overview.ts";
import { adoptAlerts } from "../../formats/xml/kept-alerts.ts";
import type { Node } from "../../node/node.ts";
import { AlertAgents } from "../../runtime/alert-agents.ts";
import { monotonicMs } from "../../runtime/processes.ts";
import type { NodeStore } from "../../store/node-store.ts";
import { messageOf } from "../../system/errors.ts";
import type { Home } from "../home.ts";
import type { Log } from "../log.ts";
import { Bulletin, type News } from "./bulletin.ts";
import type { AlertEvent, Dispatch } from "./events.ts";
import type { Newsroom } from "./newsroom.ts";
import { Outbox } from "./outbox.ts";
import { Results } from "./results.ts";
import { Roll, type Turn } from "./roll.ts";
import { variablesFor } from "./variables.ts";

const WATCH_MS = 500;
/** How long a shutdown waits for the alerts of its own stops. */
const PARTING_MS = 5000;

/** Finds the events of one node, and posts each to those who selected it. Nothing waits for it. */
export class Alerter {
  readonly #home: Home;
  readonly #node: Node;
  readonly #store: NodeStore;
  readonly #log: Log;
  readonly #outbox: Outbox<Dispatch>;
  readonly #results = new Results();
  #agents: AlertAgents | undefined;
  #newsroom: Promise<Newsroom> | undefined;
  #configuration: Configuration;
  #alerts: readonly Alert[] = [];
  #transient: readonly Attribute[];
  #attributes: ReadonlyMap<string, string>;
  #watch: AbortController | undefined;
  #sequence = 0;

  constructor(home: Home, node: Node, store: NodeStore, log: Log) {
    this.#home = home;
    this.#node = node;
    this.#store = store;
    this.#log = log;
    this.#outbox = new Outbox(this.#runAgent, (message) => log.warn(message));
    this.#configuration = node.edition.configuration;
    this.#transient = node.attributes;
    this.#attributes = this.#attributesInEffect();
    this.#takeAlerts();
  }

  /** To be called whenever the node has advanced. */
  follow(): void {
    const [{ configuration }, transient] = [this.#node.edition, this.#node.attributes];
    const isEdited = configuration !== this.#configuration;
    if (!isEdited && transient === this.#transient) return;
    this.#configuration = configuration;
    this.#transient = transient;
    if (isEdited) this.#takeAlerts();
    const [before, after, node] = [this.#attributes, this.#attributesInEffect(), this.#home.name];
    this.#attributes = after;
    for (const name of new Set([...before.keys(), ...after.keys()])) {
      const value = after.get(name);
      if (value !== before.get(name)) this.#tell({ topic: "attributes", node, nodeId: this.#idOf(node), name, value });
    }
  }

  /** Passes on the result of an operation that has just been launched. */
  async observe(call: AgentCall, run: Promise<AgentResult>): Promise<AgentResult> {
    const launchedAt = monotonicMs();
    const result = await run;
    const news = this.#results.newsOf(call, result, Math.round(monotonicMs() - launchedAt));
    if (news) this.#tell({ ...news, node: this.#home.name });
    return result;
  }

  /** To be called with all that this node records. */
  happened(happening: Happening): void {
    this.#withNewsroom((newsroom) => newsroom.happened(happening));
  }

  /** To be called with all that this node posts to the store. */
  posted({ slot, body }: Notice): void {
    if (slot === "overview") this.#withNewsroom((newsroom) => newsroom.overseen(body as Overview));
  }

  /** Agents that still run are left to finish. */
  async close({ isOrderly }: { isOrderly: boolean }): Promise<void> {
    this.#watch?.abort();
    const newsroom = await this.#newsroom;
    newsroom?.stopListening();
    const emptied = Promise.all([this.#outbox.emptied(), newsroom?.webhooks.outbox.emptied()]);
    if (isOrderly) await Promise.race([emptied, sleep(PARTING_MS, undefined, { ref: false })]);
    const waiting = this.#outbox.waiting + (newsroom?.webhooks.outbox.waiting ?? 0);
    if (waiting > 0) this.#log.warn(`${waiting} alerts were not sent before the shutdown`);
    this.#outbox.withdraw(() => true);
    newsroom?.webhooks.close();
  }

  #withNewsroom(use: (newsroom: Newsroom) => void): void {
    this.#newsroom?.then(use).catch((error: unknown) => this.#log.warn(`Webhooks failed: ${messageOf(error)}`));
  }

  async #openNewsroom(): Promise<Newsroom> {
    const { Newsroom } = await import("./newsroom.ts");
    const { name: node, address } = this.#home;
    const sender = { node, cluster: address.cluster, warn: (message: string) => this.#log.warn(message) };
    return new Newsroom(sender, () => this.#node.earshot(monotonicMs()));
  }

  /** A witness runs no agent of the site's, and need not have any. */
  #takeAlerts(): void {
    const stored = this.#configuration;
    const { alerts = [] } = stored.foreign.some(isKeptAlerts) ? adoptAlerts(stored) : stored;
    const { members, applicants } = this.#node.ledger;
    const isWitness = [...members, ...applicants].some(({ name, witness }) => witness && name === this.#home.name);
    this.#alerts = isWitness ? [] : alerts.filter((alert) => !isWebhook(alert));
    const webhooks = isWitness ? [] : alerts.filter(isWebhook);
    if (webhooks.length > 0) this.#newsroom ??= this.#openNewsroom();
    this.#withNewsroom((newsroom) => newsroom.configure(webhooks));
    const wanted = this.#alerts.flatMap((alert) => addresseesOf(alert, Date.now()));
    this.#outbox.withdraw((old) => !wanted.some((it) => it.alert === old.alert && it.recipient === old.recipient));
    if (!this.#alerts.some((alert) => selects(alert, "nodes") || selects(alert, "fencing"))) {
      this.#watch?.abort();
      this.#watch = undefined;
    } else if (!this.#watch) {
      this.#watch = new AbortController();
      void this.#watchCluster(this.#watch.signal);
    }
  }

  async #watchCluster(signal: AbortSignal): Promise<void> {
    const [bulletin, roll] = [new Bulletin(this.#store, Date.now()), new Roll(this.#home.name)];
    while (!signal.aborted) {
      const news = await bulletin.read().catch((error: unknown) => {
        this.#log.debug(`The history cannot be read for alerts: ${messageOf(error)}`);
        return [];
      });
      for (const entry of news) {
        const events = entry.type === "fence" ? [fencingOf(entry)] : roll.ruled(entry).map(this.#eventOfTurn);
        for (const event of events) this.#tell(event, Date.parse(entry.at));
      }
      for (const turn of roll.listened(this.#node.earshot(monotonicMs()))) this.#tell(this.#eventOfTurn(turn));
      await sleep(WATCH_MS, undefined, { ref: false });
    }
  }

  #tell(event: AlertEvent, at = Date.now()): void {
    const attribute = event.topic === "attributes" ? event.name : undefined;
    const alerts = this.#alerts.filter((alert) => selects(alert, event.topic, attribute));
    if (alerts.length === 0) return;
    const dispatch = { event, at, sequence: ++this.#sequence };
    for (const addressee of alerts.flatMap((alert) => addresseesOf(alert, at))) this.#outbox.post(dispatch, addressee);
  }

  readonly #runAgent = async (dispatch: Dispatch, addressee: Addressee): Promise<void> => {
    const { path, timeoutMs } = addressee;
    this.#agents ??= new AlertAgents(this.#home.dir, this.#home.runDir);
    const { rc, exitReason } = await this.#agents.run({
      path,
      timeoutMs,
      variables: variablesFor(dispatch, addressee),
    });
    if (rc !== 0) throw new Error(exitReason ?? `exit code ${rc}`);
  };

  /** Here as for the scheduler, a transient attribute outranks the configured one. */
  #attributesInEffect(): Map<string, string> {
    const transient = this.#transient.flatMap(({ name, value }) =>
      value === undefined ? [] : [[name, value] as const],
    );
    return new Map([...nodeSettings(this.#configuration, this.#home.name).attributes, ...transient]);
  }

  readonly #eventOfTurn = (turn: Turn): AlertEvent => ({ topic: "nodes", ...turn, nodeId: this.#idOf(turn.node) });

  #idOf(name: string): string {
    const members = this.#node.ledger.members.map((member) => member.name);
    return String(nodeNumbers(members, this.#configuration.nodes).get(name) ?? 0);
  }
}

function fencingOf(entry: Extract<News, { type: "fence" }>): AlertEvent {
  const { target, action, node, error } = entry;
  return { topic: "fencing", node: target, action, by: node, means: meansOf(entry), error };
}
