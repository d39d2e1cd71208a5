import { expect } from "chai";
import { setTimeout as sleep } from "node:timers/promises";
import type { Configuration } from "../../src/cib/configuration.ts";
import { removeObjects, setTargetRole } from "../../src/cib/edits.ts";
import type { Change, Receipt } from "../../src/client/client.ts";
import { started, stopped } from "../../src/client/goals.ts";
import { recheck } from "../../src/client/resources.ts";
import { primitive } from "../cib/build.ts";
import { MONITORED, NODES, service, useStage } from "../support/stage.ts";

const TIMINGS = 200;
const SIDE_BY_SIDE = 40;

/** What one seed decides. */
function timingOf(seed: number) {
  let state = Math.imul(seed, 0x9e3779b1);
  const below = (limit: number) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * limit);
  };
  return {
    id: `seed-${seed}`,
    probeMs: below(300),
    pausesMs: [below(2) * below(300), below(2) * below(300), below(2) * below(300)],
    // A busy machine could make every probe end too early, so these last until the command has been acknowledged.
    outlastsCommand: seed % 2 === 0,
    wantedAtOnce: below(2) === 0,
  };
}
type Timing = ReturnType<typeof timingOf>;

function withResource(configuration: Configuration, id: string, flavour: string, role: string): Configuration {
  const added = primitive(id, { agent: "ocf:test:witness", params: { flavour }, meta: { "target-role": role } });
  return { ...configuration, resources: [...configuration.resources, added] };
}

describe("a command that races with the first probe", () => {
  const stage = useStage();
  let batch: { changes: Change[]; stored: Promise<Receipt> } | undefined;
  let lastStored: Promise<unknown> = Promise.resolve();

  /** Edits that are asked for while another is being stored go in together, or they would spend their time in conflict. */
  function edit(change: (configuration: Configuration) => Configuration): Promise<Receipt> {
    if (!batch) {
      const changes = [];
      const stored = lastStored.then(() => {
        batch = undefined;
        return stage.client.edit((configuration) => changes.reduce((draft, each) => each(draft), configuration));
      });
      [batch, lastStored] = [{ changes, stored }, stored.catch(() => undefined)];
    }
    batch.changes.push(change);
    return batch.stored;
  }

  const remove = (...ids: string[]) => edit((configuration) => removeObjects(configuration, ids).configuration);

  /** Creates the resource, and gives the command while the probes are on their way or running. */
  async function createAnd<T>(timing: Timing, role: string, command: () => Promise<T>): Promise<T> {
    const { id, probeMs, pausesMs, outlastsCommand } = timing;
    const probe = `${id}.probe`;
    const release = outlastsCommand ? stage.witness.hold(probe) : stage.witness.cue(probe, `sleep ${probeMs / 1000}`);
    await edit((configuration) => withResource(configuration, id, "first", role));
    if (outlastsCommand) await stage.witness.sees({ resource: id, action: "probe" });
    await sleep(pausesMs[0]);
    const result = await command();
    if (outlastsCommand) setTimeout(release, pausesMs[1]);
    await sleep(pausesMs[2]);
    return result;
  }

  /** Plays every timing, and then has `check` judge the agent's log of it while the cluster is at rest. */
  async function race(play: (timing: Timing) => Promise<unknown>, check: (timing: Timing) => void) {
    for (let first = 1; first <= TIMINGS; first += SIDE_BY_SIDE) {
      const timings = Array.from({ length: SIDE_BY_SIDE }, (_, i) => timingOf(first + i));
      await Promise.all(timings.map(play));
      const { resources } = await stage.client.settle();
      expect(resources.flatMap(({ failures }) => failures)).to.eql([]);
      expect(resources.filter(({ removed }) => removed)).to.eql([]);
      for (const timing of timings) {
        const pids = (edge) => stage.witness.entries({ resource: timing.id, edge }).map(({ pid }) => pid);
        expect(pids("end"), `the operations of ${timing.id} that ended`).to.have.members(pids("begin"));
        check(timing);
      }
      await stage.reset();
    }
    const failed = (await stage.client.history()).filter((entry) => "ok" in entry && !entry.ok);
    expect(failed).to.eql([]);
  }

  /** Such as "start first", "stop first". */
  const lifeOf = (id: string) =>
    stage.witness
      .entries({ resource: id, edge: "end" })
      .filter(({ action }) => action !== "probe")
      .map(({ action, flavour }) => `${action} ${flavour}`);

  for (const command of ["cleanup", "refresh"] as const) {
    it(`${command}: every probe finishes, and the resource starts exactly once`, async () => {
      await race(
        async (timing) => {
          const { id } = timing;
          const underway = await createAnd(timing, "Stopped", () => recheck(stage.client, command, { id }));
          const receipt = await edit((configuration) => setTargetRole(configuration, id, "Started"));
          await stage.client.waitFor(started([id]), receipt);
          await stage.client.waitFor(underway.goal, underway);
        },
        ({ id }) => {
          expect(lifeOf(id), id).to.eql(["start first"]);
          const probes = NODES.map((node) =>
            stage.witness.entries({ resource: id, node, edge: "end", action: "probe" }),
          );
          for (const { length } of probes) expect(length, `probes of ${id}`).to.equal(command === "refresh" ? 2 : 1);
        },
      );
    }).timeout(240_000);
  }

  it("delete: every probe finishes, and nothing is left running", async () => {
    await race(
      async (timing) => {
        const receipt = await createAnd(timing, "Started", () => remove(timing.id));
        await stage.client.waitFor(stopped([timing.id]), receipt);
        expect(lifeOf(timing.id).at(-1), `${timing.id} when its delete returned`).not.to.equal("start first");
      },
      ({ id }) => expect(lifeOf(id).join(), id).to.be.oneOf(["", "start first,stop first"]),
    );
  }).timeout(240_000);

  it("delete, then create under the same name: the new resource starts exactly once", async () => {
    await race(
      async (timing) => {
        const { id, wantedAtOnce } = timing;
        await createAnd(timing, wantedAtOnce ? "Started" : "Stopped", () => remove(id));
        const receipt = await edit((configuration) => withResource(configuration, id, "second", "Started"));
        await stage.client.waitFor(started([id]), receipt);
      },
      ({ id, wantedAtOnce }) => {
        const lives = ["start second", ...(wantedAtOnce ? ["start first,stop first,start second"] : [])];
        expect(lifeOf(id).join(), id).to.be.oneOf(lives);
      },
    );
  }).timeout(240_000);

  it("a cleanup or a refresh restarts nothing that depends on the resource", async () => {
    await stage.load(`${service("disk", undefined, MONITORED)}${service("db")}${service("web")}
      group stack disk db
      order web-after-db Mandatory: db web`);
    const node = await stage.cluster.locate("disk");
    stage.witness.turnPage();
    stage.witness.setRunning("disk", false, node);
    await stage.witness.sees({ edge: "end", action: "start", resource: "web" });
    expect((await stage.resource("disk")).failures).to.have.length(1);

    stage.witness.turnPage();
    stage.witness.cue("disk.probe", "sleep 0.2");
    await stage.cluster.ok("resource", "cleanup", "disk");
    expect((await stage.resource("disk")).failures).to.eql([]);
    expect(stage.witness.entries({ edge: "end", action: "probe" }).map((entry) => entry.node)).to.eql([node]);
    await stage.cluster.ok("resource", "refresh");
    await stage.client.settle();
    expect(stage.witness.story()).to.eql([]);
  });
});
