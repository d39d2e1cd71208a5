// `$id-ref` and `@ID`. The model holds no references, so each becomes a copy of what it names.
import type { AttributeSet, Configuration, Operation, Rule } from "../../cib/configuration.ts";
import { usualId } from "../xml/grammar.ts";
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
export type NamedValue = Referable["value"] & { readonly id: string };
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
  add(statement: Statement, xmlIds: Configuration["xmlIds"] = {}): void {
    const { id } = statement;
    if (statement.kind === "location") for (const rule of statement.rules) this.define("rule", rule.id, rule);
    if ("operations" in statement) this.define("operations", id, statement.operations);
    for (const { kind, set, usual, isFirst } of listsIn(statement)) {
      for (const alias of [set.id, usual, isFirst ? id : undefined]) this.define(kind, alias, set);
      if (set.rule) this.define("rule", set.rule.id, set.rule);
      for (const [name, value] of Object.entries(set.values)) {
        const pairId = usualId(set.id ?? usual, name);
        this.define("value", Object.hasOwn(xmlIds, pairId) ? xmlIds[pairId] : pairId, { name, value });
      }
    }
  }
}

interface List {
  readonly kind: ListKind;
  readonly set: AttributeSet;
  /** Its id in XML, unless it has one of its own. */
  readonly usual: string;
  readonly isFirst: boolean;
}

function listsIn(statement: Statement): List[] {
  const owner = statement.kind === "node" ? usualId("nodes", statement.entry.id ?? statement.id) : statement.id;
  const lists = (kind: ListKind, sets: readonly AttributeSet[]): List[] =>
    sets.map((set, index) => ({ kind, set, usual: usualId(owner, XML_NAMES[kind], index), isFirst: index === 0 }));
  if (isOptions(statement)) {
    const { id, score, rule, values } = statement;
    return lists("meta", [{ id, score, rule, values }]);
  }
  const holder = statement.kind === "node" ? { ...statement.entry, parameters: statement.entry.attributes } : statement;
  return [
    ...("parameters" in holder ? lists("params", holder.parameters) : []),
    ...("meta" in holder ? lists("meta", holder.meta) : []),
    ...("utilization" in holder ? lists("utilization", holder.utilization) : []),
  ];
}

/** The ids that `$ID:NAME=VALUE` gave, by the usual ones. They are stored, so that a later command can say `@ID`. */
export function xmlIdsOf(statement: Statement, named: readonly NamedValue[]): [usual: string, id: string][] {
  const lists = named.length > 0 ? listsIn(statement) : [];
  return named.flatMap(({ id, name, value }): [string, string][] => {
    const home = lists.find(({ set }) => set.values[name] === value);
    return home ? [[usualId(home.set.id ?? home.usual, name), id]] : [];
  });
}

/** A copy must not repeat the id of its original. */
export function withoutId<Item extends { id?: string }>(item: Item): Item {
  return Object.fromEntries(
    Object.entries<unknown>(item).filter(([field, value]) => field !== "id" && value !== undefined),
  ) as Item;
}
