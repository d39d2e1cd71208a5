import { expect } from "chai";
import { Dice } from "./generate.ts";
import { primitive } from "./placed.ts";
import { World } from "./world.ts";

/** Set SCHEDULER_SEEDS for a longer search. */
const SEEDS = Number(process.env.SCHEDULER_SEEDS ?? 100);
const NODES = ["n1", "n2", "n3"];

interface Service {
  readonly id: string;
  readonly top: string;
  readonly cpu: number;
  readonly size: number;
  readonly promotable: boolean;
  /** What it must run with, and in which role. */
  with?: { readonly service: Service; readonly promoted: boolean };
}

/** Primitives, clones and promotable clones that compete for capacity, started at random. */
function generate(dice: Dice) {
  const strategy = dice.pick(["default", "utilization", "minimal", "balanced"]);
  const capacity = new Map(NODES.map((node) => [node, dice.pick([3, 5, 8])]));
  const lines = [
    `property placement-strategy=${strategy}`,
    ...NODES.map((node) => `node ${node} utilization cpu=${capacity.get(node)}`),
  ];
  if (dice.chance(60)) lines.push(`rsc_defaults resource-stickiness=${dice.pick([1, 100])}`);
  const services: Service[] = [];
  for (let count = 2 + dice.below(4); count > 0; count--) {
    const id = `r${count}`;
    const cloned = dice.chance(50);
    const [top, size] = cloned ? [`${id}-clone`, 1 + dice.below(3)] : [id, 1];
    const service: Service = { id, top, size, cpu: dice.below(3), promotable: cloned && dice.chance(50) };
    lines.push(primitive(id, `utilization cpu=${service.cpu}`));
    if (cloned)
      lines.push(
        `clone ${top} ${id} meta clone-max=${size} promotable=${service.promotable} interleave=${dice.chance(60)}`,
      );
    if (dice.chance(50))
      lines.push(`location l-${id} ${top} ${dice.pick(["50", "200", "inf", "-inf"])}: ${dice.pick(NODES)}`);
    if (services.length > 0 && dice.chance(50)) {
      const other = dice.pick(services);
      const promoted = other.promotable && !cloned;
      const score = dice.pick(["inf", "inf", "inf", "-inf", "100"]);
      lines.push(`colocation c-${id} ${score}: ${top} ${other.top}${promoted ? ":Promoted" : ""}`);
      if (score === "inf") service.with = { service: other, promoted };
      if (score === "inf") lines.push(`order o-${id} ${other.top}:${promoted ? "promote" : "start"} ${top}:start`);
    }
    services.push(service);
  }
  const world = new World(lines.join("\n"), NODES.length);
  for (const { id } of services) {
    if (dice.chance(60)) world.run(id, dice.pick(NODES));
    for (const node of world.nodes.values())
      node.attributes = { ...node.attributes, [`master-${id}`]: dice.pick(["-1", "5", "5", "10"]) };
  }
  return { world, services, capacity: strategy === "default" ? undefined : capacity, text: lines.join("\n") };
}

/** Orders or ends one action at a time, chosen at random, and plans afresh after each. */
function playOut(world: World, dice: Dice, check: () => void): void {
  for (let round = 0; round < 400; round++) {
    world.previous = world.plan();
    const { actions } = world.previous;
    if (actions.length === 0) return;
    const action = dice.pick(actions.filter(({ after }) => after.length === 0));
    if (action.inFlight) world.finish(action.resource!, action.node!);
    else world.order(action);
    check();
  }
  expect.fail(`still at work: ${world.actions().join(", ")}`);
}

function checkSeed(seed: number): void {
  const dice = new Dice(seed);
  const { world, services, capacity, text } = generate(dice);
  const nodesOf = ({ id }: Service, ...roles: string[]) =>
    NODES.filter((node) => roles.includes(world.node(node).records.get(id)!.role));
  const hostsOf = (service: Service) => nodesOf(service, "Started", "Promoted");
  try {
    for (const loses of [false, true]) {
      if (loses) world.configure(text.replace(/^node n1 /m, "node n1 attributes standby=on "));
      playOut(world, dice, () => {
        for (const service of services) {
          expect(nodesOf(service, "Promoted").length, `promoted ${service.id}`).to.be.at.most(1);
          expect(hostsOf(service).length, `copies of ${service.id}`).to.be.at.most(service.size);
        }
      });
      for (const service of services) {
        if (!service.with) continue;
        const { service: primary, promoted } = service.with;
        expect(promoted ? nodesOf(primary, "Promoted") : hostsOf(primary), service.id).to.include.members(
          hostsOf(service),
        );
      }
      for (const [node, cpu] of capacity ?? []) {
        const used = services.reduce((sum, service) => sum + (hostsOf(service).includes(node) ? service.cpu : 0), 0);
        expect(used, `cpu on ${node}`).to.be.at.most(cpu);
      }
    }
  } catch (error) {
    (error as Error).message = `seed ${seed}: ${(error as Error).message}\n${text}`;
    throw error;
  }
}

describe("placement, on random clusters with clones and capacities", () => {
  it("settles within every capacity and colocation, and never has more copies or promotions than it may", () => {
    for (let seed = 1; seed <= SEEDS; seed++) checkSeed(seed);
  });
});
