// Who belongs to the cluster, and what a node starts from when it joins, or founds the cluster again.
import { memberOf, withStanding, type Ledger, type Member, type Seat, type Site } from "./ledger.ts";
import type { Ballot } from "./voter.ts";

/** Each life has its own range of incarnations, so all that a machine says outranks what its namesakes said before. */
const INCARNATIONS_PER_LIFE = 1_000_000_000;

/** A survivor may have missed some terms and some joins. Founding again leaps past them. */
const REFOUNDING_LEAP = 1000;

export function lifeOf(incarnation: number): number {
  return Math.floor(incarnation / INCARNATIONS_PER_LIFE);
}

/** The member of this name, unless that is another machine than the one whose ballot this is. */
export function ownMember({ ledger, incarnation }: Ballot, name: string): Member | undefined {
  const member = memberOf(ledger, name);
  return member?.life === lifeOf(incarnation) ? member : undefined;
}

/** Its seat, as a member or as an applicant. */
export function ownSeat(ballot: Ballot, name: string): Seat | undefined {
  const life = lifeOf(ballot.incarnation);
  return ownMember(ballot, name) ?? ballot.ledger.applicants.find((seat) => seat.name === name && seat.life === life);
}

/** The members that run a copy of the store and a Sentinel. A fourth would let no more of them fail than three do. */
export function storeKeepers({ members }: Ledger): Member[] {
  return members.slice(0, members.length < 5 ? 3 : 5);
}

/** Undefined unless the ledger lists an applicant with this ticket. */
export function applicantBallot(ledger: Ledger, ticket: string): Ballot | undefined {
  const applicant = ledger.applicants.find((each) => each.ticket === ticket);
  if (!applicant) return undefined;
  return { incarnation: applicant.life * INCARNATIONS_PER_LIFE, term: ledger.stamp.era, candidate: null, ledger };
}

/** A cluster of this member alone. The operator vouches that all the others are off for good. */
export function refounded(ballot: Ballot, name: string, site?: Site): Ballot {
  const { ledger, incarnation } = ballot;
  const term = ballot.term + REFOUNDING_LEAP;
  const [survivor, others] = [memberOf(ledger, name), ledger.members.filter((member) => member.name !== name)];
  const alone: Ledger = {
    ...ledger,
    stamp: { era: term, serial: ledger.stamp.serial + 1 },
    members: survivor ? [{ ...survivor, site: site ?? survivor.site, witness: undefined, departing: undefined }] : [],
    applicants: [],
    former: [...new Set([...ledger.former, ...others.map((member) => member.name)])],
    lives: ledger.lives + REFOUNDING_LEAP,
    // It may have missed a revocation too, after which another site was given the ticket.
    tickets: ledger.tickets?.map((ticket) => ({ ...ticket, granted: false })),
  };
  // Nobody is left to carry out a verdict against it.
  const pardoned =
    survivor?.standing.state === "condemned"
      ? withStanding(alone, name, { state: "up", incarnation }, "it founded the cluster again")
      : alone;
  return { incarnation, term, candidate: null, ledger: pardoned };
}
