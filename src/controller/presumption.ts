// Everything that may be running on a member, as the scheduler is told it. When in doubt, it may.
import { laneIdentitiesOf, lanesByName } from "../cib/define.ts";
import { lower } from "../cib/inventory/lower.ts";
import { agentName } from "../cib/resources.ts";
import { isActive, type InstanceStatus } from "../cib/status.ts";
import { workerCount, type Ledger } from "../cluster/ledger.ts";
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
  const lanes = lanesByName(lower(ledger.edition.configuration), workerCount(ledger));
  const instances = new Map(reported.map((instance) => [instance.resource, instance]));
  for (const order of orders) {
    const { resource, action } = order;
    const configured = lanes.get(resource)?.primitive;
    const agent = configured ? agentName(configured.agent) : "";
    const instance = instances.get(resource) ?? blank(resource, agent, "Unknown", []);
    const migration = (action === "probe" ? undefined : order.migration) ?? instance.migration;
    const parameters = (action === "start" && !isActive(instance) && order.parameters) || instance.parameters;
    instances.set(resource, { ...instance, migration, parameters, pending: instance.pending.concat(action) });
  }
  return [...instances.values()];
}

/**
 * A member that has not reported in this term may run anything, in any role, on an earlier controller's orders. So
 * nothing starts or is promoted. Its older report only hints at where things are, which keeps the rest from being
 * moved meanwhile. A hint gives way to what a member that has reported does.
 */
function presumedInstances(view: MemberView, views: readonly MemberView[], ledger: Ledger): InstanceStatus[] {
  const runningOn = ({ instances }: MemberView): readonly InstanceStatus[] => instances.filter(isActive);
  const witnessed = views.filter(({ reported, state }) => reported && state !== "offline").flatMap(runningOn);
  const elsewhere = new Set(witnessed.map(({ resource }) => resource));
  const promotedElsewhere = new Set(witnessed.flatMap(({ resource, role }) => (role === "Promoted" ? resource : [])));
  const lanes = lanesByName(lower(ledger.edition.configuration), workerCount(ledger));
  const isAnonymous = (resource: string): boolean => {
    const lane = lanes.get(resource);
    return lane?.parents.at(-1)?.kind === "clone" && lane.number === undefined;
  };
  const pending = view.state === "pending" ? (["probe"] as const) : [];
  const hints = runningOn(view)
    .filter(({ resource }) => isAnonymous(resource) || !elsewhere.has(resource))
    .map(({ resource, agent, role, parameters, reloadable }) => ({
      ...blank(resource, agent, promotedElsewhere.has(resource) ? "Started" : role, pending),
      parameters,
      reloadable,
    }));
  return overlay(everything(ledger, "Unknown", ledger.removed.resources, pending), hints);
}

/** One record for each configured lane, and for each of `removed`. */
function everything(
  ledger: Ledger,
  role: InstanceStatus["role"],
  removed: Ledger["removed"]["resources"],
  pending: InstanceStatus["pending"] = [],
): InstanceStatus[] {
  const configured = laneIdentitiesOf(lower(ledger.edition.configuration), workerCount(ledger));
  return [...configured, ...removed].map(({ id, agent }) => blank(id, agent, role, pending));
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
