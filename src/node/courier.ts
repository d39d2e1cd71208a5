import { isSameNodeName } from "../cib/node-names.ts";
import { quote } from "../cib/problem.ts";
import type { AttributeCall, AttributeReply, Mail } from "../cluster/attributes.ts";
import type { Board } from "../cluster/board.ts";
import type { Hearing } from "../cluster/hearing.ts";
import { memberOf, type Ledger, type Member } from "../cluster/ledger.ts";
import { isNewer, isSame, NO_REVISION, type Revision } from "../cluster/revision.ts";
import type { Ballot } from "../cluster/voter.ts";
import type { AttributeTable } from "./attribute-table.ts";

/** Longer than a failover of the store, and shorter than an agent's default timeout. */
const CALL_MS = 10_000;
const UNKNOWN_FATE = "A write may or may not have been made.";

/** A call from this machine, such as an agent's. */
export interface AttributeRequest {
  /** Chosen by the caller, to know the reply by. */
  readonly id: number;
  /** Default: this one. */
  readonly node?: string;
  readonly call: AttributeCall;
}

interface Errand extends Required<AttributeRequest> {
  readonly until: number;
  sent?: Mail["calls"][number];
}

/** Takes calls on attributes to the node that keeps them, and serves those of others. It needs no lane and no controller. */
export class Courier {
  readonly #name: string;
  readonly #table: AttributeTable;
  readonly #board: Board;
  readonly #hearing: Hearing;
  readonly #reply: (id: number, reply: AttributeReply) => void;
  /** The last call served, of each node. */
  readonly #served = new Map<string, Revision>();
  #errands: readonly Errand[] = [];
  #mail: Mail = { calls: [], replies: [] };
  #posted = this.#mail;
  #count = 0;

  constructor(
    name: string,
    table: AttributeTable,
    { board, hearing }: { readonly board: Board; readonly hearing: Hearing },
    reply: (id: number, reply: AttributeReply) => void,
  ) {
    this.#name = name;
    this.#table = table;
    this.#board = board;
    this.#hearing = hearing;
    this.#reply = reply;
  }

  get wakeAt(): number {
    return this.#errands[0]?.until ?? Infinity;
  }

  /** A call on its own node takes effect at once, so no report shows an operation's end without what its agent wrote. */
  requested({ id, node: asked = this.#name, call }: AttributeRequest, ledger: Ledger, now: number): void {
    const node = asked === this.#name ? asked : memberCalled(asked, ledger)?.name;
    if (node === undefined) this.#reply(id, noSuchNode(asked, ledger));
    else if (node === this.#name) this.#reply(id, this.#table.serve(call));
    else this.#errands = [...this.#errands, { id, node, call, until: now + CALL_MS }];
  }

  /** Serves the others' calls, and moves its own along. */
  advance({ ledger, incarnation }: Ballot, now: number): void {
    for (const { name } of ledger.members) {
      const mail = name === this.#name ? undefined : this.#board.read(`mail/${name}`);
      if (mail) this.#serve(name, mail, incarnation);
    }
    for (const errand of this.#errands) {
      const reply = this.#outcomeOf(errand, ledger, now);
      if (reply) this.#finish(errand, reply);
      else if (!errand.sent) this.#send(errand, incarnation, now);
    }
  }

  /** To be called after the node has reported, so that the controller hears of a write no later than its writer does. */
  post(incarnation: number): void {
    if (this.#mail === this.#posted) return;
    this.#posted = this.#mail;
    this.#board.post(`mail/${this.#name}`, incarnation, this.#mail);
  }

  #serve(from: string, { calls }: Mail, ownIncarnation: number): void {
    const isAwaited = ({ to, id }: Mail["replies"][number]): boolean =>
      to !== from || calls.some((call) => isSame(call.id, id));
    if (!this.#mail.replies.every(isAwaited)) {
      this.#mail = { ...this.#mail, replies: this.#mail.replies.filter(isAwaited) };
    }
    for (const { id, to, incarnation, call } of calls) {
      if (to !== this.#name || incarnation !== ownIncarnation) continue;
      if (!isNewer(id, this.#served.get(from) ?? NO_REVISION)) continue;
      this.#served.set(from, id);
      const reply = this.#table.serve(call);
      this.#mail = { ...this.#mail, replies: [...this.#mail.replies, { id, to: from, reply }] };
    }
  }

  #outcomeOf({ node, sent, until }: Errand, ledger: Ledger, now: number): AttributeReply | undefined {
    const replies = this.#board.read(`mail/${node}`)?.replies ?? [];
    const answered = sent && replies.find(({ to, id }) => to === this.#name && isSame(id, sent.id));
    if (answered) return answered.reply;
    const state = memberOf(ledger, node)?.standing.state ?? "down";
    // One that is counted down but is heard may be probing, and its agents' writes count.
    if (state === "down" && !this.#hearing.hears(node, now)) return { type: "down" };
    if (state === "away" && !this.#hearing.hears(node, now)) return unreachable(`The daemon of ${node} is shut down.`);
    if (sent && sent.incarnation !== this.#hearing.incarnationOf(node)) {
      return unreachable(`The daemon of ${node} has restarted. ${UNKNOWN_FATE}`);
    }
    return now < until ? undefined : unreachable(`${node} does not answer. ${sent ? UNKNOWN_FATE : ""}`.trim());
  }

  #send(errand: Errand, ownIncarnation: number, now: number): void {
    const { node: to, call } = errand;
    const incarnation = this.#hearing.incarnationOf(to);
    if (incarnation === undefined || !this.#hearing.hears(to, now)) return;
    errand.sent = { id: { era: ownIncarnation, serial: ++this.#count }, to, incarnation, call };
    this.#mail = { ...this.#mail, calls: [...this.#mail.calls, errand.sent] };
  }

  #finish(errand: Errand, reply: AttributeReply): void {
    this.#errands = this.#errands.filter((other) => other !== errand);
    if (errand.sent) this.#mail = { ...this.#mail, calls: this.#mail.calls.filter((call) => call !== errand.sent) };
    this.#reply(errand.id, reply);
  }
}

function memberCalled(name: string, ledger: Ledger): Member | undefined {
  return memberOf(ledger, name) ?? ledger.members.find((member) => isSameNodeName(member.name, name));
}

function noSuchNode(name: string, { members }: Ledger): AttributeReply {
  const reason = `There is no node ${quote(name)}. The nodes are ${members.map((member) => member.name).join(", ")}.`;
  return { type: "refused", kind: "no-such-object", reason };
}

function unreachable(reason: string): AttributeReply {
  return { type: "refused", kind: "unreachable", reason };
}
