import { expect } from "chai";
import { join } from "node:path";
import { startCluster } from "../support/cluster.ts";

describe("operating clones", () => {
  let cluster;

  before(async () => {
    cluster = await startCluster();
    await cluster.load(`primitive db ocf:systole:stateful
      clone ms db meta promotable=true clone-max=2
      location not-3 ms -inf: node3
      location first ms role=Promoted 1000: node1
      primitive ip ocf:systole:dummy
      clone ips ip meta globally-unique=true clone-max=2
      primitive web ocf:systole:dummy
      colocation web-with-db inf: web ms:Promoted
      tag both ms ips`);
  });
  after(() => cluster?.stop());

  const resource = (...args) => cluster.ok("resource", ...args);
  const promotedOn = (text) => [...text.matchAll(/on: (\S+) Promoted/g)].map(([, node]) => node);

  async function failure(...args) {
    const { code, stderr } = await cluster.run(...args);
    return `${code} ${stderr}`;
  }

  it("lists each primitive once, with its instances and their roles", async () => {
    expect(await resource("promote", "db")).to.equal(
      "resource db is running on: node1 Promoted\nresource db is running on: node2\n",
    );
    const { resources } = await cluster.status();
    const [db, ip] = ["db", "ip"].map((id) => resources.find((one) => one.id === id));
    expect(db.instances).to.eql([
      { node: "node1", role: "Promoted" },
      { node: "node2", role: "Unpromoted" },
    ]);
    expect(ip.instances.map(({ number, role }) => `${number} ${role}`)).to.have.members(["0 Started", "1 Started"]);
    expect(await cluster.ok("status"))
      .to.match(/ms +promotable clone\n +db +\S+ +Promoted +node1\n +Unpromoted +node2\n/)
      .and.match(/Started +ip:\d on node\d, ip:\d on node\d/);
    expect(await resource("refresh", "ip:1")).to.match(/^resource ip:1 is running on: node\d\n$/);
  });

  it("moves and bans the promoted role, and says at once where it cannot go", async () => {
    expect(promotedOn(await resource("move", "db", "node2", "--promoted"))).to.eql(["node2"]);
    expect(await cluster.ok("explain", "ms"))
      .to.include("cli-prefer-ms")
      .and.include("systole resource clear ms");
    expect(promotedOn(await resource("ban", "ms", "--promoted"))).to.eql(["node1"]);
    expect(await failure("resource", "move", "ms", "node3", "--promoted")).to.match(
      /^1 .*cannot be promoted on node3.*not-3/s,
    );
    await resource("clear", "db");
    expect(await cluster.ok("configure", "show")).not.to.include("cli-");
  });

  it("demotes, and offers the command that promotes again", async () => {
    expect(promotedOn(await resource("demote", "both"))).to.eql([]);
    const [{ summary, remedies }] = JSON.parse(await cluster.ok("explain", "web", "--json")).explanations;
    expect(summary).to.include("nothing is promoted");
    expect(remedies).to.eql(["systole resource promote ms"]);
    await resource("promote", "ms");
    await resource("start", "web");
    await resource("meta", "ms", "set", "promoted-max", "0");
    expect(await failure("resource", "promote", "ms")).to.match(
      /^1 .*cannot be promoted: nothing is promoted: promoted-max is 0/,
    );
    await resource("meta", "ms", "delete", "promoted-max");
  });

  it("stops and starts a tag, restarts a clone by its child, and bans one node", async () => {
    expect(await resource("stop", "both")).to.equal("resource ms is NOT running\nresource ips is NOT running\n");
    expect((await resource("start", "both")).match(/is running on/g)).to.have.length(4);
    const before = await cluster.ok("configure", "show");
    await resource("restart", "ip");
    expect(await cluster.ok("configure", "show")).to.equal(before);
    expect(await resource("ban", "db", "node1")).not.to.include("running on: node1");
    expect((await cluster.status()).resources.find(({ id }) => id === "db").reason).to.match(
      /^1 of 2 instances cannot run/,
    );
  });

  it("keeps a utilization, and refuses what makes no sense", async () => {
    await resource("utilization", "ip", "set", "cpu", "2");
    expect(await resource("utilization", "ip", "show", "cpu")).to.equal("2\n");
    const slips = {
      "resource utilization ips set cpu 1": /^64 .*Only a primitive/,
      "resource promote ips": /^1 .*not promotable/,
      "resource stop ip:1": /^64 .*Name ips/,
      "resource status ip:2": /^105 /,
      "resource ban ips": /^1 .*a node must be named/,
      "explain --now 2030-01-01": /^64 /,
    };
    for (const [command, answer] of Object.entries(slips))
      expect(await failure(...command.split(" "))).to.match(answer);
  });

  it("explains a file, whatever the cluster does", async () => {
    const file = join(import.meta.dirname, "../inputs/pcs-leftover-ban.xml");
    expect(await cluster.ok("explain", "--xml-file", file, "--now", "2024-03-04T10:15:00Z"))
      .to.include("cli-ban-website-on-node1")
      .and.include("systole resource clear website");
    expect(await failure("explain", "websiet", "--xml-file", file)).to.match(/^105 .*Did you mean "website"/s);
  });
});
