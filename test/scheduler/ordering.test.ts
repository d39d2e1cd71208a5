import { expect } from "chai";
import { primitive, scored } from "./placed.ts";
import { World } from "./world.ts";

const STICKY = "rsc_defaults resource-stickiness=1";
const STOPPED = "meta target-role=Stopped";
const PROMOTABLE = "primitives db; clone dbs db meta promotable=true";

/** `db` is promoted on n1 and runs on n2, with these scores. */
function replicated(text: string, ...scores: number[]): World {
  return scored(new World(text), "db", ...scores)
    .promote("db", "n1")
    .run("db", "n2");
}

describe("roles", () => {
  it("change hands with the dependents stopped, the demotion first", () => {
    const text = `${PROMOTABLE}; primitives ip; order o dbs:promote ip:start; colocation c inf: ip dbs:Promoted`;
    const world = replicated(text, 5, 1000).run("ip", "n1");
    expect(world.settle()).to.eql(["stop ip n1", "demote db n1", "promote db n2", "start ip n2"]);
  });

  it("go through demote, stop, start and promote after a failure", () => {
    const world = replicated(PROMOTABLE, 10, 5).fail("db", "n1", "monitor");
    expect(world.settle()).to.eql(["demote db n1", "stop db n1", "start db n1", "promote db n1"]);
  });

  it("are recovered without a stop under on-fail=demote", () => {
    const db = primitive("db", "op monitor interval=10s role=Promoted on-fail=demote");
    const world = replicated(`${db}; clone dbs db meta promotable=true`, 10, 5).fail("db", "n1", "monitor");
    expect(world.settle()).to.eql(["demote db n1", "promote db n1"]);
  });

  it("do not try a failed demotion again, and wait for the stop instead", () => {
    const world = replicated(PROMOTABLE, 5, 10).fail("db", "n1", "demote");
    expect(world.actions()).not.to.include("demote db n1");
    expect(world.before("promote db n2")).to.include("stop db n1");
  });

  for (const [record, awaited] of [
    [{ role: "Promoted", pending: ["demote"] }, "demote db n1"],
    [{ role: "Started", pending: ["promote"] }, "demote db n1"],
    [{ role: "Unknown", pending: ["probe"] }, "probe db n1"],
  ] as const) {
    it(`are not given while another node says ${JSON.stringify(record)}`, () => {
      expect(replicated(PROMOTABLE, 5, 1000).set("db", "n1", record).before("promote db n2")).to.include(awaited);
    });
  }

  it("are not given until the lost node that had one is fenced", () => {
    const world = replicated(`property stonith-enabled=false; ${PROMOTABLE}`, 10, 5).mark("n1", { state: "lost" });
    expect(world.before("promote db n2")).to.eql(["fence n1"]);
  });

  it("stay where a dependent cannot stop", () => {
    const text = `${PROMOTABLE}; ${primitive("fs", "op stop interval=0 on-fail=block")}; order o dbs:promote fs:start`;
    expect(replicated(text, 5, 1000).fail("fs", "n1", "stop").actions()).to.eql([]);
  });

  it("are not given while what the promotion needs cannot start", () => {
    const world = new World(`${PROMOTABLE}; ${primitive("ip", STOPPED)}; order o ip:start dbs:promote`);
    expect(scored(world, "db", 10, 5).actions()).to.have.members(["start db n1", "start db n2"]);
  });

  it("are given back after a restart for the sake of another", () => {
    const world = replicated(`${STICKY}; ${PROMOTABLE}; primitives a; order o a dbs`, 10, 5);
    const done = world.run("a", "n1").fail("a", "n1", "monitor").settle();
    expect([done[0], done.at(-1)]).to.eql(["demote db n1", "promote db n1"]);
  });
});

describe("the order of clones", () => {
  const pair = (meta: string, first = "") =>
    `primitives a b; clone as a ${first}; clone bs b meta ${meta}; order o as bs`;

  it("restarts only the peer of an interleaved replica, and else all", () => {
    const stopsOf = (interleave: boolean) => {
      const world = new World(pair(`interleave=${interleave}`)).run("a b", "n1").run("a b", "n2");
      return world
        .fail("a", "n1", "monitor")
        .settle()
        .filter((name) => name.startsWith("stop b"));
    };
    expect(stopsOf(true)).to.eql(["stop b n1"]);
    expect(stopsOf(false)).to.have.members(["stop b n1", "stop b n2"]);
  });

  it("runs no interleaved replica without its peer", () => {
    const world = new World(`${pair("interleave=true")}; location l as -inf: n2`);
    expect(world.actions()).to.eql(["start a n1", "start b n1"]);
  });

  it("leaves a dependent alone when a replica starts on another node", () => {
    const world = new World(`${STICKY}; primitives a b; clone as a; order o as b`).run("a b", "n1");
    expect(world.actions()).to.eql(["start a n2"]);
  });

  it("runs a dependent only while clone-min replicas do", () => {
    const text = `${STICKY}; primitives a b; clone as a meta clone-min=2; order o as b; location l as -inf: n2`;
    expect(new World(text).run("a b", "n1").run("a", "n2").settle()).to.eql(["stop b n1", "stop a n2"]);
    expect(new World(text, 3).run("a b", "n1").run("a", "n2").run("a", "n3").actions()).to.eql(["stop a n2"]);
  });

  it("takes one replica at a time if it is ordered, even behind one that is in flight", () => {
    const world = new World("primitives a; clone as a meta ordered=true", 3);
    expect(world.runnable()).to.eql(["start a n1"]);
    expect(world.set("a", "n3", { pending: ["start"] }).runnable()).to.eql([]);
  });

  it("stops all replicas before it starts any", () => {
    const world = new World("primitives a; clone as a; location l as -inf: n1").run("a", "n1");
    expect(world.before("start a n2")).to.eql(["stop a n1"]);
  });

  it("probes an anonymous clone once on each node, and not where discovery is off", () => {
    const world = new World("primitives a; clone as a; location l as resource-discovery=never -inf: n3", 3);
    for (const node of world.nodes.keys()) world.forget("a", node);
    expect(world.runnable()).to.have.members(["probe a n1", "probe a n2"]);
  });
});

