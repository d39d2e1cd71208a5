import type { Instant } from "../cluster/time.ts";

const LEAST_JUMP_MS = 5000;
const WARN_FOR_MS = 600_000;

/** Notices when the wall clock jumps. No rule of the protocol reads it, but date rules, schedules and certificates do. */
export class WallClock {
  readonly #onJump: (byMs: number) => void;
  #offset: number | undefined;
  #jump: { readonly byMs: number; readonly at: number } | undefined;

  constructor(onJump: (byMs: number) => void) {
    this.#onJump = onJump;
  }

  get recentJumpMs(): number | undefined {
    return this.#jump?.byMs;
  }

  observe({ now, wall }: Instant): void {
    const byMs = Math.round(wall - now - (this.#offset ?? wall - now));
    this.#offset = wall - now;
    if (Math.abs(byMs) >= LEAST_JUMP_MS) {
      this.#jump = { byMs, at: now };
      this.#onJump(byMs);
    } else if (this.#jump && now - this.#jump.at >= WARN_FOR_MS) {
      this.#jump = undefined;
    }
  }
}
