// The inventory and the labels of nodes in a CIB. Pacemaker's schema has no elements for them, so they travel as pairs
// that Pacemaker keeps and ignores.
import type { NodeEntry } from "../../cib/configuration.ts";
import { keyOf, KINDS, podId, readKey, SECTIONS, subjectOf } from "../../cib/inventory/names.ts";
import type { Inventory, Item, Section } from "../../cib/inventory/schema.ts";
import type { Labels } from "../../cib/inventory/selector-schema.ts";
import { quote } from "../../cib/problem.ts";
import { isNamespaced, printFields, readFields } from "../item-json.ts";
import { usualId } from "./grammar.ts";
import { markup, type Markup } from "./markup.ts";
import { childrenOf, type Reader } from "./reader.ts";
import type { Element } from "./tree.ts";
import type { Writer } from "./writer.ts";

/** The id of the `<cluster_property_set>`. */
export const INVENTORY_SET = "systole-inventory";
const ITEM_NAME = /^systole\.(\w+):(.+)$/s;
/** So that Pacemaker takes no label for an attribute such as `standby`. */
const LABEL_PREFIX = "systole.label:";

export function printInventory(writer: Writer, inventory: Inventory | undefined): Markup[] {
  if (inventory === undefined) return [];
  const id = writer.id(INVENTORY_SET, INVENTORY_SET);
  const pairs = SECTIONS.flatMap((section) =>
    inventory[section].map((item: Item) => {
      const name = `systole.${KINDS[section]}:${keyOf(item)}`;
      const value = printFields({ ...item, name: undefined, namespace: undefined });
      // The schema wants some element to have the id that a constraint names.
      const wanted = section === "pods" ? podId(item) : undefined;
      return markup("nvpair", { id: writer.id(wanted, usualId(id, `${section}-${keyOf(item)}`)), name, value });
    }),
  );
  return [markup("cluster_property_set", { id }, pairs)];
}

export function printLabels(writer: Writer, { labels = {} }: NodeEntry, parentId: string): Markup[] {
  if (Object.keys(labels).length === 0) return [];
  const id = writer.id(undefined, usualId(parentId, "labels"));
  const pairs = Object.entries(labels).map(([key, value]) =>
    markup("nvpair", { id: writer.id(undefined, usualId(id, key)), name: LABEL_PREFIX + key, value }),
  );
  return [markup("instance_attributes", { id }, pairs)];
}

/** Adds the inventory's objects to `into`, and gives `<crm_config>` without them. */
export function takeInventory(reader: Reader, section: Element, into: Record<Section, Item[]>): Element {
  const isOurs = ({ attributes: { id = "" } }: Element): boolean => id.startsWith(INVENTORY_SET);
  const { pairs, rest } = takePairs(
    section,
    "cluster_property_set",
    (name, set) => isOurs(set) && ITEM_NAME.test(name),
  );
  for (const pair of pairs) {
    const read = readPair(reader, pair);
    if (read) into[read.section].push(read.item);
  }
  return rest;
}

export function takeLabels(reader: Reader, node: Element): { labels: Labels | undefined; rest: Element } {
  const { pairs, rest } = takePairs(node, "instance_attributes", (name) => name.startsWith(LABEL_PREFIX));
  const entries = pairs.map(
    (pair) => [reader.required(pair, "name").slice(LABEL_PREFIX.length), reader.required(pair, "value")] as const,
  );
  return { labels: entries.length > 0 ? Object.fromEntries(entries) : undefined, rest };
}

/** What problems call the object that a pair holds, if it holds one. */
export function subjectIn({ attributes: { name = "" } }: Element): string | undefined {
  const { section, key } = readName(name);
  return section && subjectOf(section, readKey(key));
}

/** Pacemaker's tools may have put other pairs beside ours. A set stays for those. */
export function takePairs(
  parent: Element,
  setName: string,
  isWanted: (name: string, set: Element) => boolean,
): { pairs: Element[]; rest: Element } {
  const pairs: Element[] = [];
  const children = parent.children.flatMap((set) => {
    const isOpen = set.name === setName && childrenOf(set, "rule").length === 0;
    const taken = new Set(
      isOpen ? childrenOf(set, "nvpair").filter((pair) => isWanted(pair.attributes.name ?? "", set)) : [],
    );
    if (taken.size === 0) return set;
    for (const pair of taken) pairs.push(pair);
    return taken.size === set.children.length
      ? []
      : { ...set, children: set.children.filter((child) => !taken.has(child)) };
  });
  return { pairs, rest: { ...parent, children } };
}

function readName(name: string): { section: Section | undefined; key: string } {
  const [, kind, key = ""] = ITEM_NAME.exec(name) ?? [];
  return { section: SECTIONS.find((each) => KINDS[each] === kind), key };
}

function readPair(reader: Reader, pair: Element): { section: Section; item: Item } | undefined {
  const { name = "", value = "" } = pair.attributes;
  const { section, key } = readName(name);
  const fields = readFields(value);
  if (section === undefined) {
    reader.fail(
      pair,
      `${quote(name)} is of no known kind.`,
      `The kinds are ${Object.values(KINDS).join(", ")}.`,
      "name",
    );
  } else if (fields === undefined) {
    reader.fail(pair, `The value of ${quote(name)} is not a JSON object.`, "Correct it, or take it out.", "value");
  } else if (reader.readItem === undefined) {
    reader.fail(pair, `${quote(name)} cannot be read here.`, 'Give the XML to "configure load" as a file of its own.');
  } else {
    const read = reader.readItem(section, { ...fields, ...(isNamespaced(section) ? readKey(key) : { name: key }) });
    if ("item" in read) return { section, item: read.item };
    reader.fail(pair, `${quote(name)}: ${read.cause}`, read.remedy ?? "Correct it, or take it out.", "value");
  }
  return undefined;
}
