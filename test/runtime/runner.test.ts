import { expect } from "chai";
import { existsSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { awaitFile, createRig, isAlive, type Rig } from "../support/agent-rig.ts";
import { until } from "../support/until.ts";

const OK = { ending: "exited", rc: 0 };

describe("the agent runner", () => {
  let rig: Rig;
  beforeEach(() => (rig = createRig()));

  describe("environment", () => {
    const DUMP = 'cat /proc/$$/environ > "$RIG/env"';
    const dumped = () =>
      Object.fromEntries(
        rig
          .read("env")
          .split("\0")
          .map((line) => line.split(/=(.*)/s, 2)),
      );

    it("tells an agent about its resource, operation and node", async () => {
      const text = "a b\n$(touch x) 'ü\"";
      await rig.runScript(DUMP, "start", {
        parameters: { text, "max-size": "3", CRM_meta_on_node: "forged" },
        meta: { "target-role": "Started" },
        grant: { generation: "3.14", releasedBy: ["node2", "node3"] },
      });
      expect(dumped()).to.include({
        OCF_ROOT: process.env.OCF_ROOT ?? "/usr/lib/ocf",
        OCF_RA_VERSION_MAJOR: "1",
        OCF_RA_VERSION_MINOR: "1",
        OCF_RESOURCE_INSTANCE: "db",
        OCF_RESOURCE_PROVIDER: "test",
        OCF_RESOURCE_TYPE: "mock",
        OCF_EXIT_REASON_PREFIX: "ocf-exit-reason:",
        OCF_RESKEY_text: text,
        "OCF_RESKEY_max-size": "3",
        OCF_RESKEY_crm_feature_set: "3.16.1",
        OCF_RESKEY_CRM_meta_target_role: "Started",
        OCF_RESKEY_CRM_meta_timeout: "30000",
        OCF_RESKEY_CRM_meta_interval: "0",
        OCF_RESKEY_CRM_meta_on_node: "node1",
        HA_RSCTMP: rig.options.rscTmp,
        HA_VARRUN: rig.options.varRun,
        SYSTOLE_CLUSTER_ID: "c-1",
        SYSTOLE_STATE_DIR: rig.options.stateDir,
        SYSTOLE_GENERATION: "3.14",
        SYSTOLE_RELEASED_NODES: "node2 node3",
      });
      expect([rig.options.rscTmp, rig.options.varRun, rig.options.stateDir].every(existsSync)).to.equal(true);
    });

    it("passes a monitor's interval and check level", async () => {
      await rig.runScript(DUMP, "monitor", { intervalMs: 10_000, operationParameters: { OCF_CHECK_LEVEL: "20" } });
      expect(dumped()).to.include({ OCF_CHECK_LEVEL: "20", OCF_RESKEY_CRM_meta_interval: "10000" });
    });

    it("inherits the daemon's environment, without the store or another agent's variables", async () => {
      const stray = {
        OCF_RESKEY_ip: "x",
        OCF_CHECK_LEVEL: "10",
        SYSTOLE_GENERATION: "9.9",
        REDISCLI_AUTH: "hunter2",
        ANY_NAME: "rediss://:hunter2@127.0.0.1",
      };
      rig = createRig({ ...stray, CEPH_CONF: "/etc/other.conf", PATH: "/opt/bin:/usr/bin" });
      await rig.runScript(DUMP, "monitor");
      expect(dumped()).to.include({ CEPH_CONF: "/etc/other.conf" }).and.not.to.have.any.keys(Object.keys(stray));
      expect(dumped().PATH).to.match(/^[^:]+\/dist\/compat:\/opt\/bin:\/usr\/bin:.*:\/usr\/sbin:/);
    });

    it("leaves no signal ignored", async () => {
      await rig.runScript('grep SigIgn /proc/self/status > "$RIG/ignored"');
      expect(rig.read("ignored")).to.match(/\s0+\n/);
    });
  });

  describe("results", () => {
    it("gives the exit code and the last exit reason on standard error", async () => {
      const result = await rig.runScript(`
        echo ocf-exit-reason:first >&2; printf 'ocf-exit-reason:port %s is in use\\nbye' 80 > /dev/stderr
        echo ocf-exit-reason:not-this; exit 6`);
      expect(result).to.eql({ ending: "exited", rc: 6, exitReason: "port 80 is in use" });
    });

    it("makes a reason one short line of plain text", async () => {
      const { exitReason } = await rig.runScript(
        `printf 'ocf-exit-reason:\\033[31mré\\033[0m\\rx%03000d' 0 >&2; exit 1`,
      );
      expect(exitReason)
        .to.match(/^ré x0+…$/)
        .and.have.length(512);
    });

    it("hides secrets in the reason and in the output", async () => {
      const script = 'echo "ocf-exit-reason:$OCF_RESKEY_login/$OCF_RESKEY_password" >&2; exit 1';
      const result = await rig.runScript(script, "start", { parameters: { login: "admin", password: "hunter2" } });
      expect(result.exitReason).to.equal("admin/******");
      expect(rig.outputs).to.eql([["db", "start", "ocf-exit-reason:admin/******", undefined]]);
    });

    it("reports a signal as a generic failure", async () => {
      expect(await rig.runScript("kill -KILL $$")).to.eql({
        ending: "exited",
        rc: 1,
        exitReason: "the agent was killed by SIGKILL",
      });
    });

    it("names the paths where a missing agent was looked for", async () => {
      const result = await rig.run("ocf:test:absent", "monitor");
      expect(result).to.include({ ending: "missing", rc: 5 });
      expect(result.exitReason).to.include(`${rig.dir}/agents/test/absent`).and.include("resource.d/test/absent");
    });

    for (const action of ["start", "monitor"]) {
      for (const [what, script, mode, reason] of [
        ["is not executable", "true", 0o644, "is not an executable file"],
        ["has no interpreter", "#!/no/such/shell\n", 0o755, "needs the interpreter /no/such/shell"],
        ["has no interpreter on PATH", "#!/usr/bin/env no-such-shell\n", 0o755, "needs the interpreter no-such-shell"],
        ["was saved with CRLF", "#!/bin/sh\r\nexit 0\r\n", 0o755, "CRLF"],
      ] as const) {
        it(`counts an agent that ${what} as missing, on ${action}`, async () => {
          rig.install("test/broken", script, mode);
          const result = await rig.run("ocf:test:broken", action);
          expect(result).to.include({ ending: "missing", rc: 5 });
          expect(result.exitReason).to.include(reason);
        });
      }
    }

    it("does not take an agent's own 127 for a missing agent", async () => {
      expect(await rig.runScript("no-such-command")).to.eql({ ending: "exited", rc: 127 });
    });

    it("turns parameters that no process can be given into a result", async () => {
      const huge = await rig.runScript("true", "start", { parameters: { text: "x".repeat(4_000_000) } });
      expect(huge.exitReason).to.include("too large");
      const nul = await rig.runScript("true", "start", { parameters: { text: "a\0b" } });
      expect(nul.exitReason).to.include("NUL");
      expect(await rig.runScript("true")).to.eql(OK);
    });

    it("starts nothing when it cannot write to its directory, but still stops", async () => {
      rmSync(join(rig.options.runDir, "runner"), { recursive: true });
      expect(await rig.runScript('touch "$RIG/ran"', "start")).to.include({ rc: 1 });
      expect(existsSync(join(rig.dir, "ran"))).to.equal(false);
      expect(await rig.runScript('touch "$RIG/ran"', "stop")).to.eql(OK);
    });
  });

  describe("timeouts", () => {
    it("ends the whole group before it answers, even if TERM is ignored", async () => {
      const script = `(trap '' TERM; exec sleep 60) & echo $$ $! > "$RIG/pids"; wait`;
      const result = await rig.runScript(script, "start", { timeoutMs: 1000 });
      expect(result).to.eql({ ending: "timeout", rc: 1, exitReason: "timed out after 1s" });
      expect(rig.read("pids").split(" ").map(Number).map(isAlive)).to.eql([false, false]);
    });

    it("believes an agent that ended in time while the daemon was held up", async () => {
      await new Promise(setImmediate);
      const running = rig.runScript('echo $$ > "$RIG/new"; mv "$RIG/new" "$RIG/pid"', "start", { timeoutMs: 10 });
      // It is launched in the next turn. From there, the event loop reaches its timers before it hears of an exit.
      await new Promise(process.nextTick);
      await new Promise(setImmediate);
      const deadline = Date.now() + 30_000;
      do {
        expect(Date.now(), "the agent has not ended").to.be.below(deadline);
        Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 50);
      } while (!existsSync(join(rig.dir, "pid")) || isAlive(Number(rig.read("pid"))));
      expect(await running).to.eql(OK);
    });

    it("takes a timeout longer than a timer can hold", async () => {
      expect(await rig.runScript("sleep 0.05", "start", { timeoutMs: 2 ** 32 })).to.eql(OK);
    });
  });

  describe("output", () => {
    it("caps a flood, and finds the reason in the middle of it", async () => {
      const flood = "yes chatter | head -c 3000001";
      const result = await rig.runScript(`${flood}; { ${flood}; echo ocf-exit-reason:full; ${flood}; } >&2; exit 1`);
      expect(result.exitReason).to.equal("full");
      expect(rig.outputs[0][2])
        .to.match(/^chatter\n.*\n\[\d+ more bytes dropped\]$/s)
        .and.have.length.below(17_000);
    });

    it("times out an endless flood, and runs other agents meanwhile", async () => {
      const flooding = rig.runScript("yes >&2", "start", { timeoutMs: 300 });
      expect(await rig.run("ocf:systole:dummy", "start", { id: "other" })).to.eql(OK);
      expect(await flooding).to.include({ ending: "timeout" });
    });

    it("neither waits for, kills nor blocks a service that keeps the pipe", async () => {
      const service = `${awaitFile("go")}; head -c 5000000 /dev/zero >&2 && echo done > "$RIG/wrote"`;
      expect(await rig.runScript(`(${service}) &`)).to.eql(OK);
      const next = rig.runScript(`touch "$RIG/go"; ${awaitFile("wrote")}`);
      await until("the service to write", () => rig.read("wrote"));
      expect(await next).to.eql(OK);
      expect(rig.outputs, "the service's output is not taken for the next agent's").to.eql([]);
    });

    it("keeps an agent's result when its pipe cannot be cleared away", async () => {
      // A directory in the pipe's place cannot be removed as a file, by root either.
      const script = `${awaitFile("go")} &\npipe=$(readlink /proc/$$/fd/2); rm "$pipe"; mkdir "$pipe"`;
      expect(await rig.runScript(script)).to.eql(OK);
      rig.touch("go");
    });

    it("leaks no descriptor and no file", async () => {
      const usage = () => readdirSync("/proc/self/fd").length;
      await rig.runScript("true");
      const before = usage();
      for (let round = 0; round < 10; round++) {
        await rig.runScript(`${awaitFile("go")} &`);
        await rig.runScript("#!/no/such/shell", "monitor");
        await rig.runScript("true", "start", { parameters: { text: "\0" } });
      }
      await until("descriptors to be closed", () => usage() <= before, 5000);
      rig.touch("go");
      expect(readdirSync(join(rig.options.runDir, "runner/notes"))).to.eql([]);
      // A batch, and the spare gate's.
      expect(readdirSync(join(rig.options.runDir, "runner/pipes"))).to.have.length.at.most(9);
    });
  });
});
