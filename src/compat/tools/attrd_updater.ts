import { quote } from "../../cib/problem.ts";
import { parseDurationMs } from "../../cib/values.ts";
import { SystoleError } from "../../client/errors.ts";
import { requireOwnNode, surroundingsOf } from "../../client/local-daemon.ts";
import type { AttributeCall, Handling } from "../../cluster/attributes.ts";
import { NO_FINDINGS, OUTPUT_FLAGS, present, type Findings } from "../findings.ts";
import { lastOf, usage, type Given } from "../flags.ts";
import { chosenNode, defineTool, type Session } from "../tool.ts";
import { readTransient, updateOf, writeTransient } from "../transient.ts";

const FLAGS = {
  name: { spellings: "-n --name", value: "NAME", help: "which attribute" },
  query: { spellings: "-Q --query", help: "print the latest value; this is the default" },
  update: { spellings: "-U --update | -v", value: "VALUE", help: "set the value" },
  both: { spellings: "-B --update-both", value: "VALUE", help: "set the value and the delay, and skip this wait" },
  dampen: { spellings: "-Y --update-delay", help: "set only the delay" },
  delete: { spellings: "-D --delete", help: "delete the value" },
  refresh: { spellings: "-R --refresh", help: "end the wait of all of the node's changes" },
  delay: { spellings: "-d --delay", value: "DURATION", help: "how long a change waits before it counts" },
  node: { spellings: "-N --node", value: "NODE", help: "of this node, not the own" },
  all: { spellings: "-A --all", help: "query every node" },
  private: { spellings: "-p --private", help: "keep a new attribute from the scheduler" },
  set: { spellings: "-s --set", value: "SET", help: "has no effect: a node has one set" },
  lifetime: { spellings: "-l --lifetime | -S --section", value: "LIFETIME", help: "has no effect, as in Pacemaker" },
  quiet: { spellings: "-q --quiet", help: "has no effect, as in Pacemaker" },
  ...OUTPUT_FLAGS,
};

type Flags = Given<keyof typeof FLAGS>;

export const tool = defineTool({
  summary: "Reads and writes node attributes that last until a reboot.",
  flags: FLAGS,
  formats: ["xml"],
  run: (given, session, call) => present(session, call, given.get("destination"), () => carryOut(given, session)),
});

async function carryOut(given: Flags, session: Session): Promise<Findings> {
  const command = lastOf(given, ["query", "update", "both", "dampen", "delete", "refresh"]) ?? "query";
  const [name, node] = [given.get("name"), chosenNode(given.get("node"), session)];
  if (command !== "query" && given.has("all")) throw usage("--all goes only with --query.");
  if (command === "refresh") await writeTransient(session, node, { type: "flush" });
  else if (name === undefined) throw usage("Command requires --name argument");
  else if (command === "query") return query(name, node, given.has("all"), session);
  else await writeTransient(session, node, writeOf(command, name, given));
  return NO_FINDINGS;
}

function writeOf(command: "update" | "both" | "dampen" | "delete", name: string, given: Flags): AttributeCall {
  const typed = given.get("delay");
  const delayMs = typed === undefined ? undefined : parseDurationMs(typed);
  if (typed !== undefined && delayMs === undefined)
    throw usage(`--delay takes a duration such as 5s, not ${quote(typed)}.`);
  const handling: Handling = {
    delayMs,
    urgent: command === "both" || undefined,
    private: given.has("private") || undefined,
  };
  if (command === "delete") return { type: "delete", name, ...handling };
  if (command !== "dampen") return updateOf(name, given.get(command) ?? "", handling);
  if (delayMs === undefined) throw usage("--update-delay requires --delay.");
  return { type: "dampen", name, delayMs };
}

async function query(name: string, node: string | undefined, all: boolean, session: Session): Promise<Findings> {
  const hosts = node !== undefined && !all ? [node] : await hostsOf(all, session);
  const found = await Promise.all(hosts.map((host) => readTransient(session, host, name)));
  const values = hosts.flatMap((host, i) => (found[i] ?? []).map(([, value]) => ({ name, value, host })));
  if (values.length === 0)
    throw new SystoleError("no-such-object", `Could not query value of ${name}: attribute does not exist`);
  return {
    lines: values.map(({ host, value }) => `name="${name}" host="${host}" value="${value}"`),
    elements: values.map((attributes) => ({ name: "attribute", attributes, children: [] })),
  };
}

async function hostsOf(all: boolean, { dir }: Session): Promise<readonly string[]> {
  if (!all) requireOwnNode(dir);
  const { name, members } = await surroundingsOf(dir);
  return all ? members : [name];
}
