import { quote } from "../../cib/problem.ts";
import { SystoleError } from "../../client/errors.ts";
import { readConfigured, writeConfigured, type Asked } from "../configured.ts";
import { lastOf, usage, type Given } from "../flags.ts";
import { chosenNode, defineTool, type Session } from "../tool.ts";
import { readTransient, updateOf, writeTransient } from "../transient.ts";

export const FLAGS = {
  query: { spellings: "-G --query | --get-value", help: "print the value; this is the default" },
  update: { spellings: "-v --update | --attr-value", value: "VALUE", help: "set the value" },
  delete: { spellings: "-D --delete | --delete-attr", help: "delete the value" },
  name: { spellings: "-n --name | --attr-name", value: "NAME", help: "which; a query without it prints all" },
  pattern: { spellings: "-P --pattern", value: "REGEX", help: "all that match: to query, or to change until reboot" },
  promotion: {
    spellings: "-p --promotion",
    value: "[RESOURCE]",
    help: "its promotion score; default: the agent's own",
  },
  node: { spellings: "-N --node | -U --uname", value: "NODE", help: "an attribute of this node" },
  lifetime: { spellings: "-l --lifetime", value: "LIFETIME", help: "reboot or forever" },
  type: { spellings: "-t --type", value: "SECTION", help: "crm_config, rsc_defaults, op_defaults, nodes or status" },
  set: { spellings: "-s --set-name", value: "ID", help: "within this set of the configuration" },
  utilization: { spellings: "-z --utilization", help: "a capacity of the node" },
  default: { spellings: "-d --default", value: "VALUE", help: "what a query prints if there is no value" },
  quiet: { spellings: "-q --quiet | -Q", help: "print only the value" },
};

type Flags = Given<keyof typeof FLAGS>;

const LISTS = {
  crm_config: "properties",
  rsc_defaults: "resourceDefaults",
  op_defaults: "operationDefaults",
  nodes: "attributes",
} as const;
const SCOPES = ["crm_config", "rsc_defaults", "op_defaults", "nodes", "status"] as const;
const LIFETIMES = new Map([
  ["reboot", "status"],
  ["forever", "nodes"],
]);

type Scope = (typeof SCOPES)[number];

export const tool = defineTool({
  summary: "Reads and writes node attributes and cluster properties.",
  flags: FLAGS,
  run: runAttribute,
});

export async function runAttribute(given: Flags, session: Session): Promise<void> {
  const [scope, name, pattern] = [scopeOf(given), nameOf(given, session), patternOf(given)];
  const node = chosenNode(given.get("node"), session);
  const command = lastOf(given, ["query", "update", "delete"]) ?? "query";
  const asked: Asked | undefined =
    scope === "status"
      ? undefined
      : { list: given.has("utilization") ? "utilization" : LISTS[scope], node, set: given.get("set") };
  const matching = async (): Promise<(readonly [string, string])[]> => {
    const all = asked
      ? (await readConfigured(session, asked)).map((entry) => [entry.name, entry.value] as const)
      : await readTransient(session, node, name);
    return all.filter(([each]) => (name === undefined ? (pattern?.test(each) ?? true) : each === name));
  };
  if (command === "query") {
    show(await matching(), { scope, name }, given, session);
    return;
  }

  if (pattern && asked) throw usage("Error: pattern can only be used with query, or with till-reboot update or delete");
  if (name === undefined && !pattern) throw usage(`Error: must specify attribute name or pattern to ${command}`);
  const value = command === "update" ? given.get("update") : undefined;
  for (const each of name === undefined ? (await matching()).map(([found]) => found) : [name]) {
    if (!asked) {
      await writeTransient(session, node, value === undefined ? { type: "delete", name: each } : updateOf(each, value));
      continue;
    }
    const old = await writeConfigured(session, asked, each, value);
    if (!old || value !== undefined || given.has("quiet")) continue;
    session.print(`Deleted ${scope} ${scope === "nodes" ? "attribute" : "option"}: id=${old.set}-${each} name=${each}`);
  }
}

function show(
  found: readonly (readonly [string, string])[],
  { scope, name: asked }: { readonly scope: Scope; readonly name?: string },
  given: Flags,
  session: Session,
): void {
  const fallback = given.get("default");
  const shown = found.length === 0 && fallback !== undefined ? [[asked ?? "", fallback] as const] : found;
  if (shown.length === 0)
    throw new SystoleError("no-such-object", "Error performing operation: No such device or address");
  for (const [name, value] of shown)
    session.print(given.has("quiet") ? value : `scope=${scope}  name=${name} value=${value}`);
}

function scopeOf(given: Flags): Scope {
  const flag = lastOf(given, ["lifetime", "type"]);
  const ofNode = given.has("node") || given.has("utilization") ? "nodes" : "crm_config";
  const typed = (flag && given.get(flag)) ?? (given.has("promotion") ? "status" : ofNode);
  const scope = SCOPES.find((each) => each === (LIFETIMES.get(typed) ?? typed));
  if (scope === undefined) {
    const choices = flag === "lifetime" ? [...LIFETIMES.keys()] : SCOPES;
    throw usage(`--${flag ?? "type"} ${quote(typed)} is not supported. Use one of ${choices.join(", ")}.`);
  }
  if (given.has("utilization") && scope !== "nodes")
    throw usage("--utilization is supported only with --lifetime forever.");
  return scope;
}

function nameOf(given: Flags, { env }: Session): string | undefined {
  const named = given.get("promotion");
  if (named === undefined) return given.get("name");
  const resource = named === "" ? env.OCF_RESOURCE_INSTANCE : named;
  if (resource) return `master-${resource}`;
  throw usage("-p/--promotion must be called from an OCF resource agent or with a resource ID specified");
}

function patternOf(given: Flags): RegExp | undefined {
  const text = given.get("pattern");
  try {
    return text === undefined ? undefined : new RegExp(text);
  } catch {
    throw usage(`--pattern takes a regular expression, not ${quote(text ?? "")}.`);
  }
}
