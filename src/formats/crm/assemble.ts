// Statements to a configuration: members move into their groups, and lists of options with one id become one.
import type { Configuration, Group, Primitive } from "../../cib/configuration.ts";
import { LIMITS } from "../../cib/limits.ts";
import type { Problem } from "../../cib/problem.ts";
import { emptyConfiguration } from "../../cib/resources.ts";
import type { Resolved } from "../draft.ts";
import { suggest } from "./cursor.ts";
import {
  type GroupStatement,
  keyOf,
  OPTION_SECTIONS,
  type OptionsStatement,
  type Statement,
  statementsOf,
} from "./statement.ts";

/** Members that are not among the statements are taken from `existing`. */
export function assemble(statements: readonly Statement[], existing: Configuration): Resolved {
  const configuration = emptyConfiguration();
  const membership = new Membership(statements, existing);
  const grouped = new Set(statements.flatMap((statement) => (statement.kind === "group" ? statement.members : [])));
  const options: OptionsStatement[] = [];
  for (const statement of statements) {
    switch (statement.kind) {
      case "node":
        configuration.nodes.push(statement.entry);
        break;
      case "primitive":
        if (!grouped.has(statement.id)) configuration.resources.push(statement);
        break;
      case "group":
        configuration.resources.push(membership.fill(statement));
        break;
      case "location":
      case "colocation":
      case "order":
        configuration.constraints.push(statement);
        break;
      case "fencing_topology":
        configuration.fencingLevels = [...statement.levels];
        break;
      case "property":
      case "rsc_defaults":
      case "op_defaults":
        options.push(statement);
        break;
    }
  }
  for (const { kind, ...set } of mergeOptions(options)) configuration[OPTION_SECTIONS[kind].field].push(set);
  return { configuration, problems: membership.problems };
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

/** Hands each primitive to at most one group. */
class Membership {
  readonly problems: Problem[] = [];
  private readonly known = new Map<string, Statement>();
  private readonly owners = new Map<string, string>();

  constructor(statements: readonly Statement[], existing: Configuration) {
    for (const statement of statements) this.known.set(keyOf(statement), statement);
    for (const statement of statementsOf(existing)) {
      if (this.known.has(keyOf(statement))) continue;
      this.known.set(keyOf(statement), statement);
      if (statement.kind === "group") for (const member of statement.members) this.owners.set(member, statement.id);
    }
  }

  fill(group: GroupStatement): Group {
    return { ...group, members: group.members.flatMap((id) => this.claim(group.id, id) ?? []) };
  }

  private claim(group: string, id: string): Primitive | undefined {
    const member = this.known.get(id);
    const owner = this.owners.get(id);
    if (member?.kind === "primitive" && owner === undefined) {
      this.owners.set(id, group);
      return member;
    }
    // Each guess searches all primitives, and a hopeless file must be refused quickly.
    if (this.problems.length < LIMITS.errorsReported) {
      this.problems.push({ severity: "error", subject: { id: group, word: id }, ...this.objection(group, id) });
    }
    return undefined;
  }

  private objection(group: string, id: string): Pick<Problem, "cause" | "remedy"> {
    const member = this.known.get(id);
    const owner = this.owners.get(id);
    const naming = `Group ${group} names ${JSON.stringify(id)}`;
    if (owner === group) return { cause: `${naming} twice.`, remedy: "Remove one of them." };
    if (owner !== undefined) {
      return { cause: `${naming}, which is a member of group ${owner}.`, remedy: `Take it out of ${owner} first.` };
    }
    if (member) return { cause: `${naming}, which is a ${member.kind}.`, remedy: "A group holds only primitives." };
    const primitives = [...this.known.values()].filter(({ kind }) => kind === "primitive").map((known) => known.id);
    return {
      cause: `${naming}, which does not exist.`,
      remedy: suggest(id, primitives) ?? "Define it as a primitive.",
    };
  }
}
