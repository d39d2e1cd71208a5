// The relay here is a plain pipe to a real server, so that it can be frozen or cut at will.
import { execFile } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { connect, createServer, type Socket } from "node:net";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect } from "chai";
import { StoreError } from "../../src/store/caller.ts";
import { ClientConnection } from "../../src/store/client-connection.ts";
import { RELAY_NAME } from "../../src/store/relay-link.ts";
import { tempDir } from "../support/temp.ts";
import { until } from "../support/until.ts";
import { type Server, startServers } from "./redis-rig.ts";

describe("a client's connection to the store", () => {
  let primary: Server;
  let former: Server;
  let closers: (() => unknown)[];

  before(async () => ([primary, former] = await startServers()));
  after(() => Promise.all([primary?.stop(), former?.stop()]));
  beforeEach(() => (closers = []));
  afterEach(() => Promise.all(closers.map((close) => close())));

  /** Its own way leads to `url`. */
  async function rig({ leadsTo = primary, url = primary.url, password = new URL(primary.url).password } = {}) {
    const dir = tempDir();
    writeFileSync(join(dir, "password"), password);
    const callers = new Set<Socket>();
    const relay = { callers, isFrozen: false, cut: () => callers.forEach((caller) => caller.destroy()) };
    const server = createServer((caller) => {
      const onward = connect(leadsTo.port, "127.0.0.1").on("data", (data) => relay.isFrozen || caller.write(data));
      callers.add(caller.on("data", (data) => relay.isFrozen || onward.write(data)));
      for (const socket of [caller, onward]) socket.on("error", () => undefined);
      caller.on("close", () => callers.delete(caller) && onward.destroy());
    });
    await once(server.listen(join(dir, RELAY_NAME)), "listening");
    const address = { url, cluster: "test", source: dir, credentials: dir };
    const connection = new ClientConnection(address);
    closers.push(
      () => connection.close(),
      () => (relay.cut(), server.close()),
    );
    return { connection, relay, address };
  }

  it("goes through the relay, and gives each call its own reply", async () => {
    const { connection, relay } = await rig();
    const words = Array.from({ length: 50 }, (_, index) => `é\r\n$${index}`);
    expect(await Promise.all(words.map((word) => connection.call("ECHO", word)))).to.eql(words);
    expect(await connection.call("GET", randomUUID())).to.equal(null);
    expect(await connection.call("EVAL", "return {1, {}, {'a'}}", 0)).to.eql([1, [], ["a"]]);
    expect(relay.callers.size).to.be.at.most(1);
  });

  it("carries a reply of megabytes whole", async () => {
    const { connection } = await rig();
    const text = "ü€\r\n".repeat(300_000);
    await primary.call("SET", "large", text);
    expect((await connection.call("GET", "large")) === text).to.equal(true);
  });

  for (const [fate, strike] of Object.entries({
    freezes: (relay) => (relay.isFrozen = true),
    dies: (relay) => relay.cut(),
  })) {
    it(`finishes a call and goes on listening when the daemon ${fate}`, async () => {
      const { connection, relay } = await rig();
      const [channel, heard] = [randomUUID(), []];
      connection.listen(channel, (push) => heard.push(push));
      await until("the subscription", () => heard.length > 0);
      await primary.call("PUBLISH", channel, "first");
      await until("the first push", () => heard.includes("first"));

      const reply = connection.call("ECHO", "in flight");
      strike(relay);
      expect(await reply).to.equal("in flight");
      await until("word that pushes were missed", () => heard.filter((push) => push === undefined).length > 1);
      await until("a further push", async () => (await primary.call("PUBLISH", channel, "x")) && heard.includes("x"));
      await until("the relay to be given up", () => relay.callers.size === 0);
    });
  }

  it("writes to the new primary when the relay leads to one that was demoted", async () => {
    await former.call("REPLICAOF", "127.0.0.1", primary.port);
    closers.push(() => former.call("REPLICAOF", "NO", "ONE"));
    const { connection } = await rig({ leadsTo: former });
    expect(await connection.call("SET", "written", "yes")).to.equal("OK");
    expect(await primary.call("GET", "written")).to.equal("yes");
  });

  it("goes its own way when the relay's password is refused", async () => {
    const { connection } = await rig({ password: "outdated" });
    expect(await connection.call("PING")).to.equal("PONG");
  });

  it("fails without the password when the daemon is frozen and the store refuses", async () => {
    const url = Object.assign(new URL(primary.url), { password: "hunter22" }).href;
    const { connection, relay } = await rig({ url });
    relay.isFrozen = true;
    const error = await connection.call("PING").catch((thrown) => thrown);
    expect(error).to.be.instanceOf(StoreError);
    expect(error.message).to.include("cannot be used").and.not.include("hunter22");
  });

  it("ends a call that waits when it is closed, and takes no more", async () => {
    const { connection, relay } = await rig();
    relay.isFrozen = true;
    const waiting = connection.call("PING").catch((thrown) => thrown);
    connection.close();
    expect(await waiting).to.be.instanceOf(StoreError);
    expect(await connection.call("PING").catch((thrown) => thrown)).to.be.instanceOf(StoreError);
  });

  it("keeps no process alive once it is closed, by either way", async () => {
    const [working, frozen] = await Promise.all([rig(), rig()]);
    frozen.relay.isFrozen = true;
    const program = `
      const { ClientConnection } = await import("${new URL("../../src/store/client-connection.ts", import.meta.url).href}");
      for (const address of ${JSON.stringify([working.address, frozen.address])}) {
        const connection = new ClientConnection(address);
        connection.listen("any", () => {});
        console.log(await connection.call("PING"));
        connection.close();
      }`;
    const args = ["--import", "tsx", "--input-type=module", "--eval", program];
    expect((await promisify(execFile)(process.execPath, args, { timeout: 30_000 })).stdout).to.equal("PONG\nPONG\n");
  });
});
