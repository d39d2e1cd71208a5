import { expect } from "chai";
import type { TicketState } from "../../src/cib/status.ts";
import { schedule } from "../../src/scheduler/schedule.ts";
import { objections, placed, primitive, scored } from "./placed.ts";
import { World, nameOf } from "./world.ts";

describe("colocation", () => {
  it("chains a set, and keeps all of a negative one apart", () => {
    const together = new World("primitives a b c; colocation x inf: a b c; location l c 1: n2", 3);
    expect(["a", "b", "c"].flatMap((id) => placed(together, id))).to.eql(["n2", "n2", "n2"]);
    const apart = new World("primitives a b c; colocation x -inf: a b c");
    expect(["a", "b", "c"].map((id) => placed(apart, id))).to.eql([["n1"], ["n2"], []]);
  });

  it("ties each of an unordered set to the next set, and not to each other", () => {
    const world = new World(
      `${primitive("a", "meta target-role=Stopped")}; primitives b c; colocation x inf: ( a b ) c`,
    );
    expect(placed(world, "b")).to.eql(placed(world, "c")).and.have.length(1);
  });

  it("takes nodes that agree in node-attribute for one", () => {
    const world = new World(
      `node n1 attributes rack=1; node n2 attributes rack=2; node n3 attributes rack=2; primitives a b
       colocation x inf: b a node-attribute=rack; location la a -inf: n3; location lb b 5: n3`,
      3,
    );
    expect([placed(world, "a"), placed(world, "b")]).to.eql([["n2"], ["n3"]]);
  });

  it("lets a dependent that is not critical choose where its primary starts, but not move it", () => {
    const world = new World(
      `primitives a; ${primitive("b", "meta critical=false")}; group g a b; location l b -inf: n1`,
    );
    expect(placed(world, "g")).to.eql(["n2", "n2"]);
    expect(placed(world.run("a", "n1"), "g")).to.eql(["n1"]);
  });

  it("moves a primary for a rival that has one node left, unless the primary is stickier", () => {
    const text = "primitives a b; colocation x -100: b a; location l b -inf: n2; rsc_defaults resource-stickiness=";
    expect([99, 100].map((stickiness) => placed(new World(`${text}${stickiness}`).run("a", "n1"), "a"))).to.eql([
      ["n2"],
      ["n1"],
    ]);
  });

  it("brings a group to the primary of a later member", () => {
    expect(placed(new World("primitives x a b; group g a b; colocation c inf: b x"), "g")).to.eql(["n1", "n1"]);
  });

  it("spreads a group that is not collocated", () => {
    expect(placed(new World("primitives a b; group g a b meta collocated=false"), "g")).to.eql(["n1", "n2"]);
  });
});

describe("locations", () => {
  it("apply to what a pattern matches, or does not", () => {
    const text = "primitives web1 db; location l";
    expect(placed(new World(`${text} /^web/ -inf: n1`, 1), "web1")).to.eql([]);
    expect(placed(new World(`${text} /^web/ -inf: n1`, 1), "db")).to.eql(["n1"]);
    expect(placed(new World(`${text} /!^web/ -inf: n1`, 1), "db")).to.eql([]);
  });

  it("apply to each resource of a set or a tag", () => {
    expect(new World("primitives a b; location l { a b } 1: n2").actions()).to.have.members([
      "start a n2",
      "start b n2",
    ]);
    expect(placed(new World("primitives a b; tag t a b; location l t 1: n2"), "a")).to.eql(["n2"]);
  });

  it("read the built-in attributes", () => {
    const under = (test: string) => {
      const text = `property cluster-name=main; node 7: n2 attributes site-name=west; primitives a; location l a rule 1: ${test}`;
      return placed(new World(text, 3), "a");
    };
    expect(["#id eq 7", "#site-name eq west"].flatMap(under)).to.eql(["n2", "n2"]);
    expect(under("#site-name eq main and #cluster-name eq main and #kind eq cluster and #uname ne n1")).to.eql(["n3"]);
    expect(under("#is_dc eq false and #uname eq n2")).to.eql(["n2"]);
  });

  it("limit probes by resource-discovery, and under exclusive placement too", () => {
    const unprobed = (rest: string) =>
      new World(`primitives a; location l a ${rest}`).forget("a", "n1").forget("a", "n2");
    expect(unprobed("resource-discovery=never -inf: n1").actions()).to.eql(["probe a n2", "start a n2"]);
    expect(unprobed("resource-discovery=exclusive 0: n2").actions()).to.eql(["probe a n2", "start a n2"]);
  });
});

