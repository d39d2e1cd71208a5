// One seed, one history: a cluster is drawn, troubled for a while, and then has to recover.
import type { Configuration } from "../../src/cib/configuration.ts";
import { setMeta, setNodeAttribute } from "../../src/cib/edits.ts";
import { withValue } from "../../src/cib/attributes.ts";
import { lower } from "../../src/cib/inventory/lower.ts";
import { readVolumePartId } from "../../src/cib/inventory/names.ts";
import { clearMoves } from "../../src/cib/moves.ts";
import { primitiveIdOf, primitivesOf } from "../../src/cib/resources.ts";
import { settled } from "../../src/client/goals.ts";
import { USUAL_MERIT } from "./agents.ts";
import { withDrawnBudgets } from "./budgets.ts";
import type { Checker } from "./checker.ts";
import { DRAIN_TROUBLES, drainInPeace, outwaitDrains } from "./drains.ts";
import { drawConfiguration, drawSize, drawWitnesses, type Size } from "./draw.ts";
import {
  flawOfInventory,
  INVENTORY_TROUBLES,
  replenished,
  USERS,
  withDrawnInventory,
  withoutStranded,
  withoutUsersOfDeleted,
} from "./inventory.ts";
import { withRoomForAll } from "./locality.ts";
import type { Machine } from "./machine.ts";
import type { Task } from "./operator.ts";
import { promotedOn, quotaOf } from "./owners.ts";
import { Random } from "./random.ts";
import { EVEN, type Skew } from "./skews.ts";
import { changeMerit, TOOL_TROUBLES, TROUBLES } from "./troubles.ts";
import { NO_MISHAPS, World } from "./world.ts";

const RECOVERY_LIMIT_MS = 180_000;
const SNAPSHOT_MS = 700;

export interface Options {
  readonly traced?: boolean;
  readonly skew?: Skew;
  /** In place of those that the seed would draw. */
  readonly size?: Size;
  /** Whether it has claims and a StatefulSet. A seed that ends in 0 has, unless this says otherwise. */
  readonly volumes?: boolean;
  /** Whether it has drains and budgets. A seed that ends in 7, or in 00 or 50, has, unless this says otherwise. */
  readonly drains?: boolean;
  /** Whether failures are declared, and fences choose their cut. Every seventh seed has it, unless this says otherwise. */
  readonly tools?: boolean;
  readonly troubledMs?: number;
  /** The mean time from one trouble to the next. */
  readonly gapMs?: number;
}

export interface History {
  readonly world: World;
  /** A violation, or an assertion of the shipped code that broke. */
  readonly failure?: Error;
}

export function playHistory(seed: number, options: Options = {}): History {
  const random = new Random(seed);
  const size = options.size ?? drawSize(random, options.skew);
  const nodes = Array.from({ length: size.nodes }, (_, i) => `node${i + 1}`);
  const resources = Array.from({ length: size.resources }, (_, i) => `r${i + 1}`);
  let configuration = drawConfiguration(random, nodes, resources, options.skew);
  if (options.volumes ?? (!options.size && seed % 10 === 0)) {
    configuration = withDrawnInventory(random, configuration, nodes);
    resources.push(...USERS);
  }
  const drains = options.drains ?? options.skew?.drains ?? (!options.size && (seed % 10 === 7 || seed % 50 === 0));
  if (drains) configuration = withDrawnBudgets(random, configuration, resources);
  const [witnesses, ownsStore] = [drawWitnesses(random, nodes), random.chance(0.4)];
  const world = new World({ nodes, witnesses, ownsStore, configuration, random, traced: options.traced ?? false });
  try {
    trouble(world, resources, { ...options, drains, tools: options.tools ?? (!options.size && seed % 7 === 3) });
    if (random.chance(0.04)) refound(world);
    recover(world);
    if (drains) finish(world, drainInPeace(world));
    return { world };
  } catch (failure) {
    return { world, failure: failure as Error };
  }
}

