// The path of docs/migration.md. The services run before the cluster hears of them, as Pacemaker would leave them.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "chai";
import { startCluster } from "../support/cluster.ts";
import { until } from "../support/until.ts";

/** It sets no score of its own, as pgsql's probe does not. */
const service = `#!/bin/sh
state=$OCF_RESKEY_dir/$OCF_RESOURCE_INSTANCE-$OCF_RESKEY_CRM_meta_on_node
case $1 in
  meta-data) exit 3 ;;
  monitor) exit "$(cat "$state" 2>/dev/null || echo 7)" ;;
  *) echo "$1 $OCF_RESOURCE_INSTANCE" >>"$OCF_RESKEY_dir/actions" ;;
esac
`;

function cibOf(dir: string, nodes = ["node1", "node2", "node3"], extra = "") {
  const primitive = (id) => `<primitive id="${id}" class="ocf" provider="test" type="service">
    <instance_attributes id="${id}-a"><nvpair id="${id}-dir" name="dir" value="${dir}"/></instance_attributes></primitive>`;
  const state = (
    node,
    index,
  ) => `<node_state id="${node}" uname="${node}" in_ccm="true" crmd="online" join="member" expected="member">
    <transient_attributes id="${node}"><instance_attributes id="status-${node}">
      <nvpair id="${node}-score" name="master-db" value="${index === 1 ? 1000 : 100}"/>
      <nvpair id="${node}-ping" name="pingd" value="1000"/>
    </instance_attributes></transient_attributes></node_state>`;
  return `<cib have-quorum="1"><configuration><crm_config/>
    <nodes>${nodes.map((node) => `<node id="${node}" uname="${node}"/>`).join("")}</nodes>
    <resources>${primitive("web")}<master id="db-clone">${primitive("db")}</master>${extra}</resources>
    <constraints><rsc_location id="uplink" rsc="web"><rule id="r" score="-INFINITY">
      <expression id="e" attribute="pingd" operation="not_defined"/></rule></rsc_location></constraints>
    </configuration><status>${nodes.map(state).join("")}</status></cib>`;
}

describe("import --apply", () => {
  let cluster;
  before(async () => (cluster = await startCluster({ agents: { service } })));
  after(() => cluster?.stop());

  it("stores nothing without --apply, for a node that is no member, or if something would be lost", async () => {
    const before = await cluster.ok("configure", "show");
    const bundle = '<bundle id="shop"><podman image="a"/></bundle>';

    const report = await cluster.pipe(cibOf(cluster.scratch, undefined, bundle), "import", "-");
    const partial = await cluster.pipe(cibOf(cluster.scratch, undefined, bundle), "import", "-", "--apply");
    const stranger = await cluster.pipe(cibOf(cluster.scratch, ["node1", "old-db"]), "import", "-", "--apply");

    const masked = await cluster.pipe('primitive a ocf:test:service passwd="******"', "import", "-", "--apply");

    expect([report.code, partial.code, stranger.code, masked.code]).to.eql([0, 78, 1, 78]);
    expect(report.stdout).to.match(/Does not carry over\n {2}shop +bundles/);
    expect(stranger.stderr).to.include("no node old-db");
    expect(await cluster.ok("configure", "show")).to.equal(before);
  });

  it("stores nothing while the daemon is off on a node where Pacemaker ran", async () => {
    const before = await cluster.ok("configure", "show");
    const stateOfNode3 = async () => (await cluster.status()).nodes[2].state;
    process.kill(cluster.daemonPid("node3"), "SIGTERM");
    await until("node3 to leave", async () => (await stateOfNode3()) === "offline");

    const { code, stderr } = await cluster.pipe(cibOf(cluster.scratch), "import", "-", "--apply");
    expect([code, stderr.includes("Not online: node3")], stderr).to.eql([1, true]);
    expect(await cluster.ok("configure", "show")).to.equal(before);

    await until("node3 to boot", () => cluster.ok("local", "boot", "node3"));
    await until("node3 to return", async () => (await stateOfNode3()) === "online");
  });

  it("adopts what runs, with its promotion scores and attributes, and restarts nothing", async () => {
    const files = { "web-node3": "0", "db-node1": "0", "db-node2": "8", "db-node3": "0", actions: "" };
    for (const [name, text] of Object.entries(files)) writeFileSync(join(cluster.scratch, name), text);

    const { code, stderr } = await cluster.pipe(cibOf(cluster.scratch), "import", "-", "--apply");
    expect(code, stderr).to.equal(0);
    expect(await cluster.locate("web")).to.equal("node3");
    const plan = JSON.parse(await cluster.ok("configure", "property", "maintenance-mode=false", "--dry-run", "--json"));
    expect(plan.actions.filter(({ action }) => !["monitor", "point"].includes(action))).to.eql([]);

    await cluster.ok("configure", "property", "maintenance-mode=false", "--wait");
    expect(await cluster.ok("resource", "status", "db")).to.include("node2 Promoted");
    expect(readFileSync(join(cluster.scratch, "actions"), "utf8")).to.equal("");
  });
});
