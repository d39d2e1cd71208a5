// Statements to a configuration: members move into their groups and clones, and lists of options with one id become one.
import type { Clone, Configuration, Foreign, Group, Primitive, Resource } from "../../cib/configuration.ts";
import { withInventory } from "../../cib/inventory/lookup.ts";
import type { Inventory } from "../../cib/inventory/schema.ts";
import { LIMITS } from "../../cib/limits.ts";
import type { Problem } from "../../cib/problem.ts";
import { emptyConfiguration } from "../../cib/resources.ts";
import { withAgentsOf } from "../../cib/templates.ts";
import { without } from "../../cib/without.ts";
import type { Resolved } from "../draft.ts";
import { suggest } from "./cursor.ts";
import {
  type CloneStatement,
  type GroupStatement,
  heldBy,
  isItem,
  ITEM_SECTIONS,
  keyOf,
  OPTION_SECTIONS,
  type OptionsStatement,
  type Statement,
  statementsOf,
} from "./statement.ts";

/** Members and templates that are not among the statements are taken from `existing`. */
export function assemble(given: readonly Statement[], existing: Configuration): Resolved {
  const configuration = emptyConfiguration();
  const foreign = given.flatMap((statement) => statement.foreign ?? []);
  const statements = given.map(withoutForeign);
  const membership = new Membership(statements, existing);
  const options: OptionsStatement[] = [];
  for (const statement of statements) {
    if (isItem(statement)) continue;
    switch (statement.kind) {
      case "node":
        configuration.nodes.push(statement.entry);
        break;
      case "rsc_template":
        configuration.templates.push(without(statement, "kind"));
        break;
      case "primitive":
      case "group":
      case "clone":
        membership.add(statement);
        break;
      case "tag":
        configuration.tags.push(without(statement, "kind"));
        break;
      case "location":
      case "colocation":
      case "order":
      case "ticket":
        configuration.constraints.push(statement);
        break;
      case "fencing_topology":
        configuration.fencingLevels = [...statement.levels];
        break;
      case "window":
        (configuration.windows ??= []).push(without(statement, "kind"));
        break;
      case "alert":
        (configuration.alerts ??= []).push(without(statement, "kind"));
        break;
      case "property":
      case "rsc_defaults":
      case "op_defaults":
        options.push(statement);
        break;
      case "xml":
        break;
    }
  }
  for (const { kind, ...set } of mergeOptions(options)) configuration[OPTION_SECTIONS[kind].field].push(set);
  configuration.resources = withAgentsOf([...existing.templates, ...configuration.templates], membership.outermost());
  configuration.foreign = [...foreign, ...membership.foreign];
  return { configuration: withInventory(configuration, inventoryAmong(statements)), problems: membership.problems };
}

function inventoryAmong(statements: readonly Statement[]): Inventory {
  const items = statements.filter(isItem);
  const sections = Object.entries(ITEM_SECTIONS).map(([keyword, section]) => [
    section,
    items.filter(({ kind }) => kind === keyword).map(({ item }) => item),
  ]);
  return Object.fromEntries(sections) as Inventory;
}

function withoutForeign<Kind extends Statement>(statement: Kind): Kind {
  return statement.foreign ? (without(statement, "foreign") as Kind) : statement;
}

/** A later value replaces an earlier one, as it would if the statements were commands. */
function mergeOptions(statements: readonly OptionsStatement[]): OptionsStatement[] {
  const sets = new Map<string, { head: OptionsStatement; values: Map<string, string> }>();
  for (const statement of statements) {
    const earlier = sets.get(keyOf(statement));
    const values = earlier?.values ?? new Map<string, string>();
    for (const [name, value] of Object.entries(statement.values)) values.set(name, value);
    sets.set(keyOf(statement), { head: { ...earlier?.head, ...statement }, values });
  }
  return [...sets.values()].map(({ head, values }) => ({ ...head, values: Object.fromEntries(values) }));
}

type Holder = GroupStatement | CloneStatement;

/** Hands each resource to at most one group or clone. */
class Membership {
  readonly problems: Problem[] = [];
  /** Of the members that were taken from the existing configuration. */
  readonly foreign: Foreign[] = [];
  private readonly known = new Map<string, Statement>();
  private readonly owners = new Map<string, Statement>();
  private readonly claimed = new Set<string>();
  private readonly groups = new Map<string, Group>();
  private readonly resources: Resource[] = [];

  constructor(statements: readonly Statement[], existing: Configuration) {
    for (const statement of statements) this.known.set(keyOf(statement), statement);
    for (const statement of statementsOf(existing)) {
      if (this.known.has(keyOf(statement))) continue;
      this.known.set(keyOf(statement), statement);
      for (const member of heldBy(statement)) this.owners.set(member, statement);
    }
  }

  add(statement: Primitive | Holder): void {
    if (statement.kind === "primitive") this.resources.push(statement);
    else if (statement.kind === "group") this.resources.push(this.group(statement));
    else this.resources.push(...this.clone(statement));
  }

  outermost(): Resource[] {
    return this.resources.filter(({ id }) => !this.claimed.has(id));
  }

  private group(statement: GroupStatement): Group {
    const group = this.groups.get(statement.id) ?? {
      ...statement,
      members: statement.members
        .flatMap((id) => this.claim(statement, id))
        .filter((member) => member.kind === "primitive"),
    };
    this.groups.set(group.id, group);
    return group;
  }

  private clone(statement: CloneStatement): Clone[] {
    return this.claim(statement, statement.child).map((child) => ({
      ...statement,
      child: child.kind === "group" ? this.group(child) : child,
    }));
  }

  private claim(holder: Holder, id: string): (Primitive | GroupStatement)[] {
    const member = this.known.get(id);
    const isFree = !this.claimed.has(id) && (this.owners.get(id) ?? holder).id === holder.id;
    if (isFree && (member?.kind === "primitive" || (member?.kind === "group" && holder.kind === "clone"))) {
      this.claimed.add(id);
      this.owners.set(id, holder);
      for (const part of member.foreign ?? []) this.foreign.push(part);
      return [withoutForeign(member)];
    }
    // Each guess searches all primitives, and a hopeless file must be refused quickly.
    if (this.problems.length < LIMITS.errorsReported) {
      this.problems.push({ severity: "error", subject: { id: holder.id, word: id }, ...this.objection(holder, id) });
    }
    return [];
  }

  private objection(holder: Holder, id: string): Pick<Problem, "cause" | "remedy"> {
    const member = this.known.get(id);
    const owner = this.owners.get(id);
    const kinds = holder.kind === "group" ? ["primitive"] : ["primitive", "group"];
    const naming = `${holder.kind === "group" ? "Group" : "Clone"} ${holder.id} names ${JSON.stringify(id)}`;
    if (owner?.id === holder.id) return { cause: `${naming} twice.`, remedy: "Remove one of them." };
    if (member && !kinds.includes(member.kind)) {
      const remedy = `A ${holder.kind} holds only ${holder.kind === "group" ? "primitives" : "a primitive or a group"}.`;
      return { cause: `${naming}, which is a ${member.kind}.`, remedy };
    }
    if (owner !== undefined) {
      const cause = `${naming}, which is a member of ${owner.kind} ${owner.id}.`;
      return { cause, remedy: `Take it out of ${owner.id} first.` };
    }
    const candidates = [...this.known.values()].filter(({ kind }) => kinds.includes(kind)).map((known) => known.id);
    return {
      cause: `${naming}, which does not exist.`,
      remedy: suggest(id, candidates) ?? "Define it as a primitive.",
    };
  }
}
