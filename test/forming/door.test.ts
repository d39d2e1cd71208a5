import { expect } from "chai";
import { once } from "node:events";
import { existsSync, mkdirSync, readdirSync } from "node:fs";
import { connect, createServer as createPlainServer, type AddressInfo } from "node:net";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { createServer } from "node:tls";
import { loadBallot } from "../../src/daemon/ballot-file.ts";
import { messagesFrom, send } from "../../src/daemon/door-protocol.ts";
import { issueSecret } from "../../src/daemon/token-files.ts";
import { formatToken, parseToken, type Token } from "../../src/daemon/token.ts";
import { reachDoor } from "../../src/forming/knock.ts";
import { installCredentials, newSecrets, readCertificateChain, readSecrets } from "../../src/servers/credentials.ts";
import { until } from "../support/until.ts";
import { Network, type Host } from "./hosts.ts";

const DAY_MS = 86_400_000;

describe("the door of a node that systole daemon founded", () => {
  let network: Network;
  let alpha: Host, beta: Host;
  let token: Token;

  async function expectRefusal(args: string[], code: number, words: string, env = {}) {
    const result = await beta.run(args, { env });
    expect([result.code, existsSync(beta.dir)], result.stderr).to.eql([code, false]);
    expect(result.stderr).to.include(words).and.not.include(formatToken(token).slice(9, 60));
  }

  before(async () => {
    network = new Network();
    [alpha, beta] = [network.host("alpha"), network.host("beta")];
    alpha.spawn(["daemon", "--quiet", "--name", "alpha"]);
    await until("the daemon", () => alpha.load("primitive db ocf:test:note").then(() => true));
    expect((await alpha.run(["cluster", "token"])).stderr).to.include('Run "systole cluster init" first');
    token = parseToken(await alpha.init());
  });
  after(() => network?.stop());

  it("is not founded twice", async () => {
    expect(await alpha.run(["cluster", "init", ...alpha.flags])).to.include({ code: 108 });
  });

  it("refuses a token that is garbled, wrong or expired", async () => {
    await expectRefusal(beta.joining(formatToken(token).slice(0, -3)), 65, "cut short or garbled");
    await expectRefusal(beta.joining(formatToken({ ...token, secret: "ab".repeat(24) })), 1, "expired or was revoked");
    // The token's own word on its expiry counts for nothing.
    const secret = issueSecret(alpha.dir, Date.now() - 1);
    await expectRefusal(beta.joining(formatToken({ ...token, secret })), 1, "expired or was revoked");
  });

  it("refuses a clock that is far off, and an address that is not the machine's", async () => {
    await expectRefusal(beta.joining(formatToken(token)), 1, "more than a day apart", network.clock(-2 * DAY_MS));
    await expectRefusal(beta.joining(formatToken(token), "--address", "0.0.0.0"), 64, "--address takes");
  });

  it("is not mistaken for a server that merely shows the authority's certificate", async () => {
    const folder = network.folder("other");
    await installCredentials(folder, await newSecrets(), { name: "alpha", host: "127.0.0.1" });
    const own = readCertificateChain(folder);
    const leaf = own.cert.slice(0, own.cert.lastIndexOf("-----BEGIN"));
    for (const cert of [own.cert, leaf + readSecrets(alpha.dir).authorityCertificate]) {
      let heard = "";
      const server = createServer({ cert, key: own.key }, (socket) =>
        socket.on("error", () => undefined).on("data", (chunk) => socket.end(void (heard += chunk))),
      );
      await once(server.listen(0, "127.0.0.1"), "listening");
      const door = { host: "127.0.0.1", port: (server.address() as AddressInfo).port };
      await expectRefusal(beta.joining(formatToken({ ...token, door })), 1, "was told nothing").finally(() =>
        server.close(),
      );
      expect(heard).to.equal("");
    }
  });

  it("says nothing to nonsense, and hangs up on too much, or too many", async () => {
    for (const words of ["PING\r\n", '{"format":1}\n', "x".repeat(5000)]) {
      const socket = await reachDoor(token);
      socket.write(words);
      expect(await text(socket).catch(() => "")).to.equal("");
    }
    const idlers = Array.from({ length: 12 }, () =>
      connect(token.door)
        .on("error", () => undefined)
        .resume(),
    );
    const open = await until("some to be turned away", () => {
      const left = idlers.filter(({ closed }) => !closed);
      return left.length <= 8 && left;
    });
    expect(open).to.not.be.empty;
    for (const idler of open) idler.destroy();
  });

  it("takes back the enrolment of a machine that hangs up", async () => {
    const socket = await until("the door", () => reachDoor(token));
    const site = { host: beta.address, storePort: 1, sentinelPort: 2 };
    send(socket, { secret: token.secret, now: Date.now() });
    send(socket, { name: "beta", host: beta.address, site, witness: false, replace: false });
    for await (const { type } of messagesFrom(socket, 1e6) as AsyncIterable<{ type: string }>) {
      if (type === "welcome") break;
    }
    expect(loadBallot(alpha.dir).ledger.applicants).to.have.length(1);
    socket.destroy();
    await until("the applicant to go", () => loadBallot(alpha.dir).ledger.applicants.length === 0);
  });

  it("lets a machine in after all that, with a word on its clock, and restarts no service", async () => {
    const { code, stderr } = await beta.run(beta.joining(formatToken(token), "--no-start"), {
      env: network.clock(600_000),
    });
    expect([code, beta.processes], stderr).to.eql([0, []]);
    expect(stderr).to.match(/clock is .* ahead of the member's/);
    await beta.ok("cluster", "start");
    expect([await beta.states(), network.story()]).to.eql([{ alpha: "online", beta: "online" }, ["start db on alpha"]]);
  });

  it("closes once no token is valid", async () => {
    expect(await alpha.ok("cluster", "token", "--revoke")).to.include("Revoked 1 token ");
    const gamma = network.host("gamma");
    await until("the door to close", async () => (await gamma.run(gamma.joining(formatToken(token)))).code === 102);
    const { code, stderr } = await gamma.run(gamma.joining(formatToken({ ...token, expiresAt: 1000 })));
    expect([code, stderr.includes("The token expired at 1970")]).to.eql([1, true]);
  });

  it("leaves nothing behind when a join is interrupted", async () => {
    const [gamma, silent] = [network.host("gamma"), createPlainServer()];
    await once(silent.listen(0, "127.0.0.1"), "listening");
    const door = { host: "127.0.0.1", port: (silent.address() as AddressInfo).port };
    const child = gamma.spawn(gamma.joining(formatToken({ ...token, door })));
    const [socket] = await once(silent, "connection");
    expect(existsSync(gamma.dir)).to.equal(true);
    child.kill("SIGINT");
    const [code] = await once(child, "exit");
    socket.destroy();
    silent.close();
    expect([code, existsSync(gamma.dir)]).to.eql([130, false]);
  });

  it("leaves a directory that it did not make as it was", async () => {
    const gamma = network.host("gamma");
    mkdirSync(join(gamma.dir, "notes"), { recursive: true });
    expect((await gamma.run(gamma.joining(formatToken(token)))).code).to.equal(102);
    mkdirSync(join(gamma.dir, "redis"));
    expect((await gamma.run(["cluster", "init", ...gamma.flags])).code).to.equal(108);
    expect(readdirSync(gamma.dir)).to.eql(["notes", "redis"]);
  });
});
