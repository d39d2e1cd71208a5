import { clusterSettings } from "../cib/settings.ts";
import type { AgentResult } from "../cib/status.ts";
import type { Board } from "../cluster/board.ts";
import { withChange } from "../cluster/changes.ts";
import type { Hearing } from "../cluster/hearing.ts";
import type { Happening } from "../cluster/history.ts";
import { memberOf, withStanding, type Ledger } from "../cluster/ledger.ts";
import type { Answer, Request } from "../cluster/requests.ts";
import { isSame, type Revision } from "../cluster/revision.ts";
import { Scribe } from "../cluster/scribe.ts";
import { ANSWER_MS, type Instant } from "../cluster/time.ts";
import type { Calendar } from "../cluster/windows.ts";
import { overviewOf } from "./account.ts";
import { Causes, type Planned } from "./causes.ts";
import { Desk } from "./desk.ts";
import { dispatch, proclaim } from "./dispatch.ts";
import { changesOfDrains, Drainer } from "./drain/drainer.ts";
import { withOwnEdit, withoutForgotten } from "./editions.ts";
import { Fencer, type Shot } from "./fencer.ts";
import { Herald } from "./herald.ts";
import { isDueForFence, rulingOn, withWatchdogOf } from "./membership.ts";
import { Roster, type MemberView } from "./roster.ts";
import { withSeatChange } from "./seating.ts";
import { hasLocksToNote, withLocksOf } from "./shutdown-locks.ts";
import { assess, type Situation } from "./situation.ts";
import { changesOfTickets } from "./tickets.ts";
import { Unfencer } from "./unfencer.ts";
import { changesOfWindows, Warden } from "./windows/warden.ts";

/** While a plan is being carried out, the overview is written no more often than this. */
const OVERVIEW_PAUSE_MS = 100;
const SHORT_OVERVIEW_ITEMS = 400;
/** A long one costs more to write, and to read: so much for each of its resources and steps, up to a limit. */
const OVERVIEW_PAUSE_PER_ITEM_MS = 1;
const LONGEST_OVERVIEW_PAUSE_MS = 2000;

/** Date rules and windows follow the wall clock, which may step while the controller sleeps. */
const LONGEST_SLEEP_MS = 60_000;

export type ControllerEffect =
  | { readonly type: "fence"; readonly shot: Shot }
  | { readonly type: "answer"; readonly answer: Answer }
  | ({ readonly type: "planned" } & Planned)
  | { readonly type: "record"; readonly happening: Happening };

export interface Office {
  readonly name: string;
  readonly term: number;
  /** Its own node's `since`, as it knew it when it stood. */
  readonly standing: Revision;
  readonly board: Board;
  readonly hearing: Hearing;
  readonly calendar: Calendar;
  readonly emit: (effect: ControllerEffect) => void;
}

/** Leads the cluster for one term. It plans afresh whenever anything changes, and keeps no plan to finish. */
export class Controller {
  readonly #office: Office;
  readonly #scribe: Scribe;
  readonly #roster: Roster;
  readonly #fencer: Fencer;
  readonly #unfencer = new Unfencer();
  readonly #herald = new Herald();
  readonly #drainer = new Drainer();
  readonly #causes: Causes;
  readonly #desk: Desk;
  readonly #warden: Warden;
  #announced: Ledger | undefined;
  #progressedAt: number;
  #starts = 0;
  #seenChanges = -1;
  #seenHearing = "";
  #situation: Situation | undefined;
  #planAt = -Infinity;
  #overviewAt = Infinity;
  #lastOverviewAt = -Infinity;
  #wakeAt = -Infinity;

