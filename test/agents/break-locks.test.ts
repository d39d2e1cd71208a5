import { existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";

import { expect } from "chai";

import { identityOf, readLocks } from "../../src/cluster/locks/errands.ts";
import { CephLab, FREE } from "../support/ceph.ts";
import { needs } from "../support/needs.ts";
import { tempDir } from "../support/temp.ts";
import { OK, VolumeNode } from "../support/volume-node.ts";

const look = async (node: VolumeNode) => readLocks((await node.run("locks")).output);
const breakAll = (node: VolumeNode, locks) =>
  node.run("break-locks", { OCF_RESKEY_CRM_meta_condemned: locks.map(identityOf).join("\n") });
const start = async (node: VolumeNode, generation: string) => expect(await node.start(generation)).to.include(OK);

describe("break-locks of pv", () => {
  it("leaves the record of an owner that lives, and of a later one", async () => {
    const dir = tempDir();
    mkdirSync(join(dir, "data"));
    const [owner, breaker] = ["node1", "node2"].map((name) => new VolumeNode("pv", name, { path: join(dir, "data") }));
    try {
      await start(owner, "1.1");
      const locks = await look(breaker);
      expect((await breakAll(breaker, locks)).reason).to.include("is still locked");
      await start(owner, "1.2");
      await owner.kill();
      expect((await breakAll(breaker, locks)).reason).to.include("has changed hands");
      expect(existsSync(join(dir, ".data.systole-owner"))).to.equal(true);
    } finally {
      await owner.kill();
    }
  });
});

describe("break-locks of rbd", function () {
  this.timeout(120_000);
  const lab = new CephLab();
  const nodeOn = ({ name }, node: string) =>
    new VolumeNode("rbd", node, { name, map: "none", user: "systole", cephconf: lab.conf });

  before(async function () {
    needs(this, "ceph");
    await lab.up();
  });

  after(() => lab.down());

  it("touches nobody once the image has a new owner", async () => {
    const image = await lab.createImage();
    const [old, breaker] = [nodeOn(image, "node1"), nodeOn(image, "node2")];
    await start(old, "1.1");
    const writer = await lab.startWriter(image, "--exclusive");
    const locks = await look(breaker);
    await start(old, "1.2");
    expect((await breakAll(breaker, locks)).reason).to.include("has changed hands");
    await writer.writesOn();
  });

  it("removes a lock whatever its name holds", async () => {
    const image = await lab.createImage({ features: "layering" });
    await lab.run("rbd", "lock", "add", "--", image.spec, '-x "$(a)"\t\\n é');
    const breaker = nodeOn(image, "node1");
    expect(await breakAll(breaker, await look(breaker))).to.include(OK);
    expect(await image.holders()).to.eql(FREE);
  });
});