/** Each seed leaves most kinds of trouble out, so that the few it keeps meet often. */
function trouble(world: World, resources: readonly string[], options: Options): void {
  const { troubledMs, gapMs, drains, tools, skew = EVEN } = options;
  const { clock, random, machines } = world;
  const sometimes = (highest: number) => (random.chance(0.5) ? random.anyScale(highest / 20, highest) : 0);
  world.odds = {
    agentFails: sometimes(0.2),
    agentHangs: sometimes(0.05),
    agentIsSlow: skew.slowness ? random.pick(skew.slowness) : sometimes(0.6),
    fenceMisbehaves: sometimes(1),
    failureEndsService: 0.5,
    unsyncedSurvives: 0.5,
  };
  const share = random.between(0.1, 0.5) * skew.otherTroubles;
  const troubles = Object.values(TROUBLES).filter(() => random.chance(share));
  troubles.push(...skew.troubles.map((name) => TROUBLES[name]));
  const hasRoles = resources.some((id) => quotaOf(world.founding, id)?.promoted);
  const [meanGapMs, longestMs] = [gapMs ?? random.anyScale(...skew.gapMs), random.pick([3000, 8000, 20_000])];

  let isOver = false;
  const after = (delayMs: number, step: () => void) => clock.after(delayMs, () => isOver || step());
  const later = (mend: () => void) => after(random.anyScale(longestMs / 100, longestMs), mend);
  const strike = () => {
    const occasion = { world, machine: drawVictim(world), resource: random.pick(resources), later };
    if (troubles.length > 0) random.pick(troubles)(occasion);
    if (hasClaims(world) && random.chance(0.5)) random.pick(INVENTORY_TROUBLES)(occasion);
    if (drains && random.chance(0.5)) random.pick(DRAIN_TROUBLES)({ ...occasion, machine: drawVictim(world) });
    if (tools && random.chance(0.3)) random.pick(TOOL_TROUBLES)(occasion);
    if (hasRoles && random.chance(0.4)) changeMerit({ ...occasion, machine: random.pick(machines) });
    after(random.chance(0.3) ? random.anyScale(1, 300) : random.between(0, 2 * meanGapMs), strike);
  };
  const snapshot = () => {
    world.network.snapshot();
    after(SNAPSHOT_MS, snapshot);
  };
  world.onFenced = (machine) => later(() => machine.boot());
  for (const machine of machines) {
    machine.reactionMs = random.anyScale(1, 50);
    machine.rate = random.between(0.955, 1.045);
    clock.after(random.anyScale(1, 500), () => machine.boot());
  }
  snapshot();
  after(random.between(1000, 4000), strike);
  world.troubledUntil = troubledMs ?? random.between(...skew.troubledMs);
  clock.run(world.troubledUntil);
  isOver = true;
}

function hasClaims({ founding }: World): boolean {
  return Boolean(founding.inventory?.claims.length);
}

function drawVictim({ random, machines, controller }: World): Machine {
  const busy = machines.filter(({ agents }) => agents.services.size > 0);
  if (controller && random.chance(0.3)) return controller;
  return random.pick(busy.length > 0 && random.chance(0.4) ? busy : machines);
}

/** All machines but one are gone for good, and two new ones take their names. */
function refound(world: World): void {
  const { machines, members, operator, random, checker } = world;
  const isFit = (machine: Machine) =>
    !machine.isDiskRuined &&
    checker.memberFor(machine) &&
    machine.disk.ledger.members.some((each) => machine.holds(each));
  const survivor = random.pick(machines.filter(isFit));
  if (!survivor) return;
  members.refound(survivor);
  for (const { name } of machines.filter((each) => each.name !== survivor.name).slice(0, 2))
    operator.begin(members.join(name));
}

/** The faults end. First the cluster must come to rest by itself, and then, once nothing forbids it, run everything. */
function recover(world: World): void {
  const { clock, network } = world;
  world.note("the faults end");
  Object.assign(world, { odds: NO_MISHAPS, trap: undefined, onFenced: undefined });
  network.isAway = false;
  network.thaw();
  network.rejoin();
  for (const link of network.links) link.heal();
  for (const machine of world.machines) {
    Object.assign(machine, { isDiskFull: false, diskDelayMs: 0, isMainConnectionBroken: false });
    machine.watchdog.isMissing = false;
    machine.agents.merit ??= USUAL_MERIT;
    machine.resume();
    machine.daemon?.unhang();
  }
  const bootAll = () => {
    for (const machine of world.machines) {
      if (machine.isDismissed || machine.isDiskRuined) machine.powerOff();
      else machine.boot();
    }
    clock.after(500, bootAll);
  };
  bootAll();

  finish(world, mendAll(world, clock.now + RECOVERY_LIMIT_MS));
}

function finish(world: World, task: Task): void {
  const { clock, operator } = world;
  operator.begin(task);
  if (!clock.run(RECOVERY_LIMIT_MS + 60_000, () => operator.busy === 0)) world.checker.fail("G6", "a command hangs");
}

