import { expect } from "chai";
import { until } from "../support/until.ts";
import { othersThan } from "./cluster.ts";
import { cutOff, cutOffUnfenced } from "./faults.ts";
import { sharedCluster } from "./suite.ts";

describe("machines that are cut off", function () {
  const { cluster, survive, loseEachInTurn } = sharedCluster(this);

  it("moves the service and address of each in turn, while the minority starts nothing and fences nobody", () =>
    loseEachInTurn(cutOff));

  it("moves nothing while the fence device is broken", async () => {
    const { lab } = cluster();
    const page = lab.record.turnPage("a broken fence device");
    const fault = cutOffUnfenced((await cluster().status()).controller);
    const strike = async () => {
      await fault.strike(cluster());
      await until("two attempts to fence", () => page.entries({ kind: "fencing" }).length >= 2);
      await until("status to give the device's error, though edits keep coming", async () => {
        const { nodes } = await cluster().status(othersThan(fault.target)[0]);
        return nodes.some(({ fenceError }) => fenceError?.includes("the power switch does not answer"));
      });
      expect(page.entries({ kind: "starting" })).to.deep.equal([]);
    };
    await survive({ ...fault, strike, holdMs: 0 });
  });

  // This spoils the cluster, so it comes last.
  it("is caught with two owners when the fence device lies", async () => {
    const { lab } = cluster();
    lab.setFenceDevice("lying");
    await cutOff("node3").strike(cluster());
    const breach = await until("the checker to object", () => lab.record.breaches()[0]);
    expect(breach).to.match(
      /^(service3 ran on node3|node3 answered at the address of service3) while node[12] owned it$/,
    );
  });
});
