import { expect } from "chai";
import { DUMMY, World } from "./world.ts";

describe("placement", () => {
  it("spreads resources, and then goes by the node's name", () => {
    expect(new World("primitives a b c").actions()).to.have.members(["start a n1", "start b n2", "start c n1"]);
  });

  it("places by falling priority", () => {
    const world = new World(`primitives a; primitive b ${DUMMY} meta priority=1`);
    expect(world.actions()).to.have.members(["start b n1", "start a n2"]);
  });

  it("moves only for a score above the stickiness, which adds up in a group", () => {
    const text = "rsc_defaults resource-stickiness=50; primitives a b; group g a b; location l g";
    expect(new World(`${text} 100: n2`).run("a b", "n1").actions()).to.eql([]);
    const world = new World(`${text} 101: n2`).run("a b", "n1");
    expect(world.settle()).to.eql(["stop b n1", "stop a n1", "start a n2", "start b n2"]);
  });

  it("takes any negative score for a ban", () => {
    expect(new World("primitives a; location l a -1: n1", 1).actions()).to.eql([]);
  });

  it("reads rules on configured and transient attributes", () => {
    const world = new World("node n2 attributes disk=3; primitives a; location l a rule disk: defined disk", 3);
    expect(world.actions()).to.eql(["start a n2"]);
    expect(world.mark("n3", { attributes: { disk: "4" } }).actions()).to.eql(["start a n3"]);
  });

  it("says when a date rule turns", () => {
    const world = new World('primitives a; location l a rule -inf: #uname eq n1 and date lt "2030-01-02T00:00:00Z"');
    expect(world.actions()).to.eql(["start a n2"]);
    expect(world.plan().recheckAt).to.equal(Date.UTC(2030, 0, 2));
    world.now = Date.UTC(2030, 0, 2);
    expect(world.actions()).to.eql(["start a n1"]);
    expect(world.plan().recheckAt).to.equal(undefined);
  });

  it("runs in an opt-in cluster only where a location allows it", () => {
    const world = new World("property symmetric-cluster=false; primitives a b c; group g a b; location l g 0: n2");
    expect(world.actions()).to.eql(["start a n2", "start b n2"]);
  });

  it("empties a node that is in standby or leaving", () => {
    const moves = ["stop a n1", "start a n2"];
    expect(new World("node n1 attributes standby=on; primitives a").run("a", "n1").settle()).to.eql(moves);
    expect(new World("primitives a").run("a", "n1").mark("n1", { leaving: true }).settle()).to.have.members([
      ...moves,
      "shutdown n1",
    ]);
  });

  it("lets a dependent weigh in on its primary, unless it can run nowhere", () => {
    const text = "primitives ip web; colocation c inf: web ip; location l1 web -inf: n1";
    expect(new World(text).actions()).to.have.members(["start ip n2", "start web n2"]);
    expect(new World(`${text}; location l2 web -inf: n2`).actions()).to.eql(["start ip n1"]);
  });

  it("serves a dependent even if the one behind it cannot be served", () => {
    const world = new World(
      `primitives a b c; group g a b c; location la a -inf: n3; location lb b -inf: n1
       location lc c rule -inf: #uname ne n3`,
      3,
    );
    expect(world.actions()).to.eql(["start a n2", "start b n2"]);
  });

  it("gives up a finite colocation, but not an infinite one", () => {
    const text = "primitives a b; colocation c";
    expect(new World(`${text} -100: b a`, 1).actions()).to.have.members(["start a n1", "start b n1"]);
    expect(new World(`${text} -inf: b a`, 1).actions()).to.eql(["start a n1"]);
    expect(new World(`${text} 100: b a`).actions()).to.have.members(["start a n1", "start b n1"]);
  });

  it("brings two primaries of one dependent together", () => {
    const world = new World("primitives web ip vol; colocation c1 inf: web ip; colocation c2 inf: web vol");
    expect(world.actions()).to.have.members(["start ip n1", "start vol n1", "start web n1"]);
  });

  it("stops everything under stop-all-resources, and without quorum as the policy says", () => {
    const world = new World("property stop-all-resources=true; primitives a b").run("a", "n1");
    expect(world.actions()).to.eql(["stop a n1"]);
    world.quorum = false;
    const under = (policy: string) => world.configure(`property no-quorum-policy=${policy}; primitives a b`).actions();
    expect(["stop", "freeze", "ignore"].map(under)).to.eql([["stop a n1"], [], ["start b n2"]]);
  });

  for (const setting of [
    "property maintenance-mode=true",
    "node n1 attributes maintenance=true",
    "rsc_defaults maintenance=true",
    "rsc_defaults is-managed=false",
  ]) {
    it(`leaves a failed, banned resource alone under "${setting}"`, () => {
      const world = new World(`${setting}; primitives a; location l a -inf: n1`).fail("a", "n1", "stop");
      expect(world.actions()).to.eql([]);
    });
  }

  it("keeps what an unmanaged member of a group needs where it is", () => {
    const world = new World(
      `primitives a; primitive b ${DUMMY} meta is-managed=false; group g a b; location l a -inf: n1`,
    );
    expect(world.run("a b", "n1").actions()).to.eql([]);
    expect(world.reason("a")).to.equal("cannot stop before b, which is not managed");
  });
});

