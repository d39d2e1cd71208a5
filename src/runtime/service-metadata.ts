// Init scripts and units print no meta-data, so it is made up for them. Neither is run.
import { readFileSync } from "node:fs";
import type { Agent } from "../cib/configuration.ts";
import { isUnit } from "./invocation.ts";
import { type Environment, locate } from "./search-path.ts";
import { describeUnit } from "./units.ts";

/** The advice that Pacemaker gives. systemd itself waits 90 s for a unit. */
const UNIT_ADVICE = { timeout: "100s", interval: "60s" };
const SCRIPT_ADVICE = { timeout: "15s", interval: "15s" };

/** Undefined if it is not installed. */
export function serviceMetadata(agent: Agent, env: Environment): string | undefined {
  if (isUnit(agent, env)) {
    const description = describeUnit(agent.type, env);
    if (description === undefined) return undefined;
    return documentOf(agent, `systemd unit file for ${agent.type}`, description, UNIT_ADVICE);
  }
  const file = locate(agent, env)?.file;
  if (file === undefined) return undefined;
  const header = /^### BEGIN INIT INFO[^]*?^### END INIT INFO/m.exec(readFileSync(file, "utf8"))?.[0] ?? "";
  const summary = fieldIn(header, "Short-Description") ?? agent.type;
  return documentOf(agent, summary, fieldIn(header, "Description") ?? summary, SCRIPT_ADVICE);
}

/** A field goes on in the lines that have a tab or two blanks after their `#`. */
function fieldIn(header: string, name: string): string | undefined {
  const text = new RegExp(`^# ${name}:(.*(\\n#(\\t|  ).*)*)`, "m").exec(header)?.[1];
  return text?.replace(/\n#\s*/g, " ").trim();
}

function documentOf({ type }: Agent, summary: string, description: string, advice: typeof UNIT_ADVICE): string {
  const { timeout, interval } = advice;
  return `<?xml version="1.0"?>
<resource-agent name="${escaped(type)}" version="0.1">
  <version>1.1</version>
  <longdesc lang="en">${escaped(description)}</longdesc>
  <shortdesc lang="en">${escaped(summary)}</shortdesc>
  <parameters/>
  <actions>
    <action name="start" timeout="${timeout}"/>
    <action name="stop" timeout="${timeout}"/>
    <action name="monitor" timeout="${timeout}" interval="${interval}"/>
    <action name="meta-data" timeout="5s"/>
  </actions>
</resource-agent>
`;
}

function escaped(text: string): string {
  return text.replace(/\p{Cc}/gu, " ").replace(/[<>&"]/g, (character) => `&#${character.charCodeAt(0)};`);
}
