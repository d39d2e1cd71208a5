// The words of crmsh's language that more than one of lexer, parser and printer must know.

export const ITEM_KEYWORDS = ["storage_class", "volume", "claim", "statefulset", "pod", "budget"] as const;

/** Those that crmsh has too. */
export const CRMSH_KEYWORDS = [
  "node",
  "primitive",
  "monitor",
  "rsc_template",
  "group",
  "clone",
  "ms",
  "master",
  "tag",
  "location",
  "colocation",
  "collocation",
  "order",
  "rsc_ticket",
  "fencing_topology",
  "alert",
  "property",
  "rsc_defaults",
  "op_defaults",
  "xml",
] as const;

export const STATEMENT_KEYWORDS = [...CRMSH_KEYWORDS, ...ITEM_KEYWORDS, "window"] as const;
export type StatementKeyword = (typeof STATEMENT_KEYWORDS)[number];

/** crmsh's other statements, which the model cannot hold, and what to call them. */
export const UNSUPPORTED_STATEMENTS: ReadonlyMap<string, string> = new Map([
  ["bundle", "Bundles"],
  ["role", "Access control lists"],
  ["user", "Access control lists"],
  ["acl_target", "Access control lists"],
  ["acl_group", "Access control lists"],
]);

/** Each begins a list of `name=value`. */
export const LIST_KEYWORDS: ReadonlySet<string> = new Set([
  "params",
  "meta",
  "op_params",
  "op_meta",
  "attributes",
  "utilization",
]);

/** Each begins a part of a statement, and so ends the part before it. */
export const SECTION_KEYWORDS: ReadonlySet<string> = new Set([...LIST_KEYWORDS, "op", "operations", "rule"]);

/** Before resources that would otherwise be read one by one, it makes them a set. */
export const SET_MARKER = "_rsc_set_";

/** After `op NAME`, these are for the cluster. Any other name is a parameter for the agent. */
export const OPERATION_OPTIONS: ReadonlySet<string> = new Set([
  "interval",
  "timeout",
  "on-fail",
  "role",
  "enabled",
  "start-delay",
  "interval-origin",
  "record-pending",
  "requires",
  "description",
]);

export function isStatementKeyword(text: string): text is StatementKeyword {
  return (STATEMENT_KEYWORDS as readonly string[]).includes(text);
}
