import { expect } from "chai";
import { existsSync, readFileSync, readlinkSync, rmSync } from "node:fs";
import { join } from "node:path";
import { moveResource } from "../../src/client/moves.ts";
import { stopResources } from "../../src/client/resources.ts";
import { isAlive } from "../support/agent-rig.ts";
import { needs } from "../support/needs.ts";
import { NODES, useStage } from "../support/stage.ts";
import { until } from "../support/until.ts";

describe("Debian's agents in a cluster", () => {
  before(function () {
    needs(this, "resource-agents");
  });
  const stage = useStage();
  const inRunDir = (node: string, path: string) => join(stage.cluster.dir, node, "run", path);
  const place = (agent: string, node: string) =>
    stage.load(`primitive db ocf:heartbeat:${agent} op monitor interval=300ms
      location db-home db 100: ${node}`);
  const move = (node: string) => stage.finish(moveResource(stage.client, "db", { node }));
  const stop = () => stage.finish(stopResources(stage.client, ["db"]));

  async function expectMonitorToNotice(node: string) {
    const [failure] = await until("a failure", async () => {
      const { failures } = await stage.resource("db");
      return failures.length > 0 && failures;
    });
    expect(failure).to.include({ node, action: "monitor" });
    await stage.client.settle();
  }

  it("Dummy is started, monitored, moved and stopped", async () => {
    const stateFile = (node: string) => inRunDir(node, "resource-agents/Dummy-db.state");
    const runningOn = () => NODES.filter((node) => existsSync(stateFile(node)));
    await place("Dummy", "node1");
    expect(runningOn()).to.eql(["node1"]);
    rmSync(stateFile("node1"));
    await expectMonitorToNotice("node1");
    expect(runningOn()).to.eql(["node1"]);
    await move("node2");
    expect(runningOn()).to.eql(["node2"]);
    await stop();
    expect(runningOn()).to.eql([]);
  });

  // Local nodes share one filesystem, so each of them sees the link, and only the history tells who made it.
  it("symlink is started, monitored, moved and stopped", async () => {
    const [link, target] = [join(stage.cluster.scratch, "link"), stage.cluster.dir];
    const earlier = (await stage.client.history()).length;
    await place(`symlink params link=${link} target=${target}`, "node1");
    expect(readlinkSync(link)).to.equal(target);
    // The agent looks at the link twice, and gives up on the node if it goes in between. So no monitor may be running.
    await stage.load("property maintenance-mode=true");
    await stage.cluster.ok("resource", "refresh", "db", "node1");
    rmSync(link);
    await stage.load("property maintenance-mode=false");
    await expectMonitorToNotice("node1");
    await move("node2");
    expect(readlinkSync(link)).to.equal(target);
    await stop();
    expect(existsSync(link)).to.equal(false);
    const starts = (await stage.client.history()).slice(earlier).filter((entry) => entry.action === "start");
    expect(starts.map(({ node }) => node)).to.eql(["node1", "node1", "node2"]);
  });

  describe("anything", () => {
    before(function () {
      needs(this, "root");
    });
    const ANYTHING = "anything params binfile=/bin/sleep cmdline_options=600";
    const serviceOn = (node: string) => Number(readFileSync(inRunDir(node, "var/anything_db.pid"), "utf8"));

    it("is started, monitored, moved and stopped", async () => {
      await place(ANYTHING, "node1");
      process.kill(serviceOn("node1"));
      await expectMonitorToNotice("node1");
      const restarted = serviceOn("node1");
      expect(isAlive(restarted)).to.equal(true);
      await move("node2");
      const moved = serviceOn("node2");
      expect([restarted, moved].map(isAlive)).to.eql([false, true]);
      await stop();
      expect(isAlive(moved)).to.equal(false);
    });

    it("has its daemonised service ended by a fence", async () => {
      const [, victim] = await stage.roles();
      await place(ANYTHING, victim);
      const fenced = serviceOn(victim);
      expect(isAlive(fenced)).to.equal(true);
      await stage.cluster.ok("node", "fence", victim);
      expect(isAlive(fenced)).to.equal(false);
      await stage.client.settle();
      expect(isAlive(serviceOn(await stage.cluster.locate("db")))).to.equal(true);
    });
  });
});
