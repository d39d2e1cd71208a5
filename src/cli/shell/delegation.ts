// crmsh leaves some commands to Pacemaker's tools, whose output scripts read. On a `CIB_file`, so do most edits here.
import { CommanderError } from "commander";
import { parseBoolean } from "../../cib/values.ts";
import { chooseWord, expectWords, perform } from "../command.ts";
import { Context, type GlobalOptions } from "../context.ts";
import { reportEdit } from "../outcome.ts";

type Words = readonly string[];
/** Takes the words after the command's name, and gives the calls of tools, or undefined to leave it to systole. */
type Delegate = (words: Words) => Words[] | undefined;

const STATUS_FLAGS = {
  bynode: "-n",
  inactive: "-r",
  ops: "-o",
  timing: "-t",
  failcounts: "-f",
  verbose: "-V",
  quiet: "-Q",
  xml: "--output-as=xml",
  simple: "-s",
  tickets: "-c",
  noheaders: "-D",
  detail: "-R",
  brief: "-b",
  full: "-ncrft",
} as const;
const STATUS_WORDS = Object.keys(STATUS_FLAGS) as (keyof typeof STATUS_FLAGS)[];

const ALWAYS = new Map<string, Delegate>([
  [
    "status",
    (words) => [["crm_mon", "-1", "-r", ...words.map((word) => STATUS_FLAGS[chooseWord(word, STATUS_WORDS)])]],
  ],
  [
    "resource status",
    (ids) => (ids.length > 0 ? ids.map((id) => ["crm_resource", "-W", "-r", id]) : [["crm_resource"]]),
  ],
  ["resource cleanup", (words) => recheck(words, "-C")],
  ["resource refresh", (words) => recheck(words, "-R")],
  ["resource failcount", failcount],
]);

const ON_A_FILE = new Map<string, Delegate>([
  ["resource param", (words) => resourceValue(words, [])],
  ["resource meta", (words) => resourceValue(words, ["-m"])],
  ["resource utilization", (words) => resourceValue(words, ["-z"])],
  ["resource move", (words) => placement(words, "-M")],
  ["resource ban", (words) => placement(words, "-B")],
  ["resource clear", (words) => placement(words, "-U")],
  ["node attribute", (words) => nodeValue(words, [])],
  ["node utilization", (words) => nodeValue(words, ["-z"])],
  ["node standby", (words) => nodeMode(words, "standby", "on")],
  ["node online", (words) => nodeMode(words, "standby", "off")],
  ["node maintenance", (words) => nodeMode(words, "maintenance", "on")],
  ["node ready", (words) => nodeMode(words, "maintenance", "off")],
]);

/** The meta attribute that each of these commands sets. */
const SWITCHES = new Map<string, readonly [name: string, value: string]>([
  ["resource start", ["target-role", "Started"]],
  ["resource stop", ["target-role", "Stopped"]],
  ["resource promote", ["target-role", "Promoted"]],
  ["resource demote", ["target-role", "Unpromoted"]],
  ["resource manage", ["is-managed", "true"]],
  ["resource unmanage", ["is-managed", "false"]],
  ["resource maintenance", ["maintenance", "true"]],
]);

/** False if the command is left to systole's own, as is any that has a flag. */
export async function delegate(options: GlobalOptions, command: string, words: Words): Promise<boolean> {
  if (words.some((word, index) => word.startsWith("-") && words[index - 2] !== "set")) return false;
  const isOnFile = Boolean(process.env.CIB_file);
  const setting = isOnFile && words.length > 0 ? SWITCHES.get(command) : undefined;
  if (setting) await perform(new Context(options), (context) => editSwitch(context, words, setting));
  const calls = (ALWAYS.get(command) ?? (isOnFile ? ON_A_FILE.get(command) : undefined))?.(words);
  for (const call of calls ?? []) await callTool(call);
  return (setting ?? calls) !== undefined;
}

export async function callTool(call: Words): Promise<void> {
  const exitCode = await (await import("../../compat/main.ts")).runTool(call);
  // The tool has said why.
  if (exitCode !== 0) throw new CommanderError(exitCode, "tool", "");
}

async function editSwitch(context: Context, words: Words, [name, usual]: readonly [string, string]): Promise<void> {
  const { withImposed } = await import("../../client/resources.ts");
  const [id = "", word = "on"] = words;
  const isOn = (): boolean => parseBoolean(word) ?? chooseWord(word, ["on", "off"]) === "on";
  const [ids, value] = name === "maintenance" ? [[id], String(isOn())] : [words, usual];
  await reportEdit(context, await (await context.cib()).edit((before) => withImposed(before, ids, name, value)));
}

function readValueWords([owner = "", word = "", ...rest]: Words): Record<"owner" | "name" | "value", string> & {
  verb: "set" | "delete" | "show";
} {
  const verb = chooseWord(word, ["set", "delete", "show"]);
  expectWords(verb, rest, verb === "set" ? ["NAME", "VALUE"] : ["NAME"]);
  const [name = "", value = ""] = rest;
  return { owner, verb, name, value };
}

function resourceValue(words: Words, list: Words): Words[] {
  const { owner, verb, name, value } = readValueWords(words);
  const action = { set: ["-p", name, "-v", value], delete: ["-d", name], show: ["-g", name] }[verb];
  return [["crm_resource", "-r", owner, ...list, ...action]];
}

function nodeValue(words: Words, list: Words): Words[] {
  const { owner, verb, name, value } = readValueWords(words);
  const action = { set: ["-v", value], delete: ["-D"], show: ["-G"] }[verb];
  return [["crm_attribute", "-t", "nodes", "-N", owner, "-n", name, ...action, ...list]];
}

function recheck(words: Words, action: string): Words[] | undefined {
  const isForced = words.at(-1) === "force";
  const [id, node, ...excess] = isForced ? words.slice(0, -1) : words;
  if (excess.length > 0) return undefined;
  return [
    ["crm_resource", action, ...(id ? ["-r", id] : []), ...(node ? ["-N", node] : []), ...(isForced ? ["-f"] : [])],
  ];
}

/** Only a reset has replies to wait for. */
function failcount([id = "", verb, node, ...rest]: Words): Words[] | undefined {
  if (node === undefined || (verb !== "delete" && (verb !== "set" || rest[0] !== "0"))) return undefined;
  const [operation, interval] = verb === "set" ? rest.slice(1) : rest;
  const only = [...(operation ? ["-n", operation] : []), ...(interval ? ["-I", interval] : [])];
  return [["crm_failcount", "-D", "-r", id, "-N", node, ...only]];
}

function placement([id = "", ...words]: Words, action: string): Words[] {
  const flagOf = (word: string): Words => (word === "force" ? ["-f"] : [/^P[\dT]/.test(word) ? "-u" : "-N", word]);
  return [["crm_resource", "-Q", action, "-r", id, ...words.flatMap(flagOf)]];
}

function nodeMode(words: Words, name: string, value: string): Words[] {
  const lifetime = words.find((word) => word === "reboot" || word === "forever") ?? "forever";
  const nodes = words.filter((word) => word !== lifetime).map((node) => ["-N", node]);
  return (nodes.length > 0 ? nodes : [[]]).map((node) => [
    "crm_attribute",
    ...node,
    "-l",
    lifetime,
    "-n",
    name,
    "-v",
    value,
  ]);
}
