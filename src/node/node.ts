import { clusterSettings } from "../cib/settings.ts";
import type { AgentResult } from "../cib/status.ts";
import { Board } from "../cluster/board.ts";
import { Election } from "../cluster/election.ts";
import { Hearing } from "../cluster/hearing.ts";
import { memberOf, type Ledger } from "../cluster/ledger.ts";
import type { Sighting, Slot } from "../cluster/messages.ts";
import { NO_REVISION } from "../cluster/revision.ts";
import type { Instant } from "../cluster/time.ts";
import { Voter, type Ballot } from "../cluster/voter.ts";
import { Controller } from "../controller/controller.ts";
import type { Shot } from "../controller/fencer.ts";
import { Executor, type Inheritance } from "../executor/executor.ts";
import type { NodeEffect, NodeEvent } from "./events.ts";
import { Worker } from "./worker.ts";

const TURN_LIMIT = 16;

/**
 * One member of the cluster, for one run of its daemon. It has no clock, disk or socket: give it events with `handle`,
 * then carry out in order the effects that `advance` returns, and advance it again at `wakeAt` at the latest.
 */
export class Node {
  readonly #name: string;
  readonly #board = new Board((slot) => this.#wants(slot));
  readonly #voter: Voter;
  readonly #hearing: Hearing;
  readonly #election: Election;
  readonly #executor: Executor;
  readonly #worker: Worker;
  #controller: Controller | undefined;
  readonly #effects: NodeEffect[] = [];
  /** The targets of its running fence agents, which outlive the term that launched them. */
  #fencing: readonly string[] = [];
  #seenChanges = 0;
  #leads = 0;
  #owesPulse = true;
  #hasExited = false;

  constructor(name: string, stored: Ballot, left: Inheritance, now: number) {
    this.#name = name;
    this.#voter = new Voter(name, stored, this.#board);
    this.#hearing = new Hearing(name, this.#voter.ballot.incarnation, now);
    this.#hearing.observe([], stored.ledger.members, now);
    this.#election = new Election(name, this.#voter, this.#board, this.#hearing);
    this.#executor = new Executor(name, stored.ledger.edition.configuration, left, this.#emit);
    this.#worker = new Worker(name, this.#voter, this.#board, this.#hearing, this.#executor, left);
  }

  /** The newest ledger that it has, committed or not. */
  get ledger(): Ledger {
    return this.#voter.ballot.ledger;
  }

  get isController(): boolean {
    return this.#controller !== undefined;
  }

