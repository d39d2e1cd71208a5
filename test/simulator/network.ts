// The store's primaries, and the links by which nodes and clients reach them.
import type { Heartbeat, Notice, Sighting } from "../../src/cluster/messages.ts";
import { Data, StoreModel, type Push } from "./store-model.ts";
import type { World } from "./world.ts";

const SNAPSHOTS_KEPT = 12;
const COMMAND_TIMEOUT_MS = 3000;
const BEAT_TIMEOUT_MS = 500;

type Surroundings = Pick<World, "clock" | "random" | "happen">;

/** The machine that a primary lives on, where the store is the cluster's own. */
export interface Host {
  readonly link: Link;
  /** Carries out a command now, once the machine resumes, or, if it is no primary by then, never. */
  serve(command: () => void): void;
}

export class Network {
  /** The primary that will outlast the others. */
  primary: StoreModel;
  readonly links: Link[] = [];
  isAway = false;
  /** A primary that is paused, or waits for a slow fsync, keeps what it is sent and carries it out when it thaws. */
  frozen: (() => void)[] | undefined;
  clockStepMs = 0;
  readonly authors = new WeakMap<Notice, string>();
  readonly #world: Surroundings;
  readonly #snapshots: Data[] = [];

  constructor(world: Surroundings) {
    this.#world = world;
    this.primary = this.newPrimary(new Data());
  }

  link(name: string): Link {
    const link = new Link(name, this.#world, this);
    this.links.push(link);
    return link;
  }

  /** Notes what a slow replica, or the last sync to disk, would hold. */
  snapshot(): void {
    this.#snapshots.push(this.primary.data.clone());
    if (this.#snapshots.length > SNAPSHOTS_KEPT) this.#snapshots.shift();
  }

  /** A stale copy is promoted: 1 is the latest snapshot. */
  rollBack(snapshotsAgo = 1): void {
    this.primary.data = this.#stale(snapshotsAgo);
    this.#world.happen("rollbacks", "the store rolls back");
  }

  wipe(): void {
    this.primary.data = new Data();
    this.#world.happen("wipes", "the store is wiped");
  }

  /** The primary comes back without its data, and its replicas copy that. */
  restartEmpty(): void {
    this.#snapshots.length = 0;
    this.frozen &&= [];
    this.wipe();
  }

  /** A second primary takes writes from these links, until `rejoin` drops them all. */
  split(links: readonly Link[], snapshotsAgo = 0): void {
    const rival = this.newPrimary(this.#stale(snapshotsAgo));
    for (const link of links) link.store = rival;
    this.#world.happen("two primaries", `a second primary serves ${links.map(({ name }) => name).join(", ")}`);
  }

  rejoin(links: readonly Link[] = this.links): void {
    for (const link of links) if (!link.host) link.store = this.primary;
  }

  thaw(): void {
    const waiting = this.frozen ?? [];
    this.frozen = undefined;
    for (const command of waiting) command();
  }

  newPrimary(data: Data): StoreModel {
    const store: StoreModel = new StoreModel(
      data,
      () => this.#world.clock.now + this.clockStepMs,
      (push) => {
        for (const link of this.links) if (link.store === store) link.push(push);
      },
    );
    return store;
  }

  #stale(snapshotsAgo: number): Data {
    if (snapshotsAgo === 0) return this.primary.data.clone();
    return (this.#snapshots.at(-snapshotsAgo) ?? this.#snapshots[0] ?? new Data()).clone();
  }
}

/** A command may be lost, held up, overtaken or done twice, and may land although its reply is lost. */
export class Link {
  readonly name: string;
  store: StoreModel;
  host: Host | undefined;
  sends = true;
  receives = true;
  /** Each way takes up to this much longer. */
  delayMs = 0;
  /** The share of commands, replies and pushes that are lost, and of writes that land a second time. */
  loss = 0;
  /** The nodes of whose writes it sees nothing. */
  readonly deafTo = new Set<string>();
  /** The machines that its packets do not reach. That matters only where the store lives on them. */
  readonly severedFrom = new Set<Link>();
  onPush: ((push: Push) => void) | undefined;
  readonly #world: Surroundings;
  readonly #network: Network;
  #stranded: (() => void)[] = [];

  constructor(name: string, world: Surroundings, network: Network) {
    this.name = name;
    this.store = network.primary;
    this.#world = world;
    this.#network = network;
  }

  reaches(other: Link): boolean {
    return other === this || (this.sends && other.receives && !this.severedFrom.has(other));
  }

  /** What was sent just before a cut lands now, long after its sender gave up on it. */
  heal(): void {
    Object.assign(this, { sends: true, receives: true, delayMs: 0, loss: 0 });
    this.deafTo.clear();
    this.severedFrom.clear();
    for (const land of this.#stranded.splice(0)) this.#world.clock.after(this.#world.random.anyScale(1, 2000), land);
  }

  /** A reply that takes longer than `timeoutMs` is not heard. The command lands all the same. */
  call<T>(command: (store: StoreModel) => T, onReply?: (reply: T) => void, timeoutMs = COMMAND_TIMEOUT_MS): void {
    const { clock, random } = this.#world;
    const { store, host } = this;
    if (this.#network.isAway || random.chance(this.loss)) return;
    if (!(host ? this.reaches(host.link) : this.sends)) {
      if (this.#stranded.length < 8) this.#stranded.push(() => command(store));
      return;
    }
    const deadline = clock.now + timeoutMs;
    const carryOut = (): void => {
      const reply = command(store);
      if (!onReply || !this.#hears(host) || random.chance(this.loss)) return;
      this.#travel(() => {
        if (clock.now <= deadline) onReply(reply);
      });
    };
    const arrive = (): void => {
      if (this.#network.frozen && store === this.#network.primary) {
        if (this.#network.frozen.length < 200) this.#network.frozen.push(arrive);
      } else if (host) host.serve(carryOut);
      else carryOut();
    };
    this.#travel(arrive);
    if (!onReply && random.chance(this.loss)) clock.after(random.anyScale(1, 5000), arrive);
  }

  beat(heartbeat: Heartbeat, onReply: (sighting: Sighting) => void): void {
    this.call((store) => store.beat(heartbeat), onReply, BEAT_TIMEOUT_MS);
  }

  post(notice: Notice): void {
    this.#network.authors.set(notice, this.name);
    this.call((store) => store.post(notice));
  }

  push(push: Push): void {
    const { onPush } = this;
    if (!onPush || !this.#hears(this.host) || this.#world.random.chance(this.loss)) return;
    this.#travel(() => onPush(push));
  }

  audibleNotices(notices: Notice[]): Notice[] {
    if (this.deafTo.size === 0) return notices;
    return notices.filter((notice) => !this.deafTo.has(this.#network.authors.get(notice) ?? ""));
  }

  audibleSighting(sighting: Sighting): Sighting {
    if (this.deafTo.size === 0) return sighting;
    return { ...sighting, heartbeats: sighting.heartbeats.filter(({ node }) => !this.deafTo.has(node)) };
  }

  #hears(host: Host | undefined): boolean {
    return host ? host.link.reaches(this) : this.receives;
  }

  /** A healthy link takes no time. The daemons' own reaction times shuffle the order of things. */
  #travel(arrive: () => void): void {
    if (this.delayMs === 0) arrive();
    else this.#world.clock.after(this.#world.random.between(0, this.delayMs), arrive);
  }
}
