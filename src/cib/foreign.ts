// Which object each piece of foreign XML belongs to. It lasts as long as that object does.
import type { Foreign } from "./configuration.ts";

/** The names within these fields are the user's, so an `id` there is no id. */
const USERS_NAMES = new Set(["values", "options", "labels", "inventory", "xmlIds"]);

/** The ids of some objects and of their parts, such as sets, operations and rules. A node's is its name. */
export function idsWithin(objects: object): Set<string> {
  const ids = new Set<string>();
  const parts = [objects];
  for (const part of parts) {
    for (const [field, value] of Object.entries(part) as [string, unknown][]) {
      if (typeof value === "string" && (field === "id" || (field === "name" && "attributes" in part))) ids.add(value);
      if (typeof value === "object" && value !== null && !USERS_NAMES.has(field)) parts.push(value);
    }
  }
  return ids;
}

/** Whether it is the `<alerts>` section, as earlier releases stored it. */
export function isKeptAlerts({ owner, name, text }: Foreign): boolean {
  return owner === undefined && name === "alerts" && /<alert\s/.test(text);
}

/** Leaves out what belonged to objects that are not among these. */
export function withoutOrphans(foreign: Foreign[], objects: object): Foreign[] {
  if (foreign.length === 0) return foreign;
  const ids = idsWithin(objects);
  return foreign.filter(({ owner }) => owner === undefined || ids.has(owner));
}
