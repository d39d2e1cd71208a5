// The primitives that lock, mount, create and delete a volume.
import type { Primitive } from "../configuration.ts";
import { claimOf } from "./lookup.ts";
import { volumePartId } from "./names.ts";
import { choreOf, isOnOneNode, mountPointOf, partsOf } from "./parts.ts";
import { bytesOf } from "./quantity.ts";
import type { Inventory } from "./schema.ts";
import { type Outline, ownAgent, standIn, type Values } from "./stand-in.ts";
import type { Volume, VolumeSource } from "./storage-schema.ts";

/** Nobody can edit these resources, so no default may stop them for good. */
const META = { "target-role": "Started", "multiple-active": "stop_start", "failure-timeout": "30s" };

const MONITOR = { interval: "10s", timeout: "20s" };

/** Those of `partsOf`. */
export function partPrimitives(inventory: Inventory, volume: Volume): Primitive[] {
  const claim = claimOf(inventory, volume);
  const [lock, mount] = partsOf(inventory, volume);
  if (!claim || lock === undefined) return [];
  const locking = standIn(lock, lockOf(volume));
  return mount === undefined ? [locking] : [locking, standIn(mount, mountOf(volume, mountPointOf(volume, claim)))];
}

export function chorePrimitives(inventory: Inventory, volume: Volume): Primitive[] {
  const task = choreOf(inventory, volume);
  if (task === undefined) return [];
  const { source, capacity, uid, name } = volume;
  const storage = source.type === "rbd" ? { ...imageOf(source), map: undefined } : { path: source.path };
  const outline: Outline = {
    agent: ownAgent("provision"),
    parameters: { task, ...storage, size: String(bytesOf(capacity)), uid: uid ?? name },
    meta: { ...META, "failure-timeout": "10s" },
    // A chore holds nothing, so no failure of it is worth a fence.
    operations: {
      start: { timeout: task === "delete" ? "600s" : "120s", "on-fail": "restart" },
      stop: { timeout: "20s", "on-fail": "ignore" },
    },
  };
  return [standIn(volumePartId(name, task), outline)];
}

export function lockOf(volume: Volume): Outline {
  const { source } = volume;
  if (source.type === "rbd") return part("rbd", imageOf(source), "60s");
  const flag = (isSet: boolean | undefined): string | undefined => (isSet ? "true" : undefined);
  const options = source.type === "block" ? { local: flag(isOnOneNode(volume)) } : { create: flag(source.create) };
  return part("pv", { path: source.path, ...options }, "20s");
}

function mountOf(volume: Volume, directory: string | undefined): Outline {
  const { source, mountOptions } = volume;
  // The agent asks an image's lock for the device, which with map=nbd has no link under /dev/rbd.
  const what =
    source.type === "rbd"
      ? { rbd: volumePartId(volume.name, "lock"), fstype: source.fsType }
      : source.type === "block"
        ? { device: source.path, fstype: source.fsType }
        : { source: source.path };
  // A first start formats, and a stop writes back all that is cached.
  return part("mount", { ...what, directory, options: mountOptions.join(",") || undefined }, "120s");
}

function part(type: string, parameters: Values, timeout: string): Outline {
  const operations = { start: { timeout }, stop: { timeout }, monitor: MONITOR };
  return { agent: ownAgent(type), parameters, meta: META, operations };
}

function imageOf({ options, pool, image }: VolumeSource & { type: "rbd" }): Values {
  return { ...options, pool, name: image };
}
