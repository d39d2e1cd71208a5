import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "chai";
import { type Cluster, startCluster } from "../support/cluster.ts";
import { tempDir } from "../support/temp.ts";
import { runOurs } from "../support/small-cib.ts";
import { until } from "../support/until.ts";

const dir = tempDir();
/** It cuts no power, so it is only ever used against a node that is off. */
const AGENT = `#!/bin/sh
eval "$(grep -E '^(action|nodename)=')"
case $action in
  list) printf 'node3,third\\nprinter,\\n' ;;
  metadata) echo '<resource-agent name="fence_mock"><actions><action name="list"/></actions></resource-agent>' ;;
  off | on | reboot) echo "$action $nodename" >>${dir}/calls ;;
esac
! [ -e ${dir}/broken ]
`;

describe("crm_node and stonith_admin in a live cluster", function () {
  this.bail(true);
  let cluster: Cluster;
  const call = (line: string) => runOurs(line.split(" "), { SYSTOLE_DIR: join(cluster.dir, "node1") });
  async function ok(line: string) {
    const { code, stdout, stderr } = await call(line);
    expect(code, `${line}: ${stderr}`).to.equal(0);
    return stdout;
  }

  before(async () => {
    mkdirSync(join(dir, "init.d"));
    writeFileSync(join(dir, "fence_mock"), AGENT, { mode: 0o755 });
    const script =
      'f=$HA_VARRUN/mail; case $1 in start) touch "$f" ;; stop) rm -f "$f" ;; *) [ -e "$f" ] || exit 3 ;; esac';
    writeFileSync(join(dir, "init.d/mail"), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
    cluster = await startCluster({
      env: { SYSTOLE_AGENT_PATH: dir, SYSTOLE_INIT_DIR: join(dir, "init.d") },
      configuration: `primitive mail lsb:mail op monitor interval=1s
        location home mail 100: node3`,
    });
    // The tools run in this process, and look for agents as it does.
    process.env.SYSTOLE_AGENT_PATH = dir;
  });
  after(async () => {
    delete process.env.SYSTOLE_AGENT_PATH;
    await cluster?.stop();
  });

  it("name the nodes", async () => {
    const lines = ["-n", "-i", "-N 2", "-q", "-p", "-l"].map((flags) => ok(`crm_node ${flags}`));
    const list = "1 node1 member\n2 node2 member\n3 node3 member\n";
    expect(await Promise.all(lines)).to.eql(["node1\n", "1\n", "node2\n", "1\n", "node1 node2 node3 \n", list]);
    expect(await call("crm_node -N 9")).to.include({ code: 105 });
    expect((await call("crm_node -R node2 --force")).stderr).to.include("systole cluster leave node2");
  });

  it("find an attribute by its id", async () => {
    await ok("crm_attribute -l forever -n rack -i my-rack -v 7");
    expect(await ok("crm_attribute -N node1 -i my-rack")).to.equal("scope=nodes id=my-rack name=rack value=7\n");
    expect(await ok("crm_attribute -N node1 -n rack -q")).to.equal("7\n");
    await ok("attrd_updater -n load -U 3");
    expect(await ok("attrd_updater -n load --output-as=xml")).to.include(
      '<attribute name="load" value="3" host="node1"/>',
    );
  });

  it("refuse to call a running node down", async () => {
    expect((await call("stonith_admin --confirm node2")).stderr).to.include("node2 is running");
    expect(await call("stonith_admin --fence node9")).to.include({ code: 105 });
  });

  it("power a node off, though stonith-action is reboot, and its init script moves", async () => {
    expect(await cluster.locate("mail")).to.equal("node3");
    expect(await ok("stonith_admin --last node3")).to.equal("Node node3 has never been fenced\n");
    await ok("stonith_admin --fence node3");
    expect(await cluster.processes("node3")).to.eql([]);
    expect(await ok("crm_node -l")).to.include("3 node3 lost\n");
    await until("the history", async () =>
      (await ok("stonith_admin -H *")).startsWith("turning off of node3 successful"),
    );
    expect(await ok("stonith_admin -H node3 -q")).to.match(/^\d{10}\n$/);
    expect(await ok("stonith_admin -H node3 --output-as=xml")).to.include('<fence_event action="off" target="node3"');
    expect(await ok("stonith_admin -n -h 3")).to.include("Node 3 last fenced at: ");
    await until("mail to move", async () => ["node1", "node2"].includes(await cluster.locate("mail")));
  });

  it("register, list and query devices and levels", async () => {
    await ok("stonith_admin --register pdu --agent fence_mock -o ip=a -o login=b");
    await ok("stonith_admin --register-level node3 --index 1 --device pdu");
    expect(await cluster.ok("configure", "show")).to.match(/ip=a login=b[^]*fencing_topology[^]*node3: pdu/);
    expect(await ok("stonith_admin -L")).to.equal("local-power\npdu\n2 fence devices found\n");
    expect(await ok("stonith_admin -l node3 -q")).to.equal("local-power\npdu\n");
    expect(await ok("stonith_admin -l node2")).to.equal("local-power\n1 fence device found\n");
    expect(await ok("stonith_admin -s pdu -q")).to.equal("node3\nprinter\n");
    expect(await ok("stonith_admin -I")).to.include("fence_mock\n");
    expect(await ok("stonith_admin -M -a fence_mock")).to.include('<resource-agent name="fence_mock">');
    expect(await ok("stonith_admin -K -a fence_mock")).to.equal("Validation of fence_mock succeeded\n");
    await ok("stonith_admin --query pdu");
    expect(await call("stonith_admin --query absent")).to.include({ code: 105 });
    expect(await call("stonith_admin --register mail --agent fence_mock")).to.include({ code: 108 });
  });

  it("switch a node that is down, and no other", async () => {
    for (const flags of ["-F node3 --tolerance 600", "-B node3", "-U node3", "-U node2"])
      await ok(`stonith_admin ${flags}`);
    expect(readFileSync(join(dir, "calls"), "utf8")).to.equal("reboot node3\non node3\n");
    await ok("crm_resource -r pdu -m -p provides -v unfencing");
    expect((await call("stonith_admin -U node3")).stderr).to.include("unfenced by the cluster when it joins");
    await ok("crm_resource -r pdu -m -d provides");
    expect(readFileSync(join(dir, "calls"), "utf8").match(/on node3/g)).to.have.length(1);
    writeFileSync(join(dir, "broken"), "");
    for (const flags of ["-F node3", "-Q pdu"]) expect(await call(`stonith_admin ${flags}`)).to.include({ code: 1 });
  });

  it("clean up", async () => {
    for (const flags of ["-d node3 -i 1", "-D pdu", "-H * --cleanup"]) await ok(`stonith_admin ${flags}`);
    expect(await cluster.ok("configure", "show")).not.to.match(/pdu|fencing_topology/);
    expect(await ok("stonith_admin -H * -V")).to.equal("0 events found\n");
    expect(await cluster.ok("history")).to.include("start mail");
  });

  it("switch on no node that the cluster has yet to fence", async () => {
    await cluster.ok("local", "boot", "node3");
    await cluster.load(`primitive pdu stonith:fence_mock params pcmk_host_list=node3 meta is-managed=false
      fencing_topology node3: pdu`);
    await cluster.ok("local", "kill", "node3");
    await until("node3 to be lost", async () => (await ok("crm_node -p")) === "node1 node2 \n");
    expect((await call("stonith_admin -U node3")).stderr).to.include("may be about to be fenced");
    await ok("stonith_admin --confirm node3");
    expect((await cluster.status()).nodes[2].state).to.equal("offline");
  });

  it("tell of a lost quorum", async () => {
    await cluster.ok("local", "kill", "node2");
    await until("no quorum", async () => (await ok("crm_node -q")) === "0\n");
    expect(await ok("crm_node -p")).to.equal("node1 \n");
  });
});