function* mendAll(world: World, deadline: number): Task {
  const { operator, checker } = world;
  while (operator.busy > 1) yield 200;
  yield* outwaitDrains(world, deadline);
  yield* settle(world, deadline, /cannot leave while/);
  for (const { primitive } of primitivesOf(checker.committed.edition.configuration))
    checker.mayStartAgain(primitive.id);
  yield* operator.edit("lift every restriction", (old) => withoutRestrictions(old, world), deadline);

  // A fence from the troubled time may still cut a node, and a monitor may have yet to find a dead service.
  for (let round = 1; ; round++) {
    yield* operator.request({ type: "cleanup" }, deadline);
    yield* settle(world, deadline);
    if (hasClaims(world)) yield* replenish(world, deadline);
    const flaw = flawOf(world) ?? flawOfInventory(world);
    if (flaw === undefined) return;
    if (round === 4) checker.fail("Progress", flaw);
    yield 8000;
  }
}

function* replenish(world: World, deadline: number): Task {
  const clear = (old: Configuration) => withoutUsersOfDeleted(withoutStranded(old));
  const refill = (old: Configuration) => replenished(withoutRestrictions(old, world), world);
  const makeRoom = (old: Configuration) => withRoomForAll(old, world);
  for (const change of [clear, refill, makeRoom]) {
    yield* world.operator.edit("mend the inventory", change, deadline);
    yield* settle(world, deadline);
  }
}

function* settle(world: World, deadline: number, excuse?: RegExp): Task {
  for (;;) {
    const verdict = yield* world.operator.afterSync(settled, deadline);
    if (verdict.type === "reached") return;
    const why = verdict.type === "pending" ? `it waits for ${verdict.waitingFor.join(", ")}` : verdict.why;
    if (excuse?.test(why)) return;
    // A failed fence blocks until it is tried again.
    if (world.clock.now >= deadline) world.checker.fail("G6", `the cluster does not settle: ${why}`);
    yield 1000;
  }
}

function withoutRestrictions(old: Configuration, { machines }: World): Configuration {
  let configuration = { ...old, properties: withValue(old.properties, "maintenance-mode", "false") };
  for (const { primitive } of primitivesOf(old)) {
    configuration = clearMoves(configuration, primitive.id);
    for (const name of ["target-role", "is-managed", "multiple-active"])
      configuration = setMeta(configuration, primitive.id, name, undefined);
  }
  for (const { name } of machines) {
    for (const mode of ["standby", "maintenance", "cordoned"])
      configuration = setNodeAttribute(configuration, name, mode, undefined);
  }
  return configuration;
}

/** Every configured instance must run once, with its current parameter and in its role, and nothing else may. */
function flawOf({ machines, checker }: World): string | undefined {
  const { edition, members } = checker.committed;
  const workers = members.filter(({ witness }) => !witness).length;
  const wanted: string[] = [];
  for (const { primitive } of primitivesOf(lower(edition.configuration))) {
    const { id, parameters } = primitive;
    if (readVolumePartId(id)?.part.match(/create|delete/)) return `the cluster has settled with ${id} undone`;
    const quota = quotaOf(edition.configuration, id) ?? { isUnique: true, copies: 1, promoted: 0 };
    const copies = Math.min(quota.copies ?? workers, quota.isUnique ? Infinity : workers);
    wanted.push(...Array<string>(copies).fill(`${id}${parameters.at(-1)?.values.tag ?? ""}`));
    const [promoted, due] = [promotedOn(machines, id).length, Math.min(quota.promoted, copies)];
    if (quota.promoted > 0 && promoted !== due) return `the cluster has settled with ${promoted} of ${id} promoted`;
  }
  const running = machines.flatMap(({ agents }) =>
    [...agents.services].map(([lane, tag]) => `${primitiveIdOf(lane)}${tag}`),
  );
  const [should, does] = [wanted.sort().join(" "), running.sort().join(" ")];
  if (should !== does) return `the cluster has settled with [${does}] running, not [${should}]`;
  return machines.map((machine) => absenceOf(machine, checker)).find((absence) => absence !== undefined);
}

/** Every member must be back, every applicant seated, and every other daemon gone. */
function absenceOf(machine: Machine, checker: Checker): string | undefined {
  const { name, daemon } = machine;
  const member = checker.memberFor(machine);
  if (member) return member.witness || checker.isUp(machine) ? undefined : `${name} has not rejoined`;
  const applicant = checker.committed.applicants.find((seat) => machine.holds(seat));
  if (applicant) return applicant.witness ? undefined : `${name} has not been seated`;
  return daemon && `${name} has not noticed that it was removed`;
}
