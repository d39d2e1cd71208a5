import { expect } from "chai";
import { explain, motive } from "../../src/scheduler/explain.ts";
import { DUMMY, World } from "./world.ts";

describe("explain", () => {
  it("gives the scores of a running resource with their sources", () => {
    const world = new World("rsc_defaults resource-stickiness=1; primitives db; location cli-prefer-db db inf: n2");
    expect(world.run("db", "n2").reason("db")).to.equal(undefined);
    expect(explain(world.plan(), "db")).to.eql({
      resource: "db",
      summary: "db runs on n2: that node has the best score, INFINITY",
      details: [
        "db on n1: score 0",
        "db on n2: score INFINITY, chosen",
        "  +INFINITY location cli-prefer-db",
        "  +1 stickiness",
      ],
      remedies: ["systole resource clear db"],
    });
  });

  it("follows the causes down to each node, and prints no parameter", () => {
    const world = new World(
      `node n1 attributes standby=on; primitive ip ${DUMMY} params password=hunter2; primitives web
       colocation web-with-ip inf: web ip; location not-n3 ip -inf: n3`,
      3,
    ).failed("ip", "n2", "start", { exitReason: "no such interface" });
    expect(explain(world.plan(), "web")).to.eql({
      resource: "web",
      summary: "web is not running: must run with ip, which cannot run anywhere",
      details: [
        "web: must run with ip (colocation web-with-ip)",
        "ip: cannot run anywhere",
        "ip on n1: score -INFINITY, ruled out",
        "  -INFINITY n1 is in standby",
        "ip on n2: score -INFINITY, ruled out",
        "  -INFINITY start failed on n2 (no such interface)",
        "ip on n3: score -INFINITY, ruled out",
        "  -INFINITY location not-n3",
        "ip: start failed on n2 (no such interface); fail count INFINITY",
      ],
      remedies: ["systole node online n1", "systole configure delete not-n3", "systole resource cleanup ip"],
    });
    expect(world.reason("ip")).to.equal(
      "cannot run anywhere: n1 is in standby; start failed on n2 (no such interface); location not-n3 bans n3",
    );
  });

  it("names together the nodes that share an objection", () => {
    const world = new World(`primitives ip`, 2).failed("ip", "n1", "start").failed("ip", "n2", "start");
    expect(world.reason("ip")).to.match(/^cannot run anywhere: start failed on n1 and n2 \([^;]*\)$/);
  });

  it("gives the history the cause of each stop", () => {
    const stopOf = (text) => motive(new World(`primitives db; ${text}`).run("db", "n1").plan(), "db", "stop");
    expect(stopOf("location away db -inf: n1")).to.equal("location away bans n1");
    expect(stopOf("location there db 5: n2")).to.equal("it moves to n2, as that node has the best score, 5");
    expect(stopOf("node n1 attributes standby=on")).to.equal("n1 is in standby");
  });

  it("explains a group by its first member in trouble", () => {
    const world = new World(`primitives a; primitive b ${DUMMY} meta target-role=Stopped; group g a b`).run("a", "n1");
    const { summary, details, remedies } = explain(world.plan(), "g")!;
    expect(summary).to.equal("g runs only in part: b: target-role is Stopped");
    expect(details).to.include.members(["a runs on n1", "b is not running"]);
    expect(remedies).to.eql(["systole resource start b"]);
  });

  it("says why a resource moves, and what a start waits for", () => {
    const world = new World("node n1 attributes standby=on; primitives a b; order o a b").run("a", "n1");
    expect(explain(world.plan(), "a")!.summary).to.equal("a runs on n1, and moves to n2: n1 is in standby");
    expect(world.reason("b")).to.equal("waits for the stop of a on n1");
  });

  it("knows a removed resource for as long as a node does", () => {
    const world = new World("primitives a").run("a", "n1").configure("property stonith-enabled=false");
    expect(explain(world.fail("a", "n1", "stop", { exitReason: "lock held" }).plan(), "a")).to.deep.include({
      summary: "a may be running on n1: blocked: stop failed on n1 (lock held), and fencing is off",
      remedies: ["systole resource cleanup a"],
    });
    expect(explain(world.plan(), "constructor")).to.equal(undefined);
  });
});
