// A machine: its power, clocks, disk and processes.
import type { Ballot } from "../../src/cluster/voter.ts";
import type { Instant } from "../../src/cluster/time.ts";
import type { Instance } from "../../src/executor/instance.ts";
import { Agents } from "./agents.ts";
import { Daemon } from "./daemon.ts";
import type { Link } from "./network.ts";
import type { World } from "./world.ts";

export const EPOCH = Date.UTC(2030, 0, 1);

export class Machine {
  readonly name: string;
  readonly link: Link;
  readonly agents: Agents;
  isOn = false;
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
  readonly #world: World;
  #bootedAt = 0;
  #boots = 0;
  #unsynced: Ballot | undefined;
  #paused: (() => void)[] | undefined;

  constructor(name: string, ballot: Ballot, world: World) {
    this.name = name;
    this.disk = ballot;
    this.#world = world;
    this.link = world.network.link(name);
    this.agents = new Agents(this, world);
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
    if (this.isHeldOff || this.daemon || this.isPaused) return;
    this.#world.note(`${this.name} ${this.isOn ? "restarts its daemon" : "boots"}`);
    if (!this.isOn) this.#bootedAt = this.#world.clock.now;
    this.isOn = true;
    if (this.isDiskRuined) this.#world.note(`${this.name} refuses to start without its ledger`);
    else this.daemon = new Daemon(this, this.#unsynced ?? this.disk, this.#world);
  }

  powerOff(): void {
    if (!this.isOn) return;
    this.#world.happen("power cuts", `${this.name} loses power`);
    this.#boots++;
    this.isOn = false;
    this.#paused = undefined;
    this.endDaemon();
    this.journal.clear();
    this.agents.powerOff();
    const unsynced = this.#unsynced;
    this.#unsynced = undefined;
    if (unsynced && this.#world.random.chance(this.#world.odds.unsyncedSurvives)) this.#sync(unsynced);
  }

  /** Its agents and services live on. */
  crash(): void {
    if (!this.daemon) return;
    this.#world.happen("daemon crashes", `${this.name}'s daemon crashes`);
    this.endDaemon();
  }

  endDaemon(): void {
    this.daemon = undefined;
    this.link.onPush = undefined;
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

  #sync(ballot: Ballot): void {
    this.disk = ballot;
    this.#world.checker.synced(this, ballot);
  }
}
