// What becomes of the resources that need a ticket, while the cluster is without it.
import type { TicketConstraint } from "../cib/configuration.ts";
import { type Application, blueprintOf } from "./blueprint.ts";
import { condemn } from "./nodes.ts";
import type { MissingTicket } from "./reasons.ts";
import type { Cluster, Instance, Sighting } from "./state.ts";

export function applyTickets(cluster: Cluster): void {
  for (const application of blueprintOf(cluster.configuration).tickets) {
    const missing = missingTicket(cluster, application.constraint);
    if (!missing) continue;
    for (const instance of cluster.instancesOf(application.resource))
      doWithout(cluster, instance, application, missing);
  }
}

function missingTicket({ tickets }: Cluster, { id: constraint, ticket }: TicketConstraint): MissingTicket | undefined {
  const { granted = false, standby = false, wasGranted = false } = tickets.get(ticket) ?? {};
  if (granted) return standby ? { ticket, constraint, state: "standby" } : undefined;
  return { ticket, constraint, state: wasGranted ? "revoked" : "never-granted" };
}

/** `fence` and `freeze` answer a loss, and so concern only what runs in the role that needs the ticket. */
function doWithout(
  { settings }: Cluster,
  instance: Instance,
  { constraint, role }: Application<TicketConstraint>,
  missing: MissingTicket,
): void {
  const { lossPolicy = "stop" } = constraint;
  const policy = lossPolicy === "fence" && !settings.fencingEnabled ? "stop" : lossPolicy;
  const forPromotion = role === "Promoted";
  const inRole = ({ active, record }: Sighting): boolean => active && (!forPromotion || record.role === "Promoted");
  const users = missing.state === "standby" ? [] : instance.sightings.filter(inRole);

  if (policy === "fence" && !instance.hold) {
    for (const { node } of users)
      condemn(node, { kind: "fenced-for-ticket", node: node.name, resource: instance.id, ...missing });
  }
  if (policy === "freeze" && users.length > 0) instance.hold ??= { kind: "frozen-for-ticket", ...missing };
  else if (forPromotion && policy !== "stop") instance.promotionVeto ??= { kind: "no-ticket", ...missing };
  else instance.veto ??= { kind: "no-ticket", ...missing };
}
