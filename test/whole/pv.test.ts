import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

import { expect } from "chai";

import { type Cluster, startCluster } from "../support/cluster.ts";
import { until } from "../support/until.ts";

describe("a cluster with a writer on a locked directory", function () {
  this.timeout(120_000);
  let cluster: Cluster, path: string;

  const read = (file: string) => (existsSync(file) ? readFileSync(file, "utf8") : "");
  const isLocked = () => spawnSync("flock", ["-n", path, "true"]).status === 1;
  const owner = () => /^node=(.*)$/m.exec(read(join(cluster.scratch, ".data.systole-owner")))?.[1];
  const lines = () => read(join(path, "log")).split("\n").filter(Boolean);
  /** The nodes that have written, in turn. Two writers at once would alternate. */
  const turns = () => lines().filter((node, index, all) => node !== all[index - 1]);
  const failures = async () => (await cluster.status()).resources.flatMap((resource) => resource.failures);

  async function writingOwner(otherThan?: string) {
    const before = lines().length;
    await until(
      "the owner to write",
      () => lines().length > before && lines().at(-1) === owner() && owner() !== otherThan,
    );
    return owner()!;
  }

  beforeEach(async () => {
    cluster = await startCluster();
    path = join(cluster.scratch, "data");
    mkdirSync(path);
    await cluster.load(`
      primitive disk ocf:systole:pv params path=${path} op monitor interval=1s
      primitive writer ocf:systole:process params workdir=${path} \\
        command='while echo $OCF_RESKEY_CRM_meta_on_node >>log; do sleep 0.05; done'
      group service disk writer`);
  });

  afterEach(() => cluster.stop());

  it("has released the old owner's lock the moment stop, move or delete returns", async () => {
    const first = await writingOwner();
    const target = first === "node1" ? "node2" : "node1";
    await cluster.ok("resource", "move", "service", target);
    expect([isLocked(), owner()]).to.eql([true, target]);
    await writingOwner();

    await cluster.ok("resource", "stop", "service");
    expect([isLocked(), owner()]).to.eql([false, undefined]);

    await cluster.ok("resource", "start", "service");
    expect(isLocked()).to.equal(true);
    expect(await failures()).to.eql([]);

    await cluster.ok("configure", "delete", "service", "writer", "disk");
    expect([isLocked(), owner()]).to.eql([false, undefined]);
    expect(turns()).to.eql([first, target]);
  });

  it("writes from another node after the owner is killed, and the owner rejoins without a failure", async () => {
    const first = await writingOwner();
    await cluster.ok("local", "kill", first);
    const second = await writingOwner(first);

    await cluster.ok("local", "boot", first);
    await cluster.ok("wait");
    expect(await writingOwner()).to.equal(second);
    expect(turns()).to.eql([first, second]);
    expect(await failures()).to.eql([]);
  });

  it("starts no second writer beside an owner that is only frozen, with fencing off", async () => {
    await cluster.load("property stonith-enabled=false");
    const first = await writingOwner();
    await cluster.ok("local", "freeze", first);
    await until("both other nodes to be refused", async () => (await failures()).length === 2);
    for (const { exitReason } of await failures()) expect(exitReason).to.include(`its owner is node ${first}`);

    await cluster.ok("local", "thaw", first);
    await until(`${first} to run it again`, async () => (await cluster.locate("writer")) === first);
    expect(await writingOwner()).to.equal(first);
    expect(turns()).to.eql([first]);
  });

  it("recovers when the holder dies alone", async () => {
    const first = await writingOwner();
    const holder = (await cluster.processes(first)).find((pid) => read(`/proc/${pid}/cmdline`) === "sleep\0infinity\0");
    process.kill(holder!, "SIGKILL");
    const [failure] = await until("the monitor to notice", async () => (await failures()).length > 0 && failures());
    expect(failure.exitReason).to.match(/lock holder .* has died/);

    await cluster.ok("wait");
    expect(isLocked()).to.equal(true);
    expect(await writingOwner()).to.equal(await cluster.locate("writer"));
  });
});
