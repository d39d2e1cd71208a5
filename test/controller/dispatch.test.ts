import { expect } from "chai";
import { Rehearsal, rehearse, SCORES } from "../support/rehearsal.ts";

const primitives = (ids: string, rest = "") =>
  ids.replace(/(\S+) ?/g, (_, id) => `primitive ${id} ocf:test:any ${rest}\n`);

describe("an eviction", () => {
  it("stops a pod with the drain's grace period and time enough for it, and anything else as usual", () => {
    const text = `${primitives("pod", "params pod_grace=30")}${primitives("plain")}group both pod plain`;
    const cluster = rehearse(text).evict("a", ["pod", "plain"], { graceMs: 99_500 });
    cluster.settle();
    const stopOf = (id: string) => cluster.runs.find(({ name }) => name === `stop ${id} on a`).call.operation;
    expect(stopOf("pod")).to.deep.include({ parameters: { pod_grace: "100" }, timeoutMs: 130_000 });
    expect(stopOf("plain")).to.deep.include({ parameters: {}, timeoutMs: 20_000 });
  });
});

describe("a promotable clone", () => {
  const text = (promoted = "") => `primitive db ocf:test:any op monitor interval=11s role=Unpromoted \\
    op monitor interval=10s role=Promoted ${promoted}
    clone dbs db meta promotable=true\n`;

  it("is monitored by role, and tells its agent about the clone", () => {
    const cluster = rehearse(text(), SCORES);
    cluster.wait(60_000).settle();
    const monitors = cluster.runs.map(({ node, call }) => `${node} ${call.operation.intervalMs}`);
    expect(monitors).to.have.members(["a 10000", "b 11000", "c 11000"]);
    expect(cluster.call("monitor db on a").meta).to.include({
      ...{ promotable: "true", "master-max": "1", "promoted-max": "1", "clone-max": "3" },
      ...{ "clone-node-max": "1", "globally-unique": "false", notify: "false" },
    });
    expect(cluster.runs.map(({ call }) => call.resource.meta.clone)).to.have.members(["0", "1", "2"]);
  });

  it("is demoted only where it is promoted when it is deleted, and leaves its primitive", () => {
    const cluster = rehearse(text(), SCORES).load(primitives("db"));
    const steps = cluster.settle();
    expect(steps.slice(0, -1)).to.have.members(["demote db on a", "stop db on a", "stop db on b", "stop db on c"]);
    expect(steps.at(-1)).to.match(/^start db/);
  });

  it("is demoted and restarted when it fails while promoted", () => {
    const cluster = rehearse(text(), SCORES);
    cluster.faults.set("monitor db on a", 9);
    expect(cluster.wait(60_000).settle()).to.eql(["demote", "stop", "start", "promote"].map((x) => `${x} db on a`));
  });

  it("is only demoted and promoted again under on-fail=demote", () => {
    const cluster = rehearse(text("on-fail=demote"), SCORES);
    cluster.faults.set("monitor db on a", 9);
    expect(cluster.wait(60_000).settle()).to.eql(["demote db on a", "promote db on a"]);
    expect(cluster.record("db", "a").failures).to.have.length(1);
  });

  describe("whose agent demotes by stopping, as pgsql does", () => {
    const notified = text().replace("promotable=true", "promotable=true notify=true");
    const monitored = ({ runs }: Rehearsal) => runs.some(({ name }) => name === "monitor db on a");
    const demoted = () => {
      const cluster = rehearse(notified, SCORES).load(`${notified}node a attributes standby=on`);
      cluster.held.add("post-demote db on b");
      expect(cluster.settle()).to.include("demote db on a").and.not.include("stop db on a");
      expect(monitored(cluster)).to.equal(false);
      return cluster;
    };

    it("is not monitored between the demote and its stop", () => {
      const cluster = demoted();
      cluster.machines.get("a").services.clear();
      cluster.wait(60_000).settle();
      cluster.held.clear();
      expect(cluster.settle()).to.include("stop db on a");
      expect(cluster.record("db", "a")).to.deep.include({ role: "Stopped", failures: [] });
    });

    it("nor when its node stops it by itself", () => {
      const cluster = rehearse(notified, SCORES);
      expect(cluster.evacuate("a")).to.eql(["demote db on a", "stop db on a"]);
      expect(monitored(cluster)).to.equal(false);
    });

    it("is looked at, and started again, if the stop is called off", () => {
      const cluster = demoted().changeController().load(notified);
      cluster.machines.get("a").services.clear();
      cluster.machines.get("a").attributes = {};
      cluster.held.clear();
      expect(cluster.settle()).to.include("start db on a");
      expect(monitored(cluster)).to.equal(true);
      expect(cluster.record("db", "a").failures).to.eql([]);
    });
  });

  it("recovers from dying while promoted", () => {
    const cluster = rehearse(text(), SCORES);
    cluster.machines.get("a").services.clear();
    cluster.wait(60_000).settle();
    expect(cluster.where("db")).to.equal("a* b c");
  });

  it("demotes an instance that a monitor finds promoted", () => {
    const cluster = rehearse(text(), SCORES);
    cluster.machines.get("c").services.set("db", 8);
    expect(cluster.wait(60_000).settle()).to.include("demote db on c");
    expect(cluster.where("db")).to.equal("a* b c");
  });

  it("promotes no other before an instance whose demote failed has stopped", () => {
    const cluster = rehearse(text(), SCORES).load(`${text()}location no dbs role=Promoted -inf: a`);
    cluster.faults.set("demote db on a", 1);
    cluster.held.add("stop db on a");
    expect(cluster.settle()).to.eql(["demote db on a", "stop db on a"]);
    cluster.held.clear();
    cluster.settle();
    expect(cluster.where("db")).to.equal("a b* c");
  });

  it("promotes no other while a lost node may have taken an order to promote", () => {
    const cluster = new Rehearsal(text(), SCORES);
    cluster.held.add("promote db on a");
    cluster.settle();
    expect(cluster.lose("a").settle()).to.eql([]);
    expect(cluster.fence("a").settle()).to.eql(["promote db on b"]);
  });

  for (const [seen, extra] of [
    ["unpromoted", ""],
    ["stopped", "location no dbs -inf: c"],
  ]) {
    it(`promotes nothing while a node that was last seen ${seen} has not reported to this controller`, () => {
      const cluster = rehearse(text() + extra);
      cluster.machines.get("c").state = "pending";
      cluster.changeController().machines.get("b").attributes = SCORES.b;
      expect(cluster.settle()).to.eql([]);
      expect(cluster.fence("c").settle()).to.eql(["promote db on b"]);
    });
  }
});

