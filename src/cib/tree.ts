// A resource and what it holds. The tree is at most three deep: a clone, a group, its primitives.
import type { Clone, Group, Primitive, Resource } from "./configuration.ts";

export type Parent = Group | Clone;

export interface NestedResource {
  readonly resource: Resource;
  /** What it inherits from, nearest first. */
  readonly parents: readonly Parent[];
}

/** The resource and all within it, in document order. */
export function treeOf(top: Resource): NestedResource[] {
  const nested: NestedResource[] = [{ resource: top, parents: [] }];
  const inner = top.kind === "clone" ? top.child : top;
  const clones = top.kind === "clone" ? [top] : [];
  if (inner !== top) nested.push({ resource: inner, parents: clones });
  if (inner.kind === "group") {
    const parents = [inner, ...clones];
    for (const member of inner.members) nested.push({ resource: member, parents });
  }
  return nested;
}

export function childrenOf(resource: Resource): readonly (Primitive | Group)[] {
  if (resource.kind === "clone") return [resource.child];
  return resource.kind === "group" ? resource.members : [];
}

export type Change = <Kind extends Resource>(resource: Kind) => Kind;

/** Applies a change to a resource and all within it, the innermost first. What does not change stays the same object. */
export function changeTree(top: Resource, change: Change): Resource {
  const changeInner = (inner: Primitive | Group): Primitive | Group => {
    if (inner.kind === "primitive") return change(inner);
    const members = inner.members.map(change);
    return change(members.every((member, index) => member === inner.members[index]) ? inner : { ...inner, members });
  };
  if (top.kind !== "clone") return changeInner(top);
  const child = changeInner(top.child);
  return change(child === top.child ? top : { ...top, child });
}