  constructor(office: Office, inherited: Ledger, now: number) {
    const { term, board, hearing, emit } = office;
    this.#office = office;
    this.#progressedAt = now;
    this.#scribe = new Scribe(term, inherited, board);
    this.#roster = new Roster(office.name, term, board, hearing);
    this.#causes = new Causes(term);
    this.#warden = new Warden(office.calendar);
    this.#fencer = new Fencer((shot) => {
      emit({ type: "fence", shot });
    });
    this.#desk = new Desk((id, reply) => {
      const seenFrom = { era: term, serial: board.nextSerial };
      emit({ type: "answer", answer: { id, outcome: reply.type === "done" ? { ...reply, seenFrom } : reply } });
    });
  }

  get term(): number {
    return this.#office.term;
  }

  get wakeAt(): number {
    return this.#wakeAt;
  }

  get isWriting(): boolean {
    return this.#scribe.isWriting;
  }

  /** Its own node has been removed, or has been condemned since it stood and needs a controller that can fence it. */
  get mustResign(): boolean {
    if (!this.#scribe.committed) return false;
    const self = memberOf(this.#scribe.committed, this.#office.name);
    return !self || (self.standing.state === "condemned" && !isSame(self.since, this.#office.standing));
  }

  /** Its heartbeats get through, but its writes do not. */
  isStuck(now: number): boolean {
    return now - this.#progressedAt >= ANSWER_MS;
  }

  requested(request: Request, now: number): void {
    this.#desk.receive(request, now);
    this.#planAt = now;
  }

  fenced(shot: Shot, result: AgentResult, now: number): void {
    this.#fencer.landed(shot, result, now);
    this.#planAt = now;
  }

  advance(time: Instant): void {
    const { now } = time;
    const { board } = this.#office;
    if (this.#scribe.count()) this.#announce(now);
    if (!this.#scribe.isWriting || !this.#office.hearing.hearsMajority(now)) this.#progressedAt = now;
    const ledger = this.#scribe.committed;
    this.#wakeAt = Infinity;
    if (!ledger || this.mustResign) return;

    const hearing = this.#listen(ledger, now);
    if (now >= this.#planAt || board.changes !== this.#seenChanges || hearing !== this.#seenHearing) {
      this.#decide(ledger, time, hearing !== "");
    }
    if (this.#situation && now >= this.#overviewAt) this.#publish(this.#situation, now);
    this.#seenChanges = board.changes;
    this.#seenHearing = hearing;
    this.#wakeAt = Math.min(this.#wakeAt, this.#planAt, this.#overviewAt);
  }

  /** Sums up who is heard and who is lost, so that heartbeats that change nothing cost no plan. Empty without a majority. */
  #listen(ledger: Ledger, now: number): string {
    const { hearing } = this.#office;
    if (!hearing.hearsMajority(now)) return "";
    const { nodeTimeoutMs } = clusterSettings(ledger.edition.configuration);
    let summary = "";
    for (const { name } of ledger.members) {
      const lostAt = hearing.lostAt(name, nodeTimeoutMs, now);
      summary += hearing.hears(name, now) ? "h" : now >= lostAt ? "l" : "s";
      if (lostAt > now) this.#wakeAt = Math.min(this.#wakeAt, lostAt);
    }
    for (const { name } of ledger.applicants) summary += hearing.hears(name, now) ? "h" : "s";
    return summary;
  }

  #decide(ledger: Ledger, time: Instant, hearsMajority: boolean): void {
    const { now, wall } = time;
    const look = (): Situation => assess(ledger, this.#roster.survey(ledger, time), time, this.#situation);
    let situation = look();
    this.#desk.explain(situation);
    this.#desk.show(situation);
    this.#desk.planDrains(situation);
    if (hearsMajority) {
      if (this.#desk.runErrands(situation)) situation = look();
      if (this.#drainer.retry(situation)) situation = look();
      for (const planned of this.#causes.follow(situation)) this.#office.emit({ type: "planned", ...planned });
      if (!this.#scribe.isWriting) this.#amendLedger(situation);
      if (!hasLocksToNote(situation)) {
        if (proclaim(situation, this.#herald, this.#causes)) situation = look();
        this.#giveOrders(situation);
      }
      this.#fencer.restorePower(situation.configuration, now);
    }
    this.#situation = situation;
    this.#overviewAt = Math.min(this.#overviewAt, this.#nextOverviewAt(situation));
    const { recheckAt = Infinity } = situation.plan;
    const recheckInMs = recheckAt === Infinity ? Infinity : Math.min(Math.max(1, recheckAt - wall), LONGEST_SLEEP_MS);
    this.#planAt = Math.min(
      now + recheckInMs,
      now + this.#warden.sleepMs(situation, LONGEST_SLEEP_MS),
      this.#roster.wakeAt,
      this.#fencer.wakeAt(now),
      this.#unfencer.wakeAt(now),
      this.#drainer.wakeAt(now),
    );
  }

  #nextOverviewAt({ plan, time: { now } }: Situation): number {
    if (plan.actions.length === 0) return now;
    const items = plan.actions.length + plan.instances.size;
    if (items <= SHORT_OVERVIEW_ITEMS) return this.#lastOverviewAt + OVERVIEW_PAUSE_MS;
    // Counted from now, so that carrying out what has just been decided comes first.
    return now + Math.min(items * OVERVIEW_PAUSE_PER_ITEM_MS, LONGEST_OVERVIEW_PAUSE_MS);
  }

  #amendLedger(situation: Situation): void {
    const blank = this.#scribe.draft();
    let draft = withoutForgotten(blank, situation);
    for (const member of situation.members) {
      const ruling = rulingOn(member, situation, this.#fencer, this.#office.name);
      if (ruling) draft = withStanding(draft, member.name, ruling.standing, ruling.why);
      else this.#fenceIfDue(member, situation);
      draft = withWatchdogOf(member, draft);
      draft = withLocksOf(member, situation, draft);
      draft = this.#unfencer.amend(member, situation, draft);
    }
    draft = withSeatChange(draft, situation.members, {
      hasLatestLedger: (member) => this.#scribe.isStoredBy(member),
      isHeard: (name) => this.#office.hearing.hears(name, situation.time.now),
    });
    draft = this.#drainer.amend(draft, situation);
    draft = this.#desk.amend(withOwnEdit(draft, situation), situation);
    draft = this.#warden.amend(draft, situation);
    if (draft !== blank || this.#desk.awaitsWrite) this.#scribe.write(draft);
  }

  /** Never while a write is under way: that may void the verdict, and a fence cannot be recalled. */
  #fenceIfDue(member: MemberView, situation: Situation): void {
    if (member.state === "offline") this.#fencer.forget(member.name);
    if (isDueForFence(member, situation, this.#office.name) && !this.#unfencer.mayBeAtWork(member, situation))
      this.#fencer.pursue(member, situation.configuration, situation.time.now);
  }

  #giveOrders(situation: Situation): void {
    const { board, term } = this.#office;
    dispatch(situation, this.#herald, this.#causes, () => `${term}.${++this.#starts}`);
    for (const { name, outbox } of situation.members) {
      const orders = outbox?.drain();
      if (orders) board.post(`orders/${name}`, term, orders);
    }
  }

  #publish(situation: Situation, now: number): void {
    const { board, hearing, name, term } = this.#office;
    const quorumEndsAt = hearing.majorityUntil + clusterSettings(situation.configuration).nodeTimeoutMs;
    const overview = overviewOf(situation, name, now < quorumEndsAt, {
      hasLatestLedger: (member) => this.#scribe.isStoredBy(member),
      drains: this.#drainer.overviews(situation),
      fenceError: (member) => this.#fencer.error(member),
      isReprieved: ({ name }) => this.#fencer.isPausing(name, situation.configuration, situation.time.now),
    });
    board.post("overview", term, this.#warden.withWindows(overview, situation));
    this.#lastOverviewAt = now;
    this.#overviewAt = overview.quorum && !hearing.hearsMajority(now) ? quorumEndsAt : Infinity;
  }

  /** A write has been committed. Only now may anyone be told. */
  #announce(now: number): void {
    const { board, emit, hearing, term } = this.#office;
    const [before, ledger] = [this.#announced, this.#scribe.committed];
    if (!ledger) return;
    const record = (happening: Happening): void => {
      emit({ type: "record", happening: withChange(happening, ledger) });
    };
    if (!before) record({ type: "controller", term });
    if (ledger.edition !== before?.edition) board.post("edition", term, ledger.edition);
    if (before && ledger.edition !== before.edition) {
      const { version, who, changes } = ledger.edition;
      record({ type: "configuration", version, who, changes });
    }
    for (const happening of changesOfMembers(before, ledger, (name) => hearing.silenceMs(name, now))) record(happening);
    for (const happening of before ? changesOfTickets(before, ledger) : []) record(happening);
    for (const happening of before ? changesOfWindows(before, ledger) : []) record(happening);
    for (const happening of before ? changesOfDrains(before, ledger) : []) record(happening);
    this.#announced = ledger;
    this.#planAt = -Infinity;
    this.#desk.committed();
  }
}

function changesOfMembers(
  before: Ledger | undefined,
  after: Ledger,
  silenceOf: (name: string) => number | undefined,
): Happening[] {
  const changed = after.members.filter(({ since }) => isSame(since, after.stamp));
  const removed = before?.members.filter(({ name }) => !memberOf(after, name)) ?? [];
  return [
    ...changed.map(({ name, standing, why, witness }): Happening =>
      before && !memberOf(before, name)
        ? { type: "member", member: name, state: "joined", why: witness ? "as a witness" : "as a new node" }
        : { type: "member", member: name, state: standing.state, why, silentMs: silenceOf(name) },
    ),
    ...removed.map(({ name }): Happening => ({
      type: "member",
      member: name,
      state: "removed",
      why: "it left the cluster",
    })),
  ];
}
