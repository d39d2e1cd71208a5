import { expect } from "chai";
import { spawnSync } from "node:child_process";
import { dirname, join } from "node:path";
import { type Cluster, startCluster, SYSTOLE } from "../support/cluster.ts";
import { runOurs } from "../support/small-cib.ts";
import { until } from "../support/until.ts";

const primitive = (id: string, inside = "") =>
  `<primitive id="${id}" class="ocf" provider="systole" type="dummy">${inside}</primitive>`;

describe("cibadmin on a live cluster", function () {
  this.timeout(120_000);
  let cluster: Cluster;
  const call = (...args: string[]) => runOurs(["cibadmin", ...args], cluster.env);
  const ok = async (...args: string[]) => {
    const { code, stdout, stderr } = await call(...args);
    expect(code, stderr).to.equal(0);
    return stdout;
  };
  const epoch = async () => Number(/ epoch="(\d+)"/.exec(await ok("-Qn"))[1]);
  const stored = async () => JSON.parse(await cluster.ok("configure", "show", "json"));

  before(async () => {
    const configuration = `primitive db ocf:systole:dummy op start timeout=30s op monitor interval=5s depth=0
      property batch-limit=30
      rsc_defaults resource-stickiness=1
      node node2 attributes rack=2`;
    cluster = await startCluster({ configuration });
  });
  after(() => cluster?.stop());

  it("creates in the singular scope from a pipe, and leaves all else exactly as it was", async () => {
    const before = await stored();
    const pair = '<meta_attributes id="m"><nvpair id="role" name="target-role" value="Stopped"/></meta_attributes>';
    const tool = join(dirname(SYSTOLE), "compat/cibadmin");
    const run = (input: string, ...args: string[]) =>
      spawnSync(tool, args, { env: cluster.env, input, encoding: "utf8" });
    expect(run(primitive("web", pair), "-o", "resource", "-C", "-p")).to.include({ status: 0, stderr: "" });
    expect(run("", "-Q", "-A", "//nvpair[@id='role']").stdout).to.include('value="Stopped"');
    const { xmlIds, resources, ...rest } = await stored();
    expect({ ...rest, resources: resources.slice(0, -1) }).to.eql(before);
    expect(await call("-o", "resources", "-C", "-X", primitive("web"))).to.include({ code: 108 });
  });

  it("finds a pair by the id that it was given, also after edits in crm text", async () => {
    await cluster.pipe(await cluster.ok("configure", "show"), "configure", "load", "replace", "-");
    await cluster.load("property batch-limit=31");
    await ok("-M", "-X", '<nvpair id="role" value="Started"/>');
    await until("web to run", () => cluster.locate("web"));
    await ok("-D", "-X", '<nvpair id="role"/>');
    expect(await cluster.ok("configure", "show", "web")).not.to.include("target-role");
  });

  it("keeps the ids of pairs and expressions that a load of XML brings", async () => {
    const rule = '<rule id="r" score="5"><expression id="e" attribute="rack" operation="eq" value="1"/></rule>';
    await cluster.pipe(`<rsc_location id="l" rsc="db">${rule}</rsc_location>`, "configure", "load", "update", "-");
    await ok("-M", "-X", '<expression id="e" value="7"/>');
    expect(await cluster.ok("configure", "show", "l")).to.include("rack eq 7");
  });

  it("knows the ids that Pacemaker's tools would have made", async () => {
    await ok("-M", "-X", '<nvpair id="cib-bootstrap-options-batch-limit" value="32"/>');
    await ok("-M", "-X", '<nvpair id="rsc-options-resource-stickiness" value="2"/>');
    await ok("-M", "-X", '<nvpair id="nodes-node2-rack" value="3"/>');
    await cluster.load("property batch-limit=33\nrsc_defaults migration-threshold=4");
    const { properties, resourceDefaults, nodes } = await stored();
    expect([properties.length, properties[0].values["batch-limit"]]).to.eql([1, "33"]);
    expect(resourceDefaults.map(({ values }) => values)).to.eql([
      { "resource-stickiness": "2", "migration-threshold": "4" },
    ]);
    expect(nodes.map(({ attributes }) => attributes[0].values)).to.eql([{ rack: "3" }]);
  });

  it("refuses an invalid result, and stores nothing", async () => {
    const before = await epoch();
    for (const [named, ...args] of [
      ["db", "-D", "-X", '<primitive id="db"/>'],
      ["Bundles", "-C", "-o", "resources", "-X", '<bundle id="box"/>'],
      ["used twice", "-C", "-o", "resources", "-X", primitive("e")],
    ]) {
      const { code, stderr } = await call(...args);
      expect([code, stderr.includes(named)], stderr).to.eql([78, true]);
    }
    expect(await epoch()).to.equal(before);
  });

  it("loses none of several edits at once", async () => {
    await Promise.all(["x", "y", "z"].map((id) => ok("-C", "-o", "resources", "-X", primitive(id))));
    expect((await stored()).resources.map(({ id }) => id)).to.include.members(["x", "y", "z"]);
  });

  it("takes back what it printed, unless the epoch has moved on", async () => {
    const [text, before] = [await ok("-Q"), await epoch()];
    await ok("-R", "-X", text);
    expect(await epoch()).to.equal(before);
    await ok("--bump");
    expect(await epoch()).to.equal(before + 1);
    expect(await call("-R", "-X", text)).to.include({ code: 103 });
    await ok("-R", "-o", "configuration", "-X", text.replace('value="33"', 'value="34"'));
    expect(await ok("-Q", "-o", "crm_config")).to.include('value="34"');
  });

  it("shows and edits transient attributes, strikes a history, and refuses the rest of the status", async () => {
    await runOurs(["attrd_updater", "-N", "node1", "-n", "uplink", "-U", "1"], cluster.env);
    await ok("-M", "-X", '<nvpair id="status-node1-uplink" value="2"/>');
    expect(await ok("-Q", "-o", "status")).to.include('name="uplink" value="2"');
    await ok("-d", "-f", "-A", "//nvpair[@name='uplink']");
    expect(await ok("-Q")).not.to.include("uplink");
    await ok("-d", "-f", "-A", "//lrm_resource[@id='db']");
    await ok("-d", "-f", "-A", "//*[@id='z']");
    expect(await call("-M", "-X", '<node_state id="node1" crmd="offline"/>')).to.include({ code: 64 });
    expect(await runOurs(["crm_verify", "-L"], cluster.env)).to.include({ code: 0 });
  });

  it("erases all but the local fence device", async () => {
    await ok("-E", "--force");
    expect((await stored()).resources.map(({ id }) => id)).to.eql(["local-power"]);
  });

  it("still answers without quorum", async () => {
    await cluster.load("primitive last ocf:systole:dummy");
    // Only the daemons end, so that the store stays.
    for (const node of ["node2", "node3"]) process.kill(cluster.daemonPid(node), "SIGKILL");
    await until("quorum to be lost", async () => !(await cluster.status()).quorum);
    expect(await ok("-Q"))
      .to.include('have-quorum="0"')
      .and.include('<primitive id="last"');
  });
});
