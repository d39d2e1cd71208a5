import { createHash, randomUUID } from "node:crypto";
import { type Addressee, addresseesOf, selects } from "../../cib/alerts.ts";
import type { Alert } from "../../cib/configuration.ts";
import { conceal } from "../../cib/secrets.ts";
import { formatDuration } from "../../cib/values.ts";
import { RecentKeys } from "../../system/recent-keys.ts";
import { type Letter, postWithRetries } from "./http-post.ts";
import type { Notice } from "./notices.ts";
import { nameOf, Outbox } from "./outbox.ts";

const KEYS_REMEMBERED = 256;

export interface Sender {
  readonly node: string;
  /** The cluster's id. */
  readonly cluster: string;
  readonly warn: (message: string) => void;
}

/** Posts notices to the webhooks that want them. It has its own outbox, so that no retry holds up an alert agent. */
export class Webhooks {
  readonly outbox: Outbox<Letter>;
  readonly #sender: Sender;
  readonly #closing = new AbortController();
  readonly #told = new RecentKeys(KEYS_REMEMBERED);
  #alerts: readonly Alert[] = [];

  constructor(sender: Sender) {
    this.#sender = sender;
    this.outbox = new Outbox(this.#deliver, sender.warn);
  }

  configure(alerts: readonly Alert[]): void {
    this.#alerts = alerts;
    this.outbox.withdraw((addressee) => !this.#current(addressee));
  }

  tell(notice: Notice): void {
    const now = Date.now();
    const addressees = this.#alerts
      .filter((alert) => selects(alert, notice.topic))
      .flatMap((alert) => addresseesOf(alert, now))
      .filter(({ routine }) => routine || notice.severity !== "info");
    if (addressees.length === 0 || !this.#isNew(notice)) return;
    const letter = this.#letterOf(notice, now);
    for (const addressee of addressees) this.outbox.post(letter, addressee);
  }

  /** Ends the tries that are under way. */
  close(): void {
    this.outbox.withdraw(() => true);
    this.#closing.abort();
  }

  #isNew({ kind, key }: Notice): boolean {
    return key === undefined || this.#told.meet(`${kind} ${key}`);
  }

  /** Should a second controller tell of the same event, its id is the same. */
  #letterOf({ key = randomUUID(), topic: _topic, text, ...facts }: Notice, now: number): Letter {
    const { cluster, node: sender } = this.#sender;
    const id = createHash("sha256").update(`${cluster} ${facts.kind} ${key}`).digest("hex").slice(0, 32);
    const at = new Date(now).toISOString();
    return { id, body: JSON.stringify({ id, at, cluster, sender, ...facts, text: conceal(text) }) };
  }

  #current({ alert, recipient }: Addressee): Addressee | undefined {
    const configured = this.#alerts.find(({ id }) => id === alert);
    return configured && addresseesOf(configured, Date.now()).find((each) => each.recipient === recipient);
  }

  readonly #deliver = (letter: Letter, addressee: Addressee): Promise<void> =>
    postWithRetries(letter, {
      signal: this.#closing.signal,
      addressee: () => this.#current(addressee),
      onRetry: (reason, pauseMs) =>
        this.#sender.warn(`${nameOf(addressee)} failed: ${reason}; trying again in ${formatDuration(pauseMs)}`),
    });
}
