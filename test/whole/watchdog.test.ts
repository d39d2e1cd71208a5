// A cluster with no power fence. Only node3 has a watchdog, so that a busy machine gets no other node reset.
import { expect } from "chai";
import { join } from "node:path";
import { startCluster, type Cluster } from "../support/cluster.ts";
import { service } from "../support/stage.ts";
import { until } from "../support/until.ts";
import { StandInWatchdog } from "../support/watchdog.ts";
import { Witness } from "../support/witness.ts";

describe("a node with a watchdog", () => {
  let cluster: Cluster;
  let witness: Witness;
  let watchdog: StandInWatchdog;

  const victim = async () => (await cluster.status()).nodes.find(({ name }) => name === "node3");
  const boot = () => cluster.ok("local", "boot", "node3");
  const stopDaemon = async () => {
    process.kill(cluster.daemonPid("node3"), "SIGTERM");
    await until("the daemon to end", () => cluster.daemonPid("node3") === undefined);
  };

  async function runDbThere() {
    if (cluster.daemonPid("node3") === undefined) await boot();
    await until(
      "db to run on node3",
      async () => (await victim()).watchdog && (await cluster.locate("db")) === "node3",
    );
    witness.turnPage();
  }

  before(async () => {
    cluster = await startCluster();
    witness = new Witness(cluster);
    watchdog = new StandInWatchdog(join(cluster.scratch, "watchdog"), 2000, async () => {
      await cluster.ok("local", "kill", "node3");
      witness.notePowerCut("node3");
    });
    await cluster.ok("configure", "delete", "local-power");
    await cluster.load(`${service("db", "node3")}location db-heir db 50: node2
      node node3 attributes watchdog-device=${join(cluster.scratch, "absent")}
      property watchdog-timeout=2s node-timeout=1500ms quorum-timeout=2s no-quorum-policy=freeze`);
  });
  afterEach(() => expect(witness.breaches()).to.eql([]));
  after(async () => {
    watchdog?.close();
    await cluster?.stop();
  });

  it("is not admitted while its device cannot be opened, and status says why", async () => {
    await stopDaemon();
    await witness.sees({ edge: "end", action: "start", node: "node2" });
    witness.turnPage();
    const admitted = boot();
    const complaint = /node3 cannot arm its watchdog, so it is not admitted: \S+absent does not exist/;
    await until("the reason", async () => complaint.test((await cluster.run("status")).stdout));
    expect((await victim()).state).not.to.equal("online");
    expect(witness.story()).to.eql([]);

    await cluster.pipe(`node node3 attributes watchdog-device=${watchdog.path}`, "configure", "load", "update", "-");
    await admitted;
    await runDbThere();
    expect(watchdog.isCounting).to.equal(true);
  });

  it("disarms it on a clean stop", async () => {
    await runDbThere();
    await stopDaemon();
    await witness.sees({ edge: "end", action: "start" });
    await until("the magic close", () => watchdog.written.endsWith("V"));
    expect(witness.story()).to.eql(["stop db on node3", "start db on node2"]);
    expect(watchdog.expiries).to.equal(0);
  });

  for (const [fault, cause] of Object.entries({
    "it is frozen": () => cluster.ok("local", "freeze", "node3"),
    "its daemon is killed": () => process.kill(cluster.daemonPid("node3"), "SIGKILL"),
  })) {
    it(`is reset before its resource starts elsewhere when ${fault}`, async () => {
      await runDbThere();
      await cause();
      await witness.sees({ edge: "end", action: "start" });
      expect(witness.story()).to.eql(["fence node3", "start db on node2"]);
      expect(await cluster.processes("node3")).to.eql([]);
    });
  }
});
