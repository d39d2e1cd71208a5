// A CIB as a tree of elements, status and all, for the tools that work on its XML rather than on what it means.
import type { Problem } from "../../cib/problem.ts";
import { normalize, type Source } from "../source.ts";
import { childrenOf } from "./reader.ts";
import { type Element, parseTree } from "./tree.ts";

/** An element, with the way up from it. */
export interface Spot {
  readonly element: Element;
  readonly parent?: Spot;
}

export function parseDocument(given: Source): { root: Element } | { problem: Problem } {
  const source = normalize(given);
  const parsed = parseTree(source);
  if ("problem" in parsed || parsed.root.name !== "cib") return parsed;
  for (const status of childrenOf(parsed.root, "status")) {
    const before = source.text.slice(0, status.start).replace(/[^\n]+/g, "");
    const inner = parseTree({ ...source, text: before + source.text.slice(status.start, status.end) });
    if ("problem" in inner) return inner;
    for (const child of inner.root.children) status.children.push(child);
  }
  return parsed;
}

export function newElement(name: string, attributes: Element["attributes"] = {}, children: Element[] = []): Element {
  return { name, attributes: Object.assign(Object.create(null) as object, attributes), children, start: 0, end: 0 };
}

/** The spot and all below it, in document order. */
export function spotsWithin(top: Spot): Spot[] {
  const spots: Spot[] = [];
  const pending = [top];
  for (let parent = pending.pop(); parent; parent = pending.pop()) {
    spots.push(parent);
    for (const element of parent.element.children.toReversed()) pending.push({ element, parent });
  }
  return spots;
}

/** Such as `/cib/configuration/resources/primitive[@id='db']`. */
export function pathOf(spot: Spot): string {
  let path = "";
  for (let step: Spot | undefined = spot; step; step = step.parent) {
    const { name, attributes } = step.element;
    path = `/${name}${attributes.id === undefined ? "" : `[@id='${attributes.id}']`}${path}`;
  }
  return path;
}

/** Undefined takes the attribute away. */
export function setAttribute({ attributes }: Element, name: string, value: string | undefined): void {
  if (value === undefined) Reflect.deleteProperty(attributes, name);
  else Object.assign(attributes, { [name]: value });
}

/** Puts others in its place, or none. */
export function substitute({ element, parent }: Spot, ...others: Element[]): void {
  const siblings = parent?.element.children ?? [];
  const index = siblings.indexOf(element);
  if (index !== -1) siblings.splice(index, 1, ...others);
}
