import { lower } from "../cib/inventory/lower.ts";
import { clusterSettings } from "../cib/settings.ts";
import type { AgentResult } from "../cib/status.ts";
import type { Attribute } from "../cluster/attributes.ts";
import { Board } from "../cluster/board.ts";
import { Election } from "../cluster/election.ts";
import { Hearing } from "../cluster/hearing.ts";
import { isShunned, memberOf, type Edition, type Ledger, type WatchdogTerms } from "../cluster/ledger.ts";
import type { Sighting, Slot, Vitals } from "../cluster/messages.ts";
import type { Observation } from "../cluster/requests.ts";
import { NO_REVISION } from "../cluster/revision.ts";
import { ownMember } from "../cluster/seats.ts";
import type { Instant } from "../cluster/time.ts";
import { Voter, type Ballot } from "../cluster/voter.ts";
import type { Calendar } from "../cluster/windows.ts";
import { Controller } from "../controller/controller.ts";
import type { Shot } from "../controller/fencer.ts";
import { Executor, type Inheritance } from "../executor/executor.ts";
import { AttributeTable, type KeptAttributes } from "./attribute-table.ts";
import { Courier } from "./courier.ts";
import type { NodeEffect, NodeEvent } from "./events.ts";
import { ownView } from "./own-view.ts";
import { SelfFence } from "./self-fence.ts";
import { Unfence } from "./unfence.ts";
import { WallClock } from "./wall-clock.ts";
import { Watchdog } from "./watchdog.ts";
import { shareOf, Worker } from "./worker.ts";

const TURN_LIMIT = 16;

/** What a daemon finds when it starts. */
export interface Outset extends Inheritance {
  /** What an earlier daemon has armed the watchdog with since the machine booted. */
  readonly watchdog?: WatchdogTerms;
  /** The nodes against which a fence agent of an earlier daemon still runs. */
  readonly fencing?: readonly string[];
  readonly attributes?: KeptAttributes;
  /** The version of systole. */
  readonly release?: string;
  readonly machine?: Vitals["machine"];
  /** Without it, no maintenance window opens. */
  readonly calendar?: Calendar;
}

/** The members that are up by a node's ledger, and whether it hears them. */
export interface Earshot {
  /** Its quorum has lapsed. */
  readonly isCutOff: boolean;
  readonly heard: readonly string[];
  readonly silent: readonly string[];
}

/**
 * One member of the cluster, for one run of its daemon. It has no clock, disk or socket: give it events with `handle`,
 * then carry out in order the effects that `advance` returns, and advance it again at `wakeAt` at the latest.
 */
export class Node {
  readonly #name: string;
  readonly #board = new Board((slot) => this.#wants(slot));
  readonly #calendar: Calendar;
  readonly #voter: Voter;
  readonly #hearing: Hearing;
  readonly #election: Election;
  readonly #executor: Executor;
  readonly #worker: Worker;
  readonly #watchdog: Watchdog;
  readonly #selfFence: SelfFence;
  readonly #unfence: Unfence;
  readonly #attributes: AttributeTable;
  readonly #courier: Courier;
  readonly #wallClock = new WallClock((byMs) => this.#emit({ type: "record", happening: { type: "clock", byMs } }));
  #vitals: Vitals;
  #kept: KeptAttributes;
  #controller: Controller | undefined;
  readonly #effects: NodeEffect[] = [];
  /** The targets of its running fence agents, which outlive the term and the daemon that launched them. */
  #fencing: readonly string[] = [];
  #seenChanges = 0;
  #leads = 0;
  #excusedAt = -Infinity;
  #owesPulse = true;
  #hasExited = false;

