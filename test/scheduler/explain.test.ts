import { expect } from "chai";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { emptyConfiguration } from "../../src/cib/resources.ts";
import { planOf, sceneOf } from "../../src/client/simulation/scene.ts";
import { readSource } from "../../src/formats/read.ts";
import { schedule } from "../../src/scheduler/schedule.ts";
import { explain, explainAll, motive, shortReason } from "../../src/scheduler/explain.ts";
import { scored } from "./placed.ts";
import { DUMMY, nameOf, World } from "./world.ts";

const input = (name) => readFileSync(join(import.meta.dirname, "../inputs", name), "utf8");
const told = (world, id) => explain(world.plan(), id)!;

function motiveOf(world, name) {
  const plan = world.plan();
  return motive(
    plan,
    plan.actions.find((action) => nameOf(action) === name)!,
  );
}

/** A sample input on nodes that have these attributes. */
function planOfInput(name, attributes: Record<string, Record<string, string>>) {
  const { configuration } = readSource({ name, text: input(name) }).resolve(emptyConfiguration());
  const nodes = Object.entries(attributes).map(([name, attributes]) => ({
    name,
    attributes,
    state: "online" as const,
    leaving: false,
    fenceable: true,
    instances: [],
  }));
  return schedule(configuration, { quorum: true, nodes, formerDependencies: [] }, 0);
}

