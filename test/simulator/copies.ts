// The cluster's own store: copies and Sentinels that live on the nodes, and pause, die and are cut off with them.
import { storeKeepers } from "../../src/cluster/seats.ts";
import { majorityOf, type Ledger, type Member } from "../../src/cluster/ledger.ts";
import type { Machine } from "./machine.ts";
import type { Host, Link } from "./network.ts";
import { Data, type StoreModel } from "./store-model.ts";
import type { World } from "./world.ts";

const ROUND_MS = 250;
const DOWN_AFTER_MS = 1000;
/** A failover whose first vote is split takes this much longer. */
const REVOTE_MS = 4000;
/** An old primary that is reconnected takes writes for up to this long. */
const DEMOTION_MS = 10_000;
/** A keeper's steward deposes a primary that has been no keeper for this long, whatever the Sentinels can agree on. */
const OUTSIDER_LIMIT_MS = 10_000;

/** Who is the primary, according to a Sentinel. The highest epoch wins. */
interface Reign {
  readonly epoch: number;
  readonly primary: Copy;
}

class Copy implements Host {
  readonly machine: Machine;
  readonly link: Link;
  readonly store: StoreModel;
  reign: Reign;
  takesWrites = false;
  /** What its disk has: up to a round less than a primary has acknowledged. Shared, so never written to. */
  saved = new Data();
  /** When its Sentinel gives up on a primary that it cannot reach. */
  givesUpAt = Infinity;
  /** When its steward deposes a primary that is no keeper. */
  deposesAt = Infinity;
  #ledger: Ledger | undefined;
  #keepers: readonly Member[] = [];

  constructor(machine: Machine, store: StoreModel, reign?: Reign) {
    this.machine = machine;
    this.link = machine.link;
    this.store = store;
    this.reign = reign ?? { epoch: 0, primary: this };
  }

  /** According to the ledger on its own disk. */
  get keepers(): readonly Member[] {
    const { ledger } = this.machine.disk;
    if (ledger.members !== this.#ledger?.members) this.#keepers = storeKeepers(ledger);
    this.#ledger = ledger;
    return this.#keepers;
  }

  get isKeeper(): boolean {
    return this.countsAsKeeper(this);
  }

  countsAsKeeper({ machine }: Copy): boolean {
    return this.keepers.some((keeper) => machine.holds(keeper));
  }

  /** One that is no longer wanted goes on until another has taken over. */
  get isRunning(): boolean {
    return this.machine.runsServers && !this.machine.isPaused && (this.takesWrites || this.isKeeper);
  }

  serve(command: () => void): void {
    this.machine.soon(() => this.machine.runsServers && this.takesWrites && command());
  }
}

const areConnected = (a: Link, b: Link) => a.reaches(b) && b.reaches(a);

export class Copies {
  readonly #world: World;
  readonly #copies = new Map<Machine, Copy>();
  #latest!: Reign;

  constructor(world: World) {
    this.#world = world;
    this.found(world.machines[0]);
    this.#round();
  }

  /** A new store, of which no earlier copy is a part. */
  found(machine: Machine): void {
    const copy = new Copy(machine, this.#world.network.newPrimary(new Data()));
    this.#copies.clear();
    this.#copies.set(machine, copy);
    this.#crown(copy, 0);
    for (const link of this.#world.network.links) connect(link, this.#latest);
  }

  admit({ link }: Machine): void {
    connect(link, this.#latest);
  }

  promote(machine: Machine): void {
    this.#crown(this.#copyOn(machine), this.#latest.epoch + 1);
  }

  serversEnded(machine: Machine): void {
    const copy = this.#copyOn(machine);
    if (copy.takesWrites) copy.store.data = copy.saved.clone();
    if (copy === this.#latest.primary) this.#world.happen("primaries that died with a node");
  }

  readonly #round = (): void => {
    const { clock, machines, network } = this.#world;
    clock.after(ROUND_MS, this.#round);
    const running = machines.map((machine) => this.#copyOn(machine)).filter(({ isRunning }) => isRunning);
    for (const copy of running) if (copy.takesWrites) copy.saved = copy.store.data.clone();
    for (const copy of running) this.#watch(copy, running);
    for (const link of network.links) {
      const reign = newestReign(link, running);
      if (reign) connect(link, reign);
    }
  };

  #watch(copy: Copy, running: readonly Copy[]): void {
    const { clock, random } = this.#world;
    const reign = newestReign(copy.link, running)!;
    if (reign !== copy.reign) this.#follow(copy, reign);
    const { primary } = reign;
    const seesOutsider = copy.machine.daemon && copy.isKeeper && !copy.countsAsKeeper(primary);
    copy.deposesAt = seesOutsider ? Math.min(copy.deposesAt, clock.now + OUTSIDER_LIMIT_MS) : Infinity;
    if (clock.now >= copy.deposesAt) {
      this.#failOver(copy, "primaries deposed as outsiders");
    } else if (primary === copy) {
      const heir = copy.isKeeper ? undefined : running.find((other) => isHeir(other, copy));
      if (heir) this.#failOver(heir, "handovers of the store");
    } else if (running.includes(primary) && areConnected(copy.link, primary.link)) {
      if (!copy.takesWrites) copy.saved = primary.saved;
      copy.givesUpAt = Infinity;
    } else if (copy.givesUpAt === Infinity) {
      copy.givesUpAt = clock.now + DOWN_AFTER_MS + random.between(0, random.chance(0.1) ? REVOTE_MS : 500);
    } else if (clock.now >= copy.givesUpAt) {
      const agrees = (other: Copy) =>
        clock.now >= other.givesUpAt && areConnected(other.link, copy.link) && copy.countsAsKeeper(other);
      const voters = running.filter(agrees);
      if (voters.length >= majorityOf(copy.keepers.length)) this.#failOver(random.pick(voters), "store failovers");
    }
  }

  #follow(copy: Copy, reign: Reign): void {
    const { clock, random } = this.#world;
    copy.reign = reign;
    copy.givesUpAt = Infinity;
    if (copy.takesWrites)
      clock.after(random.anyScale(100, DEMOTION_MS), () => (copy.takesWrites = copy.reign.primary === copy));
  }

  #failOver(copy: Copy, kind: string): void {
    if (this.#latest.primary.isRunning) this.#world.happen("two primaries");
    this.#world.happen(kind, `the store's primary is now on ${copy.machine.name}`);
    this.promote(copy.machine);
  }

  #crown(copy: Copy, epoch: number): void {
    if (!copy.takesWrites) copy.store.data = copy.saved.clone();
    copy.takesWrites = true;
    copy.givesUpAt = Infinity;
    copy.reign = this.#latest = { epoch, primary: copy };
    this.#world.network.primary = copy.store;
  }

  #copyOn(machine: Machine): Copy {
    let copy = this.#copies.get(machine);
    if (!copy) {
      copy = new Copy(machine, this.#world.network.newPrimary(new Data()), this.#latest);
      this.#copies.set(machine, copy);
    }
    return copy;
  }
}

function connect(link: Link, { primary }: Reign): void {
  link.host = primary;
  link.store = primary.store;
}

function newestReign(link: Link, running: readonly Copy[]): Reign | undefined {
  let newest: Reign | undefined;
  for (const { reign, link: other } of running) {
    if (reign.epoch > (newest?.epoch ?? -1) && areConnected(link, other)) newest = reign;
  }
  return newest;
}

/** It knows that the primary is no longer wanted, and can take over from it. */
function isHeir(copy: Copy, primary: Copy): boolean {
  return !copy.countsAsKeeper(primary) && copy.isKeeper && areConnected(copy.link, primary.link);
}
