// Both ends of the stream of orders from the controller to one node.
import type { Order, Orders, OrderStream, Report } from "./messages.ts";
import { isSame, NO_REVISION } from "./revision.ts";
import { ownMember } from "./seats.ts";
import type { Ballot } from "./voter.ts";

export function isSameStream(a: OrderStream, b: OrderStream): boolean {
  return a.term === b.term && isSame(a.admission, b.admission);
}

/** Keeps each order until the node's report shows it. */
export class Outbox {
  readonly stream: OrderStream;
  #unconfirmed: readonly Order[] = [];
  #sequence = 0;
  #hasNews = false;

  constructor(stream: OrderStream) {
    this.stream = stream;
  }

  get unconfirmed(): readonly Order[] {
    return this.#unconfirmed;
  }

  add(order: Omit<Order, "sequence">): Order {
    const numbered = { sequence: ++this.#sequence, ...order };
    this.#unconfirmed = [...this.#unconfirmed, numbered];
    this.#hasNews = true;
    return numbered;
  }

  confirm({ term, standing, taken }: Report): void {
    if (this.#unconfirmed.length === 0 || !isSameStream(this.stream, { term, admission: standing })) return;
    this.#unconfirmed = this.#unconfirmed.filter(({ sequence }) => sequence > taken);
  }

  /** The message to post, if there is anything new in it. */
  drain(): Orders | undefined {
    if (!this.#hasNews) return undefined;
    this.#hasNews = false;
    return { orders: this.#unconfirmed, ...this.stream };
  }
}

/** Takes each order once and in sequence, and none that was meant for an earlier term, admission or incarnation. */
export class Inbox {
  readonly #name: string;
  #stream: OrderStream = { term: -1, admission: NO_REVISION };
  #isUp = false;
  #taken = 0;

  constructor(name: string) {
    this.#name = name;
  }

  get position(): Pick<Report, "term" | "standing" | "taken"> {
    return { term: this.#stream.term, standing: this.#stream.admission, taken: this.#taken };
  }

  /** Moves to the stream that the node's own term and ledger name. */
  follow(ballot: Ballot): void {
    const { term, incarnation } = ballot;
    const member = ownMember(ballot, this.#name);
    const stream = { term, admission: member?.since ?? NO_REVISION };
    this.#isUp = member?.standing.state === "up" && member.standing.incarnation === incarnation;
    if (isSameStream(stream, this.#stream)) return;
    this.#stream = stream;
    this.#taken = 0;
  }

  /** An order waits until the node has the configuration that it was planned on. */
  take(message: Orders, knownVersion: number): Order[] {
    if (!(this.#isUp && isSameStream(message, this.#stream))) return [];
    const taken: Order[] = [];
    for (const order of message.orders) {
      if (order.sequence !== this.#taken + 1 || order.version > knownVersion) continue;
      this.#taken = order.sequence;
      taken.push(order);
    }
    return taken;
  }
}
