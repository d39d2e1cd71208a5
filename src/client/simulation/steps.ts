// A plan as `simulate` shows it: with its notifications, its recurring monitors and the reason for each step.
import type { Configuration } from "../../cib/configuration.ts";
import { formatDuration } from "../../cib/values.ts";
import { motive } from "../../scheduler/explain.ts";
import { withNotifications } from "../../scheduler/notifications.ts";
import type { Action } from "../../scheduler/plan.ts";
import type { Schedule } from "../../scheduler/schedule.ts";
import { inRunningOrder } from "./effects.ts";
import { monitorsOf } from "./events.ts";

export interface Step extends Pick<
  Action,
  "id" | "resource" | "node" | "peer" | "notification" | "inFlight" | "after"
> {
  readonly action: Action["action"] | "monitor";
  readonly intervalMs?: number;
  readonly reason?: string;
}

/** Not worth telling one by one. */
export const ROUTINE = new Set<Step["action"]>(["probe", "monitor", "notify"]);

/** After these, an instance is watched by the monitors of its new role. */
const ROLE_GIVERS = new Set<Step["action"]>(["start", "promote", "demote", "migrate_from"]);

/** In an order in which they could run, and numbered so from 1. */
export function stepsOf(plan: Schedule, configuration: Configuration): Step[] {
  const actions = withoutVainStarts(inRunningOrder(withNotifications(plan)));
  const numbers = new Map(actions.map(({ id }, index) => [id, index + 1]));
  const steps = actions.map((step, index): Step => {
    const { action, resource, node, peer, notification, inFlight } = step;
    const after = step.after.map((id) => numbers.get(id) ?? 0).sort((one, other) => one - other);
    return {
      id: index + 1,
      action,
      resource,
      node,
      peer,
      notification,
      inFlight,
      after,
      reason: action === "point" || action === "notify" ? undefined : motive(plan, step),
    };
  });
  return [...steps, ...monitorsAfter(steps, configuration)];
}

/** A start that is under way, and is then undone, is no decision of this plan. It is only waited for. */
function withoutVainStarts(actions: readonly Action[]): Action[] {
  const stopped = new Set(actions.filter(({ action }) => action === "stop").map(placeOf));
  return actions.map((step) =>
    step.action === "start" && step.inFlight && stopped.has(placeOf(step))
      ? { id: step.id, action: "point", after: step.after }
      : step,
  );
}

function placeOf({ resource = "", node = "" }: Pick<Action, "resource" | "node">): string {
  return `${resource} ${node}`;
}

function monitorsAfter(steps: readonly Step[], configuration: Configuration): Step[] {
  const lasts = new Map<string, Step>();
  for (const step of steps) {
    if (ROLE_GIVERS.has(step.action) || step.action === "stop") lasts.set(placeOf(step), step);
  }
  let id = steps.length;
  return [...lasts.values()].flatMap(({ id: last, action, resource = "", node }) =>
    (action === "stop" ? [] : monitorsOf(configuration, resource, action === "promote")).map((intervalMs): Step => ({
      id: ++id,
      action: "monitor",
      resource,
      node,
      intervalMs,
      after: [last],
    })),
  );
}

/** Such as `db on node1`. */
export function subjectOf({ action, resource, node = "", peer, notification, intervalMs }: Step): string {
  if (resource === undefined) return node;
  const place = `${resource} on ${node}`;
  if (peer !== undefined) return `${place} (${action === "migrate_to" ? "to" : "from"} ${peer})`;
  if (notification) return `${place} (${notification.type}-${notification.operation})`;
  return intervalMs === undefined ? place : `${place} (every ${formatDuration(intervalMs)})`;
}
