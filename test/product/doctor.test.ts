import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect } from "chai";
import { type Cluster, startCluster, SYSTOLE } from "../support/cluster.ts";
import { until } from "../support/until.ts";

const SLOW = `#!/bin/sh
state="$HA_RSCTMP/$OCF_RESOURCE_INSTANCE"
case $1 in
meta-data) echo '<resource-agent name="slow"><parameters/><actions><action name="start" timeout="90s"/>
  <action name="stop" timeout="2m"/><action name="monitor" timeout="45" interval="10"/></actions></resource-agent>' ;;
start) [ ! -e "$SYSTOLE_DIR/../broken" ] && touch "$state" ;;
stop) rm -f "$state" ;;
monitor) [ -e "$state" ] || exit 7 ;;
esac
`;
/** It has a cloud agent's name, and only notes that it was asked. */
const CLOUDY = '#!/bin/sh\n[ "$1" != meta-data ] || touch "$(dirname "$0")/asked"\nexit 7\n';

describe("systole doctor", function () {
  this.timeout(180_000);
  let cluster: Cluster;

  const doctor = async () => {
    const { code, stdout } = await cluster.run("doctor", "--json");
    const diagnosis = JSON.parse(stdout);
    return { code, ...diagnosis, checks: [...new Set(diagnosis.findings.map(({ check }) => check))] };
  };
  const shell = (command: string) =>
    execFileSync("sh", ["-c", `systole() { "$NODE" "$SYSTOLE" "$@"; }; ${command}`], {
      env: { ...cluster.env, NODE: process.execPath, SYSTOLE },
      stdio: "pipe",
    });
  const untilClean = () => until("a clean bill", async () => (await doctor()).code === 0);
  /** The doctor finds just these, and its own commands, run as printed, leave nothing to find. */
  const mends = async (...expected: string[]) => {
    const { code, checks, findings } = await doctor();
    expect({ code, checks }).to.eql({ code: 1, checks: expected });
    for (const command of findings.flatMap(({ commands }) => commands)) shell(command);
    await cluster.ok("wait");
    expect(await doctor()).to.deep.include({ code: 0, findings: [] });
  };

  before(async () => {
    const configuration = "property node-timeout=15s\nprimitive db ocf:systole:dummy op monitor interval=10s";
    cluster = await startCluster({ agents: { slow: SLOW, "gcp-stand-in": CLOUDY }, configuration });
  });
  after(() => cluster?.stop());

  it("finds nothing in a fresh cluster, and changes nothing", async () => {
    const before = await cluster.ok("history", "--json");
    expect(await cluster.run("doctor")).to.eql({ code: 0, stdout: "Nothing to mend.\n", stderr: "" });
    expect(await cluster.ok("history", "--json")).to.equal(before);
  });

  it("mends fencing that is off", async () => {
    await cluster.load("property stonith-enabled=false");
    expect((await cluster.run("doctor")).stdout).to.match(
      /^error no-fencing\n.*\n {4}systole .*\n\nFound 1 error\.\n$/,
    );
    await mends("no-fencing");
  });

  it("mends a stopped fence device", async () => {
    await cluster.ok("resource", "stop", "local-power");
    await mends("unfenceable-node", "node-loss");
  });

  it("mends a forgotten move and a forgotten ban", async () => {
    await cluster.ok("resource", "move", "db", "node2");
    await cluster.ok("resource", "ban", "db", "node3");
    await mends("forgotten-move");
  });

  it("mends missing and disabled monitors", async () => {
    await cluster.load(`primitive bare ocf:systole:dummy
      primitive muted ocf:systole:dummy op monitor interval=10s enabled=false
      primitive roles ocf:systole:stateful
      clone both roles meta promotable=true`);
    await mends("no-monitor");
  });

  it("mends what was left in maintenance or unmanaged", async () => {
    await cluster.ok("resource", "unmanage", "both");
    await cluster.ok("resource", "maintenance", "bare");
    await cluster.ok("node", "maintenance", "node3");
    await mends("left-alone", "node-loss");
  });

  it("mends short timeouts, whether written, lent by a template or by default", async () => {
    await cluster.load(`op_defaults timeout=30s
      rsc_template kind ocf:test:slow op monitor interval=1min timeout=5s
      primitive lent @kind
      primitive slow ocf:test:slow op start timeout=10s op monitor interval=10s`);
    await mends("short-timeout");
  });

  it("mends failures that rule a node out", async () => {
    await cluster.ok("resource", "stop", "slow");
    shell('touch "$SYSTOLE_DIR/broken"');
    expect((await cluster.run("resource", "start", "slow")).code).to.equal(1);
    await cluster.ok("wait");
    shell('rm "$SYSTOLE_DIR/broken"');
    await mends("fail-count", "stranded");
  });

  it("runs no agent that may call a cloud, and says so", async () => {
    await cluster.load("primitive far ocf:test:gcp-stand-in op monitor interval=10s meta target-role=Stopped");
    expect((await doctor()).unchecked.map(({ what }) => what)).to.eql(["the timeouts of ocf:test:gcp-stand-in"]);
    expect(existsSync(join(cluster.env.SYSTOLE_AGENT_PATH, "test/asked"))).to.equal(false);
    await cluster.ok("configure", "delete", "far", "--wait");
  });

  it("names a node that is down as unchecked, and finds the agent that it lacks once it is back", async () => {
    await cluster.ok("node", "fence", "node3");
    const { checks, unchecked } = await doctor();
    expect(checks).to.include.members(["node-down", "store-copies", "node-loss"]);
    expect(unchecked.map(({ what }) => what)).to.eql(["the agents and certificates of node3"]);

    shell("SYSTOLE_AGENT_PATH=; systole local boot node3; systole wait");
    await until("its copy of the store", async () => !(await doctor()).checks.includes("store-copies"));
    expect((await doctor()).findings[0].message).to.include("ocf:test:slow is not installed on node3,");
    await mends("missing-agent");
  });

  it("checks what it can without quorum, and brings the nodes back", async () => {
    await cluster.ok("resource", "move", "db", "node1");
    for (const node of ["node2", "node3"]) await cluster.ok("local", "kill", node);
    const { checks, findings, unchecked } = await until("the loss of quorum", async () => {
      const diagnosis = await doctor();
      return diagnosis.findings.some(({ message }) => message.includes("has no quorum")) && diagnosis;
    });
    expect(checks).to.include.members(["node-down", "forgotten-move"]);
    expect(unchecked.flatMap((gap) => gap.checks)).to.include("node-loss");
    for (const command of findings.flatMap(({ commands }) => commands)) shell(command);
    await untilClean();
  });

  it("checks the configuration on disk when the cluster is down", async () => {
    await cluster.ok("resource", "move", "db", "node1");
    await cluster.ok("local", "down");
    expect(await doctor()).to.deep.include({ code: 102, checks: ["cluster-down", "forgotten-move"] });
  });
});
