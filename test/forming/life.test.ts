import { expect } from "chai";
import { X509Certificate } from "node:crypto";
import { once } from "node:events";
import { existsSync, lstatSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { connect as connectPlain, type Socket } from "node:net";
import { join } from "node:path";
import { connect, type ConnectionOptions } from "node:tls";
import { loadBallot } from "../../src/daemon/ballot-file.ts";
import { readIdentity } from "../../src/daemon/founding.ts";
import { parseToken } from "../../src/daemon/token.ts";
import { installCredentials, newSecrets, readCertificateChain } from "../../src/servers/credentials.ts";
import { readSecrets, renewIfDue } from "../../src/servers/credentials.ts";
import { until } from "../support/until.ts";
import { Network, type Host } from "./hosts.ts";

const DAY_MS = 86_400_000;

/** All that a server answers to these commands. A Sentinel knows no QUIT, but hangs up on broken framing. */
async function answerTo(socket: Socket, commands: string): Promise<string> {
  let answer = "";
  socket.on("data", (chunk) => (answer += chunk)).on("error", () => undefined);
  socket.write(`${commands}*\r\n`);
  await new Promise((resolve) => socket.on("close", resolve));
  return answer;
}

describe("the life of a cluster of machines", () => {
  let network: Network;
  let alpha: Host, beta: Host, gamma: Host;
  let token: string;

  const tls = (host: string, port: number, options: ConnectionOptions = {}) =>
    connect({ host, port, rejectUnauthorized: false, ...options });
  const siteOf = ({ dir, name }: Host) => loadBallot(dir).ledger.members.find((member) => member.name === name).site;

  before(async () => {
    network = new Network();
    [alpha, beta, gamma] = ["alpha", "beta", "gamma"].map((name) => network.host(name));
    token = await alpha.init();
  });
  after(() => network?.stop());

  it("tells two machines what they lack, and what to do about fencing", async () => {
    const { code, stdout, stderr } = await beta.run(beta.joining("-"), { input: `${token}\r\n` });
    expect([code, stdout], stderr).to.eql([0, "beta has joined, and is online. The members are: alpha, beta.\n"]);
    expect(stderr).to.include("nothing fails over").and.include("--witness").and.include("Next, set up fencing");
  });

  it("takes a witness with the same token, which stays out of the daemon's environment", async () => {
    const args = ["cluster", "join", ...gamma.flags, "--witness"];
    const { code, stderr } = await gamma.run(args, { env: { SYSTOLE_JOIN_TOKEN: token } });
    expect(code, stderr).to.equal(0);
    expect(stderr).to.not.include("nothing fails over");
    expect((await gamma.status()).nodes.at(-1)).to.include({ name: "gamma", state: "online", witness: true });
    expect(readFileSync(`/proc/${gamma.processes[0].pid}/environ`, "utf8")).to.not.include(token);
  });

  it("serves nobody who lacks either a member's certificate or the password", async () => {
    const { password } = readSecrets(alpha.dir);
    const foreign = network.folder("foreign");
    await installCredentials(foreign, await newSecrets(), { name: "alpha", host: alpha.address });
    const [login, ping] = [`AUTH ${password}\r\n`, "PING\r\n"];
    const member = readCertificateChain(alpha.dir);
    for (const { host, storePort, sentinelPort } of [alpha, beta, gamma].map(siteOf)) {
      for (const port of [storePort, sentinelPort]) {
        await until("a member to be served", async () =>
          (await answerTo(tls(host, port, member), login + ping)).includes("+PONG"),
        );
        expect(await answerTo(connectPlain({ host, port }), login + ping)).to.not.include("+");
        expect(await answerTo(tls(host, port), login + ping)).to.equal("");
        expect(await answerTo(tls(host, port, readCertificateChain(foreign)), login + ping)).to.equal("");
        expect(await answerTo(tls(host, port, member), `INFO\r\n${ping}`)).to.match(
          /^(-NOAUTH.*\r\n){2}-ERR Protocol error/,
        );
      }
    }
  });

  it("keeps every file to its owner, and no secret in a log, nor a token anywhere", async () => {
    await alpha.load("property stonith-enabled=false no-quorum-policy=ignore\nprimitive db ocf:test:note");
    const [{ password }, { secret }] = [readSecrets(alpha.dir), parseToken(token)];
    for (const { dir } of [alpha, beta, gamma]) {
      const names = ["", ...readdirSync(dir, { recursive: true, encoding: "utf8" })];
      expect(names).to.include.members(["credentials/ca.key", "ledger.json", "redis", "sentinel"]);
      // Below run/ and agents/, files are the agents' own. Drafts come and go.
      for (const name of names.filter((name) => !/^(run|agents)\/|\.new$|te?mp-|\.conf\./.test(name))) {
        const stats = lstatSync(join(dir, name));
        expect(stats.mode & 0o077, name).to.equal(0);
        const content = name + (stats.isFile() ? readFileSync(join(dir, name), "latin1") : "");
        expect(content.includes(secret), name).to.equal(false);
        if (name.endsWith(".log")) expect(content.includes(password), name).to.equal(false);
      }
    }
  });

  it("moves resources away at a stop, and renews an expired certificate at the start", async () => {
    expect(await alpha.ok("cluster", "stop")).to.equal("alpha has stopped.\n");
    expect(alpha.processes).to.eql([]);
    await until("db to move", () => network.story().length === 3);
    expect(network.story()).to.eql(["start db on alpha", "stop db on alpha", "start db on beta"]);

    rmSync(join(alpha.dir, "credentials/node.crt"));
    await renewIfDue(alpha.dir, { name: "alpha", host: alpha.address }, Date.now() - 400 * DAY_MS);
    expect(await alpha.ok("cluster", "start")).to.equal("alpha has started. It is online.\n");
    const socket = tls(alpha.address, siteOf(alpha).storePort, readCertificateChain(beta.dir));
    await once(socket, "secureConnect");
    const { validTo } = new X509Certificate(socket.getPeerCertificate().raw);
    socket.destroy();
    expect(Date.parse(validTo)).to.be.above(Date.now() + 360 * DAY_MS);
    expect(await beta.ok("history")).to.not.include("condemned");
  });

  it("gives nobody the place of a member that is alive, and is not founded again while it has quorum", async () => {
    const twin = network.host("beta");
    const [taken, alive, refounding] = await Promise.all([
      network.host("gamma").run(["cluster", "join", token, "--name", "gamma"]),
      twin.run(twin.joining(token, "--replace")),
      gamma.run(["cluster", "refound", "--force"]),
    ]);
    expect([taken.code, alive.code, refounding.code, existsSync(twin.dir)]).to.eql([108, 108, 1, false]);
    expect(taken.stderr).to.include("--replace");
    expect(alive.stderr).to.include("beta is alive");
    expect(refounding.stderr).to.include("The cluster has quorum");
    expect(await alpha.states()).to.eql({ alpha: "online", beta: "online", gamma: "online" });
  });

  it("takes back a node whose ledger is corrupt", async () => {
    await gamma.ok("cluster", "stop");
    writeFileSync(join(gamma.dir, "ledger.json"), "{");
    for (const { code, stderr } of await Promise.all([gamma.run(["cluster", "start"]), gamma.run(["daemon"])])) {
      expect([code, stderr.includes("join --replace")], stderr).to.eql([78, true]);
    }
    expect((await gamma.run(gamma.joining(token))).code).to.equal(108);
    await gamma.ok("cluster", "join", token, "--address", gamma.address, "--replace", "--witness");
    expect(await gamma.states()).to.eql({ alpha: "online", beta: "online", gamma: "online" });
  });

  it("replaces a dead machine, which learns so when it boots, and can then join anew", async () => {
    const dead = alpha;
    token = await beta.token();
    await dead.kill();
    alpha = network.host("alpha");
    await alpha.join(token, "--replace");
    expect((await alpha.status()).nodes.at(-1)).to.include({ name: "alpha", address: alpha.address });

    const { code, stderr } = await dead.run(["daemon", "--quiet"]);
    expect([code, stderr.includes("alpha has been removed from its cluster")], stderr).to.eql([78, true]);
    expect(readdirSync(dead.dir)).to.not.include("credentials").and.not.include("ledger.json");

    // The dismissal outlasts a join that fails, and what an interrupted erasure has left goes at the next start.
    expect((await dead.run(["cluster", "join", token, "--name", "beta", "--address", dead.address])).code).to.equal(
      108,
    );
    expect(readIdentity(dead.dir)).to.include({ dismissed: true });
    await installCredentials(dead.dir, readSecrets(beta.dir), { name: "alpha", host: dead.address });
    expect([dead.processes, (await dead.run(["daemon"])).code]).to.eql([[], 78]);
    expect(readdirSync(dead.dir)).to.not.include("credentials");

    await dead.ok("cluster", "join", token, "--name", "delta", "--address", dead.address);
    expect(await dead.ok("cluster", "leave")).to.include("delta has left");
    expect([dead.processes, existsSync(join(dead.dir, "credentials"))]).to.eql([[], false]);
    expect(await beta.states()).to.eql({ alpha: "online", beta: "online", gamma: "online" });
  });

  it("is founded again on a survivor, whose service runs on, and keeps the old machines out", async () => {
    const { password } = readSecrets(beta.dir);
    await Promise.all([alpha.kill(), gamma.kill()]);
    const unconfirmed = await beta.run(["cluster", "refound"]);
    expect([unconfirmed.code, readSecrets(beta.dir).password], unconfirmed.stderr).to.eql([64, password]);
    expect(unconfirmed.stderr).to.include("will run twice").and.include("--force");

    const refounded = JSON.parse(await beta.ok("cluster", "refound", "--force", "--json"));
    expect(refounded).to.deep.include({ online: true, members: ["beta"] });
    expect(readSecrets(beta.dir).password).to.not.equal(password);
    expect((await alpha.run(alpha.joining(token, "--replace"))).stderr).to.include("not the cluster that issued");

    await alpha.join(refounded.token, "--replace");
    const { host, storePort } = siteOf(beta);
    expect(await answerTo(tls(host, storePort, readCertificateChain(gamma.dir)), "PING\r\n")).to.equal("");
    await alpha.ok("wait");
    expect(await alpha.ok("resource", "status", "db")).to.include("running on: beta");
    expect(network.story()).to.have.length(3);
  });

  it("is founded again on a witness, which starts nothing until it is told to", async () => {
    await gamma.join(await beta.token(), "--replace", "--witness");
    await Promise.all([alpha.kill(), beta.kill()]);
    const { stdout, stderr } = await gamma.run(["cluster", "refound", "--force"]);
    expect(stdout, stderr).to.include("and is in standby");
    expect(stderr).to.include("gamma is a witness");
    await gamma.ok("wait");
    expect([await gamma.states(), network.story().length]).to.eql([{ gamma: "standby" }, 3]);
    await gamma.ok("node", "online", "gamma", "--wait");
    expect(network.story().at(-1)).to.equal("start db on gamma");
  });
});
