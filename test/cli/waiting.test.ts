import { expect } from "chai";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import { setMeta } from "../../src/cib/edits.ts";
import { startDaemon } from "../support/cluster.ts";
import { Puppet, PUPPET_AGENT } from "../support/puppet.ts";
import { startStoreProxy } from "../support/store-proxy.ts";
import { until } from "../support/until.ts";

describe("waiting, on a real node", () => {
  let node;
  let proxy;
  let count = 0;

  before(async () => (node = await startDaemon({ agents: { puppet: PUPPET_AGENT } })));
  after(() => node?.stop());
  beforeEach(async () => (proxy = await startStoreProxy(node.dir)));
  afterEach(() => proxy.close());

  async function addPuppet(more = "meta target-role=Stopped") {
    const puppet = new Puppet(node.scratch, `r${++count}`);
    await node.load(puppet.primitive(`${more} op start timeout=60 op stop timeout=60`));
    return puppet;
  }

  /** A `resource start` through the proxy, which is in the middle of its wait by the time that this returns. */
  async function beginStart(puppet) {
    puppet.hold("start");
    const child = node.spawn("--dir", proxy.dir, "resource", "start", puppet.id, "--verbose");
    let told = "";
    child.stderr.on("data", (data) => (told += data));
    const ended = Promise.all([text(child.stdout), once(child, "exit")]).then(([stdout, [code]]) => ({ code, stdout }));
    await until("the command to wait", () => told.includes(`waiting for start of ${puppet.id}`));
    return { ended, told: () => told };
  }

  async function expectStarted({ ended }, puppet) {
    const { code, stdout } = await ended;
    expect({ code, stdout }).to.deep.equal({
      code: 0,
      stdout: `resource ${puppet.id} is running on: ${await node.locate(puppet.id)}\n`,
    });
    expect(puppet.calls("start")).to.have.length(1);
  }

  it("returns although the start ended while its connection was cut", async () => {
    const puppet = await addPuppet();
    const command = await beginStart(puppet);
    proxy.refusing = true;
    proxy.cut();
    await until("the command to miss the store", () => command.told().includes("waiting for the store"));
    puppet.release("start");
    await node.ok("wait");
    proxy.refusing = false;
    await expectStarted(command, puppet);
  });

  it("returns although every push is dropped", async () => {
    const puppet = await addPuppet();
    proxy.droppingPushes = true;
    const command = await beginStart(puppet);
    puppet.release("start");
    await expectStarted(command, puppet);
    expect(proxy.pushesDropped).to.be.above(0);
  });

  it("returns although the store is killed in the middle", async () => {
    const puppet = await addPuppet();
    const command = await beginStart(puppet);
    process.kill(node.storePid(), "SIGKILL");
    puppet.release("start");
    await expectStarted(command, puppet);
  });

  it("names what it waited for when it times out", async () => {
    const puppet = await addPuppet();
    puppet.hold("start");
    await node.ok("resource", "start", puppet.id, "--no-wait");
    await puppet.begun("start");
    for (const command of [["resource", "start", puppet.id], ["wait"]]) {
      const { code, stderr } = await node.run(...command, "--timeout", "2s");
      expect(code).to.equal(124);
      expect(stderr).to.include("Timed out after 2s").and.include(`start of ${puppet.id} on `);
    }
    puppet.release("start");
  });

  it("fails at once when a start fails, with the agent's reason and none of its control characters", async () => {
    const puppet = await addPuppet();
    puppet.fail("start", "port 80\x1b[2J is\x07 in use");
    const { code, stderr } = await node.run("resource", "start", puppet.id);
    expect(code).to.equal(1);
    expect(stderr).to.match(/cannot start.*start failed on .*port 80.* in use/s);
    const printed = stderr + (await node.ok("status")) + (await node.ok("history")) + (await node.ok("explain"));
    expect(printed.replaceAll("\n", "")).not.to.match(/\p{Cc}/u);
  });

  it("does not call a resource stopped whose stop has failed", async () => {
    const puppet = await addPuppet("");
    puppet.fail("stop", "the lock is stuck");
    const { code, stderr } = await node.run("resource", "stop", puppet.id);
    expect(code).to.equal(1);
    expect(stderr).to.include("cannot stop").and.include("the lock is stuck");
    puppet.mend("stop");
    expect(await node.ok("resource", "cleanup", puppet.id)).to.equal(`resource ${puppet.id} is NOT running\n`);
  });

  it("leaves nothing stopped when a restart is interrupted", async () => {
    const puppet = await addPuppet("");
    const before = await node.ok("configure", "show", puppet.id);
    puppet.hold("stop");
    const child = node.spawn("resource", "restart", puppet.id);
    const ended = Promise.all([text(child.stderr), once(child, "exit")]);
    await puppet.begun("stop");
    child.kill("SIGINT");
    const [stderr, [code]] = await ended;
    expect(code).to.equal(1);
    expect(stderr).to.include("The restart was called off");
    puppet.release("stop");
    await node.ok("wait");
    expect(puppet.calls("start")).to.have.length(2);
    expect(await node.ok("configure", "show", puppet.id)).to.equal(before);
  });

  it("prints no password under --verbose", async () => {
    const puppet = await addPuppet("password=first-sesame meta target-role=Stopped");
    puppet.fail("start", "second-sesame was refused");
    const runs = [
      await node.run("--verbose", "resource", "param", puppet.id, "set", "password", "second-sesame"),
      await node.run("--verbose", "resource", "start", puppet.id),
      await node.run("--verbose", "history", puppet.id),
      await node.run("--verbose", "status"),
    ];
    proxy.refusing = true;
    runs.push(await node.run("--verbose", "--dir", proxy.dir, "--timeout", "300ms", "status"));
    expect(runs.map(({ code }) => code)).to.deep.equal([0, 1, 0, 0, 102]);
    const printed = runs.map(({ stdout, stderr }) => stdout + stderr).join("");
    expect(printed).to.include("set parameter password").and.include("was refused").and.include("redis://");
    expect(printed).not.to.include("sesame").and.not.include(new URL(node.storeUrl).password);
  });

  it("loses none of many concurrent edits", async () => {
    const { id } = await addPuppet();
    const told = [];
    const clients = await Promise.all(Array.from({ length: 8 }, () => node.client({ log: (line) => told.push(line) })));
    const countIn = ({ resources }) => Number(resources.find((one) => one.id === id).meta[0].values.priority ?? 0);
    const increment = (configuration) => setMeta(configuration, id, "priority", String(countIn(configuration) + 1));
    await Promise.all(clients.flatMap((client) => [client.edit(increment), client.edit(increment)]));
    expect(await node.ok("resource", "meta", id, "show", "priority")).to.equal("16\n");
    expect(told.join("\n")).to.include("redoing the edit");
  });

  it("reads the status with one command on one connection", async () => {
    await node.ok("--dir", proxy.dir, "status");
    expect(proxy.connections).to.equal(1);
    expect(proxy.sent.match(/^\*\d+\r\n\$\d+\r\n\w+/gm).map((command) => command.split("\n")[2])).to.deep.equal([
      "auth",
      "EVAL",
    ]);
  });

  it("watches the status until its reader leaves", async () => {
    const child = node.spawn("status", "--watch", "--json");
    const ended = Promise.all([text(child.stderr), once(child, "exit")]);
    let frames = "";
    child.stdout.on("data", (data) => (frames += data));
    await until("the first frame", () => frames.includes("\n"));
    const { id } = await addPuppet();
    await until("a frame with the new resource", () => frames.includes(`"id":"${id}"`));
    expect(JSON.parse(frames.split("\n")[0]).quorum).to.equal(true);
    child.stdout.destroy();
    await node.ok("resource", "start", id);
    expect(await ended).to.deep.equal(["", [0, null]]);
  });
});
