// Drains of a real cluster, judged by what the services, their callers and the locks record.
import { expect } from "chai";
import { once } from "node:events";
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { startManifestCluster } from "../support/manifests.ts";
import { until } from "../support/until.ts";

const NODES = ["node1", "node2", "node3"];
const PODS = Array.from({ length: 10 }, (_, index) => `db-${index}`);
const PV = fileURLToPath(new URL("../../agents/pv", import.meta.url));

const SERVICE = `
const { appendFileSync, rmSync } = require("node:fs");
const { POD, NODE } = process.env;
const note = (edge) => appendFileSync(__dirname + "/log", edge + " " + POD + " " + NODE + "\\n");
const socket = __dirname + "/" + POD;
rmSync(socket, { force: true });
process.on("SIGTERM", () => (note("down"), process.exit()));
require("node:net").createServer((caller) => caller.on("error", () => {}).end(NODE)).listen(socket, () => note("up"));`;

const manifest = (home) => `
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: { name: shared }
provisioner: systole/directory
parameters: { path: /srv/volumes/pool, shared: "true" }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: { name: db-budget }
spec: { maxUnavailable: 2, selector: { matchLabels: { app: db } } }
---
apiVersion: apps/v1
kind: StatefulSet
metadata: { name: db }
spec:
  replicas: ${PODS.length}
  podManagementPolicy: Parallel
  selector: { matchLabels: { app: db } }
  template:
    metadata:
      labels: { app: db }
      annotations:
        systole/agent: ocf:systole:process
        systole/param.ready: sh ${home}/ready
    spec:
      containers:
        - name: db
          command: [${process.execPath}, ${home}/service.cjs]
          env:
            - { name: NODE, valueFrom: { fieldRef: { fieldPath: spec.nodeName } } }
            - { name: POD, valueFrom: { fieldRef: { fieldPath: metadata.name } } }
  volumeClaimTemplates:
    - metadata: { name: data }
      spec: { storageClassName: shared, accessModes: [ReadWriteOnce], resources: { requests: { storage: 1Gi } } }
`;

const eventsOf = (stdout) =>
  stdout
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line));

