import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { join } from "node:path";

import { expect } from "chai";

import { CephLab, FREE, type Image, LABS } from "../support/ceph.ts";
import { needs } from "../support/needs.ts";
import { tempDir } from "../support/temp.ts";
import { until } from "../support/until.ts";
import { OK, VolumeNode } from "../support/volume-node.ts";

const locate = (program: string) => execFileSync("which", [program], { encoding: "utf8" }).trim();
const markers = (node: VolumeNode) => fs.readdirSync(node.stateDir);

function prependToPath(node: VolumeNode): string {
  const dir = tempDir();
  node.env.PATH = `${dir}:${node.env.PATH}`;
  return dir;
}

/** Holds the node's agent before its first call of `tool` that has these words, until it is let go. */
function stallBefore(node: VolumeNode, tool: string, words: string) {
  const dir = prependToPath(node);
  const script = `#!/bin/sh
    case "$*" in *"${words}"*) touch ${dir}/stalled; until [ -e ${dir}/go ]; do sleep 0.02; done ;; esac
    PATH=\${PATH#*${dir}:} exec ${tool} "$@"`;
  fs.writeFileSync(join(dir, tool), script, { mode: 0o755 });
  return {
    reached: () => until(`the agent to reach "${tool} ${words}"`, () => fs.existsSync(join(dir, "stalled"))),
    letGo: () => {
      fs.writeFileSync(join(dir, "go"), "");
    },
  };
}

