import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { join } from "node:path";

import { expect } from "chai";

import { needs } from "../support/needs.ts";
import { tempDir } from "../support/temp.ts";
import { OK, VolumeNode } from "../support/volume-node.ts";

describe("the provision agent, with a directory", () => {
  let parent: string, path: string;
  let lock: VolumeNode;

  function chore(task: string, parameters = {}) {
    const node = new VolumeNode("provision", "node1", { task, path, uid: "u-1", ...parameters });
    node.env.OCF_RESOURCE_INSTANCE = `volume_v.${task}`;
    return node;
  }

  beforeEach(() => {
    parent = join(tempDir(), "the volumes");
    path = join(parent, "v");
    lock = new VolumeNode("pv", "node2", { path });
    lock.env.OCF_RESOURCE_INSTANCE = "volume_v.lock";
  });

  afterEach(() => lock.kill());

  it("creates and deletes, each as often as it is asked", async () => {
    const create = chore("create");
    expect(await create.probe()).to.include({ rc: 7 });
    expect(await create.start()).to.include({ ...OK, output: "" });
    expect(await create.probe()).to.include(OK);
    expect(await create.run("monitor", { OCF_RESKEY_uid: "u-2" })).to.include({ rc: 7 });
    fs.writeFileSync(join(path, "file"), "");
    expect(await create.stop()).to.include(OK);
    expect(await create.start()).to.include(OK);
    expect(fs.readdirSync(path)).to.eql(["file"]);

    expect(await chore("delete").start()).to.include({ ...OK, output: "" });
    expect(await chore("delete").start()).to.include(OK);
    expect(fs.readdirSync(parent)).to.eql([]);
  });

  it("neither adopts nor deletes what it did not make for this volume", async () => {
    fs.mkdirSync(path, { recursive: true });
    for (const task of ["create", "delete"]) expect((await chore(task).start()).reason).to.include("was not made");
    fs.rmdirSync(path);
    await chore("create").start();
    expect((await chore("delete", { uid: "u-2" }).start()).reason).to.include("was not made");
    fs.renameSync(path, `${path}-moved`);
    fs.symlinkSync(`${path}-moved`, path);
    expect((await chore("delete").start()).reason).to.include("was not made");
    expect(fs.existsSync(path)).to.equal(true);
  });

  it("deletes under no lock but one that its own volume left on a node that is down", async () => {
    await chore("create").start();
    await lock.start();
    expect((await chore("delete").start("1.2", "node2")).reason).to.include("is still locked");
    await lock.kill();
    expect((await chore("delete").start()).reason).to.include("not known to be down");
    expect((await chore("delete", { lock: "other" }).start("1.2", "node2")).reason).to.include("another resource");
    expect((await chore("delete").run("start", { SYSTOLE_CLUSTER_ID: "x" })).reason).to.include("another cluster");
    expect(await chore("delete").start("1.2", "node2")).to.include(OK);
    expect(fs.readdirSync(parent)).to.eql([]);
  });

  it("deletes nothing while something is mounted inside", async function () {
    needs(this, "root", "mounts");
    await chore("create").start();
    const [other, inner] = [tempDir(), join(path, "in 1")];
    fs.writeFileSync(join(other, "file"), "");
    fs.mkdirSync(inner);
    execFileSync("mount", ["--bind", other, inner]);
    const { reason } = await chore("delete").start();
    execFileSync("umount", [inner]);
    expect(reason).to.include(`while ${inner} is mounted`);
    expect(fs.readdirSync(other)).to.eql(["file"]);
  });

  it("refuses wrong parameters", async () => {
    for (const wrong of [{ task: "" }, { uid: "" }, { path: "v" }, { path: `${path}/..` }, { name: "image" }]) {
      expect(await chore("create", wrong).run("validate-all")).to.include({ rc: 6 });
    }
  });

  it("is not needed for a directory that pv may create", async () => {
    expect(await lock.start()).to.include({ rc: 5 });
    lock.parameters.create = "true";
    expect(await lock.start()).to.include(OK);
    expect(await lock.stop()).to.include(OK);
    expect(fs.readdirSync(parent)).to.eql(["v"]);
  });
});
