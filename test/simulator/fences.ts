// Fence devices. They may fail, hang, cut late or answer late, but they never confirm a cut that they did not make.
// One named feed-… switches one of a machine's two power feeds. Any other cuts the whole machine.
import type { FenceCall } from "../../src/cib/definition.ts";
import type { AgentResult } from "../../src/cib/status.ts";
import type { Machine } from "./machine.ts";
import type { World } from "./world.ts";

export interface FenceConduct {
  /** When the power goes, counted from the launch. It goes even if the machine that asked is gone by then. */
  readonly cutsAfterMs?: number;
  readonly answersAfterMs: number;
  readonly confirms: boolean;
}

const FEEDS = 2;
const FAILS: FenceConduct = { answersAfterMs: 250, confirms: false };

export class Fences {
  /** What a scenario has the devices do, where a seed would draw it. */
  conduct: FenceConduct | undefined;
  /** The devices that a scenario has broken. */
  readonly broken = new Set<string>();
  readonly #world: World;

  constructor(world: World) {
    this.#world = world;
  }

  run(from: Machine, call: FenceCall, onExit: (result: AgentResult) => void): void {
    const agent: { target: string; onEnd?: () => void } = { target: call.target };
    from.fenceAgents.add(agent);
    this.#act(from, call, (result) => {
      from.fenceAgents.delete(agent);
      onExit(result);
      agent.onEnd?.();
    });
  }

  /** Waits for the agents that run against a node now. */
  outwait(from: Machine, target: string, onEnd: () => void): void {
    this.#world.happen("fence agents that outlived a daemon", `${from.name} waits for its old fence agents`);
    const agents = [...from.fenceAgents].filter((agent) => agent.target === target);
    const check = () => agents.some((agent) => from.fenceAgents.has(agent)) || onEnd();
    for (const agent of agents) agent.onEnd = check;
    check();
  }

  #act(from: Machine, call: FenceCall, onExit: (result: AgentResult) => void): void {
    const world = this.#world;
    const { target, device, action, timeoutMs } = call;
    const victim = world.machine(target);
    if (action === "on") return this.#restore(from, victim, call, onExit);
    const conduct = this.broken.has(device.id) ? FAILS : (this.conduct ?? this.#draw());
    const { cutsAfterMs, answersAfterMs, confirms } = conduct;
    world.happen(victim === from ? "self-fences" : "fences", `fence ${target} by ${from.name}, through ${device.id}`);
    let hasCut = false;
    if (cutsAfterMs !== undefined) {
      world.clock.after(cutsAfterMs, () => {
        hasCut = true;
        if (device.id.startsWith("feed-")) {
          if (victim.deadFeeds.add(device.id).size < FEEDS) return;
          world.happen("fences through two feeds");
        }
        if (victim !== from && world.checker.isUp(victim)) world.happen("late fences", `a late fence hits ${target}`);
        victim.powerOff();
        world.onFenced?.(victim);
      });
    }
    from.after(Math.min(answersAfterMs, timeoutMs), () => {
      if (answersAfterMs >= timeoutMs) onExit({ ending: "timeout", rc: 1, exitReason: "it timed out" });
      else if (confirms && hasCut) onExit({ ending: "exited", rc: 0 });
      else onExit({ ending: "exited", rc: 1, exitReason: "the device failed" });
    });
  }

  /** It may be slow, but it acts only while its agent runs. */
  #restore(from: Machine, victim: Machine, { device, timeoutMs }: FenceCall, onExit: (result: AgentResult) => void) {
    const { answersAfterMs } = this.conduct ?? this.#draw();
    from.after(Math.min(answersAfterMs, timeoutMs), () => {
      this.#world.note(`${device.id} of ${victim.name} is switched on`);
      victim.deadFeeds.delete(device.id);
      onExit({ ending: "exited", rc: 0 });
    });
  }

  #draw(): FenceConduct {
    const { random, odds } = this.#world;
    const cutsAfterMs = random.between(20, 200);
    if (!random.chance(odds.fenceMisbehaves)) return { cutsAfterMs, answersAfterMs: 250, confirms: true };
    const lateMs = random.anyScale(500, 15_000);
    return random.pick<FenceConduct>([
      FAILS,
      { answersAfterMs: Infinity, confirms: false },
      { cutsAfterMs, answersAfterMs: 250, confirms: false },
      { cutsAfterMs: lateMs, answersAfterMs: 250, confirms: false },
      { cutsAfterMs: lateMs, answersAfterMs: lateMs * 1.1, confirms: true },
      { cutsAfterMs, answersAfterMs: lateMs, confirms: true },
    ]);
  }
}
