// Stands where `src/daemon` stands: it gives the shipped `Node` a clock, a disk, the store and agents.
import type { AttributeCall, AttributeReply } from "../../src/cluster/attributes.ts";
import type { Sighting } from "../../src/cluster/messages.ts";
import { Pacer } from "../../src/cluster/pacer.ts";
import { HEARTBEAT_MS } from "../../src/cluster/time.ts";
import type { Ballot } from "../../src/cluster/voter.ts";
import type { NodeEffect, NodeEvent } from "../../src/node/events.ts";
import { Node } from "../../src/node/node.ts";
import type { Machine } from "./machine.ts";
import type { World } from "./world.ts";

/** How often in a row a node may ask to be advanced again at once. */
const SPIN_LIMIT = 50;

/** Lies in wait for an effect, and springs just before it is carried out. */
export interface Trap {
  readonly catches: (effect: NodeEffect, daemon: Daemon) => boolean;
  readonly spring: (machine: Machine) => void;
}

export class Daemon {
  readonly node: Node;
  readonly machine: Machine;
  readonly incarnation: number;
  readonly #world: World;
  readonly #pacer = new Pacer();
  readonly #callers = new Map<number, (reply: AttributeReply) => void>();
  #calls = 0;
  /** While its main thread hangs, what that would have done. */
  #hung: (() => void)[] | undefined;
  #timerAt = Infinity;
  #spins = 0;
  #isAdvanceDue = false;
  #leads: number | undefined;

  constructor(machine: Machine, ballot: Ballot, world: World) {
    this.machine = machine;
    this.#world = world;
    this.incarnation = ballot.incarnation + 1;
    const { journal, agents, watchdog } = machine;
    const left = {
      instances: [...journal.values()],
      warnings: [...machine.warnings.values()],
      survivors: agents.survivors(),
      fencing: [...new Set([...machine.fenceAgents].map(({ target }) => target))],
      watchdog: watchdog.terms,
      attributes: machine.attributes,
      calendar: world.calendar,
    };
    this.node = new Node(machine.name, ballot, left, machine.now);
    machine.link.onPush = this.handle;
    this.#advanceSoon();
    machine.after(world.random.between(5, HEARTBEAT_MS), this.#tick);
  }

  get #isAlive(): boolean {
    return this.machine.daemon === this;
  }

  hang(): void {
    this.#world.happen("hung main threads", `${this.machine.name}'s main thread hangs`);
    this.#hung ??= [];
  }

  unhang(): void {
    const steps = this.#hung ?? [];
    this.#hung = undefined;
    for (const step of steps) this.#onMainThread(step);
  }

