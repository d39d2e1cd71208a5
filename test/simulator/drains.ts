// What operators do to take a node out of service.
import type { Configuration } from "../../src/cib/configuration.ts";
import { setNodeAttribute } from "../../src/cib/edits.ts";
import { DEFAULT_DRAIN_OPTIONS, type DrainOptions } from "../../src/cluster/drains.ts";
import type { Task } from "./operator.ts";
import type { Random } from "./random.ts";
import type { Occasion } from "./troubles.ts";
import type { World } from "./world.ts";

const REQUEST_MS = 30_000;
const POLL_MS = 200;

/** Gives whether it was granted. */
export function* drain(world: World, node: string, options: Partial<DrainOptions> = {}): Task<boolean> {
  const wish = { type: "drain", node, options: { ...DEFAULT_DRAIN_OPTIONS, ...options } } as const;
  const outcome = yield* world.operator.ask(wish, world.clock.now + REQUEST_MS);
  if (outcome?.type === "refused") world.happen("refused drains", `the drain of ${node} is refused: ${outcome.reason}`);
  return outcome?.type === "done";
}

export function* cancelDrain({ operator, clock }: World, node: string): Task {
  yield* operator.ask({ type: "cancel-drain", node }, clock.now + REQUEST_MS);
}

export function* cordon({ operator, clock }: World, node: string, on: boolean): Task {
  const change = (old: Configuration) => setNodeAttribute(old, node, "cordoned", on ? "true" : undefined);
  yield* operator.edit(`${on ? "cordon" : "uncordon"} ${node}`, change, clock.now + REQUEST_MS);
}

/** With or without an operator, each must end by itself. */
export function* outwaitDrains({ checker, clock }: World, deadline: number): Task {
  for (; checker.drains.underWay.length > 0; yield POLL_MS)
    if (clock.now >= deadline) checker.fail("G6", `the drain of ${checker.drains.underWay[0].node} never ends`);
}

function drawOptions(random: Random): Partial<DrainOptions> {
  return {
    timeoutMs: Math.round(random.anyScale(2000, 40_000)),
    detachTimeoutMs: random.pick([2000, 20_000]),
    reattachTimeoutMs: random.pick([3000, 20_000]),
    retries: random.integer(0, 2),
    volumesAtOnce: random.pick([1, 1, 2]),
    force: random.chance(0.25),
    ignoreEverywhere: random.chance(0.2),
    leaveUnmanaged: random.chance(0.15),
    leavePinned: random.chance(0.2),
  };
}

/** The node is given back a while after its drain has ended. */
function drainAndReturn({ world, machine: { name }, later }: Occasion): void {
  const { operator, checker, random } = world;
  const giveBack = (): void => {
    if (checker.drains.underWay.some(({ node }) => node === name)) later(giveBack);
    else operator.begin(cordon(world, name, false));
  };
  operator.begin(drain(world, name, drawOptions(random)));
  later(giveBack);
}

export const DRAIN_TROUBLES: readonly ((occasion: Occasion) => void)[] = [
  drainAndReturn,
  drainAndReturn,
  (occasion) => {
    const { random, machines } = occasion.world;
    for (const machine of [occasion.machine, random.pick(machines)]) drainAndReturn({ ...occasion, machine });
  },
  (occasion) => {
    const { world, machine, later } = occasion;
    drainAndReturn(occasion);
    later(() => world.operator.begin(cancelDrain(world, machine.name)));
  },
  ({ world, machine, later }) => {
    world.operator.begin(cordon(world, machine.name, true));
    later(() => world.operator.begin(cordon(world, machine.name, false)));
  },
];

/** Once all is well again, a drain that is granted can be held up by nothing but a budget. */
export function* drainInPeace(world: World): Task {
  const { checker, random, clock } = world;
  const { name } = random.pick(checker.committed.members.filter(({ witness }) => !witness));
  if (!(yield* drain(world, name, { timeoutMs: 20_000 }))) return;
  yield* outwaitDrains(world, clock.now + REQUEST_MS);
  const { type, reasons } = checker.committed.drains.find(({ node }) => node === name).outcome;
  if (type !== "done" && !reasons.some((reason) => reason.includes("budget")))
    checker.fail("Progress", `the drain of ${name} is ${type} in a sound cluster: ${reasons.join(" ")}`);
}
