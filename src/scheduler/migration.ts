// Which moves are live migrations: `migrate_to` on the source, `migrate_from` on the target, and a stop on the source.
import { isActive } from "../cib/status.ts";
import type { Migration } from "./fate.ts";
import type { Vertex } from "./graph.ts";
import { mayBePromoted } from "./roles.ts";
import { type Cluster, type Instance, type Sighting, isFixed, takesOrders } from "./state.ts";

/** The instance has left this copy by a migration, or is leaving it. */
export function isSource({ node, record }: Sighting): boolean {
  return record.migration?.source === node.name;
}

function hasArrived({ node, record, failed }: Sighting, source: Sighting): boolean {
  if (node.name !== source.record.migration?.target || !isActive(record)) return false;
  return !record.pending.includes("migrate_from") && failed?.action !== "migrate_from" && !source.failed;
}

/** Once the target runs it, all that is left on the source is to be cleared away. */
export function setSourceAside(instance: Instance): void {
  const { copies, strays } = instance;
  const source = copies.find(isSource);
  if (!source || !copies.some((copy) => hasArrived(copy, source))) return;
  instance.copies = copies.filter((copy) => copy !== source);
  instance.strays = [...strays, source];
}

/** A migration that has begun, and has not reached its target. */
export function migrationUnderWay({ nodes }: Cluster, { copies }: Instance): Migration | undefined {
  const source = copies.find(isSource);
  const target = source && nodes.find(({ name }) => name === source.record.migration?.target);
  if (!target || copies.some(({ node }) => node !== source.node && node !== target)) return undefined;
  const isArriving = copies.some(({ record }) => record.pending.includes("migrate_from"));
  return { source: source.node, target, next: isArriving ? "stop" : "migrate_from" };
}

export function isResumable({ choice, copies }: Instance, { target }: Migration): boolean {
  return choice === target && copies.every(({ stopping, outdated }) => !stopping && outdated !== "agent-changed");
}

/** As far as the instance itself goes. What it depends on may yet force it to stop. */
export function possibleMigration(cluster: Cluster, instance: Instance): Migration | undefined {
  const { resource, starts, stopCause, node, copies, strays } = instance;
  const [copy] = copies;
  if (!starts || !copy || !node || strays.length > 0 || isFixed(instance)) return undefined;
  if (stopCause?.kind !== "displaced" && stopCause?.kind !== "banned") return undefined;
  const underWay = migrationUnderWay(cluster, instance);
  if (underWay || !resource?.settings.allowMigrate) return underWay;
  const isFit = takesOrders(copy.node) && isActive(copy.record) && !copy.failed && !mayBePromoted(copy);
  return isFit ? { source: copy.node, target: node, next: "migrate_to" } : undefined;
}

/** A migration that its constraints would have wait for itself becomes a stop and a start. True if there was one. */
export function giveUpLoopedMigrations(vertices: readonly Vertex[]): boolean {
  let found = false;
  for (const { instance, obstacle } of vertices) {
    if (!instance?.migration || obstacle?.kind !== "ordering-loop") continue;
    instance.migration = undefined;
    found = true;
  }
  return found;
}
