import { PACEMAKER_VERSION } from "../../cib/pacemaker.ts";
import { quote } from "../../cib/problem.ts";
import { parseDurationMs } from "../../cib/values.ts";
import { markup, serialise } from "../../formats/xml/markup.ts";
import { DESTINATION, usage, type Given } from "../flags.ts";
import { deliver, deliveringFailure, resultXml } from "../output.ts";
import { printOutline } from "../status/outline.ts";
import { chooseSections, type Choice } from "../status/sections.ts";
import { takeSnapshot } from "../status/snapshot.ts";
import { simpleStatus, statusText } from "../status/text.ts";
import { View, type Display } from "../status/view.ts";
import { statusXml } from "../status/xml.ts";
import { defineTool, type Call, type Session, type Tool } from "../tool.ts";

const FLAGS = {
  once: { spellings: "-1 --one-shot | -N --disable-ncurses", help: "print once, even on a terminal" },
  interval: { spellings: "-i --interval", value: "TIME", help: "on a terminal, redraw at least this often (5s)" },
  destination: { ...DESTINATION, help: "write there, once" },
  oldXml: { spellings: "-X --as-xml", help: "XML in its older envelope" },
  simple: { spellings: "-s --simple-status", help: "one line, for a monitoring system" },
  include: { spellings: "-I --include", value: "SECTIONS", help: "show these too; `list` names them" },
  exclude: { spellings: "-U --exclude", value: "SECTIONS", help: "hide these" },
  node: { spellings: "--node", value: "NODE", help: "only what concerns this node or tag" },
  resource: { spellings: "--resource", value: "ID", help: "only what concerns this resource or tag" },
  byNode: { spellings: "-n --group-by-node", help: "list resources under their nodes" },
  inactive: { spellings: "-r --inactive", help: "show resources that are stopped too" },
  failcounts: { spellings: "-f --failcounts", help: "show fail counts" },
  operations: { spellings: "-o --operations", help: "show operations" },
  timing: { spellings: "-t --timing-details", help: "show operations with their times and results" },
  tickets: { spellings: "-c --tickets", help: "show tickets" },
  fences: { spellings: "-m --fence-history", value: "[LEVEL]", help: "0 none, 1 failed, 2 the latest, 3 all" },
  bans: { spellings: "-L --neg-locations", value: "[PREFIX]", help: "show locations with a negative score" },
  attributes: { spellings: "-A --show-node-attributes", help: "show node attributes" },
  noHeaders: { spellings: "-D --hide-headers", help: "hide the summary" },
  quiet: { spellings: "-Q --quiet", help: "hide the times" },
  detail: { spellings: "-R --show-detail", help: "show node ids, and each instance of a clone" },
  brief: { spellings: "-b --brief", help: "count resources by their agents" },
  ignored: { spellings: "--text-fancy | -j --pending", help: "has no effect" },
};
type Name = keyof typeof FLAGS;

const DEFAULT_INTERVAL_MS = 5000;

const IMPLIED: Partial<Record<Name, Choice>> = {
  failcounts: ["failcounts", true],
  operations: ["failcounts,operations", true],
  timing: ["failcounts,operations", true],
  tickets: ["tickets", true],
  attributes: ["attributes", true],
  noHeaders: ["summary", false],
  quiet: ["times", false],
};

function choicesOf(name: Name, value: string): Choice[] {
  if (name === "include" || name === "exclude") return [[value, name === "include"]];
  if (name === "bans") return [[`bans:${value}`, true]];
  if (name !== "fences") return IMPLIED[name] ? [IMPLIED[name]] : [];
  if (!/^[0-3]?$/.test(value)) throw usage("Fence history must be 0-3");
  return value === "1"
    ? [
        ["fencing", true],
        ["fencing-succeeded", false],
      ]
    : [["fencing", value !== "0"]];
}

function displayOf(given: Given<Name>, { mentions }: Call<Name>, isXml: boolean): Display {
  return {
    ...chooseSections(
      isXml,
      mentions.flatMap(([name, value]) => choicesOf(name, value)),
    ),
    inactive: isXml || given.has("inactive"),
    byNode: given.has("byNode"),
    detail: given.has("detail"),
    brief: given.has("brief"),
    timing: given.has("timing"),
    allFences: given.get("fences") === "3",
    node: given.get("node"),
    resource: given.get("resource"),
  };
}

function intervalOf(text: string | undefined): number {
  const intervalMs = text === undefined ? DEFAULT_INTERVAL_MS : parseDurationMs(text);
  if (intervalMs === undefined) throw usage(`--interval takes a time such as 5s, not ${quote(text ?? "")}.`);
  return Math.min(Math.max(intervalMs, 100), 2 ** 31 - 1);
}

async function run(given: Given<Name>, session: Session, call: Call<Name>): Promise<void> {
  const isXml = session.format === "xml" || given.has("oldXml");
  const display = displayOf(given, call, isXml);
  const intervalMs = intervalOf(given.get("interval"));
  const isOnce = isXml || (["once", "destination", "simple"] as const).some((name) => given.has(name));
  const asksForText = session.format === "text" && call.line.includes("--output-as");
  if (!isOnce && !asksForText && process.stdout.isTTY) {
    return (await import("../status/console.ts")).runConsole(session, display, intervalMs);
  }
  const send = (text: string): void => deliver(session, given.get("destination"), text);
  const withFences = display.sections.has("fencing-failed") || display.sections.has("fencing-succeeded");
  const look = async (): Promise<View> => new View(await takeSnapshot(await session.cib(), withFences), display);
  const view = await look().catch(deliveringFailure(session, call, given.get("destination")));
  if (given.has("simple")) send(`${simpleStatus(view)}\n`);
  else if (given.has("oldXml"))
    send(`${serialise(markup("crm_mon", { version: PACEMAKER_VERSION }, statusXml(view)))}\n`);
  else send(isXml ? resultXml(call, statusXml(view)) : printOutline(statusText(view)));
}

const crmMon = defineTool({
  summary: "Shows the cluster's nodes, resources and failures.",
  flags: FLAGS,
  formats: ["xml", "console"],
  usesCib: true,
  run,
});

/** The level in `-m2` is a value, where any other letter after an optional one is a flag. */
export const tool: Tool = (name, words, session) =>
  crmMon(
    name,
    words.flatMap((word) => /^(-\w*m)(\d)$/.exec(word)?.slice(1) ?? word),
    session,
  );
