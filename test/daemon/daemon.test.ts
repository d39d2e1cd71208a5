import { expect } from "chai";
import { spawnSync } from "node:child_process";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { isAlive } from "../support/agent-rig.ts";
import { startDaemon, SYSTOLE, type Daemon } from "../support/cluster.ts";
import { startRedis, type TestRedis } from "../support/redis.ts";
import { MONITORED, service } from "../support/stage.ts";
import { until } from "../support/until.ts";
import { Witness } from "../support/witness.ts";

const STACK = `${service("disk")}${service("db", undefined, MONITORED)}group stack disk db`;

describe("systole daemon, alone", () => {
  let daemon: Daemon;
  let witness: Witness;

  async function start(...args: string[]) {
    daemon = await startDaemon({ args: ["--name", "solo", ...args] });
    witness = new Witness(daemon);
    await daemon.load(STACK);
  }

  /** It is meant to be refused. If it is not, the timeout shuts it down. */
  const runAnotherDaemon = () =>
    spawnSync(process.execPath, [SYSTOLE, "daemon"], { env: daemon.env, encoding: "utf8", timeout: 30_000 });

  async function expectAdoptionAfterKill() {
    witness.setRunning("db", false);
    await witness.sees({ edge: "end", action: "start", resource: "db" });
    await daemon.ok("wait");
    const { resources } = await daemon.status();
    expect(resources[1].failures[0]).to.include({ action: "monitor", count: 1 });

    await daemon.kill();
    witness.turnPage();
    await daemon.start();
    await witness.sees({ edge: "end", action: "monitor", resource: "db" });
    expect((await daemon.status()).resources).to.eql(resources);
    expect(witness.story()).to.eql([]);
  }

  beforeEach(() => witness?.turnPage());

  describe("with its own Redis", () => {
    before(async () => {
      await start();
    });
    after(() => daemon.stop());

    it("adopts what runs after it was killed, with its fail counts and its redis-server", async () => {
      const server = daemon.storePid();
      await expectAdoptionAfterKill();
      expect(daemon.storePid()).to.equal(server);
    });

    it("starts its redis-server again when that is killed", async () => {
      const killed = daemon.storePid();
      process.kill(killed, "SIGKILL");
      await until("another redis-server", () => (daemon.storePid() ?? killed) !== killed);
      await daemon.load(service("web"));
      expect(witness.story()).to.eql(["start web on solo"]);
      await daemon.ok("configure", "delete", "web");
    });

    it("refuses a second daemon in its directory, and is not disturbed by it", async () => {
      const server = daemon.storePid();
      const { status, stderr } = runAnotherDaemon();
      expect(status).to.equal(1);
      expect(stderr).to.include(`A daemon is already running in ${daemon.dir}`).and.not.include("    at ");
      await daemon.ok("wait");
      expect([daemon.storePid(), witness.story()]).to.eql([server, []]);
    });

    it("carries on at SIGHUP", async () => {
      const pid = daemon.daemonPid();
      process.kill(pid, "SIGHUP");
      await daemon.load(service("web"));
      expect([daemon.daemonPid(), witness.story()]).to.eql([pid, ["start web on solo"]]);
      await daemon.ok("configure", "delete", "web");
    });

    it("exits at a second signal, and leaves its agent to the next daemon", async () => {
      const release = witness.hold("db.stop");
      process.kill(daemon.daemonPid(), "SIGTERM");
      const agent = await witness.sees({ action: "stop" });
      await daemon.kill("SIGTERM");
      expect(isAlive(agent.pid)).to.equal(true);
      release();
      await daemon.start();
      // Nobody saw how the first stop ended, so there is a second.
      expect(witness.story()).to.eql(["stop db on solo", "stop db on solo", "start db on solo"]);
    });

    it("stops its resources in order at SIGTERM, and leaves no process", async () => {
      witness.cue("db.stop", "sleep 0.1");
      expect(await daemon.kill("SIGTERM")).to.equal(0);
      expect(witness.story()).to.eql(["stop db on solo", "stop disk on solo"]);
      await until("the last process to end", async () => (await daemon.processes()).length === 0);
      expect(witness.breaches()).to.eql([]);
    });

    it("refuses a damaged ledger and changes nothing, and starts once that is mended", async () => {
      await daemon.kill("SIGTERM");
      witness.turnPage();
      const path = join(daemon.dir, "ledger.json");
      const sound = readFileSync(path, "utf8");
      for (const [damaged, complaint] of [
        [sound.slice(0, sound.length / 2), "it is not valid JSON"],
        [sound.replace('"disk"', '"risk"'), "its checksum does not match"],
      ]) {
        writeFileSync(path, damaged);
        const { status, stderr } = runAnotherDaemon();
        expect(status).to.equal(78);
        expect(stderr).to.include(path).and.include(complaint).and.not.include("    at ");
        expect([readFileSync(path, "utf8"), daemon.storePid(), witness.entries()]).to.eql([damaged, undefined, []]);
      }
      writeFileSync(path, sound);
      await daemon.start();
      expect(witness.story()).to.eql(["start disk on solo", "start db on solo"]);
    });
  });

  describe("with the URL of a Redis", () => {
    let redis: TestRedis;
    before(async () => {
      redis = await startRedis();
      await start("--store", redis.url, "--verbose");
    });
    after(async () => {
      await daemon.stop();
      await redis.stop();
    });

    it("adopts what runs after it was killed, with its fail counts, and runs no redis-server", async () => {
      await expectAdoptionAfterKill();
      expect(daemon.storePid()).to.equal(undefined);
    });

    it("keeps that URL out of ps", () => {
      const commandLine = readFileSync(`/proc/${daemon.daemonPid()}/cmdline`, "utf8");
      expect(commandLine).to.include("systole daemon").and.not.include(new URL(redis.url).password);
    });

    it("mends a failure while the store is away, and refills a store that comes back empty", async () => {
      const configuration = await daemon.ok("configure", "show");
      await redis.wipe();
      witness.setRunning("db", false);
      await witness.sees({ edge: "end", action: "start" });
      await until("the daemon to miss the store", () => daemon.output().includes("Trying again"));
      await redis.start();
      expect(await daemon.ok("configure", "show")).to.equal(configuration);
      expect(witness.story()).to.eql(["stop db on solo", "start db on solo"]);
    });

    it("leaves that Redis running at SIGTERM, and has never logged its password", async () => {
      expect(await daemon.kill("SIGTERM")).to.equal(0);
      expect(isAlive(redis.pid())).to.equal(true);
      const logs = daemon.output() + readFileSync(join(daemon.dir, "systole.log"), "utf8");
      expect(logs).to.include("solo has shut down").and.not.include(new URL(redis.url).password);
    });
  });
});

describe("systole daemon, in a directory that has been deleted", () => {
  it("still ends its redis-server at SIGTERM", async () => {
    const daemon = await startDaemon();
    const server = daemon.storePid();
    rmSync(daemon.dir, { recursive: true, maxRetries: 5 });
    await daemon.kill("SIGTERM");
    expect(isAlive(server)).to.equal(false);
    await daemon.stop();
  });
});
