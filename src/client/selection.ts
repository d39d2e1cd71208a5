// From kubectl's ways of naming objects to the objects.
import { findItem } from "../cib/inventory/lookup.ts";
import { DEFAULT_NAMESPACE, keyOf, readKey, type Named } from "../cib/inventory/names.ts";
import type { Inventory, Item, Section } from "../cib/inventory/schema.ts";
import type { Selector } from "../cib/inventory/selector-schema.ts";
import { matches } from "../cib/inventory/selectors.ts";
import { compareNames } from "../cib/name-order.ts";
import { didYouMean, quote } from "../cib/problem.ts";
import { closest } from "../cib/suggest.ts";
import { SystoleError } from "./errors.ts";
import { isNamespaced, requireSection, SPELLINGS } from "./kinds.ts";
import { readSelector } from "./label-selector.ts";

export interface Reference {
  readonly section: Section;
  readonly key: string;
}

export type Entry = { [S in Section]: { readonly section: S; readonly item: Item<S> } }[Section];

export interface Scope {
  readonly namespace?: string;
  readonly allNamespaces?: boolean;
  /** As `-l` takes it. */
  readonly selector?: string;
}

export type Selection =
  | { readonly type: "named"; readonly references: readonly Reference[] }
  | {
      readonly type: "matching";
      readonly sections: readonly Section[];
      /** Undefined for all of them. */
      readonly namespace: string | undefined;
      readonly selector: Selector;
    };

/** As in kubectl, `all` is the workloads: `delete all --all` must not take the data with it. */
const ALL: readonly Section[] = ["pods", "sets"];

/** Reads `KIND[,KIND…] [NAME…]` or `KIND/NAME…`. `advice` is for a word that is no kind. */
export function readSelection(words: readonly string[], scope: Scope, advice = ""): Selection {
  const [first = "", ...names] = words;
  const namespace = readNamespace(scope.namespace) ?? DEFAULT_NAMESPACE;
  const sectionsOf = (kinds: string): Section[] => [
    ...new Set(kinds.split(",").flatMap((kind) => (kind === "all" ? ALL : requireSection(kind, advice)))),
  ];
  if (!first.includes("/") && names.length === 0) {
    const selector = scope.selector === undefined ? [] : readSelector(scope.selector);
    const sections = sectionsOf(first);
    return { type: "matching", sections, namespace: scope.allNamespaces ? undefined : namespace, selector };
  }
  if (scope.selector !== undefined) throw new SystoleError("usage", "Give either names or -l, not both.");
  const references = first.includes("/")
    ? words.map((word) => readReference(word, namespace, advice))
    : sectionsOf(first).flatMap((section) => names.map((name) => referenceTo(section, name, namespace)));
  if (scope.allNamespaces && references.some(({ section }) => isNamespaced(section))) {
    throw new SystoleError("usage", "A name means an object in one namespace. Use -n NAMESPACE in place of -A.");
  }
  return { type: "named", references };
}

/** An empty one, as from a variable that is not set, must not pass for the default. */
export function readNamespace(text: string | undefined): string | undefined {
  if (text === undefined || /^[a-z\d]([a-z\d-]{0,61}[a-z\d])?$/.test(text)) return text;
  throw new SystoleError("usage", `${quote(text)} is not a namespace. Use lower-case letters, digits and dashes.`);
}

function readReference(word: string, namespace: string, advice: string): Reference {
  const [, kind, name] = /^([^/]+)\/(.+)$/.exec(word) ?? [];
  if (kind !== undefined && name !== undefined) return referenceTo(requireSection(kind, advice), name, namespace);
  throw new SystoleError("usage", `Expected KIND/NAME, not ${quote(word)}.`);
}

/** The name may be `NAMESPACE/NAME`, as systole prints it. */
export function referenceTo(section: Section, name: string, namespace?: string): Reference {
  return { section, key: isNamespaced(section) ? keyOf(readKey(name, namespace)) : name };
}

export function entryAt(inventory: Inventory, { section, key }: Reference): Entry | undefined {
  const item = findItem(inventory, section, key);
  return item && ({ section, item } as Entry);
}

export function namespaceOf({ namespace }: Named): string | undefined {
  return namespace;
}

/** Named objects come as they were named, and others by kind, namespace and name. */
export function select(inventory: Inventory, selection: Selection, ignoreMissing = false): Entry[] {
  if (selection.type === "named") {
    const missing = ignoreMissing ? [] : selection.references.filter((one) => !entryAt(inventory, one));
    if (missing.length > 0) throw notFound(inventory, missing);
    const entries = selection.references.flatMap((reference) => entryAt(inventory, reference) ?? []);
    return [...new Map(entries.map((entry) => [entry.item, entry])).values()];
  }
  const { sections, namespace, selector } = selection;
  return sections.flatMap((section) =>
    (inventory[section] as readonly Item[])
      .filter((item) => namespace === undefined || (namespaceOf(item) ?? namespace) === namespace)
      .filter((item) => matches(selector, item.labels))
      .sort(inListOrder)
      .map((item) => ({ section, item }) as Entry),
  );
}

function inListOrder(left: Named, right: Named): number {
  return compareNames(left.namespace ?? "", right.namespace ?? "") || compareNames(left.name, right.name);
}

const MAX_MISSING_NAMED = 8;

export function notFound(inventory: Inventory, missing: readonly Reference[]): SystoleError {
  const sentences = missing.slice(0, MAX_MISSING_NAMED).map(({ section, key }) => {
    const items: readonly Item[] = inventory[section];
    const { name } = readKey(key);
    const elsewhere = items.filter((item) => item.name === name).flatMap((item) => namespaceOf(item) ?? []);
    const remedy =
      elsewhere.length > 0
        ? `There is one in the namespace ${elsewhere.join(" and in ")}: add "-n ${elsewhere[0] ?? ""}".`
        : didYouMean(closest(key, items.map(keyOf)));
    return `There is no ${SPELLINGS[section].noun} ${quote(key)}. ${remedy ?? ""}`.trim();
  });
  const more = missing.length - sentences.length;
  return new SystoleError(
    "no-such-object",
    [...sentences, ...(more > 0 ? [`${more} more are missing.`] : [])].join(" "),
  );
}
