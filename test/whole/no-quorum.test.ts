import { expect } from "chai";
import { MONITORED, service, useStage } from "../support/stage.ts";
import { until } from "../support/until.ts";

/** At five a second, these take longer than the quorum-timeout. */
const MONITORS_TO_OUTLAST = 20;

describe("a node that is left without a majority, or a store", () => {
  const stage = useStage();

  /** Runs db on a node that holds only a replica, and pauses the other two. */
  async function strand(policy: string) {
    const primary = await stage.cluster.store.primary();
    const nodes = await stage.roles();
    const survivor = nodes.findLast((node) => node !== primary);
    const others = nodes.filter((node) => node !== survivor);
    await stage.given(
      `${service("db", survivor, MONITORED)}property no-quorum-policy=${policy} node-timeout=3s quorum-timeout=3s`,
    );
    await Promise.all(others.map((node) => stage.cluster.ok("local", "freeze", node)));
    stage.witness.turnPage();
    return { survivor, others, thaw: () => Promise.all(others.map((node) => stage.cluster.ok("local", "thaw", node))) };
  }

  // A resource that has no promoted role is stopped by "demote".
  for (const policy of ["stop", "demote"]) {
    it(`stops its resource under ${policy}, which starts again with quorum`, async () => {
      const { survivor, thaw } = await strand(policy);
      await stage.witness.sees({ edge: "end", action: "stop" });
      expect(stage.witness.story()).to.eql([`stop db on ${survivor}`]);

      await thaw();
      await stage.witness.sees({ edge: "end", action: "start" });
      expect(stage.witness.story("db")).to.eql([`stop db on ${survivor}`, `start db on ${survivor}`]);
    });
  }

  for (const policy of ["freeze", "ignore"]) {
    it(`keeps its resource under ${policy}, but starts and fences nothing`, async () => {
      const { survivor, thaw } = await strand(policy);
      const monitors = () => stage.witness.entries({ edge: "end", action: "monitor" }).length;
      await until("the policy to have applied", () => monitors() >= MONITORS_TO_OUTLAST);
      stage.witness.setRunning("db", false, survivor);
      await stage.witness.sees({ edge: "end", action: "monitor", rc: 7 });
      expect((await stage.cluster.status()).quorum).to.equal(false);
      expect(stage.witness.story()).to.eql([]);

      await thaw();
      await stage.witness.sees({ edge: "end", action: "start" });
      expect(stage.witness.story("db")).to.eql([`stop db on ${survivor}`, `start db on ${survivor}`]);
    });
  }

  it("cuts its own power under fence", async () => {
    const { survivor, others } = await strand("fence");
    await until("its power to be cut", async () => (await stage.cluster.processes(survivor)).length === 0);
    const fences = stage.witness.entries({ edge: "begin", action: "fence" });
    expect(fences.map(({ resource }) => resource)).to.eql([survivor]);
    await stage.cluster.ok("local", "down");
    for (const node of [survivor, ...others]) stage.witness.notePowerCut(node);
  });
});
