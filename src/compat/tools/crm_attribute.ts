import { LIVE_PROPERTIES } from "../../cib/pacemaker.ts";
import { quote } from "../../cib/problem.ts";
import { SystoleError } from "../../client/errors.ts";
import { readConfigured, writeConfigured, type Asked } from "../configured.ts";
import { NO_FINDINGS, OUTPUT_FLAGS, present, type Findings } from "../findings.ts";
import { lastOf, usage, type Given } from "../flags.ts";
import type { Where } from "../pairs.ts";
import { chosenNode, defineTool, type Session } from "../tool.ts";
import { readTransient, updateOf, writeTransient } from "../transient.ts";
import { SCOPES, type Pair, type Scope } from "../values.ts";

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
  id: { spellings: "-i --id | --attr-id", value: "ID", help: "the pair that has this id in the XML" },
  utilization: { spellings: "-z --utilization", help: "a capacity of the node" },
  default: { spellings: "-d --default", value: "VALUE", help: "what a query prints if there is no value" },
  quiet: { spellings: "-q --quiet | -Q", help: "print only the value" },
  ...OUTPUT_FLAGS,
};

type Flags = Given<keyof typeof FLAGS>;

const LISTS = {
  crm_config: "properties",
  rsc_defaults: "resourceDefaults",
  op_defaults: "operationDefaults",
  nodes: "attributes",
} as const;
const LIFETIMES = new Map([
  ["reboot", "status"],
  ["forever", "nodes"],
]);

/** Where the attributes of one scope are kept. A write without a value deletes, and may give what was there. */
interface Shelf {
  readonly read: (name?: string) => Promise<readonly Pick<Pair, "name" | "value">[]>;
  readonly write: (name?: string, value?: string) => Promise<Pick<Pair, "id" | "name"> | undefined>;
}

export const tool = defineTool({
  summary: "Reads and writes node attributes and cluster properties.",
  flags: FLAGS,
  formats: ["xml"],
  usesCib: true,
  run: (given, session, call) => present(session, call, given.get("destination"), () => carryOut(given, session)),
});

/** For the tools that are another spelling of this one. */
export async function runAttribute(given: Flags, session: Session): Promise<void> {
  for (const line of (await carryOut(given, session)).lines) session.print(line);
}

async function carryOut(given: Flags, session: Session): Promise<Findings> {
  const [scope, name, pattern, id] = [scopeOf(given), nameOf(given, session), patternOf(given), given.get("id")];
  const node = chosenNode(given.get("node"), session);
  const command = lastOf(given, ["query", "update", "delete"]) ?? "query";
  const shelf = await shelfAt(
    { scope, node, id, set: given.get("set"), isUtilization: given.has("utilization") },
    session,
  );
  const matching = async (): ReturnType<Shelf["read"]> =>
    (await shelf.read(name)).filter((pair) =>
      name === undefined ? (pattern?.test(pair.name) ?? true) : pair.name === name,
    );
  if (command === "query") return shown(await matching(), scope, name, given);

  if (pattern && scope !== "status")
    throw usage("Error: pattern can only be used with query, or with till-reboot update or delete");
  if (name === undefined && id === undefined && !pattern)
    throw usage(`Error: must specify attribute name or pattern to ${command}`);
  const value = command === "update" ? given.get("update") : undefined;
  const noun = scope === "nodes" || scope === "status" ? "attribute" : "option";
  const lines: string[] = [];
  for (const each of pattern && name === undefined ? (await matching()).map((pair) => pair.name) : [name]) {
    const old = await shelf.write(each, value);
    if (old && value === undefined) lines.push(`Deleted ${scope} ${noun}: id=${old.id} name=${old.name}`);
  }
  return given.has("quiet") ? NO_FINDINGS : { lines, elements: [] };
}

async function shelfAt(where: Where, session: Session): Promise<Shelf> {
  const { scope, node, set, id } = where;
  if (session.env.CIB_file || session.env.CIB_shadow || id !== undefined) {
    const { readPairs, writePair } = await import("../pairs.ts");
    return { read: () => readPairs(session, where), write: (name, value) => writePair(session, where, name, value) };
  }
  if (scope === "status") {
    return {
      read: async (only) => (await readTransient(session, node, only)).map(([name, value]) => ({ name, value })),
      async write(name = "", value) {
        await writeTransient(session, node, value === undefined ? { type: "delete", name } : updateOf(name, value));
        return undefined;
      },
    };
  }
  const asked: Asked = { list: where.isUtilization ? "utilization" : LISTS[scope], node, set };
  return {
    async read(name = "") {
      const entries = await readConfigured(session, asked);
      const value = scope === "crm_config" ? LIVE_PROPERTIES.get(name) : undefined;
      return value === undefined || entries.some((entry) => entry.name === name) ? entries : [{ name, value }];
    },
    async write(name = "", value) {
      const old = await writeConfigured(session, asked, name, value);
      return old && { id: `${old.set}-${name}`, name };
    },
  };
}

function shown(
  found: Awaited<ReturnType<Shelf["read"]>>,
  scope: Scope,
  asked: string | undefined,
  given: Flags,
): Findings {
  const [fallback, id] = [given.get("default"), given.get("id")];
  const pairs = found.length === 0 && fallback !== undefined ? [{ name: asked ?? "", value: fallback }] : found;
  if (pairs.length === 0)
    throw new SystoleError("no-such-object", "Error performing operation: No such device or address");
  const where = `scope=${scope} ${id === undefined ? "" : `id=${id}`}`;
  return {
    lines: pairs.map(({ name, value }) => (given.has("quiet") ? value : `${where} name=${name} value=${value}`)),
    elements: pairs.map(({ name, value }) => ({
      name: "attribute",
      attributes: { name, value, scope, id },
      children: [],
    })),
  };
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
