// What the votes say about a ledger.
import type { Board } from "./board.ts";
import { isMajority, type Ledger, type Seat } from "./ledger.ts";
import type { Vote } from "./messages.ts";
import { isSame } from "./revision.ts";

/** The vote of this very machine, and not of another that has borne its name. */
export function voteOf({ name, life }: Seat, board: Board): Vote | undefined {
  const vote = board.votes.get(name);
  return vote?.life === life ? vote : undefined;
}

export function hasStored(seat: Seat, ledger: Ledger, board: Board): boolean {
  const vote = voteOf(seat, board);
  return vote !== undefined && isSame(vote.stamp, ledger.stamp);
}

export function isCommitted(ledger: Ledger, board: Board): boolean {
  return isMajority(ledger, (member) => hasStored(member, ledger, board));
}
