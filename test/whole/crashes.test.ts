import { expect } from "chai";
import { IMPATIENT, MONITORED, service, useStage } from "../support/stage.ts";
import { until } from "../support/until.ts";

describe("a crash in the middle of a start", () => {
  const stage = useStage();

  /** Leaves the start of db hanging on `home`, and a healthy resource on each of `elsewhere`. */
  async function beginStart(home: string, elsewhere: string[]) {
    await stage.given(elsewhere.map((node) => service(`healthy-${node}`, node, MONITORED)).join(""));
    const release = stage.witness.hold("db.start");
    await stage.submit(service("db", home, MONITORED));
    await stage.witness.sees({ action: "start", resource: "db", node: home });
    return release;
  }

  async function expectOwner(node: string) {
    await stage.client.settle();
    const { instances, failures } = await stage.resource("db");
    expect({ instances, failures }).to.eql({ instances: [{ node, role: "Started" }], failures: [] });
  }

  it("of the controller: its successor fences it, and lets the start on another node finish", async () => {
    const [controller, home, third] = await stage.roles();
    await stage.load(IMPATIENT);
    const release = await beginStart(home, [home, third]);
    await stage.killDaemon(controller);
    await until("the fence", async () => (await stage.stateOf(controller)) === "offline");
    release();
    await expectOwner(home);
    expect(stage.witness.story()).to.eql([`fence ${controller}`, `start db on ${home}`]);
  });

  it("of every copy of the store: the start finishes, and is heard of once the store is back", async () => {
    const [controller, home, third] = await stage.roles();
    const release = await beginStart(home, [controller, home, third]);
    await stage.cluster.store.primary();
    for (const node of [controller, home, third]) process.kill(stage.cluster.storePid(node), "SIGKILL");
    release();
    await stage.witness.sees({ edge: "end", action: "start" });
    await expectOwner(home);
    expect(stage.witness.story()).to.eql([`start db on ${home}`]);
  });

  for (const [whose, role] of [
    ["a daemon", 1],
    ["the controller's daemon", 0],
  ] as const) {
    it(`of ${whose} that restarts at once: it waits for its agent, and adopts the result`, async () => {
      const roles = await stage.roles();
      const home = roles[role];
      const release = await beginStart(home, roles);
      await stage.killDaemon(home);
      stage.witness.turnPage();
      const booted = stage.cluster.ok("local", "boot", home);
      await stage.witness.sees({ edge: "end", action: "probe", resource: `healthy-${home}`, node: home });
      await until("the node to report that it is busy with db", async () => {
        const { waitingFor } = await stage.client.freshStatus();
        return waitingFor.includes(`probe of db on ${home}`);
      });
      expect(stage.witness.entries({ resource: "db", node: home })).to.eql([]);
      release();
      await booted;
      await expectOwner(home);
      expect(stage.witness.story()).to.eql([`start db on ${home}`]);
    });

    it(`of ${whose} for good: its node is fenced, agent and all, before another starts`, async () => {
      const roles = await stage.roles();
      const [home] = roles.splice(role, 1);
      await stage.load(IMPATIENT);
      const release = await beginStart(home, roles);
      stage.witness.turnPage();
      await stage.killDaemon(home);
      const { node: heir } = await stage.witness.sees({ action: "start", resource: "db" });
      expect(await stage.cluster.processes(home)).to.eql([]);
      release();
      await expectOwner(heir);
      expect(stage.witness.story()).to.eql([`fence ${home}`, `start db on ${heir}`]);
    });
  }
});