describe("the rbd agent", () => {
  const lab = new CephLab();
  let image: Image;
  let nodes: VolumeNode[] = [];
  let node1: VolumeNode, node2: VolumeNode, node3: VolumeNode;

  function addNode(name: string, parameters = {}) {
    const common = { name: image.name, user: "systole", cephconf: lab.conf, map: "none", ceph_timeout: "30" };
    const node = new VolumeNode("rbd", name, { ...common, ...parameters });
    nodes.push(node);
    return node;
  }

  /** A failed stop gets a node fenced, so a start that claimed nothing must leave the stop nothing to do. */
  async function expectCleanRefusal(node: VolumeNode, rc: number, reason: RegExp | string) {
    const outcome = await node.start("9.9", "node1");
    if (typeof reason === "string") expect(outcome.reason).to.include(reason);
    else expect(outcome.reason).to.match(reason);
    expect(outcome.rc).to.equal(rc);
    expect(markers(node)).to.eql([]);
    expect(await node.stop()).to.include(OK);
    return outcome;
  }

  before(async function () {
    needs(this, "ceph");
    await lab.up();
  });

  beforeEach(async () => {
    image = await lab.createImage();
    nodes = [];
    [node1, node2, node3] = [addNode("node1"), addNode("node2"), addNode("node3")];
  });

  afterEach(() => Promise.all([lab.endWriters(), ...nodes.map((node) => node.kill())]));
  after(() => lab.down());

  it("holds the claim from start to stop", async () => {
    expect(await node1.probe()).to.include({ rc: 7 });
    expect(await node1.start("3.14")).to.include({ ...OK, output: "" });
    expect(await image.claim()).to.eql(["ours/node1/3.14"]);
    expect(await node1.monitor()).to.include(OK);
    expect(await node2.probe()).to.include({ rc: 7 });

    expect(await node1.stop()).to.include({ ...OK, output: "" });
    expect(await image.holders()).to.eql(FREE);
    expect(markers(node1)).to.eql([]);
  });

  it("finds an image in a namespace, with blanks and quotes in its name", async () => {
    await lab.run("rbd", "namespace", "create", "rbd/tenant");
    image = await lab.createImage({ name: "it's $(a) {disk} é", namespace: "tenant" });
    const node = addNode("node1", { namespace: "tenant", user: "client.systole" });
    expect(await node.start()).to.include(OK);
    expect(await image.claim()).to.eql(["ours/node1/1.1"]);
    expect(await node.stop()).to.include(OK);
    expect(await image.claim()).to.eql([]);
  });

  it("releases the lock that a crashed service left, whatever the parameters say by now", async () => {
    await node1.start();
    await (await lab.startWriter(image)).kill();
    Object.assign(node1.parameters, { name: "another", map: "bogus" });
    expect(await node1.stop()).to.include(OK);
    expect(await image.holders()).to.eql(FREE);
  });

  it("stops after the image has been removed", async () => {
    await node1.start();
    await lab.run("rbd", "rm", image.spec);
    expect(await node1.monitor()).to.include({ rc: 1 });
    expect(await node1.stop()).to.include(OK);
  });

  describe("takeover", () => {
    it("shuts a frozen owner out for years, and its late stop harms nobody", async () => {
      await node1.start("1.1");
      const old = await lab.startWriter(image, "--exclusive");
      old.freeze();
      expect(await node2.start("2.1", "node1")).to.include(OK);
      const successor = await lab.startWriter(image);
      old.thaw();
      expect(await old.failure()).to.equal("ESHUTDOWN");
      expect((await lab.blocklist()).get(old.address)?.getFullYear()).to.be.above(new Date().getFullYear() + 8);

      expect((await node1.monitor()).reason).to.match(/node1 has lost .* claimed by ours\/node2\/2.1/);
      expect(await node1.stop()).to.include(OK);
      expect(await image.claim()).to.eql(["ours/node2/2.1"]);
      await successor.writesOn();
    });

    it("shuts out a service that connects while the claim moves", async () => {
      await node1.start("1.1");
      const stall = stallBefore(node2, "rados", "lock get");
      const start = node2.start("2.1", "node1");
      await stall.reached();
      const late = await lab.startWriter(image);
      stall.letGo();
      expect(await start).to.include(OK);
      expect(await late.failure()).to.equal("ESHUTDOWN");
    });

    it("needs an owner that has let go, and a newer generation", async () => {
      await node1.start("2.10");
      const writer = await lab.startWriter(image);
      expect((await node2.start("3.1", "node10")).reason).to.match(/held by node node1, which is not known to be down/);
      expect((await node2.start("2.9", "node1")).reason).to.match(/is stale/);
      expect(await node2.stop()).to.include(OK);
      expect(await image.claim()).to.eql(["ours/node1/2.10"]);
      await writer.writesOn();
    });

    it("has exactly one winner among racing starts", async () => {
      await node1.start("1.1");
      await lab.startWriter(image);
      const racers = [node2, node3, addNode("node4")];
      const outcomes = await Promise.all(racers.map((node) => node.start("2.1", "node1")));
      const winners = racers.filter((_, index) => outcomes[index]?.rc === 0);
      expect(winners).to.have.length(1);
      expect(await image.holders()).to.eql({ ...FREE, claim: [`ours/${winners[0]?.name}/2.1`] });
      expect(racers.filter((node) => markers(node).length > 0)).to.eql(winners);
    });

    for (const [action, rc] of [
      ["start", 1],
      ["stop", 0],
    ] as const) {
      it(`keeps a stalled ${action} from blocklisting the successor`, async () => {
        await node1.start("1.1");
        const stall = stallBefore(action === "start" ? node2 : node1, "rbd", "lock ls");
        const stalled = action === "start" ? node2.start("2.1", "node1") : node1.stop();
        await stall.reached();
        expect(await node3.start("3.1", "node1", "node2")).to.include(OK);
        const successor = await lab.startWriter(image);
        stall.letGo();
        expect(await stalled).to.include({ rc });
        expect(await image.claim()).to.eql(["ours/node3/3.1"]);
        await successor.writesOn();
      });
    }

    it("renews a claim that it keeps, without disturbing the service", async () => {
      await node1.start("1.1");
      const writer = await lab.startWriter(image);
      expect(await node1.start("3.1")).to.include(OK);
      expect(await node1.start("1.5")).to.include(OK);
      expect(await image.claim()).to.eql(["ours/node1/3.1"]);
      expect((await node2.start("2.1", "node1")).reason).to.match(/is stale/);
      await writer.writesOn();
    });

    it("lets a renewal beat a stale start that is about to break the old claim", async () => {
      await node1.start("1.1");
      const stall = stallBefore(node2, "rados", "lock break");
      const stale = node2.start("2.1", "node1");
      await stall.reached();
      expect(await node1.start("3.1")).to.include(OK);
      stall.letGo();
      expect((await stale).reason).to.match(/changed hands/);
      expect(await image.claim()).to.eql(["ours/node1/3.1"]);
    });

    it("is up to the parameters under Pacemaker", async () => {
      expect(await node1.underPacemaker({ cluster: "prod" }).run("start")).to.include(OK);
      expect((await node2.underPacemaker({ cluster: "prod" }).run("start")).reason).to.match(/takeover=true/);
      expect(await node2.underPacemaker({ takeover: "true" }).run("start")).to.include(OK);
      expect(await image.claim()).to.eql(["prod/node2/0.0"]);
    });
  });

  describe("after a reboot", () => {
    it("is not running where the image has moved on, and forgets it", async () => {
      await node1.start("1.1");
      await node1.reboot();
      await node2.start("2.1", "node1");
      expect(await node1.probe()).to.include({ rc: 7 });
      expect(markers(node1)).to.eql([]);
      expect(await node2.monitor()).to.include(OK);
    });

    it("clears its dead service's lock when it starts", async () => {
      await node1.start("1.1");
      await (await lab.startWriter(image)).kill();
      await node1.reboot();
      expect(await node1.start("2.1")).to.include(OK);
      expect(await image.holders()).to.eql({ ...FREE, claim: ["ours/node1/2.1"] });
    });
  });

  describe("what is not this cluster's", () => {
    it("leaves another cluster's claim, another resource's and an unreadable one", async () => {
      await node1.start();
      node2.env.SYSTOLE_CLUSTER_ID = "theirs";
      await expectCleanRefusal(node2, 1, /held by node node1 of another cluster \(ours\)/);
      node3.env.OCF_RESOURCE_INSTANCE = "other";
      await expectCleanRefusal(node3, 1, /for another resource \(vol\)/);
      expect(await image.claim()).to.eql(["ours/node1/1.1"]);

      image = await lab.createImage();
      await lab.run("rados", "-p", "rbd", "lock", "get", image.header, "systole", "--lock-cookie", 'odd"},{');
      await expectCleanRefusal(addNode("node2"), 1, "not this cluster's: \"odd");
    });

    it("leaves a stranger that writes to an unclaimed image", async () => {
      const stranger = await lab.startWriter(image);
      await expectCleanRefusal(node2, 1, `at ${stranger.address} with the lock "auto`);
      await stranger.writesOn();
    });

    it("leaves a lock that was added by hand, in a takeover and in a stop", async () => {
      await node1.start();
      await lab.run("rbd", "lock", "add", image.spec, "kubelet_lock_magic_host7");
      await expectCleanRefusal(node2, 1, /held by client.\d+ .* "kubelet_lock_magic_host7"/);
      expect(await node1.stop()).to.include(OK);
      expect(await image.claim()).to.eql([]);
      expect((await image.locks()).map((lock) => lock.id)).to.eql(["kubelet_lock_magic_host7"]);
    });
  });

  describe("a start that cannot work", () => {
    it("tells a wrong key, and never prints a key", async () => {
      await expectCleanRefusal(addNode("a", { keyring: await lab.wrongKeyring() }), 4, /key of Ceph user systole/);
      const keyring = join(tempDir(), "keyring");
      fs.writeFileSync(keyring, "[client.systole]\nkey = AQhush\n");
      const { output } = await addNode("b", { keyring }).start();
      expect(output).to.match(/key/).and.not.include("AQhush");
    });

    it("tells an unreachable monitor from a silent OSD", async () => {
      node1.parameters.ceph_timeout = "1";
      await lab.whilePaused("mon", () => expectCleanRefusal(node1, 1, /no Ceph monitor is reachable/));
      // Here the operation's own deadline ends the wait.
      node2.env.OCF_RESKEY_CRM_meta_timeout = "1000";
      await lab.whilePaused("osd", () => expectCleanRefusal(node2, 1, /does not answer in time/));
    });

    it("tells what is missing", async () => {
      await expectCleanRefusal(addNode("a", { name: "nope" }), 6, "Ceph has no image rbd/nope");
      await expectCleanRefusal(addNode("a", { pool: "nope" }), 6, "Ceph has no pool nope");
      await expectCleanRefusal(addNode("a", { namespace: "nope" }), 6, "pool rbd has no namespace nope");
      await expectCleanRefusal(addNode("a", { keyring: "/nope" }), 5, "/nope is missing");
      const plain = await lab.createImage({ features: "layering" });
      await expectCleanRefusal(addNode("a", { name: plain.name }), 6, "lacks the exclusive-lock feature");
      node1.env.PATH = tempDir();
      fs.symlinkSync(locate("readlink"), join(node1.env.PATH, "readlink"));
      await expectCleanRefusal(node1, 5, "the rbd command is missing");
    });

    it("tells a bad parameter", async () => {
      await expectCleanRefusal(addNode("a", { name: undefined }), 6, "name parameter is required");
      await expectCleanRefusal(addNode("a", { name: "a@snap" }), 6, "must have no slash");
      await expectCleanRefusal(addNode("a", { map: "iscsi" }), 6, "map must be krbd, nbd or none");
      await expectCleanRefusal(addNode("a", { ceph_timeout: "0" }), 6, "ceph_timeout must be");
      const { output } = await expectCleanRefusal(addNode("a", { secret: "AQhush" }), 6, "not the key");
      expect(output).not.to.include("AQhush");
    });
  });

  it("keeps running while Ceph is silent, but does not claim to have stopped", async () => {
    await node1.start("1.1");
    await node1.reboot();
    await node2.start("2.1", "node1");
    node1.parameters.ceph_timeout = node2.parameters.ceph_timeout = "1";
    const [rebooted, monitor, start, stop] = await lab.whilePaused("mon", () =>
      Promise.all([node1.probe(), node2.monitor(), node2.start("3.1"), node2.stop()]),
    );
    expect(rebooted.rc).to.equal(7);
    expect(monitor.rc).to.equal(0);
    expect(monitor.output).to.match(/WARNING: Ceph does not answer/);
    expect(start.rc).to.equal(1);
    expect(stop.reason).to.match(/no Ceph monitor is reachable/);

    node2.parameters.ceph_timeout = "30";
    expect(await node2.stop()).to.include(OK);
    expect(await image.holders()).to.eql(FREE);
  });

  describe("mapping, with a stand-in for `rbd device`", () => {
    function withStandIn(node: VolumeNode, map: string | undefined) {
      const dir = prependToPath(node);
      fs.symlinkSync(join(LABS, "rbd-device"), join(dir, "rbd"));
      fs.symlinkSync(locate("false"), join(dir, "rbd-nbd"));
      Object.assign(node.env, { REAL_RBD: locate("rbd"), DEVICE_DIR: node.runDir });
      node.parameters.map = map;
    }

    const mapped = (node: VolumeNode) => fs.readdirSync(node.runDir).filter((name) => /^rbd\d+$/.test(name));

    for (const [map, call] of [
      [undefined, "device map --device-type krbd --options exclusive,noshare"],
      ["nbd", "device map --device-type nbd --exclusive"],
    ] as const) {
      it(`maps once, exclusively, with ${map ?? "krbd"}`, async () => {
        withStandIn(node1, map);
        expect(await node1.start("1.1")).to.include(OK);
        expect(await node1.start("1.2")).to.include(OK);
        const calls = fs.readFileSync(join(node1.runDir, "calls"), "utf8").split("\n");
        expect(calls.filter((line) => line.includes(" map "))).to.eql([`${call} ${image.spec}`]);
        expect(await node1.monitor()).to.include(OK);
        expect(await node1.stop()).to.include(OK);
        expect(mapped(node1)).to.eql([]);
        expect(await image.holders()).to.eql(FREE);
      });
    }

    it("keeps the claim while the device cannot be unmapped, and notices a lost lock", async () => {
      withStandIn(node1, "krbd");
      await node1.start();
      fs.writeFileSync(join(node1.runDir, "in-use"), "");
      expect((await node1.stop()).reason).to.match(/cannot unmap \/dev\/rbd\d+: .*busy/);
      expect(await image.claim()).to.eql(["ours/node1/1.1"]);

      const [lock] = await image.locks();
      await lab.run("rbd", "lock", "rm", image.spec, lock!.id, lock!.locker);
      expect((await node1.monitor()).reason).to.match(/has lost the lock/);
    });

    it("leaves a failed mapping's claim to the stop", async () => {
      withStandIn(node1, "krbd");
      fs.writeFileSync(join(node1.runDir, "no-module"), "");
      expect((await node1.start()).reason).to.match(/cannot map/);
      expect((await node1.probe()).reason).to.match(/did not finish/);
      expect(await node1.stop()).to.include(OK);
      expect(await image.holders()).to.eql(FREE);
    });

    it("asks for a stop after a reboot, which releases the dead mapping's lock", async () => {
      withStandIn(node1, "krbd");
      await node1.start();
      await node1.reboot();
      expect((await node1.probe()).reason).to.match(/no longer mapped/);
      expect(await node1.stop()).to.include(OK);
      expect(await image.holders()).to.eql(FREE);
    });

    it("unmaps again if the claim moved while it was mapping", async () => {
      withStandIn(node1, "krbd");
      const stall = stallBefore(node1, "rbd", "device map");
      const start = node1.start("1.1");
      await stall.reached();
      expect(await node2.start("2.1", "node1")).to.include(OK);
      stall.letGo();
      expect((await start).reason).to.match(/changed hands/);
      expect(mapped(node1)).to.eql([]);
      expect(await image.holders()).to.eql({ ...FREE, claim: ["ours/node2/2.1"] });
    });
  });
});
