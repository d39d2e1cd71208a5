import { Violation } from "./violation.ts";

/** Several times what the busiest sound history needs. */
const ALARM_LIMIT = 500_000;

interface Alarm {
  readonly at: number;
  readonly order: number;
  readonly ring: () => void;
}

/** True time, in milliseconds. It jumps from one alarm to the next, which a binary heap keeps in order. */
export class Clock {
  now = 0;
  readonly #heap: Alarm[] = [];
  #alarms = 0;

  after(delayMs: number, ring: () => void): void {
    const heap = this.#heap;
    const alarm = { at: this.now + Math.max(0, delayMs), order: this.#alarms++, ring };
    let place = heap.length;
    while (place > 0 && isEarlier(alarm, heap[(place - 1) >> 1])) {
      heap[place] = heap[(place - 1) >> 1];
      place = (place - 1) >> 1;
    }
    heap[place] = alarm;
  }

  /** Runs for at most this long, and says whether `done` came true. It is asked after every step. */
  run(forMs: number, done?: () => boolean): boolean {
    const until = this.now + forMs;
    while (!done?.()) {
      if (this.#heap.length === 0 || this.#heap[0].at > until) {
        this.now = until;
        return false;
      }
      const alarm = this.#takeFirst();
      this.now = alarm.at;
      if (this.#alarms > ALARM_LIMIT) throw new Violation("G6: the cluster is busy without end");
      alarm.ring();
    }
    return true;
  }

  #takeFirst(): Alarm {
    const heap = this.#heap;
    const first = heap[0];
    const last = heap.pop()!;
    if (heap.length === 0) return first;
    let place = 0;
    for (let child = 1; child < heap.length; child = 2 * place + 1) {
      if (child + 1 < heap.length && isEarlier(heap[child + 1], heap[child])) child++;
      if (!isEarlier(heap[child], last)) break;
      heap[place] = heap[child];
      place = child;
    }
    heap[place] = last;
    return first;
  }
}

function isEarlier(a: Alarm, b: Alarm): boolean {
  return a.at < b.at || (a.at === b.at && a.order < b.order);
}