describe("a resource outside a clone", () => {
  it("is not told of clone options that it inherits", () => {
    const cluster = rehearse(`${primitives("db")}rsc_defaults clone-max=2 promotable=true`);
    expect(cluster.call("start db on a").meta).to.not.have.any.keys("clone", "clone-max", "promotable");
  });
});

describe("a unique clone", () => {
  const text = (max: number) =>
    `${primitives("ip")}clone ips ip meta globally-unique=true clone-max=${max} clone-node-max=2`;
  const lanes = (cluster: Rehearsal) => [...cluster.machines.values()].flatMap(({ services }) => [...services.keys()]);

  it("has a lane for each instance, and follows clone-max", () => {
    const cluster = rehearse(text(4));
    expect(lanes(cluster)).to.have.members(["ip:0", "ip:1", "ip:2", "ip:3"]);
    expect(cluster.call(`start ip:3 on ${cluster.where("ip:3")}`).meta).to.include({ clone: "3", "clone-max": "4" });
    cluster.load(text(2)).settle();
    expect(lanes(cluster)).to.have.members(["ip:0", "ip:1"]);
    expect(cluster.record("ip:3", "a")).to.equal(undefined);
    cluster.load(text(3)).settle();
    expect(lanes(cluster)).to.have.members(["ip:0", "ip:1", "ip:2"]);
  });

  it("starts only after the primitive that it was has stopped", () => {
    const cluster = rehearse(primitives("ip")).load(text(2));
    expect(cluster.settle()[0]).to.equal("stop ip on a");
    expect(lanes(cluster)).to.have.members(["ip:0", "ip:1"]);
  });
});

