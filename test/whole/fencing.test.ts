import { expect } from "chai";
import { IMPATIENT, MONITORED, service, useStage } from "../support/stage.ts";
import { until } from "../support/until.ts";

describe("fencing", () => {
  const stage = useStage();

  /** Runs db on `victim`, with `heir` as its second choice. */
  const runDb = (victim: string, heir: string, rest = "") =>
    stage.given(`${service("db", victim, rest)}location db-heir db 50: ${heir}`);

  it("ends a frozen node before its resource starts elsewhere, and lets it rejoin after a boot", async () => {
    const [, victim, heir] = await stage.roles();
    await stage.load(IMPATIENT);
    await runDb(victim, heir, "meta resource-stickiness=1000");
    await stage.cluster.ok("local", "freeze", victim);
    await stage.witness.sees({ edge: "end", action: "start" });
    expect(await stage.cluster.processes(victim)).to.eql([]);

    await stage.cluster.ok("local", "boot", victim);
    await stage.client.settle();
    expect(await stage.stateOf(victim)).to.equal("online");
    expect(stage.witness.story()).to.eql([`fence ${victim}`, `start db on ${heir}`]);
  });

  it("blocks while the device fails, names it, and goes on after clearstate", async () => {
    const [, victim, heir] = await stage.roles();
    await stage.load(IMPATIENT);
    await runDb(victim, heir);
    stage.witness.cue(`${victim}.fence`, "echo the switch is unplugged >&2; exit 1");
    const refused = await stage.cluster.run("node", "clearstate", victim);
    expect(refused.code).to.equal(1);
    expect(refused.stderr).to.include(`${victim} is running`);

    await stage.cluster.ok("local", "kill", victim);
    await until("a second try", () => stage.witness.story().length >= 2);
    const status = (await stage.cluster.run("status")).stdout;
    expect(status).to.include("power: the switch is unplugged").and.include(`systole node clearstate ${victim}`);
    expect(await stage.stateOf(victim)).to.equal("lost");
    expect((await stage.cluster.run("wait")).code).to.equal(1);
    expect(stage.witness.entries({ action: "start" })).to.eql([]);

    stage.witness.notePowerCut(victim);
    await stage.cluster.ok("node", "clearstate", victim);
    await stage.client.settle();
    expect(stage.witness.story("db")).to.eql([`start db on ${heir}`]);
  });

  for (const [whom, role] of [
    ["a member", 1],
    ["the controller", 0],
  ] as const) {
    it(`of ${whom} on request returns when it is off`, async () => {
      const roles = await stage.roles();
      const [victim, heir] = [roles[role], roles[2]];
      await runDb(victim, heir);
      await stage.cluster.ok("node", "fence", victim);
      expect(await stage.cluster.processes(victim)).to.eql([]);
      await stage.client.settle();
      expect(stage.witness.story()).to.eql([`fence ${victim}`, `start db on ${heir}`]);
      expect(stage.witness.entries({ action: "fence", node: victim })).to.eql([]);
    });

    it(`follows a failed stop on ${whom}`, async () => {
      const roles = await stage.roles();
      const [victim, heir] = [roles[role], roles[2]];
      await runDb(victim, heir);
      stage.witness.cue(`db.stop.${victim}`, "exit 1");
      await stage.cluster.ok("resource", "move", "db", heir);
      expect(stage.witness.story()).to.eql([`stop db on ${victim} failed`, `fence ${victim}`, `start db on ${heir}`]);
    });
  }

  it("is not needed for a node that shuts down", async () => {
    const [leaver, , heir] = await stage.roles();
    await runDb(leaver, heir);
    await stage.killDaemon(leaver, "SIGTERM");
    await stage.client.settle();
    expect(await stage.stateOf(leaver)).to.equal("offline");
    expect(stage.witness.story()).to.eql([`stop db on ${leaver}`, `start db on ${heir}`]);
  });

  it("is left to the majority: a node without quorum stops its resources, dependents first", async () => {
    const [survivor, ...others] = await stage.roles();
    await stage.given(`${service("disk")}${service("db")}
      group stack disk db
      location stack-home stack 100: ${survivor}
      property node-timeout=1500ms quorum-timeout=2s`);
    for (const node of others) process.kill(stage.cluster.daemonPid(node), "SIGKILL");
    await stage.witness.sees({ edge: "end", action: "stop", resource: "disk" });
    expect(stage.witness.story()).to.eql([`stop db on ${survivor}`, `stop disk on ${survivor}`]);
    expect((await stage.cluster.status()).quorum).to.equal(false);

    stage.witness.turnPage();
    await stage.cluster.ok("local", "boot", others[0]);
    await stage.witness.sees({ edge: "end", action: "start", resource: "db" });
    expect(stage.witness.story()).to.eql([
      `fence ${others[1]}`,
      `start disk on ${survivor}`,
      `start db on ${survivor}`,
    ]);
  });

  it("can be turned off: status warns, agents are told, and a lost node is taken to be down", async () => {
    const [, victim, heir] = await stage.roles();
    const expectTold = (enabled: boolean) =>
      stage.witness.cue("db.start", `[ "$OCF_RESKEY_CRM_meta_fencing_enabled" = ${enabled} ] || exit 1`);
    expectTold(true);
    await runDb(victim, heir, MONITORED);
    expect(await stage.cluster.locate("db")).to.equal(victim);
    expect((await stage.cluster.status()).warnings).to.eql([]);

    expectTold(false);
    await stage.load(`${IMPATIENT} stonith-enabled=false`);
    expect(await stage.cluster.ok("status")).to.include("stonith-enabled=false");
    await stage.cluster.ok("local", "kill", victim);
    stage.witness.notePowerCut(victim);
    await stage.witness.sees({ edge: "end", action: "start" });
    expect(stage.witness.story("db")).to.eql([`start db on ${heir}`]);
    expect(stage.witness.entries({ edge: "begin", action: "fence" })).to.eql([]);
  });
});
