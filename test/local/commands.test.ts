import { execFileSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "chai";
import { Machine } from "../../src/local/machine.ts";
import { readIfPresent } from "../../src/local/process-record.ts";
import { Cluster, startCluster, startDaemon } from "../support/cluster.ts";
import { FENCE_LOCAL } from "../support/sandbox.ts";
import { until } from "../support/until.ts";

const NODES = ["node1", "node2", "node3"];
/** An anchor is init's child, and stays a zombie for as long as init takes. */
const isGone = (pid) => /^State:\sZ.*^Threads:\s1$|^gone$/ms.test(readIfPresent(`/proc/${pid}/status`) ?? "gone");

describe("systole local", () => {
  describe("on three nodes", () => {
    let cluster;
    let client;

    before(async () => {
      cluster = await startCluster({
        // However slowly a daemon restarts here, it is not fenced for that.
        configuration: `property node-timeout=10s
          primitive mark ocf:systole:dummy
          primitive service ocf:systole:process command="sleep 600"
          group both mark service`,
      });
      client = await cluster.client();
    });
    after(() => cluster.stop());

    const history = async (matches) => (await client.history()).filter(matches);
    const starts = () => history(({ action }) => action === "start");
    const admissions = (node) => history(({ member, state }) => member === node && state === "up");
    const states = async () => (await client.status()).nodes.map(({ state }) => state);

    it("is online, fenced and settled when up returns", async () => {
      expect(await states()).to.deep.equal(["online", "online", "online"]);
      expect(await cluster.locate("service")).to.equal("node1");
      expect(await cluster.ok("configure", "show")).to.include("primitive local-power stonith:fence_local");
    });

    it("has a copy of the store and a Sentinel inside each machine", async () => {
      for (const node of NODES) {
        const pids = await cluster.processes(node);
        expect(pids).to.include(cluster.storePid(node));
        expect(pids.filter((pid) => readIfPresent(`/proc/${pid}/cmdline`)?.includes("--sentinel"))).to.have.length(1);
      }
    });

    it("leaves a running cluster alone, and says so", async () => {
      const pids = NODES.map(cluster.daemonPid);
      expect(await cluster.ok("local", "boot", "node2")).to.include("node2 is already running");
      expect(await cluster.ok("local", "up")).to.include(`export SYSTOLE_DIR=${cluster.dir}`);
      expect((await cluster.run("local", "up", "--nodes", "5")).code).to.equal(108);
      expect((await cluster.run("local", "up", "--witness")).stderr).to.include("was made with --nodes 3.");
      expect((await cluster.pipe("group g nothing", "local", "up", "-")).code).to.equal(78);
      expect((await cluster.run("local", "kill", "witness")).code).to.equal(105);
      const copy = join(cluster.scratch, "copy");
      mkdirSync(copy);
      cpSync(join(cluster.dir, "local.json"), join(copy, "local.json"));
      expect((await cluster.run("local", "down", "--dir", copy)).stderr).to.include(`was made in ${cluster.dir}`);
      expect(NODES.map(cluster.daemonPid)).to.deep.equal(pids);
    });

    it("keeps a node's log out of its console", () => {
      expect(readFileSync(join(cluster.dir, "node1", "systole.log"), "utf8")).to.include("node1 is starting");
      expect(readFileSync(join(cluster.dir, "node1", "console.log"), "utf8")).to.equal("");
    });

    it("keeps its fence device through a replace that brings none", async () => {
      const replace = (text) => cluster.pipe(text, "configure", "load", "replace", "-", "--wait");
      const whole = await cluster.ok("configure", "show");
      const kept = await replace(whole.replace(/^primitive local-power(.*\\\n)*.*\n/m, ""));
      expect(kept.stderr).to.match(/^warning: The fence device local-power is kept.*\n$/);
      expect(await cluster.ok("configure", "show")).to.equal(whole);

      expect(await replace(whole.replace("local-power", "own"))).to.include({ code: 0, stderr: "" });
      expect(await cluster.ok("configure", "show")).not.to.include("local-power");
      await replace(whole);
    });

    it("restarts only the daemon if only that died, and the daemon adopts what runs", async () => {
      const owner = await cluster.locate("service");
      const [startsBefore, admissionsBefore] = [await starts(), await admissions(owner)];
      const pid = cluster.daemonPid(owner);
      process.kill(pid, "SIGKILL");
      await until("the daemon to end", () => isGone(pid));

      expect(await cluster.ok("local", "boot", owner)).to.include("only its daemon");
      expect(await admissions(owner)).to.have.length(admissionsBefore.length + 1);
      await client.settle();
      expect(await starts()).to.deep.equal(startsBefore);
    });

    it("boots again when a late fence hits the booting node", async () => {
      const node = new Machine(cluster.dir, "node3");
      const stale = join(node.dir, "run", "stale");
      writeFileSync(stale, "");
      await cluster.ok("local", "kill", "node3");
      const booting = cluster.ok("local", "boot", "node3");
      const first = await until("the first daemon", () => node.main()?.pid);
      execFileSync(FENCE_LOCAL, ["--dir", cluster.dir, "--plug", "node3", "--action", "off"]);

      await booting;
      expect(node.main().pid).not.to.equal(first);
      expect(await states()).to.deep.equal(["online", "online", "online"]);
      expect(existsSync(stale)).to.equal(false);
    });

    it("thaws a frozen node", async () => {
      const node = new Machine(cluster.dir, "node1");
      await node.freeze();
      await until("the daemon to pause", () => node.main().paused);
      await cluster.ok("local", "thaw", "node1");
      expect(node.main().paused).to.equal(false);
    });

    it("has a frozen node fenced, and keeps it off", async () => {
      await cluster.load("property node-timeout=3s");
      const pids = await cluster.processes("node2");
      await cluster.ok("local", "freeze", "node2");
      await until("node2 to be fenced", async () => (await states())[1] === "offline");
      expect(pids.filter((pid) => !isGone(pid))).to.deep.equal([]);
      expect(await cluster.ok("local", "thaw", "node2")).to.include("has been fenced");
    });

    it("leaves no process behind when it goes down, frozen ones included", async () => {
      await client.settle();
      await cluster.ok("local", "freeze", "node1");
      expect((await cluster.run("local", "boot", "node1")).stderr).to.include("frozen");
      const pids = (await Promise.all(NODES.map(cluster.processes))).flat();
      expect(pids).to.include.members([cluster.storePid("node1"), cluster.daemonPid("node1")]);
      await cluster.ok("local", "down");
      expect(pids.filter((pid) => !isGone(pid))).to.deep.equal([]);
      await cluster.ok("local", "down");
    });

    it("refuses a daemon by hand in a node's directory, which no fence would end", async () => {
      const { code, stderr } = await cluster.run("daemon", "--dir", join(cluster.dir, "node1"));
      expect(code).to.equal(1);
      expect(stderr).to.include(`systole local boot node1 --dir ${cluster.dir}`);
    });

    it("reports a daemon that dies at its start, with its last words", async () => {
      const identity = join(cluster.dir, "node1", "node.json");
      const good = readFileSync(identity);
      writeFileSync(identity, "{");
      const { code, stderr } = await cluster.run("local", "boot", "node1");
      writeFileSync(identity, good);
      expect(code).to.equal(1);
      expect(stderr).to.include("The daemon of node1 ended").and.include("node.json cannot be read");
    });

    it("boots a node that has no quorum to join", async () => {
      expect(await cluster.ok("local", "boot", "node1")).to.include("no quorum");
      expect(cluster.daemonPid("node1")).to.be.a("number");
    });

    it("comes up again with its configuration, even without the store's files or the command's certificate", async () => {
      await cluster.ok("local", "down");
      for (const node of NODES) rmSync(join(cluster.dir, node, "redis"), { recursive: true });
      rmSync(join(cluster.dir, "credentials", "node.crt"));
      await cluster.ok("local", "up");
      expect(await cluster.locate("service")).to.be.oneOf(NODES);
    });
  });

  describe("up", () => {
    let cluster;
    beforeEach(() => (cluster = new Cluster()));
    afterEach(() => cluster.stop());

    it("refuses bad input, and makes nothing", async () => {
      for (const count of ["0", "17", "2.5", "many"]) {
        expect((await cluster.run("local", "up", "--nodes", count)).code, count).to.equal(64);
      }
      expect((await cluster.run("local", "up", join(cluster.scratch, "absent.crm"))).code).to.equal(65);
      const typo = await cluster.pipe("primitive a ocf:systole:dummy\ngroup g a b\n", "local", "up", "-");
      expect(typo.code).to.equal(78);
      expect(typo.stderr).to.include("standard input:2:");
      expect((await cluster.run("local", "kill", "node1")).code).to.equal(102);
      expect(existsSync(cluster.dir)).to.equal(false);
    });

    it("keeps out of a directory that has other uses for its names", async () => {
      mkdirSync(join(cluster.dir, "credentials"), { recursive: true });
      expect((await cluster.run("local", "up")).stderr).to.include('already holds "credentials"');
      expect(readdirSync(cluster.dir)).to.deep.equal(["credentials"]);
    });

    it("keeps out of a real node's directory", async () => {
      const daemon = await startDaemon();
      try {
        for (const command of ["up", "down"]) {
          expect((await daemon.run("local", command)).stderr).to.include("not of a local cluster");
        }
        expect((await daemon.status()).quorum).to.equal(true);
      } finally {
        await daemon.stop();
      }
    });

    it("leaves its volumes free when it goes down", async () => {
      const [volume, record] = ["data", ".data.systole-owner"].map((name) => join(cluster.scratch, name));
      const text = `primitive disk ocf:systole:pv path=${volume} create=true\n`;
      expect((await cluster.pipe(text, "local", "up", "--nodes", "1", "-")).code).to.equal(0);
      expect(existsSync(record)).to.equal(true);
      expect(await cluster.run("local", "down")).to.include({ code: 0, stderr: "" });
      expect([volume, record].map(existsSync)).to.eql([true, false]);
    });

    it("tells two nodes what they lack", async () => {
      const { code, stderr } = await cluster.run("local", "up", "--nodes", "2");
      expect(code).to.equal(0);
      expect(stderr).to.include("lack a third vote").and.include("--nodes 2 --witness");
    });

    it("founds one cluster when it is run twice at once, at any path", async () => {
      const dir = join(cluster.scratch, `it's "a" $lab \\ #1`);
      Object.assign(cluster.env, {
        SYSTOLE_DIR: dir,
        SYSTOLE_STORE_URL: "not for these nodes",
        CEPH_CONF: "ceph.conf",
      });
      await Promise.all([1, 2].map(() => cluster.ok("local", "up", "--nodes", "1")));

      const node = new Machine(dir, "node1");
      expect(readdirSync(join(node.dir, "anchors"))).to.have.length(1);
      expect(await cluster.ok("configure", "show", "json")).to.include(JSON.stringify(dir));
      expect(readIfPresent(`/proc/${node.main().pid}/environ`).split("\0")).to.include.members([
        `CEPH_CONF=${join(process.cwd(), "ceph.conf")}`,
        `SYSTOLE_AGENT_PATH=${cluster.env.SYSTOLE_AGENT_PATH}`,
      ]);
    });
  });
});
