import { expect } from "chai";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { runTool } from "../../src/compat/main.ts";
import { startCluster, type Cluster } from "../support/cluster.ts";
import { until } from "../support/until.ts";

// Each action runs the script of its name, if there is one, and keeps what that printed.
const SCRIPTED = `#!/bin/sh
scratch=\${0%/agents/*} state=$HA_RSCTMP/$OCF_RESOURCE_INSTANCE
case $1 in
  meta-data) echo '<resource-agent name="scripted"><parameters/><actions/></resource-agent>'; exit ;;
  monitor) [ -e "$state" ] || exit 7 ;;
esac
if [ -e "$scratch/$1.sh" ]; then sh -e "$scratch/$1.sh" >"$scratch/$1.out" 2>&1 || exit 1; fi
case $1 in start) : >"$state" ;; stop) rm -f "$state" ;; esac`;

const FENCE_DISK = `#!/bin/sh
while IFS== read -r name value; do case $name in action) action=$value ;; plug) plug=$value ;; esac; done
[ "$action" != on ] || echo "$plug on $OCF_RESKEY_CRM_meta_on_node" >>"\${0%/agents/*}/unfenced"`;

describe("attributes, tickets, unfencing and shutdown locks in a live cluster", () => {
  let cluster: Cluster;
  const inScratch = (name: string) => join(cluster.scratch, name);
  const linesOf = (name: string) => readFileSync(inScratch(name), "utf8").trimEnd().split("\n");
  const transientOf = async (node: string) =>
    (await cluster.status()).nodes.find(({ name }) => name === node).transient;

  /** As from a shell on node1, but without the start of a process. */
  async function tool(line: string) {
    let output = "";
    const streams = { stdout: { write: (text: string) => (output += text) }, stderr: { write: () => undefined } };
    const code = await runTool(line.split(" "), { SYSTOLE_DIR: join(cluster.dir, "node1") }, streams);
    return code === 0 ? output.trimEnd() : code;
  }

  before(async () => {
    cluster = await startCluster({
      agents: { scripted: SCRIPTED },
      configuration: `primitive db ocf:test:scripted meta target-role=Stopped
                      location home db 10: node2`,
    });
  });
  after(() => cluster?.stop());

  it("serves the calls of stock agents from inside a start, each read seeing the write before it", async () => {
    const property = "$HA_SBIN_DIR/crm_attribute --type crm_config --name db_REPL_INFO -s redis_replication";
    writeFileSync(
      inScratch("start.sh"),
      `pacemakerd -$ | grep "Pacemaker .*"; crm_node -n
       $HA_SBIN_DIR/crm_attribute -p -v -INFINITY
       $HA_SBIN_DIR/crm_master -N node2 -l reboot -G --quiet
       $HA_SBIN_DIR/crm_attribute -l reboot -N node3 -n master-db -v 100
       $HA_SBIN_DIR/crm_attribute -l reboot -N node3 -n master-db -G -q
       $HA_SBIN_DIR/crm_attribute -l forever -N node3 -n db-data-status -v 'STREAMING|SYNC'
       crm_attribute --node node3 -l forever --name db-data-status --query -q
       ${property} -v node2 -q; ${property} --query -q
       attrd_updater -n pingd -B 2 -d 5s`,
    );
    await cluster.ok("resource", "start", "db");
    expect(linesOf("start.out")).to.eql(["Pacemaker 2.1.5", "node2", "-INFINITY", "100", "STREAMING|SYNC", "node2"]);
    expect(await transientOf("node2")).to.eql({ "master-db": "-INFINITY", pingd: "2" });
    expect(await cluster.ok("status")).to.match(/Node attributes.*node3 +master-db=100/s);
  });

  it("prints and exits as Pacemaker's tools do", async () => {
    for (const [line, expected] of [
      ["attrd_updater -N node2 -n pingd -v 0 -d 1h", ""],
      ["attrd_updater -n pingd -Q -A", 'name="pingd" host="node2" value="0"'],
      ["attrd_updater -n pingd -Q", 105],
      ["crm_attribute -N node2 -t status -P ^master-", "scope=status  name=master-db value=-INFINITY"],
      ["crm_attribute -l reboot -n count -v value+=5", ""],
      ["crm_attribute -l reboot -n count -v value++", ""],
      ["crm_attribute -l reboot -n count", "scope=status  name=count value=6"],
      ["crm_attribute -l reboot -P ^c -D", ""],
      ["crm_attribute -l reboot -n count -D", ""],
      ["crm_attribute -l reboot -n count -Gq", 105],
      ["crm_attribute -l reboot -n count -Gq -d none", "none"],
      ["crm_attribute -N node9 -n a", 105],
      ["crm_attribute -N node9 -l reboot -n a -v 1", 105],
      ["crm_attribute -z -n cpu -v 2", ""],
      ["crm_attribute -N NODE1 -z -n cpu", "scope=nodes  name=cpu value=2"],
      ["crm_master -r db -v 7", ""],
      ["crm_attribute -N node1 -n master-db -D", "Deleted nodes attribute: id=nodes-node1-master-db name=master-db"],
      ["crm_attribute -n db_REPL_INFO -s other -v node3", ""],
      ["crm_attribute -n db_REPL_INFO -v node1", 109],
      ["crm_attribute -n db_REPL_INFO -s other", "scope=crm_config  name=db_REPL_INFO value=node3"],
      ["crm_attribute -n maintenance-mode -v perhaps", 78],
    ] as const) {
      expect(await tool(line), line).to.equal(expected);
    }
    expect(await transientOf("node2")).to.include({ pingd: "2" });
  });

  it("has crmsh's commands for them", async () => {
    await cluster.ok("node", "status-attr", "node3", "set", "standby", "on", "--wait");
    expect(await cluster.ok("node", "status-attr", "node3", "show", "standby")).to.equal(
      "scope=status  name=standby value=on\n",
    );
    expect((await cluster.status()).nodes[2].state).to.equal("standby");
    expect(await cluster.ok("node", "online", "node3")).to.equal("node node3: online\n");
    await cluster.ok("node", "utilization", "node1", "delete", "cpu");
    expect((await cluster.run("node", "utilization", "node1", "show", "cpu")).code).to.equal(105);
    expect(existsSync(join((await cluster.ok("compat", "path")).trim(), "crm_attribute"))).to.equal(true);
  });

  it("unfences each node on itself, and follows a ticket", async () => {
    writeFileSync(inScratch("start.sh"), "");
    writeFileSync(inScratch("agents/fence_disk"), FENCE_DISK, { mode: 0o755 });
    await cluster.load(`primitive disk stonith:fence_disk pcmk_host_list=node2 meta provides=unfencing
                        rsc_ticket db-site site: db`);
    expect(await cluster.locate("db")).to.equal(undefined);
    expect(await cluster.ok("ticket", "grant", "site")).to.match(/^site +granted/);
    expect([await cluster.locate("db"), linesOf("unfenced")]).to.eql(["node2", ["node2 on node2"]]);
    expect((await cluster.run("ticket", "revoke", "sight")).code).to.equal(105);
  });

  it("serves a stop during a shutdown, and keeps the resource for that node until a refresh", async () => {
    writeFileSync(inScratch("stop.sh"), "crm_attribute --promotion -D; attrd_updater -D -n pingd -d 5s; echo deleted");
    expect(await tool("crm_attribute -n shutdown-lock -v true")).to.equal("");
    process.kill(cluster.daemonPid("node2"), "SIGTERM");
    await until("node2 to shut down", () => cluster.daemonPid("node2") === undefined);
    await cluster.ok("wait");
    expect([linesOf("stop.out"), await cluster.locate("db")]).to.eql([["deleted"], undefined]);
    expect(await tool("crm_attribute -N node2 -p db -G")).to.equal(105);
    await cluster.ok("resource", "refresh", "db", "node2");
    expect(await cluster.locate("db")).to.be.oneOf(["node1", "node3"]);
  });
});
