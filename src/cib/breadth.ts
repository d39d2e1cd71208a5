// How much a constraint stands for once its tags, templates and sets are spelled out. A short text can mean very much.
import type { Configuration, Constraint, ResourceSet } from "./configuration.ts";
import { memoiseWithin } from "./memoise.ts";
import { findResource, membersOf, parentsOf, referentsOf, resourcesNamedBy } from "./resources.ts";
import { resourceSettings } from "./settings.ts";

/** The resources that it names, and the pairs of them that it links. */
export function breadthOf(configuration: Configuration, constraint: Constraint): number {
  const sets: ResourceSet[] =
    constraint.sets ?? resourcesNamedBy(constraint).map((id) => ({ resources: [id], sequential: false }));
  const links = constraint.kind === "order" || constraint.kind === "colocation";
  let breadth = 0;
  let endsBefore = 0;
  for (const { resources, sequential = true, requireAll = true, score } of sets) {
    const size = resources.reduce((sum, id) => sum + sizeOf(configuration, id).size, 0);
    const keepsApart = constraint.kind === "colocation" && (score ?? constraint.score) < 0;
    // A chain meets its neighbours with one end. To keep resources apart takes every pair.
    const ends = sequential && requireAll && !keepsApart ? 1 : size;
    breadth += size + (links ? endsBefore * ends : 0) + (keepsApart && sequential ? (size * (size - 1)) / 2 : 0);
    endsBefore = ends;
  }
  return breadth;
}

/** An ordered group counts once, being a chain too. */
const sizeOf = memoiseWithin((configuration: Configuration, id: string): { size: number } => {
  let size = 0;
  for (const referent of referentsOf(configuration, id)) {
    const resource = findResource(configuration, referent);
    const inner = resource?.kind === "clone" ? resource.child : resource;
    const isLoose =
      inner?.kind === "group" && !resourceSettings(configuration, inner, parentsOf(configuration, inner.id)).ordered;
    size += isLoose ? membersOf(inner).length : 1;
  }
  return { size };
});
