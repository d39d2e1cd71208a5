// All that a seed can inflict on a cluster: faults, which mend by themselves after a while, and operators.
import type { Machine } from "./machine.ts";
import type { Task } from "./operator.ts";
import type { World } from "./world.ts";

export interface Occasion {
  readonly world: World;
  /** Often the controller, or a machine that runs something. */
  readonly machine: Machine;
  readonly resource: string;
  /** Runs after a span drawn from every scale that the protocol's timers have. */
  readonly later: (mend: () => void) => void;
}

type Trouble = (occasion: Occasion) => void;

const HOUR_MS = 3_600_000;
const MACHINE_LIMIT = 9;

const cutPower: Trouble = ({ machine, later }) => {
  machine.powerOff();
  later(() => machine.boot());
};

const crash: Trouble = ({ machine, later }) => {
  machine.crash();
  later(() => machine.boot());
};

const pause: Trouble = ({ machine, later }) => {
  machine.pause();
  later(() => machine.resume());
};

const cutOff = onLink("partitions", "is cut off", { sends: false, receives: false });

function onLink(kind: string, what: string, damage: object): Trouble {
  return ({ world, machine, later }) => {
    const { link } = world.random.chance(0.15) ? world.operator : machine;
    world.happen(kind, `${link.name} ${what}`);
    Object.assign(link, damage);
    later(() => {
      world.note(`${link.name}'s link is mended`);
      link.heal();
    });
  };
}

function command(task: (occasion: Occasion) => Task): Trouble {
  return (occasion) => occasion.world.operator.begin(task(occasion));
}

/** Does something, and undoes it a while later. */
function thereAndBack(there: (occasion: Occasion) => Task, back: (occasion: Occasion) => Task): Trouble {
  return command(function* (occasion) {
    yield* there(occasion);
    occasion.later(() => occasion.world.operator.begin(back(occasion)));
  });
}

/** A machine whose name has passed to another is no longer the operator's to command. */
function isCurrent({ world, machine }: Occasion): boolean {
  return world.checker.memberFor(machine) !== undefined;
}

function* join({ world: { members, machines, random } }: Occasion): Task {
  if (machines.length >= MACHINE_LIMIT) return;
  yield* members.join(`node${random.integer(1, machines.length + 2)}`, random.chance(0.2) || undefined);
}

/** A disk that is lost while a sound member leaves might leave no majority, so a history has one or the other. */
function* dismiss(occasion: Occasion, andReplace = false): Task {
  const { world, machine } = occasion;
  if (!isCurrent(occasion) || world.machines.some(({ isDiskRuined }) => isDiskRuined)) return;
  world.members.hasShrunk = true;
  if (!(yield* world.members.leave(machine.name)) || !andReplace) return;
  while (world.checker.memberFor(machine) && world.clock.now < world.troubledUntil) yield 500;
  yield* world.members.join(machine.name);
}

const MEMBERSHIP: Record<string, Trouble> = {
  join: command(join),
  grow(occasion) {
    for (let i = 0; i < 3; i++) occasion.world.operator.begin(join(occasion));
  },
  dismiss: command(dismiss),
  /** The old machine may well boot again, once its name is another's. */
  replace(occasion) {
    const { world, machine, later } = occasion;
    machine.powerOff();
    world.operator.begin(
      (function* () {
        yield* dismiss(occasion, true);
        later(() => machine.boot());
      })(),
    );
  },
  ruinDisk: command(function* ({ world, machine }) {
    const { checker, members, machines } = world;
    const workers = checker.committed.members.filter(({ witness }) => !witness).length;
    const isFrail = machines.some((each) => each.isDiskRuined && checker.memberFor(each));
    if (members.hasShrunk || isFrail || !checker.memberFor(machine)) return;
    if (checker.committed.members.length < 3 || 2 * (workers - 1) < checker.committed.members.length - 1) return;
    world.happen("ruined disks", `${machine.name}'s disk is ruined`);
    machine.powerOff();
    machine.isDiskRuined = true;
    yield* members.replace(machine);
  }),
};

