import { expect } from "chai";
import { createRequire } from "node:module";
import type { Tally } from "./batch.ts";
import { bundleSimulator, sourcesWithout, type Simulator } from "./bundle.ts";
import { RULES, type Rule } from "./rules.ts";
import { SCENARIOS } from "./scenarios/index.ts";

async function load(without?: Rule): Promise<Simulator> {
  return createRequire(import.meta.url)(await bundleSimulator(without));
}

describe("simulated scenarios", () => {
  let playScenario: Simulator["playScenario"];

  before(async () => {
    ({ playScenario } = await load());
  });

  for (const [subject, scenarios] of Object.entries(SCENARIOS)) {
    describe(subject, () => {
      for (const scenario of scenarios) {
        it(scenario.name, () => {
          const { world, failure } = playScenario(scenario);
          if (failure) expect.fail(`${failure.message}\n\n${world.describe()}`);
          expect(world.counts.get("controllers elected")).to.be.at.least(1);
        });
      }
    });
  }

  it("fail when what they expect does not happen, or what they forbid does", () => {
    const configuration = "primitive db ocf:model:service";
    const failureOf = (step) => playScenario({ name: "", configuration, steps: [step] }).failure?.message;
    expect(failureOf({ when: "wait 1s", expect: ["fence node2"] })).to.include("never happens");
    expect(failureOf({ when: "kill node2; settle", never: ["fence node2"] })).to.include("should not happen");
    expect(failureOf({ when: "kill node2; settle", notYet: ["fence node2"] })).to.include("should not happen");
    expect(failureOf({ when: "conjure node2" })).to.include("No phrase fits");
  });
});

describe("simulated histories", function () {
  this.timeout(300_000);
  let simulator: Simulator;
  let tally: Tally;

  before(async () => {
    simulator = await load();
    tally = simulator.playBatch(1, 300);
  });

  it("break no guarantee", () => {
    expect(tally.failures, "replay with: npm run simulate -- --from SEED --seeds 1").to.deep.equal([]);
  });

  it("reach the hard cases", () => {
    const hard = ["fences", "failed fences", "late fences", "verdicts voided", "rollbacks", "wipes", "two primaries"];
    const more = ["cleanups during a probe", "agents that outlived a daemon", "volume takeovers", "failed stops"];
    const members = ["members committed as joined", "members committed as removed", "ruined disks", "refoundings"];
    const machines = ["members down by watchdog", "store failovers", "self-fences", "fences through two feeds"];
    const roles = ["promotions", "failed promotions", "failed demotions", "power cuts of a promoted node"];
    const clones = ["notifications", "failed notifications", "demotions for lack of quorum", "live migrations"];
    expect(tally.reached).to.include.keys([...hard, ...more, ...members, ...machines, ...roles, ...clones]);
    expect(tally.reached).to.include.keys(["bindings", "bound claims removed", "pods removed", "volumes reclaimed"]);
    expect(tally.reached).to.include.keys(["failures declared", "fences with a chosen cut"]);
    const endings = ["done", "cancelled", "timed-out"].map((type) => `drains that ended as ${type}`);
    expect(tally.reached).to.include.keys([...endings, "concurrent drains", "budgets used to the full"]);
    expect(tally.reached["controllers elected"][0]).to.be.above(2 * tally.histories);
  });

  it("do not call a node empty while a service migrates to it", () => {
    expect(simulator.playBatch(146, 1, { size: { nodes: 3, resources: 10 } }).failures).to.deep.equal([]);
  });

  it("keep one owner when parameters change during a migration, and when a power feed is switched on late", () => {
    for (const seed of [2988, 3035])
      expect(simulator.playBatch(seed, 1, { volumes: false }).failures).to.deep.equal([]);
  });

  it("replay exactly, with a timeline or without", () => {
    for (const seed of [1, 2, 3, 4, 10]) {
      const [first, second, silent] = [true, true, false].map(
        (traced) => simulator.playHistory(seed, { traced }).world,
      );
      expect(second.describe()).to.equal(first.describe());
      expect([silent.clock.now, ...silent.counts]).to.deep.equal([first.clock.now, ...first.counts]);
    }
  });

  it("give two owners once fencing is taken out", async () => {
    const broken = await load(RULES.find(({ name }) => name === "a lost member is down only after a fence"));
    expect(broken.hunt(300, false)?.how).to.match(/^seed \d+: G1/);
  });

  it("can take out each rule that they list", () => {
    for (const rule of RULES) expect(sourcesWithout(rule).size, rule.name).to.be.at.least(1);
  });
});
