// The agents and services of one machine. `services` and `promoted` are the truth that the checker goes by.
import type { AgentCall } from "../../src/cib/definition.ts";
import { primitiveIdOf } from "../../src/cib/resources.ts";
import type { AgentResult } from "../../src/cib/status.ts";
import type { Machine } from "./machine.ts";
import type { World } from "./world.ts";

/** A volume's chore may take ten minutes to time out, which is longer than a history waits for the cluster to recover. */
const LONGEST_HANG_MS = 60_000;

/** What a scenario has the next runs of an agent do, where a seed would draw it. */
export interface Conduct {
  readonly takesMs?: number;
  readonly fails?: boolean;
}

const exit = (rc: number, exitReason?: string): AgentResult => ({ ending: "exited", rc, exitReason });
const [OK, NOT_RUNNING, PROMOTED, FAILED] = [exit(0), exit(7), exit(8), exit(1, "bad luck")];
const TIMED_OUT: AgentResult = { ending: "timeout", rc: 1 };

/** The agents that hold a lock on the storage. */
const LOCKS = new Set(["volume", "rbd", "pv"]);

export const USUAL_MERIT = 5;
/** What a `stateful` agent adds to its promotion score while it is promoted. */
const INCUMBENCY = 5;

export class Agents {
  /** What runs, or may, with the `tag` parameter it was started with. An agent sees only a service with its own tag. */
  readonly services = new Map<string, string>();
  /** The services that are promoted, or may be: from the launch of a promote to the end of a demote or a stop. */
  readonly promoted = new Set<string>();
  /** The promotion score that a `stateful` agent gives a service here. Without one it deletes the score. */
  merit: number | undefined = USUAL_MERIT;
  readonly #machine: Machine;
  readonly #world: World;
  /** The agents in flight, and who waits for each. They outlive a daemon. */
  readonly #running = new Map<string, { readonly call: AgentCall; readonly waiters: (() => void)[] }>();
  /** The migrations on their way here. A power cut breaks them off. */
  readonly #inbound = new Set<AgentCall>();
  /** The chores that have been done here, and not been stopped since. */
  readonly #chores = new Set<string>();

  constructor(machine: Machine, world: World) {
    this.#machine = machine;
    this.#world = world;
  }

  survivors(): string[] {
    return [...this.#running.keys()];
  }

  inFlight(resource: string): AgentCall | undefined {
    return this.#running.get(resource)?.call;
  }

  outwait(resource: string, onEnd: () => void): void {
    const running = this.#running.get(resource);
    this.#world.happen("agents that outlived a daemon", `${this.#machine.name} waits for the old agent of ${resource}`);
    if (running) running.waiters.push(onEnd);
    else onEnd();
  }

  powerOff(): void {
    this.#world.checker.drains.poweredOff(this.#machine);
    this.services.clear();
    this.promoted.clear();
    this.#inbound.clear();
    this.#chores.clear();
    this.#running.clear();
  }

  /** The lanes in which a primitive runs here. */
  lanesOf(id: string): string[] {
    return [...this.services.keys()].filter((lane) => primitiveIdOf(lane) === id);
  }

  /** A service ends by itself. */
  die(id: string): void {
    for (const lane of this.lanesOf(id).filter((each) => !this.inFlight(each))) {
      this.#end(lane);
      this.#world.happen("services that died", `${lane} dies on ${this.#machine.name}`);
    }
  }

  /** What `crm_attribute --promotion` does. It is lost if no daemon runs. */
  setScore(lane: string, score: number | undefined): void {
    const name = `master-${lane}`;
    this.#machine.daemon?.callAttribute(
      score === undefined ? { type: "delete", name } : { type: "set", name, value: String(score) },
    );
  }

