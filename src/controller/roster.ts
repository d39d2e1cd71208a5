// The controller's picture of each member.
import { clusterSettings } from "../cib/settings.ts";
import type { InstanceStatus, NodeStatus } from "../cib/status.ts";
import type { Attribute } from "../cluster/attributes.ts";
import type { Board } from "../cluster/board.ts";
import type { Hearing } from "../cluster/hearing.ts";
import type { Ledger, Member } from "../cluster/ledger.ts";
import type { Order, Report } from "../cluster/messages.ts";
import { isSameStream, Outbox } from "../cluster/orders.ts";
import { isSame, type Revision } from "../cluster/revision.ts";
import { lifeOf } from "../cluster/seats.ts";
import { ANSWER_MS, type Instant } from "../cluster/time.ts";
import { resetWithinMs } from "../cluster/watchdog-terms.ts";
import { Dampener } from "./dampener.ts";
import { FailureDates } from "./failure-dates.ts";

export interface MemberView extends Member {
  /** It is this controller's own node. */
  readonly leads: boolean;
  readonly heard: boolean;
  readonly lost: "silent" | "unresponsive" | undefined;
  /** Its newest report, from whatever term. */
  readonly report: Report | undefined;
  readonly instances: readonly InstanceStatus[];
  /** Its transient attributes, as the scheduler is to see them. */
  readonly attributes: NodeStatus["attributes"];
  /** The report is from this term, so only this controller's orders can have added to what it shows. */
  readonly reported: boolean;
  /** The report also shows that the member knows its standing. */
  readonly current: boolean;
  /** Present while it is up. */
  readonly outbox: Outbox | undefined;
  /** The orders that its report does not show, but that it may have taken. */
  readonly unconfirmed: readonly Order[];
  /** It is condemned, and its watchdog has had the time to reset it. */
  readonly isReset: boolean;
  readonly state: NodeStatus["state"] | "away";
}

export class Roster {
  readonly #self: string;
  readonly #term: number;
  readonly #board: Board;
  readonly #hearing: Hearing;
  readonly #outboxes = new Map<string, Outbox>();
  readonly #owing = new Map<string, { readonly what: string; readonly since: number }>();
  /** When this controller first saw each verdict committed. What an earlier one waited does not count. */
  readonly #verdicts = new Map<string, { readonly verdict: Revision; readonly at: number }>();
  readonly #dates = new FailureDates();
  readonly #dampener = new Dampener();
  #wakeAt = Infinity;

  constructor(self: string, term: number, board: Board, hearing: Hearing) {
    this.#self = self;
    this.#term = term;
    this.#board = board;
    this.#hearing = hearing;
  }

  /** When a member that has not answered runs out of time, or a watchdog or a dampening has run out. */
  get wakeAt(): number {
    return Math.min(this.#wakeAt, this.#dampener.wakeAt);
  }

  survey(ledger: Ledger, { now, wall }: Instant): MemberView[] {
    const { nodeTimeoutMs } = clusterSettings(ledger.edition.configuration);
    this.#wakeAt = Infinity;
    this.#dampener.observe(this.#reportedAttributes(ledger), now);
    return ledger.members.map((member) => {
      const { name, life, witness, site, standing, since, why, timesUp, timesDown, watchdog, departing } = member;
      const posted = this.#board.read(`report/${name}`);
      const report = posted && lifeOf(posted.incarnation) === life ? posted : undefined;
      const reported = report?.term === this.#term;
      const current = reported && isSame(report.standing, since);
      const outbox = this.#outboxOf(member, current);
      if (report) outbox?.confirm(report);
      const unconfirmed = outbox?.unconfirmed ?? [];

      const silent = now >= this.#hearing.lostAt(name, nodeTimeoutMs, now);
      const overdue = this.#isOverdue(member, current ? unconfirmed[0]?.sequence : 0, now);
      const lost = silent ? "silent" : overdue ? "unresponsive" : undefined;
      const admitted = reported && standing.state === "up" && standing.incarnation === report.incarnation;
      const state = stateOf(member, lost !== undefined, admitted);
      const heard = this.#hearing.hears(name, now);
      const open = standing.state === "up" ? outbox : undefined;
      // Spreading `member` here would cost as much as the plan does.
      return {
        name,
        life,
        witness,
        site,
        standing,
        since,
        why,
        timesUp,
        timesDown,
        watchdog,
        departing,
        unfencing: member.unfencing,
        locks: member.locks,
        leads: name === this.#self,
        heard,
        lost,
        report,
        instances: report ? this.#dates.date(name, report, wall) : [],
        attributes: this.#dampener.valuesOf(name),
        reported,
        current,
        outbox: open,
        unconfirmed,
        isReset: this.#isReset(member, now),
        state,
      };
    });
  }

  /** A store that rolled back may show a report from before the member was last down. Those attributes are gone. */
  #reportedAttributes({ members }: Ledger): Map<string, readonly Attribute[]> {
    const reported = new Map<string, readonly Attribute[]>();
    for (const { name, life, standing } of members) {
      const report = this.#board.read(`report/${name}`);
      if (!report?.attributes || standing.state === "down" || lifeOf(report.incarnation) !== life) continue;
      if (standing.state !== "up" || report.incarnation >= standing.incarnation) reported.set(name, report.attributes);
    }
    return reported;
  }

