import type { Configuration } from "../cib/configuration.ts";
import { setNodeAttribute } from "../cib/edits.ts";
import { memoise, memoiseWithin } from "../cib/memoise.ts";
import { configurationAt } from "../cib/moment.ts";
import { clusterSettings } from "../cib/settings.ts";
import { isActive } from "../cib/status.ts";
import type { Board } from "../cluster/board.ts";
import type { Hearing } from "../cluster/hearing.ts";
import { workerCount, type Standing } from "../cluster/ledger.ts";
import type { Report } from "../cluster/messages.ts";
import { Inbox } from "../cluster/orders.ts";
import { isSame } from "../cluster/revision.ts";
import { ownMember, ownSeat } from "../cluster/seats.ts";
import { isCommitted } from "../cluster/tally.ts";
import type { Instant } from "../cluster/time.ts";
import type { Ballot, Voter } from "../cluster/voter.ts";
import { evacuate, type Evacuation } from "../executor/evacuation.ts";
import type { Executor, Inheritance, Share } from "../executor/executor.ts";
import { ADVANCES } from "../executor/job.ts";

/** A node that is leaving stops its resources itself after this long without a controller, or without an order. */
const LEAVE_UNLED_MS = 4000;
const LEAVE_IDLE_MS = 60_000;

/** A node with a long backlog, as when it probes everything, would report all its resources for every few that it has done. */
const LONG_BACKLOG = 64;
const REPORT_PAUSE_PER_LANE_MS = 4;
const LONGEST_REPORT_PAUSE_MS = 2000;

/** The parts of a report that come from the rest of the node. */
type News = Pick<Report, "fencing" | "vitals" | "attributes" | "unfenced">;

/** A node's side of the protocol for resources: it takes orders, reports, and stops on its own when it must. */
export class Worker {
  readonly #name: string;
  readonly #voter: Voter;
  readonly #board: Board;
  readonly #hearing: Hearing;
  readonly #executor: Executor;
  readonly #inbox: Inbox;
  readonly #ordersSlot: `orders/${string}`;
  readonly #withMaintenance = memoiseWithin((configuration: Configuration, value: string) =>
    setNodeAttribute(configuration, this.#name, "maintenance", value),
  );
  #isDown: boolean;
  #isClearing: boolean;
  #isRetired = false;
  #isLeaving = false;
  #ledAt = -Infinity;
  #orderedAt = -Infinity;
  #hasLeft = false;
  #isAlone = false;
  #knownVersion = 0;
  #configuration: Configuration;
  #report: Report | undefined;
  #reportedAt = -Infinity;
  /** A start that was planned on an earlier report than this may count on something that it has since stopped itself. */
  #leastBasis = 0;
  #wakeAt = Infinity;

  constructor(name: string, voter: Voter, board: Board, hearing: Hearing, executor: Executor, left: Inheritance) {
    this.#voter = voter;
    this.#name = name;
    this.#board = board;
    this.#hearing = hearing;
    this.#executor = executor;
    this.#configuration = voter.ballot.ledger.edition.configuration;
    this.#inbox = new Inbox(name);
    this.#ordersSlot = `orders/${name}`;
    this.#isDown = standingOf(voter.ballot, name) === "down";
    this.#isClearing = this.#isDown && left.instances.some(isActive);
  }

  get hasLeft(): boolean {
    return this.#hasLeft;
  }

  /** It has no quorum, or has given up waiting for orders. */
  get isAlone(): boolean {
    return this.#isAlone;
  }

  get isRetired(): boolean {
    return this.#isRetired;
  }

  /** Nothing can come to depend on its being reset: it runs nothing, or the cluster knows for good what it has left. */
  get isHarmless(): boolean {
    return this.#isAway || this.#executor.instances.every(({ role }) => role === "Stopped");
  }

  get #isAway(): boolean {
    const { ballot } = this.#voter;
    return standingOf(ballot, this.#name) === "away" && isCommitted(ballot.ledger, this.#board);
  }

