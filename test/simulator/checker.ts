// Keeps the true history, and checks the guarantees against it. It believes disks and services, never a node's view.
import type { AgentCall } from "../../src/cib/definition.ts";
import { definitionsFor } from "../../src/cib/define.ts";
import { findResource, primitiveIdOf } from "../../src/cib/resources.ts";
import { clusterSettings } from "../../src/cib/settings.ts";
import type { Goal, Verdict } from "../../src/client/goals.ts";
import { majorityOf, type Edition, type Ledger, type Member } from "../../src/cluster/ledger.ts";
import type { Notice, Orders } from "../../src/cluster/messages.ts";
import type { Ballot } from "../../src/cluster/voter.ts";
import type { NodeEffect } from "../../src/node/events.ts";
import { DrainChecker } from "./drain-checker.ts";
import type { Machine } from "./machine.ts";
import { twoMajorities } from "./majorities.ts";
import { trailOf } from "./operator.ts";
import { ownersAllowed, promotedOn, quotaOf } from "./owners.ts";
import { Violation } from "./violation.ts";
import { isLater, type Claim } from "./volumes.ts";
import type { World } from "./world.ts";

/** A start, as it was ordered. */
interface Command {
  readonly node: string;
  readonly generation: string;
  /** Of the configuration that it was planned on. */
  readonly version: number;
  /** How often its node had been counted down by then. */
  readonly downs: number;
  launched: boolean;
}

export class Checker {
  /** The newest ledger that a majority of the disks have held. */
  committed: Ledger;
  readonly drains: DrainChecker;
  readonly #world: World;
  readonly #holders = new Map<Ledger, Set<Machine>>();
  readonly #committedEditions = new Set<Edition>();
  readonly #leaders = new Map<number, Machine>();
  /** The incarnation that each machine was last admitted as. */
  readonly #admitted = new Map<Machine, number>();
  readonly #downs = new Map<string, number>();
  readonly #starts = new Map<string, Command>();
  readonly #lastStarts = new Map<string, Command>();
  /** What a wait has reported as gone from a node, or from all of them. */
  readonly #released = new Map<string, string | undefined>();
  #haveMembersChanged = false;

  constructor(world: World, founding: Ledger) {
    this.#world = world;
    this.committed = founding;
    this.drains = new DrainChecker(world);
    this.#committedEditions.add(founding.edition);
  }

