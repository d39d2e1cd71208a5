import { createHash } from "node:crypto";
import { FEATURE_SET } from "../../cib/pacemaker.ts";
import { quote } from "../../cib/problem.ts";
import { SystoleError } from "../../client/errors.ts";
import { readSourceFile } from "../../client/source-file.ts";
import { newElement, pathOf, setAttribute } from "../../formats/xml/document.ts";
import { serialise } from "../../formats/xml/markup.ts";
import { SCHEMA } from "../../formats/xml/print.ts";
import type { Element } from "../../formats/xml/tree.ts";
import { editTree, parse, readTree, type TreeEdit } from "../cibadmin/document.ts";
import { callFailed } from "../cibadmin/failures.ts";
import { create, erase, modify, raiseEpoch, remove, replace } from "../cibadmin/operations.ts";
import { patch } from "../cibadmin/patch.ts";
import { requireFound, scopeTarget, type Target, xpathTarget } from "../cibadmin/targets.ts";
import { type Given, lastOf, usage } from "../flags.ts";
import { defineTool, TOOL_EXIT_CODES, ToolError, type Session } from "../tool.ts";

const WHOLES = ["cib", "configuration", "resources"];

const COMMANDS = {
  query: { spellings: "-Q --query", help: "print the CIB, or a part of it" },
  create: { spellings: "-C --create", help: "add an object, which must not exist" },
  modify: { spellings: "-M --modify", help: "merge the input into the element with its name and id" },
  replace: { spellings: "-R --replace", help: "put the input in place of that element" },
  delete: { spellings: "-D --delete", help: "delete the first element with the input's name and attributes" },
  deleteAll: { spellings: "-d --delete-all", help: "delete every match of --xpath; needs --force" },
  patch: { spellings: "-P --patch", help: "apply what crm_diff prints" },
  erase: { spellings: "-E --erase", help: "delete the whole configuration; needs --force" },
  bump: { spellings: "-B --bump", help: "raise the epoch by 1" },
  upgrade: { spellings: "-u --upgrade", help: "move to the latest schema; needs --force" },
  empty: { spellings: "-a --empty", value: "[SCHEMA]", help: "print an empty CIB" },
  digest: { spellings: "-5 --md5-sum", help: "print the input's digest" },
};

const FLAGS = {
  ...COMMANDS,
  text: { spellings: "-X --xml-text | --crm_xml", value: "XML", help: "the input" },
  file: { spellings: "-x --xml-file", value: "FILE", help: "read the input from a file" },
  pipe: { spellings: "-p --xml-pipe", help: "read it from standard input" },
  scope: { spellings: "-o --scope | --obj_type", value: "SECTION", help: "such as resources, constraints or status" },
  xpath: { spellings: "-A --xpath", value: "XPATH", help: "in place of --scope" },
  paths: { spellings: "-e --node-path", help: "print the paths of the matches" },
  shallow: { spellings: "-n --no-children", help: "print elements without what they hold" },
  mayCreate: { spellings: "-c --allow-create", help: "let --modify add what is not there" },
  force: { spellings: "-f --force", help: "confirm a dangerous command" },
  timeout: { spellings: "-t --timeout", value: "SECONDS", help: "how long to wait for the cluster" },
  sync: { spellings: "-s --sync-call", help: "has no effect: every call returns once it is stored" },
  local: { spellings: "-l --local", help: "has no effect: all nodes have one CIB" },
  node: { spellings: "-N --node | --host", value: "NODE", help: "has no effect either" },
};

type Flags = Given<keyof typeof FLAGS>;
type Command = keyof typeof COMMANDS;