  get wakeAt(): number {
    return Math.min(this.#wakeAt, this.#executor.wakeAt);
  }

  leave(now: number): void {
    if (!this.#isLeaving) this.#orderedAt = now;
    this.#isLeaving = true;
  }

  /** Shuts down without waiting for orders, or taking any. */
  retire(): void {
    this.#isLeaving = true;
    this.#isRetired = true;
  }

  /** `leads` says whether this node is the controller. */
  advance(leads: boolean, news: News, time: Instant): void {
    const [{ ballot }, { now }] = [this.#voter, time];
    this.#follow(ballot, news, time);
    if (this.#hearing.hearsMajority(now)) {
      this.#ledAt = Math.max(this.#ledAt, leads ? now : this.#hearing.leaderHeardAt(ballot.term));
    }
    const { quorumTimeoutMs, noQuorumPolicy } = clusterSettings(this.#executor.configuration);
    const lapsesAt = this.#hearing.quorumLapsesAt(quorumTimeoutMs);
    const aloneAt = this.#isLeaving
      ? Math.min(this.#ledAt + LEAVE_UNLED_MS, this.#orderedAt + LEAVE_IDLE_MS)
      : Infinity;
    this.#wakeAt = Math.min(lapsesAt > now ? lapsesAt : Infinity, aloneAt > now ? aloneAt : Infinity);
    this.#isAlone = this.#isRetired || now >= Math.min(lapsesAt, aloneAt);

    let isEmpty = false;
    if (this.#isClearing) {
      isEmpty = this.#evacuate(ballot, { why: "the cluster counts this node as down" }, now);
      this.#isClearing = !isEmpty;
    } else if (this.#isRetired) {
      isEmpty = this.#evacuate(ballot, { why: "the cluster has moved on to a newer format" }, now);
    } else if (now >= aloneAt) {
      isEmpty = this.#evacuate(ballot, { why: "the node is shutting down, and gets no orders" }, now);
    } else if (this.#hearing.hasQuorum(quorumTimeoutMs, now)) {
      this.#takeOrders(now);
    } else if (now >= lapsesAt && noQuorumPolicy !== "freeze" && noQuorumPolicy !== "ignore") {
      this.#evacuate(ballot, { why: "quorum was lost", keepsUnpromoted: noQuorumPolicy === "demote" }, now);
    } else {
      this.#executor.withdrawStarts();
    }
    this.#executor.advance(now);
    this.#hasLeft = (this.#isLeaving || this.#voter.isDismissed) && this.#mayExit(isEmpty);
    this.#tell(ballot.incarnation, this.#voter.cannotSave(now), news, now);
  }

  #follow(ballot: Ballot, { attributes }: News, time: Instant): void {
    this.#inbox.follow(ballot);
    // Only a committed configuration is acted on. That of its own ledger may be one ahead, but no more.
    const edition = this.#board.read("edition");
    if (edition && edition.version >= ballot.ledger.edition.version - 1) {
      this.#knownVersion = edition.version;
      this.#configuration = edition.configuration;
    }
    const { configuration } = configurationAt(this.#configuration, time.wall);
    // Here as for the scheduler, a transient attribute outranks the configured one.
    const maintenance = attributes?.find(({ name }) => name === "maintenance")?.value;
    const own = maintenance === undefined ? configuration : this.#withMaintenance(configuration, maintenance);
    this.#executor.configure(shareOf(own, ballot, this.#name), time);
    // What it ran has been given to others. Rejoining with it would have the healthy copies restarted too.
    const wasDown = this.#isDown;
    this.#isDown = standingOf(ballot, this.#name) === "down" || this.#voter.isDismissed;
    this.#isClearing = this.#isDown && (this.#isClearing || !wasDown);
  }

  #takeOrders(now: number): void {
    const message = this.#board.read(this.#ordersSlot);
    if (!message) return;
    for (const order of this.#inbox.take(message, this.#knownVersion)) {
      const { resource, action, basis } = order;
      this.#orderedAt = now;
      const isOutdated = ADVANCES.includes(action) && basis < this.#leastBasis;
      if (!isOutdated) this.#executor.add(resource, order);
    }
  }

  #evacuate({ ledger }: Ballot, how: Evacuation, now: number): boolean {
    const isEmpty = evacuate(this.#executor, ledger.removed.dependencies, how, now);
    this.#executor.advance(now);
    const report = this.#report;
    if (report && report.instances !== this.#executor.instances) this.#leastBasis = report.number + 1;
    return isEmpty;
  }

  #mayExit(isEmpty: boolean): boolean {
    if (this.#executor.instances.some(({ pending }) => pending.length > 0)) return false;
    return isEmpty || this.#isAway || (this.#isDown && !this.#isClearing);
  }

  #tell(incarnation: number, cannotSave: boolean, news: News, now: number): void {
    const last = this.#report;
    const { term, standing, taken } = this.#inbox.position;
    const { instances } = this.#executor;
    const intent = this.#isLeaving ? "leaving" : this.#isClearing ? "clearing" : "serving";
    const isRestOld =
      last?.term === term &&
      isSame(last.standing, standing) &&
      last.taken === taken &&
      last.intent === intent &&
      last.fencing === news.fencing &&
      last.cannotSave === cannotSave &&
      last.vitals === news.vitals &&
      last.attributes === news.attributes &&
      last.unfenced === news.unfenced;
    if (isRestOld && (last.instances === instances || this.#holdsProgressBack(now))) return;
    this.#reportedAt = now;
    const number = (last?.number ?? 0) + 1;
    this.#report = { incarnation, number, term, standing, taken, intent, instances, cannotSave, ...news };
    this.#board.post(`report/${this.#name}`, incarnation, this.#report);
  }

  /** To the controller that is no different from a slow store. */
  #holdsProgressBack(now: number): boolean {
    const excess = this.#executor.instances.filter(({ pending }) => pending.length > 0).length - LONG_BACKLOG;
    const dueAt = this.#reportedAt + Math.min(excess * REPORT_PAUSE_PER_LANE_MS, LONGEST_REPORT_PAUSE_MS);
    if (now < dueAt) this.#wakeAt = Math.min(this.#wakeAt, dueAt);
    return now < dueAt;
  }
}

/** A witness does not even probe. */
export function shareOf(configuration: Configuration, ballot: Ballot, name: string): Share {
  const own = ownSeat(ballot, name)?.witness ? withoutResources(configuration) : configuration;
  return { configuration: own, nodeCount: workerCount(ballot.ledger) };
}

const withoutResources = memoise((configuration: Configuration): Configuration => ({
  ...configuration,
  resources: [],
  constraints: [],
}));

function standingOf(ballot: Ballot, name: string): Standing["state"] {
  return ownMember(ballot, name)?.standing.state ?? "down";
}
