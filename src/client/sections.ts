// Single values in the sections of a configuration that are plain names and values, set by set as Pacemaker's tools go.
import { withoutValues } from "../cib/attributes.ts";
import type { AttributeSet } from "../cib/configuration.ts";
import type { Sections } from "../cluster/inquiries.ts";

export type Place = (
  | { readonly list: "properties" | "resourceDefaults" | "operationDefaults" }
  | { readonly list: "attributes" | "utilization"; readonly node: string }
) & {
  /** The id of the one set that is meant. */
  readonly set?: string;
};

export interface Entry {
  readonly name: string;
  readonly value: string;
  /** The id of its set, or the one that such a set is usually given. */
  readonly set: string;
}

const USUAL_SETS = {
  properties: "cib-bootstrap-options",
  resourceDefaults: "rsc-options",
  operationDefaults: "op-options",
};

export function entriesAt(sections: Sections, place: Place): Entry[] {
  return setsAt(sections, place)
    .filter((set) => isMeant(set, place))
    .flatMap(({ id: set = usualSetOf(place), values }) =>
      Object.entries(values).map(([name, value]) => ({ name, value, set })),
    );
}

/** Changes the value where it is. A new one goes into the set that is named, or else the usual one. Undefined deletes. */
export function withEntry<Whole extends Sections>(whole: Whole, place: Place, name: string, value?: string): Whole {
  const sets = setsAt(whole, place);
  const holder = sets.find((set) => isMeant(set, place) && Object.hasOwn(set.values, name));
  if (value === undefined) {
    if (!holder) return whole;
    return withSets(
      whole,
      place,
      sets.flatMap((set) => (set === holder ? withoutValues([set], new Set([name])) : set)),
    );
  }
  const home = holder ?? homeAmong(sets, place);
  const changed = {
    ...(home ?? (place.set !== undefined && { id: place.set })),
    values: { ...home?.values, [name]: value },
  };
  return withSets(whole, place, home ? sets.map((set) => (set === home ? changed : set)) : [...sets, changed]);
}

/** A set with a rule, or one that an agent keeps for itself among the properties, is no place for a new value. */
function homeAmong(sets: readonly AttributeSet[], place: Place): AttributeSet | undefined {
  if (place.set !== undefined) return sets.find((set) => isMeant(set, place));
  const plain = sets.filter(({ rule }) => !rule);
  return place.list === "properties" ? plain.find(({ id }) => id === undefined || id === usualSetOf(place)) : plain[0];
}

function isMeant({ id }: AttributeSet, place: Place): boolean {
  return place.set === undefined || place.set === (id ?? usualSetOf(place));
}

function usualSetOf(place: Place): string {
  if (!("node" in place)) return USUAL_SETS[place.list];
  return place.list === "attributes" ? `nodes-${place.node}` : `nodes-${place.node}-utilization`;
}

function setsAt(sections: Sections, place: Place): readonly AttributeSet[] {
  if (!("node" in place)) return sections[place.list];
  return sections.nodes.find(({ name }) => name === place.node)?.[place.list] ?? [];
}

function withSets<Whole extends Sections>(whole: Whole, place: Place, sets: AttributeSet[]): Whole {
  if (!("node" in place)) return { ...whole, [place.list]: sets };
  const isListed = whole.nodes.some(({ name }) => name === place.node);
  const nodes = isListed ? whole.nodes : [...whole.nodes, { name: place.node, attributes: [], utilization: [] }];
  return { ...whole, nodes: nodes.map((node) => (node.name === place.node ? { ...node, [place.list]: sets } : node)) };
}