/** The next run of each stateful agent on the machine reports it. */
export const changeMerit: Trouble = ({ world, machine }) => {
  const merit = (machine.agents.merit = world.random.pick([undefined, 1, 20, 100, 1000]));
  world.happen("changed promotion scores", `${machine.name}'s merit is now ${merit ?? "none"}`);
};

export const TROUBLES: Record<string, Trouble> = {
  ...MEMBERSHIP,
  cutPower,
  crash,
  pause,
  cutOff,
  mute: onLink("one-way partitions", "can hear, but is not heard", { sends: false }),
  deafen: onLink("one-way partitions", "is heard, but cannot hear", { receives: false }),
  lose: onLink("lossy links", "loses and repeats messages", { loss: 0.3 }),
  delay: (occasion) => onLink("slow links", "is slow", { delayMs: occasion.world.random.anyScale(20, 3000) })(occasion),

  estrange({ world, machine, later }) {
    const other = world.random.pick(world.machines);
    world.happen("partial partitions", `${machine.name} cannot hear ${other.name}`);
    machine.link.deafTo.add(other.name);
    if (world.random.chance(0.5)) other.link.deafTo.add(machine.name);
    later(() => [machine, other].forEach(({ link }) => link.deafTo.clear()));
  },
  sever({ world, machine: { link }, later }) {
    const other = world.random.pick(world.machines).link;
    if (!world.copies || other === link) return;
    world.happen("cuts between two nodes", `${link.name} cannot reach ${other.name}`);
    link.severedFrom.add(other);
    if (world.random.chance(0.5)) other.severedFrom.add(link);
    later(() => [link, other].forEach(({ severedFrom }) => severedFrom.clear()));
  },
  crashLoop({ world, machine, later }) {
    world.happen("crash loops", `${machine.name}'s daemon crashes again and again`);
    const [gapMs, endsAt] = [world.random.anyScale(100, 2000), world.troubledUntil];
    let isMended = false;
    const restart = (): void => {
      if (isMended || world.clock.now >= endsAt || !machine.isOn || machine.isPaused) return;
      machine.crash();
      machine.boot();
      world.clock.after(gapMs, restart);
    };
    restart();
    later(() => (isMended = true));
  },
  loseWatchdog({ machine: { watchdog }, later }) {
    watchdog.isMissing = true;
    later(() => (watchdog.isMissing = false));
  },
  breakMainConnection({ world, machine, later }) {
    world.happen("broken main connections", `${machine.name} sends nothing but heartbeats`);
    machine.isMainConnectionBroken = true;
    later(() => (machine.isMainConnectionBroken = false));
  },
  blackOut(occasion) {
    for (const machine of occasion.world.machines) cutPower({ ...occasion, machine });
  },
  hang({ machine: { daemon }, later }) {
    daemon?.hang();
    later(() => daemon?.unhang());
  },
  /** Strikes between two effects of one step, where no timer could. */
  ambush(occasion) {
    const { world } = occasion;
    const type = world.random.pick(["post", "post", "save", "run", "run", "fence", "feed", "answer", "record"]);
    const strike = world.random.pick([cutPower, crash, pause, cutOff]);
    let skip = world.random.integer(0, type === "post" ? 8 : 2);
    world.trap = {
      catches: (effect) => effect.type === type && skip-- === 0,
      spring(machine) {
        world.happen("strikes between two effects");
        strike({ ...occasion, machine });
      },
    };
  },
  slowDisk({ world, machine, later }) {
    world.happen("slow or full disks", `${machine.name}'s disk is slow or full`);
    if (world.random.chance(0.3)) machine.isDiskFull = true;
    else machine.diskDelayMs = world.random.anyScale(50, 3000);
    later(() => Object.assign(machine, { isDiskFull: false, diskDelayMs: 0 }));
  },
  stepClock({ world, machine }) {
    const stepMs = world.random.pick([-HOUR_MS, HOUR_MS]);
    world.happen("wall clock steps", "a wall clock steps by an hour");
    if (world.random.chance(0.7)) machine.wallStepMs += stepMs;
    else world.network.clockStepMs += stepMs;
  },
  killService({ world: { machines, random }, resource }) {
    const hosts = machines.filter(({ agents }) => agents.lanesOf(resource).length > 0);
    random.pick(hosts)?.agents.die(resource);
  },

  rollBack: ({ world }) => world.network.rollBack(world.random.integer(1, 12)),
  wipe: ({ world }) => world.network.wipe(),
  split({ world: { network, random }, machine, later }) {
    if (machine.link.host) return;
    const links = network.links.filter((link) => link === machine.link || random.chance(0.3));
    network.split(links, random.pick([0, 0, 1, 4]));
    for (const link of links) later(() => network.rejoin([link]));
  },
  restartStoreEmpty({ world: { network }, later }) {
    network.isAway = true;
    network.restartEmpty();
    later(() => (network.isAway = false));
  },
  storeAway({ world, later }) {
    const { network } = world;
    world.happen("store outages", "the store is away");
    if (world.random.chance(0.5)) network.isAway = true;
    else network.frozen ??= [];
    later(() => {
      world.note("the store is back");
      network.isAway = false;
      network.thaw();
    });
  },

  stop: thereAndBack(
    ({ world, resource }) => world.commands.stop(resource),
    ({ world, resource }) => world.commands.start(resource),
  ),
  ban: thereAndBack(
    ({ world, resource, machine }) => world.commands.ban(resource, machine.name),
    ({ world, resource }) => world.commands.start(resource),
  ),
  delete: thereAndBack(
    ({ world, resource }) => world.commands.delete(resource),
    function* ({ world, resource }) {
      yield* world.commands.create(resource);
      yield* world.commands.reprobe("cleanup", resource);
    },
  ),
  standby: thereAndBack(
    ({ world, machine }) => world.commands.setNode(machine.name, "standby", true),
    ({ world, machine }) => world.commands.setNode(machine.name, "standby", false),
  ),
  nodeMaintenance: thereAndBack(
    ({ world, machine }) => world.commands.setNode(machine.name, "maintenance", true),
    ({ world, machine }) => world.commands.setNode(machine.name, "maintenance", false),
  ),
  maintenance: thereAndBack(
    ({ world }) => world.commands.setProperty("maintenance-mode", "true"),
    ({ world }) => world.commands.setProperty("maintenance-mode", "false"),
  ),
  unmanage: thereAndBack(
    ({ world, resource }) => world.commands.manage(resource, false),
    ({ world, resource }) => world.commands.manage(resource, true),
  ),
  retime: command(function* ({ world: { commands, random } }) {
    yield* commands.setProperty(random.pick(["watchdog-timeout", "quorum-timeout"]), random.pick(["4s", "6s", "10s"]));
  }),
  move: command(({ world, resource, machine }) =>
    world.commands.moveForAWhile(resource, machine.name, world.random.anyScale(500, 10_000)),
  ),
  changeParameter: command(({ world, resource }) => world.commands.changeParameter(resource)),
  cleanup: command(({ world, resource }) => world.commands.reprobe("cleanup", resource)),
  refresh: command(({ world, resource }) => world.commands.reprobe("refresh", resource)),
  fence: command(({ world, machine }) => world.commands.fence(machine.name)),
  clearState: command(function* ({ world, machine, later }) {
    yield* world.commands.clearState(machine);
    later(() => machine.boot());
  }),
  shutDown({ world, machine, later }) {
    world.note(`${machine.name} is asked to shut down`);
    machine.shutDown();
    later(() => machine.boot());
  },
};

/** What only Pacemaker's tools ask for: `crm_resource --fail`, and `stonith_admin --fence` and `--reboot`. */
export const TOOL_TROUBLES = [
  command(({ world: { commands, machines, random }, resource, machine }) => {
    const hosts = machines.filter(({ agents }) => agents.lanesOf(resource).length > 0);
    return commands.fail(resource, (random.pick(hosts) ?? machine).name);
  }),
  command(({ world, machine }) => world.commands.fence(machine.name, world.random.pick(["off", "reboot"] as const))),
];