  get #isFencingOn(): boolean {
    return clusterSettings(this.committed.edition.configuration).fencingEnabled;
  }

  get editions(): Edition[] {
    return [...this.#committedEditions];
  }

  fail(guarantee: string, what: string): never {
    throw new Violation(`${guarantee}: ${what}`);
  }

  memberFor(machine: Machine): Member | undefined {
    return this.committed.members.find((member) => machine.holds(member));
  }

  isUp(machine: Machine): boolean {
    return this.memberFor(machine)?.standing.state === "up";
  }

  synced(machine: Machine, { ledger }: Ballot): void {
    const holders = this.#holders.get(ledger) ?? new Set();
    if (ledger.stamp.era === 0 || holders.has(machine)) return;
    this.#haveMembersChanged ||= ledger.members.length !== this.committed.members.length;
    const rivals = this.#haveMembersChanged && twoMajorities(this.#world.machines.filter(isInService));
    if (rivals) this.fail("G4", `there are two majorities: ${rivals}`);
    if (!ledger.members.some((member) => machine.holds(member))) return;
    this.#holders.set(ledger, holders.add(machine));
    if (holders.size === majorityOf(ledger.members.length)) this.#commit(ledger);
  }

  /** What the survivor never stored is lost, with all that was promised on the strength of it. */
  refounded(ledger: Ledger): void {
    this.committed = ledger;
    this.#committedEditions.add(ledger.edition);
    this.#released.clear();
    this.#world.storage.refounded();
    this.drains.refounded();
    for (const { name } of this.#world.machines) this.#downs.set(name, (this.#downs.get(name) ?? 0) + 1);
  }

  effect(machine: Machine, effect: NodeEffect): void {
    if (effect.type === "post") this.#posted(machine, effect.notice);
    if (effect.type === "fence" && effect.shot.call.target === machine.name && effect.shot.call.action !== "on") {
      const { noQuorumPolicy } = clusterSettings(this.committed.edition.configuration);
      if (noQuorumPolicy === "fence" || noQuorumPolicy === "suicide") return;
      this.fail("G1", `${machine.name} fences itself, so nobody will hear the result`);
    }
    if (effect.type === "exit" && effect.dismissed && this.memberFor(machine)) {
      this.fail("G4", `${machine.name} takes itself for dismissed, and its vote is still counted on`);
    }
  }

  launched(machine: Machine, call: AgentCall): void {
    const { id } = call.resource;
    const { action, intervalMs } = call.operation;
    const other = machine.agents.inFlight(id)?.operation.action;
    if (other) this.fail("G3", `${action} of ${id} overlaps its ${other} on ${machine.name}`);
    if (intervalMs === 0) this.#world.note(`${nameOf(call)} ${id} on ${machine.name}`);
    if (this.memberFor(machine)?.witness) this.fail("G1", `${machine.name} is a witness, and runs an agent`);
    this.#world.storage.launched(machine, call);
    this.drains.launched(machine, call);
    if (action === "promote") this.#checkPromotion(machine, id);
    if (action !== "start") return;
    const { version } = this.#checkSequence(machine, call);
    // A fence device owns nothing, and by default waits for no fence. Nor does a chore own anything.
    const { agent } = call.resource;
    if (agent.class !== "stonith" && agent.type !== "provision") this.arrives(machine, id, version);
  }

  /** A service is about to run on a machine, by a start that was planned on that version, or by a migration. */
  arrives(machine: Machine, lane: string, version = 0): void {
    if (!this.#isFencingOn) return;
    const editions = [...this.#committedEditions].filter((edition) => edition.version >= version);
    const allowed = Math.max(1, ...editions.map(({ configuration }) => ownersAllowed(configuration, lane)));
    const owners = this.#world.machines.filter(({ agents }) => agents.services.has(lane));
    if (owners.length >= allowed || owners.includes(machine)) {
      this.fail(
        "G1",
        `${lane} starts on ${machine.name} while it runs on ${owners.map(({ name }) => name).join(", ")}`,
      );
    }
    if (this.#isDown(machine)) this.fail("G1", `${lane} starts on ${machine.name}, which is counted down`);
    const id = primitiveIdOf(lane);
    if (this.#released.has(id) && (this.#released.get(id) ?? machine.name) === machine.name) {
      this.fail("G5", `${lane} starts on ${machine.name} after a wait reported it gone`);
    }
  }

  /** G2: only an owner that has stopped, or has been counted down since, is shut out, and only by a later start. */
  tookOver(volume: string, old: Claim, claim: Claim): void {
    const loser = this.#starts.get(old.generation)!;
    const isRunning = this.#world.machine(old.node).agents.services.has(volume);
    if (!isRunning || (this.#downs.get(old.node) ?? 0) > loser.downs) return;
    const kind = isLater(old.generation, claim.generation) ? "a stale start" : "a start";
    this.fail("G2", `${kind} on ${claim.node} takes ${volume} from its rightful owner, ${old.node}`);
  }

  acknowledged(mark: string, version: number): void {
    const { edition } = this.committed;
    if (edition.version < version || !trailOf(edition.configuration).includes(mark)) {
      this.fail("G4", `edit ${mark} was acknowledged, but a majority of the disks have never held it`);
    }
  }

  /** A stop, a ban or a delete has reported success. */
  released(id: string, node?: string): void {
    this.#world.happen("waits that reported a release");
    this.#released.set(id, node);
    this.#world.storage.released(id, node);
    for (const { name, agents } of this.#world.machines) {
      // With fencing off, nobody can know what a node runs once it has been counted down.
      const isBeyondReach = !this.#isFencingOn && (this.#downs.get(name) ?? 0) > 0;
      if (agents.lanesOf(id).length === 0 || (node ?? name) !== name || isBeyondReach) continue;
      this.fail("G5", `a wait reports ${id} gone while it runs on ${name}`);
    }
  }

  /** A standby has reported success. That promises something only while no later edit has undone it, or set maintenance. */
  vacated(node: string, version: number): void {
    const { configuration } = this.committed.edition;
    if (this.committed.edition.version !== version || !this.#isFencingOn || clusterSettings(configuration).maintenance)
      return;
    const definitions = definitionsFor(configuration, node, this.#world.machines.length);
    const isManaged = (lane: string) => definitions.get(lane)?.managed ?? true;
    const service = [...this.#world.machine(node).agents.services.keys()].find(isManaged);
    if (service !== undefined) this.fail("G5", `a wait reports ${node} empty while it runs ${service}`);
  }

  mayStartAgain(id: string): void {
    this.#released.delete(id);
  }

  waitEnded(goal: Goal, verdict: Verdict): void {
    if (verdict.type !== "pending") return;
    this.#world.happen("waits that timed out");
    if (verdict.waitingFor.length === 0) this.fail("G6", `the wait for ${goal.what} timed out, and names nothing`);
  }

  #checkPromotion(machine: Machine, lane: string): void {
    if (!this.#isFencingOn) return;
    const id = primitiveIdOf(lane);
    const promoted = promotedOn(this.#world.machines, id);
    const allowed = quotaOf(this.#world.founding, id)?.promoted ?? 0;
    if (promoted.length >= allowed && !machine.agents.promoted.has(lane)) {
      this.fail("G1", `${lane} is promoted on ${machine.name} while it is promoted on ${promoted.join(", ")}`);
    }
    if (this.#isDown(machine)) this.fail("G1", `${lane} is promoted on ${machine.name}, which is counted down`);
  }

  #commit(ledger: Ledger): void {
    const before = this.committed;
    const { era, serial } = ledger.stamp;
    // A slow disk may complete the majority for a write that has been overtaken since. It must agree with the rest.
    if (era < before.stamp.era || (era === before.stamp.era && serial < before.stamp.serial)) {
      return this.#checkDescent(ledger.edition, before.edition);
    }
    this.#checkDescent(before.edition, ledger.edition);
    this.#world.storage.committed(before.edition, ledger.edition);
    this.committed = ledger;
    this.#committedEditions.add(ledger.edition);
    for (const machine of this.#world.machines) {
      const [was, is] = [before, ledger].map(({ members }) => members.find((member) => machine.holds(member)));
      if (was !== is) this.#checkStanding(machine, was, is);
    }
    this.drains.committed(before, ledger);
  }

  /** One that is no member counts as down. */
  #checkStanding(machine: Machine, was: Member | undefined, is: Member | undefined): void {
    const { name, agents, endedUpTo } = machine;
    if (is?.standing.state === "up") this.#admitted.set(machine, is.standing.incarnation);
    const downs = was && is ? is.timesDown - was.timesDown : 0;
    if (downs < 0) this.fail("G1", `the ledger forgets that ${name} was counted down`);
    if (downs > 0) this.#downs.set(name, (this.#downs.get(name) ?? 0) + 1);
    if (!this.#isDown(machine) || !this.#isFencingOn) return;
    const [service] = agents.services.keys();
    if (service !== undefined) this.fail("G1", `${name} is counted down while it runs ${service}`);
    const hasEnded = endedUpTo >= (this.#admitted.get(machine) ?? 0) || was?.departing;
    if (was?.standing.state === "condemned" && !hasEnded) this.fail("G1", `${name} is counted down before its reset`);
  }

  #checkDescent(older: Edition, newer: Edition): void {
    if (older === newer) return;
    const [was, is] = [trailOf(older.configuration), trailOf(newer.configuration)];
    if (newer.version <= older.version || !is.startsWith(was)) {
      this.fail("G4", `committed version ${older.version} (${was}) is replaced by ${newer.version} (${is})`);
    }
    const marks = is.split(">");
    if (new Set(marks).size < marks.length) this.fail("G4", `an edit was applied twice: ${is}`);
  }

  #posted(machine: Machine, { slot, revision, body }: Notice): void {
    const { name } = machine;
    if (slot === "ledger") {
      const leader = this.#leaders.get(revision.era) ?? machine;
      if (leader !== machine)
        this.fail("G4", `${leader.name} and ${name} both write the ledger in term ${revision.era}`);
      this.#leaders.set(revision.era, machine);
      this.drains.written(body as Ledger);
    } else if (slot === "edition" && !this.#committedEditions.has(body as Edition)) {
      this.fail("G4", `${name} shows version ${(body as Edition).version}, which is not committed`);
    } else if (slot.startsWith("orders/")) {
      this.#ordered(slot.slice("orders/".length), body as Orders);
      this.drains.ordered(slot.slice("orders/".length), body as Orders);
    }
  }

  #ordered(node: string, { orders }: Orders): void {
    for (const { grant, action, resource, version } of orders) {
      const inFlight = this.#world.machine(node).agents.inFlight(resource)?.operation;
      if (action === "cleanup" && inFlight?.action === "monitor" && inFlight.intervalMs === 0) {
        this.#world.happen("cleanups during a probe");
      }
      if (grant) this.#noteStart(node, grant.generation, version);
    }
  }

  #noteStart(node: string, generation: string, version: number): void {
    if (!this.#starts.has(generation)) {
      this.#starts.set(generation, { node, generation, version, downs: this.#downs.get(node) ?? 0, launched: false });
    }
  }

  /** G3: each start that is ordered runs at most once, on its own node, and not after one that was ordered later. */
  #checkSequence({ name }: Machine, { resource, grant }: AgentCall): Command {
    const generation = grant?.generation ?? "";
    // The controller's orders to its own node need not pass through the store.
    if (this.#leaders.get(parseInt(generation))?.name === name) this.#noteStart(name, generation, 0);
    const start = this.#starts.get(generation);
    if (start?.node !== name) return this.fail("G3", `${resource.id} starts on ${name}, which nobody ordered`);
    if (start.launched) this.fail("G3", `one order starts ${resource.id} twice on ${name}`);
    const lane = `${name} ${resource.id}`;
    if (isLater(this.#lastStarts.get(lane)?.generation ?? "0.0", generation)) {
      this.fail("G3", `starts of ${resource.id} swap places on ${name}`);
    }
    const hasThatTag = ({ version, configuration }: Edition) =>
      version >= start.version &&
      findResource(configuration, primitiveIdOf(resource.id))?.parameters[0]?.values.tag === resource.parameters.tag;
    if (![...this.#committedEditions].some(hasThatTag)) {
      this.fail("G4", `${resource.id} starts on ${name} with parameters that are outdated or were never committed`);
    }
    start.launched = true;
    this.#lastStarts.set(lane, start);
    return start;
  }

  #isDown(machine: Machine): boolean {
    return (this.memberFor(machine)?.standing.state ?? "down") === "down";
  }
}

function nameOf({ operation: { action }, resource: { meta } }: AgentCall): string {
  if (action === "notify") return `notice ${meta.notify_type}-${meta.notify_operation} to`;
  return action === "monitor" ? "probe" : action;
}

function isInService({ isDiskRuined, isHeldOff, isDismissed }: Machine): boolean {
  return !isDiskRuined && !isHeldOff && !isDismissed;
}
