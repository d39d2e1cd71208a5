// A machine: its power, clocks, disk and processes.
import type { Seat } from "../../src/cluster/ledger.ts";
import { lifeOf } from "../../src/cluster/seats.ts";
import type { Ballot } from "../../src/cluster/voter.ts";
import type { Instant } from "../../src/cluster/time.ts";
import type { Instance } from "../../src/executor/instance.ts";
import type { KeptAttributes } from "../../src/node/attribute-table.ts";
import { Agents } from "./agents.ts";
import { Daemon } from "./daemon.ts";
import type { Link } from "./network.ts";
import { WatchdogDevice } from "./watchdog.ts";
import type { World } from "./world.ts";

export const EPOCH = Date.UTC(2030, 0, 1);

export class Machine {
  readonly name: string;
  readonly life: number;
  readonly link: Link;
  readonly agents: Agents;
  readonly watchdog: WatchdogDevice;
  /** Which of its two power feeds are switched off. */
  readonly deadFeeds = new Set<string>();
  isOn = false;
  /** Its copy of the store outlives a daemon that crashes, but not one that shuts down. */
  runsServers = false;
  /** Its daemon has found that it no longer belongs to the cluster, and will not start again. */
  isDismissed = false;
  /** The last incarnation that has lost power, or has been asked to shut down. */
  endedUpTo = 0;
  /** The operator is vouching that it is off. */
  isHeldOff = false;
  daemon: Daemon | undefined;
  /** How fast its clocks run. */
  rate = 1;
  /** Its daemon gets round to an event within this time, and decides on all that have come by then. */
  reactionMs = 2;
  wallStepMs = 0;
  /** What is synced. */
  disk: Ballot;
  diskDelayMs = 0;
  isDiskFull = false;
  /** Its ledger is gone, or fails its checksum. */
  isDiskRuined = false;
  /** Its heartbeats have a connection of their own, which goes on working. */
  isMainConnectionBroken = false;
  /** Unsynced, so a power cut empties it. */
  readonly journal = new Map<string, Instance>();
  /** The live migrations that it has been warned of. They are synced. */
  readonly warnings = new Map<string, Instance>();
  /** The fence agents that run here, and who waits for each. They outlive a daemon. */
  readonly fenceAgents = new Set<{ readonly target: string; onEnd?: () => void }>();
  attributes: KeptAttributes | undefined;
  readonly #world: World;
  #bootedAt = 0;
  #boots = 0;
  #unsynced: Ballot | undefined;
  #paused: (() => void)[] | undefined;

  constructor(name: string, ballot: Ballot, world: World) {
    this.name = name;
    this.life = lifeOf(ballot.incarnation);
    this.disk = ballot;
    this.#world = world;
    this.link = world.network.link(name);
    this.agents = new Agents(this, world);
    this.watchdog = new WatchdogDevice(this, world);
  }

  holds({ name, life }: Seat): boolean {
    return name === this.name && life === this.life;
  }

  get isPaused(): boolean {
    return this.#paused !== undefined;
  }

