import { expect } from "chai";
import type { Slot } from "../../src/cluster/messages.ts";
import type { NodeEffect } from "../../src/node/events.ts";
import { simulated } from "../support/simulated.ts";

const IDLE_MS = 30_000;

/** What the nodes of a settled cluster do, by type, and the slots that each heartbeat brings back. */
function idleWith(resources: number) {
  const primitiveOf = (_: unknown, i: number) => `primitive service${i} ocf:systole:dummy op monitor interval=10s`;
  const { world } = simulated(
    ["primitive power stonith:fence_model", ...Array.from({ length: resources }, primitiveOf)].join("\n"),
  );
  world.clock.run(5000, () => false);
  const counts: Partial<Record<NodeEffect["type"], number>> = {};
  const check = world.checker.effect.bind(world.checker);
  world.checker.effect = (machine, effect) => {
    counts[effect.type] = (counts[effect.type] ?? 0) + 1;
    check(machine, effect);
  };
  world.clock.run(IDLE_MS, () => false);
  const slots: Slot[] = [...world.network.primary.data.notices.keys()].sort();
  return { counts, slots };
}

describe("an idle cluster", () => {
  it("sends the store only heartbeats, which do not grow with its resources", () => {
    const [few, many] = [idleWith(5), idleWith(50)];
    expect(many.counts).to.have.all.keys("pulse", "run");
    expect(many.counts.run).to.be.at.least(100);
    expect(many.slots).to.eql(few.slots);
  });
});

describe("a node with a long backlog", () => {
  it("reports its progress in a few large steps", () => {
    const reports: number[] = [];
    const before = (world) => {
      const check = world.checker.effect.bind(world.checker);
      world.checker.effect = (machine, effect) => {
        if (effect.type === "post" && effect.notice.slot === "report/node2") {
          reports.push(effect.notice.body.instances.filter(({ pending }) => pending.length > 0).length);
        }
        check(machine, effect);
      };
    };
    const primitives = Array.from({ length: 200 }, (_, i) => `primitive service${i} ocf:systole:dummy`);
    simulated(["rsc_defaults target-role=Stopped", "primitive power stonith:fence_model", ...primitives].join("\n"), {
      before,
    });
    expect(reports.filter((backlog) => backlog > 100)).to.have.length.within(1, 5);
    expect(reports.at(-1)).to.equal(0);
  });
});
