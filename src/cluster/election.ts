import { clusterSettings } from "../cib/settings.ts";
import type { Board } from "./board.ts";
import type { Hearing } from "./hearing.ts";
import { isMajority, type Ledger } from "./ledger.ts";
import type { Vote } from "./messages.ts";
import { isNewer } from "./revision.ts";
import { ownMember } from "./seats.ts";
import { voteOf } from "./tally.ts";
import { CANDIDACY_MS, TAKEOVER_MS } from "./time.ts";
import type { Voter } from "./voter.ts";

/** Decides when a node stands, and whether it has won. When it stands serves progress alone: two at once are safe. */
export class Election {
  readonly #name: string;
  readonly #voter: Voter;
  readonly #board: Board;
  readonly #hearing: Hearing;
  #candidacy: { readonly term: number; readonly until: number } | undefined;
  #term = -1;
  #quietSince = -Infinity;
  #wakeAt = Infinity;

  constructor(name: string, voter: Voter, board: Board, hearing: Hearing) {
    this.#name = name;
    this.#voter = voter;
    this.#board = board;
    this.#hearing = hearing;
  }

  /** The term that it stands for, if any. */
  get standsFor(): number | undefined {
    return this.#candidacy?.term;
  }

  get wakeAt(): number {
    return this.#wakeAt;
  }

  withdraw(now: number): void {
    this.#candidacy = undefined;
    this.#quietSince = now;
  }

  /** It got nowhere, and the fault may be its own, so all the others get their turn before it stands again. */
  giveUp(now: number): void {
    this.withdraw(now + (this.#voter.ballot.ledger.members.length - 1) * TAKEOVER_MS);
  }

  /** Called while the node does not lead. On winning, returns the ledger to go on from. */
  advance(now: number): Ledger | undefined {
    const { term } = this.#voter.ballot;
    if (term !== this.#term) this.withdraw(now);
    if (now >= (this.#candidacy?.until ?? Infinity)) this.giveUp(now);
    if (!this.#candidacy && now >= this.#turnAt(now)) {
      this.#candidacy = { term: this.#voter.stand(), until: now + CANDIDACY_MS };
    }
    this.#term = this.#voter.ballot.term;
    this.#wakeAt = this.#candidacy?.until ?? this.#turnAt(now);
    return this.#candidacy && this.#callRoll(this.#candidacy.term);
  }

  /** The newest ledger among its backers holds every committed write, once a majority of that ledger's members back it. */
  #callRoll(term: number): Ledger | undefined {
    const own = this.#voter.ballot.ledger;
    const backs = (vote: Vote | undefined): boolean =>
      vote?.term === term &&
      vote.candidate === this.#name &&
      vote.stamp.era < term &&
      (vote.ledger !== undefined || !isNewer(vote.stamp, own.stamp));
    let newest = own;
    for (const vote of this.#board.votes.values()) {
      if (vote.ledger === undefined) continue;
      if (backs(vote) && isNewer(vote.stamp, newest.stamp)) newest = vote.ledger;
    }
    if (!ownMember({ ...this.#voter.ballot, ledger: newest }, this.#name)) return undefined;
    return isMajority(newest, (member) => backs(voteOf(member, this.#board))) ? newest : undefined;
  }

  /** A witness never stands: it may have no fence agents, and every majority holds a member that is no witness. */
  #turnAt(now: number): number {
    const { ledger, term } = this.#voter.ballot;
    const self = ownMember(this.#voter.ballot, this.#name);
    if (!this.#hearing.hearsMajority(now) || !self || self.witness) return Infinity;
    if (ledger.members.length === 1) return now;

    let waitMs = TAKEOVER_MS;
    for (const { name, standing, witness } of ledger.members) {
      if (standing.state !== "condemned") {
        if (name < this.#name && !witness && this.#hearing.hears(name, now)) waitMs += TAKEOVER_MS;
      } else if (name === this.#name) {
        // Its fence may be on the way.
        waitMs += clusterSettings(ledger.edition.configuration).fenceTimeoutMs;
      }
    }
    return Math.max(this.#quietSince, this.#hearing.leaderHeardAt(term), this.#hearing.majoritySince) + waitMs;
  }
}
