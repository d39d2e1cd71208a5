// Everything that may be running on a member, as the scheduler is told it. When in doubt, it may.
import { agentName, findResource, identitiesOf } from "../cib/resources.ts";
import { isActive, type InstanceStatus } from "../cib/status.ts";
import type { Ledger } from "../cluster/ledger.ts";
import type { Order } from "../cluster/messages.ts";
import type { MemberView } from "./roster.ts";

export function instancesOf(view: MemberView, views: readonly MemberView[], ledger: Ledger): readonly InstanceStatus[] {
  if (view.standing.state === "down") return [];
  if (view.standing.state === "away") return overlay(everything(ledger, "Stopped", []), view.standing.left);
  if (!view.reported) return presumedInstances(view, views, ledger);
  return withOrders(view.instances, view.unconfirmed, ledger);
}

function withOrders(
  reported: readonly InstanceStatus[],
  orders: readonly Order[],
  ledger: Ledger,
): readonly InstanceStatus[] {
  if (orders.length === 0) return reported;
  const instances = new Map(reported.map((instance) => [instance.resource, instance]));
  for (const { resource, action } of orders) {
    const configured = findResource(ledger.edition.configuration, resource);
    const agent = configured?.kind === "primitive" ? agentName(configured.agent) : "";
    const instance = instances.get(resource) ?? blank(resource, agent, "Unknown", []);
    instances.set(resource, { ...instance, pending: instance.pending.concat(action) });
  }
  return [...instances.values()];
}

/**
 * A member that has not reported in this term may run anything, on an earlier controller's orders, so nothing starts.
 * Its older report only hints at where things are, which keeps the rest from being moved meanwhile.
 */
function presumedInstances(view: MemberView, views: readonly MemberView[], ledger: Ledger): InstanceStatus[] {
  const runningOn = ({ instances }: MemberView): readonly InstanceStatus[] => instances.filter(isActive);
  const witnessed = views.filter(({ reported, state }) => reported && state !== "offline").flatMap(runningOn);
  const elsewhere = new Set(witnessed.map(({ resource }) => resource));
  const pending = view.state === "pending" ? (["probe"] as const) : [];
  const hints = runningOn(view)
    .filter(({ resource }) => !elsewhere.has(resource))
    .map(({ resource, agent, role, parameters }) => ({ ...blank(resource, agent, role, pending), parameters }));
  return overlay(everything(ledger, "Unknown", ledger.removed.resources, pending), hints);
}

/** One record for each configured primitive, and for each of `removed`. */
function everything(
  { edition }: Ledger,
  role: InstanceStatus["role"],
  removed: Ledger["removed"]["resources"],
  pending: InstanceStatus["pending"] = [],
): InstanceStatus[] {
  return [...identitiesOf(edition.configuration), ...removed].map(({ id, agent }) => blank(id, agent, role, pending));
}

function blank(
  resource: string,
  agent: string,
  role: InstanceStatus["role"],
  pending: InstanceStatus["pending"],
): InstanceStatus {
  return { resource, agent, role, parameters: undefined, failed: undefined, failures: [], pending };
}

function overlay(base: readonly InstanceStatus[], top: readonly InstanceStatus[]): InstanceStatus[] {
  return [...new Map([...base, ...top].map((instance) => [instance.resource, instance])).values()];
}
