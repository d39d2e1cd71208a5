import { createTask } from "node-cron";
import type { Calendar } from "../cluster/windows.ts";

const HALF_HOUR_MS = 1_800_000;

/** A task's published methods count from the present alone, and a new controller has to look back. */
interface Matching {
  readonly timeMatcher: { getNextMatch(after: Date): Date };
}

/** No task is ever started: the controller wakes itself, and the ledger says what has been done. */
export const calendar: Calendar = ({ cron, timeZone }, wall) => {
  try {
    const task = createTask(cron, () => undefined, { timezone: timeZone });
    const { timeMatcher } = task as unknown as Matching;
    void task.destroy();
    // Asked within the hour that is about to be repeated, node-cron overlooks the repeat. So ask from before it, too.
    const edge = wall - (wall % HALF_HOUR_MS) - 1000;
    const times = [wall, edge, edge - HALF_HOUR_MS].map((from) => timeMatcher.getNextMatch(new Date(from)).getTime());
    return Math.min(...times.filter((time) => time > wall));
  } catch {
    // The time never comes, like one that summer time always skips; or this release of Node lacks the zone.
    return Infinity;
  }
};