describe("a drain of ten pods with volumes and a budget", function () {
  this.timeout(180_000);
  let cluster, home, hold;

  const log = () => readFileSync(join(home, "log"), "utf8").trimEnd().split("\n");
  /** The most services that were down at once, from that line of their log on. */
  const mostDown = (from) => {
    const down = new Set();
    const counts = log()
      .slice(from)
      .map((line) => line.split(" "))
      .map(([edge, pod]) => (edge === "down" ? down.add(pod) : down.delete(pod), down.size));
    return Math.max(...counts);
  };
  const call = (pod) => text(connect(join(home, pod))).catch(() => "");
  const places = () => Promise.all(PODS.map(call));
  /** The node in each volume's owner record. */
  const owners = () => {
    const pool = join(cluster.volumes, "pool");
    const records = readdirSync(pool).filter((name) => name.endsWith(".systole-owner"));
    return records.map((name) => /^node=(.*)$/m.exec(readFileSync(join(pool, name), "utf8"))[1]);
  };
  const expectEmptied = async (node) => {
    const found = await places();
    expect(found).not.to.include(node).and.not.to.include("");
    expect(owners().sort()).to.eql(found.sort());
  };
  const busiest = async () => {
    const found = await places();
    const load = (node) => found.filter((place) => place === node).length;
    return NODES.toSorted((one, other) => load(other) - load(one))[0];
  };
  /** Begins a drain, and gives its command once the first release is stuck. */
  const drainUntilStuck = async (node, ...args) => {
    writeFileSync(hold, "");
    rmSync(`${hold}.reached`, { force: true });
    const child = cluster.spawn("node", "drain", node, ...args);
    const ended = Promise.all([once(child, "exit"), text(child.stdout), text(child.stderr)]);
    await until("a release to begin", () => existsSync(`${hold}.reached`));
    return { child, ended: ended.then(([[code], stdout, stderr]) => ({ code, stdout, stderr })) };
  };

  before(async () => {
    cluster = await startManifestCluster();
    [home, hold] = [join(cluster.volumes, "home"), cluster.hold];
    const path = cluster.save("db.yaml", manifest("/srv/volumes/home"));
    writeFileSync(join(home, "service.cjs"), SERVICE);
    const isUp = `grep " $OCF_RESOURCE_INSTANCE " ${home}/log | tail -n 1 | grep -q "^up .* $OCF_RESKEY_CRM_meta_on_node$"`;
    writeFileSync(join(home, "ready"), isUp);
    const agents = join(cluster.env.SYSTOLE_AGENT_PATH, "systole");
    mkdirSync(agents);
    const wait = `while [ "$1" = stop ] && [ -e ${hold} ]; do touch ${hold}.reached; sleep 0.05; done`;
    writeFileSync(join(agents, "pv"), `#!/bin/sh\n${wait}\nexec ${PV} "$@"\n`, { mode: 0o755 });
    await cluster.ok("node", "cordon", "node1", "node3");
    await cluster.ok("apply", "--wait", "--timeout", "60s", "-f", path);
    await cluster.ok("node", "uncordon", "node1", "node3");
  });
  after(() => cluster?.stop());

  it("keeps the budget while clients call, and returns when no lock names the node", async () => {
    expect(await places()).to.eql(PODS.map(() => "node2"));
    expect(await cluster.ok("node", "drain", "node2", "--dry-run")).to.match(/db-9 +moves to node[13]/);
    const from = log().length;
    let [isDraining, fewestAnswers] = [true, PODS.length];
    const calling = (async () => {
      while (isDraining) {
        // A sweep takes time. One that is silent in two sweeps on end was down in between.
        const [first, second] = [await places(), await places()];
        fewestAnswers = Math.min(fewestAnswers, PODS.filter((_, index) => first[index] || second[index]).length);
        await sleep(20);
      }
    })();
    const { code, stdout } = await cluster.run("node", "drain", "node2", "--volumes-at-once", "5", "--json");
    isDraining = false;
    expect(code, stdout).to.equal(0);
    await expectEmptied("node2");
    await calling;
    expect(mostDown(from)).to.equal(2);
    expect(fewestAnswers).to.equal(8);

    const events = eventsOf(stdout);
    expect(events[0]).to.include({ event: "began", node: "node2" });
    expect(events.at(-1)).to.include({ event: "ended", outcome: "done" });
    expect(events.filter(({ step }) => step === "moved").map(({ resource }) => resource)).to.have.members(PODS);
    expect(events.map(({ why }) => why).join()).to.include("db-budget");
    await cluster.ok("node", "uncordon", "node2");
  });

  it("times out on a stuck release, and names the volume and its holder", async () => {
    const node = await busiest();
    const from = log().length;
    const { code, stderr } = await (await drainUntilStuck(node, "--detach-timeout", "1s")).ended;
    const [, pod] = log()[from].split(" ");
    expect(code, stderr).to.equal(124);
    const reason = stderr.split("\n").find((line) => line.includes(pod));
    expect(reason)
      .to.include(node)
      .and.include((await cluster.get("pvc", `data-${pod}`)).spec.volumeName);
    expect(await cluster.ok("status")).to.match(new RegExp(`Drains\n +${node} +timed out`));
    rmSync(hold);
    await cluster.ok("wait");
    await cluster.ok("node", "uncordon", node);
  });

  it("goes on without its client and its controller, and is attached to again", async () => {
    const node = await busiest();
    const from = log().length;
    const interrupted = await drainUntilStuck(node);
    interrupted.child.kill("SIGINT");
    expect((await interrupted.ended).stderr).to.include(`The drain goes on. Run "systole node drain ${node}"`);
    const killed = cluster.spawn("node", "drain", node);
    await once(killed.stdout, "data");
    killed.kill("SIGKILL");

    const attached = cluster.spawn("node", "drain", node);
    const ended = Promise.all([once(attached, "exit"), text(attached.stderr)]);
    expect(String(await once(attached.stdout, "data"))).to.include("is under way");
    // The daemon alone, which is back before it can be missed for long: its services run on.
    const { controller } = await cluster.status();
    await cluster.ok("configure", "property", "node-timeout=15s");
    process.kill(cluster.daemonPid(controller), "SIGKILL");
    await until("the controller to end", () => cluster.daemonPid(controller) === undefined);
    rmSync(hold);
    await cluster.ok("local", "boot", controller);
    const [[code], stderr] = await ended;
    expect(code, stderr).to.equal(0);
    await expectEmptied(node);
    expect(mostDown(from)).to.equal(1);
    await cluster.ok("configure", "property", "node-timeout=3s");
    await cluster.ok("node", "uncordon", node);
  });

  it("ends when the node itself loses its power", async () => {
    await cluster.store.primary();
    const node = await busiest();
    const { ended } = await drainUntilStuck(node);
    await cluster.ok("local", "kill", node);
    rmSync(hold);
    const { code, stderr } = await ended;
    expect(code, stderr).to.equal(0);
    await expectEmptied(node);
  });
});