describe("utilization", () => {
  const cluster = (strategy: string, rest: string) =>
    new World(`property placement-strategy=${strategy}; node n1 utilization cpu=4; node n2 utilization cpu=8; ${rest}`);
  const needing = (cpu: number, ...ids: string[]) => ids.map((id) => primitive(id, `utilization cpu=${cpu}`)).join(";");

  it("breaks ties as the strategy says", () => {
    const under = (strategy: string) => ["a", "b"].flatMap((id) => placed(cluster(strategy, needing(1, "a", "b")), id));
    expect(["utilization", "minimal", "balanced"].map(under)).to.eql([
      ["n1", "n2"],
      ["n1", "n1"],
      ["n2", "n2"],
    ]);
  });

  it("leaves out the lowest priority, and says what is missing", () => {
    const world = cluster("utilization", `${needing(5, "a")}; ${primitive("b", "meta priority=1 utilization cpu=6")}`);
    expect(placed(world, "b")).to.eql(["n2"]);
    const lacks = world
      .plan()
      .instances.get("a")!
      .scores.contributions.map(({ source }) => source);
    expect(lacks).to.eql([4, 2].map((free) => ({ kind: "no-capacity", attribute: "cpu", needed: 5, free })));
    expect(placed(cluster("default", needing(9, "a")), "a")).to.eql(["n1"]);
  });

  it("finds room for all that must run together, or else for as much as it can", () => {
    expect(placed(cluster("minimal", `${needing(3, "a", "b")}; group g a b`), "g")).to.eql(["n2", "n2"]);
    expect(placed(cluster("minimal", `${needing(3, "a", "b", "c")}; group g a b c`), "g")).to.eql(["n2", "n2"]);
  });

  it("serves what runs before what does not", () => {
    expect(
      cluster("utilization", needing(5, "a", "b"))
        .run("b", "n2")
        .actions(),
    ).to.eql([]);
  });

  it("keeps the capacity of an unmanaged resource from one of a higher priority", () => {
    const text = `${primitive("a", "meta priority=1 utilization cpu=5")}; ${primitive("b", "meta is-managed=false utilization cpu=5")}`;
    expect(placed(cluster("utilization", text).run("b", "n2"), "a")).to.eql([]);
  });
});

describe("node health", () => {
  const under = (properties: string, colour: string, meta = "") =>
    new World(`property node-health-strategy=${properties}; ${primitive("a", meta)}`, 1).mark("n1", {
      attributes: { "#health-disk": colour },
    });

  it("bans a node as the strategy says", () => {
    const runs = (colour: string) =>
      ["none", "migrate-on-red", "only-green"].map((strategy) => placed(under(strategy, colour), "a").length);
    expect(["green", "yellow", "red"].map(runs)).to.eql([
      [1, 1, 1],
      [1, 1, 0],
      [1, 0, 0],
    ]);
    expect(objections(under("only-green", "red"), "a", "n1")).to.eql(["health"]);
  });

  it("sums the base and the colours under progressive", () => {
    const withBase = (base: number) => under(`progressive node-health-yellow=-10 node-health-base=${base}`, "yellow");
    expect([9, 10].map((base) => placed(withBase(base), "a"))).to.eql([[], ["n1"]]);
  });

  it("spares a resource with allow-unhealthy-nodes", () => {
    expect(placed(under("only-green", "red", "meta allow-unhealthy-nodes=true"), "a")).to.eql(["n1"]);
  });
});

