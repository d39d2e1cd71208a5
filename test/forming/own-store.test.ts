import { expect } from "chai";
import { existsSync } from "node:fs";
import { Admission } from "../../src/daemon/door-admission.ts";
import { startRedis } from "../support/redis.ts";
import { Network, type Host } from "./hosts.ts";

describe("a cluster of machines on the operator's own store", () => {
  let network: Network;
  let redis: Awaited<ReturnType<typeof startRedis>>;
  let alpha: Host, beta: Host, gamma: Host;

  before(async () => {
    [network, redis] = [new Network(), await startRedis()];
    [alpha, beta, gamma] = ["alpha", "beta", "gamma"].map((name) => network.host(name));
    const token = await alpha.init("--store", redis.url);
    await Promise.all([beta.join(token), gamma.join(token)]);
  });
  after(async () => {
    await network?.stop();
    await redis?.stop();
  });

  it("takes two machines at once, and runs no server", async () => {
    expect(await gamma.states()).to.eql({ alpha: "online", beta: "online", gamma: "online" });
    expect([alpha, beta, gamma].map(({ processes }) => processes.length)).to.eql([1, 1, 1]);
  });

  it("hands no loopback URL to another machine", async () => {
    const visitor = { isElsewhere: true, hasLeft: () => true, tell: () => undefined };
    const admission = new Admission({ dir: alpha.dir, name: "alpha", log: undefined }, visitor);
    const application = { name: "delta", host: "10.200.0.4", witness: false, replace: false };
    const error = await admission.enrol(application, { host: "10.200.0.1", port: 7390 }).catch((error) => error);
    expect(error.message).to.include("names a loopback address of alpha").and.not.include(redis.url);
  });

  it("removes a lost member only once it is known to be down", async () => {
    await alpha.load("primitive db ocf:test:note\nlocation near db 100: gamma");
    await gamma.kill();
    const { code, stderr } = await alpha.run(["cluster", "leave", "gamma"]);
    expect([code, stderr.includes("systole node clearstate gamma")], stderr).to.eql([1, true]);
    expect(network.story()).to.eql(["start db on gamma"]);
    await alpha.ok("node", "clearstate", "gamma");
    await alpha.ok("wait");
    expect(await alpha.states()).to.eql({ alpha: "online", beta: "online" });
    expect((await alpha.run(["cluster", "leave", "gamma"])).code).to.equal(105);
  });

  it("has a live member move its resources away before it leaves", async () => {
    await alpha.ok("resource", "move", "db", "beta");
    expect(await alpha.ok("cluster", "leave", "beta")).to.equal("beta has left. The members are: alpha.\n");
    await alpha.ok("wait");
    expect(network.story().slice(-2)).to.eql(["stop db on beta", "start db on alpha"]);
  });

  it("is founded again, and warns that the store's password is still known", async () => {
    await beta.join(await alpha.token());
    await beta.kill();
    const { code, stderr } = await alpha.run(["cluster", "refound", "--force"]);
    expect([code, stderr.includes("still know the password")], stderr).to.eql([0, true]);
    expect([await alpha.states(), network.story().at(-1)]).to.eql([{ alpha: "online" }, "start db on alpha"]);
    expect((await beta.run(["daemon", "--quiet"])).code).to.equal(78);
  });

  it("founds nothing on a store that does not answer", async () => {
    const delta = network.host("delta");
    const url = redis.url.replace(/:[^:@]*@/, ":wrong-sesame@");
    const { code, stderr } = await delta.run(["cluster", "init", ...delta.flags, "--store", url]);
    expect([code, existsSync(delta.dir), stderr.includes("sesame")], stderr).to.eql([102, false, false]);
  });
});
