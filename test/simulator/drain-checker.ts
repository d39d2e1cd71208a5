// The checker's record of drains: no eviction breaks a budget, and a drain that is done has emptied its node.
import type { AgentCall } from "../../src/cib/definition.ts";
import { readVolumePartId } from "../../src/cib/inventory/names.ts";
import { primitiveIdOf } from "../../src/cib/resources.ts";
import { clusterSettings, nodeSettings } from "../../src/cib/settings.ts";
import type { AgentResult } from "../../src/cib/status.ts";
import type { Drain } from "../../src/cluster/drains.ts";
import { memberOf, workerCount, type Ledger } from "../../src/cluster/ledger.ts";
import type { Orders } from "../../src/cluster/messages.ts";
import { promisesOf } from "./budgets.ts";
import type { Machine } from "./machine.ts";
import type { World } from "./world.ts";

const RUNNING_CODES = [0, 8];

/** A controller learns of a loss only a while later. So an instance gets the benefit of the doubt until it must know. */
interface Lanes {
  /** From an agent's word that it runs, until the launch of a stop that a controller has ordered. */
  readonly presumed: Set<string>;
  /** From the end of a start, until any failure or stop. */
  readonly sound: Set<string>;
  orderedToStop: readonly string[];
}

export class DrainChecker {
  /** Nothing but drains will happen, so no budget may be broken at any moment, by whatever stop. */
  isUndisturbed = false;
  readonly #world: World;
  readonly #lanes = new Map<Machine, Lanes>();
  /** What was wrong with a write as it was decided. That counts if it is ever committed. */
  readonly #flaws = new Map<string, string | undefined>();
  /** The nodes that a drain has emptied, and that have been cordoned ever since. */
  readonly #emptied = new Set<string>();
  readonly #beganAt = new Map<string, number>();

  constructor(world: World) {
    this.#world = world;
  }