  readonly handle = (event: NodeEvent): void => {
    this.#onMainThread(() => {
      this.node.handle(event, this.machine.instant);
      this.#advanceSoon();
    });
  };

  /** What `crm_attribute` does on this machine. If the daemon dies first, no reply comes. */
  callAttribute(call: AttributeCall, onReply: (reply: AttributeReply) => void = () => undefined, node?: string): void {
    const id = ++this.#calls;
    this.#callers.set(id, onReply);
    this.handle({ type: "attribute", id, node, call });
  }

  #onMainThread(step: () => void): void {
    if (!this.#isAlive) return;
    if (this.machine.isPaused) this.machine.soon(() => this.#onMainThread(step));
    else if (this.#hung) this.#hung.push(step);
    else step();
  }

  #advanceSoon(): void {
    if (this.#isAdvanceDue) return;
    this.#isAdvanceDue = true;
    this.#world.clock.after(this.#world.random.between(0.1, this.machine.reactionMs), () =>
      this.#onMainThread(this.#advance),
    );
  }

  readonly #advance = (): void => {
    this.#isAdvanceDue = false;
    const effects = this.node.advance(this.machine.instant);
    const { wakeAt } = this.node;
    this.#spins = wakeAt <= this.machine.now ? this.#spins + 1 : 0;
    if (this.#spins > SPIN_LIMIT) this.#world.checker.fail("G6", `${this.machine.name}'s daemon never comes to rest`);
    if (wakeAt < this.#timerAt) {
      this.#timerAt = wakeAt;
      this.machine.after(Math.max(1, wakeAt - this.machine.now + 1), () => {
        if (this.#timerAt !== wakeAt) return;
        this.#timerAt = Infinity;
        this.#advanceSoon();
      });
    }
    this.#performFrom(effects, 0);
  };

  #performFrom(effects: readonly NodeEffect[], first: number): void {
    for (let i = first; i < effects.length; i++) {
      const { trap } = this.#world;
      if (trap?.catches(effects[i], this)) {
        this.#world.trap = undefined;
        trap.spring(this.machine);
        return this.#onMainThread(() => this.#performFrom(effects, i));
      }
      this.#perform(effects[i]);
      if (!this.#isAlive) return;
    }
  }

  #perform(effect: NodeEffect): void {
    const { machine, handle } = this;
    const { link, agents, journal } = machine;
    this.#world.checker.effect(machine, effect);
    if (machine.isMainConnectionBroken && ["post", "fetch", "collect", "answer"].includes(effect.type)) return;
    switch (effect.type) {
      case "pulse":
        this.#pacer.update(effect.pulse);
        if (this.#leads !== undefined && this.#leads !== effect.pulse.leads) machine.after(1, this.#beat);
        this.#leads = effect.pulse.leads;
        return;
      case "save":
        if (effect.ballot.candidate === machine.name && effect.ballot.term > machine.disk.term) {
          this.#world.happen("candidacies", `${machine.name} stands for term ${effect.ballot.term}`);
        }
        return machine.save(effect.ballot, () => handle({ type: "saved" }));
      case "post":
        return link.post(effect.notice);
      case "fetch":
        return link.call(
          (store) => link.audibleNotices(store.fetch(effect.slots)),
          (notices) => handle({ type: "fetched", notices }),
        );
      case "collect":
        return link.call(
          (store) => store.collect(),
          (requests) => handle({ type: "collected", requests }),
        );
      case "answer":
        return link.call((store) => store.answer(effect.answer));
      case "remember":
        if (effect.instance) journal.set(effect.resource, effect.instance);
        else journal.delete(effect.resource);
        return;
      case "note-warning":
        return machine.noteWarning(effect.resource, effect.warning, (isSynced) =>
          handle({ type: "warning-noted", resource: effect.resource, isSynced }),
        );
      case "erase-warning":
        return void machine.warnings.delete(effect.resource);
      case "keep":
        machine.attributes = effect.attributes;
        return;
      case "reply":
        this.#callers.get(effect.id)?.(effect.reply);
        this.#callers.delete(effect.id);
        return;
      case "run":
        return agents.run(effect.call, (result) =>
          handle({ type: "exited", resource: effect.call.resource.id, result }),
        );
      case "describe":
        return;
      case "outwait":
        return agents.outwait(effect.resource, () => handle({ type: "outwaited", resource: effect.resource }));
      case "fence":
        return this.#world.fences.run(machine, effect.shot.call, (result) =>
          handle({ type: "fenced", shot: effect.shot, result }),
        );
      case "outwait-fence":
        return this.#world.fences.outwait(machine, effect.target, () =>
          handle({ type: "fence-outwaited", target: effect.target }),
        );
      case "feed":
        return machine.watchdog.feed(effect.terms, (error) => handle({ type: "watchdog", error }));
      case "disarm":
        return machine.watchdog.disarm();
      case "record":
        return this.#world.record(machine, effect.happening);
      case "exit":
        return machine.daemonExited(effect.dismissed);
    }
  }

  readonly #tick = (): void => {
    if (!this.#isAlive) return;
    this.machine.after(HEARTBEAT_MS, this.#tick);
    this.#beat();
  };

  readonly #beat = (): void => {
    const heartbeat = this.#isAlive ? this.#pacer.beat(this.machine.now) : undefined;
    if (heartbeat) this.machine.link.beat(heartbeat, this.#sighted);
  };

  readonly #sighted = (sighting: Sighting): void => {
    this.#pacer.expectAnswer(this.machine.now);
    this.#onMainThread(() => {
      this.node.handle(
        { type: "sighted", sighting: this.machine.link.audibleSighting(sighting) },
        this.machine.instant,
      );
      if (!this.#isAdvanceDue) this.#advance();
    });
  };
}
