import assert from "node:assert";
import type { Board } from "./board.ts";
import type { Ledger, Seat } from "./ledger.ts";
import { hasStored, isCommitted } from "./tally.ts";

/** Writes the ledger for one term: whole, and one write at a time. */
export class Scribe {
  readonly #term: number;
  readonly #board: Board;
  #latest: Ledger;
  #committed: Ledger | undefined;

  /** The inherited ledger may never have been committed, so the term begins by writing it again. */
  constructor(term: number, inherited: Ledger, board: Board) {
    this.#term = term;
    this.#board = board;
    this.#latest = inherited;
    this.#send(this.draft());
  }

  /** The only ledger that may be acted on or acknowledged. */
  get committed(): Ledger | undefined {
    return this.#committed;
  }

  get isWriting(): boolean {
    return this.#latest !== this.#committed;
  }

  /** The latest ledger under the stamp of the next write. */
  draft(): Ledger {
    return { ...this.#latest, stamp: { era: this.#term, serial: this.#latest.stamp.serial + 1 } };
  }

  write(ledger: Ledger): void {
    assert(!this.isWriting, "the ledger takes one write at a time");
    this.#send(ledger);
  }

  /** Whether this member has the latest write on its disk. */
  isStoredBy(member: Seat): boolean {
    return hasStored(member, this.#latest, this.#board);
  }

  /** Counts the votes, and says whether they have just committed the latest write. */
  count(): boolean {
    if (!this.isWriting || !isCommitted(this.#latest, this.#board)) return false;
    this.#committed = this.#latest;
    return true;
  }

  #send(ledger: Ledger): void {
    this.#latest = ledger;
    this.#board.post("ledger", this.#term, ledger);
  }
}
