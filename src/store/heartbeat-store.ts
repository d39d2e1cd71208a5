import type { Heartbeat, Sighting, Slot } from "../cluster/messages.ts";
import type { Revision } from "../cluster/revision.ts";
import type { StoreAddress } from "./address.ts";
import { runScript } from "./caller.ts";
import { Connection } from "./connection.ts";
import { decodeIfSound, encode } from "./format.ts";
import { Keys } from "./keys.ts";
import { parseRevision } from "./notices.ts";
import { BEAT } from "./scripts.ts";

const BEAT_TIMEOUT_MS = 500;

/** The store as the heartbeat thread uses it, on a connection that no large message can hold up. */
export class HeartbeatStore {
  readonly #keys: Keys;
  readonly #connection: Connection;

  constructor(address: StoreAddress) {
    this.#keys = new Keys(address.cluster);
    this.#connection = new Connection(address, BEAT_TIMEOUT_MS);
  }

  onReady(listener: () => void): void {
    this.#connection.onReady(listener);
  }

  async beat(heartbeat: Heartbeat): Promise<Sighting> {
    const { heartbeats, arrivals, index, requests } = this.#keys;
    const args = [heartbeat.node, encode(heartbeat)];
    const reply = await runScript(this.#connection, BEAT, [heartbeats, arrivals, index, requests], args);
    const [texts, pairs, requestCount] = reply as [string[], string[], number];
    const revisions = new Map<Slot, Revision>();
    for (let i = 0; i < pairs.length; i += 2) revisions.set(pairs[i] as Slot, parseRevision(pairs[i + 1] ?? ""));
    return {
      heartbeats: texts.flatMap((text) => (decodeIfSound(text, "a heartbeat") as Heartbeat | undefined) ?? []),
      index: revisions,
      requestsWaiting: requestCount > 0,
    };
  }

  close(): void {
    this.#connection.close();
  }
}
