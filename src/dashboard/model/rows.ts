// The rows of the grid: which resources a search leaves, and the groups and clones that head them.
import { readVolumePartId } from "../../cib/inventory/names.ts";
import { describeFailure } from "../../client/goals.ts";
import { isRunning } from "../../cluster/conditions.ts";
import type { ResourceOverview } from "../../cluster/overview.ts";
import { isTrouble, stateOfResource } from "./state.ts";
import { clauses } from "./words.ts";

export const PAGE_SIZE = 50;

export const FILTERS = {
  All: () => true,
  Problems: (resource) => resource.failures.length > 0 || isTrouble(stateOfResource(resource)),
  Running: isRunning,
  Stopped: (resource) => resource.instances.length === 0,
} satisfies Record<string, (resource: ResourceOverview) => boolean>;

export type Filter = keyof typeof FILTERS;

export type Row = { readonly id: string; readonly depth: number } & (
  | { readonly type: "heading"; readonly kind: string }
  | { readonly type: "resource"; readonly resource: ResourceOverview }
);

/** A volume's lock and mount go without saying while all is well with them. */
export function withoutRoutineParts(resources: readonly ResourceOverview[]): ResourceOverview[] {
  const consumers = new Map(resources.flatMap((one) => (one.volumes ?? []).map((volume) => [volume, one])));
  return resources.filter(({ id, instances, failures, blocked }) => {
    const consumer = consumers.get(readVolumePartId(id)?.volume ?? "");
    if (!consumer || failures.length > 0 || blocked !== undefined) return true;
    return consumer.waitingFor.length === 0 && instances.length > 0 && consumer.instances.length === 0;
  });
}

/** Every word must be found: in a name, the agent, a node that it runs on, a volume, its state or its reason. */
export function search(resources: readonly ResourceOverview[], query: string): readonly ResourceOverview[] {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  if (words.length === 0) return resources;
  return resources.filter((resource) => {
    const { id, agent, group, clone, pod, instances } = resource;
    const nodes = instances.map(({ node }) => node);
    const facts = [id, agent, group, clone, pod, ...nodes, stateOfResource(resource).label, remarkOn(resource)];
    const text = facts.join(" ").toLowerCase();
    return words.every((word) => text.includes(word));
  });
}

export interface Page {
  /** From 0. It is the last if there are fewer than was asked for. */
  readonly index: number;
  readonly count: number;
  readonly rows: readonly Row[];
}

/** A page that begins within a group or a clone repeats its heading. */
export function pageOf(resources: readonly ResourceOverview[], wanted: number): Page {
  const count = Math.max(1, Math.ceil(resources.length / PAGE_SIZE));
  const index = Math.max(0, Math.min(wanted, count - 1));
  const shown = resources.slice(index * PAGE_SIZE, (index + 1) * PAGE_SIZE);
  return { index, count, rows: shown.flatMap((resource, at) => rowsOf(resource, shown[at - 1])) };
}

function rowsOf(resource: ResourceOverview, previous: ResourceOverview | undefined): Row[] {
  const rows: Row[] = [];
  let depth = 0;
  for (const parent of ["clone", "group"] as const) {
    const id = resource[parent];
    if (id === undefined) continue;
    if (previous?.[parent] !== id) rows.push({ type: "heading", id, depth, kind: kindOf(resource, parent) });
    depth += 1;
  }
  return [...rows, { type: "resource", id: resource.id, depth, resource }];
}

export function kindOf({ unique, promotable }: ResourceOverview, parent: "clone" | "group"): string {
  return parent === "group"
    ? parent
    : [unique && "unique", promotable && "promotable", parent].filter(Boolean).join(" ");
}

/** The primitive of that name, or those in the group or the clone. */
export function membersOf(resources: readonly ResourceOverview[], id: string): ResourceOverview[] {
  return resources.filter((resource) => resource.id === id || resource.group === id || resource.clone === id);
}

/** Why it is as it is, or else what it is doing, or else how it last failed. */
export function reasonOf({ blocked, reason, waitingFor, failures }: ResourceOverview): string | undefined {
  const latest = failures.toSorted((one, other) => other.at.localeCompare(one.at))[0];
  return blocked ?? reason ?? waitingFor[0] ?? (latest && describeFailure(latest));
}

export function remarkOn(resource: ResourceOverview): string {
  const { removed, volumes = [] } = resource;
  const uses = volumes.length > 0 && `${volumes.length === 1 ? "volume" : "volumes"} ${volumes.join(", ")}`;
  return clauses(removed && "deleted", reasonOf(resource), uses);
}
