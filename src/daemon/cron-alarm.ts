import { schedule, type ScheduledTask } from "node-cron";
import { DAY_MS } from "../cib/values.ts";

/** A chore that is late, as after a pause of the machine, is still worth doing. */
const OPTIONS = { timezone: "UTC", suppressMissedWarning: true, missedExecutionTolerance: DAY_MS };

/** Rings on a schedule that a cluster property gives: a cron expression, or `off`. */
export class CronAlarm {
  readonly #ring: () => void;
  #expression = "off";
  #task: ScheduledTask | undefined;

  constructor(ring: () => void) {
    this.#ring = ring;
  }

  isOff(): boolean {
    return this.#expression === "off";
  }

  /** Says whether that is a change. */
  set(expression: string): boolean {
    if (expression === this.#expression) return false;
    this.#expression = expression;
    void this.#task?.destroy();
    this.#task = this.isOff() ? undefined : schedule(expression, this.#ring, OPTIONS);
    return true;
  }
}