  run(call: AgentCall, onExit: (result: AgentResult) => void): void {
    const { resource, operation } = call;
    const { takesMs = 20, fails = false } = this.#world.conductOf(call, this.#machine) ?? this.#draw(call);
    this.#world.checker.launched(this.#machine, call);
    const running = { call, waiters: [] as (() => void)[] };
    this.#running.set(resource.id, running);
    if (operation.action === "start" && resource.agent.type !== "provision")
      this.services.set(resource.id, resource.parameters.tag ?? "");
    if (operation.action === "promote" && this.#sees(call)) this.promoted.add(resource.id);
    const target = this.#targetOf(call);
    if (target?.isOn) target.agents.#inbound.add(call);

    const hangs = takesMs >= operation.timeoutMs;
    this.#machine.after(Math.min(takesMs, operation.timeoutMs), () => {
      this.#running.delete(resource.id);
      const result = fails || hangs ? this.#fail(call, hangs) : this.#succeed(call);
      if (target) target.agents.#inbound.delete(call);
      if (resource.agent.type === "stateful" && !hangs) this.#advertise(call);
      this.#world.checker.drains.exited(this.#machine, call, result);
      onExit(result);
      for (const waiter of running.waiters) waiter();
    });
  }

  #draw({ operation }: AgentCall): Conduct {
    const { random, odds } = this.#world;
    const luck = operation.action === "stop" ? 0.5 : operation.intervalMs > 0 ? 0.2 : 1;
    if (random.chance(odds.agentHangs * luck)) {
      return operation.timeoutMs > LONGEST_HANG_MS ? { takesMs: LONGEST_HANG_MS, fails: true } : { takesMs: Infinity };
    }
    const takesMs = random.chance(odds.agentIsSlow) ? random.between(300, 3500) : random.between(5, 100);
    return { takesMs, fails: random.chance(odds.agentFails * luck) };
  }

  #succeed(call: AgentCall): AgentResult {
    const { id, agent } = call.resource;
    if (agent.type === "provision") return this.#doChore(call);
    const isMine = this.#sees(call);
    const volumes = LOCKS.has(agent.type) ? this.#world.volumes : undefined;
    switch (call.operation.action) {
      case "start":
        if (volumes?.take(this.#machine, call) !== false) return OK;
        this.#end(id);
        return exit(1, "another node holds the lock");
      case "stop":
        if (isMine) this.#end(id);
        volumes?.release(this.#machine, id);
        return OK;
      case "demote":
        if (isMine) this.promoted.delete(id);
        return isMine ? OK : NOT_RUNNING;
      case "promote":
      case "migrate_from":
        return isMine ? OK : NOT_RUNNING;
      case "migrate_to":
        return this.#send(call) ? OK : exit(1, "it cannot be sent");
      case "notify":
        return OK;
      default:
        if (!isMine) return NOT_RUNNING;
        if (this.promoted.has(id)) return PROMOTED;
        return volumes?.isHeldBy(this.#machine, id) === false ? exit(1, "the lock is gone") : OK;
    }
  }

  #doChore(call: AgentCall): AgentResult {
    const [{ id }, { action }] = [call.resource, call.operation];
    if (action === "stop") this.#chores.delete(id);
    if (action === "start") {
      this.#chores.add(id);
      this.#world.storage.choreDone(call);
    }
    return action === "monitor" && !this.#chores.has(id) ? NOT_RUNNING : OK;
  }

  /** An action that fails may or may not leave the service running, promoted, or where it was. */
  #fail(call: AgentCall, hangs: boolean): AgentResult {
    const [{ id, agent }, { action }] = [call.resource, call.operation];
    const mayChange = action !== "monitor" && action !== "notify" && !LOCKS.has(agent.type);
    if (mayChange && this.#world.random.chance(this.#world.odds.failureEndsService)) {
      if (action === "promote" || action === "demote") this.promoted.delete(id);
      else if (action === "migrate_to") this.#send(call);
      else this.#end(id);
    }
    return hangs ? TIMED_OUT : FAILED;
  }

  #sees({ resource }: AgentCall): boolean {
    return this.services.get(resource.id) === (resource.parameters.tag ?? "");
  }

  #end(lane: string): void {
    this.services.delete(lane);
    this.promoted.delete(lane);
  }

  #advertise(call: AgentCall): void {
    const { id } = call.resource;
    const bonus = this.promoted.has(id) ? INCUMBENCY : 0;
    this.setScore(id, this.#sees(call) && this.merit !== undefined ? this.merit + bonus : undefined);
  }

  #targetOf({ resource, operation }: AgentCall): Machine | undefined {
    return operation.action === "migrate_to" ? this.#world.machine(resource.meta.migrate_target) : undefined;
  }

  /** As with a virtual machine, the service moves as `migrate_to` ends, and no agent runs on the target for that. */
  #send(call: AgentCall): boolean {
    const [{ id, parameters }, target] = [call.resource, this.#targetOf(call)!];
    if (!this.#sees(call) || !target.agents.#inbound.has(call) || target.isPaused) return false;
    this.#end(id);
    this.#world.checker.arrives(target, id);
    target.agents.services.set(id, parameters.tag ?? "");
    this.#world.happen("live migrations", `${id} migrates from ${this.#machine.name} to ${target.name}`);
    return true;
  }
}
