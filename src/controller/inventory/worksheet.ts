import { findItem } from "../../cib/inventory/lookup.ts";
import { keyOf, type Named } from "../../cib/inventory/names.ts";
import type { Inventory, Item, Section } from "../../cib/inventory/schema.ts";
import { uidFrom } from "../../cib/inventory/uids.ts";

/** An inventory under revision. Only the sections that change are copied. */
export class Worksheet {
  readonly #original: Inventory;
  readonly #seed: string;
  readonly #now: number;
  readonly #changed = new Map<Section, Map<string, Item>>();

  /** `seed` must never recur. */
  constructor(original: Inventory, seed: string, now: number) {
    this.#original = original;
    this.#seed = seed;
    this.#now = now;
  }

  /** The very original, if nothing has changed. */
  get inventory(): Inventory {
    let inventory = this.#original;
    for (const [section, items] of this.#changed) inventory = { ...inventory, [section]: [...items.values()] };
    return inventory;
  }

  find<S extends Section>(section: S, key: string): Item<S> | undefined {
    const items = this.#changed.get(section);
    return items ? items.get(key) : findItem(this.#original, section, key);
  }

  put<S extends Section>(section: S, item: Item<S>): void {
    this.#open(section).set(keyOf(item), item);
  }

  remove(section: Section, item: Named): void {
    this.#open(section).delete(keyOf(item));
  }

  /** For a new object. */
  identity(section: Section, item: Named): { readonly uid: string; readonly createdAt: number } {
    return { uid: uidFrom(`${this.#seed} ${section} ${keyOf(item)}`), createdAt: this.#now };
  }

  #open(section: Section): Map<string, Item> {
    const items = this.#changed.get(section) ?? new Map(this.#original[section].map((item) => [keyOf(item), item]));
    this.#changed.set(section, items);
    return items;
  }
}
