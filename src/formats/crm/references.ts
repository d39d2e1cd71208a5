// `$id-ref` and `@ID`. The model holds no references, so each becomes a copy of what it names.
import type { AttributeSet, Operation, Rule } from "../../cib/configuration.ts";
import { isOptions, type Statement } from "./statement.ts";

/** What can be referred to, by the name that messages give it. */
export interface Referable {
  params: AttributeSet;
  meta: AttributeSet;
  utilization: AttributeSet;
  rule: Rule;
  operations: Operation[];
  value: { readonly name: string; readonly value: string };
}
export type ListKind = "params" | "meta" | "utilization";

const XML_NAMES = { params: "instance_attributes", meta: "meta_attributes", utilization: "utilization" } as const;

export class Library {
  /** How much all references have stood for, as JSON. */
  lentLength = 0;

  constructor(private readonly entries = new Map<string, unknown>()) {}

  copy(): Library {
    const copy = new Library(new Map(this.entries));
    copy.lentLength = this.lentLength;
    return copy;
  }

  define<Kind extends keyof Referable>(kind: Kind, id: string | undefined, item: Referable[Kind]): void {
    if (id !== undefined) this.entries.set(`${kind} ${id}`, item);
  }

  find<Kind extends keyof Referable>(kind: Kind, id: string): Referable[Kind] | undefined {
    const item = this.entries.get(`${kind} ${id}`) as Referable[Kind] | undefined;
    if (item) this.lentLength += JSON.stringify(item).length;
    return item;
  }

  idsOf(kind: keyof Referable): string[] {
    return [...this.entries.keys()]
      .filter((key) => key.startsWith(`${kind} `))
      .map((key) => key.slice(kind.length + 1));
  }

  /** As in crmsh, an object's id stands for its first list of each kind. */
  add(statement: Statement): void {
    const { id } = statement;
    if (statement.kind === "location") for (const rule of statement.rules) this.define("rule", rule.id, rule);
    if (isOptions(statement))
      this.addLists("meta", id, [{ score: statement.score, rule: statement.rule, values: statement.values }]);
    const holder =
      statement.kind === "node" ? { ...statement.entry, parameters: statement.entry.attributes } : statement;
    if ("parameters" in holder) this.addLists("params", id, holder.parameters);
    if ("meta" in holder) this.addLists("meta", id, holder.meta);
    if ("utilization" in holder) this.addLists("utilization", id, holder.utilization);
    if ("operations" in holder) this.define("operations", id, holder.operations);
  }

  private addLists(kind: ListKind, owner: string, sets: readonly AttributeSet[]): void {
    const [first] = sets;
    if (first) for (const id of [owner, `${owner}-${XML_NAMES[kind]}`]) this.define(kind, id, first);
    for (const set of sets) {
      this.define(kind, set.id, set);
      if (set.rule) this.define("rule", set.rule.id, set.rule);
    }
  }
}

/** A copy must not repeat the id of its original. */
export function withoutId<Item extends { id?: string }>(item: Item): Item {
  return Object.fromEntries(
    Object.entries<unknown>(item).filter(([field, value]) => field !== "id" && value !== undefined),
  ) as Item;
}
