import { execFileSync } from "node:child_process";
import { appendFileSync, existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "chai";
import { type Cluster, startCluster } from "../support/cluster.ts";

const NODES = ["node1", "node2", "node3"];

/** Every secret that is planted holds "hush". */
const CONFIGURATION = `property node-timeout=15s
primitive db ocf:test:chatty params password=hush-old op monitor interval=10s
node node1 attributes bmc_password=hush-attribute
alert hook /bin/true attributes api_token=hush-alert to https://hooks.invalid/hush-path`;
const EDIT = `primitive db ocf:test:chatty description="log in with hush-new" \\
  params password=hush-new copy=hush-new url=postgres://app:hush-url@db/app options="--api-token hush-flag" \\
  header="Authorization: Bearer hush-bearer" op monitor interval=10s op_params secret=hush-operation`;
const POD = `apiVersion: v1
kind: Pod
metadata:
  name: shop
  annotations: { systole/agent: "ocf:systole:dummy" }
spec:
  containers:
    - name: shop
      image: shop
      args: [--password, hush-argument]
      env: [{ name: DB_PASSWORD, value: hush-variable }, { name: DSN, value: hush-innocent }]
`;
const CHATTY = `#!/bin/sh
state="$HA_RSCTMP/$OCF_RESOURCE_INSTANCE"
case $1 in
start) echo "logging in with $OCF_RESKEY_password, no longer hush-old" >&2; touch "$state" ;;
stop) rm -f "$state" ;;
monitor) [ -e "$state" ] || exit 7 ;;
esac
`;

describe("systole report", function () {
  this.timeout(180_000);
  let cluster: Cluster;
  let secrets: string[];
  let count = 0;

  /** Makes a report and unpacks it. No file of it may hold a secret. */
  const report = async (...args: string[]) => {
    const [archive, dir] = [join(cluster.scratch, `${++count}.tar.gz`), join(cluster.scratch, `unpacked${count}`)];
    const { missing, files } = JSON.parse(await cluster.ok("report", archive, "--json", ...args));
    mkdirSync(dir);
    execFileSync("tar", ["-xzf", archive, "-C", dir, "--strip-components=1"]);
    const read = (name: string) => readFileSync(join(dir, name), "utf8");
    const names = readdirSync(dir, { recursive: true, encoding: "utf8" }).filter((name) =>
      statSync(join(dir, name)).isFile(),
    );
    expect(names).to.have.members(files);
    const leaks = names.flatMap((name) =>
      read(name)
        .split("\n")
        .filter((line) => secrets.some((one) => line.includes(one)))
        .map((line) => `${name}: ${line}`),
    );
    expect(leaks).to.eql([]);
    return { archive, dir, names, missing, read };
  };

  before(async () => {
    cluster = await startCluster({ agents: { chatty: CHATTY }, configuration: CONFIGURATION });
    await cluster.load(EDIT);
    expect(await cluster.pipe(POD, "apply", "-f", "-", "--wait")).to.include({ code: 0 });

    const credential = (name: string) => readFileSync(join(cluster.dir, "credentials", name), "utf8").trim();
    const webToken = (await cluster.ok("web", "token", "--dir", join(cluster.dir, "node1"))).trim();
    const [password, key] = [credential("password"), credential("ca.key")];
    secrets = ["hush", password, webToken, key.split("\n")[1]];
    const words = ["old", "new", "url", "flag", "bearer", "operation", "attribute", "alert", "argument", "variable"];
    const spill = [...words.map((word) => `hush-${word}`), "https://hooks.invalid/hush-path", password, key];
    spill.push(`systole1-hush${"A".repeat(100)}`, "redis://:hush-stranger@host");
    const line = (timestamp: string, message: string) => `${JSON.stringify({ message, timestamp })}\n`;
    for (const node of NODES) {
      const texts = node === "node1" ? [...spill, webToken] : spill;
      const spilt = texts.map((text) => line(new Date().toISOString(), `spilt ${text}`));
      writeFileSync(
        join(cluster.dir, node, "systole1.log"),
        [line("2020-01-01T00:00:00.000Z", "long ago"), ...spilt].join(""),
      );
      appendFileSync(join(cluster.dir, node, "console.log"), `${texts.join("\n")}\n`);
    }
  });
  after(() => cluster?.stop());

  it("packs every node's logs, the history, the status and the configuration, without a secret", async () => {
    const { archive, names, missing, read } = await report();
    expect([statSync(archive).mode & 0o777, missing]).to.eql([0o600, []]);
    expect(names.filter((name) => !/^(logs|versions)\//.test(name))).to.have.members([
      "summary.txt",
      "cib.xml",
      "configuration.crm",
      "status.json",
      "history.json",
      "doctor.json",
      "releases.json",
    ]);
    expect(names.filter((name) => name.startsWith("logs/") && !name.endsWith(".log"))).to.eql([]);
    for (const node of NODES)
      expect(read(`logs/${node}/systole1.log`))
        .to.include("long ago")
        .and.include("spilt ******");
    expect(NODES.map((node) => read(`logs/${node}/systole.log`)).join()).to.include(
      "logging in with ******, no longer ******",
    );
    expect(read("versions/2.crm")).to.include("password=");
    expect(read("configuration.crm")).to.include("postgres://app:******@db/app");
  });

  it("holds a CIB on which simulate decides as it does on the cluster", async () => {
    const { dir } = await report();
    const outcome = async (...args: string[]) => {
      const { actions, resources } = JSON.parse(await cluster.ok("simulate", "--json", ...args));
      return {
        resources,
        actions: actions
          .filter(({ action }) => ["fence", "start", "stop"].includes(action))
          .map(({ action, resource, node }) => `${action} ${resource} ${node}`)
          .sort(),
      };
    };
    const [file, loss] = [
      ["--xml-file", join(dir, "cib.xml")],
      ["--node-fail", await cluster.locate("db")],
    ];
    expect((await outcome(...file)).actions).to.eql([]);
    const live = await outcome(...loss);
    expect(live.actions.join()).to.include("start db");
    expect(await outcome(...file, ...loss)).to.eql(live);
  });

  it("asks the other nodes for their logs when it is run on one", async () => {
    const { missing, read } = await report("--dir", join(cluster.dir, "node1"), "--since", "1h");
    expect(missing).to.eql([]);
    for (const node of NODES)
      expect(read(`logs/${node}/systole1.log`))
        .to.include("spilt")
        .and.not.include("long ago");
  });

  it("overwrites nothing without --force, and refuses bad input before it begins", async () => {
    const path = join(cluster.scratch, "taken");
    writeFileSync(path, "mine");
    expect((await cluster.run("report", path)).code).to.equal(108);
    expect((await cluster.run("report", path, "--force", "--since", "lately")).code).to.equal(64);
    expect((await cluster.run("report", cluster.scratch, "--force")).code).to.equal(64);
    expect((await cluster.run("report", path, "--force", "--dir", join(cluster.scratch, "none"))).code).to.equal(102);
    expect(readFileSync(path, "utf8")).to.equal("mine");
    await cluster.ok("report", path, "--force");
    expect(readFileSync(path).readUInt16BE()).to.equal(0x1f8b);
  });

  it("says whose logs are missing when a node is down", async () => {
    await cluster.ok("node", "fence", "node3");
    const { dir, missing, read } = await report("--dir", join(cluster.dir, "node1"));
    expect(missing).to.eql(["The logs of node3: it did not answer."]);
    expect(read("summary.txt")).to.include(missing[0]);
    expect(existsSync(join(dir, "logs/node2/systole.log"))).to.equal(true);
  });

  it("packs what the disks have when the cluster is down", async () => {
    await cluster.ok("local", "down");
    const { dir, names, missing } = await report();
    expect(missing.map((sentence) => /^The \w+/.exec(sentence)[0])).to.eql(["The status", "The history"]);
    expect(names).to.include.members(["logs/node3/systole.log", "versions/2.crm", "doctor.json"]);
    const boots = NODES.flatMap((node) => ["--node-up", node]);
    expect(await cluster.ok("simulate", "--xml-file", join(dir, "cib.xml"), ...boots)).to.include("db");
  });
});
