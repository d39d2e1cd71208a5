import { expect } from "chai";
import { membersOf, findResource } from "../../src/cib/resources.ts";
import { INFINITY } from "../../src/cib/values.ts";
import { explain, shortReason } from "../../src/scheduler/explain.ts";
import type { Action } from "../../src/scheduler/plan.ts";
import { schedule } from "../../src/scheduler/schedule.ts";
import { Dice, generate, primitiveIds } from "./generate.ts";
import { DUMMY, World, nameOf } from "./world.ts";

/** Set SCHEDULER_SEEDS for a longer search. */
const SEEDS = Number(process.env.SCHEDULER_SEEDS ?? 250);

function forEachSeed(unruly: boolean, check: (world: World, dice: Dice) => void): void {
  for (let seed = 1; seed <= SEEDS; seed++) {
    const dice = new Dice(seed);
    try {
      check(generate(dice, unruly).world, dice);
    } catch (error) {
      (error as Error).message = `seed ${seed}: ${(error as Error).message}`;
      throw error;
    }
  }
}

function checkOrder(world: World, action: Action): void {
  if (action.action === "fence") return;
  expect(world.node(action.node!).state, nameOf(action)).to.equal("online");
  for (const [name, { state, records }] of world.nodes) {
    if (state === "offline") continue;
    const record = records.get(action.resource!);
    expect(record?.pending ?? [], `pending on ${name} at ${nameOf(action)}`).to.eql([]);
    if (action.action !== "start") continue;
    expect(record?.role ?? (state === "lost" ? "Stopped" : "Unknown"), `${name} at ${nameOf(action)}`).to.equal(
      "Stopped",
    );
  }
}

/** Orders or ends one action at a time, chosen at random, and plans afresh after each. */
function playOut(world: World, dice: Dice, remembers: boolean): void {
  for (let round = 0; round < 1000; round++) {
    const plan = world.plan();
    if (remembers) world.previous = plan;
    const earlier = new Set<number>();
    for (const { id, after } of plan.actions) {
      if (!after.every((other) => earlier.has(other))) expect.fail(`action ${id} waits for one that is not before it`);
      earlier.add(id);
    }
    if (plan.actions.length === 0) return;
    const action = dice.pick(plan.actions.filter(({ after }) => after.length === 0));
    if (!action.inFlight) {
      checkOrder(world, action);
      world.order(action);
    } else if (world.node(action.node!).state === "pending") world.mark(action.node!, { state: "online" });
    else world.finish(action.resource!, action.node!);
  }
  expect.fail(`still at work: ${world.actions().join(", ")}`);
}

function checkConstraints(world: World): void {
  const { instances } = world.plan();
  const idsOf = (id: string) => membersOf(findResource(world.configuration, id)!).map((member) => member.id);
  const isFree = (id: string) => !instances.get(id)!.hold && !instances.get(id)!.pinnedBy;
  for (const constraint of world.configuration.constraints) {
    const subject = idsOf(constraint.kind === "order" ? constraint.then : constraint.resource)[0]!;
    const [node] = world.where(subject);
    if (node === undefined || !isFree(subject)) continue;
    if (constraint.kind === "location" && constraint.score === -INFINITY) {
      expect(node, constraint.id).not.to.equal(constraint.node);
    } else if (constraint.kind === "colocation" && constraint.score === INFINITY) {
      expect(world.where(idsOf(constraint.with).at(-1)!), constraint.id).to.include(node);
    } else if (constraint.kind === "colocation" && constraint.score === -INFINITY) {
      expect(world.where(idsOf(constraint.with)[0]!), constraint.id).not.to.include(node);
    } else if (constraint.kind === "order" && constraint.strength === "Mandatory" && constraint.symmetrical !== false) {
      expect(world.where(idsOf(constraint.first).at(-1)!), constraint.id).not.to.be.empty;
    }
  }
}

describe("the scheduler, on random clusters", () => {
  it("settles in any order of actions, with no cycle, and never starts what may be running", () => {
    forEachSeed(true, (world, dice) => playOut(world, dice, dice.chance(50)));
  });

  it("settles in a state that keeps every mandatory constraint", () => {
    forEachSeed(false, (world, dice) => {
      playOut(world, dice, dice.chance(50));
      checkConstraints(world);
    });
  });

  it("gives the same plan whatever the order of nodes and records, and changes no input", () => {
    forEachSeed(true, (world) => {
      const status = world.status();
      const before = JSON.stringify([world.configuration, status]);
      const nodes = status.nodes.map((node) => ({ ...node, instances: node.instances.toReversed() })).reverse();
      const plan = schedule(world.configuration, status, world.now);
      const other = schedule(structuredClone(world.configuration), { ...status, nodes }, world.now);
      expect(other.actions).to.eql(plan.actions);
      expect(JSON.stringify([world.configuration, status])).to.equal(before);
    });
  });

  it("has a reason for everything that is not running", () => {
    forEachSeed(true, (world) => {
      const plan = world.plan();
      for (const id of primitiveIds(world)) {
        expect(explain(plan, id)!.summary).to.match(new RegExp(`^${id} `));
        if (world.where(id).length === 0) expect(shortReason(plan, id), id).to.be.a("string");
      }
    });
  });
});

describe("the scheduler, on a chain of 5,000", () => {
  const ids = Array.from({ length: 5000 }, (_, index) => `r${index}`);
  const links = ids.slice(1).map((id, index) => `colocation c${id} inf: ${id} r${index}; order o${id} r${index} ${id}`);
  const chain = (head: string) =>
    `primitives ${ids.slice(1).reverse().join(" ")}; primitive r0 ${DUMMY} ${head}; ${links.join(";")}`;

  it("lets the last one choose the node, and starts the first", () => {
    const world = new World(`${chain("")}; location far r4999 5: n2`, 3);
    expect(world.runnable()).to.eql(["start r0 n2"]);
    expect(world.actions()).to.have.length(5000);
  });

  it("stops it from the end, and explains that briefly", () => {
    const world = new World(chain("meta target-role=Stopped")).run(ids.join(" "), "n1");
    expect(world.runnable()).to.eql(["stop r4999 n1"]);
    const { details, remedies } = explain(world.plan(), "r4999")!;
    expect(details).to.have.length(10).and.include("r0: target-role is Stopped");
    expect(remedies).to.eql(["systole resource start r0"]);
  });
});
