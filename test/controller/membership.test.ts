import { expect } from "chai";
import { withWatchdogOf } from "../../src/controller/membership.ts";

describe("the note of a member's watchdog", () => {
  const watchdog = { device: "/dev/watchdog", timeoutMs: 5000, quorumTimeoutMs: 15_000 };
  const draft = { members: [{ name: "a", standing: { state: "up", incarnation: 2 }, watchdog }] };
  const unarmed = { name: "a", report: { incarnation: 2, vitals: {} } };

  it("goes when the member reports that the device has failed", () => {
    expect(withWatchdogOf({ ...unarmed, reported: true }, draft).members[0].watchdog).to.equal(undefined);
  });

  it("outlasts a report of an earlier term, which the store may have rolled back to", () => {
    expect(withWatchdogOf({ ...unarmed, reported: false }, draft).members[0].watchdog).to.eql(watchdog);
  });
});
