import { expect } from "chai";
import { refounded } from "../../src/cluster/seats.ts";
import { simulated } from "../support/simulated.ts";

const CONFIGURATION = `primitive power stonith:fence_model
  primitive db ocf:test:service
  rsc_ticket db-site site: db loss-policy=stop`;

describe("tickets", () => {
  it("let what depends on them run only while granted and active, under any controller", () => {
    const { ask, when, hosts, overview } = simulated(CONFIGURATION);
    const runsAfter = (change: "grant" | "revoke" | "standby" | "activate") => {
      expect(ask({ type: "ticket", ticket: "site", change })).to.include({ type: "done" });
      when("settle");
      return hosts("db").length === 1;
    };
    expect(hosts("db")).to.eql([]);
    expect(overview().tickets).to.eql([{ name: "site", granted: false, standby: false, wasGranted: false }]);
    expect((["grant", "standby", "activate"] as const).map(runsAfter)).to.eql([true, false, true]);
    when("kill node1; the store is wiped; wait 15s; settle");
    expect(hosts("db")).to.have.length(1);
    expect(runsAfter("revoke")).to.equal(false);
    expect(overview().tickets).to.eql([{ name: "site", granted: false, standby: false, wasGranted: true }]);
  });

  it("are not granted by going back to a configuration of the time when they were", () => {
    const { world, ask, when, hosts, complete } = simulated(CONFIGURATION);
    ask({ type: "ticket", ticket: "site", change: "grant" });
    const { configuration } = world.controller.disk.ledger.edition;
    ask({ type: "ticket", ticket: "site", change: "revoke" });
    complete(world.operator.edit("restore", () => configuration, world.clock.now + 10_000));
    when("settle");
    expect(hosts("db")).to.eql([]);
  });

  it("are revoked when the cluster is founded again", () => {
    const { world, ask } = simulated(CONFIGURATION);
    ask({ type: "ticket", ticket: "site", change: "grant" });
    expect(refounded(world.controller.disk, "node1").ledger.tickets[0]).to.include({ granted: false });
  });

  it("are left as they are by a trial, which is refused as the change would be", () => {
    const { ask, overview } = simulated(CONFIGURATION);
    const tryOut = (ticket: string, change: "grant" | "revoke") =>
      ask({ type: "observe", trial: { type: "ticket", ticket, change } });
    expect(tryOut("site", "grant")).to.include({ type: "observed" });
    expect(tryOut("sight", "revoke")).to.include({ type: "refused", kind: "no-such-object" });
    expect(overview().tickets[0]).to.include({ granted: false });
  });

  it("refuse to revoke one that is mistyped", () => {
    const outcome = simulated(CONFIGURATION).ask({ type: "ticket", ticket: "sight", change: "revoke" });
    expect(outcome).to.include({ type: "refused", kind: "no-such-object" });
  });
});
