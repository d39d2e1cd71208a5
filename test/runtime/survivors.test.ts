import { expect } from "chai";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Notes } from "../../src/runtime/notes.ts";
import { identify } from "../../src/runtime/processes.ts";
import { AgentRunner } from "../../src/runtime/runner.ts";
import { agentNamed, awaitFile, callOf, createRig, isAlive, type Rig } from "../support/agent-rig.ts";
import { until } from "../support/until.ts";

const DAEMON = `
  import { AgentRunner } from ${JSON.stringify(new URL("../../src/runtime/runner.ts", import.meta.url))};
  const [options, call] = JSON.parse(process.argv[1]);
  await new AgentRunner({ ...options, env: process.env })[call.target ? "fence" : "run"](call);`;

describe("an agent that outlives its daemon", () => {
  let rig: Rig;
  beforeEach(() => (rig = createRig()));
  const notesDir = () => join(rig.options.runDir, "runner/notes");

  /** The agent's first act is to kill the daemon that launched it. */
  async function crashDuringStart(script: string, timeoutMs: number) {
    rig.install("test/mock", `kill -KILL $PPID; echo $$ > "$RIG/pid"; ${script}`);
    return crashDuring(callOf("ocf:test:mock", "start", { timeoutMs }));
  }

  async function crashDuring(call: object) {
    const input = JSON.stringify([{ ...rig.options, env: {} }, call]);
    const args = ["--import", "tsx", "--input-type=module", "-e", DAEMON, input];
    await once(spawn(process.execPath, args, { env: rig.env, stdio: "inherit" }), "exit");
    return rig.pidIn("pid");
  }

  it("has done nothing before its note was written", async () => {
    const { write } = Notes.prototype;
    let ranEarly: boolean | undefined;
    Notes.prototype.write = () => {
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 200); // A slow disk.
      ranEarly = existsSync(join(rig.dir, "ran"));
    };
    await rig.runScript('touch "$RIG/ran"').finally(() => (Notes.prototype.write = write));
    expect([ranEarly, existsSync(join(rig.dir, "ran"))]).to.eql([false, true]);
  });

  it("can still write, and is waited for before its resource runs anything else", async () => {
    const script = `${awaitFile("dead")}; echo working >&2; echo yes > "$RIG/wrote"; ${awaitFile("go")}
      head -c 1000000 /dev/zero >&2 && echo start >> "$RIG/log"`;
    await crashDuringStart(script, 60_000);
    rig.touch("dead");
    await until("the agent to write with no daemon", () => rig.read("wrote"), 10_000);

    const next = new AgentRunner(rig.options);
    expect(next.survivors()).to.eql(["db"]);
    expect(new AgentRunner(rig.options).survivors(), "after a second crash").to.eql(["db"]);
    rig.install("test/probe", 'echo "probe $OCF_RESOURCE_INSTANCE" >> "$RIG/log"');
    const probe = next.run(callOf("ocf:test:probe", "monitor"));
    await next.run(callOf("ocf:test:probe", "monitor", { id: "other" }));
    rig.touch("go");
    await probe;
    expect(rig.read("log")).to.equal("probe other\nstart\nprobe db\n");
    expect(next.survivors()).to.eql([]);
    expect(readdirSync(notesDir())).to.eql([]);
  });

  it("is ended with its group at its own deadline", async () => {
    const agent = await crashDuringStart('sleep 60 & echo $! > "$RIG/child"; wait', 1000);
    const child = await rig.pidIn("child");
    await new AgentRunner(rig.options).outwait("db");
    expect([agent, child].map(isAlive)).to.eql([false, false]);
  });

  it("is known by its target, and holds no lane, if it is a fence agent", async () => {
    rig.install("stonith/fence_mock", `cat >/dev/null; kill -KILL $PPID; echo $$ > "$RIG/pid"; ${awaitFile("go")}`);
    const device = { id: "pdu", agent: agentNamed("stonith:fence_mock"), parameters: {} };
    const agent = await crashDuring({ device, target: "node2", plug: "2", action: "on", timeoutMs: 60_000 });
    const next = new AgentRunner(rig.options);
    expect([next.fenceTargets(), next.survivors()]).to.eql([["node2"], []]);
    const aliveAfterWait = next.outwaitFence("node2").then(() => isAlive(agent));
    await next.outwaitFence("node3");
    rig.touch("go");
    expect(await aliveAfterWait).to.equal(false);
    expect(next.fenceTargets()).to.eql([]);
  });

  it("is not confused with a later process that has its pid, nor made up from a torn note", async () => {
    const stranger = spawn("sleep", ["60"], { detached: true, stdio: "ignore" });
    try {
      const { pid, startTicks } = identify(stranger.pid);
      const note = { resource: "db", pid, startTicks: startTicks - 1, deadlineMs: 0 };
      writeFileSync(join(notesDir(), "stale"), JSON.stringify(note));
      writeFileSync(join(notesDir(), "torn"), '{"resou');
      const next = new AgentRunner(rig.options);
      expect(next.survivors()).to.eql([]);
      await next.outwait("db");
      expect(isAlive(pid)).to.equal(true);
      expect(readdirSync(notesDir())).to.eql([]);
    } finally {
      stranger.kill();
    }
  });
});
