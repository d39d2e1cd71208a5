// crmsh's small edits of objects that exist: `modgroup`, `rename`, `set` and `erase`.
import type { AttributeSet, Configuration } from "../cib/configuration.ts";
import { inventoryOf, withInventory } from "../cib/inventory/lookup.ts";
import { quote } from "../cib/problem.ts";
import { emptyConfiguration, objectIds } from "../cib/resources.ts";
import { parseDurationMs } from "../cib/values.ts";
import { assemble } from "../formats/crm/assemble.ts";
import { type GroupStatement, isItem, isOptions, type Statement, statementsOf } from "../formats/crm/statement.ts";
import { SystoleError } from "./errors.ts";
import { fencesToKeep, keptFenceWarning } from "./local-fences.ts";
import { noSuch } from "./lookup.ts";
import type { Proposal } from "./proposals.ts";

export interface Place {
  readonly side: "before" | "after";
  readonly neighbour: string;
}

/** Without a place, it comes last. */
export function proposeMember(group: string, member: string, place?: Place): Proposal {
  return amendGroup(group, (statement) => {
    const { members } = statement;
    if (members.includes(member)) throw new SystoleError("exists", `${member} is in ${group} already.`);
    if (place && !members.includes(place.neighbour)) throw noSuch(`member of ${group} named`, place.neighbour, members);
    const index = place ? members.indexOf(place.neighbour) + Number(place.side === "after") : members.length;
    return { ...statement, members: members.toSpliced(index, 0, member) };
  });
}

export function proposeDeparture(group: string, member: string): Proposal {
  return amendGroup(group, (statement) => {
    if (!statement.members.includes(member)) throw noSuch(`member of ${group} named`, member, statement.members);
    return { ...statement, members: statement.members.filter((id) => id !== member) };
  });
}

/** Whatever names the object follows. */
export function proposeRename(from: string, to: string): Proposal {
  return restate((statements, current) => {
    const ids = objectIds(current);
    if (!ids.includes(from)) throw noSuch("object", from, ids);
    if (ids.includes(to)) throw new SystoleError("exists", `${quote(to)} already exists.`);
    return statements.map((statement) => renamedIn(statement, (id) => (id === from ? to : id)));
  });
}

/** The fields of a statement that hold an object's id, or a list of ids. */
const ID_FIELDS = ["id", "template", "members", "child", "resource", "with", "first", "then"];

function renamedIn(statement: Statement, rename: (id: string) => string): Statement {
  if (isItem(statement) || statement.kind === "node" || statement.kind === "xml") return statement;
  const inFields = <Holder extends object>(holder: Holder, fields: readonly string[]): Holder => {
    const named = Object.entries(holder).filter(([field, value]) => fields.includes(field) && value !== undefined);
    const renamed = named.map(([field, value]: [string, string | string[]]) => [
      field,
      typeof value === "string" ? rename(value) : value.map(rename),
    ]);
    return { ...holder, ...(Object.fromEntries(renamed) as object) };
  };
  if (statement.kind === "fencing_topology") {
    return { ...statement, levels: statement.levels.map((level) => inFields(level, ["id", "devices"])) };
  }
  const sets = "sets" in statement ? statement.sets?.map((set) => inFields(set, ["resources"])) : undefined;
  const foreign = statement.foreign?.map((part) => inFields(part, ["owner"]));
  return { ...inFields(statement, ID_FIELDS), ...(sets && { sets }), ...(foreign && { foreign }) };
}

/** `path` is `ID.NAME` or `ID.OPERATION[.INTERVAL].NAME`. Ids and names may have dots of their own. */
export function proposeValue(path: string, value: string): Proposal {
  return restate((statements) => {
    const owners = statements.filter(({ id }) => path.startsWith(`${id}.`));
    if (owners.length === 0) {
      if (!path.includes(".")) throw new SystoleError("usage", "Expected a path such as ID.NAME or ID.OPERATION.NAME.");
      const ids = statements.map(({ id }) => id);
      throw noSuch("object", path.slice(0, path.indexOf(".")), ids);
    }
    for (const owner of owners) {
      const rest = path.slice(owner.id.length + 1);
      const changed = withAttribute(owner, rest, value) ?? withOperationOption(owner, rest, value);
      if (changed) return statements.map((statement) => (statement === owner ? changed : statement));
    }
    throw new SystoleError("no-such-object", `${quote(path)} is not configured. Only a value that is can be set.`);
  });
}

const SET_FIELDS = ["parameters", "meta", "attributes", "utilization"] as const;
type SetHolder = Partial<Record<(typeof SET_FIELDS)[number], AttributeSet[]>>;

function withAttribute(statement: Statement, name: string, value: string): Statement | undefined {
  const has = ({ values }: AttributeSet): boolean => Object.hasOwn(values, name);
  const put = <Set extends AttributeSet>(set: Set): Set => ({ ...set, values: { ...set.values, [name]: value } });
  if (isOptions(statement)) return has(statement) ? put(statement) : undefined;
  const holder = (statement.kind === "node" ? statement.entry : statement) as SetHolder;
  const [field, ...others] = SET_FIELDS.flatMap((each) => holder[each]?.filter(has).map(() => each) ?? []);
  if (field === undefined) return undefined;
  if (others.length > 0) {
    throw new SystoleError("usage", `${statement.id} has ${name} more than once. Use "configure edit".`);
  }
  const change = { [field]: holder[field]?.map((set) => (has(set) ? put(set) : set)) };
  return statement.kind === "node"
    ? { ...statement, entry: { ...statement.entry, ...change } }
    : { ...statement, ...change };
}

function withOperationOption(statement: Statement, path: string, value: string): Statement | undefined {
  const [, action, interval, name] = /^([^.]+)(?:\.(.+))?\.([^.]+)$/.exec(path) ?? [];
  if (name === undefined || !("operations" in statement)) return undefined;
  const [meant, ...others] = statement.operations.filter(
    ({ name: own, options }) =>
      own === action &&
      (interval === undefined || parseDurationMs(options.interval ?? "0") === parseDurationMs(interval)),
  );
  if (meant === undefined) return undefined;
  if (others.length > 0) {
    throw new SystoleError("usage", `${statement.id} has several such operations. Write ID.OPERATION.INTERVAL.NAME.`);
  }
  const changed = { ...meant, options: { ...meant.options, [name]: value } };
  return { ...statement, operations: statement.operations.map((each) => (each === meant ? changed : each)) };
}

/** Volumes and claims stay, as their data would go with them. */
export function proposeErasure(what: "objects" | "nodes"): Proposal {
  const apply: Proposal["apply"] = (current) => {
    if (what === "nodes") return { configuration: { ...current, nodes: [] }, problems: [] };
    const resources = fencesToKeep(current, emptyConfiguration());
    const left = { ...emptyConfiguration(), nodes: current.nodes, resources };
    return { configuration: withInventory(left, inventoryOf(current)), problems: resources.map(keptFenceWarning) };
  };
  return { drafts: [], apply };
}

function amendGroup(id: string, change: (group: GroupStatement) => GroupStatement): Proposal {
  return restate((statements) => {
    const groups = statements.filter((statement) => statement.kind === "group");
    const meant = groups.find((group) => group.id === id);
    const ids = groups.map((group) => group.id);
    if (meant === undefined) throw noSuch("group", id, ids);
    return statements.map((statement) => (statement === meant ? change(meant) : statement));
  });
}

function restate(change: (statements: Statement[], current: Configuration) => Statement[]): Proposal {
  return { drafts: [], apply: (current) => assemble(change(statementsOf(current), current), emptyConfiguration()) };
}