export const tool = defineTool({
  summary: "Query and edit the configuration as XML.",
  flags: FLAGS,
  usesCib: true,
  async run(given, session) {
    const command = lastOf(given, Object.keys(COMMANDS) as Command[]);
    if (command === undefined) throw usage("Give a command, such as --query. Run it with --help for the list.");
    if (["deleteAll", "erase", "upgrade"].includes(command) && !given.has("force")) {
      throw new ToolError(
        TOOL_EXIT_CODES.unsafe,
        "The supplied command is considered dangerous. Add --force to carry it out.",
      );
    }
    if (command === "empty") {
      session.print(serialise(emptyCib(given.get("empty") || SCHEMA)));
      return;
    }
    const input = await readInput(given);
    if (command === "digest") {
      session.print(digestOf(input));
      return;
    }
    await session.cib(timeoutMsOf(given.get("timeout")));
    const xpath = given.get("xpath");
    const target = xpath === undefined ? scopeTarget(given.get("scope")) : await xpathTarget(xpath);
    if (command === "query") return query(given, target, session);
    const isWholesale = command === "erase" || (command === "replace" && WHOLES.includes(input?.name ?? ""));
    const edit = editFor(command, given, target, input, !session.env.CIB_file);
    await editTree(session, edit, { isWholesale, editsStatus: target.mayReachStatus && !isWholesale });
  },
});

async function readInput(given: Flags): Promise<Element | undefined> {
  const origin = lastOf(given, ["text", "file", "pipe"]);
  if (origin === undefined) return undefined;
  if (origin === "text") return parse({ name: "--xml-text", text: given.get("text") ?? "" });
  const source = await readSourceFile(origin === "pipe" ? "-" : (given.get("file") ?? "")).catch((error: unknown) => {
    throw error instanceof SystoleError ? new SystoleError("invalid", error.message, error.problems) : error;
  });
  return parse(source);
}

function timeoutMsOf(seconds: string | undefined): number | undefined {
  if (seconds === undefined) return undefined;
  if (!/^\d+s?$/.test(seconds)) throw usage(`--timeout takes a number of seconds, not ${quote(seconds)}.`);
  return parseInt(seconds) * 1000 || undefined;
}

async function query(given: Flags, target: Target, session: Session): Promise<void> {
  const spots = requireFound(target, await readTree(session, target.mayReachStatus));
  if (given.has("paths")) {
    for (const spot of target.isXpath ? spots : []) session.print(pathOf(spot));
    return;
  }
  const elements = spots.map(({ element }) => (given.has("shallow") ? { ...element, children: [] } : element));
  const [first, second] = elements;
  session.print(serialise(first && !second ? first : newElement("xpath-query", {}, elements)));
}

function editFor(
  command: Exclude<Command, "query" | "empty" | "digest">,
  given: Flags,
  target: Target,
  input: Element | undefined,
  isLive: boolean,
): TreeEdit {
  const deletesMatches = target.isXpath && command.startsWith("delete");
  if (!input && !deletesMatches && !["erase", "bump", "upgrade"].includes(command)) {
    throw callFailed("no-input", "Give the XML with -X, -x or -p.");
  }
  // Parts of the input move into the tree, and the edit may run again.
  const copy = (): Element => structuredClone(input) ?? newElement("none");
  const edits: Record<typeof command, TreeEdit> = {
    create: (root) => create(root, target, copy()),
    modify: (root) => modify(root, target, copy(), given.has("mayCreate")),
    replace: (root) => replace(root, target, copy(), isLive && given.has("force")),
    delete: (root) => remove(root, target, copy(), false),
    deleteAll: (root) => remove(root, target, copy(), true),
    patch: (root) => patch(root, copy()),
    bump: raiseEpoch,
    erase,
    upgrade,
  };
  return edits[command];
}

/** Within one major version a schema only adds. From an older one it takes a transformation, which we lack. */
function upgrade(root: Element): void {
  const { "validate-with": schema = "none" } = root.attributes;
  if (/^pacemaker-[0-2]\./.test(schema)) {
    const remedy = 'Load it with "systole configure load", and print it with "systole configure show xml".';
    throw usage(`--upgrade from ${schema} is not supported. ${remedy}`);
  }
  if (/^pacemaker-3\.[0-8]$/.test(schema)) setAttribute(root, "validate-with", SCHEMA);
}

function emptyCib(schema: string): Element {
  const versions = { epoch: "1", num_updates: "0", admin_epoch: "0" };
  const root = newElement("cib", { crm_feature_set: FEATURE_SET, "validate-with": schema, ...versions });
  erase(root);
  return root;
}

/** Of the XML on one line, between a blank and a line end. */
function digestOf(input: Element | undefined): string {
  if (!input) throw usage("Please supply XML to process with -X, -x or -p");
  return createHash("md5")
    .update(` ${serialise(input).replace(/\n */g, "")}\n`)
    .digest("hex");
}
