import { expect } from "chai";
import { setNodeMode } from "../../src/client/nodes.ts";
import { recheck } from "../../src/client/resources.ts";
import { MONITORED, service, useStage } from "../support/stage.ts";
import { until } from "../support/until.ts";

describe("a running cluster", () => {
  const stage = useStage();
  const runDb = (rest = "") => stage.given(`${service("db", "node2", rest)}location db-second-choice db 50: node3`);
  const failuresOfDb = async () => (await stage.resource("db")).failures;

  /** Ends db on node2, and gives what the cluster did about it. */
  async function crashDb() {
    stage.witness.turnPage();
    const count = async () => (await failuresOfDb())[0]?.count ?? 0;
    const before = await count();
    stage.witness.setRunning("db", false, "node2");
    await until("the failure to be counted", async () => (await count()) > before);
    await stage.client.settle();
    return stage.witness.story();
  }

  it("restarts a failed resource in place until its migration-threshold, and takes it back after a cleanup", async () => {
    await runDb(`meta migration-threshold=2 ${MONITORED}`);
    expect(await crashDb()).to.eql(["stop db on node2", "start db on node2"]);
    expect(await crashDb()).to.eql(["stop db on node2", "start db on node3"]);
    stage.witness.turnPage();
    await stage.finish(recheck(stage.client, "cleanup", { id: "db" }));
    expect(stage.witness.story()).to.eql(["stop db on node3", "start db on node2"]);
  });

  it("forgets a failure after its failure-timeout", async () => {
    await runDb(`meta migration-threshold=1 failure-timeout=2s ${MONITORED}`);
    stage.witness.setRunning("db", false, "node2");
    await stage.witness.sees({ edge: "end", action: "start", node: "node2" });
    expect(stage.witness.story()).to.eql([
      "stop db on node2",
      "start db on node3",
      "stop db on node3",
      "start db on node2",
    ]);
    expect(await failuresOfDb()).to.eql([]);
  });

  it("tries another node after a failed start", async () => {
    stage.witness.cue("db.start.node2", "exit 1");
    await stage.load(`${service("db", "node2")}location db-second-choice db 50: node3`);
    expect(stage.witness.story()).to.eql(["start db on node2 failed", "stop db on node2", "start db on node3"]);
  });

  for (const [onFail, story] of Object.entries({
    ignore: [],
    block: [],
    stop: ["stop db on node2"],
    standby: ["stop db on node2", "start db on node3"],
  })) {
    it(`follows on-fail=${onFail}`, async () => {
      await runDb(`${MONITORED} on-fail=${onFail}`);
      expect(await crashDb()).to.eql(story);

      await stage.finish(recheck(stage.client, "cleanup", { id: "db" }));
      expect(stage.witness.story().at(-1)).to.equal("start db on node2");
    });
  }

  it("follows on-fail=fence", async () => {
    await runDb(`${MONITORED} on-fail=fence`);
    stage.witness.setRunning("db", false, "node2");
    await stage.witness.sees({ edge: "end", action: "start" });
    expect(stage.witness.story()).to.eql(["fence node2", "start db on node3"]);
  });

  it("has moved a node's resources by the time that standby returns", async () => {
    await runDb();
    await stage.cluster.ok("node", "standby", "node2");
    expect(stage.witness.story()).to.eql(["stop db on node2", "start db on node3"]);
    await stage.cluster.ok("node", "online", "node2");
    expect(stage.witness.story().slice(2)).to.eql(["stop db on node3", "start db on node2"]);
  });

  for (const [where, setMaintenance] of Object.entries({
    "the cluster": (on: boolean) => stage.load(`property maintenance-mode=${on}`),
    "its node": (on: boolean) => stage.finish(setNodeMode(stage.client, ["node2"], "maintenance", on)),
  })) {
    it(`leaves a resource alone while ${where} is in maintenance, and catches up afterwards`, async () => {
      await runDb(MONITORED);
      await setMaintenance(true);
      await stage.finish(recheck(stage.client, "refresh", { id: "db" }));
      stage.witness.turnPage();
      await stage.load("location db-ban db -inf: node2");
      expect(stage.witness.entries()).to.eql([]);
      await setMaintenance(false);
      await stage.client.settle();
      expect(stage.witness.story()).to.eql(["stop db on node2", "start db on node3"]);
    });
  }

  it("stops every copy of a resource found running twice, and then starts one", async () => {
    await runDb();
    stage.witness.setRunning("db", true, "node3");
    await stage.finish(recheck(stage.client, "refresh", { id: "db" }));
    const story = stage.witness.story();
    expect(story.pop()).to.equal("start db on node2");
    expect(story).to.have.members(["stop db on node2", "stop db on node3"]);
  });

  it("stops a resource with its old parameters, and starts it with the new", async () => {
    await runDb("params flavour=old");
    await stage.load(service("db", undefined, "params flavour=old meta priority=5"));
    await stage.load(service("db", undefined, "params flavour=new"));
    const operations = stage.witness.entries({ edge: "end" }).map(({ action, flavour }) => `${action} ${flavour}`);
    expect(operations).to.eql(["stop old", "start new"]);
  });

  it("starts a group in order, and has stopped it in reverse by the time that its delete returns", async () => {
    const members = ["disk", "db", "web"];
    for (const id of ["disk.start", "db.stop", "web.stop"]) stage.witness.cue(id, "sleep 0.1");
    await stage.load(`${members.map((id) => service(id)).join("")}
      group stack disk db web
      location stack-home stack 100: node2`);
    await stage.cluster.ok("configure", "delete", "stack", ...members);
    expect(stage.witness.story()).to.eql([
      ...members.map((id) => `start ${id} on node2`),
      ...members.toReversed().map((id) => `stop ${id} on node2`),
    ]);
  });
});
