// Where a configuration's locks can be, and which nodes can see them.
import type { Agent, Configuration } from "../../cib/configuration.ts";
import { claimOf, inventoryOf } from "../../cib/inventory/lookup.ts";
import { lockOf } from "../../cib/inventory/lower-volume.ts";
import { readVolumePartId, volumePartId } from "../../cib/inventory/names.ts";
import { partsOf } from "../../cib/inventory/parts.ts";
import type { Inventory } from "../../cib/inventory/schema.ts";
import { labelsOfNode, matchesAny } from "../../cib/inventory/selectors.ts";
import type { Volume } from "../../cib/inventory/storage-schema.ts";
import { configurationAt } from "../../cib/moment.ts";
import { primitivesOf } from "../../cib/resources.ts";
import { nodeSettings, parametersOf } from "../../cib/settings.ts";
import type { Overview } from "../overview.ts";
import type { LockSite } from "./errands.ts";

export interface Target {
  readonly site: LockSite;
  /** Any one of them can read an image. A path may be another on each. */
  readonly nodes: readonly string[];
}

/** A volume counts whether or not anything uses it, since that is when a lock left from before goes unnoticed. */
export function targetsOf(configuration: Configuration, { nodes }: Pick<Overview, "nodes">, now: number): Target[] {
  const names = nodes.filter(({ witness }) => !witness).map(({ name }) => name);
  const inventory = inventoryOf(configuration);
  const labels = new Map(names.map((name) => [name, labelsOfNode(configuration, name)]));
  const volumes = inventory.volumes
    .filter((volume) => canBeLocked(inventory, volume))
    .map((volume) => ({
      site: siteOf(volume),
      nodes: names.filter((name) => !volume.nodeAffinity || matchesAny(volume.nodeAffinity, labels.get(name) ?? {})),
    }));
  return [...volumes, ...primitiveTargets(configurationAt(configuration, now).configuration, names)];
}

/** Whether the configuration has anything to audit. */
export function hasLocks(configuration: Configuration): boolean {
  if (inventoryOf(configuration).volumes.length > 0) return true;
  return primitivesOf(configuration).some(({ primitive }) => lockTypeOf(primitive.agent) !== undefined);
}

/** The users of a shared directory may lock it as they please. */
function canBeLocked(inventory: Inventory, volume: Volume): boolean {
  if (volume.provisioned === "ordered") return false;
  if (claimOf(inventory, volume)) return partsOf(inventory, volume).length > 0;
  return volume.source.type !== "shared" || volume.accessModes.some((mode) => mode.startsWith("ReadWriteOnce"));
}

function siteOf(volume: Volume): LockSite {
  const { agent, parameters } = lockOf(volume);
  const given = Object.entries(parameters).filter((entry): entry is [string, string] => entry[1] !== undefined);
  const resource = volumePartId(volume.name, "lock");
  return { id: volume.name, resource, type: lockTypeOf(agent) ?? "pv", parameters: Object.fromEntries(given) };
}

/** Rules can give a primitive other parameters on each node. */
function primitiveTargets(configuration: Configuration, names: readonly string[]): Target[] {
  const targets = new Map<string, Target>();
  for (const { primitive, parents } of primitivesOf(configuration)) {
    const { id, agent } = primitive;
    const type = lockTypeOf(agent);
    if (type === undefined || readVolumePartId(id)) continue;
    for (const name of names) {
      const attributes = new Map(nodeSettings(configuration, name).attributes).set("#uname", name);
      const site = { id, resource: id, type, parameters: parametersOf(primitive, parents, attributes) };
      const key = JSON.stringify(site);
      targets.set(key, { site, nodes: [...(targets.get(key)?.nodes ?? []), name] });
    }
  }
  return [...targets.values()];
}

function lockTypeOf({ provider, type }: Agent): LockSite["type"] | undefined {
  return provider === "systole" && (type === "pv" || type === "rbd") ? type : undefined;
}
