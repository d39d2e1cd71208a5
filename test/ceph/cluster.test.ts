import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";

import { expect } from "chai";

import { CephLab, FREE, type Image, WRITER } from "../support/ceph.ts";
import { type Cluster, startCluster } from "../support/cluster.ts";
import { needs } from "../support/needs.ts";
import { until } from "../support/until.ts";

describe("a cluster with a writer on an RBD image", function () {
  this.timeout(120_000);
  const lab = new CephLab();
  let cluster: Cluster, image: Image;

  const volume = (id: string, parameters: string) =>
    `primitive ${id} ocf:systole:rbd params user=systole cephconf=${lab.conf} map=none ${parameters}`;

  /** The writer tags its lines with its node. Being stopped is a crash to it, so it always leaves its lock behind. */
  async function startWriting({ volumeOptions = "", more = "" } = {}) {
    const command = `${WRITER} --exclusive ${image.name} $OCF_RESKEY_CRM_meta_on_node`;
    await cluster.load(`
      ${volume("disk", `name=${image.name} ${volumeOptions}`)}
      primitive writer ocf:systole:process params command='CEPH_CONF=${lab.conf} ${command}' logfile=${logFile()}
      group service disk writer
      ${more}`);
    return writingOwner();
  }

  const logFile = () => join(cluster.scratch, "writer.log");
  const log = () => (existsSync(logFile()) ? readFileSync(logFile(), "utf8") : "");
  const blocksOf = (node: string) => log().split(`ack ${node} `).length - 1;
  const claimants = async () => (await image.claim()).map((cookie) => cookie.split("/")[1]);
  const failures = async (id?: string) =>
    (await cluster.status()).resources.filter((each) => !id || each.id === id).flatMap((each) => each.failures);

  /** The node that has the claim, once it is seen to write. */
  async function writingOwner(otherThan?: string) {
    const owner = await until("a node to claim the image", async () =>
      (await claimants()).find((n) => n !== otherThan),
    );
    const before = blocksOf(owner);
    await until(`${owner} to write`, () => blocksOf(owner) > before + 1);
    return owner;
  }

  before(async function () {
    needs(this, "ceph");
    await lab.up();
  });

  beforeEach(async () => {
    [cluster, image] = await Promise.all([startCluster(), lab.createImage()]);
  });

  afterEach(() => cluster.stop());
  after(() => lab.down());

  it("has released the old owner's lock the moment stop, move or delete returns", async () => {
    await startWriting();
    await cluster.ok("resource", "stop", "service");
    expect(await image.holders()).to.eql(FREE);

    await cluster.ok("resource", "start", "service");
    const target = (await writingOwner()) === "node1" ? "node2" : "node1";
    const [old] = await image.locks();
    await cluster.ok("resource", "move", "service", target);
    const { locks, watchers } = await image.holders();
    expect([...locks.map((lock) => lock.address), ...watchers]).not.to.include(old!.address);
    expect(await claimants()).to.eql([target]);
    expect(await writingOwner()).to.equal(target);
    expect(await failures()).to.eql([]);

    await cluster.ok("configure", "delete", "service", "writer", "disk");
    expect(await image.holders()).to.eql(FREE);
  });

  it("writes from another node after the owner is killed, and the owner rejoins without a failure", async () => {
    const owner = await startWriting();
    await cluster.ok("local", "kill", owner);
    const successor = await writingOwner(owner);

    await cluster.ok("local", "boot", owner);
    await cluster.ok("wait");
    expect(await writingOwner()).to.equal(successor);
    expect(await failures()).to.eql([]);
    expect(log().match(/^open /gm)).to.have.length(2);
  });

  it("fails the writes of an owner that was only frozen, with fencing off", async () => {
    const owner = await startWriting({ more: "property stonith-enabled=false" });
    const [old] = await image.locks();
    await cluster.ok("local", "freeze", owner);
    const successor = await writingOwner(owner);
    const blocksBefore = blocksOf(owner);
    expect([...(await lab.blocklist()).keys()]).to.include(old!.address);

    // The writer thaws ahead of its daemon, which would otherwise stop it before it has tried to write.
    for (const pid of await cluster.processes(owner)) {
      if (readFileSync(`/proc/${pid}/cmdline`, "utf8").includes(WRITER)) process.kill(pid, "SIGCONT");
    }
    await until("the old owner's write to fail", () => log().includes("error ESHUTDOWN"));
    // One write may have been stored before the freeze, and reported after it.
    expect(blocksOf(owner)).to.be.at.most(blocksBefore + 1);

    await cluster.ok("local", "thaw", owner);
    await until(`${owner} to rejoin`, async () => (await cluster.status()).nodes.every((n) => n.state === "online"));
    await cluster.ok("wait");
    expect(await claimants()).to.eql([await cluster.locate("disk")]);
    expect(await writingOwner()).to.equal(successor);
  });

  it("shows a failed release in status, and releases after a cleanup", async () => {
    const owner = await startWriting({ volumeOptions: "ceph_timeout=3 op stop timeout=60s on-fail=block" });
    const stop = await lab.whilePaused("mon", () => cluster.run("resource", "stop", "service"));
    expect(stop.code).to.equal(1);
    const [failure] = await failures("disk");
    expect(failure).to.include({ node: owner, action: "stop" });
    expect(failure.exitReason).to.match(/no Ceph monitor is reachable/);
    expect(await cluster.ok("status")).to.include("no Ceph monitor is reachable");
    expect(await claimants()).to.eql([owner]);

    await cluster.ok("resource", "cleanup", "disk");
    await cluster.ok("wait");
    expect(await image.holders()).to.eql(FREE);
  });

  it("tells a wrong key, an unreachable monitor and a held lock apart, and fences nobody for them", async () => {
    const stranger = await lab.startWriter(image);
    const keyring = await lab.wrongKeyring();
    const { conf } = lab;
    const unreachable = new CephLab();
    await unreachable.up();
    try {
      await unreachable.control("pause");
      await cluster.pipe(
        [
          volume("wrong-key", `name=a keyring=${keyring}`),
          volume("no-monitor", "name=b ceph_timeout=1").replace(conf, unreachable.conf),
          volume("held", `name=${image.name}`),
        ].join("\n"),
        ...["configure", "load", "update", "-"],
      );
      await until("all three to fail on every node", async () => (await failures()).length === 9);
      await cluster.run("wait");
    } finally {
      await unreachable.down();
    }

    expect((await failures("wrong-key"))[0].exitReason).to.match(/key of Ceph user systole is wrong/);
    expect((await failures("no-monitor"))[0].exitReason).to.match(/no Ceph monitor is reachable/);
    expect((await failures("held"))[0].exitReason).to.include(`at ${stranger.address}`);
    expect((await failures()).map((failure) => failure.action)).to.eql(Array(9).fill("start"));
    expect((await cluster.status()).nodes.map((node) => node.state)).to.eql(["online", "online", "online"]);
    await stranger.writesOn();
  });
});
