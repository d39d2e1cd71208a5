import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { join } from "node:path";

import { expect } from "chai";

import { needs } from "../support/needs.ts";
import { tempDir } from "../support/temp.ts";
import { OK, VolumeNode } from "../support/volume-node.ts";

describe("the pv agent", () => {
  let parent: string, path: string, record: string;
  let nodes: VolumeNode[], node1: VolumeNode, node2: VolumeNode;

  function addNode(name: string, parameters = {}) {
    const node = new VolumeNode("pv", name, { path, ...parameters });
    nodes.push(node);
    return node;
  }

  const isLocked = (target = path) => spawnSync("flock", ["-n", target, "true"]).status === 1;
  const owner = () => /^node=(.*)$/m.exec(fs.readFileSync(record, "utf8"))?.[1];

  beforeEach(() => {
    parent = tempDir();
    path = join(parent, "data");
    record = join(parent, ".data.systole-owner");
    fs.mkdirSync(path);
    nodes = [];
    node1 = addNode("node1");
    node2 = addNode("node2");
  });

  afterEach(() => Promise.all(nodes.map((node) => node.kill())));

  it("holds the lock from start to stop, and leaves nothing behind", async () => {
    expect(await node1.probe()).to.include({ rc: 7 });
    expect(await node1.start()).to.include({ ...OK, output: "" });
    expect(isLocked()).to.equal(true);
    expect(fs.readFileSync(record, "utf8")).to.equal("cluster=ours\nnode=node1\nresource=vol\ngeneration=1.1\n");
    expect(fs.readdirSync(path)).to.eql([]);
    expect(await node1.monitor()).to.include(OK);

    expect(await node1.stop()).to.include({ ...OK, output: "" });
    expect(isLocked()).to.equal(false);
    expect(fs.readdirSync(parent)).to.eql(["data"]);
    expect(node1.processes()).to.eql([]);
    expect(await node1.monitor()).to.include({ rc: 7 });
    expect(await node1.stop()).to.include(OK);
  });

  it("keeps one holder, in a session of its own, however often it is started", async () => {
    await node1.start("1.1");
    const [holder] = node1.processes();
    expect(await node1.start("1.2")).to.include(OK);
    expect(node1.processes()).to.eql([holder]);
    expect(fs.readFileSync(`/proc/${holder}/stat`, "utf8").split(" ")[5]).to.equal(String(holder));
  });

  it("locks a file with blanks, quotes and shell syntax in its name, and keeps its content", async () => {
    const file = join(parent, `it's a "disk" $(id) * é\\ `);
    fs.writeFileSync(file, "content");
    const node = addNode("node3", { path: file });
    expect(await node.start()).to.include(OK);
    expect(await node.monitor()).to.include(OK);
    expect(isLocked(file)).to.equal(true);
    expect(await node.stop()).to.include(OK);
    expect(isLocked(file)).to.equal(false);
    expect(fs.readFileSync(file, "utf8")).to.equal("content");
  });

  it("is not running on another node, whose stop leaves the owner alone", async () => {
    await node1.start();
    expect(await node2.probe()).to.include({ rc: 7 });
    expect(await node2.stop()).to.include(OK);
    expect(await node1.monitor()).to.include(OK);
  });

  it("takes over from a dead owner, which then boots without disturbing its successor", async () => {
    await node1.start("1.9");
    await node1.reboot();
    expect(await node2.start("1.10", "node3", "node1")).to.include(OK);
    expect(await node1.probe()).to.include({ rc: 7 });
    expect(await node1.stop()).to.include(OK);
    expect(await node2.monitor()).to.include(OK);
  });

  it("removes its own record when it is probed after a boot", async () => {
    await node1.start();
    await node1.reboot();
    expect(await node1.probe()).to.include({ rc: 7 });
    expect(fs.existsSync(record)).to.equal(false);
  });

  it("does not take over from a frozen owner, even one that is said to be down", async () => {
    await node1.start("1.1");
    node1.signal("SIGSTOP");
    const { rc, reason } = await node2.start("2.1", "node1");
    expect(rc).to.equal(1);
    expect(reason).to.match(/still locked.*node1/);
    expect(await node2.stop()).to.include(OK);
    expect(owner()).to.equal("node1");
  });

  describe("when the holder dies alone", () => {
    beforeEach(async () => {
      await node1.start("2.5");
      await node1.kill();
    });

    it("fails the monitor, and keeps others out until the owner has stopped", async () => {
      expect((await node1.monitor()).reason).to.match(/holder .* has died/);
      expect(await node1.probe()).to.include({ rc: 1 });
      expect((await node2.start("3.1", "node10")).reason).to.match(/held by node node1, which is not known to be down/);
      expect(await node1.stop()).to.include(OK);
      expect(await node2.start("3.2")).to.include(OK);
    });

    it("refuses a start that was ordered before the owner's", async () => {
      for (const generation of ["1.99", "2.4", "2.5"]) {
        expect((await node2.start(generation, "node1")).reason).to.match(/is stale/);
      }
    });

    it("lets the owner start again, and never lowers the generation", async () => {
      expect(await node1.start("2.9")).to.include(OK);
      expect(await node1.start("2.6")).to.include(OK);
      await node1.kill();
      expect((await node2.start("2.7", "node1")).reason).to.match(/since generation 2.9/);
    });

    it("leaves a successor's record alone in a late stop", async () => {
      await node2.start("3.1", "node1");
      expect(await node1.stop()).to.include(OK);
      expect(await node2.monitor()).to.include(OK);
    });

    it("never breaks another cluster's record", async () => {
      node2.env.SYSTOLE_CLUSTER_ID = "theirs";
      expect((await node2.start("9.9", "node1")).reason).to.match(/node1 of another cluster \(ours\)/);
    });

    it("never breaks another resource's record, by whatever name the path is reached", async () => {
      fs.symlinkSync(path, join(parent, "link"));
      const other = addNode("node1", { path: join(parent, "link/") });
      other.env.OCF_RESOURCE_INSTANCE = "other";
      expect((await other.start("9.9")).reason).to.match(/for another resource \(vol\)/);
      expect(await other.stop()).to.include(OK);
      expect(owner()).to.equal("node1");
    });

    it("does not kill a process that has got the holder's pid", async () => {
      await addNode("node3", { path: tempDir() }).start();
      const [bystander] = nodes[2]!.processes();
      const marker = join(node1.runDir, "systole-pv-vol");
      fs.writeFileSync(marker, fs.readFileSync(marker, "utf8").replace(/^pid=.*/, `pid=${bystander}`));
      expect(await node1.stop()).to.include(OK);
      expect(nodes[2]!.processes()).to.eql([bystander]);
    });
  });

  it("names a stranger that holds the lock", async () => {
    const stranger = spawn("flock", ["--no-fork", path, "sh", "-c", "echo locked; exec cat"]);
    try {
      await once(stranger.stdout, "data");
      expect((await node1.start()).reason).to.include(`locked by process ${stranger.pid} (cat)`);
      expect(await node1.stop()).to.include(OK);
      expect(isLocked()).to.equal(true);
      expect(fs.existsSync(record)).to.equal(false);
    } finally {
      stranger.kill();
    }
  });

  it("has exactly one winner among racing starts", async () => {
    const names = ["a", "b", "c", "d", "e", "f"];
    const racers = names.map((name) => addNode(name));
    for (const term of [1, 2, 3]) {
      const outcomes = await Promise.all(racers.map((node, index) => node.start(`${term}.${index}`, ...names)));
      const winners = racers.filter((_, index) => outcomes[index]?.rc === 0);
      expect(winners.map((node) => node.name)).to.eql([owner()]);
      await winners[0]?.reboot();
    }
  });

  it("fails the monitor when the path is replaced or removed, and still stops", async () => {
    await node1.start();
    fs.renameSync(path, `${path}.old`);
    fs.mkdirSync(path);
    expect((await node1.monitor()).reason).to.match(/removed or replaced/);
    fs.rmdirSync(path);
    expect(await node1.stop()).to.include(OK);
    expect(isLocked(`${path}.old`)).to.equal(false);
    expect(fs.readdirSync(parent)).to.eql(["data.old"]);
  });

  it("keeps the record where it is told to, and does not overwrite a file that is not one", async () => {
    record = join(path, "owner");
    node1.parameters.record = record;
    fs.writeFileSync(record, "precious");
    expect((await node1.start()).reason).to.match(/is not an owner record/);
    fs.rmSync(record);
    expect(await node1.start()).to.include(OK);
    expect(owner()).to.equal("node1");
  });

  it("reports a missing path and does not create it", async () => {
    fs.rmdirSync(path);
    expect(await node1.start()).to.include({ rc: 5, reason: `${path} does not exist on node1; create it first` });
    expect(await node1.probe()).to.include({ rc: 7 });
    expect(await node1.stop()).to.include(OK);
    expect(await node1.run("validate-all")).to.include(OK);
    expect(await node1.run("validate-all", { OCF_CHECK_LEVEL: "10" })).to.include({ rc: 5 });
    expect(fs.readdirSync(parent)).to.eql([]);
  });

  for (const [parameters, reason] of [
    [{ path: undefined }, /path parameter is required/],
    [{ path: "data" }, /must be absolute/],
    [{ path: "/a\nb" }, /on one line/],
    [{ path: "/dev/null" }, /not a directory, file or block device/],
    [{ local: "maybe" }, /local must be true or false/],
  ] as const) {
    it(`refuses ${JSON.stringify(parameters)}, and still stops`, async () => {
      Object.assign(node1.parameters, parameters);
      const outcome = await node1.start();
      expect(outcome.rc).to.equal(6);
      expect(outcome.reason).to.match(reason);
      expect(await node1.stop()).to.include(OK);
    });
  }

  it("refuses a block device while fencing is off, unless it is declared local", async function () {
    needs(this, "root");
    // Major 240 is set aside for local use, so no driver answers. A start that gets as far as opening it was admitted.
    const device = join(parent, "disk");
    expect(spawnSync("mknod", [device, "b", "240", "4095"]).status).to.equal(0);
    const start = (fencing?: string, local?: string) =>
      addNode("node3", { path: device, local, CRM_meta_fencing_enabled: fencing }).start();

    const refused = await start("false");
    expect(refused.rc).to.equal(6);
    expect(refused.reason).to.match(/turn fencing on, or set local=true/);
    for (const admitted of [await start("false", "true"), await start("true"), await start()]) {
      expect(admitted.reason).to.equal(`cannot open ${device}`);
    }
  });

  it("takes over under Pacemaker only when its parameters name the cluster and permit it", async () => {
    expect(await node1.underPacemaker({ cluster: "prod" }).run("start")).to.include(OK);
    await node1.kill();
    expect((await node2.underPacemaker({ cluster: "prod" }).run("start")).reason).to.match(/takeover=true/);
    expect(await node2.underPacemaker({ cluster: "", takeover: "true" }).run("start")).to.include({ rc: 6 });
    expect(await node2.underPacemaker({ cluster: "prod" }).run("start")).to.include(OK);
  });

  it("ignores the takeover parameter under systole", async () => {
    await node1.start();
    await node1.kill();
    node2.parameters.takeover = "true";
    expect(await node2.start("2.1")).to.include({ rc: 1 });
  });
});