describe("sets and kinds of order", () => {
  it("start an unordered set, or group, all at once", () => {
    expect(new World("primitives a b c; order o ( a b ) c", 1).runnable()).to.eql(["start a n1", "start b n1"]);
    expect(new World("primitives a b; group g a b meta ordered=false", 1).runnable()).to.have.length(2);
  });

  it("need all of a set, unless require-all is false", () => {
    const world = (set: string) => new World(`${primitive("a", STOPPED)}; primitives b c; order o ${set} c`, 1);
    expect(world("( a b )").settle()).to.eql(["start b n1"]);
    expect(world("[ a b ]").settle()).to.eql(["start b n1", "start c n1"]);
  });

  it("never overlap serialized actions, whichever began first", () => {
    const world = new World("primitives a b; order o Serialize: a b", 1);
    expect(world.runnable()).to.eql(["start a n1"]);
    expect(world.set("b", "n1", { pending: ["start"] }).runnable()).to.eql([]);
  });

  it("stop what needs a blocked resource", () => {
    const text = `${primitive("a", "op monitor interval=10s on-fail=block")}; primitives b; order o a b`;
    expect(new World(text, 1).run("a b", "n1").fail("a", "n1", "monitor").actions()).to.eql(["stop b n1"]);
  });

  it("start no member of a group in front of one that cannot stop", () => {
    const text = `primitives a; ${primitive("b", "op stop interval=0 on-fail=block")}; group g a b`;
    expect(new World(text, 1).fail("b", "n1", "stop").actions()).to.eql([]);
  });
});

describe("room on a node", () => {
  it("is made before what needs it starts", () => {
    const world = new World(
      `property placement-strategy=utilization; node n1 utilization cpu=1; ${primitive("a", "utilization cpu=1")};
       ${primitive("b", "meta priority=1 utilization cpu=1")}`,
      1,
    );
    expect(world.run("a", "n1").before("start b n1")).to.eql(["stop a n1"]);
  });

  it("is left by a promoted replica before its rival starts", () => {
    const text = `${PROMOTABLE}; primitives x; colocation c -inf: x dbs:Promoted`;
    expect(replicated(text, 5, 1000).before("start x n1")).to.eql(["demote db n1"]);
  });
});

describe("a reload", () => {
  it("takes the place of a restart, and disturbs no dependent", () => {
    const world = new World(`${primitive("a", "params x=2")}; primitives b; group g a b`, 1).run("a b", "n1");
    expect(world.set("a", "n1", { parameters: { x: "1" }, reloadable: ["x"] }).settle()).to.eql(["reload a n1"]);
  });
});

describe("what is done to nodes", () => {
  const twoLost = (text: string) => new World(text, 3).mark("n1", { state: "lost" }).mark("n2", { state: "lost" });

  it("holds back every start that requires fencing", () => {
    expect(twoLost("primitives a").before("start a n3")).to.have.members(["fence n1", "fence n2"]);
  });

  it("does not wait to replace what requires only quorum", () => {
    expect(twoLost(primitive("a", "meta requires=quorum")).run("a", "n1").before("start a n3")).to.eql([]);
  });

  it("fences the leader last, and one at a time without concurrent-fencing", () => {
    expect(twoLost("primitives a").mark("n1", { leads: true }).runnable()).to.eql(["fence n2"]);
    expect(twoLost("property concurrent-fencing=false").runnable()).to.eql(["fence n1"]);
  });

  it("fences no lost node without quorum", () => {
    expect(Object.assign(twoLost("primitives a"), { quorum: false }).actions()).to.eql([]);
  });

  it("unfences a node before anything is probed or started there", () => {
    const world = new World(primitive("a", "meta requires=unfencing"), 1).forget("a", "n1");
    expect(world.settle()).to.eql(["unfence n1", "probe a n1", "start a n1"]);
  });

  it("shuts a node down after its stops", () => {
    const world = new World("primitives a").run("a", "n1").mark("n1", { leaving: true });
    expect(world.before("shutdown n1")).to.eql(["stop a n1"]);
  });
});
