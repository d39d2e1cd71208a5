// Fence devices. They may fail, hang, cut late or answer late, but they never confirm a cut that they did not make.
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

export class Fences {
  /** What a scenario has the devices do, where a seed would draw it. */
  conduct: FenceConduct | undefined;
  readonly #world: World;

  constructor(world: World) {
    this.#world = world;
  }

  run(from: Machine, { target, timeoutMs }: FenceCall, onExit: (result: AgentResult) => void): void {
    const world = this.#world;
    const { cutsAfterMs, answersAfterMs, confirms } = this.conduct ?? this.#draw();
    world.happen("fences", `fence ${target} by ${from.name}`);
    let hasCut = false;
    if (cutsAfterMs !== undefined) {
      world.clock.after(cutsAfterMs, () => {
        hasCut = true;
        if (world.checker.isUp(target)) world.happen("late fences", `a late fence hits ${target}`);
        world.machine(target).powerOff();
        world.onFenced?.(world.machine(target));
      });
    }
    from.after(Math.min(answersAfterMs, timeoutMs), () => {
      if (answersAfterMs >= timeoutMs) onExit({ ending: "timeout", rc: 1, exitReason: "it timed out" });
      else if (confirms && hasCut) onExit({ ending: "exited", rc: 0 });
      else onExit({ ending: "exited", rc: 1, exitReason: "the device failed" });
    });
  }

  #draw(): FenceConduct {
    const { random, odds } = this.#world;
    const cutsAfterMs = random.between(20, 200);
    if (!random.chance(odds.fenceMisbehaves)) return { cutsAfterMs, answersAfterMs: 250, confirms: true };
    const lateMs = random.anyScale(500, 15_000);
    return random.pick<FenceConduct>([
      { answersAfterMs: 250, confirms: false },
      { answersAfterMs: Infinity, confirms: false },
      { cutsAfterMs, answersAfterMs: 250, confirms: false },
      { cutsAfterMs: lateMs, answersAfterMs: 250, confirms: false },
      { cutsAfterMs: lateMs, answersAfterMs: lateMs * 1.1, confirms: true },
      { cutsAfterMs, answersAfterMs: lateMs, confirms: true },
    ]);
  }
}
