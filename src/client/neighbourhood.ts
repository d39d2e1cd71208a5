// What a resource depends on and what depends on it, as a graph of primitives that is small enough to draw.
import type { Configuration } from "../cib/configuration.ts";
import { isUpward, precedencesOf } from "../cib/dependencies.ts";
import { inventoryOf } from "../cib/inventory/lookup.ts";
import { lower } from "../cib/inventory/lower.ts";
import { podId, readVolumePartId } from "../cib/inventory/names.ts";
import { findResource, membersOf, parentsOf, referentsOf, resourcesOf } from "../cib/resources.ts";
import { groupBy } from "../scheduler/group-by.ts";
import { noSuch } from "./lookup.ts";
import { tiesOf } from "./relations.ts";

export const MAX_NEIGHBOURS = 40;
export const MAX_LINKS = 160;

export interface Link {
  /** What comes first, or is placed first. */
  readonly from: string;
  readonly to: string;
  readonly kind: "order" | "colocation" | "group" | "volume";
  readonly id?: string;
  readonly score?: number;
}

export interface Neighbour {
  readonly id: string;
  readonly kind: "primitive" | "group" | "clone" | "pod" | "volume";
}

export interface Neighbourhood {
  /** The nearest first. */
  readonly resources: readonly Neighbour[];
  readonly links: readonly Link[];
  readonly truncated: boolean;
}

export function neighbourhoodOf(stored: Configuration, id: string): Neighbourhood {
  const configuration = lower(stored);
  const own = referentsOf(configuration, id).flatMap((each) => primitivesIn(configuration, each));
  if (own.length === 0) {
    throw noSuch(
      "resource",
      id,
      resourcesOf(configuration).map(({ resource }) => resource.id),
    );
  }
  const all = linksOf(configuration);
  const [leaving, arriving] = [groupBy(all, ({ from }) => from), groupBy(all, ({ to }) => to)];
  const reached = new Set(own);
  for (const each of reached) {
    if (reached.size > MAX_NEIGHBOURS) break;
    for (const { from } of arriving.get(each) ?? []) reached.add(from);
    for (const { to } of leaving.get(each) ?? []) reached.add(to);
  }
  const shown = new Set([...reached].slice(0, MAX_NEIGHBOURS));
  const links = [...shown].flatMap((each) => leaving.get(each) ?? []).filter(({ to }) => shown.has(to));
  return {
    resources: [...shown].map((each) => ({ id: each, kind: kindOf(configuration, each) })),
    links: links.slice(0, MAX_LINKS),
    truncated: reached.size > shown.size || links.length > MAX_LINKS,
  };
}

function linksOf(configuration: Configuration): Link[] {
  const links = [...groupLinks(configuration), ...orderLinks(configuration), ...colocationLinks(configuration)];
  return [...new Map(links.map((link) => [`${link.from} ${link.to} ${link.kind} ${link.id ?? ""}`, link])).values()];
}

function groupLinks(configuration: Configuration): Link[] {
  return resourcesOf(configuration).flatMap(({ resource }) => {
    const members = resource.kind === "group" ? resource.members : [];
    return members.flatMap(({ id: from }, index): Link[] => {
      const to = members[index + 1]?.id;
      return to === undefined ? [] : [{ from, to, kind: "group", id: resource.id }];
    });
  });
}

/** That stops run in reverse goes without saying. */
function orderLinks(configuration: Configuration): Link[] {
  return precedencesOf(configuration).flatMap(({ first, then, source, symmetrical }): Link[] => {
    if (source.kind === "group" || (symmetrical && !isUpward(first.action) && !isUpward(then.action))) return [];
    const ends = { from: first.primitive, to: then.primitive };
    return [readVolumePartId(ends.from) ? { ...ends, kind: "volume" } : { ...ends, kind: "order", id: source.id }];
  });
}

/** A group is a chain, so one end of it stands for all. */
function colocationLinks(configuration: Configuration): Link[] {
  return tiesOf(configuration).flatMap(({ id, primary, dependent, score }): Link[] => {
    const [from, to] = [primitivesIn(configuration, primary).at(-1), primitivesIn(configuration, dependent)[0]];
    return from === undefined || to === undefined ? [] : [{ from, to, kind: "colocation", id, score }];
  });
}

function primitivesIn(configuration: Configuration, id: string): string[] {
  const resource = findResource(configuration, id);
  return resource ? membersOf(resource).map((member) => member.id) : [];
}

function kindOf(configuration: Configuration, id: string): Neighbour["kind"] {
  if (readVolumePartId(id)) return "volume";
  if (inventoryOf(configuration).pods.some((pod) => podId(pod) === id)) return "pod";
  const parents = parentsOf(configuration, id);
  if (parents.some(({ kind }) => kind === "clone")) return "clone";
  return parents.length > 0 ? "group" : "primitive";
}
