import type { Alert } from "../../cib/configuration.ts";
import type { Happening } from "../../cluster/history.ts";
import type { Overview } from "../../cluster/overview.ts";
import type { Earshot } from "../../node/node.ts";
import { Correspondent, type Notice } from "./notices.ts";
import { type Sender, Webhooks } from "./webhooks.ts";

const LISTEN_MS = 500;

/** All that a node does for webhooks. A daemon loads it when it first has one. */
export class Newsroom {
  readonly webhooks: Webhooks;
  readonly #correspondent: Correspondent;
  readonly #earshot: () => Earshot;
  #listening: NodeJS.Timeout | undefined;

  constructor(sender: Sender, earshot: () => Earshot) {
    this.webhooks = new Webhooks(sender);
    this.#correspondent = new Correspondent(sender.node);
    this.#earshot = earshot;
  }

  configure(alerts: readonly Alert[]): void {
    this.webhooks.configure(alerts);
    this.stopListening();
    if (alerts.length === 0) return;
    this.#listening = setInterval(() => this.#tell(this.#correspondent.listened(this.#earshot())), LISTEN_MS).unref();
  }

  happened(happening: Happening): void {
    this.#tell(this.#correspondent.happened(happening));
  }

  overseen(overview: Overview): void {
    this.#tell(this.#correspondent.overseen(overview));
  }

  stopListening(): void {
    clearInterval(this.#listening);
  }

  #tell(notices: readonly Notice[]): void {
    for (const notice of notices) this.webhooks.tell(notice);
  }
}
