import { expect } from "chai";
import { simulated } from "../support/simulated.ts";

describe("the voters that a forecast is given", () => {
  it("leave out a node from the moment that it is fenced", () => {
    const { ask, overview } = simulated("primitive power stonith:fence_model", { seed: 1 });
    const victim = overview().nodes.findLast(({ name }) => name !== overview().controller).name;
    const absent = () => ask({ type: "observe" }).voters.flatMap(({ name, heard }) => (heard ? [] : name));
    expect(absent()).to.eql([]);
    ask({ type: "fence", node: victim, cut: "off" });
    while (overview().nodes.find(({ name }) => name === victim).state !== "offline") ask({ type: "sync" });
    expect(absent()).to.eql([victim]);
  });
});
