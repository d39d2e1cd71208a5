// The order in which volumes and nodes pass from one consumer to the next, beyond the orders that lowering states.
import type { Step } from "../graph.ts";
import { groupBy } from "../group-by.ts";
import type { Instance, Node } from "../state.ts";
import { type Act, trackOf, type Work } from "../tracks.ts";
import type { Binder } from "./binder.ts";
import { Occupancy } from "./occupancy.ts";
import type { Rig } from "./rigs.ts";

export function orderHandovers(binder: Binder, work: Work): void {
  for (const rig of binder.rigs.values()) orderParts(rig, work);
  orderSoleUsers(binder, work);
  orderPods(binder, work);
}

function stopsOf(work: Work, instance: Instance): Act[] {
  return trackOf(work, instance).acts.filter(({ verb }) => verb === "stop" || verb === "vacate");
}

/** A part stops after every copy that was started with its volume, and starts once it is known where its consumers are. */
function orderParts({ parts, consumers, holders }: Rig, work: Work): void {
  const { graph } = work;
  parts.forEach((part, position) => {
    const { start, stop } = trackOf(work, part);
    for (const consumer of part.starts ? consumers : []) graph.order(trackOf(work, consumer).known, start.open);
    const leaving = stopsOf(work, part).filter(({ given }) => !given);
    if (leaving.length === 0) return;
    for (const later of parts.slice(position + 1)) graph.order(trackOf(work, later).stop.done, stop.open);
    // A start that is only ordered has no record yet to say what it holds.
    for (const former of part.formerlyNeededBy) graph.order(trackOf(work, former).idle, stop.open);
    for (const { instance, node } of holders) {
      const stops = stopsOf(work, instance);
      for (const { step } of stops) graph.order(step, stop.open);
      if (stops.some((act) => act.node === node) || node.fence) continue;
      for (const act of leaving)
        if (act.node === node) graph.block(act.step, { kind: "stops-after", other: instance.id });
    }
  });
}

/** ReadWriteOncePod: the parts may stay up, but the last user must be gone. */
function orderSoleUsers({ tenancy, rigs }: Binder, work: Work): void {
  for (const { sharing, volume, users } of tenancy.requests.values()) {
    if (sharing !== "none" || !volume) continue;
    const consumers = users.map(({ instance }) => instance);
    const others = new Set([...consumers, ...(rigs.get(volume.name)?.holders ?? []).map(({ instance }) => instance)]);
    for (const consumer of consumers.filter(({ starts }) => starts)) {
      for (const other of others) {
        const { known, stop } = trackOf(work, other);
        for (const step of [known, stop.done]) work.graph.order(step, trackOf(work, consumer).start.open);
      }
    }
  }
}

/** A pod that moves leaves before another takes its place, its port or its share of the node. */
function orderPods({ tenancy, occupancy }: Binder, work: Work): void {
  const leavers = new Occupancy(tenancy.terrain);
  const departures: { id: string; node: Node; step: Step }[] = [];
  for (const tenant of tenancy.tenants.values()) {
    for (const { node, step } of tenant.pod ? stopsOf(work, tenant.instance) : []) {
      if (occupancy.stayOf(tenant)?.node === node) continue;
      leavers.set(tenant, { node, uses: false });
      departures.push({ id: tenant.instance.id, node, step });
    }
  }
  if (departures.length === 0) return;
  const [byId, byNode] = [groupBy(departures, ({ id }) => id), groupBy(departures, ({ node }) => node)];
  for (const tenant of tenancy.tenants.values()) {
    const { instance, pod, rules } = tenant;
    const { node, starts } = instance;
    if (!pod || !starts || !node) continue;
    const isFull = rules.requests.cpu + rules.requests.memory > 0 && occupancy.shortage(node, leavers.bookedOn(node));
    const awaited = [
      ...[...leavers.rivalries(tenant, node)].flatMap(({ rival }) => byId.get(rival) ?? []),
      ...((isFull && byNode.get(node)) || []),
    ];
    for (const { step } of awaited) work.graph.order(step, trackOf(work, instance).start.open);
  }
}
