// Scripts as a site has them, run by a shell on a live cluster. ROUNDS=100 repeats the first that often.
import { expect } from "chai";
import { execFile } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { startCluster, type Cluster } from "../support/cluster.ts";
import { needs } from "../support/needs.ts";
import { until } from "../support/until.ts";

const ROUNDS = Number(process.env.ROUNDS ?? 3);

const CREATE_AND_START = `
cibadmin -o resource -C -X "<primitive id='$X' class='ocf' provider='systole' type='dummy'>
  <meta_attributes id='$X-meta'><nvpair id='$X-role' name='target-role' value='Stopped'/></meta_attributes>
</primitive>"
crm resource cleanup $X
crm_resource -r $X -p target-role -m -v Started
for try in $(seq 100); do
  crm_resource -r $X --locate 2>&1 | grep 'is running on' && exit
  sleep 0.1
done
exit 1`;

/** Writes down each action. */
const AGENT = `#!/bin/sh
[ "$1" = meta-data ] && exit 3
state=$HA_RSCTMP/$OCF_RESOURCE_INSTANCE
echo "$OCF_RESOURCE_INSTANCE $1 $OCF_RESKEY_CRM_meta_on_node" >> "$OCF_RESKEY_log"
case $1 in
  start) touch "$state" ;;
  stop) rm -f "$state" ;;
  monitor) sleep "\${OCF_RESKEY_pause:-0}"; [ -e "$state" ] || exit 7 ;;
esac`;

