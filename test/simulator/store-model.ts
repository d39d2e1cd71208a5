// One Redis primary, as systole's scripts see it. `test/store/contract.test.ts` holds it to the real one.
import type { Heartbeat, Notice, Sighting, Slot } from "../../src/cluster/messages.ts";
import type { Answer, Outcome, Request } from "../../src/cluster/requests.ts";
import { REQUEST_LIFE_MS } from "../../src/cluster/time.ts";
import { isNewer, NO_REVISION, type Revision } from "../../src/cluster/revision.ts";

const KEY_LIFE_MS = 60_000;

export type Push = { type: "posted"; slot: Slot; revision: Revision } | { type: "requested" };

/** All that a replica, a snapshot or an append-only file holds. */
export class Data {
  notices = new Map<Slot, Notice>();
  /** Replaced rather than changed, since sightings share it. */
  index: ReadonlyMap<Slot, Revision> | undefined;
  heartbeats = new Map<string, Heartbeat>();
  requests = new Map<string, { request: Request; at: number }>();
  /** The requests are one key, so they expire together. */
  requestsExpireAt = 0;
  answers = new Map<string, { outcome: Outcome; expiresAt: number }>();

  clone(): Data {
    const copy = new Data();
    copy.notices = new Map(this.notices);
    copy.heartbeats = new Map(this.heartbeats);
    copy.requests = new Map(this.requests);
    copy.requestsExpireAt = this.requestsExpireAt;
    copy.answers = new Map(this.answers);
    return copy;
  }
}

export class StoreModel {
  /** Swapping it is a flush, a restart or a failover: no connection closes, and nobody is told. */
  data: Data;
  readonly #clock: () => number;
  readonly #publish: (push: Push) => void;

  /** `clock` is the server's wall clock, which may step. Keys expire by it. */
  constructor(data: Data, clock: () => number, publish: (push: Push) => void) {
    this.data = data;
    this.#clock = clock;
    this.#publish = publish;
  }

  post(notice: Notice): void {
    const { slot, revision } = notice;
    if (!isNewer(revision, this.data.notices.get(slot)?.revision ?? NO_REVISION)) return;
    this.data.notices.set(slot, notice);
    this.data.index = undefined;
    this.#publish({ type: "posted", slot, revision });
  }

  fetch<S extends Slot>(slots: readonly S[]): Notice<S>[] {
    const notices: Notice<S>[] = [];
    for (const slot of slots) {
      const notice = this.data.notices.get(slot);
      if (notice) notices.push(notice as Notice<S>);
    }
    return notices;
  }

  beat(heartbeat: Heartbeat): Sighting {
    const { data } = this;
    data.heartbeats.set(heartbeat.node, heartbeat);
    if (!data.index) {
      const index = new Map<Slot, Revision>();
      for (const { slot, revision } of data.notices.values()) index.set(slot, revision);
      data.index = index;
    }
    return { heartbeats: [...data.heartbeats.values()], index: data.index, requestsWaiting: this.#requests().size > 0 };
  }

  submit(request: Request): void {
    this.#requests().set(request.id, { request, at: this.#clock() });
    this.data.requestsExpireAt = this.#clock() + KEY_LIFE_MS;
    this.#publish({ type: "requested" });
  }

  collect(): Request[] {
    const fresh = [...this.#requests().values()].filter(({ at }) => this.#clock() - at <= REQUEST_LIFE_MS);
    this.data.requests.clear();
    return fresh.map(({ request }) => request);
  }

  answer({ id, outcome }: Answer): void {
    this.data.answers.set(id, { outcome, expiresAt: this.#clock() + KEY_LIFE_MS });
  }

  readAnswer(id: string): Outcome | undefined {
    const { answers } = this.data;
    if (this.#clock() > (answers.get(id)?.expiresAt ?? Infinity)) answers.delete(id);
    return answers.get(id)?.outcome;
  }

  #requests(): Data["requests"] {
    const { requests, requestsExpireAt } = this.data;
    if (requests.size > 0 && this.#clock() > requestsExpireAt) requests.clear();
    return requests;
  }
}
