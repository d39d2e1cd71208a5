import { LIMITS } from "../../cib/limits.ts";
import type { Timing } from "../../cib/windows.ts";
import type { Calendar } from "../../cluster/windows.ts";

const GAPS_KEPT = 16;

/** Nothing opens after `from` and before `next`. */
interface Gap {
  readonly from: number;
  readonly next: number;
}

/** When windows open. The calendar is slow beside a plan, so its answers are kept. */
export class Timetable {
  readonly #calendar: Calendar;
  readonly #gaps = new Map<string, readonly Gap[]>();

  constructor(calendar: Calendar) {
    this.#calendar = calendar;
  }

  /** Infinity if there is none. */
  next(timing: Timing, wall: number): number {
    const key = `${timing.timeZone} ${timing.cron}`;
    const gaps = this.#gaps.get(key) ?? [];
    const known = gaps.find(({ from, next }) => from <= wall && wall < next);
    if (known) return known.next;
    const next = this.#calendar(timing, wall);
    if (this.#gaps.size > 2 * LIMITS.windows) this.#gaps.clear();
    this.#gaps.set(key, [{ from: wall, next }, ...gaps].slice(0, GAPS_KEPT));
    return next;
  }

  upcoming(timing: Timing, wall: number, count: number): number[] {
    const times: number[] = [];
    for (let at = this.next(timing, wall); at < Infinity; at = this.next(timing, at)) {
      if (times.push(at) === count) break;
    }
    return times;
  }

  /** The last opening later than `after` and no later than `wall`. There may be very many, so it bisects. */
  latest(timing: Timing, after: number, wall: number): number | undefined {
    let latest: number | undefined;
    let bound = wall;
    for (let at = this.next(timing, after); at <= wall; at = this.next(timing, latest)) {
      const middle = Math.floor((at + bound) / 2);
      const later = this.next(timing, middle);
      if (later > wall) bound = middle;
      latest = later > wall ? at : later;
    }
    return latest;
  }
}
