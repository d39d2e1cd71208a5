// A configuration as crm text sees it: a flat list, in which groups and clones name their members instead of holding them.
import type {
  Alert,
  AttributeSet,
  Clone,
  Configuration,
  Constraint,
  FencingLevel,
  Foreign,
  Group,
  NodeEntry,
  Primitive,
  Resource,
  Tag,
  Template,
  Window,
} from "../../cib/configuration.ts";
import { TOPOLOGY_ID } from "../../cib/fencing-topology.ts";
import { idsWithin } from "../../cib/foreign.ts";
import { keyOf as itemKeyOf } from "../../cib/inventory/names.ts";
import type { Inventory, Item, Section } from "../../cib/inventory/schema.ts";
import { ITEM_KEYWORDS } from "./vocabulary.ts";

export const OPTION_SECTIONS = {
  property: { field: "properties", defaultId: "cib-bootstrap-options" },
  rsc_defaults: { field: "resourceDefaults", defaultId: "rsc-options" },
  op_defaults: { field: "operationDefaults", defaultId: "op-options" },
} as const;

export const ITEM_SECTIONS: Readonly<Record<ItemStatement["kind"], Section>> = {
  storage_class: "classes",
  volume: "volumes",
  claim: "claims",
  statefulset: "sets",
  pod: "pods",
  budget: "budgets",
};

/** An object of the inventory. Each kind has a name space of its own. */
export interface ItemStatement {
  readonly kind: (typeof ITEM_KEYWORDS)[number];
  /** The object's key. */
  readonly id: string;
  readonly item: Item;
}

export interface GroupStatement extends Omit<Group, "members"> {
  readonly members: readonly string[];
}

export interface CloneStatement extends Omit<Clone, "child"> {
  readonly child: string;
}

export interface TemplateStatement extends Template {
  readonly kind: "rsc_template";
}

export interface TagStatement extends Tag {
  readonly kind: "tag";
}

export interface WindowStatement extends Window {
  readonly kind: "window";
}

export interface AlertStatement extends Alert {
  readonly kind: "alert";
}

/** A section of a CIB that systole only keeps, such as `acls`. */
export interface ForeignStatement {
  readonly kind: "xml";
  /** The section's name. */
  readonly id: string;
}

export interface NodeStatement {
  readonly kind: "node";
  /** The node's name. */
  readonly id: string;
  readonly entry: NodeEntry;
}

export interface OptionsStatement extends AttributeSet {
  readonly kind: keyof typeof OPTION_SECTIONS;
  readonly id: string;
}

/** All the fencing levels. There is at most one. */
export interface TopologyStatement {
  readonly kind: "fencing_topology";
  readonly id: typeof TOPOLOGY_ID;
  readonly levels: readonly FencingLevel[];
}

export type Statement = (
  | NodeStatement
  | ItemStatement
  | TemplateStatement
  | Primitive
  | GroupStatement
  | CloneStatement
  | TagStatement
  | Constraint
  | TopologyStatement
  | WindowStatement
  | AlertStatement
  | OptionsStatement
  | ForeignStatement
) & {
  /** What stood in it as XML, and is only kept. */
  readonly foreign?: readonly Foreign[];
};

/** The ids of the resources directly within a group or a clone. */
export function heldBy(statement: Statement): readonly string[] {
  if (statement.kind === "clone") return [statement.child];
  return statement.kind === "group" ? statement.members : [];
}

export function isOptions(statement: Statement): statement is OptionsStatement {
  return Object.hasOwn(OPTION_SECTIONS, statement.kind);
}

export function isItem(statement: Statement): statement is ItemStatement {
  return Object.hasOwn(ITEM_SECTIONS, statement.kind);
}

/** What `configure edit` takes for this statement. */
export function editableAs(statement: Statement): string {
  return isItem(statement) ? `${statement.kind}/${statement.id}` : statement.id;
}

/** Equal for two statements about the same thing. Resources and constraints share one name space. */
export function keyOf(statement: Statement): string {
  const { kind, id } = statement;
  return kind === "node" || kind === "xml" || kind === "fencing_topology" || isOptions(statement) || isItem(statement)
    ? `${kind} ${id}`
    : id;
}

/** In the order in which they are printed: each resource after its members. */
export function statementsOf(configuration: Configuration): Statement[] {
  const options = (kind: OptionsStatement["kind"]): Statement[] => {
    const { field, defaultId } = OPTION_SECTIONS[kind];
    return configuration[field].map((set) => ({ ...set, kind, id: set.id ?? defaultId }));
  };
  const topology: Statement = { kind: "fencing_topology", id: TOPOLOGY_ID, levels: configuration.fencingLevels };
  const statements = [
    ...configuration.nodes.map((entry): Statement => ({ kind: "node", id: entry.name, entry })),
    ...configuration.templates.map((template): Statement => ({ kind: "rsc_template", ...template })),
    ...configuration.resources.flatMap(resourceStatements),
    ...configuration.tags.map((tag): Statement => ({ kind: "tag", ...tag })),
    ...configuration.constraints,
    ...(topology.levels.length > 0 ? [topology] : []),
    ...(configuration.windows ?? []).map((window): Statement => ({ kind: "window", ...window })),
    ...options("property"),
    ...options("rsc_defaults"),
    ...options("op_defaults"),
    ...(configuration.alerts ?? []).map((alert): Statement => ({ kind: "alert", ...alert })),
  ];
  const { foreign, inventory } = configuration;
  const whole = foreign.length === 0 ? statements : withForeign(statements, foreign);
  const split = configuration.nodes.length;
  return inventory ? [...whole.slice(0, split), ...itemStatements(inventory), ...whole.slice(split)] : whole;
}

/** A set's pods follow from the set, so they have no statements. */
function itemStatements(inventory: Inventory): ItemStatement[] {
  const written = { ...inventory, pods: inventory.pods.filter(({ owner }) => !owner) };
  return ITEM_KEYWORDS.flatMap((kind) =>
    written[ITEM_SECTIONS[kind]].map((item: Item) => ({ kind, id: itemKeyOf(item), item })),
  );
}

function resourceStatements(top: Resource): Statement[] {
  const inner = top.kind === "clone" ? top.child : top;
  const statements: Statement[] =
    inner.kind === "primitive" ? [inner] : [...inner.members, { ...inner, members: inner.members.map(({ id }) => id) }];
  return top.kind === "clone" ? [...statements, { ...top, child: inner.id }] : statements;
}

function withForeign(statements: readonly Statement[], parts: readonly Foreign[]): Statement[] {
  const owned = new Map<string, Foreign[]>();
  const sections = new Map<string, Foreign[]>();
  for (const part of parts) {
    const [index, key] = part.owner === undefined ? [sections, part.name] : [owned, part.owner];
    const siblings = index.get(key) ?? [];
    siblings.push(part);
    index.set(key, siblings);
  }
  const claim = (id: string): Foreign[] => {
    const claimed = owned.get(id) ?? [];
    owned.delete(id);
    return claimed;
  };
  return [
    ...statements.map((statement) => {
      const foreign = [...idsWithin(statement)].flatMap(claim);
      return foreign.length > 0 ? { ...statement, foreign } : statement;
    }),
    ...[...sections].map(([id, foreign]): Statement => ({ kind: "xml", id, foreign })),
  ];
}
