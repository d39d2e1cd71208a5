import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { join } from "node:path";

import { expect } from "chai";

import { needs } from "../support/needs.ts";
import { tempDir } from "../support/temp.ts";
import { OK, VolumeNode } from "../support/volume-node.ts";

const MIB = 2 ** 20;

describe("the mount agent", () => {
  let parent: string, directory: string;

  const isMounted = () => spawnSync("findmnt", ["--mountpoint", directory]).status === 0;
  const nodeWith = (name: string, parameters = {}) => new VolumeNode("mount", name, { directory, ...parameters });

  beforeEach(() => {
    parent = tempDir();
    directory = join(parent, "mount point");
  });

  afterEach(() => {
    while (isMounted()) execFileSync("umount", ["--lazy", directory]);
  });

  it("refuses wrong parameters, and has nothing to stop then", async () => {
    for (const parameters of [{}, { source: "/a", device: "/b" }, { source: "a" }, { device: "/b", fstype: "../x" }]) {
      const node = nodeWith("node1", parameters);
      expect(await node.start()).to.include({ rc: 6 });
      expect(await node.probe()).to.include({ rc: 7 });
      expect(await node.stop()).to.include(OK);
    }
  });

  describe("with a directory", () => {
    let source: string;

    beforeEach(function () {
      needs(this, "root", "mounts");
      source = tempDir();
      fs.writeFileSync(join(source, "file"), "data");
    });

    it("binds it from start to stop, and leaves nothing behind", async () => {
      const node = nodeWith("node1", { source, options: "ro" });
      expect(await node.start()).to.include({ ...OK, output: "" });
      expect(await node.start()).to.include(OK);
      expect(fs.readdirSync(directory)).to.eql(["file"]);
      expect(() => fs.openSync(join(directory, "new"), "w")).to.throw("EROFS");
      expect(await node.monitor()).to.include(OK);
      expect(await node.stop()).to.include({ ...OK, output: "" });
      expect(fs.readdirSync(parent)).to.eql([]);
      expect(fs.readdirSync(source)).to.eql(["file"]);
    });

    it("tells whose mount it is among nodes that share a mount table", async () => {
      const [node1, node2] = [nodeWith("node1", { source }), nodeWith("node2", { source })];
      await node1.start();
      expect(await node2.probe()).to.include({ rc: 7 });
      expect(await node2.stop()).to.include(OK);
      expect((await node2.start("1.2")).reason).to.include("is held by node node1");

      expect(await node2.start("1.3", "node1")).to.include(OK);
      expect(await node1.probe()).to.include({ rc: 7 });
      expect(await node1.stop()).to.include(OK);
      expect(await node2.monitor()).to.include(OK);
      expect(await node2.stop()).to.include(OK);
      expect(isMounted()).to.equal(false);
    });

    it("leaves another's mount alone", async () => {
      fs.mkdirSync(directory);
      execFileSync("mount", ["-t", "tmpfs", "other", directory]);
      const node = nodeWith("node1", { source });
      expect((await node.start()).reason).to.include("already has other mounted on it");
      expect(await node.stop()).to.include(OK);
      expect(isMounted()).to.equal(true);
    });
  });

  describe("with a device", () => {
    let device = "";
    let node: VolumeNode;

    function writeAt(offset: number, text: string) {
      const descriptor = fs.openSync(device, "r+");
      fs.writeSync(descriptor, text, offset);
      fs.closeSync(descriptor);
    }

    async function expectUntouched(reason: string, parameters = {}) {
      const before = fs.readFileSync(device);
      const refuser = nodeWith("node1", { device, ...parameters });
      expect((await refuser.start()).reason).to.include(reason);
      expect(await refuser.stop()).to.include(OK);
      expect(fs.readFileSync(device).equals(before)).to.equal(true);
    }

    beforeEach(function () {
      needs(this, "root", "mounts", "loop devices");
      const file = join(tempDir(), "disk");
      fs.writeFileSync(file, Buffer.alloc(8 * MIB));
      device = execFileSync("losetup", ["--find", "--show", file], { encoding: "utf8" }).trim();
      node = nodeWith("node1", { device });
    });

    afterEach(() => {
      if (device) execFileSync("losetup", ["--detach", device]);
      device = "";
    });

    it("formats a blank one, once", async () => {
      expect(await node.start()).to.include({ ...OK, output: "" });
      fs.writeFileSync(join(directory, "file"), "data");
      expect(await node.stop()).to.include(OK);
      await expectUntouched("holds ext4, not xfs", { fstype: "xfs" });
      expect(await node.start()).to.include(OK);
      expect(fs.readFileSync(join(directory, "file"), "utf8")).to.equal("data");
      expect(await node.monitor()).to.include(OK);
      execFileSync("mount", ["-o", "remount,ro", directory]);
      expect((await node.monitor()).reason).to.include("has become read-only");
    });

    it("formats nothing else", async () => {
      await expectUntouched("is to be mounted read-only", { options: "noatime,ro" });
      writeAt(5 * MIB, "x");
      await expectUntouched("unreadable or not blank");
      execFileSync("mkswap", [device], { stdio: "ignore" });
      await expectUntouched("holds swap, not a filesystem");
    });

    it("refuses one that is mounted elsewhere, and has nothing to stop then", async () => {
      await node.start();
      const second = nodeWith("node1", { device, directory: join(parent, "second") });
      const { reason } = await second.start();
      expect(await second.stop()).to.include(OK);
      expect(reason).to.include("already mounted elsewhere");
    });

    it("fails to stop, and names the process, while the filesystem is in use", async () => {
      await node.start();
      const descriptor = fs.openSync(join(directory, "file"), "w");
      const { reason } = await node.run("stop", { OCF_RESKEY_CRM_meta_timeout: "200" });
      fs.closeSync(descriptor);
      expect(reason).to.include(`in use by process ${process.pid}`);
      expect(await node.stop()).to.include(OK);
    });

    it("takes the filesystem from a mount namespace that copied it", async () => {
      fs.mkdirSync(directory);
      await node.start();
      const bystander = spawn("unshare", ["--mount", "sh", "-c", "echo; exec cat"]);
      try {
        await once(bystander.stdout, "data");
        const table = () => fs.readFileSync(`/proc/${bystander.pid}/mountinfo`, "utf8");
        expect(table()).to.include(` ${device} `);
        expect(await node.stop()).to.include(OK);
        expect(table()).to.not.include(` ${device} `);
        expect(fs.readdirSync(parent)).to.eql(["mount point"]);
      } finally {
        bystander.kill();
      }
    });
  });
});
