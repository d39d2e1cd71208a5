import { expect } from "chai";
import { objections, placed, primitive } from "./placed.ts";
import { World } from "./world.ts";

describe("the placement of a clone", () => {
  it("puts one replica on each node that may have it", () => {
    const world = new World("primitives a; clone c a; location l c -1: n2", 3);
    expect(placed(world, "c")).to.eql(["n1", "n3"]);
    expect(objections(world, "c", "n1")).to.eql(["clone-node-max"]);
  });

  it("gives the best nodes to a limited number of replicas", () => {
    const world = new World("primitives a; clone c a meta clone-max=2; location l c 5: n3", 3);
    expect(placed(world, "c")).to.eql(["n1", "n3"]);
  });

  it("keeps a replica where it is when a better node gets a new one", () => {
    const world = new World("primitives a; clone c a meta clone-max=2; location l c 50: n1", 3).run("a", "n3");
    expect(world.actions()).to.eql(["start a n1"]);
  });

  it("moves the replica on the worst node when there is none to spare for a better one", () => {
    const text = "primitives a; clone c a meta clone-max=2; location l1 c 50: n1; location l3 c 10: n3";
    const world = new World(text, 3).run("a", "n2").run("a", "n3");
    expect(world.settle()).to.eql(["stop a n2", "start a n1"]);
  });

  it("stops copies past clone-max, and the same ones while their stop is under way", () => {
    const world = new World("primitives a; clone c a meta clone-max=1").run("a", "n1").run("a", "n2");
    expect(world.plan().instances.get("a:1")!.veto).to.eql({ kind: "clone-max", clone: "c", limit: 1 });
    expect(world.actions()).to.eql(["stop a n2"]);
    expect(world.set("a", "n1", { pending: ["stop"] }).actions()).to.eql([]);
  });

  it("starts no part of a replica elsewhere while another part of it cannot leave its node", () => {
    const text = "primitives a b; group g a b; clone c g meta clone-max=2; location l c -inf: n2";
    const stuck = (more: string) => new World(`${text}; ${more}`, 3).run("a b", "n1").run("b", "n2");
    const world = stuck("property stonith-enabled=false").fail("b", "n2", "stop");
    expect(world.settle()).to.eql([]);
    expect(world.set("b", "n2", { role: "Stopped", failed: undefined }).settle()).to.eql(["start a n3", "start b n3"]);
    expect(stuck("node n2 attributes maintenance=true").settle()).to.eql([]);
  });

  it("restarts a failed replica on its node, although the others are numbered afresh meanwhile", () => {
    const world = new World("primitives a; clone c a meta clone-max=2", 4).run("a", "n4").fail("a", "n3", "monitor");
    expect(world.settle()).to.eql(["stop a n3", "start a n3"]);
  });

  it("bans a node for all anonymous replicas once one member has failed there too often", () => {
    const world = new World("primitives a b; group g a b; clone c g meta migration-threshold=1");
    expect(placed(world.failed("b", "n1", "monitor"), "c")).to.eql(["n2", "n2"]);
  });

  it("leaves only that node empty under on-fail=stop", () => {
    const world = new World(`${primitive("a", "op monitor interval=10s on-fail=stop")}; clone c a`, 3);
    expect(placed(world.failed("a", "n1", "monitor"), "c")).to.eql(["n2", "n3"]);
  });

  it("spreads the replicas of a unique clone, up to clone-node-max", () => {
    const text = "primitives a; clone c a meta globally-unique=true clone-node-max=2 clone-max=";
    expect(placed(new World(`${text}5`), "c")).to.eql(["n1", "n1", "n2", "n2"]);
    const crowded = new World(`${text}2 resource-stickiness=0`).run("a:0 a:1", "n1");
    expect(placed(crowded, "c")).to.eql(["n1", "n2"]);
    expect(placed(crowded.configure(`${text}2`), "c")).to.eql(["n1", "n1"]);
  });

  it("takes a unique replica past clone-max for a removed resource", () => {
    const world = new World("primitives a; clone c a meta globally-unique=true clone-max=1").run("a:1", "n2");
    expect(world.plan().instances.get("a:1")!.veto).to.eql({ kind: "removed" });
  });

  it("lets a resource run wherever a replica does, or wherever none does", () => {
    const text = "primitives a b; clone c a meta clone-max=2; location l b 1: n2; colocation x";
    expect(placed(new World(`${text} inf: b c`, 3), "b")).to.eql(["n2"]);
    expect(placed(new World(`${text} -inf: b c`, 3).run("a", "n1").run("a", "n3"), "b")).to.eql(["n2"]);
  });

  it("runs an interleaved clone only beside the replicas of its primary", () => {
    const text = "primitives a b; clone c a; clone d b meta interleave=true; colocation x inf: d c";
    expect(placed(new World(`${text}; location l c -inf: n2`, 3), "d")).to.eql(["n1", "n3"]);
  });

  it("lets a dependent choose among nodes, but not take a replica away", () => {
    const text = "primitives a b; colocation x inf: b c; location l b -inf: n1; clone c a";
    expect(placed(new World(text), "c")).to.eql(["n1", "n2"]);
    expect(placed(new World(`${text} meta clone-max=1`), "c")).to.eql(["n2"]);
  });
});
