import type { Labels, Selector } from "../../cib/inventory/selector-schema.ts";
import { matches } from "../../cib/inventory/selectors.ts";

/** Finds what a selector picks without trying everything, so that many selectors over many objects stay linear. */
export class LabelIndex<Item extends { readonly labels: Labels }> {
  private readonly byLabel = new Map<string, Item[]>();

  constructor(private readonly items: readonly Item[]) {
    for (const item of items) {
      for (const [key, value] of Object.entries(item.labels)) {
        if (!this.byLabel.get(`${key}=${value}`)?.push(item)) this.byLabel.set(`${key}=${value}`, [item]);
      }
    }
  }

  /** In the order that they were given. */
  pick(selector: Selector): Item[] {
    let fewest = this.items;
    for (const { key, operator, values } of selector) {
      if (operator !== "In" || values.length !== 1) continue;
      const labelled = this.byLabel.get(`${key}=${values.join()}`) ?? [];
      if (labelled.length < fewest.length) fewest = labelled;
    }
    return fewest.filter(({ labels }) => matches(selector, labels));
  }
}
