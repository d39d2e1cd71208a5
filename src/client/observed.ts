// From an id that a user types to the part of an overview that it stands for.
import { splitLane, type Overview, type ResourceOverview } from "../cluster/overview.ts";
import { noSuch } from "./lookup.ts";

/** The members of a tag, or else the id itself. */
export function untagged({ tags }: Overview, id: string): readonly string[] {
  return tags?.find((tag) => tag.id === id)?.members ?? [id];
}

/**
 * The primitives of a primitive, a group, a clone or a tag. Deleted ones count while a node still knows them.
 * For `ID:N` of a unique clone, they show that instance alone.
 */
export function observed(overview: Overview, id: string): ResourceOverview[] {
  const { id: name, number } = splitLane(id);
  const names = new Set<string | undefined>(untagged(overview, name));
  const found = overview.resources.filter(
    ({ id, group, clone }) => names.has(id) || names.has(group) || names.has(clone),
  );
  if (number === undefined) return found;
  const isMeant = (item: { readonly number?: number }): boolean => item.number === number;
  return found
    .filter(({ unique, wanted = 0, instances }) => unique && (number < wanted || instances.some(isMeant)))
    .map((one) => ({ ...one, instances: one.instances.filter(isMeant), failures: one.failures.filter(isMeant) }));
}

export function requireObserved(overview: Overview, id: string): ResourceOverview[] {
  const found = observed(overview, id);
  if (found.length > 0) return found;
  const { resources, tags = [] } = overview;
  const known = [...resources.flatMap(({ id, group, clone }) => [id, group, clone]), ...tags.map((tag) => tag.id)];
  throw noSuch(
    "resource",
    id,
    new Set(known.filter((name) => name !== undefined)),
    'Run "systole status" for the list.',
  );
}
