// The agents and services of one machine. `services` is the truth that the checker goes by.
import type { AgentCall } from "../../src/cib/definition.ts";
import type { AgentResult } from "../../src/cib/status.ts";
import type { Machine } from "./machine.ts";
import type { World } from "./world.ts";

/** What a scenario has the next runs of an agent do, where a seed would draw it. */
export interface Conduct {
  readonly takesMs?: number;
  readonly fails?: boolean;
}

const exit = (rc: number, exitReason?: string): AgentResult => ({ ending: "exited", rc, exitReason });
const [OK, NOT_RUNNING, FAILED] = [exit(0), exit(7), exit(1, "bad luck")];
const TIMED_OUT: AgentResult = { ending: "timeout", rc: 1 };

export class Agents {
  /** What runs, or may, with the `tag` parameter it was started with. An agent sees only a service with its own tag. */
  readonly services = new Map<string, string>();
  readonly #machine: Machine;
  readonly #world: World;
  /** The agents in flight, and who waits for each. They outlive a daemon. */
  readonly #running = new Map<string, { readonly call: AgentCall; readonly waiters: (() => void)[] }>();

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
    this.services.clear();
    this.#running.clear();
  }

  /** A service ends by itself. */
  die(resource: string): void {
    if (this.inFlight(resource) || !this.services.delete(resource)) return;
    this.#world.happen("services that died", `${resource} dies on ${this.#machine.name}`);
  }

  run(call: AgentCall, onExit: (result: AgentResult) => void): void {
    const { resource, operation } = call;
    const { takesMs = 20, fails = false } = this.#world.conductOf(call, this.#machine) ?? this.#draw(call);
    this.#world.checker.launched(this.#machine, call);
    const running = { call, waiters: [] as (() => void)[] };
    this.#running.set(resource.id, running);
    if (operation.action === "start") this.services.set(resource.id, resource.parameters.tag ?? "");

    const hangs = takesMs >= operation.timeoutMs;
    this.#machine.after(Math.min(takesMs, operation.timeoutMs), () => {
      this.#running.delete(resource.id);
      const result = fails || hangs ? this.#fail(call, hangs) : this.#succeed(call);
      onExit(result);
      for (const waiter of running.waiters) waiter();
    });
  }

  #draw({ operation }: AgentCall): Conduct {
    const { random, odds } = this.#world;
    const luck = operation.action === "stop" ? 0.5 : operation.intervalMs > 0 ? 0.2 : 1;
    if (random.chance(odds.agentHangs * luck)) return { takesMs: Infinity };
    const takesMs = random.chance(odds.agentIsSlow) ? random.between(300, 3500) : random.between(5, 100);
    return { takesMs, fails: random.chance(odds.agentFails * luck) };
  }

  #succeed(call: AgentCall): AgentResult {
    const { id, parameters, agent } = call.resource;
    const isMine = this.services.get(id) === (parameters.tag ?? "");
    const volumes = agent.type === "volume" ? this.#world.volumes : undefined;
    switch (call.operation.action) {
      case "start":
        if (volumes?.take(this.#machine, call) !== false) return OK;
        this.services.delete(id);
        return exit(1, "another node holds the lock");
      case "stop":
        if (isMine) this.services.delete(id);
        volumes?.release(this.#machine, id);
        return OK;
      default:
        if (!isMine) return NOT_RUNNING;
        return volumes?.isHeldBy(this.#machine, id) === false ? exit(1, "the lock is gone") : OK;
    }
  }

  /** A start or a stop that fails may or may not leave the service running. */
  #fail({ resource, operation }: AgentCall, hangs: boolean): AgentResult {
    const mayEnd = operation.action !== "monitor" && resource.agent.type !== "volume";
    if (mayEnd && this.#world.random.chance(this.#world.odds.failureEndsService)) this.services.delete(resource.id);
    return hangs ? TIMED_OUT : FAILED;
  }
}
