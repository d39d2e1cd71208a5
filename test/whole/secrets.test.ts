import { expect } from "chai";
import { lstatSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { startCluster, type Cluster } from "../support/cluster.ts";
import { until } from "../support/until.ts";

/** Every secret that is planted holds this word, some on both sides of a character that gets quoted. */
const MARK = "hush";

const BLABBERMOUTH = `#!/bin/bash
[ "$1" = meta-data ] && exit 1
[ "$1" = stop ] && exit 0
[ "$1" = monitor ] && exit 7
set -x
: "$OCF_RESKEY_password" "$OCF_RESKEY_url" "$OCF_RESKEY_options"
env | grep ^OCF_RESKEY_ >&2
dsn=\${OCF_RESKEY_url#*app:}
echo "umask is $(umask); signing in with $OCF_RESKEY_CRM_meta_api_token" >&2
echo "ocf-exit-reason:refused $OCF_RESKEY_password, \${dsn%@*} and $OCF_RESKEY_op_secret" >&2
exit 1
`;

const FENCE_BLABBERMOUTH = `#!/bin/sh
input=$(cat)
case $input in *action=monitor*) exit 0 ;; esac
echo "$input" >&2
echo "cannot sign in with $(echo "$input" | sed -n 's/^passwd=//p')" >&2
exit 1
`;

const CONFIGURATION = `
  node node1 attributes bmc_password=hush1 console="ssh://root:hush2@bmc"
  primitive db ocf:test:blab \\
    params password="hush3'hush4 hush5" url="postgres://app:hush6@db/shop" options="--user app --token hush7" \\
    meta api_token=hush8 op start op_params op_secret=hush9
  primitive pdu stonith:fence_blab params passwd=hush10 pcmk_host_list=node1
  fencing_topology node1: pdu
  property node-timeout=60s quorum-timeout=60s`;

const MISTAKES = [
  "primitive a ocf:test:blab params password=hush11 hush12",
  "primitive b ocf:test:blab params password= hush13",
  "primitive c ocf:test:blab params password: hush14",
  "primitive d ocf:test:blab params url= redis://:hush15@host",
  'primitive e ocf:test:blab params password="hush16',
  "primitive f ocf:test:blab params password=hush17 password=hush18",
  "primitive g ocf:test:blab meta target-role=redis://:hush19@host",
];

describe("secrets", () => {
  let cluster: Cluster;
  let umask: number;
  const printed: string[] = [];

  async function run(command: string, input = "") {
    const results = await Promise.all(
      ["--verbose", "--json"].map((flag) => cluster.pipe(input, flag, ...command.split(" "))),
    );
    printed.push(...results.map(({ stdout, stderr }) => stdout + stderr));
    return results[0];
  }

  const everyPath = () => readdirSync(cluster.dir, { recursive: true }).map((path) => join(cluster.dir, String(path)));

  before(async () => {
    umask = process.umask(0);
    cluster = await startCluster({ agents: { blab: BLABBERMOUTH } });
    mkdirSync(join(cluster.scratch, "agents/stonith"), { recursive: true });
    writeFileSync(join(cluster.scratch, "agents/stonith/fence_blab"), FENCE_BLABBERMOUTH, { mode: 0o755 });
  });
  after(async () => {
    process.umask(umask);
    await cluster?.stop();
  });

  it("reach no output and no log, whatever fails", async () => {
    expect(await run("configure load update - --wait", CONFIGURATION)).to.include({ code: 0 });
    const { version } = await cluster.status();
    await run("resource param db set password hush20");
    await run("resource param db set password -hush21");
    await run("resource meta db set source https://u:hush22@host");
    await run(`configure rollback ${version}`);
    await run("configure backup");
    await run("configure verify -", MISTAKES.join("\n"));
    await run("configure verify -", '{"resources": [{"password": hush23}]}');
    await run("configure restore -", '{"kind": "systole-backup", "password": hush24}');
    await run("ra validate ocf:test:blab password=hush25 url=ftp://app:hush26@host");
    await run("daemon --store redis:/:hush27@host");
    await run("status --store=redis://:hush28@host");
    await run("resource start db");
    await cluster.ok("node", "fence", "node1", "--no-wait");
    await until("the fence to fail", async () => (await cluster.ok("history")).includes("cannot sign in with ******"));
    for (const command of ["status", "node status", "history", "explain", "configure versions"]) await run(command);

    const logs = everyPath().flatMap((path) => (/\.log\b/.test(path) ? readFileSync(path, "utf8") : []));
    const commandLines = readdirSync("/proc").flatMap((pid) => {
      try {
        return readFileSync(`/proc/${Number(pid)}/cmdline`, "utf8");
      } catch {
        return [];
      }
    });
    const everything = [...printed, ...logs].join("\n");
    for (const sign of ["refused ******, ****** and ******", "OCF_RESKEY_url=postgres://app:******@", "bmc_password"]) {
      expect(everything).to.include(sign);
    }
    expect(everything.split("\n").filter((line) => line.includes(MARK))).to.eql([]);
    const storePassword = readFileSync(join(cluster.dir, "node2/credentials/password"), "utf8").trim();
    expect([everything, ...commandLines].some((text) => text.includes(storePassword))).to.equal(false);
  });

  it("that were typed leave the list of processes", async () => {
    const child = cluster.spawn("configure", "verify", "-", "--dir", "ftp://u:hush29@host");
    const commandLine = () => readFileSync(`/proc/${child.pid}/cmdline`, "utf8");
    await until("the command line to change", () => commandLine().includes("******"));
    expect(commandLine()).not.to.include(MARK);
    child.kill();
  });

  it("are in files for their owner alone, while agents keep the umask that they were given", () => {
    const open = [cluster.dir, ...everyPath()].filter((path) => {
      const stats = lstatSync(path, { throwIfNoEntry: false });
      return stats !== undefined && !stats.isSymbolicLink() && (stats.mode & 0o077) !== 0;
    });
    expect(open.map((path) => relative(cluster.dir, path))).to.eql([]);
    expect(readFileSync(join(cluster.dir, "node2/systole.log"), "utf8")).to.include("umask is 0000");
  });
});