  /** A condemned member keeps its last outbox until it learns of the verdict: it may still take those orders. */
  #outboxOf({ name, standing, since }: Member, current: boolean): Outbox | undefined {
    const stream = { term: this.#term, admission: since };
    const outbox = this.#outboxes.get(name);
    if (standing.state !== "up" && (standing.state !== "condemned" || current)) this.#outboxes.delete(name);
    if (standing.state === "up" && !(outbox && isSameStream(outbox.stream, stream))) {
      this.#outboxes.set(name, new Outbox(stream));
    }
    return this.#outboxes.get(name);
  }

  #isReset({ name, standing, since, watchdog }: Member, now: number): boolean {
    if (standing.state !== "condemned" || !watchdog) return false;
    const known = this.#verdicts.get(name);
    const seen = known && isSame(known.verdict, since) ? known : { verdict: since, at: now };
    this.#verdicts.set(name, seen);
    const resetAt = seen.at + resetWithinMs(watchdog);
    if (now < resetAt) this.#wakeAt = Math.min(this.#wakeAt, resetAt);
    return now >= resetAt;
  }

  /** `sequence` is the order that it has yet to take, or 0 for a report that it has yet to give. */
  #isOverdue({ name, standing, since }: Member, sequence: number | undefined, now: number): boolean {
    if (
      sequence === undefined ||
      standing.state === "down" ||
      standing.state === "away" ||
      !this.#hearing.hearsMajority(now)
    ) {
      this.#owing.delete(name);
      return false;
    }
    const what = `${since.serial}/${sequence}`;
    const known = this.#owing.get(name);
    const debt = known?.what === what ? known : { what, since: now };
    this.#owing.set(name, debt);
    const dueAt = debt.since + ANSWER_MS;
    if (now < dueAt) this.#wakeAt = Math.min(this.#wakeAt, dueAt);
    return now >= dueAt;
  }
}

function stateOf({ standing }: Member, lost: boolean, admitted: boolean): MemberView["state"] {
  if (standing.state === "down") return "offline";
  if (standing.state === "away") return "away";
  if (standing.state === "condemned" || lost) return "lost";
  return admitted ? "online" : "pending";
}

/** The ledger says all that it runs. */
export function isAbsent({ state }: MemberView): boolean {
  return state === "offline" || state === "away";
}

/** Being heard is not enough: a member is still heard for a moment after its fence. */
export function isAlive(member: MemberView): boolean {
  return member.heard && (member.current || member.witness === true || !isAbsent(member));
}

/** It is absent, but is alive and knows it. */
export function isJoining(member: MemberView): boolean {
  const { witness, departing, report } = member;
  // One that is departing still has to stop what it left running.
  const isWanted = !witness && (!departing || member.state === "away");
  const isWilling = report?.intent !== "leaving" && report?.vitals.watchdogError === undefined;
  return isAbsent(member) && isAlive(member) && isWanted && isWilling;
}

/** It is shutting down or departing from the cluster, so its resources are to move. */
export function isOnItsWayOut({ departing, reported, report }: MemberView): boolean {
  return departing === true || (reported && report?.intent === "leaving");
}
