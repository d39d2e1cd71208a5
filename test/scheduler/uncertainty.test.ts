import { expect } from "chai";
import { DUMMY, World } from "./world.ts";

const STICKY = "rsc_defaults resource-stickiness=1";
const PROBING = { role: "Unknown", pending: ["probe"] } as const;

describe("probes", () => {
  it("come before a start, on every node", () => {
    const world = new World("primitives a").forget("a", "n1").forget("a", "n2");
    expect(world.before("start a n1")).to.have.members(["probe a n1", "probe a n2"]);
  });

  it("are made for an unmanaged resource, but not in maintenance", () => {
    expect(new World("rsc_defaults is-managed=false; primitives a").forget("a", "n1").actions()).to.eql(["probe a n1"]);
    expect(new World("property maintenance-mode=true; primitives a").forget("a", "n1").actions()).to.eql([]);
  });

  it("reach a node in maintenance for a resource that is to start elsewhere", () => {
    const world = new World("node n1 attributes maintenance=true; primitives a").forget("a", "n1");
    expect(world.settle()).to.eql(["probe a n1", "start a n2"]);
  });

  it("hold back the stop of a dependent until it proves to be needed", () => {
    const world = new World(`${STICKY}; primitives a b c; order o1 a b; order o2 b c`).run("b c", "n1");
    world.set("a", "n2", PROBING);
    expect(world.runnable()).to.eql([]);
    expect(world.run("a", "n2").settle()).to.eql(["probe a n2"]);
  });

  it("hold back the move of a colocated resource", () => {
    const world = new World(`${STICKY}; primitives a b; colocation c inf: b a; location l a 5: n1`).run("b", "n2");
    expect(world.set("a", "n2", PROBING).before("stop b n2")).to.eql(["probe a n2"]);
  });

  it("hold back a move that only evens out the load", () => {
    const world = new World("primitives a b").run("b", "n1").set("a", "n2", PROBING);
    expect(world.before("stop b n1")).to.eql(["probe a n2"]);
  });

  it("hold back the start of what must run with the resource", () => {
    expect(new World("primitives a b; colocation c inf: b a").set("a", "n2", PROBING).runnable()).to.eql([]);
  });

  it("hold back the stop of what the resource needs", () => {
    const world = new World("property stop-all-resources=true; primitives a b; order o a b").run("a", "n1");
    expect(world.set("b", "n2", PROBING).before("stop a n1")).to.eql(["probe b n2"]);
  });

  it("delay neither an unrelated recovery nor the start of what the resource needs", () => {
    const world = new World(`${STICKY}; primitives vol hung a b; order o vol hung; group g a b`).run("a b", "n1");
    world.set("hung", "n1", PROBING).fail("a", "n1", "monitor");
    expect(world.runnable()).to.have.members(["start vol n1", "stop b n1"]);
  });

  it("that may not be made stop no dependent", () => {
    const world = new World(`primitive a ${DUMMY} meta maintenance=true; primitives b; group g a b`);
    expect(world.forget("a", "n1").run("b", "n1").actions()).to.eql([]);
  });
});

describe("what is pending", () => {
  it("is waited for, and a start counts as running there", () => {
    const world = new World(`${STICKY}; primitives a b; group g a b`).set("a", "n2", { pending: ["start"] });
    expect(world.actions()).to.eql(["start b n2"]);
    expect(world.before("start b n2")).to.eql(["start a n2"]);
  });

  it("is overtaken by no new action, on any node", () => {
    const world = new World("property stop-all-resources=true; primitives a").set("a", "n1", { pending: ["start"] });
    expect(world.forget("a", "n2").actions()).to.have.members(["stop a n1", "probe a n2"]);
    expect(world.runnable()).to.eql([]);
  });

  it("makes a restart of a stop, for dependents too", () => {
    const world = new World("primitives a b; group g a b", 1).run("a b", "n1").set("a", "n1", { pending: ["stop"] });
    expect(world.before("start a n1")).to.have.members(["stop a n1", "stop b n1"]);
  });

  it("restarts nothing if it is a cleanup", () => {
    const world = new World("primitives a b; group g a b").run("a b", "n1").set("a", "n1", { pending: ["cleanup"] });
    expect(world.actions()).to.eql([]);
  });
});

describe("a pending node", () => {
  it("keeps what it runs, and gets nothing new", () => {
    const world = new World("primitives a b; location la a inf: n2; location lb b inf: n1").run("a", "n1");
    expect(world.mark("n1", { state: "pending" }).actions()).to.eql(["start b n2"]);
  });

  it("is waited for by a stop there, and by the start of what it has not reported", () => {
    const world = new World(`primitive a ${DUMMY} meta target-role=Stopped; primitives b`).run("a", "n1");
    world.forget("b", "n1").mark("n1", { state: "pending" });
    expect(world.actions()).to.have.members(["stop a n1", "start b n2"]);
    expect(world.runnable()).to.eql([]);
    expect(world.reason("b")).to.equal("n1 is pending");
  });
});

describe("a lost node", () => {
  it("is fenced before its resources move or their dependents stop, and delays nothing that requires less", () => {
    const world = new World(`primitives a b; primitive c ${DUMMY} meta requires=quorum; order o a b`);
    world.run("a", "n1").run("b", "n2");
    world.mark("n1", { state: "lost", fenceable: false });
    expect(world.plan().actions[0]).to.eql({ id: 1, action: "fence", node: "n1", cause: "lost", after: [] });
    expect(world.runnable()).to.have.members(["fence n1", "start c n2"]);
    expect(world.actions()).to.have.members(["fence n1", "stop b n2", "start a n2", "start b n2", "start c n2"]);
    expect(world.reason("a")).to.equal("n1 is lost and not fenced");
  });

  for (const record of [PROBING, { pending: ["start"] } as const, { role: "Started" } as const]) {
    it(`holds back a start while its record says ${JSON.stringify(record)}`, () => {
      const world = new World("primitives a").set("a", "n1", record).mark("n1", { state: "lost" });
      expect(world.before("start a n2")).to.eql(["fence n1"]);
    });
  }

  it("holds back the stop of what its resources need", () => {
    const world = new World("property stop-all-resources=true; primitives a b; order o a b");
    expect(world.run("a", "n2").run("b", "n1").mark("n1", { state: "lost" }).before("stop a n2")).to.eql(["fence n1"]);
  });
});
