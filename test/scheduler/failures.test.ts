import { expect } from "chai";
import { DUMMY, World } from "./world.ts";

const STICKY = "rsc_defaults resource-stickiness=1";

function failing(onFail: string, meta = "priority=0"): World {
  const text = `${STICKY}; primitive a ${DUMMY} meta ${meta} op monitor interval=10s on-fail=${onFail}; primitives other`;
  return new World(text).run("a other", "n2").fail("a", "n2", "monitor");
}

describe("a failure", () => {
  it("is recovered from in place, until migration-threshold", () => {
    expect(failing("restart", "migration-threshold=2").settle()).to.eql(["stop a n2", "start a n2"]);
    expect(failing("restart", "migration-threshold=1").settle()).to.eql(["stop a n2", "start a n1"]);
  });

  it("does nothing under on-fail=ignore or block", () => {
    expect(failing("ignore", "migration-threshold=1").actions()).to.eql([]);
    expect(failing("ignore").reason("a")).to.equal(undefined);
    expect(failing("block").actions()).to.eql([]);
    expect(failing("block").reason("a")).to.equal("blocked: monitor failed on n2 (error), and on-fail is block");
  });

  it("keeps the resource stopped under on-fail=stop, until a cleanup", () => {
    const world = failing("stop");
    expect(world.settle()).to.eql(["stop a n2"]);
    expect(world.set("a", "n2", { pending: ["cleanup"] }).settle()).to.eql(["cleanup a n2", "start a n1"]);
  });

  it("empties the node under on-fail=standby", () => {
    expect(failing("standby").settle()).to.have.members(["stop a n2", "stop other n2", "start a n1", "start other n1"]);
  });

  it("fences the node under on-fail=fence, and for a failed stop", () => {
    for (const world of [failing("fence"), failing("restart").fail("a", "n2", "stop")]) {
      expect(world.plan().actions[0]).to.include({ action: "fence", node: "n2", cause: "failure", causedBy: "a" });
      expect(world.runnable()).to.eql(["fence n2"]);
      expect(world.settle()).to.have.members(["fence n2", "start a n1", "start other n1"]);
    }
  });

  it("of a stop blocks the resource, and what stops after it, if nothing can be fenced", () => {
    const text = "primitives vol db web; group g vol db web; location l g -inf: n1";
    const worlds = [
      new World(`${text}; property stonith-enabled=false`).fail("db", "n1", "stop"),
      new World(text).mark("n1", { fenceable: false }).fail("db", "n1", "stop"),
      new World(text).fail("db", "n1", "stop", { ending: "missing", rc: 5 }),
    ];
    for (const world of worlds) {
      expect(world.run("vol", "n1").actions()).to.eql([]);
      expect(world.reason("db")).to.match(/^blocked: stop failed on n1/);
      expect(world.reason("vol")).to.equal("cannot stop before db, which is blocked");
      expect(world.reason("web")).to.equal("must run with db, which is blocked");
    }
  });

  it("bans the node for a hard error, and every node for a misconfiguration", () => {
    expect(new World("primitives a").failed("a", "n1", "probe", { rc: 5 }).actions()).to.eql(["start a n2"]);
    expect(new World("primitives a").failed("a", "n1", "probe", { rc: 6 }).actions()).to.eql([]);
  });

  it("of a probe is stopped, and disturbs neither a healthy copy nor its dependents", () => {
    const world = new World("primitives a b; group g a b").run("a b", "n1").fail("a", "n2", "probe");
    expect(world.settle()).to.eql(["stop a n2"]);
  });

  it("expires at failure-timeout, but not before it is recovered from", () => {
    const world = new World(`primitive a ${DUMMY} meta failure-timeout=1m`, 1).fail("a", "n1", "start");
    expect(world.plan().recheckAt).to.equal(undefined);
    expect(world.settle()).to.eql(["stop a n1"]);
    expect(world.plan().recheckAt).to.equal(world.now + 60_000);
    world.now += 60_000;
    expect(world.settle()).to.eql(["cleanup a n1", "start a n1"]);
  });

  it("is forgotten once the parameters change, but only after the stop", () => {
    const world = new World(`primitive a ${DUMMY} params x=1`, 1).fail("a", "n1", "start");
    world.configure(`primitive a ${DUMMY} params x=2`);
    expect(world.runnable()).to.eql(["stop a n1"]);
    expect(world.settle()).to.eql(["stop a n1", "cleanup a n1", "start a n1"]);
  });
});

describe("a resource that runs twice", () => {
  const twice = (policy: string) =>
    new World(`primitive a ${DUMMY} meta multiple-active=${policy}`).run("a", "n1").run("a", "n2");

  it("is stopped everywhere before it starts once", () => {
    expect(twice("stop_start").before("start a n1")).to.have.members(["stop a n1", "stop a n2"]);
  });

  it("is only stopped, or left alone, as multiple-active says", () => {
    expect(twice("stop_only").actions()).to.eql(["stop a n1", "stop a n2"]);
    expect(twice("block").actions()).to.eql([]);
  });

  it("keeps the copy that its dependents run beside under stop_unexpected", () => {
    const text = `primitive a ${DUMMY} meta multiple-active=stop_unexpected; primitives b; group g a b`;
    expect(new World(text).run("a", "n1").run("a b", "n2").settle()).to.eql(["stop a n1"]);
  });

  it("stops its unexpected copies in order", () => {
    const world = new World("rsc_defaults multiple-active=stop_unexpected; primitives a b; group g a b");
    expect(world.run("a b", "n1").run("a b", "n2").before("stop a n2")).to.eql(["stop b n2"]);
  });
});
