import { expect } from "chai";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { needs } from "../support/needs.ts";
import { IMPATIENT, NODES, service, useStage } from "../support/stage.ts";
import { until } from "../support/until.ts";

/** Logs its environment for each action but monitor, as one line. */
const SCRIBE = `#!/bin/sh
state=$HA_RSCTMP/$OCF_RESOURCE_INSTANCE
case $1 in
  meta-data) echo '<resource-agent name="scribe"><parameters><parameter name="log"/></parameters></resource-agent>'; exit ;;
  validate-all) exit ;;
  monitor) [ -e "$state" ] && exit 0 || exit 7 ;;
  start) touch "$state" ;;
  stop) rm -f "$state" ;;
esac
echo "$(env | sed -n 's/^OCF_RESKEY_CRM_meta_//p' | tr '\\n' '|')instance=$OCF_RESOURCE_INSTANCE" >>"$OCF_RESKEY_log"
`;

describe("clones and rules in a cluster", () => {
  const stage = useStage();
  const stateFile = (node: string, name: string) => join(stage.cluster.dir, node, "run/resource-agents", name);
  const nodesOf = async (id: string) => (await stage.resource(id)).instances.map(({ node }) => node).sort();

  function installScribe() {
    const log = join(stage.cluster.scratch, "scribe.log");
    writeFileSync(join(stage.cluster.scratch, "agents/test/scribe"), SCRIBE, { mode: 0o755 });
    writeFileSync(log, "");
    const lines = () => readFileSync(log, "utf8").split("\n").filter(Boolean);
    const calls = () => lines().map((line) => Object.fromEntries(line.split("|").map((pair) => pair.split("="))));
    return { primitive: `primitive db ocf:test:scribe params log=${log}\n`, calls };
  }

  async function operationsSince(count: number) {
    const entries = (await stage.client.history()).slice(count);
    const operations = entries.filter((entry) => entry.type === "operation" && entry.action !== "probe");
    return operations.map(({ action, node }) => `${action} on ${node}`);
  }

  it("notifies the other instances before and after a stop", async () => {
    const { primitive, calls } = installScribe();
    await stage.load(`${primitive}clone dbs db meta notify=true`);
    const earlier = calls().length;
    await stage.load("location no dbs -inf: node3");
    const since = calls().slice(earlier);
    expect(since.map(({ name, notify_type }) => notify_type ?? name).join(" ")).to.equal("pre pre pre stop post post");
    for (const call of since) {
      expect(call).to.include({ instance: "db", clone_max: "3", globally_unique: "false", notify: "true" });
      expect(call).to.include({ notify_stop_uname: "node3", notify_start_uname: " ", notify_master_uname: " " });
      expect(call.notify_active_uname.split(" ")).to.have.members(NODES);
    }
    expect(since.at(-1).notify_operation).to.equal("stop");
  });

  it("runs the instances of a unique clone under their numbers", async () => {
    const { primitive, calls } = installScribe();
    const clone = (max: number) =>
      `${primitive}clone dbs db meta globally-unique=true clone-node-max=2 clone-max=${max}`;
    await stage.load(clone(4));
    const starts = calls().map(({ instance, clone }) => `${instance} ${clone}`);
    expect(starts).to.have.members(["db:0 0", "db:1 1", "db:2 2", "db:3 3"]);
    await stage.load(clone(3));
    expect(
      calls()
        .slice(4)
        .map(({ name, instance }) => `${name} ${instance}`),
    ).to.eql(["stop db:3"]);
  });

  it("starts a cloned group in order on each node", async () => {
    await stage.load(`primitive fs ocf:systole:dummy params delay=50ms\nprimitive app ocf:systole:dummy
      group stack fs app\nclone stacks stack`);
    const starts = (await stage.client.history()).filter(
      ({ action, resource }) => action === "start" && /^(fs|app)$/.test(resource),
    );
    for (const node of NODES) {
      expect(starts.filter((entry) => entry.node === node).map(({ resource }) => resource)).to.eql(["fs", "app"]);
    }
  });

  it("migrates a resource live, and reloads it", async () => {
    const vm = (setting: string) =>
      `primitive vm ocf:systole:dummy params setting=${setting} meta allow-migrate=true\n`;
    await stage.load(`${vm("one")}location home vm 100: node1`);
    const earlier = (await stage.client.history()).length;
    await stage.load("location home vm 100: node2");
    await stage.load(vm("two"));
    const expected = ["migrate_to on node1", "migrate_from on node2", "stop on node1", "reload on node2"];
    expect(await operationsSince(earlier)).to.eql(expected);
    expect(readFileSync(stateFile("node2", "dummy-vm.state"), "utf8")).to.equal("two\n");
    expect(existsSync(stateFile("node1", "dummy-vm.state"))).to.equal(false);
  });

  it("places by capacity", async () => {
    const nodes = NODES.map((node) => `node ${node} utilization cpu=${node === "node2" ? 4 : 1}\n`).join("");
    const services = ["big", "bigger"].map((id, i) => service(id, "node1", `utilization cpu=${3 + i}`)).join("");
    await stage.load(`${nodes}${services}property placement-strategy=utilization`);
    expect([await nodesOf("big"), await nodesOf("bigger")]).to.eql([["node2"], []]);
  });

  it("orders and colocates by resource sets", async () => {
    await stage.load(`${service("p")}${service("q")}${service("r", "node3")}
      order o Mandatory: r ( q p )\ncolocation c inf: ( p q ) r`);
    const story = stage.witness.story("p", "q", "r");
    expect(story[0]).to.equal("start r on node3");
    expect(story.slice(1)).to.have.members(["start p on node3", "start q on node3"]);
  });

  it("changes a parameter and a place when a date passes", async () => {
    const soon = new Date(Date.now() + 2000).toISOString().replace(/\.\d+/, "");
    await stage.load(`node node3 attributes tier=night
      primitive db ocf:systole:dummy params 2: rule date gt ${soon} and tier eq night fake=late setting=late \\
        params 1: setting=early
      location day db 50: node1
      location night db rule 100: tier eq night and date gt ${soon}`);
    await until("db to move", async () => (await nodesOf("db")).join() === "node3");
    await stage.client.settle();
    expect(readFileSync(stateFile("node3", "dummy-db.state"), "utf8")).to.equal("late\n");
  });

  it("promotes the stock Stateful agent elsewhere when its node is lost", async function () {
    needs(this, "resource-agents");
    const promoted = async () => (await stage.resource("db")).instances.filter(({ role }) => role === "Promoted");
    const [controller] = await stage.roles();
    await stage.load(`primitive db ocf:heartbeat:Stateful \\
        op monitor interval=1s role=Promoted op monitor interval=2s role=Unpromoted
      clone dbs db meta promotable=true notify=true
      location first dbs role=Promoted 100: ${controller}
      ${IMPATIENT}`);
    await until("a promotion there", async () => (await promoted()).map(({ node }) => node).join() === controller);
    await stage.client.settle();

    await stage.killDaemon(controller);
    const [{ node }] = await until("a promotion elsewhere", async () => {
      const instances = await promoted().catch(() => []);
      return instances.length === 1 && instances[0].node !== controller && instances;
    });
    expect(stage.witness.story(controller)).to.eql([`fence ${controller}`]);
    expect(readFileSync(stateFile(node, "Stateful-db.state"), "utf8")).to.match(/^(master|Promoted)/);
  });
});
