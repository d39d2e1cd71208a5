import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";

import { expect } from "chai";

import { listLocks } from "../../src/client/locks.ts";
import { CephLab, FREE } from "../support/ceph.ts";
import { type Cluster, startCluster } from "../support/cluster.ts";
import { missingNeeds, needs } from "../support/needs.ts";
import { until } from "../support/until.ts";

const KUBELET = "kubelet_lock_magic_host7";
const YEAR_MS = 365 * 86_400_000;

describe("the locks of a cluster's volumes", function () {
  this.timeout(120_000);
  const lab = new CephLab();
  const hasCeph = missingNeeds("ceph") === "";
  let cluster: Cluster, client;

  const locksOf = async (id: string) => (await listLocks(client, id)).locks;
  const summary = async (id: string) => (await locksOf(id)).map(({ kind, standing }) => `${kind} ${standing}`);
  const warnings = async () => (await client.status()).warnings.filter((text) => text.includes("accounts for"));
  const refused = async (...args: string[]) => {
    const { code, stderr } = await cluster.run("volume", "break", ...args);
    expect(code, stderr).to.equal(1);
    return stderr;
  };
  const directory = (name: string) => {
    mkdirSync(join(cluster.scratch, name));
    return [join(cluster.scratch, name), join(cluster.scratch, `.${name}.systole-owner`)];
  };
  const rbd = (id: string, name: string) =>
    `primitive ${id} ocf:systole:rbd params user=systole cephconf=${lab.conf} map=none name=${name}`;

  before(async () => {
    [cluster] = await Promise.all([startCluster(), hasCeph && lab.up()]);
    client = await cluster.client();
  });

  after(() => Promise.all([cluster.stop(), hasCeph && lab.down()]));

  it("shows a path's owner and age, and refuses to break a lock that is in use", async () => {
    const [path, record] = directory("used");
    await cluster.load(`primitive used ocf:systole:pv params path=${path}`);
    const owner = await cluster.locate("used");
    expect(await cluster.ok("volume", "locks")).to.match(new RegExp(`used +record +${owner} +\\d+s +held`));
    expect(await refused("used")).to.include(`used runs on ${owner}`);
    expect(existsSync(record)).to.equal(true);
    expect((await cluster.run("volume", "break", "usde")).code).to.equal(105);
  });

  it("breaks another cluster's record, but not while a process has the flock", async () => {
    const [path, record] = directory("left");
    await cluster.load(`primitive left ocf:systole:pv params path=${path} meta target-role=Stopped`);
    writeFileSync(record, "cluster=other\nnode=old1\nresource=left\ngeneration=3.4\n");
    const holder = spawn("flock", ["--no-fork", path, "sh", "-c", "echo; exec sleep 100"]);
    try {
      await once(holder.stdout, "data");
      expect(await refused("left")).to.include("A flock ends only with its process");
    } finally {
      holder.kill();
      await once(holder, "exit");
    }
    expect(await cluster.ok("volume", "break", "left")).to.include("Removed the owner record of old1");
    expect(existsSync(record)).to.equal(false);
  });

  it("audits a kubelet's lock on an unused volume, and breaks it on the record", async function () {
    needs(this, "ceph");
    const image = await lab.createImage({ features: "layering" });
    await lab.run("rbd", "lock", "add", image.spec, KUBELET);
    const [{ address }] = await image.locks();
    const options = { user: "systole", cephconf: lab.conf, map: "none" };
    await client.edit((configuration) => ({
      ...configuration,
      inventory: {
        ...{ classes: [], claims: [], sets: [], pods: [], budgets: [] },
        volumes: [
          {
            ...{ name: "imported", labels: {}, annotations: {}, capacity: "16Mi", accessModes: ["ReadWriteOnce"] },
            ...{ volumeMode: "Filesystem", storageClass: "", reclaimPolicy: "Retain", mountOptions: [] },
            source: { type: "rbd", pool: "rbd", image: image.name, options },
          },
        ],
      },
    }));
    await cluster.ok("configure", "property", "lock-audit-schedule=*/2 * * * * *");
    const warning = await until("the audit's warning", async () => (await warnings())[0]);
    expect(warning).to.include(KUBELET).and.include("imported");
    expect(cluster.logs()).to.match(/warn On imported, nothing accounts for the advisory lock/);
    const [lock] = await locksOf("pv/imported");
    expect(lock).to.include({ name: KUBELET, address, accountedFor: false }).and.have.property("firstSeen").that.exist;
    await cluster.ok("configure", "property", "lock-audit-schedule=@yearly");

    expect(await cluster.ok("volume", "break", KUBELET, "--dry-run")).to.include(`blocklist ${address}`);
    expect(await image.locks()).to.have.length(1);
    await cluster.ok("volume", "break", "imported");
    expect(await image.holders()).to.eql(FREE);
    expect(+(await lab.blocklist()).get(address) - Date.now()).to.be.above(9 * YEAR_MS);
    expect(await cluster.ok("history", "imported")).to.match(new RegExp(`break imported +ok +by .*${KUBELET}`));
    await until("the warning to go", async () => (await warnings()).length === 0, 90_000);
  });

  it("shuts out a stranger that runs only when told to evict it", async function () {
    needs(this, "ceph");
    const image = await lab.createImage();
    await cluster.load(`${rbd("taken", image.name)} meta target-role=Stopped`);
    const stranger = await lab.startWriter(image, "--exclusive");
    expect(await refused("taken")).to.include("--evict");
    await stranger.writesOn();
    await cluster.ok("volume", "break", "taken", "--evict");
    expect(await stranger.failure()).to.equal("ESHUTDOWN");
    expect(await image.holders()).to.eql(FREE);
  });

  it("keeps a lost node's claim until that node is known to be off, and names it", async function () {
    needs(this, "ceph");
    const image = await lab.createImage();
    const { controller } = await client.status();
    const owner = controller === "node3" ? "node2" : "node3";
    await cluster.load(`${rbd("pinned", image.name)}
      location pin pinned rule -inf: #uname ne ${owner}`);
    await cluster.ok("resource", "stop", "local-power", "used");
    const writer = await lab.startWriter(image, "--exclusive");
    expect(await summary("pinned")).to.eql(["claim held", "writer held", "watcher held"]);

    await cluster.ok("local", "freeze", owner);
    await until("the loss", async () => (await client.status()).nodes.some(({ state }) => state === "lost"));
    expect(await refused("pinned", "--evict")).to.include(`${owner} is lost and not fenced`);
    expect((await listLocks(client, "used")).unread.map(({ node }) => node)).to.eql([owner]);
    await writer.writesOn();

    await cluster.ok("local", "kill", owner);
    await cluster.ok("node", "clearstate", owner);
    const [claim] = await locksOf("pinned");
    expect(claim).to.include({ holder: owner, standing: "stale" }).and.have.property("since").that.exist;
    await cluster.ok("volume", "break", "pinned");
    expect(await writer.failure()).to.equal("ESHUTDOWN");
    expect(await image.holders()).to.eql(FREE);
  });
});
