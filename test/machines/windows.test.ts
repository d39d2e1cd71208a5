import { expect } from "chai";
import { type Cluster, startCluster } from "../support/cluster.ts";
import { until } from "../support/until.ts";

describe("a maintenance window on real nodes", () => {
  let cluster: Cluster;
  after(() => cluster?.stop());

  it("opens once although the controller is lost just before, and is undone when it is deleted", async () => {
    cluster = await startCluster({ configuration: "primitive db ocf:systole:dummy" });
    const { controller } = await cluster.status();
    const node = controller === "node2" ? "node3" : "node2";
    await cluster.load(`location db-home db 100: ${node}`);
    const at = new Date(Date.now() + 3000);
    // Tokyo has no summer time.
    const cron = `${at.getUTCSeconds()} ${at.getUTCMinutes()} ${(at.getUTCHours() + 9) % 24} * * *`;
    const settings = [`node=${node}`, `cron=${cron}`, "time-zone=Asia/Tokyo", "duration=1h"];
    await cluster.ok("configure", "window", "patch", "drain", ...settings);
    await cluster.ok("local", "kill", controller);

    const isDrained = async () => (await cluster.status()).drains?.[0]?.outcome?.type === "done";
    await until("the drain", isDrained);
    expect(await cluster.locate("db")).to.not.be.oneOf([node, controller, undefined]);
    expect(await cluster.ok("status")).to.match(/patch +drain of node\d +open until /);
    expect(await cluster.ok("window", "list")).to.include(`${cron} (Asia/Tokyo), for 1h`);
    const [window] = JSON.parse(await cluster.ok("window", "list", "patch", "--json")).windows;
    expect(Date.parse(window.nextOpenings[0])).to.equal(at.setUTCMilliseconds(0) + 86_400_000);
    expect((await cluster.run("window", "list", "pach")).code).to.equal(105);

    await cluster.ok("configure", "delete", "patch");
    await until("db to return", async () => (await cluster.locate("db")) === node);
    expect(await cluster.ok("configure", "show")).not.to.include("cordoned");
    const { history } = JSON.parse(await cluster.ok("history", "patch", "--json"));
    const states = history.filter(({ type, state }) => type === "window" && state !== "hindered");
    expect(states.map(({ state }) => state)).to.eql(["opened", "closed"]);
  });
});
