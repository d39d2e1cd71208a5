import { expect } from "chai";

import { CephLab, Image } from "../support/ceph.ts";
import { needs } from "../support/needs.ts";
import { OK, VolumeNode } from "../support/volume-node.ts";

describe("the provision agent, with an image", function () {
  this.timeout(180_000);
  const lab = new CephLab();
  const images = async () => JSON.parse(await lab.run("rbd", "ls", "--format", "json")) as string[];

  function nodeFor(agent: "provision" | "rbd", part: string, name: string, parameters = {}) {
    const common = { name, user: "systole", cephconf: lab.conf, ceph_timeout: "30", map: "none", size: "4194305" };
    const node = new VolumeNode(agent, agent === "rbd" ? "node2" : "node1", { ...common, ...parameters });
    node.env.OCF_RESOURCE_INSTANCE = `volume_v.${part}`;
    return node;
  }

  const chore = (task: string, name: string, uid = "u-1") => nodeFor("provision", task, name, { task, uid });

  before(async function () {
    needs(this, "ceph");
    await lab.up();
  });

  after(() => lab.down());

  it("creates and deletes, also after an attempt that was cut short", async () => {
    await lab.run("rbd", "create", "systole-draft-u-1", "--size", "5");
    expect(await chore("create", "a").start()).to.include({ ...OK, output: "" });
    expect(await chore("create", "a").start()).to.include(OK);
    expect(await images()).to.eql(["a"]);
    expect(await chore("delete", "a").start()).to.include({ ...OK, output: "" });
    expect(await chore("delete", "a").start()).to.include(OK);
    expect(await images()).to.eql([]);
  });

  it("neither adopts nor deletes what it did not make for this volume", async () => {
    await lab.createImage({ name: "b" });
    for (const task of ["create", "delete"]) expect((await chore(task, "b").start()).reason).to.include("was not made");
    await chore("create", "c").start();
    expect(await lab.run("rbd", "info", "c")).to.include("size 5 MiB");
    expect((await chore("delete", "c", "u-2").start()).reason).to.include("was not made");
    expect(await images()).to.include.members(["b", "c"]);
  });

  it("deletes no image that is locked, open or has snapshots", async () => {
    const refusal = async (...released: string[]) => (await chore("delete", "d").start("1.2", ...released)).reason;
    await chore("create", "d").start();
    await lab.run("rbd", "snap", "create", "d@s");
    expect(await refusal()).to.include("rbd snap purge rbd/d");
    await lab.run("rbd", "snap", "purge", "d");

    const image = new Image(lab, "d", "", "rbd/d", "");
    await lab.run("rbd", "lock", "add", "d", "kubelet_lock_magic_old");
    expect(await refusal()).to.include("kubelet_lock_magic_old");
    await lab.run("rbd", "lock", "rm", "d", "kubelet_lock_magic_old", (await image.locks())[0].locker);

    expect(await nodeFor("rbd", "lock", "d").start()).to.include(OK);
    expect(await refusal()).to.include("not known to be down");
    const writer = await lab.startWriter(image);
    expect(await refusal("node2")).to.include("is held open");
    await writer.writesOn();

    // As if Ceph had waited out the dead client's watch.
    await writer.kill();
    await lab.run("ceph", "osd", "blocklist", "add", writer.address);
    expect(await refusal("node2")).to.equal("");
    expect(await images()).to.not.include("d");
  });
});
