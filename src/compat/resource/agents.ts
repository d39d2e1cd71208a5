// What crm_resource tells of the agents on this machine.
import type { Agent } from "../../cib/configuration.ts";
import { exitCodeName } from "../../cib/pacemaker.ts";
import { agentName, parentsOf, parseAgentName } from "../../cib/resources.ts";
import { parametersOf } from "../../cib/settings.ts";
import { findAgent, listAgents, listClasses, providersOf, readMetadataXml, validateAll } from "../../client/agents.ts";
import { SystoleError } from "../../client/errors.ts";
import { markup, type Markup } from "../../formats/xml/markup.ts";
import { readOption, usage } from "../flags.ts";
import { TOOL_EXIT_CODES, ToolError, type Call, type Session } from "../tool.ts";
import { notFound, requiredId, resourceNamed, type Answer, type Flags } from "./call.ts";

/** In Pacemaker's order. */
const STANDARDS = ["ocf", "lsb", "service", "systemd", "stonith"];

function listing(names: readonly string[], element: string, list: Markup): Answer {
  return { lines: names, xml: [{ ...list, children: names.map((text) => ({ ...markup(element, {}), text })) }] };
}

export function standards(): Answer {
  return listing(STANDARDS, "item", markup("list", { name: "standards", count: STANDARDS.length }));
}

export function providers(): Answer {
  const names = listClasses().flatMap((each) => each.providers);
  return listing(names, "provider", markup("providers", { standard: "ocf" }));
}

export function agents(given: Flags): Answer {
  const [standard = "", provider] = (given.get("agents") ?? "").split(":");
  const names = STANDARDS.includes(standard) ? listAgents(standard, provider) : [];
  if (names.length > 0) return listing(names, "agent", markup("agents", { standard, provider }));
  const further = provider === undefined ? "" : ` and provider '${provider}'`;
  throw new SystoleError("failed", `No agents found for standard '${standard}'${further}`);
}

export function alternatives(given: Flags): Answer {
  const type = given.get("alternatives") ?? "";
  const names = providersOf(type);
  if (names.length === 0) throw notFound(`No OCF providers found for ${type}`);
  return listing(names, "provider", markup("providers", { for: type }));
}

export async function metadata(given: Flags): Promise<Answer> {
  const name = given.get("metadata") ?? "";
  const agent = name.includes(":") ? parseAgentName(name) : undefined;
  if (!agent) throw notFound(`'${name}' is not a valid agent specification`);
  const text = await readMetadataXml(agent);
  if (!text) throw notFound(`Metadata query for ${name} failed: No such device or address`);
  return { lines: [text.trimEnd()], xml: [{ ...markup("metadata", {}), text }] };
}

/** The exit code is the agent's. */
export async function validate(given: Flags, session: Session, { mentions }: Call): Promise<Answer> {
  const { id, agent, parameters } = await candidateOf(given, session);
  const level = given.get("validate");
  const options = mentions.filter(([name]) => name === "option").map(([, word]) => readOption(word));
  const { rc, exitReason } = await validateAll(agent, {
    ...parameters,
    ...Object.fromEntries(options),
    ...(level && { OCF_CHECK_LEVEL: level }),
  });
  const message = exitCodeName(rc);
  const subject = `${id === undefined ? "" : `for ${id} `}(${agentName(agent)})`;
  const attributes = { action: "validate", class: agent.class, type: agent.type, rsc: id, provider: agent.provider };
  const result = markup("agent-status", { code: rc, message, reason: exitReason });
  return {
    lines: [`Operation validate ${subject} returned ${rc} (${message}${exitReason ? `: ${exitReason}` : ""})`],
    xml: [markup("resource-agent-action", attributes, [markup("overrides", {}), result])],
    ...(rc !== 0 && { failure: new ToolError(rc, `Error performing operation: ${message}`) }),
  };
}

async function candidateOf(
  given: Flags,
  session: Session,
): Promise<{ id?: string; agent: Agent; parameters?: Record<string, string> }> {
  const [agentClass, provider, type] = [given.get("class"), given.get("provider"), given.get("agent")];
  if ((agentClass ?? provider ?? type) === undefined) {
    const id = requiredId(given);
    const { configuration } = await (await session.cib()).configuration();
    const named = resourceNamed(configuration, id);
    const resource = named.kind === "clone" ? named.child : named;
    if (resource.kind === "group")
      throw new ToolError(TOOL_EXIT_CODES.unimplemented, "--validate does not support group resources");
    return { id, agent: resource.agent, parameters: parametersOf(resource, parentsOf(configuration, resource.id)) };
  }
  if (given.has("resource")) throw usage("--resource cannot be used with --class, --agent, and --provider");
  const agent = { class: agentClass ?? "", provider, type: type ?? "" };
  if (findAgent(agent) === undefined) throw usage(`${agentName(agent)} is not a known resource`);
  return { agent };
}