describe("a primitive that becomes an anonymous clone", () => {
  it("keeps running where it was", () => {
    const cluster = rehearse(primitives("db")).load(`${primitives("db")}clone dbs db`);
    expect(cluster.settle()).to.have.members(["start db on b", "start db on c"]);
  });
});

describe("a live migration", () => {
  const text = (node: string, ids = "vm") =>
    primitives(ids, "meta allow-migrate=true op monitor interval=10s") +
    ids.replace(/(\S+) ?/g, `location $1-home $1 100: ${node}\n`);
  const begin = () => rehearse(text("a")).load(text("b"));

  it("goes to, from and stop, and tells the agents both ends", () => {
    const cluster = begin();
    expect(cluster.settle()).to.eql(["migrate_to vm on a", "migrate_from vm on b", "stop vm on a"]);
    for (const name of ["migrate_to vm on a", "migrate_from vm on b"]) {
      expect(cluster.call(name).meta).to.include({ migrate_source: "a", migrate_target: "b" });
    }
    expect(cluster.runs.find(({ name }) => name.startsWith("migrate_from")).call.grant.releasedBy).to.not.include("a");
    expect(cluster.load(text("a")).settle()).to.eql(["migrate_to vm on b", "migrate_from vm on a", "stop vm on b"]);
  });

  it("does not take what has left the source for a failure", () => {
    const cluster = begin();
    cluster.held.add("migrate_from vm on b");
    cluster.settle();
    expect(cluster.wait(60_000).settle()).to.eql([]);
    expect(cluster.record("vm", "a").failures).to.eql([]);
  });

  for (const step of ["migrate_to vm on a", "migrate_from vm on b"]) {
    it(`stops both ends after a failed ${step}`, () => {
      const cluster = begin();
      cluster.faults.set(step, 1);
      expect(cluster.settle()).to.include.members(["stop vm on a", "stop vm on b"]);
      expect(cluster.where("vm")).to.have.length(1);
    });
  }

  for (const restarts of [false, true]) {
    it(`finds what arrives${restarts ? " after the target's daemon restarted" : ""}, once the source and the controller are lost`, () => {
      const cluster = begin();
      cluster.held.add("migrate_to vm on a");
      cluster.settle();
      if (restarts) cluster.restartDaemon("b");
      cluster.settle();
      cluster.machines.get("b").services.set("vm", 0);
      cluster.lose("a").fence("a").changeController().load(text("c")).held.clear();
      cluster.settle(() => expect(cluster.where("vm").length).to.be.at.most(1));
      expect(cluster.where("vm")).to.equal("c");
    });
  }

  it("leaves no warning behind when it is called off", () => {
    const cluster = begin();
    const callOff = () => cluster.record("vm", "b").awaits && cluster.load(text("a"));
    expect(cluster.settle(callOff)).to.eql([]);
    expect(cluster.record("vm", "b")).to.include({ role: "Stopped", awaits: undefined });
  });

  it("keeps to migration-limit", () => {
    const cluster = rehearse(text("a", "x y z")).load(`${text("b", "x y z")}property migration-limit=1`);
    const halves = cluster.settle().filter((name) => name.startsWith("migrate"));
    expect(halves.map((name) => name.split(" ")[0]).join(" ")).to.equal("migrate_to migrate_from ".repeat(3).trim());
  });
});

