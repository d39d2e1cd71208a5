// What can be asked of a resource or a node, and what that is called.
import type { NodeOverview } from "../../cluster/overview.ts";
import type { Action, Role } from "../../web/schemas.ts";
import { LOSS_TITLES, type Loss } from "./feed.ts";

export const VERBS: Record<Action["type"], string> = {
  start: "Start",
  stop: "Stop",
  move: "Move",
  clear: "Clear move",
  cleanup: "Clean up",
  standby: "Standby",
  online: "Bring online",
  drain: "Drain",
  uncordon: "Uncordon",
};

export function actionsOnResource(resource: string): Action[] {
  return (["start", "stop", "move", "clear", "cleanup"] as const).map((type) => ({ type, resource }));
}

export function actionsOnNode({ name: node, state, cordoned, witness }: NodeOverview): Action[] {
  if (witness) return [];
  // A node that is not up does not show whether it is on standby.
  const switches = { online: ["standby"], standby: ["online"] } as const;
  const types = state === "online" || state === "standby" ? switches[state] : (["standby", "online"] as const);
  return [...types, "drain" as const, ...(cordoned ? ["uncordon" as const] : [])].map((type) => ({ type, node }));
}

export function titleOf(action: Action): string {
  switch (action.type) {
    case "move":
      return `Move ${action.resource} ${action.node === undefined ? "away" : `to ${action.node}`}`;
    case "clear":
      return `Clear the move of ${action.resource}`;
    case "standby":
      return `Put ${action.node} on standby`;
    case "online":
      return `Bring ${action.node} online`;
    default:
      return `${VERBS[action.type]} ${"resource" in action ? action.resource : action.node}`;
  }
}

/** Why nothing may be carried out now, if so. */
export function hindranceOf(role: Role, loss: Loss | undefined): string | undefined {
  if (loss) return `${LOSS_TITLES[loss.of]}, so actions are off.`;
  if (role === "read-only") return "Your token is read-only: it shows plans, but acting takes an admin token.";
  return undefined;
}