  /** Its monotonic clock, which starts anew at each boot. */
  get now(): number {
    return Math.floor((this.#world.clock.now - this.#bootedAt) * this.rate);
  }

  get instant(): Instant {
    return { now: this.now, wall: Math.floor(EPOCH + this.#world.clock.now + this.wallStepMs) };
  }

  /** Its monotonic clock goes on from where it is. */
  setRate(rate: number): void {
    this.#bootedAt = this.#world.clock.now - (this.now + 1) / rate;
    this.rate = rate;
  }

  /** Runs something on this machine later by its own clock: never after a power cut, and not while it is paused. */
  after(delayMs: number, step: () => void): void {
    const boots = this.#boots;
    this.#world.clock.after(delayMs / this.rate, () => {
      if (boots === this.#boots) this.soon(step);
    });
  }

  soon(step: () => void): void {
    if (this.#paused) this.#paused.push(step);
    else step();
  }

  /** Powers it on if it is off, and starts its daemon if that is not running. */
  boot(): void {
    if (this.isHeldOff || this.isDismissed || this.daemon || this.isPaused) return;
    this.#world.note(`${this.name} ${this.isOn ? "restarts its daemon" : "boots"}`);
    if (!this.isOn) {
      this.#bootedAt = this.#world.clock.now;
      this.deadFeeds.clear();
    }
    this.isOn = true;
    this.runsServers = !this.isDiskRuined;
    if (this.isDiskRuined) this.#world.note(`${this.name} refuses to start without its ledger`);
    else this.daemon = new Daemon(this, this.#unsynced ?? this.disk, this.#world);
  }

  powerOff(): void {
    if (!this.isOn) return;
    this.#world.happen("power cuts", `${this.name} loses power`);
    if (this.agents.promoted.size > 0) this.#world.happen("power cuts of a promoted node");
    this.#boots++;
    this.isOn = false;
    this.#paused = undefined;
    this.watchdog.powerOff();
    this.#endDaemon();
    this.#endServers();
    this.journal.clear();
    this.fenceAgents.clear();
    this.attributes = undefined;
    this.agents.powerOff();
    const unsynced = this.#unsynced;
    this.#unsynced = undefined;
    if (unsynced && this.#world.random.chance(this.#world.odds.unsyncedSurvives)) this.#sync(unsynced);
    this.endedUpTo = this.disk.incarnation;
  }

  /** Its agents and services live on. */
  crash(): void {
    if (!this.daemon) return;
    this.#world.happen("daemon crashes", `${this.name}'s daemon crashes`);
    this.#endDaemon();
  }

  shutDown(): void {
    if (!this.daemon) return;
    this.endedUpTo = this.daemon.incarnation;
    this.daemon.handle({ type: "leave" });
  }

  daemonExited(dismissed: boolean): void {
    if (dismissed) this.#world.happen("dismissed daemons", `${this.name}'s daemon exits, dismissed`);
    else this.#world.happen("clean shutdowns", `${this.name}'s daemon exits`);
    this.isDismissed = dismissed;
    this.#endDaemon();
    this.#endServers();
  }

  /** A command changes its disk while no daemon runs. */
  rewrite(ballot: Ballot): void {
    this.disk = ballot;
    this.#unsynced = undefined;
  }

  pause(): void {
    if (!this.isOn || this.#paused) return;
    this.#world.happen("pauses", `${this.name} pauses`);
    this.#paused = [];
  }

  resume(): void {
    const steps = this.#paused;
    if (!steps) return;
    this.#world.note(`${this.name} resumes`);
    this.#paused = undefined;
    const boots = this.#boots;
    for (const step of steps) if (boots === this.#boots) this.soon(step);
  }

  save(ballot: Ballot, onSynced: () => void): void {
    const { daemon } = this;
    const write = (): void => {
      if (daemon !== this.daemon) return;
      if (this.isDiskFull) return this.after(1000, write);
      this.#unsynced = ballot;
      this.after(this.#world.random.between(1, 6 + this.diskDelayMs), () => {
        if (daemon !== this.daemon) return;
        this.#unsynced = undefined;
        this.#sync(ballot);
        onSynced();
      });
    };
    write();
  }

  noteWarning(resource: string, warning: Instance, onEnd: (isSynced: boolean) => void): void {
    const { daemon, isDiskFull } = this;
    this.after(isDiskFull ? 1000 : 3 + this.diskDelayMs, () => {
      if (daemon !== this.daemon) return;
      if (!isDiskFull) this.warnings.set(resource, warning);
      onEnd(!isDiskFull);
    });
  }

  #endDaemon(): void {
    this.daemon = undefined;
    this.link.onPush = undefined;
    this.watchdog.close();
  }

  #endServers(): void {
    if (this.runsServers) this.#world.copies?.serversEnded(this);
    this.runsServers = false;
  }

  #sync(ballot: Ballot): void {
    this.disk = ballot;
    this.#world.checker.synced(this, ballot);
  }
}
