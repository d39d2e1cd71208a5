// A machine's watchdog device, as Linux presents one. It goes on counting while the machine is paused.
import type { WatchdogTerms } from "../../src/cluster/ledger.ts";
import type { Machine } from "./machine.ts";
import type { World } from "./world.ts";

export class WatchdogDevice {
  /** What it was armed with since this boot. A daemon notes that on disk for the next one. */
  terms: WatchdogTerms | undefined;
  /** It cannot be opened. */
  isMissing = false;
  readonly #machine: Machine;
  readonly #world: World;
  #isOpen = false;
  #firesAt = Infinity;
  #looksAt = Infinity;

  constructor(machine: Machine, world: World) {
    this.#machine = machine;
    this.#world = world;
  }

  /** The first feed of each daemon opens it, and is told how that went. */
  feed(terms: WatchdogTerms, onOpened: (error?: string) => void): void {
    if (!this.#isOpen) {
      if (this.isMissing) return onOpened("there is no such device");
      if (!this.terms) this.#world.happen("watchdogs armed", `${this.#machine.name} arms its watchdog`);
      this.terms = terms;
      this.#isOpen = true;
      onOpened();
    }
    this.#restart();
  }

  /** Its daemon has ended without disarming it. The kernel then feeds it one last time. */
  close(): void {
    if (this.#isOpen) this.#restart();
    this.#isOpen = false;
  }

  disarm(): void {
    if (this.terms) this.#world.happen("watchdogs disarmed", `${this.#machine.name} disarms its watchdog`);
    this.powerOff();
  }

  powerOff(): void {
    this.terms = undefined;
    this.#isOpen = false;
    this.#firesAt = Infinity;
  }

  #restart(): void {
    this.#firesAt = this.#world.clock.now + this.terms!.timeoutMs / this.#machine.rate;
    if (this.#firesAt < this.#looksAt) this.#lookAt(this.#firesAt);
  }

  /** One alarm serves many feeds. */
  #lookAt(time: number): void {
    const world = this.#world;
    this.#looksAt = time;
    world.clock.after(time - world.clock.now, () => {
      if (this.#looksAt !== time) return;
      this.#looksAt = Infinity;
      if (this.#firesAt === Infinity) return;
      if (this.#firesAt > time) return this.#lookAt(this.#firesAt);
      const kind = this.#machine.isPaused ? "watchdog resets during a pause" : "watchdog resets";
      world.happen(kind, `${this.#machine.name}'s watchdog resets it`);
      this.#machine.powerOff();
      world.onFenced?.(this.#machine);
    });
  }
}
