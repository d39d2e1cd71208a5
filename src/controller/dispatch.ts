// Turns the actions of a plan that wait for nothing into orders.
import assert from "node:assert";
import type { LaneAction, NodeStatus } from "../cib/status.ts";
import type { Order } from "../cluster/messages.ts";
import { motive } from "../scheduler/explain.ts";
import { frontOf } from "./front.ts";
import type { MemberView } from "./roster.ts";
import type { Situation } from "./situation.ts";

export function order(
  member: MemberView,
  situation: Situation,
  what: Omit<Order, "sequence" | "version" | "basis">,
): Order {
  assert(member.outbox && member.report, "orders go only to a member that is online");
  const { action, resource, why, grant } = what;
  const { version } = situation.ledger.edition;
  return member.outbox.add({ action, resource, why, grant, version, basis: member.report.number });
}

/** `nextGeneration` numbers the starts. */
export function dispatch(situation: Situation, nextGeneration: () => string): void {
  const online = new Map(situation.members.filter(({ state }) => state === "online").map((view) => [view.name, view]));
  for (const { action, resource, node, inFlight } of frontOf(situation.plan.actions)) {
    const member = online.get(node ?? "");
    if (inFlight || !member || resource === undefined || action === "fence" || action === "point") continue;
    // These wait until their target-role is committed, or they would be started again as soon as they had stopped.
    if (situation.plan.toKeepStopped.includes(resource)) continue;
    const why = reasonFor(action, resource, situation);
    if (action !== "start") {
      order(member, situation, { action, resource, why });
      continue;
    }
    const released = situation.status.nodes.filter((each) => hasReleased(each, resource));
    const releasedBy = [...released.map(({ name }) => name), ...situation.ledger.former];
    order(member, situation, { action, resource, why, grant: { generation: nextGeneration(), releasedBy } });
  }
}

function hasReleased({ state, instances }: NodeStatus, resource: string): boolean {
  const instance = instances.find((each) => each.resource === resource);
  return state === "offline" || (instance?.role === "Stopped" && !instance.pending.includes("start"));
}

function reasonFor(action: LaneAction, resource: string, { plan }: Situation): string {
  switch (action) {
    case "probe":
      return "its state was unknown";
    case "cleanup":
    case "refresh":
      return "its failures no longer count";
    case "delete":
      return "it is no longer configured";
    case "stop":
    case "demote":
      return motive(plan, resource, "stop");
    case "start":
    case "promote":
      return motive(plan, resource, "start");
  }
}
