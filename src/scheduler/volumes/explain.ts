import type { Schedule } from "../schedule.ts";

/** One clause for a claim that is not bound. */
export function whyPending({ seating }: Schedule, key: string): string {
  return seating.bindings.some(({ claim }) => claim === key) ? "it is about to be bound" : "no volume fits";
}
