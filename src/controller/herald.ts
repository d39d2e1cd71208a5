import { audiencesOf, PHASES } from "../scheduler/notifications.ts";
import type { Action } from "../scheduler/plan.ts";
import { frontOf, rootsOf } from "./front.ts";
import { type Meta, type Notice, type Outlook, Rounds } from "./herald-rounds.ts";
import type { Situation } from "./situation.ts";

/**
 * Tells the instances of each clone with `notify=true` what is about to happen to it, and what has. A plan cannot
 * hold notifications, since the status does not show which were sent. No safety rule rests on this memory.
 */
export class Herald {
  #byClone = new Map<string, Rounds>();

  /** The notifications to order now. They must all be ordered, and the next situation must count them. */
  proclaim(situation: Situation): Notice[] {
    const known = this.#byClone;
    this.#byClone = new Map();
    for (const [id, audience] of audiencesOf(situation.plan)) {
      const rounds = known.get(id) ?? new Rounds(audience, situation);
      rounds.observe(audience, situation);
      this.#byClone.set(id, rounds);
    }

    const notices: Notice[] = [];
    const silent = new Set(this.#byClone.values());
    // The end of one clone's round may let another's begin.
    for (let moved = silent.size > 0; moved;) {
      moved = false;
      const outlook = this.#outlookOn(situation.plan.actions);
      for (const rounds of silent) {
        const due = rounds.step(outlook);
        if (!due) continue;
        moved = true;
        notices.push(...due);
        if (due.length > 0) silent.delete(rounds);
      }
    }
    return notices;
  }

  /** Whether an action that the plan would allow now has to wait for notifications. */
  holds(action: Action): boolean {
    return this.#isPreceded(action) || this.#roundsOf(action)?.admits(action) === false;
  }

  /** Notes that an action is being ordered, and gives the notification variables for its agent. */
  begin(action: Action): Meta | undefined {
    return this.#roundsOf(action)?.begin(action);
  }

  #roundsOf({ action, replica }: Action): Rounds | undefined {
    return replica && PHASES.some((phase) => phase === action) ? this.#byClone.get(replica.clone) : undefined;
  }

  #isPreceded(action: Action): boolean {
    for (const rounds of this.#byClone.values()) if (rounds.precedes(action)) return true;
    return false;
  }

  /** A round does not wait for what waits for a round, or two of them could wait for each other. */
  #outlookOn(actions: readonly Action[]): Outlook {
    const front = new Set(frontOf(actions));
    const acting = [...this.#byClone.values()].filter(({ isActing }) => isActing);
    const waitsFor = (action: Action, rounds: Rounds): boolean =>
      rounds.precedes(action) || (rounds === this.#roundsOf(action) && !rounds.admits(action));
    const held = [...front].filter((action) => !action.inFlight && acting.some((rounds) => waitsFor(action, rounds)));
    const stalled = rootsOf(actions, held);
    return {
      isDue: (action) => action.inFlight ?? (front.has(action) && !this.#isPreceded(action)),
      isStalled: (action) => stalled.has(action),
    };
  }
}