describe("ordering", () => {
  it("stops a dependent before what it needs starts, so that the restart survives replanning", () => {
    const world = new World("primitives a b; order o a b").run("b", "n2");
    expect(world.settle()).to.eql(["stop b n2", "start a n1", "start b n2"]);
  });

  it("stops what needs a resource that cannot run, unless the order is optional or one-way", () => {
    const text = `primitive a ${DUMMY} meta target-role=Stopped; primitives b; order o`;
    expect(new World(`${text} a b`).run("b", "n1").actions()).to.eql(["stop b n1"]);
    expect(new World(`${text} Optional: a b`).actions()).to.eql(["start b n1"]);
    expect(new World(`${text} a b symmetrical=false`).run("b", "n1").actions()).to.eql([]);
    expect(new World(`${text} a b symmetrical=false`).actions()).to.eql([]);
  });

  it("orders optional starts and stops that happen together", () => {
    const text = "primitives a b; order o Optional: a b";
    expect(new World(text).before("start b n2")).to.eql(["start a n1"]);
    const world = new World(`${text}; property stop-all-resources=true`).run("a b", "n1");
    expect(world.before("stop a n1")).to.eql(["stop b n1"]);
  });

  it("orders a start after another's stop", () => {
    const world = new World(`primitive a ${DUMMY} meta target-role=Stopped; primitives b; order o a:stop b:start`);
    expect(world.run("a", "n2").before("start b n1")).to.eql(["stop a n2"]);
  });

  it("lets a rival leave a node before the other arrives", () => {
    const world = new World("primitives a b c; group g b c; colocation x -inf: g a; location l a inf: n1");
    expect(world.run("c", "n1").before("start a n1")).to.eql(["stop c n1"]);
  });

  it("leaves out what a loop of orders makes impossible", () => {
    const world = new World("primitives a b c; order o1 a b; order o2 b a");
    expect(world.actions()).to.eql(["start c n1"]);
    expect(world.reason("a")).to.contain("loop");
  });

  it("restarts in place, dependents too, when a parameter changes", () => {
    const text = (port: number) =>
      `rsc_defaults resource-stickiness=1; primitive a ${DUMMY} params port=${port}; primitives b; group g a b`;
    const world = new World(text(80)).run("a b", "n2").configure(text(81));
    expect(world.settle()).to.eql(["stop b n2", "stop a n2", "start a n2", "start b n2"]);
  });

  it("stops, forgets and probes a resource whose agent changes", () => {
    const world = new World("primitives a", 1).run("a", "n1").configure("primitive a ocf:systole:process");
    expect(world.settle()).to.eql(["stop a n1", "delete a n1", "probe a n1", "start a n1"]);
  });
});

describe("a removed resource", () => {
  const removeMiddle = (rest: string) => {
    const world = new World("primitives a b c", 1).run("a b c", "n1").configure(rest);
    world.formerDependencies = [
      { first: "a", then: "b" },
      { first: "b", then: "c" },
    ];
    return world;
  };

  it("stops in its former order among those that are still configured, and is then deleted", () => {
    const world = removeMiddle("property stop-all-resources=true; primitives a c");
    expect(world.before("stop a n1")).to.have.members(["stop b n1", "stop c n1"]);
    expect(world.before("delete b n1")).to.have.members(["stop b n1", "stop c n1"]);
  });

  it("is left running under stop-orphan-resources=false", () => {
    expect(removeMiddle("property stop-orphan-resources=false; primitives a c").actions()).to.eql([]);
  });

  it("keeps what it needed while its stop is blocked", () => {
    const world = removeMiddle("property stop-all-resources=true stonith-enabled=false; primitives a");
    expect(world.forget("c", "n1").fail("b", "n1", "stop").actions()).to.eql([]);
  });

  it("stops before its new name is probed", () => {
    const world = new World("primitives old web", 1)
      .run("old web", "n1")
      .configure("primitives new web; order o new web");
    world.formerDependencies = [{ first: "old", then: "web" }];
    const done = world.settle().filter((action) => action !== "delete old n1");
    expect(done).to.eql(["stop web n1", "stop old n1", "probe new n1", "start new n1", "start web n1"]);
  });

  it("keeps its new name from starting while it may run on a lost node", () => {
    const world = new World("primitives old")
      .run("old", "n1")
      .configure("primitives new")
      .mark("n1", { state: "lost" });
    expect(world.before("start new n2")).to.include("fence n1");
  });
});
