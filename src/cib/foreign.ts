// Which object each piece of foreign XML belongs to. It lasts as long as that object does.
import type { Foreign } from "./configuration.ts";

/** The ids of some objects and of their parts, such as sets, operations and rules. A node's is its name. */
export function idsWithin(objects: object): Set<string> {
  const ids = new Set<string>();
  const parts = [objects];
  for (const part of parts) {
    for (const [field, value] of Object.entries(part) as [string, unknown][]) {
      if (typeof value === "string" && (field === "id" || (field === "name" && "attributes" in part))) ids.add(value);
      // The names in these two are the user's.
      if (typeof value === "object" && value !== null && field !== "values" && field !== "options") parts.push(value);
    }
  }
  return ids;
}

/** Leaves out what belonged to objects that are not among these. */
export function withoutOrphans(foreign: Foreign[], objects: object): Foreign[] {
  if (foreign.length === 0) return foreign;
  const ids = idsWithin(objects);
  return foreign.filter(({ owner }) => owner === undefined || ids.has(owner));
}
