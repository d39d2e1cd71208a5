import type { Board } from "./board.ts";
import type { Ledger } from "./ledger.ts";
import { isNewer } from "./revision.ts";
import { lifeOf, ownSeat } from "./seats.ts";
import { isCommitted } from "./tally.ts";
import { SAVE_MS } from "./time.ts";

/** What a node keeps on its disk, and syncs before it tells anyone. */
export interface Ballot {
  /** Counts the starts of its daemon. */
  readonly incarnation: number;
  /** The highest term that it has seen. */
  readonly term: number;
  readonly candidate: string | null;
  readonly ledger: Ledger;
}

export interface VoterEffect {
  readonly type: "save";
  readonly ballot: Ballot;
}

/** A member's part in every election and commit: it backs one candidate in a term, and stores the ledgers of that term. */
export class Voter {
  readonly #name: string;
  readonly #board: Board;
  #ballot: Ballot;
  #saving: Ballot | undefined;
  #savingSince = 0;
  #saved: Ballot | undefined;

  constructor(name: string, stored: Ballot, board: Board) {
    this.#name = name;
    this.#board = board;
    this.#ballot = { ...stored, incarnation: stored.incarnation + 1 };
  }

  /** What it holds itself to, which its disk may not have yet. */
  get ballot(): Ballot {
    return this.#ballot;
  }

  /** Until its incarnation is on disk it must say nothing, or the next start could use the same number. */
  get hasVoice(): boolean {
    return this.#saved !== undefined;
  }

  get isSynced(): boolean {
    return this.#saved === this.#ballot;
  }

  /** It has been removed for good: by a committed ledger, or because its name has passed to another machine. */
  get isDismissed(): boolean {
    const life = lifeOf(this.#ballot.incarnation);
    if ((this.#board.votes.get(this.#name)?.life ?? life) > life) return true;
    return !ownSeat(this.#ballot, this.#name) && isCommitted(this.#ballot.ledger, this.#board);
  }

  cannotSave(now: number): boolean {
    return this.#saving !== undefined && now - this.#savingSince >= SAVE_MS;
  }

  /** Follows any higher term, and stores any newer ledger that is not from a lower one. */
  listen(): void {
    for (const vote of this.#board.votes.values()) {
      if (vote.term > this.#ballot.term) this.#enter(vote.term, vote.candidate);
    }
    const ledger = this.#board.read("ledger");
    if (!ledger || ledger.stamp.era < this.#ballot.term) return;
    if (ledger.stamp.era > this.#ballot.term) this.#enter(ledger.stamp.era, null);
    if (isNewer(ledger.stamp, this.#ballot.ledger.stamp)) this.#ballot = { ...this.#ballot, ledger };
  }

  /** Opens a new term with itself as the candidate. Its vote, once synced, is the roll call. */
  stand(): number {
    this.#enter(this.#ballot.term + 1, this.#name);
    return this.#ballot.term;
  }

  /** The ballot of the latest `save` is on disk. */
  saved(): void {
    if (!this.#saving) return;
    this.#saved = this.#saving;
    this.#saving = undefined;
    this.#cast(this.#saved);
  }

  drain(emit: (effect: VoterEffect) => void, now: number): void {
    if (this.#saving || this.isSynced) return;
    this.#saving = this.#ballot;
    this.#savingSince = now;
    emit({ type: "save", ballot: this.#ballot });
  }

  #enter(term: number, candidate: string | null): void {
    this.#ballot = { ...this.#ballot, term, candidate };
  }

  #cast(ballot: Ballot): void {
    const { incarnation, term, candidate, ledger } = ballot;
    const answer = ledger.stamp.era < term && this.#candidateNeedsLedger(ballot) ? { ledger } : {};
    const vote = { life: lifeOf(incarnation), term, candidate, stamp: ledger.stamp, ...answer };
    this.#board.post(`vote/${this.#name}`, incarnation, vote);
  }

  /**
   * Every node reads every vote, so a ledger in each would swamp the store of a large cluster. A candidate that shows
   * its own is of an earlier release, and counts no vote without one.
   */
  #candidateNeedsLedger({ term, candidate, ledger }: Ballot): boolean {
    if (candidate === this.#name) return false;
    const call = candidate === null ? undefined : this.#board.votes.get(candidate);
    return call?.term !== term || call.ledger !== undefined || isNewer(ledger.stamp, call.stamp);
  }
}
