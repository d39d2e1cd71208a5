import { expect } from "chai";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, readlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { readMetadata } from "../../src/runtime/catalog.ts";
import { agentNamed, createRig, isAlive, type Rig } from "../support/agent-rig.ts";
import { needs } from "../support/needs.ts";
import { until } from "../support/until.ts";

const PROCESS = "ocf:systole:process";
const RECORD = "run/rsctmp/process-db.pid";
const OK = { ending: "exited", rc: 0 };
const SERVE = "echo $$ > pid; exec sleep 60";

describe(PROCESS, () => {
  let rig: Rig;
  beforeEach(() => (rig = createRig()));
  afterEach(() => run("stop"));

  const run = (action: string, parameters = {}, timeoutMs = 30_000) =>
    rig.run(PROCESS, action, { parameters: { workdir: rig.dir, ...parameters }, timeoutMs });
  const start = async (command: string) => expect(await run("start", { command, ready: "test -s pid" })).to.eql(OK);

  async function killLeader() {
    const pid = await rig.pidIn("pid");
    process.kill(pid, "SIGKILL");
    await until("the leader to die", () => !isAlive(pid));
  }

  it("starts a command once, monitors it and stops it", async () => {
    const parameters = { command: `echo out; echo err >&2; ${SERVE}`, logfile: join(rig.dir, "new dir/log") };
    expect(await run("monitor")).to.eql({ ending: "exited", rc: 7 });
    expect([await run("start", parameters), await run("start", parameters), await run("monitor")]).to.eql([OK, OK, OK]);
    const pid = await rig.pidIn("pid");
    expect(rig.read("new dir/log")).to.equal("out\nerr\n");
    expect([await run("stop"), await run("stop")]).to.eql([OK, OK]);
    expect(isAlive(pid)).to.equal(false);
    expect(await run("monitor")).to.include({ rc: 7 });
    expect(rig.outputs).to.eql([]);
  });

  it("gives the service a session of its own, no pipe and no ignored signal", async () => {
    await start(SERVE);
    const pid = await rig.pidIn("pid");
    await until("the service to be sleep", () => readFileSync(`/proc/${pid}/comm`, "utf8") === "sleep\n");
    expect(readFileSync(`/proc/${pid}/stat`, "utf8").split(" ")[5]).to.equal(String(pid));
    expect([0, 1, 2].map((fd) => readlinkSync(`/proc/${pid}/fd/${fd}`))).to.eql(Array(3).fill("/dev/null"));
    expect(readFileSync(`/proc/${pid}/status`, "utf8")).to.match(/SigIgn:\s0+\n/);
  });

  it("waits for the ready check on start, and runs it on monitor", async () => {
    const ready = "echo >> tries; test $(wc -l < tries) -eq 3";
    expect(await run("start", { command: SERVE, ready })).to.eql(OK);
    expect(rig.read("tries")).to.have.length(3);
    expect((await run("monitor", { ready })).exitReason).to.include("ready check failed");
  });

  it("gives up on a ready check that hangs, before its own timeout", async () => {
    const result = await run("start", { command: SERVE, ready: "exec sleep 60" }, 3000);
    expect(result).to.include({ ending: "exited", rc: 1 });
    expect(result.exitReason).to.include("did not pass in time");
  });

  it("tells the status and the last new log line of a command that dies", async () => {
    const parameters = { logfile: join(rig.dir, "log"), ready: "false" };
    const result = await run("start", { ...parameters, command: "echo hello; echo port 80 is in use; echo; exit 3" });
    expect(result).to.eql({
      ending: "exited",
      rc: 1,
      exitReason: "the command exited with status 3: port 80 is in use",
    });
    const silent = await run("start", { ...parameters, command: "exit 4" });
    expect(silent.exitReason).to.equal("the command exited with status 4");
  });

  it("notices a command that dies at once without a ready check", async () => {
    // The agent's short wait is made to last until the command has died, however busy the machine is.
    const sleep = rig.install(
      "bin/sleep",
      `until grep -qs ') Z' "$stat" || [ ! -e "\${stat:-/}" ]; do
      read -r pid _ < "$RIG/${RECORD}" && stat=/proc/$pid/stat; done`,
    );
    rig = createRig({ PATH: join(sleep, "..") });
    expect((await run("start", { command: "no-such-program" })).exitReason).to.include("status 127");
  });

  it("reports a service that has died", async () => {
    await start(SERVE);
    await killLeader();
    const result = await run("monitor");
    expect(result.rc).to.equal(7);
    expect(result.exitReason).to.include("has exited");
  });

  it("lets a service shut down in its own way", async () => {
    await start("trap 'sleep 0.2 && echo clean > farewell; exit' TERM; sleep 60 & echo $$ > pid; wait");
    await run("stop");
    expect(rig.read("farewell")).to.equal("clean\n");
  });

  it("kills what ignores TERM, within the timeout", async () => {
    await start(`trap '' TERM; ${SERVE}`);
    expect(await run("stop", {}, 4000)).to.eql(OK);
    expect(isAlive(await rig.pidIn("pid"))).to.equal(false);
  });

  for (const [what, wrapper] of [
    ["has cleared its environment", "env -i"],
    ["has closed its descriptors", "9<&-"],
    ["has a process group of its own", "env -i timeout 60"],
    ["has a session of its own", "setsid"],
  ]) {
    it(`ends a child that ${what}, after the leader has died`, async () => {
      await start(`${wrapper} sh -c 'echo $$ > child; exec sleep 60' & ${SERVE}`);
      const child = await rig.pidIn("child");
      await killLeader();
      expect(await run("monitor")).to.include({ rc: 1 });
      expect(await run("stop")).to.eql(OK);
      expect(isAlive(child)).to.equal(false);
    });
  }

  it("spares a stranger that has the service's old pid", async () => {
    const stranger = spawn("sleep", ["60"], { detached: true, stdio: "ignore" });
    try {
      writeFileSync(join(rig.dir, RECORD), `${stranger.pid} 1\n`);
      expect([(await run("monitor")).rc, (await run("stop")).rc]).to.eql([7, 0]);
      expect(isAlive(stranger.pid)).to.equal(true);
    } finally {
      stranger.kill();
    }
  });

  it("spares a stranger's leaderless session that has the service's old number", async () => {
    const leader = spawn("sh", ["-c", "sleep 60 & echo $! > child"], { cwd: rig.dir, detached: true, stdio: "ignore" });
    await once(leader, "exit");
    const stranger = await rig.pidIn("child");
    try {
      writeFileSync(join(rig.dir, RECORD), `${leader.pid} 1\n`);
      expect([(await run("monitor")).rc, (await run("stop")).rc]).to.eql([7, 0]);
      expect(isAlive(stranger)).to.equal(true);
    } finally {
      process.kill(stranger);
    }
  });

  it("runs the command and its ready check as another user", async function () {
    needs(this, "root");
    const command = 'echo "$(id -un) $(id -G) $USER"; exec sleep 60';
    const parameters = { command, user: "nobody", workdir: "/", logfile: join(rig.dir, "log") };
    expect(await run("start", { ...parameters, ready: 'test "$(id -un)" = nobody' })).to.eql(OK);
    const groups = execFileSync("id", ["-G", "nobody"], { encoding: "utf8" }).trim();
    expect(await until("the log", () => rig.read("log"))).to.equal(`nobody ${groups} nobody\n`);
  });

  for (const [parameters, rc, reason] of [
    [{ command: "" }, 6, "command is required"],
    [{ user: "no-such-user" }, 5, "no user no-such-user"],
    [{ workdir: "/no/such/dir" }, 5, "/no/such/dir is not a directory"],
    [{ logfile: "/dev/null/log" }, 5, "cannot write to logfile"],
  ] as const) {
    it(`refuses to start with ${JSON.stringify(parameters)}, but still probes and stops`, async () => {
      const result = await run("start", { command: SERVE, ...parameters });
      expect(result.rc).to.equal(rc);
      expect(result.exitReason).to.include(reason);
      expect([(await run("monitor", parameters)).rc, (await run("stop", parameters)).rc]).to.eql([7, 0]);
    });
  }

  it("describes its parameters", async () => {
    const { parameters } = await readMetadata(agentNamed(PROCESS));
    const own = parameters.map(({ name }) => name).filter((name) => !name.startsWith("pod_"));
    expect(own).to.eql(["command", "user", "workdir", "logfile", "ready"]);
  });
});