describe("explain", () => {
  it("gives the scores of a running resource with their sources", () => {
    const world = new World("rsc_defaults resource-stickiness=1; primitives db; location cli-prefer-db db inf: n2");
    expect(world.run("db", "n2").reason("db")).to.equal(undefined);
    expect(explain(world.plan(), "db")).to.eql({
      resource: "db",
      summary: "db runs on n2: that node has the best score, INFINITY, above all from location cli-prefer-db",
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
      remedies: ["systole node online n1", "systole resource cleanup ip", "systole configure delete not-n3"],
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
    const stopOf = (text) => motiveOf(new World(`primitives db; ${text}`).run("db", "n1"), "stop db n1");
    expect(stopOf("location away db -inf: n1")).to.equal("location away bans n1");
    expect(stopOf("location there db 5: n2")).to.equal(
      "it moves to n2, as that node has the best score, 5, from location there",
    );
    expect(stopOf("node n1 attributes standby=on")).to.equal("n1 is in standby");
  });

  it("explains a group by its first member in trouble", () => {
    const world = new World(`primitives a; primitive b ${DUMMY} meta target-role=Stopped; group g a b`).run("a", "n1");
    const { summary, details, remedies } = explain(world.plan(), "g")!;
    expect(summary).to.equal("g runs only in part: b: target-role is Stopped");
    expect(details).to.include.members(["a runs on n1", "b is not running: target-role is Stopped"]);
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

describe("explain, of clones and roles", () => {
  const PROMOTABLE = "primitives db; clone ms db meta promotable=true";
  const promotable = (text = "") =>
    new World(`${PROMOTABLE}; ${text}`)
      .run("db", "n1")
      .run("db", "n2")
      .mark("n1", { attributes: { "master-db": "5" } })
      .mark("n2", { attributes: { "master-db": "10" } });

  it("says why that instance is the promoted one, and why the other is not", () => {
    const world = promotable().set("db", "n2", { role: "Promoted" });
    const { summary, details } = told(world, "ms");
    expect(summary).to.equal(
      "ms runs on n1 and n2, promoted on n2. The instance on n2 is promoted: it has the best score for promotion, 10, from promotion score master-db",
    );
    expect(details).to.include("promotion of db on n1: score 5, promoted-max is 1, and n2 came first");
    expect(told(world, "db:0").summary).to.match(/^db:0 runs on n1: .*It is not promoted: promoted-max is 1/);
    expect(told(world, "db:0").remedies).to.eql(["systole resource move ms n1 --promoted"]);
    expect(world.reason("db")).to.equal(undefined);
  });

  it("gives the history the cause of a change of roles", () => {
    const world = promotable("location no ms role=Promoted -inf: n2").set("db", "n2", { role: "Promoted" });
    expect(motiveOf(world, "demote db n2")).to.equal("location no bans the promoted role on n2");
    expect(motiveOf(world, "promote db n1")).to.match(/^no other qualifies/);
  });

  it("follows a dependent of the promoted role to what bars promotion", () => {
    const world = promotable(
      "primitives ip; colocation c inf: ip ms:Promoted; rsc_ticket t site: ms:Promoted loss-policy=demote",
    );
    expect(world.reason("db")).to.equal("nothing is promoted: ticket site is not granted (constraint t)");
    expect(told(world, "ip").remedies).to.eql(["systole ticket grant site  # only if no other site holds it"]);
  });

  it("counts the instances that have no node, and names those nodes together", () => {
    const world = new World("primitives a; clone c a; node n2 attributes standby=on; node n3 attributes standby=on", 3);
    expect(world.run("a", "n1").reason("a")).to.equal("2 of 3 instances cannot run: n2 and n3 are in standby");
  });

  it("knows each instance of a unique clone, and each member of a tag", () => {
    const world = new World(
      "primitives ip x; clone c ip meta globally-unique=true clone-max=3 clone-node-max=1; tag t c x",
    );
    world.settle();
    expect(told(world, "ip:2").summary).to.match(/^ip:2 is not running: cannot run anywhere: clone-node-max is 1/);
    expect(explain(world.plan(), "ip:3")).to.equal(undefined);
    expect(explainAll(world.plan(), "t").map(({ resource }) => resource)).to.eql(["c", "x"]);
  });
});

describe("explain, down to the cause", () => {
  it("names the capacity that each node lacks", () => {
    const world = new World(`property placement-strategy=utilization; primitive db ${DUMMY} utilization memory=8
      node n1 utilization memory=4; node n2 utilization memory=6`);
    expect(world.reason("db")).to.include("it needs 8 of memory, and 4 is free on n1").and.include("6 is free on n2");
    expect(told(world, "db").remedies[0]).to.match(/^systole node utilization n1 set memory 8 /);
  });

  it("offers in one line all that rules out a node", () => {
    const world = new World("primitives db; node n1 attributes standby=on; location no db -inf: n1", 1);
    expect(told(world, "db").remedies).to.eql(["systole node online n1 && systole configure delete no"]);
  });

  it("tells what is behind the wish of a dependent", () => {
    const world = new World("primitives a b; group g a b; location there b 50: n2").run("a b", "n2");
    expect(told(world, "a").details).to.include("  +50 the wishes of b (group g): location there");
  });

  it("names a parameter that a rule reads, and does not show its value", () => {
    const world = new World(
      `primitive db ${DUMMY} params fake=hunter2; location l db rule -inf: key eq param{fake}`,
      1,
    );
    const { summary, details } = told(world.mark("n1", { attributes: { key: "hunter2" } }), "db");
    expect(summary).to.include("key is the same as its parameter fake");
    expect(summary + details.join()).not.to.include("hunter2");
  });

  it("tells a chain of 5,000 by its beginning and its end", () => {
    const ids = Array.from({ length: 5000 }, (_, index) => `r${index}`);
    const links = ids.slice(1).map((id, index) => `colocation c${index} inf: ${id} r${index}`);
    const plan = new World(`primitives ${ids.join(" ")}; ${links.join(";")}; location no r0 -inf: n1`, 1).plan();
    const all = explainAll(plan);
    expect(Math.max(...all.map(({ details }) => details.length))).to.be.below(20);
    expect(all.at(-1)!.details).to.include.members(["(and so on, through 4991 more)", "  -INFINITY location no"]);
    expect(all.at(-1)!.remedies).to.eql(["systole configure delete no"]);
  });

  it("lists only the first members of a long group", () => {
    const ids = Array.from({ length: 200 }, (_, index) => `r${index}`).join(" ");
    expect(told(new World(`primitives ${ids}; group g ${ids}`), "g").details).to.include("(and 168 more)");
  });
});

describe("explain, of the sample inputs", () => {
  it("says that nothing is promoted while no DRBD instance has a score", () => {
    const plan = planOfInput("nfs-drbd.crm", { node1: {}, node2: {} });
    const { summary, details } = explain(plan, "g_nfs")!;
    expect(summary).to.equal("g_nfs is not running: must run with the promoted ms_drbd_share, but nothing is promoted");
    expect(details).to.include(
      "ms_drbd_share: nothing is promoted: its agent has set no promotion score (master-p_drbd_share) on node1 and node2",
    );
    expect(explain(plan, "p_ip")!.details.join()).to.include("nothing is promoted");
  });

  it("names the rule that wants an uplink, with the values that it met", () => {
    const withPingd = (...values) =>
      planOfInput(
        "ping-location.crm",
        Object.fromEntries(values.map((pingd, index) => [`node${index + 1}`, pingd ? { pingd } : {}])),
      );
    expect(shortReason(withPingd("", "", ""), "site")).to.equal(
      "cannot run anywhere: location site-needs-uplink bans node1, node2 and node3 (pingd is not defined)",
    );
    const { summary, details } = explain(withPingd("1000", "2000", "0"), "site")!;
    expect(summary).to.match(/start on node2: .* 2000, from location site-best-uplink \(pingd is 2000\)$/);
    expect(details).to.include("  -INFINITY location site-needs-uplink (pingd is 0, which is at most 0)");
    expect(explain(withPingd("2000", "2000", "2000"), "site")!.summary).to.include("start on node1");
  });

  it("says which replica the scores are of", () => {
    const { details } = told(new World("primitives db; clone c db meta clone-max=2; location l c 5: n2", 3), "c");
    expect(details).to.include("db:0 on n2: score 5, chosen");
    expect(details.filter((line) => line.startsWith("db on"))).to.eql([]);
  });

  it("tells a dependent's wish for a promotion once, as a sum", () => {
    const world = new World(`primitives db ip; clone c db meta promotable=true
      colocation near inf: ip c:Promoted; location l ip 50: n2`);
    const { details } = told(scored(world, "db", 5, 5), "c");
    const terms = details.slice(details.findIndex((line) => line.startsWith("promotion of db on n2")));
    const wishes = terms.filter((line) => line.includes("the wishes of ip"));
    expect(wishes).to.have.length(1);
    expect(terms[0]).to.include(`score ${5 + parseInt(wishes[0])},`);
  });

  it("says that the clone was removed, of the copies that it leaves", () => {
    const world = new World("primitives db").run("db", "n1").run("db", "n2");
    expect(motiveOf(world, "stop db n2")).to.equal("was found running on n1 and n2");
    world.set("db", "n1", { cloned: true });
    expect(motiveOf(world, "stop db n2")).to.equal("its clone was removed from the configuration");
  });

  it("finds the ban that was left behind", () => {
    const name = "pcs-leftover-ban.xml";
    const plan = planOf(sceneOf({ name, text: input(name) }, 0));
    for (const id of ["website", "address", "server"]) {
      const { details, remedies } = explain(plan, id)!;
      expect(details).to.include("  -INFINITY location cli-ban-website-on-node1");
      expect(remedies[0]).to.equal("systole resource clear website");
    }
  });
});
