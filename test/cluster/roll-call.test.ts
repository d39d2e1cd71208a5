import { expect } from "chai";
import { emptyConfiguration } from "../../src/cib/resources.ts";
import { Board } from "../../src/cluster/board.ts";
import { Election } from "../../src/cluster/election.ts";
import type { Hearing } from "../../src/cluster/hearing.ts";
import { foundingLedger } from "../../src/cluster/ledger.ts";
import type { Vote } from "../../src/cluster/messages.ts";
import { Voter } from "../../src/cluster/voter.ts";

const EDITION = { version: 1, who: "test", at: 0, changes: [], configuration: emptyConfiguration() };
const FOUNDED = foundingLedger([{ name: "a" }, { name: "b" }, { name: "c" }], EDITION);
const UNLED = { hearsMajority: () => true, hears: () => true, leaderHeardAt: () => 0, majoritySince: 0 };
const ledgerAt = (serial: number) => ({ ...FOUNDED, stamp: { era: 1, serial } });

/** A member in term 1, whose ledger is the fifth write of that term. */
function member(name: string) {
  const board = new Board(() => true);
  const voter = new Voter(name, { incarnation: 0, term: 1, candidate: "c", ledger: ledgerAt(5) }, board);
  const vote = () => {
    voter.listen();
    voter.drain(() => undefined, 0);
    voter.saved();
    return board.votes.get(name);
  };
  const hear = (from: string, serial: number, rest: Partial<Vote> = {}) => {
    const body = { life: 0, term: 2, candidate: "a", stamp: ledgerAt(serial).stamp, ...rest };
    board.accept({ slot: `vote/${from}`, revision: { era: 1, serial: board.changes + 1 }, body });
  };
  return { vote, hear, election: new Election(name, voter, board, UNLED as unknown as Hearing) };
}

describe("a roll call", () => {
  const answerTo = (serial: number, rest?: Partial<Vote>) => {
    const { hear, vote } = member("b");
    hear("a", serial, rest);
    return vote().ledger;
  };
  const outcomeOf = (serial: number, rest?: Partial<Vote>) => {
    const { hear, vote, election } = member("a");
    for (const now of [0, 1000]) election.advance(now);
    expect(vote()).to.include({ term: 2, candidate: "a" }).and.not.have.property("ledger");
    hear("b", serial, rest);
    return election.advance(1001);
  };

  it("is answered with a ledger only if that is newer than the candidate's", () => {
    expect([answerTo(4), answerTo(5), answerTo(6)]).to.eql([ledgerAt(5), undefined, undefined]);
  });

  it("of an earlier release is always answered with one", () => {
    expect(answerTo(5, { ledger: ledgerAt(5) })).to.eql(ledgerAt(5));
  });

  it("counts a backer that is ahead only once it shows its ledger", () => {
    expect(outcomeOf(5)).to.eql(ledgerAt(5));
    expect(outcomeOf(6)).to.equal(undefined);
    expect(outcomeOf(6, { ledger: ledgerAt(6) })).to.eql(ledgerAt(6));
  });
});
