import { expect } from "chai";
import { Redis } from "ioredis";
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { readProcess } from "../../src/runtime/host.ts";
import { findRedisProcess } from "../../src/servers/processes.ts";
import { prepareRedis, RedisSupervisor, ServerError, stopRedis } from "../../src/servers/redis.ts";
import { startDetachedRedis } from "../support/redis.ts";
import { tempDir } from "../support/temp.ts";
import { until } from "../support/until.ts";

async function call(url: string, command: string, ...args: string[]) {
  const client = new Redis(url, { lazyConnect: true, retryStrategy: null, enableReadyCheck: false });
  client.on("error", () => undefined);
  try {
    await client.connect();
    return await client.call(command, ...args);
  } finally {
    client.disconnect();
  }
}

const failureOf = (promise: Promise<unknown>) =>
  promise.then(
    () => expect.fail("it should have failed"),
    (error) => error,
  );

describe("a directory's own redis-server", () => {
  let dir: string, home: string, url: string, port: number, password: string;
  let messages: string[], cleanUps: (() => unknown)[];

  const log = { info: (text: string) => messages.push(text), warn: (text: string) => messages.push(text) };
  const pid = () => findRedisProcess(home)?.pid;

  function supervise() {
    const supervisor = new RedisSupervisor(dir, log);
    cleanUps.push(() => supervisor.stop());
    return supervisor;
  }

  async function occupyPort() {
    const stranger = {
      heard: "",
      server: createServer((socket) => socket.on("data", (data) => (stranger.heard += data))),
    };
    cleanUps.push(() => stranger.server.close());
    await once(stranger.server.listen(port, "127.0.0.1"), "listening");
    return stranger;
  }

  beforeEach(async () => {
    dir = join(tempDir(), 'a node\'s "dir" $HOME');
    home = join(dir, "redis");
    messages = [];
    cleanUps = [];
    ({ url } = await prepareRedis(dir));
    port = Number(new URL(url).port);
    password = new URL(url).password;
  });

  afterEach(async () => {
    for (const cleanUp of cleanUps) await cleanUp();
    await stopRedis(dir);
    expect(messages.join("\n")).not.to.include(password);
  });

  it("keeps its address, also when several prepare it at once", async () => {
    const fresh = tempDir();
    const urls = (await Promise.all([1, 2, 3].map(() => prepareRedis(fresh)))).map((prepared) => prepared.url);
    expect(new Set([...urls, (await prepareRedis(fresh)).url]).size).to.equal(1);
    expect(new URL(urls[0]).password).to.have.length(48).and.not.equal(password);
    expect(port).to.be.within(20_000, 29_999);
  });

  it("listens on loopback, wants its password, and shows it to nobody", async () => {
    const started = await startDetachedRedis(dir, log);
    expect(await call(url, "CONFIG", "GET", "bind")).to.deep.equal(["bind", "127.0.0.1"]);
    expect(await failureOf(call(`redis://127.0.0.1:${port}`, "SET", "key", "value"))).to.be.an("error");
    expect(await call(url, "GET", "key")).to.equal(null);

    for (const file of [`/proc/${started.pid}/cmdline`, `/proc/${started.pid}/environ`, join(home, "redis.log")]) {
      expect(fs.readFileSync(file, "utf8"), file).not.to.include(password);
    }
    for (const path of ["", ...fs.readdirSync(home, { recursive: true, encoding: "utf8" })]) {
      expect(fs.statSync(join(home, path)).mode & 0o077, path).to.equal(0);
    }
  });

  it("starts once and stops once, however often it is asked, and keeps its data", async () => {
    const first = await startDetachedRedis(dir);
    expect(await startDetachedRedis(dir)).to.deep.equal(first);
    await call(url, "SET", "key", "kept");
    await stopRedis(dir);
    await stopRedis(dir);
    await stopRedis(join(dir, "never made"));
    expect(readProcess(first.pid)).to.equal(undefined);

    await startDetachedRedis(dir);
    expect(await call(url, "GET", "key")).to.equal("kept");
  });

  it("stops cleanly while it is paused", async () => {
    process.kill((await startDetachedRedis(dir)).pid, "SIGSTOP");
    await stopRedis(dir);
    expect(fs.readFileSync(join(home, "redis.log"), "utf8")).to.include("ready to exit");
  });

  it("is not mistaken for another directory's server, or for another program in its directory", async () => {
    const otherDir = tempDir();
    cleanUps.push(() => stopRedis(otherDir));
    const other = await startDetachedRedis(otherDir);
    const pager = spawn("tail", ["-f", "redis.conf"], { cwd: home, stdio: "ignore" });
    cleanUps.push(() => pager.kill());
    await once(pager, "spawn");

    await stopRedis(dir);
    expect(readProcess(pager.pid)).not.to.equal(undefined);
    expect(await call(other.url, "PING")).to.equal("PONG");
  });

  describe("under a supervisor", () => {
    it("comes back with its data after it is killed, and stays away after a stop", async () => {
      const supervisor = supervise();
      await supervisor.start();
      await call(url, "SET", "key", "kept");
      const first = pid();
      process.kill(first, "SIGKILL");
      await until(
        "a new server has the key",
        async () => pid() !== first && (await call(url, "GET", "key")) === "kept",
      );
      expect(messages.join("\n")).to.include(`(pid ${first}) has died`);

      await supervisor.stop();
      expect(pid()).to.equal(undefined);
    });

    it("is adopted when it outlived a daemon, and watched from then on", async () => {
      const survivor = await startDetachedRedis(dir);
      await supervise().start();
      expect(pid()).to.equal(survivor.pid);

      process.kill(survivor.pid, "SIGKILL");
      await until("a new server answers", async () => pid() !== survivor.pid && (await call(url, "PING")));
    });

    it("is not left behind by a stop in the middle of its start", async () => {
      const supervisor = supervise();
      await Promise.all([supervisor.start(), supervisor.stop()]);
      expect(pid()).to.equal(undefined);
    });

    it("is tried again, ever more slowly, until it can start", async () => {
      await supervise().start();
      const config = join(home, "redis.conf");
      const good = fs.readFileSync(config);
      fs.appendFileSync(config, "no-such-setting yes\n");
      process.kill(pid(), "SIGKILL");

      const delays = () => messages.flatMap((text) => /Trying again in (\d+) ms/.exec(text)?.[1] ?? []);
      await until("three starts have failed", () => delays().length >= 3);
      expect(delays().slice(0, 3)).to.deep.equal(["100", "200", "400"]);
      fs.writeFileSync(config, good);
      await until("the server answers", () => call(url, "PING"));
    });
  });

  describe("says why it cannot start", () => {
    it("when a stranger has its port, who is not told the password", async () => {
      const stranger = await occupyPort();
      const error = await failureOf(supervise().start());
      expect(error).to.be.instanceOf(ServerError);
      expect(error.message).to.include(`Port ${port}`).and.include("another program listens on it");
      expect(stranger.heard).to.equal("");
    });

    it("when it is a copy of a directory whose server runs", async () => {
      await startDetachedRedis(dir);
      const copy = tempDir();
      fs.cpSync(dir, copy, { recursive: true });
      expect((await failureOf(startDetachedRedis(copy))).message).to.include("another program listens on it");
    });

    it("when Redis rejects its configuration, without quoting the password", async () => {
      fs.appendFileSync(join(home, "redis.conf"), `requirepass ${password} and more\n`);
      const { message } = await failureOf(supervise().start());
      expect(message).to.include("requirepass ***").and.include("wrong number").and.not.include(password);
    });

    it("when its configuration has lost the password", async () => {
      fs.writeFileSync(join(home, "redis.conf"), `port ${port}\n`);
      expect((await failureOf(supervise().start())).message).to.include('"requirepass" line');
    });
  });

  describe("after damage to its data", () => {
    const fileEnding = (suffix: string) => {
      const data = join(home, "appendonlydir");
      return join(
        data,
        fs.readdirSync(data).find((name) => name.endsWith(suffix)),
      );
    };

    beforeEach(async () => {
      await startDetachedRedis(dir);
      await call(url, "SET", "early", "1");
      await call(url, "SET", "late", "2");
      await stopRedis(dir);
    });

    it("keeps what precedes a write that was cut short", async () => {
      fs.truncateSync(fileEnding("incr.aof"), fs.statSync(fileEnding("incr.aof")).size - 3);
      await supervise().start();
      expect(await call(url, "MGET", "early", "late")).to.deep.equal(["1", null]);
    });

    const DAMAGE = {
      "garbage in the log": () => fs.writeFileSync(fileEnding("incr.aof"), "garbage\r\n", { flag: "r+" }),
      "zeros at the end of the log": () => fs.appendFileSync(fileEnding("incr.aof"), Buffer.alloc(4096)),
      "an unknown command in the log": () => fs.appendFileSync(fileEnding("incr.aof"), "*1\r\n$4\r\nNOPE\r\n"),
      "a missing log": () => fs.rmSync(fileEnding("incr.aof")),
      "half a snapshot": () => fs.truncateSync(fileEnding("base.rdb"), 30),
      "a changed snapshot": () =>
        fs.writeFileSync(fileEnding("base.rdb"), "REDIS0010\xfa\x09redis-VER", { flag: "r+", encoding: "latin1" }),
      "garbage in the manifest": () => fs.writeFileSync(fileEnding("manifest"), "garbage\n"),
      "an empty manifest": () => fs.truncateSync(fileEnding("manifest")),
    };

    for (const [name, damage] of Object.entries(DAMAGE)) {
      it(`starts empty and sets the files aside: ${name}`, async () => {
        damage();
        await supervise().start();
        expect(await call(url, "DBSIZE")).to.equal(0);
        expect(fs.readdirSync(join(home, "appendonlydir.damaged"))).not.to.be.empty;
        expect(messages.join("\n")).to.include("is damaged");
      });
    }

    it("leaves the data in place when a start fails for another reason", async () => {
      fs.appendFileSync(join(home, "redis.conf"), "appendfsync sometimes\n");
      await failureOf(supervise().start());
      expect(fs.readdirSync(home)).to.include("appendonlydir").and.not.include("appendonlydir.damaged");
    });
  });
});
