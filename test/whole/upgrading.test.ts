import { expect } from "chai";
import { cpSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { findDaemon } from "../../src/daemon/presence.ts";
import { isAlive } from "../../src/runtime/host.ts";
import { packageRoot } from "../../src/runtime/package-root.ts";
import { signal } from "../../src/servers/processes.ts";
import { readAddress } from "../../src/store/address.ts";
import { Connection } from "../../src/store/connection.ts";
import { Keys } from "../../src/store/keys.ts";
import { thisRelease } from "../../src/system/release.ts";
import { Network, type Host } from "../forming/hosts.ts";
import { until } from "../support/until.ts";

const NAMES = ["alpha", "beta", "gamma"];
const NEXT = "99.0.0";

/** One service on each node, and each depends on the one before, so that any hiccup spreads. */
const SERVICES = `
  ${NAMES.map((name) => `primitive on-${name} ocf:test:note\nlocation ${name}-home on-${name} 100: ${name}`).join("\n")}
  order first-link on-alpha on-beta
  order second-link on-beta on-gamma
  property node-timeout=60s quorum-timeout=60s`;

describe("keeping a cluster of three", () => {
  let network: Network;
  let hosts: Host[];
  let story: string[];

  /** A copy of the built package that bears another version. */
  function install(version: string): string {
    const root = network.folder(version);
    for (const name of ["dist", "agents"]) cpSync(join(packageRoot(), name), join(root, name), { recursive: true });
    writeFileSync(join(root, "package.json"), JSON.stringify({ version }));
    return join(root, "dist/systole.cjs");
  }

  async function inStore<T>(command: (redis, keys: Keys) => Promise<T>): Promise<T> {
    const address = readAddress(hosts[0].dir);
    const store = new Connection(address, 10_000);
    await store.attempted();
    return store.use((redis) => command(redis, new Keys(address.cluster))).finally(() => store.close());
  }

  const inMaintenance = async () => /maintenance|restarting/.test(await hosts[0].ok("configure", "show"));
  const versions = async () =>
    JSON.parse(await hosts[0].ok("configure", "versions", "--json")).versions.map(({ version }) => version);

  async function expectNoFence() {
    const { history } = JSON.parse(await hosts[0].ok("history", "--json"));
    expect(history.filter(({ type, state }) => type === "fence" || state === "condemned")).to.eql([]);
  }

  before(async () => {
    network = new Network();
    hosts = NAMES.map((name) => network.host(name));
    const token = await hosts[0].init();
    for (const host of hosts.slice(1)) await host.join(token);
    await hosts[0].load(SERVICES);
    story = network.story();
    expect(story).to.eql(NAMES.map((name) => `start on-${name} on ${name}`));
  });
  after(() => network?.stop());

  it("upgrades node by node in place, with no service touched, and shows the releases while they differ", async () => {
    const program = install(NEXT);
    await hosts[1].ok("node", "maintenance");
    for (const host of hosts) {
      const before = findDaemon(host.dir);
      host.program = program;
      expect(await host.ok("cluster", "restart")).to.equal(`${host.name} runs systole ${NEXT}, and is online.\n`);
      expect(isAlive(before)).to.equal(false);
      if (host !== hosts[0]) continue;
      expect(await hosts[2].ok("status"))
        .to.match(/alpha +online +127\.0\.0\.11 .*store; systole 99\.0\.0/)
        .and.include(`systole ${thisRelease()}`)
        .and.include("different releases");
    }
    expect(await hosts[0].states(), "the operator's maintenance").to.include({ beta: "maintenance" });
    await hosts[1].ok("node", "ready");
    expect((await hosts[0].status()).nodes.map(({ release }) => release)).to.eql([NEXT, NEXT, NEXT]);
    expect(await hosts[0].ok("status")).not.to.include(NEXT);
    expect([network.story(), await inMaintenance()]).to.eql([story, false]);
    await expectNoFence();
  });

  it("keeps the services of a node whose new daemon fails, refuses to risk quorum, and finishes when repeated", async () => {
    const [, beta, gamma] = hosts;
    const working = gamma.program;
    gamma.program = install("99.0.1");
    writeFileSync(join(gamma.program, "../daemon.cjs"), 'throw new Error("This release is broken.");');
    const failed = await gamma.run(["cluster", "restart"]);
    expect(failed.stderr).to.include("This release is broken.").and.include("The maintenance of gamma stays");
    expect([failed.code, await inMaintenance()]).to.eql([1, true]);

    const refused = await beta.run(["cluster", "restart"]);
    expect(refused.code).to.equal(1);
    expect(refused.stderr).to.include("Without beta the cluster has no quorum");

    gamma.program = working;
    await gamma.ok("cluster", "restart");
    expect([network.story(), await inMaintenance()]).to.eql([story, false]);
    await expectNoFence();
  });

  it("backs up on every node, and keeps its versions through those failovers and a wipe", async () => {
    await hosts[0].load('property backup-schedule="* * * * * *"');
    const kept = await versions();
    expect(kept).to.eql(Array.from(kept, (_, index) => index + 1));
    const backupOn = ({ dir }: Host) =>
      readdirSync(join(dir, "backups")).find((name) => name.endsWith(`-v${kept.length}-scheduled.json`));
    await until("three backups", async () => hosts.every(backupOn));

    await inStore((redis) => redis.flushall());
    await until("the versions to be put back", async () => (await versions()).length === kept.length);
    await hosts[1].ok("configure", "rollback", "2");
    expect(await hosts[2].ok("configure", "show")).not.to.include("backup-schedule");
    await hosts[2].ok("configure", "restore", join(hosts[2].dir, "backups", backupOn(hosts[2])), "--wait");
    expect(await hosts[0].ok("configure", "show")).to.include("backup-schedule");
    expect(network.story()).to.eql(story);
  });

  it("upgrades a node by moving its resources away", async () => {
    const gamma = hosts[2];
    await gamma.ok("cluster", "stop");
    gamma.program = install("99.1.0");
    await gamma.ok("cluster", "start");
    await gamma.ok("wait");
    const moves = network.story().slice(story.length);
    expect(moves.map((line) => line.replace(/ on \w+$/, ""))).to.eql(
      ["stop", "start", "stop", "start"].map((action) => `${action} on-gamma`),
    );
    expect((await gamma.status()).nodes[2]).to.include({ release: "99.1.0", state: "online" });
    story = network.story();
  });

  it("needs no fence for a node that meets a newer format", async () => {
    const { controller } = await hosts[0].status();
    const outdated = hosts.findLast(({ name }) => name !== controller);
    const [slot, newer] = [`orders/${outdated.name}`, JSON.stringify({ format: 2, systole: "100.0.0" })];
    await inStore((redis, keys) =>
      redis.multi().hset(keys.notices, slot, newer).hset(keys.index, slot, "999:1").exec(),
    );
    await until("the node to stop", () => outdated.processes.length === 0);
    expect(readFileSync(join(outdated.dir, "console.log"), "utf8")).to.include("to 100.0.0 or later");
    await hosts[0].ok("wait");
    expect(await hosts[0].states()).to.include({ [outdated.name]: "offline" });
    const [stop, start] = network
      .story()
      .slice(story.length)
      .filter((line) => line.includes(`on-${outdated.name}`));
    expect(stop).to.equal(`stop on-${outdated.name} on ${outdated.name}`);
    expect(start).to.match(/^start/);
    await expectNoFence();
  });

  it("leaves no server behind when a node's directory has been deleted", async () => {
    const { dir, processes } = hosts[0];
    expect(processes).to.have.length(3);
    // In one step, as its servers are still writing.
    renameSync(dir, `${dir}-gone`);
    rmSync(`${dir}-gone`, { recursive: true, maxRetries: 5 });
    signal(processes[0], "SIGTERM");
    await until("the daemon and its servers to end", () => !processes.some(isAlive));
  });
});
