import { expect } from "chai";
import { existsSync, renameSync } from "node:fs";
import { join } from "node:path";
import { IMPATIENT, MONITORED, service, useStage } from "../support/stage.ts";
import { until } from "../support/until.ts";

describe("a node that leaves and comes back", () => {
  const stage = useStage();
  const statusOf = async (node: string) => (await stage.cluster.status()).nodes.find(({ name }) => name === node);

  it("under maintenance-mode leaves its service running, is not fenced, and adopts it", async () => {
    const [, home] = await stage.roles();
    await stage.given(service("db", home, MONITORED));
    await stage.load("property maintenance-mode=true");
    await stage.killDaemon(home, "SIGTERM");
    await stage.client.settle();
    expect(await statusOf(home)).to.include({ state: "offline", away: true, condemned: false });

    expect(await stage.cluster.ok("local", "boot", home)).to.include("only its daemon");
    await stage.load("property maintenance-mode=false");
    expect(await statusOf(home))
      .to.include({ state: "online" })
      .and.not.have.property("away");
    expect(await stage.cluster.locate("db")).to.equal(home);
    expect(stage.witness.story()).to.eql([]);
  });

  it("without its ledger refuses to start, and makes no majority", async () => {
    const [, forgetful, third] = await stage.roles();
    await stage.load(IMPATIENT);
    await stage.killDaemon(forgetful, "SIGTERM");
    await stage.cluster.ok("local", "kill", third);
    const ledger = join(stage.cluster.dir, forgetful, "ledger.json");
    renameSync(ledger, `${ledger}.kept`);

    const { code, stderr } = await stage.cluster.run("local", "boot", forgetful);
    expect(code).to.equal(1);
    expect(stderr).to.include(`${ledger} cannot be read`).and.include("must not take part").and.not.include("    at ");
    expect([stage.cluster.daemonPid(forgetful), existsSync(ledger)]).to.eql([undefined, false]);
    await until("quorum to lapse", async () => !(await stage.client.status()).quorum);

    // Its vote was all that was missing.
    renameSync(`${ledger}.kept`, ledger);
    await stage.cluster.ok("local", "boot", forgetful);
    expect((await stage.client.freshStatus()).quorum).to.equal(true);
  });
});
