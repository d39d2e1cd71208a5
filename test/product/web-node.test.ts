// A node that serves the dashboard itself.
import { once } from "node:events";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { expect } from "chai";
import { readIfPresent } from "../../src/local/process-record.ts";
import { Daemon, Installation } from "../support/cluster.ts";
import { startSecureReceiver } from "../support/receiver.ts";
import { until } from "../support/until.ts";

async function takePort() {
  const holder = createServer((socket) => socket.destroy()).listen(0, "127.0.0.1");
  await once(holder.unref(), "listening");
  return { port: String(holder.address()["port"]), release: () => once(holder.close(), "close") };
}

async function untilServed(installation, port) {
  const token = (await installation.ok("web", "token")).trim();
  const headers = { authorization: `Bearer ${token}` };
  await until("the API", async () => (await fetch(`http://127.0.0.1:${port}/api/v1/status`, { headers })).ok, 90_000);
  return token;
}

describe("a daemon with --web", function () {
  this.timeout(180_000);
  const args = [];
  let daemon, taken;
  before(async () => {
    taken = await takePort();
    args.push("--web", taken.port);
    daemon = new Daemon({ args });
    await daemon.start();
  });
  after(() => daemon.stop());

  const log = () => readFileSync(join(daemon.dir, "systole.log"), "utf8");
  const servers = async () =>
    (await daemon.processes()).filter((pid) => readIfPresent(`/proc/${pid}/cmdline`)?.includes("\0--attached\0"));

  it("runs though the port is in use, and serves once that is free", async () => {
    await until("the complaint", () => log().includes("the port is in use"));
    expect(daemon.output()).to.include("the port is in use");
    await taken.release();
    const token = await untilServed(daemon, taken.port);
    expect(daemon.output() + log()).not.to.include(token);
  });

  it("starts the server again when it dies", async () => {
    const [first] = await servers();
    process.kill(first, "SIGKILL");
    await untilServed(daemon, taken.port);
    expect(await servers())
      .to.have.length(1)
      .and.not.include(first);
    expect(log()).to.match(/The web server is down.*SIGKILL/);
  });

  it("takes the server with it when it is killed, and serves again without being told", async () => {
    await daemon.kill("SIGKILL");
    await until("the server to end", async () => (await servers()).length === 0, 15_000);
    args.length = 0;
    await daemon.start();
    await untilServed(daemon, taken.port);
  });

  it("leaves nothing behind when it shuts down, and forgets on --no-web", async () => {
    expect(await daemon.kill("SIGTERM")).to.equal(0);
    expect(await daemon.processes()).to.eql([]);
    args.push("--no-web");
    await daemon.start();
    expect(await servers()).to.eql([]);
    expect(existsSync(join(daemon.dir, "web.json"))).to.equal(false);
  });
});

describe("a node that the cluster commands start", function () {
  this.timeout(180_000);
  let machine;
  before(() => (machine = new Installation()));
  after(async () => {
    await machine.run("cluster", "stop");
    await machine.stop();
  });

  it("is not founded if --web could not serve, and otherwise serves", async () => {
    const { port, release } = await takePort();
    const init = (...flags) => machine.run("cluster", "init", "--address", "127.0.0.1", ...flags);
    expect((await init("--web", port)).stderr).to.include("the port is in use");
    expect((await init("--web", `10.200.0.1:${port}`)).stderr).to.include("--web-cert and --web-key");
    expect((await init("--web-proxy", "https://ha.example")).stderr).to.include("go with --web");
    expect(existsSync(machine.dir)).to.equal(false);
    await release();
    expect((await init("--web", port)).stdout).to.include(`http://127.0.0.1:${port}/`);
    await untilServed(machine, port);
  });

  it("takes --web from cluster start, and posts over HTTPS under the authority that it is started with", async () => {
    const [{ port, release }, receiver] = [await takePort(), await startSecureReceiver()];
    try {
      await machine.ok("cluster", "stop");
      expect((await machine.run("cluster", "start", "--web", port)).stderr).to.include("the port is in use");
      await release();
      machine.env.NODE_EXTRA_CA_CERTS = join(machine.scratch, "authority.pem");
      writeFileSync(machine.env.NODE_EXTRA_CA_CERTS, receiver.authority);
      expect(await machine.ok("cluster", "start", "--web", port)).to.include(`http://127.0.0.1:${port}/`);
      delete machine.env.NODE_EXTRA_CA_CERTS;
      await untilServed(machine, port);
      await machine.load(`alert ops webhook meta routine=true to https://${receiver.host}/`);
      await machine.load("primitive db ocf:systole:dummy");
      await until("word of the start", () => receiver.received.some(({ event }) => /start of db/.test(event.text)));
    } finally {
      receiver.stop();
    }
  });
});
