// Sets of `<nvpair>`: parameters, meta attributes, utilization and properties.
import type { AttributeSet } from "../../cib/configuration.ts";
import { quote } from "../../cib/problem.ts";
import { given } from "../given.ts";
import { conditionOf } from "../sets.ts";
import { usualId } from "./grammar.ts";
import { readRules } from "./read-rules.ts";
import { type Reader } from "./reader.ts";
import type { Element } from "./tree.ts";

/** Without `parentId`, no id counts as the usual one. */
export function readSets(reader: Reader, parent: Element, name: string, parentId?: string): AttributeSet[] {
  const sets: AttributeSet[] = [];
  for (const child of parent.children) {
    if (child.name !== name) continue;
    const usual = parentId === undefined ? "" : usualId(parentId, name, sets.length);
    const set = reader.following(child, (element) => readSet(reader, element, usual));
    if (set) sets.push(set);
  }
  return sets;
}

export function readSet(reader: Reader, element: Element, usual: string): AttributeSet {
  const id = reader.ownId(element, usual);
  const rules = readRules(reader, element, element.attributes.id ?? usual);
  return given({
    id,
    score: reader.score(element),
    rule: conditionOf(rules),
    values: readValues(reader, element),
  });
}

function readValues(reader: Reader, set: Element): Record<string, string> {
  const values = new Map<string, string>();
  for (const child of set.children) {
    if (child.name === "nvpair") addPair(reader, child, values);
    if (child.name !== "attributes") continue;
    reader.keepForeign(child, undefined);
    for (const pair of child.children) if (pair.name === "nvpair") addPair(reader, pair, values);
  }
  return Object.fromEntries(values);
}

/** A reference may give the value that it names another name. */
function addPair(reader: Reader, pair: Element, values: Map<string, string>): void {
  reader.keepForeign(pair, undefined);
  const target = reader.following(pair, (element) => element);
  if (target === undefined) return;
  const name = pair.attributes.name ?? reader.required(target, "name");
  const { value } = target.attributes;
  const earlier = values.get(name);
  if (value === undefined) {
    reader.warn(pair, `${quote(name)} has no value, so it is left out.`, 'For an empty one, write value="".');
  } else if (earlier === undefined) {
    values.set(name, value);
  } else if (earlier !== value) {
    reader.warn(pair, `${quote(name)} is given twice in one set, so only its first value is kept.`);
  }
}
