import { mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect } from "chai";
import { type Appender, Journal, manifestsOf, Workload } from "../support/appender.ts";
import { LABS } from "../support/ceph.ts";
import { needs } from "../support/needs.ts";
import { until } from "../support/until.ts";
import { type LabCluster, NODES, openCluster, othersThan } from "./cluster.ts";
import { cutOff, type Fault, freeze, kill } from "./faults.ts";
import { BRIDGE_ADDRESS } from "./lab.ts";

// Ceph runs on the bridge, so a node that is cut off from the others can still write.
describe("a pod that appends to an RBD image while its node is lost", function () {
  this.timeout(120_000).bail(true);
  let cluster: LabCluster, journal: Journal, writer: Appender, conf: string;
  const rbd = (...args: string[]) => cluster.lab.ok("bridge", ["rbd", "--conf", conf, ...args]);

  before(async function () {
    needs(this, "root", "namespaces", "ceph");
    cluster = await openCluster();
    const { lab } = cluster;
    conf = join(lab.dir, "ceph/ceph.conf");
    const env = { CEPH_LAB_ADDRESS: BRIDGE_ADDRESS };
    await Promise.all([
      lab.ok("bridge", [join(LABS, "ceph-lab"), "up", join(lab.dir, "ceph")], { env }),
      cluster.found(),
    ]);
    await cluster.load(`primitive power stonith:fence_lab params pcmk_host_list="${NODES.join(" ")}"`);
    await rbd("create", "log", "--size", "4", "--image-feature", "exclusive-lock");

    journal = new Journal(join(lab.dir, "journal"));
    const workload = new Workload("log", conf, journal);
    await cluster.ok(NODES[0], ["apply", "-f", "-"], manifestsOf(workload.staticVolume(), workload.statefulSet()));
    writer = await journal.nextWriter();
  });

  afterEach(function () {
    if (this.currentTest.state !== "failed") return;
    const dir = mkdtempSync(join(tmpdir(), "systole-faults-"));
    cluster.keepLogs(dir);
    console.error(`The logs are in ${dir}`);
  });

  after(() => cluster?.lab.close());

  async function survive(loss: (node: string) => Fault): Promise<void> {
    const { lab } = cluster;
    const { node } = writer;
    await loss(node).strike(cluster);
    writer = await journal.nextWriter(writer);
    expect(writer.node).not.to.equal(node);

    await Promise.all([lab.heal(), lab.power("thaw", node)]);
    if (!lab.record.isOn(node)) await cluster.boot(node);
    await until(`${node} to rejoin`, async () => {
      const { nodes } = await cluster.status(othersThan(node)[0]);
      return nodes.every(({ state }) => state === "online");
    });
    await cluster.ok(node, ["wait"]);

    const appended = () => journal.writers().at(-1).acks.length;
    const before = appended();
    await until("the appends to go on", () => appended() > before);
    writer = journal.writers().at(-1);
    expect(journal.overlaps()).to.eql([]);
    expect(await journal.losses(() => rbd("export", "--no-progress", "log", "-"))).to.eql([]);
  }

  for (const [what, loss] of Object.entries({ killed: kill, frozen: freeze, "cut off": cutOff })) {
    it(`has one writer and every acknowledged append when the node is ${what}`, () => survive(loss));
  }

  it("has them also with fencing off, when the node is cut off and its writer lives on", async () => {
    await cluster.load("property stonith-enabled=false");
    const page = cluster.lab.record.turnPage("fencing is off");
    await survive(cutOff);
    expect(page.entries({ kind: "off" })).to.eql([]);
  });
});
