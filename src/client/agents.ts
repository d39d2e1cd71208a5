// The agents on this machine. None of this needs a cluster.
import { checkAgainstMetadata } from "../cib/agent-checks.ts";
import { isSystemService } from "../cib/agent-classes.ts";
import type { Agent, Primitive } from "../cib/configuration.ts";
import type { AgentMetadata } from "../cib/metadata.ts";
import { OCF } from "../cib/ocf.ts";
import { quote, warning, type Problem } from "../cib/problem.ts";
import { agentName, parseAgentName } from "../cib/resources.ts";
import {
  findAgent,
  installedAgents,
  listAgents,
  listClasses,
  readMetadata,
  readMetadataXml,
  validateAll,
} from "../runtime/catalog.ts";
import { unusableFile } from "../runtime/search-path.ts";
import { SystoleError } from "./errors.ts";
import { noSuch } from "./lookup.ts";

export { findAgent, listAgents, listClasses, readMetadataXml, validateAll };

export function agentsOf(agentClass: string, provider?: string): string[] {
  const classes = listClasses();
  const providers = classes.find(({ name }) => name === agentClass)?.providers;
  const seeClasses = 'Run "systole ra classes" for the list.';
  const names = classes.map(({ name }) => name);
  if (providers === undefined) throw noSuch("class", agentClass, names, seeClasses);
  if (provider !== undefined && !providers.includes(provider))
    throw noSuch("provider", provider, providers, seeClasses);
  return listAgents(agentClass, provider);
}

/** Those that have an OCF agent of this type. */
export function providersOf(type: string): string[] {
  const providers = listClasses().find(({ name }) => name === "ocf")?.providers ?? [];
  return providers.filter((provider) => findAgent({ class: "ocf", provider, type }) !== undefined);
}

export async function describeAgent(name: string): Promise<{ agent: Agent; metadata: AgentMetadata }> {
  const agent = requireAgent(name);
  const metadata = await readMetadata(agent);
  if (metadata) return { agent, metadata };
  throw new SystoleError("failed", `${agentName(agent)} prints no meta-data that can be read.`);
}

/** Holds the parameters against the meta-data, then asks the agent itself. Throws, or gives the warnings. */
export async function validateParameters(name: string, values: Readonly<Record<string, string>>): Promise<Problem[]> {
  const agent = requireAgent(name);
  const metadata = await readMetadata(agent);
  const primitive: Primitive = {
    kind: "primitive",
    id: agent.type,
    agent,
    parameters: [{ values }],
    meta: [],
    utilization: [],
    operations: [],
  };
  const problems = metadata
    ? checkAgainstMetadata(primitive, [], metadata)
    : [warning({ id: primitive.id }, `${agentName(agent)} gave no meta-data, so the names were not checked.`)];
  if (problems.some(({ severity }) => severity === "error")) {
    throw new SystoleError("invalid", `These parameters do not suit ${agentName(agent)}.`, problems);
  }
  const { ending, rc, exitReason } = await validateAll(agent, values);
  if (rc === 0) return problems;
  if (rc === OCF.unimplemented) {
    const cause = `${agentName(agent)} has no validate-all, so the values were not checked.`;
    if (metadata) return [...problems, warning({ id: primitive.id }, cause)];
    throw new SystoleError("failed", `${agentName(agent)} has neither meta-data nor validate-all to check against.`);
  }
  const kind = ending === "timeout" ? "timeout" : "invalid";
  const why = exitReason ?? "it gave no reason";
  throw new SystoleError(kind, `${agentName(agent)} did not accept these parameters (rc ${rc}): ${why}`, problems);
}

function requireAgent(name: string): Agent {
  const agent = parseAgentName(name);
  if (!agent) throw new SystoleError("usage", `${quote(name)} is not an agent's name, such as ocf:systole:rbd.`);
  if (findAgent(agent) !== undefined) return agent;
  const unusable = unusableFile(agent, process.env);
  if (unusable !== undefined) throw new SystoleError("failed", `${unusable} is not an executable file.`);
  const installed = installedAgents(agent);
  const namesake = installed.find(({ type }) => type === agent.type);
  const otherwise = namesake
    ? `Did you mean "${agentName(namesake)}"?`
    : `Run "systole ra list ${isSystemService(agent) ? agent.class : "ocf"}" for the list.`;
  throw noSuch("agent", agentName(agent), namesake ? [] : installed.map(agentName), otherwise);
}