  constructor(name: string, stored: Ballot, left: Outset, now: number) {
    this.#name = name;
    this.#calendar = left.calendar ?? (() => Infinity);
    this.#voter = new Voter(name, stored, this.#board);
    this.#hearing = new Hearing(name, this.#voter.ballot.incarnation, now);
    this.#hearing.observe([], stored.ledger, now);
    this.#election = new Election(name, this.#voter, this.#board, this.#hearing);
    const configuration = lower(stored.ledger.edition.configuration);
    this.#executor = new Executor(name, shareOf(configuration, stored, name), left, this.#emit);
    this.#worker = new Worker(name, this.#voter, this.#board, this.#hearing, this.#executor, left);
    this.#watchdog = new Watchdog(left.watchdog, this.#hearing, this.#emit);
    this.#selfFence = new SelfFence(this.#hearing, (shot) => this.#emit({ type: "fence", shot }));
    this.#unfence = new Unfence(name, this.#board, this.#hearing, (shot) => this.#emit({ type: "fence", shot }));
    this.#kept = left.attributes ?? { timesDown: memberOf(stored.ledger, name)?.timesDown ?? 0, attributes: [] };
    this.#attributes = new AttributeTable(this.#kept);
    this.#courier = new Courier(name, this.#attributes, { board: this.#board, hearing: this.#hearing }, (id, reply) =>
      this.#emit({ type: "reply", id, reply }),
    );
    this.#followStanding();
    for (const target of left.fencing ?? []) this.#emit({ type: "outwait-fence", target });
    this.#vitals = { release: left.release, machine: left.machine };
  }

  /** The newest ledger that it has, committed or not. */
  get ledger(): Ledger {
    return this.#voter.ballot.ledger;
  }

  /** The newest configuration that it has seen committed; or that of its ledger, until it has seen one as recent. */
  get edition(): Edition {
    const [committed, own] = [this.#board.read("edition"), this.ledger.edition];
    return committed && committed.version >= own.version - 1 ? committed : own;
  }

  /** Its transient attributes, but for the private ones. The same object for as long as none has changed. */
  get attributes(): readonly Attribute[] {
    return this.#attributes.reported;
  }

  get hasExited(): boolean {
    return this.#hasExited;
  }

  get isController(): boolean {
    return this.#controller !== undefined;
  }

  get wakeAt(): number {
    if (!this.#voter.hasVoice || this.#hasExited) return Infinity;
    if (this.#board.changes !== this.#seenChanges) return -Infinity;
    const wakeAt = this.#worker.isRetired ? Infinity : (this.#controller ?? this.#election).wakeAt;
    return Math.min(wakeAt, this.#worker.wakeAt, this.#watchdog.wakeAt, this.#selfFence.wakeAt, this.#courier.wakeAt);
  }

  /** Undefined as long as it counts on a controller, which knows better. */
  ownView({ now, wall }: Instant): Observation | undefined {
    if (!this.#worker.isAlone) return undefined;
    const [{ configuration }, { instances }, attributes] = [this.edition, this.#executor, this.#attributes.reported];
    const hears = (name: string): boolean => this.#hearing.hears(name, now);
    return ownView({ name: this.#name, ledger: this.ledger, configuration, instances, attributes, hears, wall });
  }

  earshot(now: number): Earshot {
    const { quorumTimeoutMs } = clusterSettings(this.#executor.configuration);
    const up = this.ledger.members.filter(({ standing }) => standing.state === "up").map(({ name }) => name);
    return {
      isCutOff: now >= this.#hearing.quorumLapsesAt(quorumTimeoutMs),
      heard: up.filter((name) => this.#hearing.hears(name, now)),
      silent: up.filter((name) => !this.#hearing.hears(name, now)),
    };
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
      case "warning-noted":
        this.#executor.warningNoted(event.resource, event.isSynced, time.now);
        return;
      case "fence-outwaited":
        this.#fenceAgentEnded(event.target);
        return;
      case "described":
        this.#executor.described(event.agent, event.reloading);
        return;
      case "fenced":
        this.#fenced(event.shot, event.result, time.now);
        return;
      case "attribute":
        this.#courier.requested(event, this.ledger, time.now);
        return;
      case "watchdog":
        this.#watchdog.answered(event.error);
        return;
      case "outdated":
        this.#stepDown(time.now);
        this.#worker.retire();
        return;
      case "leave":
        this.#worker.leave(time.now);
        return;
    }
  }

  advance(time: Instant): NodeEffect[] {
    if (this.#voter.hasVoice && !this.#hasExited) {
      this.#checkVitals(time);
      this.#takeTurns(time);
      this.#guard(time.now);
      this.#pulse(time.now);
      this.#exitIfDone(time.now);
    }
    const effects: NodeEffect[] = [];
    const send = (effect: NodeEffect): void => void effects.push(effect);
    // Nobody is told of an attribute that the next daemon would not find.
    if (this.#kept !== this.#attributes.kept) send({ type: "keep", attributes: this.#attributes.kept });
    this.#kept = this.#attributes.kept;
    // Messages go before agents, as launching one takes a while.
    this.#voter.drain(send, time.now);
    this.#board.drain((effect) => {
      // What it cannot read it must not write over. Its own report tells the others that it has stopped everything.
      const isOwnReport = effect.type === "post" && effect.notice.slot === `report/${this.#name}`;
      if (isOwnReport || !this.#worker.isRetired) send(effect);
    });
    for (const effect of this.#effects) send(effect);
    this.#effects.length = 0;
    return effects;
  }

  #checkVitals(time: Instant): void {
    this.#wallClock.observe(time);
    const { armedWith: watchdog, error: watchdogError } = this.#watchdog;
    const clockJumpMs = this.#wallClock.recentJumpMs;
    const last = this.#vitals;
    if (last.watchdog === watchdog && last.watchdogError === watchdogError && last.clockJumpMs === clockJumpMs) return;
    this.#vitals = { ...last, watchdog, watchdogError, clockJumpMs };
  }

  /** The two ways in which a node ends itself. */
  #guard(now: number): void {
    const [self, { configuration }] = [ownMember(this.#voter.ballot, this.#name), this.#executor];
    this.#watchdog.advance(self, configuration, now);
    this.#selfFence.advance(self, configuration, now);
  }

  #exitIfDone(now: number): void {
    const isOnRecord = (this.#voter.isSynced && !this.#controller?.isWriting) || this.#voter.cannotSave(now);
    // Nobody would report a fence agent that it left behind, or end one that hangs.
    if (!this.#worker.hasLeft || !isOnRecord || this.#fencing.length > 0) return;
    this.#hasExited = true;
    if (this.#worker.isHarmless) this.#watchdog.disarm();
    this.#emit({ type: "exit", dismissed: this.#voter.isDismissed });
  }

  /** Its own messages reach it without the store, so its parts take turns until none has more to say. */
  #takeTurns(time: Instant): void {
    for (let turn = 0; turn < TURN_LIMIT; turn++) {
      if (this.#seenChanges !== this.#board.changes && !this.#worker.isRetired) this.#listen(time.now);
      this.#seenChanges = this.#board.changes;
      this.#work(time);
      if (!this.#worker.isRetired) this.#lead(time);
      if (this.#board.changes === this.#seenChanges) return;
    }
  }

  #work(time: Instant): void {
    const [{ ballot }, { now }] = [this.#voter, time];
    this.#courier.advance(ballot, now);
    if (!this.#worker.isRetired) this.#unfence.advance(ballot, now);
    const [attributes, unfenced] = [this.#attributes.reported, this.#unfence.result];
    this.#worker.advance(
      this.isController,
      { fencing: this.#fencing, vitals: this.#vitals, attributes, unfenced },
      time,
    );
    this.#courier.post(ballot.incarnation);
  }

  #followStanding(): void {
    const self = ownMember(this.#voter.ballot, this.#name);
    if (self) this.#attributes.follow(self, this.#voter.ballot.incarnation);
  }

  #listen(now: number): void {
    const before = this.ledger;
    this.#voter.listen();
    if (this.ledger === before) return;
    this.#hearing.observe([], this.ledger, now);
    this.#followStanding();
    // A machine that has been fenced may be on again by the time that a queued migration sets out.
    for (const { name, standing } of this.ledger.members) {
      if (standing.state !== "up") this.#executor.withdrawMigrationsTo(name);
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
      this.#controller = new Controller({ ...office, calendar: this.#calendar }, inherited, now);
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
    // One that is denied its echoes goes by what it hears. If all are condemned, somebody has to wait out the watchdogs.
    if (isShunned(memberOf(this.ledger, this.#name)) && this.#hearing.hearsMajority(now)) this.#excusedAt = now;
    const lapsesAt = Math.max(this.#hearing.quorumLapsesAt(quorumTimeoutMs), this.#excusedAt + quorumTimeoutMs);
    return controller.term !== this.#voter.ballot.term || now >= lapsesAt;
  }

  #stepDown(now: number): void {
    this.#controller = undefined;
    this.#election.withdraw(now);
  }

  #sighted({ heartbeats, index, requestsWaiting }: Sighting, now: number): void {
    this.#hearing.observe(heartbeats, this.ledger, now);
    this.#board.compare(index);
    if (requestsWaiting && this.#controller) this.#emit({ type: "collect" });
    this.#owesPulse = true;
  }

  #fenced(shot: Shot, result: AgentResult, now: number): void {
    const { target, device, action, level } = shot.call;
    const ok = result.rc === 0;
    const error = ok ? undefined : (result.exitReason ?? `exit code ${result.rc}`);
    const happening = { type: "fence", target, device: device.id, action, level, ok, why: shot.why, error } as const;
    this.#emit({ type: "record", happening });
    this.#fenceAgentEnded(target);
    this.#controller?.fenced(shot, result, now);
    this.#selfFence.fenced(shot, result, now);
    this.#unfence.fenced(shot, result);
  }

  #fenceAgentEnded(target: string): void {
    this.#fencing = this.#fencing.toSpliced(this.#fencing.indexOf(target), 1);
  }

  #pulse(now: number): void {
    // A controller that cannot hear must not keep the others from electing one that can.
    const term = this.#controller?.term ?? this.#election.standsFor ?? 0;
    const leads = this.#hearing.hearsMajority(now) ? term : 0;
    if (!this.#owesPulse && leads === this.#leads) return;
    this.#owesPulse = false;
    this.#leads = leads;
    const { incarnation, ledger } = this.#voter.ballot;
    this.#emit({
      type: "pulse",
      pulse: { node: this.#name, incarnation, echoes: this.#hearing.echoes(ledger), leads },
    });
  }

  #wants(slot: Slot): boolean {
    if (slot.startsWith("report/")) return this.isController || this.#election.standsFor !== undefined;
    return slot.startsWith("orders/") ? slot === `orders/${this.#name}` : slot !== "overview";
  }

  readonly #emit = (effect: NodeEffect): void => {
    if (effect.type === "fence") this.#fencing = [...this.#fencing, effect.shot.call.target];
    if (effect.type === "outwait-fence") this.#fencing = [...this.#fencing, effect.target];
    this.#effects.push(effect);
  };
}
