import { expect } from "chai";
import { isSameStatus } from "../../src/cib/same-status.ts";
import { explain } from "../../src/scheduler/explain.ts";
import { bars, primitive, scored } from "./placed.ts";
import { claim, Depot, pod, volume } from "./volumes/depot.ts";
import { World } from "./world.ts";

function database(meta: string, ...scores: number[]): World {
  const world = new World(`primitives db; clone c db meta promotable=true ${meta}`, scores.length);
  return scored(world, "db", ...scores);
}

describe("a cordoned node", () => {
  it("keeps what runs there, and takes nothing new, not even a fence device", () => {
    const text = `node n1 attributes cordoned=on; primitives a b; primitive f stonith:fence_local
      location la a 5: n1; location lb b inf: n1; location lf f inf: n1`;
    expect(new World(text).run("a", "n1").actions()).to.have.members(["start b n2", "start f n2"]);
  });

  it("is named as the reason, with the remedy", () => {
    const world = new World("primitives a").cordon("n1").cordon("n2");
    expect(world.reason("a")).to.equal("cannot run anywhere: n1 and n2 are cordoned");
    expect(explain(world.plan(), "a")!.remedies).to.eql(["systole node uncordon n1", "systole node uncordon n2"]);
  });

  it("restarts a group or a replica in place", () => {
    const group = new World("primitives a b; group g a b", 1).run("a b", "n1").cordon("n1").fail("a", "n1", "monitor");
    expect(group.settle()).to.eql(["stop b n1", "stop a n1", "start a n1", "start b n1"]);
    const clone = new World("primitives a; clone c a").run("a", "n1").run("a", "n2").cordon("n2");
    expect(clone.fail("a", "n2", "monitor").settle()).to.eql(["stop a n2", "start a n2"]);
  });

  it("does not take back what has left it", () => {
    const world = new World("primitives a").run("a", "n1").evict("a", "n1");
    world.previous = world.plan();
    world.mark("n1", { eviction: undefined }).set("a", "n1", { role: "Stopped" }).failed("a", "n2", "start");
    expect(world.actions()).to.eql([]);
  });

  it("lets a member join its group, but loses nothing to a dependent that may not come", () => {
    const joining = new World("primitives a b; group g a b").run("a", "n1").cordon("n1");
    expect(joining.actions()).to.eql(["start b n1"]);
    const tied = (score: string) => new World(`primitives a b; colocation c ${score}: b a`).run("a", "n1").cordon("n1");
    expect(tied("500").actions()).to.eql(["start b n2"]);
    expect(tied("inf").actions()).to.eql([]);
    expect(tied("inf").reason("b")).to.include("n1 is cordoned");
  });

  it("lets a migration that has begun arrive", () => {
    const world = new World(`${primitive("a", "meta allow-migrate=true")}; location l a 5: n2`).run("a", "n1");
    world.order(world.plan().actions[0]!);
    expect(world.cordon("n2").actions()).to.eql(["migrate_from a n2", "stop a n1"]);
  });

  it("gets back what shutdown-lock has kept for it", () => {
    const world = new World("property shutdown-lock=true; primitives a").cordon("n2");
    expect(world.mark("n2", { locks: [{ resource: "a", since: 0 }] }).actions()).to.eql(["start a n2"]);
  });

  it("has no replica promoted that was not", () => {
    const world = database("", 10, 5).run("db", "n1").run("db", "n2").cordon("n1");
    expect(bars(world, "c")).to.eql({ n1: "cordoned" });
    expect(world.promote("db", "n1").actions()).to.eql([]);
    world.fail("db", "n1", "monitor");
    expect(world.settle()).to.eql(["demote db n1", "stop db n1", "start db n1", "promote db n1"]);
  });
});

describe("an eviction", () => {
  it("moves only what it names, with what must follow, and migrates what can", () => {
    const text = `rsc_defaults resource-stickiness=inf; primitives a b c; colocation with inf: b a
      ${primitive("vm", "meta allow-migrate=true")}`;
    const world = new World(text).run("a b c vm", "n1");
    expect(world.evict("b", "n1").settle()).to.have.members(["stop a n1", "stop b n1", "start a n2", "start b n2"]);
    expect(world.evict("vm", "n1").settle()).to.eql(["migrate_to vm n1", "migrate_from vm n2", "stop vm n1"]);
  });

  it("is named as the reason, with the remedy", () => {
    const world = new World("primitives a", 1).run("a", "n1").evict("a", "n1");
    expect(world.reason("a")).to.equal("cannot run anywhere: n1 is being drained");
    expect(explain(world.plan(), "a")!.remedies).to.eql(["systole node drain n1 --cancel"]);
  });

  it("keeps its node cordoned without the attribute, and calls for a new plan", () => {
    const world = new World("primitives a");
    const before = world.status();
    const during = world.mark("n1", { eviction: { resources: [] } }).status();
    expect(world.actions()).to.eql(["start a n2"]);
    expect(isSameStatus(before, during)).to.equal(false);
    expect(isSameStatus(during, world.mark("n1", { eviction: { resources: [] } }).status())).to.equal(true);
    expect(isSameStatus(during, world.mark("n1", { eviction: { resources: ["a"] } }).status())).to.equal(false);
  });

  it("hands the promoted role to a replica that runs, before the stop and the replacement", () => {
    const world = database("clone-max=2", 10, 5, 5).promote("db", "n1").run("db", "n2").evict("db", "n1");
    expect(world.settle()).to.eql(["demote db n1", "promote db n2", "stop db n1", "start db n3"]);
  });

  it("prefers a healthy heir to one with a better score that has failed", () => {
    const world = database("", 10, 5, 8).promote("db", "n1").run("db", "n2").fail("db", "n3", "monitor");
    expect(world.evict("db", "n1").actions()).to.include("promote db n2");
  });

  it("takes a pod's lock and seat along, and leaves another pod's", () => {
    const [volumes, claims] = [["v", "w"].map((name) => volume(name, 1)), ["c", "d"].map((name) => claim(name, 1))];
    const depot = new Depot({ volumes, claims, pods: [pod("p", "c"), pod("q", "d")] }, "", 2);
    depot.mark("n2", { attributes: { standby: "on" } }).rest();
    expect(depot.mark("n2", { attributes: {} }).cordon("n1").rest()).to.eql([]);
    const moved = depot.evict("p", "n1").rest();
    expect(moved).to.eql(["stop p n1", "stop volume_v.lock n1", "start volume_v.lock n2", "start p n2"]);
    expect(depot.inventory.pods.map(({ node }) => node)).to.eql(["n2", "n1"]);
  });
});

describe("a volume that is to be made", () => {
  it("is made on a cordoned node only if no other can", () => {
    const ordered = (nodes: string) => volume("v", 1, nodes, { provisioned: "ordered" });
    const actions = (nodes: string) => new Depot({ volumes: [ordered(nodes)] }, "", 2).cordon("n1").actions();
    expect(actions("n1 n2")).to.eql(["start volume_v.create n2"]);
    expect(actions("n1")).to.eql(["start volume_v.create n1"]);
  });
});
