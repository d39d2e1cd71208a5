import { expect } from "chai";
import type { AttributeCall, Handling } from "../../src/cluster/attributes.ts";
import type { Report } from "../../src/cluster/messages.ts";
import { simulated } from "../support/simulated.ts";

const POWER = "primitive power stonith:fence_model\n";
const FOLLOWS_REACH = `${POWER}primitive db ocf:test:service
  location reach db rule reach: defined reach
  rsc_defaults resource-stickiness=1`;

const set = (name: string, value: string, handling: Handling = {}): AttributeCall => ({
  type: "set",
  name,
  value,
  ...handling,
});
const READ: AttributeCall = { type: "read" };
const done = (values: Record<string, string> = {}) => ({ type: "done", values: Object.entries(values) });

function cluster(text = POWER, seed = 1) {
  const it = simulated(text, { seed });
  return { ...it, shown: (node: string) => it.overview().nodes.find(({ name }) => name === node).transient ?? {} };
}

describe("transient attributes", () => {
  it("are written and read from any node, and steer the scheduler", () => {
    const { call, when, hosts } = cluster(FOLLOWS_REACH);
    expect(call("node2", set("reach", "100"), "NODE3")).to.eql(done());
    for (const from of ["node1", "node2", "node3"]) expect(call(from, READ, "node3")).to.eql(done({ reach: "100" }));
    expect(call("node2", READ)).to.eql(done());
    when("settle");
    expect(hosts("db")).to.eql(["node3"]);
  });

  it("put a node in maintenance, in which it monitors nothing and may not leave", () => {
    const { world, ask, call, when, hosts, overview } = cluster(
      `${POWER}primitive db ocf:test:service op monitor interval=1s\nlocation home db inf: node2`,
    );
    const failures = () => overview().resources.find(({ id }) => id === "db").failures;
    call("node2", set("maintenance", "true"));
    when("settle");
    expect(ask({ type: "observe", trial: { type: "dismiss", node: "node2" } })).to.include({ type: "refused" });
    world.machine("node2").agents.services.delete("db");
    when("wait 5s");
    expect(failures()).to.eql([]);
    call("node2", { type: "delete", name: "maintenance" });
    when("wait 5s; settle");
    expect([failures().length, hosts("db")]).to.eql([1, ["node2"]]);
  });

  it("need neither a store nor quorum on the node itself", () => {
    const { call, when } = cluster();
    when("the store goes away; wait 40s");
    call("node2", set("a", "1"));
    expect(call("node2", READ)).to.eql(done({ a: "1" }));
    expect(call("node2", READ, "node3")).to.include({ type: "refused", kind: "unreachable" });
  });

  it("are in the first report that shows the end of the operation that wrote them", () => {
    const { world, when } = cluster(
      `${POWER}primitive db ocf:test:service meta target-role=Stopped\nlocation home db inf: node2`,
    );
    const { agents, daemon } = world.machine("node2");
    const run = agents.run.bind(agents);
    agents.run = (call, onExit) =>
      run(call, (result) => {
        if (call.resource.id !== "db" || call.operation.action !== "start") onExit(result);
        else daemon.callAttribute(set("master-db", "5"), () => onExit(result));
      });
    const reports: Report[] = [];
    world.trap = {
      catches(effect) {
        if (effect.type === "post" && effect.notice.slot === "report/node2") reports.push(effect.notice.body as Report);
        return false;
      },
      spring: () => undefined,
    };
    when("resource start db; wait 2s; settle");
    const first = reports.find(({ instances }) =>
      instances.some((it) => it.resource === "db" && it.role === "Started"),
    );
    expect(first.attributes.map(({ name, value }) => [name, value])).to.eql([["master-db", "5"]]);
  });

  it("outlive the daemon, but neither a reboot nor being counted down", () => {
    const { call, when, shown } = cluster();
    call("node2", set("a", "1"));
    when("crash node2; boot node2; settle");
    expect([call("node2", READ), shown("node2")]).to.eql([done({ a: "1" }), { a: "1" }]);
    when("kill node2; boot node2; settle");
    expect([call("node2", READ), shown("node2")]).to.eql([done(), {}]);

    call("node2", set("a", "2"));
    when("shut down node2; wait 3s; settle");
    expect([call("node1", READ, "node2"), shown("node2")]).to.eql([{ type: "down" }, {}]);
    when("boot node2; wait 3s; settle");
    expect(call("node2", READ)).to.eql(done());
  });

  it("end on a node that was counted down unawares, but for what its next daemon wrote", () => {
    const { call, when } = cluster("property fencing-enabled=false");
    call("node2", set("old", "1"));
    call("node3", set("old", "1"));
    when("cut off node3; wait 20s; heal node3; wait 3s; settle");
    expect(call("node3", READ)).to.eql(done());

    when("crash node2; wait 20s; cut off node2; boot node2");
    call("node2", set("probed", "1"));
    when("heal node2; wait 3s; settle");
    expect(call("node2", READ)).to.eql(done({ probed: "1" }));
  });

  it("are on disk before a write from another node is acknowledged", () => {
    const { call, when } = cluster();
    when("before node3's next keep, crash node3 and boot node3");
    expect(call("node2", set("a", "1"), "node3")).to.include({ type: "refused", kind: "unreachable" });
    when("wait 2s; settle");
    expect(call("node3", READ)).to.eql(done());
  });

  it("are neither lost nor revived when the store forgets or rolls back", () => {
    const { world, call, when, until, shown } = cluster();
    world.trap = {
      catches: (effect) => effect.type === "keep",
      spring: () => when("a replica falls behind"),
    };
    call("node2", set("gone", "1"), "node3");
    until("the copy of the call", () => !world.trap);
    call("node3", { type: "delete", name: "gone" });
    call("node3", set("kept", "1"));
    when(
      "crash node3; boot node3; settle; crash node2; that replica is promoted; crash node3; boot node3; wait 1s; boot node2; settle",
    );
    expect([call("node3", READ), shown("node3")]).to.eql([done({ kept: "1" }), { kept: "1" }]);
    when("the store is wiped; crash node1; boot node1; wait 3s; settle");
    expect(shown("node3")).to.eql({ kept: "1" });
  });

  it("take each write once over links that lose and delay messages", () => {
    for (const seed of [1, 2, 3]) {
      const { call, when } = cluster(POWER, seed);
      when("garble node2; delay node2 node3 by up to 100ms");
      for (let i = 0; i < 10; i++) expect(call("node2", { type: "add", name: "n", amount: 1 }, "node3")).to.eql(done());
      expect(call("node3", READ)).to.eql(done({ n: "10" }));
    }
  });

  it("dampen a change on all nodes together, so that what all notice in turn moves nothing", () => {
    const { call, when, shown, hosts, timesOf } = cluster(FOLLOWS_REACH);
    for (const node of ["node1", "node2", "node3"]) call(node, set("reach", "100", { delayMs: 5000, urgent: true }));
    when("settle");
    const [home] = hosts("db");
    const stops = timesOf("stop db").length;
    call(home, set("reach", "0"));
    when("wait 3s");
    for (const node of ["node1", "node2", "node3"]) call(node, set("reach", "0"));
    expect([call(home, READ), shown(home)]).to.eql([done({ reach: "0" }), { reach: "100" }]);
    when("wait 2s");
    expect(["node1", "node2", "node3"].map(shown)).to.eql(Array(3).fill({ reach: "0" }));
    when("wait 10s");
    expect(timesOf("stop db")).to.have.length(stops);

    call(home, { type: "delete", name: "reach" });
    expect(shown(home)).to.eql({ reach: "0" });
    call(home, { type: "flush" });
    expect(shown(home)).to.eql({});
  });

  it("keep a private one from the scheduler, and a secret from the overview", () => {
    const { call, shown } = cluster();
    call("node2", set("gtid", "1", { private: true }));
    call("node2", set("gtid", "2"));
    call("node2", set("password", "hunter2"));
    call("node2", set("__proto__", "x"));
    expect(call("node3", { type: "read", name: "gtid" }, "node2")).to.eql(done({ gtid: "2" }));
    expect(Object.entries(shown("node2"))).to.eql([
      ["password", "******"],
      ["__proto__", "x"],
    ]);
  });

  it("refuse a bad name, an unknown node and too much, and change nothing", () => {
    const { call } = cluster();
    expect(call("node2", set("a\nb", "1"))).to.include({ kind: "invalid" });
    expect(call("node2", set("a", "x".repeat(300_000)))).to.include({ kind: "invalid" });
    expect(call("node2", set("a", "1"), "node9")).to.include({ kind: "no-such-object" });
    expect(call("node2", READ)).to.eql(done());
  });
});
