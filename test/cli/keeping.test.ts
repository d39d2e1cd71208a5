import { expect } from "chai";
import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { type Backup, parseBackup, printBackup } from "../../src/store/backup.ts";
import { type Cluster, type Daemon, startCluster, startDaemon } from "../support/cluster.ts";
import { until } from "../support/until.ts";

const EVERY_SECOND = "backup-schedule=* * * * * *";
const BASE = "property stonith-enabled=false backup-schedule=off\nprimitive a ocf:systole:dummy fake=sécret\n";

describe("keeping the configuration", () => {
  let daemon: Daemon;
  let client;
  const ok = (...args: string[]) => daemon.ok("configure", ...args);
  const json = async (...args: string[]) => JSON.parse(await ok(...args, "--json"));
  const version = async () => (await client.configuration()).version;

  /** Runs a command that must fail with this code and change nothing. Gives its standard error. */
  async function refused(code: number, args: string[], input = "") {
    const before = await version();
    const result = await daemon.pipe(input, "configure", ...args);
    expect(result.code, result.stderr).to.equal(code);
    expect(await version()).to.equal(before);
    expect(result.stderr).not.to.include("sécret");
    return result.stderr;
  }

  before(async () => {
    daemon = await startDaemon({ configuration: BASE });
    client = await daemon.client();
  });
  after(() => daemon?.stop());

  it("rolls back as a new version, and not at all to the current content", async () => {
    const earlier = await client.configuration();
    await daemon.load("primitive b ocf:systole:dummy");
    const next = earlier.version + 2;
    const result = await json("rollback", `${earlier.version}`, "--wait");
    expect(result).to.eql({ version: next, change: `v${next}`, changes: ["removed primitive b"], waited: true });
    expect((await client.configuration()).configuration).to.eql(earlier.configuration);
    expect(await json("rollback", `${earlier.version}`)).to.deep.include({ version: next, changes: [] });
    expect(await refused(105, ["rollback", "999"])).to.match(new RegExp(`has \\d to ${next}:`));
    await refused(64, ["rollback", "last"]);
  });

  it("restores a private file, even one that Windows has saved again", async () => {
    const file = join(daemon.scratch, "backup.json");
    writeFileSync(file, "older", { mode: 0o644 });
    const { configuration, version: taken } = await client.configuration();
    await ok("backup", file);
    expect(statSync(file).mode & 0o777).to.equal(0o600);
    const data = JSON.parse(readFileSync(file, "utf8"));
    expect(data).to.deep.include({ format: 1, cluster: client.cluster, version: taken, configuration });
    writeFileSync(file, `\ufeff${JSON.stringify(data, null, 4).replaceAll("\n", "\r\n")}`);
    await ok("delete", "a");
    expect((await json("restore", file, "--wait")).changes).to.eql(["added primitive a"]);
    expect((await client.configuration()).configuration).to.eql(configuration);
    expect(await daemon.locate("a")).to.be.a("string");
  });

  it("refuses what is not a sound backup of a valid configuration", async () => {
    const text = await ok("backup", "-");
    const restore = (input: string, code = 65) => refused(code, ["restore", "-"], input);
    const holding = (configuration) => printBackup({ ...parseBackup(text), configuration } as never);
    expect(await restore(text.slice(0, -20))).to.include("cut short");
    expect(await restore(text.replace("sécret", "secret"))).to.include("checksum");
    expect(await restore(text.replace('"format": 1', '"format": 2'))).to.include("Upgrade systole");
    expect(await restore("")).to.include("empty");
    expect(await restore(BASE)).to.include("load replace");
    expect(await restore(holding({ resources: 1 }))).to.include("cannot read");
    const constraints = [{ kind: "order", id: "o", first: "x", then: "y" }];
    expect(await restore(holding({ constraints }), 78)).to.include("Nothing was changed");
    expect(await refused(65, ["load", "replace", "-"], text)).to.include("systole configure restore");
  });

  it("replaces only a regular file with a backup", async () => {
    const pipe = join(daemon.scratch, "pipe");
    execFileSync("mkfifo", [pipe]);
    expect(await refused(1, ["backup", pipe])).to.include("not a regular file");
    expect(await refused(1, ["backup", join(daemon.scratch, "absent/")])).to.include("no such directory");
  });

  it("points at a schedule that cannot be read", async () => {
    const stderr = await refused(78, ["load", "update", "-"], '\nproperty backup-schedule="0 25 * * *"');
    expect(stderr).to.match(/standard input:2:\d+.*not a valid value for backup-schedule/);
  });

  it("follows the schedule, keeps to the limit, and outlives a failure", async () => {
    const folder = join(daemon.dir, "backups");
    const scheduled = () => readdirSync(folder).filter((name) => name.endsWith("scheduled.json"));
    const holds = (...versions: number[]) =>
      until(`backups of ${versions}`, () => `${scheduled().map((name) => /-v(\d+)/.exec(name)[1])}` === `${versions}`);
    const set = async (...settings: string[]) => (await json("property", ...settings)).version;
    const manual = (await json("backup")).path;

    const first = await set(EVERY_SECOND, "backup-limit=2");
    await holds(first);
    const names = scheduled();
    await sleep(2100);
    expect(scheduled()).to.eql(names);
    await holds(first, await set("cluster-name=second"));
    await holds(first + 1, await set("cluster-name=third"));
    expect(existsSync(manual)).to.equal(true);

    renameSync(folder, `${folder}.aside`);
    writeFileSync(folder, "");
    await until("the failure to be logged", () => daemon.logs().includes("The scheduled backup failed"));
    const fourth = await set("cluster-name=fourth");
    rmSync(folder);
    await until("a new folder", () => existsSync(folder));
    await holds(fourth);

    const damaged = join(folder, scheduled()[0]);
    writeFileSync(damaged, "");
    await holds(fourth, fourth);
    await set("backup-schedule=off");
    await sleep(2100);
    const { backups } = await json("backup", "--list");
    expect(backups.map(({ problem }) => problem)).to.eql(["it is empty", undefined]);
  });

  describe("in a local cluster", () => {
    let cluster: Cluster;
    before(async () => (cluster = await startCluster({ nodes: 2 })));
    after(() => cluster?.stop());

    it("takes over no other cluster's local fence device, and keeps its own", async () => {
      const own = await cluster.ok("configure", "show", "local-power");
      const backup = JSON.parse(await cluster.ok("configure", "backup", "-"));
      const text = JSON.stringify(backup.configuration).replace(cluster.dir, join(cluster.scratch, "elsewhere"));
      const configuration = JSON.parse(text);
      configuration.resources.push({ ...configuration.resources[0], id: "spare-power" });
      const foreign = printBackup({
        ...(parseBackup(JSON.stringify(backup)) as Backup),
        cluster: "other",
        configuration,
      });

      for (const input of [foreign, await ok("backup", "-")]) {
        const { code, stderr } = await cluster.pipe(input, "configure", "restore", "-", "--wait");
        expect(code, stderr).to.equal(0);
        expect(stderr).to.include("another cluster");
        expect(stderr.includes("spare-power is left out")).to.equal(input === foreign);
        expect(await cluster.ok("configure", "show", "local-power")).to.equal(own);
        expect(await cluster.ok("configure", "show")).not.to.include("elsewhere");
      }
      expect(await cluster.locate("a")).to.be.a("string");
      const [oldest] = await (await cluster.client()).versions();
      await cluster.ok("configure", "rollback", `${oldest.version}`);
      expect(await cluster.ok("configure", "show", "local-power")).to.equal(own);
    });

    it("backs up on every node, and lists them all", async () => {
      await cluster.ok("configure", "property", EVERY_SECOND);
      await until("a backup on each node", async () => {
        const { backups } = JSON.parse(await cluster.ok("configure", "backup", "--list", "--json"));
        return new Set(backups.map(({ path }) => basename(join(path, "../..")))).size === 2;
      });
      expect(await cluster.ok("configure", "backup", "--list")).to.match(/^version \d+ .*node2\/backups\//m);
    });
  });
});
