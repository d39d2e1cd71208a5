import { expect } from "chai";
import { execFileSync } from "node:child_process";
import { chmodSync, copyFileSync, existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { emptyConfiguration } from "../../src/cib/resources.ts";
import { printCib } from "../../src/formats/xml/print.ts";
import { readIfPresent } from "../../src/local/process-record.ts";
import { type Cluster, startCluster } from "../support/cluster.ts";
import { skipForLackOf } from "../support/needs.ts";
import { tempDir } from "../support/temp.ts";
import { until } from "../support/until.ts";

const SAMPLE = "/usr/share/pacemaker/alerts/alert_file.sh.sample";

/** Appends one line to its recipient: the node that ran it, and its variables. */
const RECORDER = `#!/bin/sh
line=$({ echo "on=\${SYSTOLE_DIR##*/}"; env | grep -E '^(CRM_|colour=)' | sed 's/^CRM_alert_//'; } | tr '\\n' '\\t')
printf '%s\\n' "$line" >>"$CRM_alert_recipient"
`;

const AGENT = `#!/bin/sh
case $1 in
  meta-data) echo '<resource-agent name="flag"><parameters><parameter name="file"/></parameters></resource-agent>' ;;
  start) touch "$OCF_RESKEY_file.$OCF_RESKEY_CRM_meta_on_node" ;;
  stop) rm -f "$OCF_RESKEY_file.$OCF_RESKEY_CRM_meta_on_node" ;;
  monitor) test -e "$OCF_RESKEY_file.$OCF_RESKEY_CRM_meta_on_node" || exit 7 ;;
esac
`;

const BROKEN_DEVICE = `#!/bin/sh
eval "$(grep -E '^(action|password)=')"
[ "$action" != reboot ] || { echo "cannot log in with $password" >&2; exit 1; }
`;

describe("alerts on a live cluster", function () {
  this.timeout(120_000);
  let cluster: Cluster;
  const path = (name: string) => join(cluster.scratch, name);
  const install = (name: string, script: string) => writeFileSync(path(name), script, { mode: 0o755 });
  const logOf = (node: string) => readIfPresent(join(cluster.dir, node, "systole.log")) ?? "";
  const crm = (env, ...args: string[]) => execFileSync("/usr/sbin/crm", args, { env: { ...process.env, ...env } });

  const events = (file: string, wanted: Record<string, string> = {}) =>
    (readIfPresent(path(file)) ?? "")
      .split("\n")
      .filter(Boolean)
      .map((line) => Object.fromEntries(line.split("\t").map((pair) => pair.split(/=(.*)/s, 2))))
      .filter((event) => Object.entries(wanted).every(([name, value]) => event[name] === value));
  const event = (file: string, wanted: Record<string, string>) =>
    until(`an alert with ${JSON.stringify(wanted)}`, () => events(file, wanted)[0], 60_000);

  before(async function () {
    if (!existsSync(SAMPLE) || !existsSync("/usr/sbin/crm")) skipForLackOf(this, "Pacemaker's sample alert and crmsh");
    const devices = tempDir();
    writeFileSync(join(devices, "fence_broken"), BROKEN_DEVICE, { mode: 0o755 });
    cluster = await startCluster({ agents: { flag: AGENT }, env: { PATH: `${devices}:${process.env.PATH}` } });
    install("record", RECORDER);
    install("hang", "#!/bin/sh\nexec sleep 600\n");
    install("spill", '#!/bin/sh\necho "cannot reach $CRM_alert_recipient as $password" >&2\nexit 3\n');
    copyFileSync(SAMPLE, path("alert_file.sh"));
    chmodSync(path("alert_file.sh"), 0o755);
    await cluster.load(`
      alert all ${path("record")} attributes colour=red meta timestamp-format="%Y %s" \\
        to ${path("all")} to { ${path("blue")} attributes colour=blue } to ${path("off")} meta enabled=false
      alert some ${path("record")} select attributes { mood } to ${path("some")}
      alert sample ${path("alert_file.sh")} to ${path("sample")}
      alert stuck ${path("hang")} meta timeout=10min select resources
      alert slow ${path("hang")} meta timeout=200ms select resources
      alert absent ${path("absent")} select resources
      alert spill ${path("spill")} attributes password=hunter22 select resources to https://hooks.example/T0KEN
      primitive web ocf:test:flag params file=${path("web")} op monitor interval=1s
      location web-home web 100: node2`);
  });

  after(() => cluster?.stop());

  it("tells each recipient of an operation, on the node where it ran", async () => {
    const start = await event("all", { rsc: "web", task: "start" });
    expect(start).to.include({ on: "node2", node: "node2", kind: "resource", desc: "ok", version: "2.1.5" });
    expect(start).to.include({ rc: "0", target_rc: "0", status: "0", interval: "0", colour: "red" });
    expect(start).to.include({ recipient: path("all"), CRM_notify_rsc: "web" });
    expect(start.timestamp).to.equal(
      `${new Date(start.timestamp_epoch * 1000).getFullYear()} ${start.timestamp_epoch}`,
    );
    for (const name of ["exec_time", "timestamp_usec", "node_sequence"]) expect(start[name]).to.match(/^\d+$/);
    expect(await event("blue", { rsc: "web", task: "start" })).to.include({ colour: "blue" });
    expect(existsSync(path("off"))).to.equal(false);
  });

  it("tells of a failure and its recovery in order, while another agent hangs", async () => {
    await event("all", { rsc: "web", task: "monitor", interval: "1000" });
    rmSync(path("web.node2"));
    await until("the recovery", () => events("all", { rsc: "web" }).length >= 6);
    const told = events("all", { rsc: "web" });
    expect(told.map(({ task, desc }) => `${task} ${desc}`).join(", ")).to.equal(
      "start ok, monitor ok, monitor not running, stop ok, start ok, monitor ok",
    );
    const numbers = told.map(({ node_sequence }) => Number(node_sequence));
    expect(numbers).to.eql([...new Set(numbers)].sort((left, right) => left - right));
  });

  it("logs an agent that fails, is missing or takes too long, without secrets", async () => {
    for (const words of ["alert slow failed: timed out after 0.2s", "does not exist", "cannot reach ****** as ******"])
      await until(words, () => logOf("node2").includes(words));
    expect(logOf("node2")).not.to.match(/hunter22|T0KEN/);
    await cluster.ok("configure", "delete", "stuck", "slow", "absent", "spill");
  });

  it("tells of the attributes that were selected", async () => {
    const tools = (await cluster.ok("compat", "path")).trim();
    const env = { ...cluster.env, SYSTOLE_DIR: join(cluster.dir, "node1") };
    for (const args of ["-n other -U 1", "-n mood -U good", "-n mood -D"])
      execFileSync(join(tools, "attrd_updater"), ["-N", "node3", ...args.split(" ")], { env });
    await cluster.ok("node", "attribute", "node3", "set", "mood", "calm");
    await event("some", { kind: "attribute", attribute_value: "calm" });
    expect(events("some").map((it) => [it.node, it.attribute_name, it.attribute_value])).to.eql(
      ["good", undefined, "calm"].map((value) => ["node3", "mood", value]),
    );
    expect(events("all", { kind: "attribute" })).to.eql([]);
  });

  it("prints what crmsh reads to the same alerts, and reads what crmsh prints", async () => {
    const env = { CIB_file: path("cib.xml") };
    const shown = await cluster.ok("configure", "show", "all", "some");
    writeFileSync(env.CIB_file, printCib(emptyConfiguration()));
    writeFileSync(path("alerts.crm"), shown);
    crm(env, "-F", "configure", "load", "update", path("alerts.crm"));
    for (const text of [
      String(crm(env, "configure", "show")),
      /<alerts>.*<\/alerts>/s.exec(readFileSync(env.CIB_file, "utf8"))[0],
    ]) {
      await cluster.load(text);
      expect(await cluster.ok("configure", "show", "all", "some")).to.equal(shown);
    }
  });

  it("acts on alerts that an earlier release kept as XML", async () => {
    const text = `<alerts><alert id="old" path="${path("record")}"><recipient id="r" value="${path("old")}"/></alert></alerts>`;
    const client = await cluster.client();
    await client.edit((configuration) => ({ ...configuration, foreign: [{ name: "alerts", text }] }));
    await cluster.ok("resource", "stop", "web");
    await event("old", { rsc: "web", task: "stop" });
    expect(await cluster.ok("configure", "show", "old")).to.contain('id="old"');
    await cluster.ok("configure", "delete", "old");
    expect((await client.configuration()).configuration.foreign).to.eql([]);
    await cluster.ok("resource", "start", "web");
  });

  it("tells on every other node of one that is lost with the store's primary, fenced and back", async () => {
    await cluster.ok("local", "kill", "node1");
    for (const on of ["node3", "node2"]) {
      const fence = await event("all", { on, kind: "fencing", node: "node1" });
      expect(fence).to.include({ rc: "0", task: "st_notify_fence" });
      expect(fence.desc).to.match(/^Operation reboot of node1 by node\d .*: OK \(local-power\)$/);
    }
    await cluster.ok("local", "boot", "node1");
    for (const on of ["node3", "node2", "node1"])
      await event("all", { on, node: "node1", nodeid: "1", desc: "member" });
    const turns = events("all", { on: "node3", kind: "node" }).map(({ node, desc }) => `${node} ${desc}`);
    expect(turns).to.eql(["node1 lost", "node1 member"]);
  });

  it("serves Pacemaker's sample agent", () => {
    const lines = readFileSync(path("sample"), "utf8");
    expect(lines).to.match(/^\d\d:\d\d:\d\d\.\d{6}: Resource operation 'start' for 'web' on 'node2': ok$/m);
    expect(lines).to.contain("Resource operation 'monitor (1000)' for 'web' on 'node2': not running");
    expect(lines).to.contain("Node 'node1' is now 'lost'").and.contain("Fencing Operation reboot of node1");
  });

  it("tells of a fence that fails, without the device's password", async () => {
    await cluster.load(`primitive pdu stonith:fence_broken params password=hunter22 pcmk_host_list=node3
      fencing_topology node3: pdu local-power`);
    await cluster.ok("node", "fence", "node3", "--force");
    const failed = await event("all", { on: "node2", kind: "fencing", node: "node3", rc: "-201" });
    expect(failed.desc).to.match(/^Operation reboot of node3 .*: Error \(pdu.*cannot log in with \*{6}\)$/);
    await event("all", { on: "node2", kind: "fencing", node: "node3", rc: "0" });
    await cluster.ok("configure", "delete", "fencing_topology", "pdu");
    await cluster.ok("local", "boot", "node3");
    await event("all", { on: "node3", node: "node3", desc: "member" });
  });

  it("tells of silent nodes when it has no quorum, and of its last stops as it shuts down", async () => {
    await cluster.load("property quorum-timeout=3s no-quorum-policy=freeze");
    rmSync(path("all"));
    for (const node of ["node1", "node3"]) process.kill(cluster.daemonPid(node), "SIGSTOP");
    for (const node of ["node1", "node3"]) await event("all", { on: "node2", node, desc: "lost" });
    process.kill(cluster.daemonPid("node2"), "SIGTERM");
    await event("all", { on: "node2", rsc: "web", task: "stop" });
  });
});