  get underWay(): Drain[] {
    return underWayIn(this.#world.checker.committed);
  }

  ordered(node: string, { orders }: Orders): void {
    const stops = orders.filter(({ action }) => action === "stop");
    this.#lanesOn(this.#world.machine(node)).orderedToStop = stops.map(({ resource }) => resource);
  }

  launched(machine: Machine, { resource: { id, agent }, operation: { action } }: AgentCall): void {
    if (action === "start" && this.#emptied.has(machine.name) && agent.type !== "provision")
      this.#fail(`${id} starts on ${machine.name}, which is drained and cordoned`);
    if (action !== "stop" && action !== "migrate_to") return;
    const { presumed, sound, orderedToStop } = this.#lanesOn(machine);
    const wasSound = sound.delete(id);
    if (action !== "stop") return;
    if (orderedToStop.includes(id) || machine.daemon?.node.isController) presumed.delete(id);
    if (wasSound && this.isUndisturbed) this.#checkStop(primitiveIdOf(id));
  }

  exited(machine: Machine, { resource: { id }, operation: { action } }: AgentCall, { rc }: AgentResult): void {
    const { presumed, sound } = this.#lanesOn(machine);
    if (!RUNNING_CODES.includes(rc)) return void sound.delete(id);
    if (action === "start" || action === "migrate_from") sound.add(id);
    if (action === "start" || action === "migrate_from" || action === "monitor") presumed.add(id);
  }

  poweredOff(machine: Machine): void {
    this.#lanesOn(machine).sound.clear();
  }

  /** A controller has just drawn up this ledger. */
  written(ledger: Ledger): void {
    for (const drain of ledger.drains ?? []) {
      if (!this.#beganAt.has(drain.id)) this.#beganAt.set(drain.id, this.#world.clock.now);
      for (const [key, resources] of keyedEvictions(drain))
        if (!this.#flaws.has(key)) this.#flaws.set(key, this.#breachBy(resources, drain, ledger));
    }
  }

  committed(before: Ledger, after: Ledger): void {
    this.written(after);
    for (const node of this.#emptied)
      if (!isCordoned(after, node) || !memberOf(after, node)) this.#emptied.delete(node);
    for (const drain of after.drains ?? []) {
      const was = before.drains?.find(({ id }) => id === drain.id);
      if (was === drain) continue;
      if (!was) this.#world.happen("drains", `the drain of ${drain.node} begins`);
      if (!was && underWayIn(after).length > 1) this.#world.happen("concurrent drains");
      if (was?.outcome && was.outcome.type !== drain.outcome?.type)
        this.#fail(`the drain of ${drain.node} had ended, and goes on`);
      const known = new Map(was && keyedEvictions(was));
      for (const [key, resources] of keyedEvictions(drain).filter(([each]) => !known.has(each))) {
        this.#world.happen("evictions", `${drain.node} evicts ${resources.join(" and ")}`);
        if (this.#flaws.get(key)) this.#fail(this.#flaws.get(key));
      }
      if (drain.outcome && !was?.outcome) this.#ended(drain, after);
    }
  }

  refounded(): void {
    this.#emptied.clear();
  }

  #ended(drain: Drain, ledger: Ledger): void {
    const { node, outcome } = drain;
    const { type, reasons } = outcome;
    this.#world.happen(`drains that ended as ${type}`, [`the drain of ${node} is ${type}`, ...reasons].join(": "));
    if (type === "done") this.#checkEmptied(drain, ledger);
    else if (type !== "cancelled" && reasons.length === 0)
      this.#world.checker.fail("G6", `the drain of ${node} is ${type}, and names nothing`);
  }

  #checkEmptied(drain: Drain, ledger: Ledger): void {
    const { node, options } = drain;
    const member = memberOf(ledger, node);
    const machine = member && this.#world.machines.find((each) => each.holds(member));
    // With fencing off, nobody can know what a node runs once it has been counted down.
    if (!machine || (member.timesDown > 0 && !clusterSettings(ledger.edition.configuration).fencingEnabled)) return;
    const mayLeaveSome = options.ignoreEverywhere || options.leavePinned || options.leaveUnmanaged;
    const mustGo = (lane: string) =>
      !mayLeaveSome || (!options.leaveUnmanaged && !options.leavePinned && isEvicted(drain, lane));
    const left = [...machine.agents.services.keys()].find(mustGo);
    if (left !== undefined) this.#fail(`the drain of ${node} is done while ${left} runs there`);
    if (mayLeaveSome) return;
    // A machine that has lost power can release nothing, and a lock names its successor too.
    const hasLostPower = this.#world.machines.some(({ name, endedUpTo }) => name === node && endedUpTo > 0);
    const [held] = hasLostPower ? [] : this.#world.volumes.heldBy(machine);
    if (held !== undefined) this.#fail(`the drain of ${node} is done while the lock of ${held} names it`);
    if (isCordoned(ledger, node)) this.#emptied.add(node);
  }

  #breachBy(resources: readonly string[], drain: Drain, ledger: Ledger): string | undefined {
    if (this.#mayForce(drain)) return undefined;
    const { sound } = this.#lanesOn(this.#world.machine(drain.node));
    const taken = [...sound].map(primitiveIdOf).filter((id) => resources.includes(id));
    const staying = ledger.members.flatMap((member) => {
      const machine = this.#world.machines.find((each) => each.holds(member));
      if (!machine || member.standing.state !== "up") return [];
      const emptying = underWayIn(ledger).find(({ node }) => node === member.name);
      return [...this.#lanesOn(machine).presumed].filter((lane) => !emptying || !isEvicted(emptying, lane));
    });
    return this.#shortfall(ledger, taken, staying, `the eviction of ${resources.join(" and ")} from ${drain.node}`);
  }

  #checkStop(id: string): void {
    if (this.underWay.some((drain) => this.#mayForce(drain))) return;
    const running = [...this.#lanes.values()].flatMap(({ sound }) => [...sound]);
    const breach = this.#shortfall(this.#world.checker.committed, [id], running, `the stop of ${id}`);
    if (breach) this.#fail(breach);
  }

  #shortfall(ledger: Ledger, taken: readonly string[], lanes: readonly string[], deed: string): string | undefined {
    for (const { name, covered, required } of promisesOf(ledger.edition.configuration, workerCount(ledger))) {
      if (!taken.some((id) => covered.includes(id))) continue;
      const healthy = lanes.filter((lane) => covered.includes(primitiveIdOf(lane))).length;
      if (healthy < required) return `${deed} leaves ${healthy} healthy, and the budget ${name} needs ${required}`;
      if (healthy === required) this.#world.happen("budgets used to the full");
    }
    return undefined;
  }

  /** A new controller has only the wall clocks to tell it how old a drain is. */
  #mayForce({ id, options }: Drain): boolean {
    const { clock, machines } = this.#world;
    const isDue = clock.now - this.#beganAt.get(id) >= options.timeoutMs * 0.9;
    return options.force && (isDue || machines.some(({ wallStepMs }) => wallStepMs !== 0));
  }

  #lanesOn(machine: Machine): Lanes {
    const lanes = this.#lanes.get(machine) ?? { presumed: new Set(), sound: new Set(), orderedToStop: [] };
    this.#lanes.set(machine, lanes);
    return lanes;
  }

  #fail(what: string): never {
    return this.#world.checker.fail("G8", what);
  }
}

function underWayIn({ drains = [] }: Ledger): Drain[] {
  return drains.filter(({ outcome }) => !outcome);
}

function keyedEvictions({ id, evictions }: Drain): [key: string, resources: readonly string[]][] {
  return evictions.map(({ resources, at }) => [`${id} ${at} ${resources.join(" ")}`, resources]);
}

/** A volume's parts may stay for another consumer. */
function isEvicted({ evictions }: Drain, lane: string): boolean {
  return !readVolumePartId(lane) && evictions.some(({ resources }) => resources.includes(primitiveIdOf(lane)));
}

function isCordoned({ edition }: Ledger, node: string): boolean {
  return nodeSettings(edition.configuration, node).attributes.has("cordoned");
}
