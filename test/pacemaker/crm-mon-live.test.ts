import { expect } from "chai";
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { type Cluster, startCluster, SYSTOLE } from "../support/cluster.ts";
import { needs } from "../support/needs.ts";
import { until } from "../support/until.ts";

const CONFIGURATION = `
primitive web ocf:systole:dummy op monitor interval=1s
primitive db ocf:pacemaker:Stateful
clone db-clone db meta promotable=true
location web-home web 100: node2`;

describe("crm_mon and crm_simulate on a live cluster", function () {
  this.timeout(120_000);
  let cluster: Cluster;
  const env = () => ({ ...cluster.env, PATH: `${join(dirname(SYSTOLE), "compat")}:${cluster.env.PATH}` });
  const sh = async (script: string) => (await promisify(execFile)("bash", ["-ec", script], { env: env() })).stdout;
  before(async function () {
    needs(this, "pacemaker-resource-agents", "resource-agents");
    cluster = await startCluster({ configuration: CONFIGURATION });
    await until("a primary", async () => (await sh("crm_mon -1")).includes("Promoted: ["));
  });
  after(() => cluster?.stop());

  it("shows nodes and resources", async () => {
    const text = await sh("crm_mon");
    expect(text).to.match(/Current DC: node\d \(version 2\.1\.5\) - partition with quorum/);
    expect(text).to.match(/Last change: {2}\w{3} \w{3} .* via systole on /);
    expect(text).to.include("* Online: [ node1 node2 node3 ]").and.include("web\t(ocf:systole:dummy):\t Started node2");
  });

  it("implies the properties that Pacemaker writes by itself", async () => {
    expect(await sh("crm_attribute -Gq -n dc-version; crm_attribute -Gq -n cluster-infrastructure")).to.equal(
      "2.1.5\nsystole\n",
    );
  });

  it("shows the same resources from a pipe, as the redis agent has it do", async () => {
    const flags = "-1 --output-as=xml --include=none,resources";
    const piped = await sh(
      `CIB_file=<(cibadmin -Q | sed 's/validate-with="[^"]*"/validate-with="none"/') crm_mon ${flags}`,
    );
    expect(piped)
      .to.include('role="Promoted"')
      .and.equal(await sh(`crm_mon ${flags}`));
  });

  it("simulates the loss of a node, and changes nothing", async () => {
    const text = await sh("crm_simulate -LS --node-fail node2");
    expect(text)
      .to.include("* Fence (reboot) node2")
      .and.match(/Move +web +\( +node2 -> node[13] \)/);
    expect(text.split("Revised")[1]).to.include("OFFLINE: [ node2 ]");
    expect(await cluster.locate("web")).to.equal("node2");
  });

  it("redraws a terminal as the cluster changes, takes keys, and restores it", async () => {
    const child = spawn("script", ["-qec", "stty rows 50; exec crm_mon -i 1h", "/dev/null"], {
      env: { ...env(), TERM: "xterm" },
    });
    let screen = "";
    child.stdout.on("data", (chunk) => (screen += chunk));
    try {
      await until("the first screen", () => screen.includes("Started node2"));
      await cluster.ok("resource", "stop", "web");
      child.stdin.write("r");
      await until("the stopped resource", () => screen.includes("Stopped (disabled)"));
      await cluster.ok("node", "standby", "node3");
      await until("the standby", () => screen.includes("Node node3: standby"));
      child.stdin.write("q");
      expect(await once(child, "close")).to.deep.equal([0, null]);
      expect(screen).to.include("\x1b[?1049l");
    } finally {
      child.kill();
    }
  });

  it("shows a fence", async () => {
    await cluster.ok("node", "fence", "node3");
    await until("the fence", async () => /Fencing History:\n.* of node3 successful/.test(await sh("crm_mon -1 -m")));
    expect(await sh("crm_mon --output-as=xml")).to.match(/<fence_event .*target="node3".* status="success"/);
  });

  it("says that quorum is lost where monitoring checks look for it", async () => {
    await cluster.ok("local", "kill", "node2");
    await until("the loss of quorum", async () => (await sh("crm_node -q")) === "0\n");
    expect(await sh("crm cluster status")).to.include("Current DC: node1 (version 2.1.5) - partition WITHOUT quorum");
    expect(await sh("crm_mon --output-as=xml")).to.match(/<current_dc .*name="node1".* with_quorum="false"/);
  });
});
