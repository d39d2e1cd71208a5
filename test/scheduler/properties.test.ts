import { expect } from "chai";
import { membersOf, findResource } from "../../src/cib/resources.ts";
import { INFINITY } from "../../src/cib/values.ts";
import { explain, shortReason } from "../../src/scheduler/explain.ts";
import type { Action } from "../../src/scheduler/plan.ts";
import { schedule } from "../../src/scheduler/schedule.ts";
import { CAPACITY, Dice, type Service, generate, generateServices, primitiveIds } from "./generate.ts";
import { DUMMY, World, nameOf } from "./world.ts";

/** Set SCHEDULER_SEEDS for a longer search. */
const SEEDS = Number(process.env.SCHEDULER_SEEDS ?? 250);

function withSeeds(count: number, check: (dice: Dice) => void): void {
  for (let seed = 1; seed <= count; seed++) {
    try {
      check(new Dice(seed));
    } catch (error) {
      (error as Error).message = `seed ${seed}: ${(error as Error).message}`;
      throw error;
    }
  }
}

function forEachSeed(unruly: boolean, check: (world: World, dice: Dice) => void): void {
  withSeeds(SEEDS, (dice) => check(generate(dice, unruly).world, dice));
}

function checkOrder(world: World, action: Action): void {
  if (action.resource === undefined) return;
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
function playOut(world: World, dice: Dice, remembers: boolean, check = checkOrder): void {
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
      check(world, action);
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
    const subject = idsOf(constraint.kind === "order" ? constraint.then! : constraint.resource!)[0]!;
    const [node] = world.where(subject);
    if (node === undefined || !isFree(subject)) continue;
    if (constraint.kind === "location" && constraint.score === -INFINITY) {
      expect(node, constraint.id).not.to.equal(constraint.node);
    } else if (constraint.kind === "colocation" && constraint.score === INFINITY) {
      expect(world.where(idsOf(constraint.with!).at(-1)!), constraint.id).to.include(node);
    } else if (constraint.kind === "colocation" && constraint.score === -INFINITY) {
      expect(world.where(idsOf(constraint.with!)[0]!), constraint.id).not.to.include(node);
    } else if (constraint.kind === "order" && constraint.strength === "Mandatory" && constraint.symmetrical !== false) {
      expect(world.where(idsOf(constraint.first!).at(-1)!), constraint.id).not.to.be.empty;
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

function recordsOf(world: World, id: string) {
  return [...world.nodes.values()].flatMap(({ state, records }) =>
    state === "offline" ? [] : (records.get(id) ?? []),
  );
}

function hasWhatItNeeds(world: World, { needs }: Service): boolean {
  const isUp = (id: string, promoted: boolean) =>
    recordsOf(world, id).some(({ role }) => role === "Promoted" || (role === "Started" && !promoted));
  return needs.every(({ anyOf, promoted }) => anyOf.some(({ members }) => members.every((id) => isUp(id, promoted))));
}

function loadOn(world: World, services: Service[], node: string): number {
  const loads = services.flatMap(({ members, load }) =>
    members.map((id) => (world.where(id).includes(node) ? load : 0)),
  );
  return loads.reduce((sum, load) => sum + load, 0);
}

function checkService(world: World, services: Service[], action: Action): void {
  const service = services.find(({ members }) => members.includes(action.resource!));
  if (!service) return;
  const name = nameOf(action);
  const records = recordsOf(world, action.resource!);
  if (action.action === "promote") {
    const rivals = records.filter(
      ({ role, pending }) => role === "Promoted" || role === "Unknown" || pending.includes("promote"),
    );
    expect(rivals, name).to.eql([]);
  }
  if (action.action === "stop")
    expect(world.node(action.node!).records.get(action.resource!)!.role, name).to.equal("Started");
  if (action.action !== "start") return;
  if (service.kind === "primitive" || service.kind === "group") checkOrder(world, action);
  expect(hasWhatItNeeds(world, service), `what ${name} needs`).to.equal(true);
  if (service.load > 0) expect(loadOn(world, services, action.node!) + service.load, name).to.be.at.most(CAPACITY);
}

describe("the scheduler, on random clusters with clones, roles, migration, sets and capacities", () => {
  it("settles in any order of actions, and on the way breaks no order, exceeds no capacity and promotes only one", () => {
    withSeeds(SEEDS / 2, (dice) => {
      const { world, services } = generateServices(dice);
      playOut(world, dice, dice.chance(50), (_, action) => checkService(world, services, action));
      for (const service of services) {
        const runs = service.members.some((id) => world.where(id).length > 0);
        if (runs) expect(hasWhatItNeeds(world, service), `what ${service.id} needs`).to.equal(true);
      }
      for (const node of world.nodes.keys()) expect(loadOn(world, services, node), node).to.be.at.most(CAPACITY);
    });
  });

  it("gives the same plan for the same input, and settles when whole plans are carried out", () => {
    withSeeds(SEEDS / 5, (dice) => {
      const { world } = generateServices(dice);
      world.previous = undefined;
      const copy = schedule(structuredClone(world.configuration), structuredClone(world.status()), world.now);
      expect(copy.actions).to.eql(world.plan().actions);
      for (let round = 0; round < 6; round++) {
        for (const action of world.plan().actions.filter((each) => each.action !== "point")) {
          if (!action.inFlight) world.order(action);
          if (action.resource && world.node(action.node!).state === "online")
            world.finish(action.resource, action.node!);
        }
      }
      expect(world.actions()).to.eql([]);
    });
  });
});

describe("the scheduler, on random clusters with a cordon", () => {
  function atRest(dice: Dice, world: World) {
    playOut(world, dice, true, () => {});
    const node = dice.pick([...world.nodes.keys()]);
    const residents = () => primitiveIds(world).filter((id) => world.where(id).includes(node));
    return { node, residents };
  }

  it("changes nothing on the cordoned node, and brings nothing new there when another goes", () => {
    withSeeds(SEEDS / 4, (dice) => {
      const { world } = dice.chance(50) ? generate(dice, false) : generateServices(dice);
      const { node, residents } = atRest(dice, world);
      // A group has its node as a whole.
      const welcome = residents().map((id) => id.slice(0, 2));
      expect(
        world
          .cordon(node)
          .actions()
          .filter((action) => action.endsWith(node)),
      ).to.eql([]);
      world.mark(dice.pick([...world.nodes.keys()].filter((other) => other !== node)), { leaving: true });
      playOut(world, dice, true, (_, action) => {
        if (action.node === node && ["start", "migrate_from"].includes(action.action))
          expect(welcome, nameOf(action)).to.include(action.resource!.slice(0, 2));
      });
    });
  });

  it("empties the node by evictions in any order, and on the way breaks no order and promotes only one", () => {
    withSeeds(SEEDS / 10, (dice) => {
      const { world, services } = generateServices(dice);
      const { node, residents } = atRest(dice, world);
      for (let left = residents(); left.length > 0; left = residents()) {
        const id = dice.pick(left);
        playOut(world.evict(id, node), dice, dice.chance(50), (_, action) => checkService(world, services, action));
        expect(left.filter((other) => other !== id).map((other) => other.slice(0, 2))).to.include.members(
          residents().map((other) => other.slice(0, 2)),
        );
        expect(residents()).not.to.include(id);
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
