import { expect } from "chai";
import { NODES, othersThan } from "./cluster.ts";
import { freeze, stall } from "./faults.ts";
import { sharedCluster } from "./suite.ts";

describe("machines that pause", function () {
  const { cluster, survive, loseEachInTurn } = sharedCluster(this);

  it("moves the service and address of each frozen node in turn, and restarts nothing else", () =>
    loseEachInTurn(freeze));

  it("fences no one for a one-second stall of one node, of the primary's node, or of all", async () => {
    const primary = await cluster().primary();
    for (const nodes of [[othersThan(primary)[0]], [primary], NODES]) {
      expect((await survive(stall(...nodes))).fences).to.equal(0);
    }
  });
});
