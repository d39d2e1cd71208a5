import { expect } from "chai";
import { emptyConfiguration } from "../../src/cib/resources.ts";
import { loadSources } from "../../src/client/load.ts";
import { review } from "../../src/client/review.ts";
import { configurationOf } from "../scheduler/world.ts";

describe("properties that only a simulated file honours", () => {
  const BOTH = "property startup-fencing=false node-pending-timeout=2h";
  const warningsOn = async (text: string, current = emptyConfiguration()) => {
    const client = { deadline: () => undefined, edit: (change) => change(current) };
    return (await loadSources(client as never, "update", [{ name: "a.crm", text }])).warnings;
  };

  it("are named when they are loaded, with what happens instead", async () => {
    const [fencing, pending] = await warningsOn(BOTH);
    expect(fencing).to.match(/^a.crm:1:\d+: warning: .*startup-fencing=false .* is fenced/);
    expect(pending).to.match(/node-pending-timeout .* for node-timeout/);
    expect(review(emptyConfiguration(), configurationOf(BOTH), false).warnings).to.have.length(2);
  });

  it("are not named at their defaults, or a second time", async () => {
    expect(await warningsOn("property startup-fencing=true node-pending-timeout=0")).to.eql([]);
    expect(await warningsOn("property batch-limit=3", configurationOf(BOTH))).to.eql([]);
  });
});