  get wakeAt(): number {
    if (!this.#voter.hasVoice) return Infinity;
    if (this.#board.changes !== this.#seenChanges) return -Infinity;
    return Math.min(this.#worker.wakeAt, (this.#controller ?? this.#election).wakeAt);
  }

  handle(event: NodeEvent, time: Instant): void {
    switch (event.type) {
      case "saved":
        this.#voter.saved();
        return;
      case "sighted":
        this.#sighted(event.sighting, time.now);
        return;
      case "posted":
        this.#board.notice(event.slot, event.revision);
        return;
      case "fetched":
        for (const notice of event.notices) this.#board.accept(notice);
        return;
      case "requested":
        if (this.#controller) this.#emit({ type: "collect" });
        return;
      case "collected":
        for (const request of event.requests) this.#controller?.requested(request, time.now);
        return;
      case "exited":
        this.#executor.exited(event.resource, event.result, time);
        return;
      case "outwaited":
        this.#executor.survivorEnded(event.resource);
        return;
      case "fenced":
        this.#fenced(event.shot, event.result, time.now);
        return;
      case "leave":
        this.#worker.leave(time.now);
        return;
    }
  }

  advance(time: Instant): NodeEffect[] {
    if (this.#voter.hasVoice) {
      this.#takeTurns(time);
      this.#pulse(time.now);
    }
    // Messages go first, as launching an agent takes a while.
    const effects: NodeEffect[] = [];
    const send = (effect: NodeEffect): void => void effects.push(effect);
    this.#voter.drain(send, time.now);
    this.#board.drain(send);
    for (const effect of this.#effects) send(effect);
    this.#effects.length = 0;
    const isOnRecord = (this.#voter.isSynced && !this.#controller?.isWriting) || this.#voter.cannotSave(time.now);
    if (this.#worker.hasLeft && isOnRecord && !this.#hasExited) {
      this.#hasExited = true;
      send({ type: "exit" });
    }
    return effects;
  }

  /** Its own messages reach it without the store, so its parts take turns until none has more to say. */
  #takeTurns(time: Instant): void {
    for (let turn = 0; turn < TURN_LIMIT; turn++) {
      if (this.#seenChanges !== this.#board.changes) this.#voter.listen();
      this.#seenChanges = this.#board.changes;
      this.#worker.advance(this.isController, this.#fencing, time.now);
      this.#lead(time);
      if (this.#board.changes === this.#seenChanges) return;
    }
  }

  #lead(time: Instant): void {
    const { now } = time;
    if (this.#controller && this.#mustStepDown(this.#controller, now)) this.#stepDown(now);
    if (!this.#controller) {
      const inherited = this.#election.advance(now);
      if (!inherited) return;
      const { term } = this.#voter.ballot;
      const standing = memberOf(this.ledger, this.#name)?.since ?? NO_REVISION;
      const office = { name: this.#name, term, standing, board: this.#board, hearing: this.#hearing, emit: this.#emit };
      this.#controller = new Controller(office, inherited, now);
    }
    this.#controller.advance(time);
    if (this.#controller.mustResign) {
      this.#stepDown(now);
    } else if (this.#controller.isStuck(now)) {
      this.#stepDown(now);
      this.#election.giveUp(now);
    }
  }

  #mustStepDown(controller: Controller, now: number): boolean {
    const { quorumTimeoutMs } = clusterSettings(this.#executor.configuration);
    return controller.term !== this.#voter.ballot.term || now >= this.#hearing.quorumLapsesAt(quorumTimeoutMs);
  }

  #stepDown(now: number): void {
    this.#controller = undefined;
    this.#election.withdraw(now);
  }

  #sighted({ heartbeats, index, requestsWaiting }: Sighting, now: number): void {
    this.#hearing.observe(heartbeats, this.ledger.members, now);
    this.#board.compare(index);
    if (requestsWaiting && this.#controller) this.#emit({ type: "collect" });
    this.#owesPulse = true;
  }

  #fenced(shot: Shot, result: AgentResult, now: number): void {
    const { target, device } = shot.call;
    const ok = result.rc === 0;
    const error = ok ? undefined : (result.exitReason ?? `exit code ${result.rc}`);
    this.#emit({ type: "record", happening: { type: "fence", target, device: device.id, ok, why: shot.why, error } });
    this.#fencing = this.#fencing.toSpliced(this.#fencing.indexOf(target), 1);
    this.#controller?.fenced(shot, result, now);
  }

  #pulse(now: number): void {
    // A controller that cannot hear must not keep the others from electing one that can.
    const term = this.#controller?.term ?? this.#election.standsFor ?? 0;
    const leads = this.#hearing.hearsMajority(now) ? term : 0;
    if (!this.#owesPulse && leads === this.#leads) return;
    this.#owesPulse = false;
    this.#leads = leads;
    const { incarnation } = this.#voter.ballot;
    this.#emit({ type: "pulse", pulse: { node: this.#name, incarnation, echoes: this.#hearing.echoes, leads } });
  }

  #wants(slot: Slot): boolean {
    if (slot.startsWith("report/")) return this.isController || this.#election.standsFor !== undefined;
    return slot.startsWith("orders/") ? slot === `orders/${this.#name}` : slot !== "overview";
  }

  readonly #emit = (effect: NodeEffect): void => {
    if (effect.type === "fence") this.#fencing = [...this.#fencing, effect.shot.call.target];
    this.#effects.push(effect);
  };
}