describe("crm_resource on a live cluster", function () {
  this.timeout(120_000);
  let cluster: Cluster;
  let [path, log] = ["", ""];

  const sh = (script: string, env = {}) =>
    new Promise<{ code: number; stdout: string; stderr: string }>((resolve) =>
      execFile("sh", ["-ec", script], { env: { ...cluster.env, PATH: path, ...env } }, (error, stdout, stderr) =>
        resolve({ code: Number(error?.code ?? 0), stdout, stderr }),
      ),
    );
  const ok = async (script: string, env = {}) => {
    const { code, stdout, stderr } = await sh(script, env);
    expect(code, `${script}\n${stderr}`).to.equal(0);
    return stdout;
  };
  const stopsOf = (id: string) => readFileSync(log, "utf8").match(new RegExp(`^${id} stop .*`, "gm")) ?? [];

  before(async () => {
    cluster = await startCluster({ agents: { logging: AGENT } });
    path = `${(await cluster.ok("compat", "path")).trim()}:${process.env.PATH}`;
    log = join(cluster.scratch, "actions");
    await cluster.load(`
      primitive web ocf:test:logging params log=${log}
      location web-home web 100: node1
      primitive cache ocf:test:logging params log=${log}
      clone caches cache`);
  });
  after(() => cluster?.stop());

  it(`creates, cleans up, starts and finds a resource, ${ROUNDS} times in a row`, async function () {
    this.timeout(ROUNDS * 60_000);
    for (let round = 0; round < ROUNDS; round++)
      expect(await ok(CREATE_AND_START, { X: `r${round}` })).to.match(/resource r\d+ is running on: node\d\n$/);
  });

  it("moves a resource for a while, and lets it go back", async () => {
    const moved = await ok("crm_resource -Q -M -r web -N node2 -u PT1H; crm_resource --wait; crm_resource -QW -r web");
    expect(moved).to.equal("node2\n");
    const back = await ok("crm_resource -U -r web; crm_resource --wait; crm_resource -QW -r web");
    expect(back).to.equal("Removing constraint: cli-prefer-web\nnode1\n");
  });

  it("restarts a resource, and one instance of a clone", async () => {
    const before = stopsOf("web").length;
    expect(await ok("crm_resource --restart -r web; crm_resource -QW -r web")).to.equal("node1\n");
    expect(stopsOf("web")).to.have.length(before + 1);
    await ok("crm_resource --restart -r caches -N node2 -T 60s");
    expect(stopsOf("cache")).to.eql(["cache stop node2"]);
    expect(await ok("crm_resource -QW -r caches; crm_resource -a -r caches")).to.equal("node1\nnode2\nnode3\n");
  });

  it("recovers what is declared failed, and counts the failure until it is deleted", async () => {
    const before = stopsOf("web").length;
    await ok("crm_resource --fail -r web -N node1; crm_resource --wait");
    expect(stopsOf("web")).to.have.length(before + 1);
    const count = "crm_failcount -G -q -r web -N node1";
    expect(await ok(`${count}; crm_resource -Q -C -r web -n start; ${count}`)).to.equal("1\n1\n");
    expect(await ok(`crm_failcount -D -r web -N node1; ${count}`)).to.equal("Cleaned up web on node1\n0\n");
    expect((await sh("crm_resource --fail -r web -N node2")).code).to.equal(105);
  });

  it("returns from a cleanup once the failure is gone, however slow the probe", async () => {
    await cluster.load(`primitive tardy ocf:test:logging params log=${log} pause=0.7
      location tardy-home tardy inf: node2`);
    const failures = "crm resource failcount tardy show node2; crm_mon -1 -f | grep -c 'fail-count=' || true";
    for (const cleanup of ["crm_resource -C -r tardy -N node2", "crm resource cleanup tardy node2"]) {
      await ok("crm_resource --fail -r tardy; crm_resource --wait");
      expect(await ok(`${cleanup}; ${failures}`)).to.equal(
        "Cleaned up tardy on node2\nscope=status  name=fail-count-tardy value=0\n0\n",
      );
    }
  });

  it("names the controller, which is idle only once a change is carried out", async () => {
    const controller = (await ok("crmadmin -Dq")).trim();
    expect(await ok("crmadmin -D")).to.equal(`Designated Controller is: ${controller}\n`);
    const idle = `until crmadmin -S ${controller} | grep -q S_IDLE; do sleep 0.1; done`;
    const create = "crm configure primitive late ocf:systole:dummy delay=0.5s";
    expect(await ok(`${create}; ${idle}; crm_resource -QW -r late`)).to.match(/^node\d\n$/);
    expect(await ok(`crmadmin -qS ${controller === "node1" ? "node2" : "node1"}`)).to.equal("S_NOT_DC\n");
    expect(await ok("crmadmin -N")).to.include("cluster node: node2 (2)\n");
  });

  it("puts a node in standby until it reboots", async () => {
    await cluster.ok("node", "standby", "node1", "reboot");
    expect(await ok("crm_standby -G -N node1")).to.equal("scope=status  name=standby value=on\n");
    expect(await cluster.locate("web")).to.not.equal("node1");
    expect(await ok("crm_standby -D -q -N node1; crm_resource --wait; crm_resource -QW -r web")).to.equal("node1\n");
  });

  it("answers crmsh's questions", async () => {
    expect(await cluster.ok("resource", "constraints", "web")).to.include(
      "Node node1 (score=100, id=web-home, rsc=web)",
    );
    expect(await cluster.ok("resource", "operations", "web", "node1")).to.include("web_start_0 (node=node1");
    expect(await cluster.ok("resource", "scores")).to.match(/web allocation score on node1: 10\d/);
    expect(await ok("crm node attribute node2 set rack r7; crm node show node2")).to.equal(
      "node2: member\n\track=r7\n",
    );
    expect(await cluster.ok("node", "server")).to.equal("node1\nnode2\nnode3\n");
    expect((await cluster.run("resource", "constraints", "nope")).code).to.equal(105);
    expect((await cluster.run("node", "delete", "node2")).stderr).to.include("node2 is not offline");
  });

  it("refuses to run an agent behind the cluster's back", async () => {
    const { code, stderr } = await sh("crm_resource --force-start -r web");
    expect([code, stderr.split(":")[1]]).to.eql([64, " --force-start is not supported"]);
  });

  it("has a stock agent write its traces, without a restart", async function () {
    needs(this, "resource-agents");
    const traces = join(cluster.scratch, "traces");
    await cluster.load("primitive stock ocf:heartbeat:Dummy op monitor interval=1s");
    await cluster.ok("resource", "trace", "stock", "monitor", "1s", traces);
    await until("a trace", () => existsSync(join(traces, "Dummy")) && readdirSync(join(traces, "Dummy")).length > 0);
    await cluster.ok("resource", "untrace", "stock", "--wait");
    expect(await cluster.ok("configure", "show", "stock")).to.not.include("trace");
    expect(await cluster.ok("history", "stock")).to.not.match(/\bstop\b/);
  });
});