describe("drains, on a cluster with little on it", function () {
  this.timeout(180_000);
  let cluster;
  before(async () => (cluster = await startManifestCluster()));
  after(() => cluster?.stop());
  const cordoned = async () => (await cluster.status()).nodes.filter((node) => node.cordoned).map(({ name }) => name);

  it("fail at once under a budget that can never allow them", async () => {
    const { ok, run, locate, input } = cluster;
    await ok("apply", "--wait", "-f", input("budget-never-allows.yaml"));
    const node = await locate("broker-0");
    const other = NODES.find((name) => name !== node);
    for (const args of [[node], [node, "--dry-run"], [other, node]]) {
      const { code, stderr } = await run("node", "drain", ...args);
      expect(code, stderr).to.equal(1);
      expect(stderr).to.include("broker-budget").and.include("1 of 1 must stay");
    }
    expect(await locate("broker-0")).to.equal(node);
    expect(await cordoned()).to.eql([]);

    const loosen = (yaml) => yaml.replace("minAvailable", "maxUnavailable");
    await ok("apply", "-f", input("budget-never-allows.yaml", loosen));
    expect(await ok("node", "drain", node)).to.match(/broker-0: moved to node\d\n.*is drained: \d moved\.\n$/s);
    expect(await locate("broker-0")).to.be.oneOf(NODES.filter((name) => name !== node));
    expect((await run("node", "drain", other, "--each", "--exec", "true")).stderr).to.include("has no quorum");
    await ok("node", "uncordon", node);
  });

  it("are cancelled", async () => {
    const { ok, locate, hold } = cluster;
    const node = await locate("broker-0");
    writeFileSync(hold, "");
    await ok("node", "drain", node, "--no-wait");
    expect(await ok("status")).to.match(new RegExp(`Drains\n +${node} +under way: \\d of \\d have left`));
    expect(await cluster.run("node", "drain", node, "--timeout", "1s")).to.include({ code: 124 });
    expect(await ok("node", "drain", node, "--cancel")).to.include("is cancelled");
    expect(await ok("node", "drain", node, "--cancel")).to.include("No drain");
    rmSync(hold);
    await ok("node", "uncordon", node);
  });

  it("roll no further than the first command that fails, or hangs", async () => {
    const each = (...args) => cluster.run("node", "drain", "node2", "node3", "--each", "--exec", ...args);
    const failed = await each('echo "patching $SYSTOLE_NODE"; exit 3');
    expect(failed.code).to.equal(1);
    expect(failed.stdout).to.include("patching node2").and.not.to.include("patching node3");
    expect(failed.stderr).to.include("The command for node2 exited with 3");
    expect(await cordoned()).to.eql(["node2"]);
    await cluster.ok("node", "uncordon", "node2");
    expect(await each("sleep 600; true", "--exec-timeout", "200ms")).to.include({ code: 124 });
    await cluster.ok("node", "uncordon", "node2");
  });

  it("roll through a reboot of every node, each empty by then", async () => {
    const systole = `"${process.execPath}" "${fileURLToPath(new URL("../../dist/systole.cjs", import.meta.url))}"`;
    const command = `! ls "$SYSTOLE_DIR/$SYSTOLE_NODE/run/resource-agents" | grep running &&
      ${systole} local kill $SYSTOLE_NODE && ${systole} local boot $SYSTOLE_NODE`;
    const before = await cluster.status();
    const { code, stdout } = await cluster.run("node", "drain", "--each", "--reboots", "--json", "--exec", command);
    expect(code, stdout).to.equal(0);
    const { nodes } = eventsOf(stdout).at(-1);
    expect(nodes).to.have.members(NODES);
    expect(nodes.at(-1)).to.equal(before.controller);
    const after = await cluster.status();
    after.nodes.forEach(({ timesUp }, index) => expect(timesUp).to.be.above(before.nodes[index].timesUp));
    expect(await cordoned()).to.eql([]);
    expect(await cluster.locate("broker-0")).to.be.oneOf(NODES);
  });
});
