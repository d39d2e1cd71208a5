import { primitiveIdOf } from "../cib/resources.ts";
import { changeOfRequest } from "../cluster/changes.ts";
import type { Ledger } from "../cluster/ledger.ts";
import type { Order } from "../cluster/messages.ts";
import type { Outbox } from "../cluster/orders.ts";
import type { Request, Wish } from "../cluster/requests.ts";
import { REQUEST_LIFE_MS } from "../cluster/time.ts";
import { explainAll } from "../scheduler/explain.ts";
import { lanesInMaintenance } from "../scheduler/inquiries.ts";
import { amend } from "./amendments.ts";
import { order } from "./dispatch.ts";
import { planDrain } from "./drain/wishes.ts";
import { noSuchNode, refusal, type Reply } from "./replies.ts";
import { isAlive, type MemberView } from "./roster.ts";
import { liftsLocks } from "./shutdown-locks.ts";
import { instancesOn, type Situation } from "./situation.ts";

const ANSWERS_KEPT = 256;

type LaneWish = Extract<Wish, { type: "cleanup" | "refresh" | "fail" }>;

/** A cleanup, a refresh or a declared failure on its way into the lanes. */
interface Errand {
  readonly request: Request;
  readonly wish: LaneWish;
  /** The last order to each node. It is sent again if that node is admitted anew before it has taken it. */
  readonly sent: Map<string, { readonly outbox: Outbox; readonly last: Order | undefined }>;
}

/** Takes clients' requests, and answers each once it is safe to. */
export class Desk {
  readonly #send: (id: string, reply: Reply) => void;
  readonly #waiting = new Map<string, { readonly request: Request; readonly until: number }>();
  readonly #beingWritten = new Map<string, Reply>();
  readonly #errands = new Map<string, Errand>();
  readonly #answered = new Map<string, Reply>();

  constructor(send: (id: string, reply: Reply) => void) {
    this.#send = send;
  }

  /** Even a request that changes nothing is answered only after a write, which proves that this controller still leads. */
  get awaitsWrite(): boolean {
    return this.#beingWritten.size > 0;
  }

  receive(request: Request, now: number): void {
    const { id, wish } = request;
    const reply = this.#answered.get(id);
    if (reply) this.#send(id, reply);
    else if (this.#beingWritten.has(id) || this.#errands.has(id)) return;
    else if (wish.type === "cleanup" || wish.type === "refresh" || wish.type === "fail")
      this.#errands.set(id, { request, wish, sent: new Map() });
    else this.#waiting.set(id, { request, until: now + REQUEST_LIFE_MS });
  }

  explain({ plan }: Situation): void {
    for (const [id, { request }] of this.#waiting) {
      if (request.wish.type !== "explain") continue;
      this.#waiting.delete(id);
      this.#send(id, { type: "explained", explanations: explainAll(plan, request.wish.resource) });
    }
  }

  planDrains(situation: Situation): void {
    for (const [id, { request }] of this.#waiting) {
      if (request.wish.type !== "plan-drain") continue;
      this.#waiting.delete(id);
      this.#send(id, planDrain(request.wish, situation));
    }
  }

  show(situation: Situation): void {
    const { status, members, time, ledger } = situation;
    // As stored, since the client may print it or edit it.
    const { configuration } = ledger.edition;
    for (const [id, { request }] of this.#waiting) {
      if (request.wish.type !== "observe") continue;
      const voters = members.map((member) => ({ name: member.name, heard: isAlive(member) }));
      this.#waiting.delete(id);
      const { trial } = request.wish;
      const verdict = trial && amend(ledger, { ...request, wish: trial }, situation).reply;
      if (verdict?.type === "refused") this.#send(id, verdict);
      else this.#send(id, { type: "observed", configuration, status, voters, wall: time.wall });
    }
  }

  /** A write takes at most one new version, so that clients get to see each. */
  amend(first: Ledger, situation: Situation): Ledger {
    let draft = first;
    for (const [id, { request, until }] of this.#waiting) {
      const { wish } = request;
      const isOnDraft = wish.type === "drain" || (wish.type === "edit" && wish.base === draft.edition.version);
      if (isOnDraft && draft.edition !== situation.ledger.edition) continue;
      this.#waiting.delete(id);
      if (situation.time.now > until) continue;
      const amendment = amend(draft, request, situation);
      draft = amendment.draft;
      this.#beingWritten.set(id, amendment.reply);
    }
    return draft;
  }

  committed(): void {
    for (const [id, reply] of this.#beingWritten) this.#answer(id, reply);
    this.#beingWritten.clear();
  }

  /** Says whether it gave any order. */
  runErrands(situation: Situation): boolean {
    let ordered = false;
    for (const [id, errand] of this.#errands) {
      if (liftsLocks(errand.wish, situation.ledger) || situation.ledger.receipts.some((receipt) => receipt.id === id)) {
        this.#errands.delete(id);
        this.#waiting.set(id, { request: errand.request, until: situation.time.now + REQUEST_LIFE_MS });
        continue;
      }
      const { node } = errand.wish;
      const members = situation.members.filter(({ name }) => node === undefined || name === node);
      const reachable = members.filter(mayTakeErrands);
      for (const member of reachable) ordered = deliver(errand, member, situation) || ordered;
      if (!reachable.every((member) => hasTaken(errand, member))) continue;
      this.#errands.delete(id);
      if (node === undefined || reachable.length > 0)
        this.#answer(id, { type: "done", version: situation.ledger.edition.version });
      else if (members.length === 0) this.#answer(id, noSuchNode(node, situation.ledger));
      else this.#answer(id, refusal(`${node} is not online. It probes everything when its daemon starts.`));
    }
    return ordered;
  }

  #answer(id: string, reply: Reply): void {
    this.#answered.set(id, reply);
    const [oldest] = this.#answered.keys();
    if (oldest !== undefined && this.#answered.size > ANSWERS_KEPT) this.#answered.delete(oldest);
    this.#send(id, reply);
  }
}

/** One that is condemned for a failure is let back in if its fence fails, and a cleanup is then the way out. */
function mayTakeErrands({ state, standing, heard }: MemberView): boolean {
  const mayBeSpared = heard && standing.state === "condemned" && standing.cause === "failure";
  return state === "online" || state === "pending" || mayBeSpared;
}

function deliver({ request, wish, sent }: Errand, member: MemberView, situation: Situation): boolean {
  const { name, outbox, state } = member;
  if (state !== "online" || !outbox || sent.get(name)?.outbox === outbox) return false;
  const known = instancesOn(situation, name).map(({ resource }) => resource);
  const lanes = new Set(wish.type === "refresh" ? [...known, ...lanesInMaintenance(situation.plan, name)] : known);
  const wanted = wish.resources && new Set(wish.resources);
  const what = wish.type === "fail" ? ({ action: "probe", fails: true } as const) : { action: wish.type };
  const [why, change] = [`${request.who} asked for it`, changeOfRequest(request.id)];
  const orders = [...lanes]
    .filter((resource) => !wanted || wanted.has(resource) || wanted.has(primitiveIdOf(resource)))
    .map((resource) => order(member, situation, { ...what, resource, why, change }));
  sent.set(name, { outbox, last: orders.at(-1) });
  return orders.length > 0;
}

function hasTaken({ sent }: Errand, { name, outbox, state }: MemberView): boolean {
  const delivery = sent.get(name);
  if (state !== "online" || !delivery || delivery.outbox !== outbox) return false;
  return !delivery.last || !outbox.unconfirmed.includes(delivery.last);
}