describe("a ticket", () => {
  const actions = (world: World, state: Partial<TicketState>) => {
    const tickets = [{ name: "t", granted: false, standby: false, wasGranted: true, ...state }];
    const plan = schedule(world.configuration, { ...world.status(), tickets }, world.now);
    return plan.actions.filter(({ action }) => action !== "point").map(nameOf);
  };
  const running = (policy: string) => new World(`primitives a; rsc_ticket x t: a loss-policy=${policy}`).run("a", "n1");

  it("is needed to start", () => {
    const world = new World("primitives a; rsc_ticket x t: a loss-policy=freeze");
    expect([{}, { granted: true }].map((state) => actions(world, state))).to.eql([[], ["start a n1"]]);
  });

  it("is answered by its loss-policy when it is revoked", () => {
    const outcomes = ["stop", "demote", "freeze", "fence"].map((policy) => actions(running(policy), {}));
    expect(outcomes).to.eql([["stop a n1"], ["stop a n1"], [], ["fence n1"]]);
  });

  it("gives way cleanly in standby, whatever the policy", () => {
    expect(actions(running("fence"), { granted: true, standby: true })).to.eql(["stop a n1"]);
  });

  it("freezes only what runs in the role that needs it", () => {
    const text = "primitives a; clone c a meta promotable=true; rsc_ticket x t: c:Promoted loss-policy=freeze";
    expect(actions(scored(new World(text, 1), "a", 5), {})).to.eql(["start a n1"]);
  });

  it("costs only the promoted role, if that is what needs it", () => {
    const world = new World(
      "primitives a; clone c a meta promotable=true; rsc_ticket x t: c:Promoted loss-policy=demote",
      1,
    );
    expect(actions(scored(world, "a", 5).run("a", "n1").set("a", "n1", { role: "Promoted" }), {})).to.eql([
      "demote a n1",
    ]);
  });
});

describe("shutdown-lock", () => {
  const world = () => new World("property shutdown-lock=true shutdown-lock-limit=60s; primitives a");

  it("stops a resource with its node, and starts it nowhere else", () => {
    expect(placed(world().run("a", "n1").mark("n1", { leaving: true }), "a")).to.eql([]);
  });

  it("lasts until its limit", () => {
    const { configuration, now } = world();
    const status = world().mark("n1", { state: "offline" }).status();
    const nodes = status.nodes.map((node) =>
      node.name === "n1" ? { ...node, locks: [{ resource: "a", since: now }] } : node,
    );
    const at = (time: number) => schedule(configuration, { ...status, nodes }, time);
    expect([at(now).actions, at(now).recheckAt]).to.eql([[], now + 60_000]);
    expect(at(now + 60_000).actions.map(nameOf)).to.eql(["start a n2"]);
  });
});

describe("what may run", () => {
  it("includes what requires nothing, when there is no quorum", () => {
    const world = new World(`primitives a; ${primitive("b", "meta requires=nothing")}`);
    world.quorum = false;
    expect(world.actions()).to.eql(["start b n1"]);
  });

  it("excludes a node in standby until it reboots, and one that is to be terminated", () => {
    const world = new World("primitives a");
    expect(world.mark("n1", { attributes: { standby: "on" } }).actions()).to.eql(["start a n2"]);
    expect(world.mark("n1", { attributes: { terminate: "true" } }).actions()).to.have.members([
      "fence n1",
      "start a n2",
    ]);
  });

  it("excludes every node under no-quorum-policy=fence, but only once quorum has been lost", () => {
    const world = new World("property no-quorum-policy=fence");
    const actions = (hadQuorum?: true) =>
      schedule(world.configuration, { ...world.status(), quorum: false, hadQuorum }, 0).actions.map(nameOf);
    expect([actions(), actions(true)]).to.eql([[], ["fence n1", "fence n2"]]);
  });

  it("excludes all of a group that is blocked because a member runs twice", () => {
    const world = new World("primitives a b; group g a b meta multiple-active=block").run("b", "n1").run("b", "n2");
    expect(world.actions()).to.eql([]);
  });
});