describe("a change of parameters", () => {
  const text = (parameters: string) => primitives("db", `params ${parameters}`);

  it("reloads what the agent can reload, and restarts for the rest", () => {
    const cluster = rehearse(text("soft=1 hard=1"));
    expect(cluster.load(text("soft=2 hard=1")).settle()).to.eql(["reload-agent db on a"]);
    expect(cluster.call("reload-agent db on a").parameters).to.eql({ soft: "2", hard: "1" });
    expect(cluster.load(text("soft=3 hard=2")).settle()).to.eql(["stop db on a", "start db on a"]);
    expect(cluster.call("stop db on a").parameters).to.eql({ soft: "2", hard: "1" });
  });

  it("restarts after a reload that fails", () => {
    const cluster = rehearse(text("soft=1")).load(text("soft=2"));
    cluster.faults.set("reload-agent db on a", 1);
    expect(cluster.settle()).to.eql(["reload-agent db on a", "stop db on a", "start db on a"]);
    expect(cluster.record("db", "a").parameters).to.eql({ soft: "2" });
  });

  it("follows a rule about an attribute that only the controller sees", () => {
    const cluster = new Rehearsal(text("2: rule disk eq ssd hard=fast params 1: hard=slow"), { a: { disk: "ssd" } });
    expect(cluster.settle()).to.eql(["start db on a"]);
    expect(cluster.call("start db on a").parameters).to.eql({ hard: "fast" });
  });

  it("follows a rule about the date", () => {
    const cluster = rehearse(text("2: rule date gt 2030-01-02 soft=late params 1: soft=early"));
    expect(cluster.wait(3 * 86_400_000).settle()).to.eql(["reload-agent db on a"]);
    expect(cluster.record("db", "a").parameters).to.eql({ soft: "late" });
  });
});

describe("limits on actions", () => {
  const mostAtOnce = (property: string, node?: string) => {
    const cluster = rehearse(property).load(primitives("p q r s t u v w x") + property);
    let most = 0;
    const count = () => cluster.running.filter((run) => run.node === (node ?? run.node)).length;
    expect(cluster.settle(() => (most = Math.max(most, count())))).to.have.length(9);
    return most;
  };

  it("keep to batch-limit in the cluster", () => expect(mostAtOnce("property batch-limit=2")).to.equal(2));
  it("keep to node-action-limit on a node", () => expect(mostAtOnce("property node-action-limit=1", "a")).to.equal(1));
});

describe("a node on its own", () => {
  const text = `${primitives("db ip")}clone dbs db meta promotable=true
    colocation with inf: ip dbs:Promoted
    order after Mandatory: dbs:promote ip:start\n`;

  it("stops dependents, and then demotes before it stops", () => {
    expect(rehearse(text, SCORES).evacuate("a")).to.eql(["stop ip on a", "demote db on a", "stop db on a"]);
  });

  it("only demotes under no-quorum-policy=demote", () => {
    expect(rehearse(text, SCORES).evacuate("a", true)).to.eql(["stop ip on a", "demote db on a"]);
  });

  it("stops what it could not demote, or what needs something that stops", () => {
    const cluster = rehearse(text, SCORES);
    cluster.faults.set("demote db on a", 1);
    expect(cluster.evacuate("a", true).at(-1)).to.equal("stop db on a");
    const based = rehearse(`${text}${primitives("fs")}clone fss fs\norder base Mandatory: fss dbs`, SCORES);
    expect(based.evacuate("b", true)).to.eql(["stop db on b", "stop fs on b"]);
  });

  it("probes nothing where resource-discovery forbids it", () => {
    const cluster = rehearse(`${primitives("db")}location no db resource-discovery=never -inf: c`);
    const probes = cluster.runs.filter(({ name }) => name.startsWith("probe db"));
    expect(probes.map(({ node }) => node)).to.eql(["a", "b"]);
  });

  it("times a monitor by its interval-origin", () => {
    const cluster = rehearse(primitives("db", "op monitor interval=1h interval-origin=2029-06-01T02:15:00Z"));
    const monitorsWithin = (minutes: number) => (cluster.wait(minutes * 60_000).settle(), cluster.runs.length);
    expect([14, 2, 58, 1].map(monitorsWithin)).to.eql([0, 1, 0, 1]);
  });
});
