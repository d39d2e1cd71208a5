import type { NodeStatus } from "../cib/status.ts";
import type { Attribute } from "../cluster/attributes.ts";

type Values = NodeStatus["attributes"];

const NONE: Values = {};

interface Shown {
  readonly reported: readonly Attribute[];
  readonly values: Values;
}

/**
 * Decides which of the reported attributes the scheduler sees. The first change of a dampened attribute starts one wait
 * for all nodes, and their changes then count together: what all nodes notice in turn must move nothing.
 */
export class Dampener {
  readonly #shown = new Map<string, Shown>();
  /** By the attribute's name. */
  readonly #dueAt = new Map<string, number>();

  get wakeAt(): number {
    return [...this.#dueAt.values()].reduce((earliest, at) => Math.min(earliest, at), Infinity);
  }

  /** The same object for as long as nothing in it changes. */
  valuesOf(node: string): Values {
    return this.#shown.get(node)?.values ?? NONE;
  }

  /** `reports` has every node that has attributes to show. What one has when it first appears counts at once. */
  observe(reports: ReadonlyMap<string, readonly Attribute[]>, now: number): void {
    const due = new Set([...this.#dueAt].flatMap(([name, at]) => (now >= at ? [name] : [])));
    for (const name of due) this.#dueAt.delete(name);
    for (const node of this.#shown.keys()) if (!reports.has(node)) this.#shown.delete(node);
    for (const [node, reported] of reports) {
      const last = this.#shown.get(node);
      if (last?.reported === reported && due.size === 0) continue;
      const shown = new Map(Object.entries(last?.values ?? NONE));
      const entries = reported.flatMap(({ name, value: latest, delayMs, urgent }) => {
        const waits = last && delayMs !== undefined && !urgent && !due.has(name) && latest !== shown.get(name);
        if (waits && !this.#dueAt.has(name)) this.#dueAt.set(name, now + delayMs);
        const value = waits ? shown.get(name) : latest;
        return value === undefined ? [] : [[name, value] as const];
      });
      const isSame = entries.length === shown.size && entries.every(([name, value]) => shown.get(name) === value);
      this.#shown.set(node, { reported, values: isSame ? this.valuesOf(node) : Object.fromEntries(entries) });
    }
  }
}
