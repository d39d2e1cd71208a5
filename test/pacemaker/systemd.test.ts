import { existsSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "chai";
import { findAgent, listAgents, readMetadata } from "../../src/runtime/catalog.ts";
import { agentNamed, createRig, type Rig } from "../support/agent-rig.ts";
import { needs } from "../support/needs.ts";
import { until } from "../support/until.ts";
import { startUserSystemd } from "../support/user-systemd.ts";

const service = (...lines: string[]) => ["[Service]", ...lines].join("\n");
const awaiting = (file: string) => `/bin/sh -c 'until [ -e $DIR/${file} ]; do sleep 0.05; done'`;
const RUN = "ExecStart=/bin/sleep 600";

const UNITS = {
  "web.service": `[Unit]\nDescription=Web <&> more\n${service(RUN, "Restart=always", "RestartSec=0")}`,
  "queue@.service": service(RUN),
  "slow.service": service(RUN, `ExecStartPre=${awaiting("ready")}`),
  "hung.service": service(RUN, "ExecStartPre=/bin/sleep 600"),
  "broken.service": service(RUN, "ExecStartPre=/bin/false"),
  "brief.service": service("Type=oneshot", "ExecStart=/bin/true"),
  "stubborn.service": `[Unit]\nRefuseManualStop=yes\n${service(RUN)}`,
  "deaf.service": service(
    `ExecStart=/bin/sh -c 'trap "" TERM; touch $DIR/deaf; exec sleep 600'`,
    "SendSIGKILL=no",
    "TimeoutStopSec=100ms",
  ),
  "killed.service": service(RUN, "KillSignal=SIGCONT", "TimeoutStopSec=100ms"),
  "systole.service": service(RUN, `ExecStop=${awaiting("moved")}`),
  "nightly.timer": "[Timer]\nOnActiveSec=1d\nUnit=brief.service",
};

describe("the class systemd, on a real systemd", () => {
  let systemd: Awaited<ReturnType<typeof startUserSystemd>>;
  let rig: Rig;
  const rcOf = async (type: string, action: string) => (await rig.run(`systemd:${type}`, action)).rc;
  const stateOf = (unit: string) => systemd.property(unit, "ActiveState");

  before(async function () {
    needs(this, "root", "mounts", "cgroup v2", "systemd-analyze");
    systemd = await startUserSystemd(UNITS);
  });
  beforeEach(() => (rig = createRig({ ...systemd.env, SYSTOLE_INIT_DIR: join(systemd.dir, "none") })));
  after(() => systemd?.stop());

  for (const agent of [
    "systemd:web",
    "systemd:web.service",
    "service:web",
    "systemd:queue@a:1",
    "systemd:nightly.timer",
  ]) {
    it(`starts, monitors and stops ${agent}, and leaves nothing behind`, async () => {
      const codes = [];
      for (const action of "monitor start start monitor stop stop monitor".split(" "))
        codes.push((await rig.run(agent, action)).rc);
      expect(codes).to.eql([7, 0, 0, 0, 0, 0, 7]);
      expect(readdirSync(systemd.dropInDir)).to.eql([]);
    });
  }

  it("keeps systemd from restarting a unit, for as long as the cluster runs it", async () => {
    await rcOf("web", "start");
    process.kill(Number(systemd.property("web", "MainPID")), "SIGKILL");
    await until("the unit to fail", () => stateOf("web") === "failed");
    expect(await rig.run("systemd:web", "monitor")).to.include({
      rc: 7,
      exitReason: "web.service has failed; see journalctl -u web.service",
    });
    expect([await rcOf("web", "stop"), await rcOf("web", "start"), await rcOf("web", "stop")]).to.eql([0, 0, 0]);
    expect(systemd.property("web", "Restart")).to.equal("always");
  });

  it("is the one to stop a unit at a shutdown", async () => {
    systemd.ask("start", "systole");
    await rcOf("web", "start");
    writeFileSync(join(systemd.dropInDir, "halt.target"), "[Unit]\nConflicts=web.service systole.service\n");
    systemd.ask("daemon-reload");
    systemd.ask("start", "--no-block", "--job-mode=replace-irreversibly", "halt.target");
    await until("the daemon to be stopping", () => stateOf("systole") === "deactivating");
    expect(stateOf("web")).to.equal("active");
    expect((await rig.run("systemd:web", "stop", { timeoutMs: 10_000 })).rc).to.equal(0);
    expect([stateOf("web"), stateOf("systole")]).to.eql(["inactive", "deactivating"]);
    writeFileSync(join(systemd.dir, "moved"), "");
  });

  it("waits for a unit that is activating", async () => {
    systemd.ask("start", "--no-block", "slow");
    await until("the unit to be activating", () => stateOf("slow") === "activating");
    const early = await rig.run("systemd:slow", "monitor", { timeoutMs: 1000 });
    expect(early).to.include({ ending: "timeout", rc: 1 });
    const probe = rcOf("slow", "monitor");
    writeFileSync(join(systemd.dir, "ready"), "");
    expect(await probe).to.equal(0);
  });

  it("cancels a start that has timed out", async () => {
    expect(await rig.run("systemd:hung", "start", { timeoutMs: 1500 })).to.include({ ending: "timeout" });
    expect([await rcOf("hung", "stop"), await rcOf("hung", "monitor")]).to.eql([0, 7]);
  });

  it("says why a start or a stop failed", async () => {
    expect((await rig.run("systemd:broken", "start")).exitReason).to.include("Job for broken.service failed");
    expect((await rig.run("systemd:brief", "start")).exitReason).to.include(
      "brief.service is inactive after its start",
    );
    await rcOf("stubborn", "start");
    const refusal = await rig.run("systemd:stubborn", "stop");
    expect(refusal.rc).to.equal(1);
    expect(refusal.exitReason).to.include("Operation refused");
  });

  it("does not call a unit stopped whose process has outlived the stop", async () => {
    await rcOf("deaf", "start");
    await until("it to ignore signals", () => existsSync(join(systemd.dir, "deaf")));
    const pid = Number(systemd.property("deaf", "MainPID"));
    expect([await rcOf("deaf", "stop"), stateOf("deaf"), await rcOf("deaf", "monitor")]).to.eql([1, "failed", 1]);
    process.kill(pid, "SIGKILL");
    await until("it to count as stopped", async () => (await rcOf("deaf", "monitor")) === 7);
    expect(await rcOf("deaf", "stop")).to.equal(0);
  });

  it("calls a unit stopped that systemd had to kill", async () => {
    expect([await rcOf("killed", "start"), await rcOf("killed", "stop")]).to.eql([0, 0]);
    expect([systemd.property("killed", "Result"), await rcOf("killed", "monitor")]).to.eql(["timeout", 7]);
  });

  it("cannot start a unit that is missing, and has no trouble stopping it", async () => {
    const exitReason = "the unit absent.service is not installed";
    expect(await rig.run("systemd:absent", "start")).to.include({ rc: 5, exitReason });
    expect([await rcOf("absent", "stop"), await rcOf("absent", "monitor")]).to.eql([0, 7]);
    expect(existsSync(join(systemd.dropInDir, "absent.service.d"))).to.equal(false);
  });

  it("lists and describes units", async () => {
    expect(listAgents("systemd", undefined, rig.env)).to.include.members(["web", "queue@", "nightly.timer"]);
    expect((await readMetadata(agentNamed("systemd:web"), rig.env)).description).to.equal("Web <&> more");
    expect(findAgent(agentNamed("service:queue@b"), rig.env)).to.be.a("string");
    expect(findAgent(agentNamed("systemd:absent"), rig.env)).to.equal(undefined);
  });
});
