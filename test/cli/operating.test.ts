import { expect } from "chai";
import { startCluster } from "../support/cluster.ts";
import { Puppet, PUPPET_AGENT } from "../support/puppet.ts";
import { until } from "../support/until.ts";

describe("operating a cluster of three", () => {
  let cluster;
  let db;

  before(async () => {
    cluster = await startCluster({ agents: { puppet: PUPPET_AGENT } });
    db = new Puppet(cluster.scratch, "db");
    await cluster.load(`${db.primitive()}
      location db-home db 100: node1
      primitive ip ocf:systole:dummy
      primitive web ocf:systole:dummy
      group site ip web
      location site-not-on-3 site -inf: node3`);
  });
  after(() => cluster?.stop());

  const resource = (...args) => cluster.ok("resource", ...args);
  const constraints = async () => (await cluster.ok("configure", "show")).match(/(?<=^location )cli-\S+/gm) ?? [];

  async function failure(...args) {
    const { code, stderr } = await cluster.run(...args);
    return `${code} ${stderr}`;
  }

  it("stops and starts several at once, groups included", async () => {
    expect(await resource("stop", "db", "site")).to.equal("resource db is NOT running\nresource site is NOT running\n");
    expect(await failure("resource", "restart", "db")).to.match(/^1 .*db is not running/);
    expect(await failure("resource", "move", "db")).to.match(/^1 .*a node must be named/);
    const { resources, changes } = JSON.parse(await resource("start", "db", "site", "--json"));
    expect(changes).to.have.members(["db: target-role=Started", "site: target-role=Started"]);
    expect(resources.map(({ id, instances }) => `${id} ${instances.length}`)).to.deep.equal(["db 1", "ip 1", "web 1"]);
    expect(await resource("locate", "db")).to.equal("resource db is running on: node1\n");
  });

  it("restarts once, and leaves the configuration as it was", async () => {
    const [before, starts] = [await cluster.ok("configure", "show"), db.calls("start").length];
    await resource("restart", "db", "site");
    expect(db.calls("start")).to.have.length(starts + 1);
    expect(await cluster.ok("configure", "show")).to.equal(before);
  });

  it("moves, says what it leaves behind, and clears that", async () => {
    expect(await resource("migrate", "db", "node2")).to.equal(
      "resource db is running on: node2\n" +
        "The constraint cli-prefer-db holds db on node2 until it is cleared.\n" +
        "To remove it: systole resource clear db\n",
    );
    expect(await resource("move", "db"))
      .to.include("running on: node1")
      .and.include("cli-ban-db-on-node2");
    await resource("ban", "db", "node1");
    expect(await resource("ban", "db")).to.include("resource db is NOT running");
    expect(await resource("unmove", "db", "node3")).to.include("running on: node3");
    expect(await resource("clear", "db")).to.include("running on: node1");
    expect(await constraints()).to.be.empty;
  });

  it("lets a move lapse after its lifetime", async () => {
    const starts = db.calls("start").length;
    expect(await resource("move", "db", "node2", "--lifetime", "1h")).to.match(/holds db on node2 until \d{4}-/);
    const asked = Date.now();
    const { constraint, expires } = JSON.parse(await resource("move", "db", "node2", "PT1S", "--json", "--no-wait"));
    expect(constraint).to.equal("cli-prefer-db");
    expect(Date.parse(expires)).to.be.within(asked + 1000, Date.now() + 1000);
    await until("db to come home", () => db.calls("start").length === starts + 2);
    expect(Date.now()).to.be.at.least(Date.parse(expires));
    expect(db.calls("start").slice(starts)).to.deep.equal(["node2", "node1"]);
    await until("the constraint to go", async () => (await constraints()).length === 0);
  });

  it("says why a node cannot take a resource", async () => {
    expect(await failure("resource", "move", "site", "node3", "--lifetime", "1h"))
      .to.match(/^1 .*cannot move to node3/)
      .and.include("site-not-on-3")
      .and.include("systole resource clear site");
    await resource("clear", "site");
  });

  it("empties a node in standby, and moves nothing to it", async () => {
    expect(await cluster.ok("node", "standby", "node1")).to.equal("node node1: standby\n");
    expect(await cluster.locate("db")).to.be.oneOf(["node2", "node3"]);
    expect(await failure("resource", "move", "db", "node1")).to.match(/^1 .*node1, which is in standby/);
    expect(await constraints()).to.be.empty;
    expect(await cluster.ok("node", "online", "node1")).to.equal("node node1: online\n");
    expect(await cluster.locate("db")).to.equal("node1");
  });

  it("keeps what a cordoned node runs, and moves nothing to it", async () => {
    expect(await cluster.ok("node", "cordon", "node1", "node2")).to.include("node node1: online, cordoned\n");
    expect(await cluster.locate("db")).to.equal("node1");
    expect(await failure("resource", "move", "db", "node2")).to.match(/^1 .*node2, which is cordoned/);
    expect(await cluster.ok("node", "uncordon", "node1", "node2")).to.equal("node node1: online\nnode node2: online\n");
  });

  it("counts a failure, shows it, and forgets it", async () => {
    await resource("stop", "db");
    db.fail("start", "disk full");
    expect(await failure("resource", "start", "db")).to.match(/^1 .*disk full/s);
    expect(await resource("failcount", "db", "show", "node2")).to.equal(
      "scope=status  name=fail-count-db value=INFINITY\n",
    );
    expect(await cluster.ok("status")).to.match(/Failures\n {2}db .* start failed on node\d \(rc 1\): disk full/);
    expect(await cluster.ok("explain", "db")).to.include("systole resource cleanup db");
    db.mend("start");
    expect(await resource("failcount", "db", "delete", "node2")).to.equal("resource db is running on: node2\n");
    expect(await resource("cleanup", "db")).to.equal("resource db is running on: node1\n");
    const probes = db.calls("monitor").length;
    await resource("reprobe", "db");
    expect(db.calls("monitor").slice(probes)).to.have.members(["node1", "node2", "node3"]);
  });

  it("leaves alone what is unmanaged or in maintenance", async () => {
    await resource("unmanage", "site");
    expect(await failure("resource", "restart", "web")).to.match(/^1 .*not managed/);
    await resource("manage", "site");
    await resource("maintenance", "db");
    expect(await failure("resource", "stop", "db")).to.match(/^1 .*db cannot stop/);
    expect(await resource("maintenance", "db", "off")).to.equal("resource db is NOT running\n");
    await resource("start", "db");
    expect(await cluster.ok("node", "maintenance", "node3")).to.equal("node node3: maintenance\n");
    expect(await cluster.ok("node", "ready", "--all")).to.include("node node3: online");
  });

  it("sets, shows and deletes single values", async () => {
    await cluster.ok("node", "attribute", "node2", "set", "weight", "-INFINITY");
    expect(await cluster.ok("node", "attribute", "node2", "show", "weight")).to.equal(
      "scope=nodes  name=weight value=-INFINITY\n",
    );
    expect(await cluster.ok("node", "status", "node2")).to.include("weight=-INFINITY");
    await resource("param", "web", "set", "fake", "a b", "--wait");
    expect(await resource("param", "web", "show", "fake")).to.equal("a b\n");
    await resource("param", "web", "delete", "fake");
    expect(await failure("resource", "param", "web", "show", "fake")).to.match(/^105 /);
  });

  it("answers a slip with a guess, and changes nothing", async () => {
    const { version } = await cluster.status();
    const slips = {
      "resource stop db wbe": /^105 .*no resource "wbe". Did you mean "web"/,
      "resource status constructor": /^105 /,
      "resource move db ndoe2": /^105 .*no node "ndoe2". Did you mean "node2"/,
      "resource move db node2 soon": /^64 .*lifetime takes a duration/,
      "resource param web set dealy 1": /^78 .*Did you mean "delay"/,
      "resource meta web set target-role Stoped": /^78 .*Did you mean "Stopped"/,
      "node standby": /^64 .*Name a node/,
      "explain sight": /^105 /,
      "history wbe": /^105 .*Did you mean "web"/,
    };
    for (const [command, answer] of Object.entries(slips))
      expect(await failure(...command.split(" "))).to.match(answer);
    expect((await cluster.status()).version).to.equal(version);
  });

  it("fences a node, and records who asked", async () => {
    const { nodes } = JSON.parse(await cluster.ok("node", "fence", "node3", "--json"));
    expect(nodes[0]).to.include({ name: "node3", state: "offline", timesDown: 1, condemned: false });
    expect(await cluster.processes("node3")).to.eql([]);
    await until("the history to show it", async () => {
      const { history } = JSON.parse(await cluster.ok("history", "node3", "--json"));
      return expect(history.find(({ type }) => type === "fence").why).to.include("@");
    });
    expect(await cluster.ok("history", "db"))
      .to.match(/start db +failed \(rc 1\) +disk full/)
      .and.match(/by \S+@\S+: db: target-role=Stopped/)
      .and.include("added location cli-prefer-db")
      .and.not.include("start web");
  });

  it("says why a fence failed, and goes on after clearstate", async () => {
    await cluster.ok("local", "boot", "node3");
    await resource("move", "db", "node3");
    await resource("param", "local-power", "set", "dir", `${cluster.scratch}/nowhere`, "--wait");
    await cluster.ok("local", "kill", "node3");
    expect(await failure("node", "fence", "node3")).to.match(/^1 .*node3 was not fenced/);
    // For a moment after the kill it still counts as heard, and clearstate is neither offered nor accepted.
    await until("node3 to be missed", async () => (await cluster.status()).blocked?.includes("node3 is lost"));
    expect(await failure("wait")).to.match(/^1 .*systole node clearstate node3/);
    expect(await cluster.ok("node", "clearstate", "node3")).to.equal("node node3: offline\n");
    await cluster.ok("wait");
    expect(await cluster.locate("db")).to.equal("node1");
  });

  it("refuses a change without quorum, and still shows the status", async () => {
    await cluster.ok("local", "kill", "node2");
    await until("quorum to lapse", async () => !(await cluster.status()).quorum);
    expect(await failure("resource", "stop", "db")).to.match(/^1 .*no quorum.*Nothing was changed/);
    expect(await failure("explain", "db")).to.match(/^1 .*no quorum\. Bring back [^.]*\.\n$/);
    expect(await cluster.ok("status")).to.include("without quorum");
  });
});
