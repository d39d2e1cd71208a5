import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "chai";
import { until } from "../support/until.ts";
import { kill } from "./faults.ts";
import { describeRound, drawRound } from "./round.ts";
import { sharedCluster } from "./suite.ts";

const HOUR_MS = 3_600_000;

describe("machines that ail", function () {
  const { cluster, survive } = sharedCluster(this, { smallDisk: "node1" });
  const pathOn = (node: string, name: string) => cluster().lab.outside(join(cluster().dirOf(node), name));
  const warns = (asked: string, pattern: RegExp) =>
    until(`a warning like ${pattern}`, async () => (await cluster().status(asked)).warnings.join("\n").match(pattern));

  it("says that the disk of the primary and controller is full, and goes on taking edits", async () => {
    const filler = pathOn("node1", "../filler");
    const strike = async () => {
      expect(() => writeFileSync(filler, Buffer.alloc(32 << 20))).to.throw("ENOSPC");
      await warns("node2", /node1 cannot save its ledger.*disk full/);
      const page = cluster().lab.record.turnPage("the disk is known to be full");
      await until("an edit to be stored", () => page.has({ kind: "acknowledged" }));
    };
    const mend = async () => rmSync(filler);
    await survive({ kind: "full disk", target: "node1", mayFence: ["node1"], holdMs: 0, strike, mend });
  });

  it("says that the controller's clock has jumped, either way, and disturbs nothing", async () => {
    const { controller } = await cluster().status();
    const strike = async () => {
      cluster().shiftClock(controller, HOUR_MS);
      await warns(controller, new RegExp(`clock of ${controller} has jumped .*forward`));
      cluster().shiftClock(controller, -HOUR_MS);
      await warns(controller, new RegExp(`clock of ${controller} has jumped .*back`));
    };
    const mend = async () => cluster().shiftClock(controller, 0);
    await survive({ kind: "clock jumps", target: controller, strike, mend });
  });

  it("keeps out a node whose ledger is corrupt, says why, and takes it back as a new member", async () => {
    const mend = async () => {
      const ledger = pathOn("node3", "ledger.json");
      writeFileSync(ledger, readFileSync(ledger, "utf8").replace('"term":', '"term":1'));
      const page = cluster().lab.record.turnPage("booting with a corrupt ledger");
      const { code, stderr } = await cluster().boot("node3");
      expect(stderr).to.match(/ledger\.json cannot be read: its checksum does not match/);
      expect(code).not.to.equal(0);
      expect(page.entries({ kind: "starting", node: "node3" })).to.deep.equal([]);
      await cluster().join("node3", "node1", "--replace");
    };
    await survive({ ...kill("node3"), mend });
  });

  for (const seed of [1, 4, 12]) {
    const round = drawRound(seed);
    it(`survives random round ${seed}: ${describeRound(round)}`, () => survive(round.fault, round.second));
  }
});
