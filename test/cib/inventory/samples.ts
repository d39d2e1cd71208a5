// Short ways to write inventories, with the schema's defaults filled in.
import type { Configuration } from "../../../src/cib/configuration.ts";
import { Inventory } from "../../../src/cib/inventory/schema.ts";
import { configuration } from "../build.ts";

export type Lists = Partial<Record<keyof Inventory, object[]>>;

export function stocked(lists: Lists, rest: Partial<Configuration> = {}): Configuration {
  return configuration({ ...rest, inventory: Inventory.parse(lists) });
}

export function volume(name: string, rest: object = {}): object {
  const source = { type: "shared", path: `/srv/${name}` };
  return { name, uid: `uid-${name}`, capacity: "1Gi", accessModes: ["ReadWriteOnce"], source, ...rest };
}

export function claim(name: string, rest: object = {}): object {
  return { name, uid: `uid-${name}`, request: "1Gi", accessModes: ["ReadWriteOnce"], ...rest };
}

/** The volume `disk`, bound to the claim `data`. */
export function bound(ofVolume: object = {}, ofClaim: object = {}): Lists {
  return {
    volumes: [volume("disk", { claimRef: { namespace: "default", name: "data", uid: "uid-data" }, ...ofVolume })],
    claims: [claim("data", { volumeName: "disk", ...ofClaim })],
  };
}

export function pod(name: string, container: object = {}, spec: object = {}, rest: object = {}): object {
  const whole = { container: { name: "main", image: "app:1", ...container }, ...spec };
  return { name, uid: `uid-${name}`, spec: whole, ...rest };
}

export function statefulSet(name: string, rest: object = {}): object {
  return { name, selector: [], template: { spec: { container: { name: "main", image: "app:1" } } }, ...rest };
}

export function on(...hosts: string[]): object {
  return { nodeAffinity: [[{ key: "kubernetes.io/hostname", operator: "In", values: hosts }]] };
}
