import { expect } from "chai";
import { Hearing } from "../../src/cluster/hearing.ts";

const seats = (...names) => ({ members: names.map((name) => ({ name, life: 0 })), applicants: [] });
const MEMBERS = seats("a", "b", "c");

/** A heartbeat that echoes the one which "a", in its first incarnation, sent at `echoOf`. */
function beat(node, serial, { era = 1, echoOf = undefined, echoEra = 1 } = {}) {
  const echoes = echoOf === undefined ? [] : [["a", { era: echoEra, serial: echoOf }]];
  return { node, count: { era, serial }, echoes, leads: 0 };
}

describe("what a node makes of heartbeats", () => {
  let hearing: Hearing;
  const show = (now, ...heartbeats) => hearing.observe(heartbeats, MEMBERS, now);
  beforeEach(() => (hearing = new Hearing("a", 1, 0)));

  it("hears nobody by a heartbeat that merely lies in the store", () => {
    for (const now of [0, 250, 500]) show(now, beat("b", 99));
    expect([hearing.hears("b", 500), hearing.hearsMajority(500)]).to.eql([false, false]);
  });

  it("is not fooled by a store that rolls back, and hears a restarted daemon whose clock begins anew", () => {
    show(0, beat("b", 9000));
    show(1000, beat("b", 8000));
    expect(hearing.hears("b", 1000)).to.equal(false);
    show(2000, beat("b", 5, { era: 2 }));
    expect(hearing.hears("b", 2000)).to.equal(true);
  });

  it("loses a member node-timeout after its last move", () => {
    for (let now = 0; now <= 2000; now += 250) show(now, beat("b", now), beat("c", Math.min(now, 500)));
    expect(hearing.lostAt("c", 3000, 2000)).to.equal(3500);
  });

  it("does not wait anew for a dead member whose last heartbeat comes to light after a store failover", () => {
    for (const now of [0, 250]) show(now, beat("b", now), beat("c", now));
    show(2000, beat("b", 2000), beat("c", 500));
    expect(hearing.lostAt("c", 3000, 2000)).to.equal(3500);
  });

  it("blames nobody while it hears no majority, nor for a while after", () => {
    show(0, beat("b", 0), beat("c", 0));
    expect(hearing.lostAt("c", 3000, 9000)).to.equal(Infinity);
    show(9000, beat("b", 9000), beat("c", 0));
    expect(hearing.lostAt("c", 3000, 9000)).to.equal(10_300);
  });

  it("dates quorum from when it sent the echoed heartbeat, however late the echo comes", () => {
    show(14_000, beat("b", 1, { echoOf: 100 }));
    expect([hearing.hasQuorum(15_000, 15_099), hearing.hasQuorum(15_000, 15_100)]).to.eql([true, false]);
  });

  it("gets no quorum from an echo of an earlier incarnation", () => {
    hearing = new Hearing("a", 2, 0);
    show(0, beat("b", 1, { echoOf: 999_999 }));
    expect(hearing.hasQuorum(15_000, 0)).to.equal(false);
  });

  it("does not take a replaced machine for the one that now bears its name", () => {
    const replaced = { members: [...seats("a", "c").members, { name: "b", life: 1 }], applicants: [] };
    for (const now of [0, 250]) hearing.observe([beat("b", now, { echoOf: now })], replaced, now);
    expect([hearing.hears("b", 250), hearing.hasQuorum(15_000, 250)]).to.eql([false, false]);
  });

  it("gives a cluster of one the full time to hear from its second member", () => {
    hearing.observe([], seats("a"), 0);
    hearing.observe([], seats("a", "b"), 60_000);
    expect([hearing.hasQuorum(15_000, 60_000), hearing.quorumLapsesAt(15_000)]).to.eql([false, 75_000]);
  });
});
