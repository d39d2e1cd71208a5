import { expect } from "chai";
import { blackout, flushAll, kill } from "./faults.ts";
import { sharedCluster } from "./suite.ts";

describe("machines that lose their power or their store", function () {
  const { cluster, survive, loseEachInTurn } = sharedCluster(this);
  const resources = async () => JSON.parse(await cluster().ok("node2", ["configure", "show", "json"])).resources;

  it("moves the service and address of each killed node in turn, and restarts nothing else", () =>
    loseEachInTurn(kill));

  for (const fault of [flushAll(), blackout()]) {
    it(`brings the configuration back whole after ${fault.kind} on ${fault.target}`, async () => {
      const before = await resources();
      await survive(fault);
      expect(before).to.have.length(4);
      expect(await resources()).to.deep.equal(before);
    });
  }
});
