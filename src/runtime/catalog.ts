// The agents that are installed on this machine, and what they say about themselves.
import { mkdirSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { hostname, tmpdir } from "node:os";
import { join } from "node:path";
import { isSystemService } from "../cib/agent-classes.ts";
import type { Agent } from "../cib/configuration.ts";
import type { AgentMetadata } from "../cib/metadata.ts";
import { OCF } from "../cib/ocf.ts";
import type { AgentResult } from "../cib/status.ts";
import { baseVariables, callVariables } from "./environment.ts";
import { type Command, execute, type Execution } from "./execute.ts";
import { fenceArguments, fenceInput, fenceResult } from "./fence-protocol.ts";
import { isProgram } from "./host.ts";
import { isUnit, unitAdapter } from "./invocation.ts";
import { OutputPipes } from "./output-pipes.ts";
import { missing, presentable, resultOf } from "./result.ts";
import {
  agentDirs,
  type Environment,
  explainAbsence,
  isPlainName,
  locate,
  OWN_PROVIDER,
  providerRoots,
} from "./search-path.ts";
import { serviceMetadata } from "./service-metadata.ts";
import { describeUnit, listUnits } from "./units.ts";

type Parameters = Readonly<Record<string, string>>;

const QUERY_TIMEOUT_MS = 20_000;
const NODE_DIRECTORIES = ["HA_RSCTMP", "HA_VARRUN", "SYSTOLE_STATE_DIR"];
const CLOUD_AGENT = /^(aliyun|aws|azure|gcp|ibm-cloud|oci|openstack|powervs)/i;

export interface AgentClass {
  readonly name: string;
  readonly providers: readonly string[];
}

/** The program that is run for the agent, if the agent is installed. */
export function findAgent(agent: Agent, env: Environment = process.env): string | undefined {
  if (isUnit(agent, env)) return describeUnit(agent.type, env) === undefined ? undefined : unitAdapter();
  return locate(agent, env)?.file;
}

export function listClasses(env: Environment = process.env): AgentClass[] {
  return [
    { name: "lsb", providers: [] },
    { name: "ocf", providers: listProviders(env) },
    { name: "service", providers: [] },
    { name: "stonith", providers: [] },
    { name: "systemd", providers: [] },
  ];
}

/** The types of a class, sorted; of all its providers unless one is named. It runs none of them. */
export function listAgents(agentClass: string, provider?: string, env: Environment = process.env): string[] {
  const providers = agentClass === "ocf" && provider === undefined ? listProviders(env) : [provider];
  const types = providers
    .flatMap((name) => agentDirs({ class: agentClass, provider: name }, env))
    .flatMap((dir) => namesIn(dir.path).filter((type) => dir.admits(type) && isProgram(join(dir.path, type))));
  const units = agentClass === "systemd" || agentClass === "service" ? listUnits(env) : [];
  return [...new Set([...types, ...units])].sort();
}

/** The agents that one of this class may have been meant for: the machine's services, or all others. It runs none. */
export function installedAgents(like: Pick<Agent, "class"> = { class: "ocf" }, env = process.env): Agent[] {
  return listClasses(env)
    .filter(({ name }) => isSystemService({ class: name }) === isSystemService(like))
    .flatMap(({ name, providers }) =>
      (providers.length > 0 ? providers : [undefined]).flatMap((provider) =>
        listAgents(name, provider, env).map((type) => ({ class: name, provider, type })),
      ),
    );
}

/** Whether merely asking this agent for its meta-data may reach out to a cloud's or a device's address. */
export function mayCallOut(agent: Agent, env: Environment = process.env): boolean {
  if (agent.class === "stonith") return locate(agent, env)?.ours !== true;
  return agent.class === "ocf" && CLOUD_AGENT.test(agent.type);
}

/** Runs the agent. Undefined if it is not installed, or prints no meta-data that can be read. */
export async function readMetadata(agent: Agent, env: Environment = process.env): Promise<AgentMetadata | undefined> {
  const [xml, { parseMetadata }] = await Promise.all([readMetadataXml(agent, env), import("./metadata-xml.ts")]);
  return xml === undefined ? undefined : parseMetadata(xml);
}

/** The same as the agent prints it. */
export async function readMetadataXml(agent: Agent, env: Environment = process.env): Promise<string | undefined> {
  if (isSystemService(agent)) return serviceMetadata(agent, env);
  const command = commandFor(agent, agent.class === "stonith" ? "metadata" : "meta-data", {}, env);
  if ("rc" in command) return undefined;
  const { exit, output, scratch } = await executeAlone({ ...command, capture: "stdout" });
  // A default that is built from a node's directory then reads `$HA_RSCTMP/db.state`, which is true on every node.
  const xml = output.text.replaceAll(`${scratch}/`, () => "$");
  // Some agents print good meta-data and then exit with an error.
  return exit.kind === "exited" ? xml : undefined;
}

/** Asks the agent whether it could work with these parameters on this machine. */
export async function validateAll(
  agent: Agent,
  parameters: Parameters,
  env: Environment = process.env,
): Promise<AgentResult> {
  if (isSystemService(agent)) {
    const isInstalled = findAgent(agent, env) !== undefined;
    return isInstalled ? { ending: "exited", rc: OCF.success } : missing(`${agent.type} is not installed`);
  }
  const command = commandFor(agent, "validate-all", parameters, env);
  if ("rc" in command) return presentable(command, parameters);
  const execution = await executeAlone(command);
  const result =
    agent.class === "stonith"
      ? fenceResult(command, execution)
      : resultOf(command, execution.exit, execution.output.exitReason);
  return presentable(result, parameters);
}

function commandFor(agent: Agent, action: string, parameters: Parameters, env: Environment): Command | AgentResult {
  const file = findAgent(agent, env);
  if (file === undefined) return missing(explainAbsence(agent, env));
  const command: Command = { file, args: [], env: baseVariables(env), timeoutMs: QUERY_TIMEOUT_MS, capture: "stderr" };
  if (agent.class === "stonith") {
    const stdin = fenceInput(fenceArguments(parameters, action));
    return "rc" in stdin ? stdin : { ...command, stdin };
  }
  const resource = { id: agent.type, agent, parameters, meta: {} };
  const operation = { action, intervalMs: 0, timeoutMs: QUERY_TIMEOUT_MS, startDelayMs: 0, parameters: {} };
  return { ...command, args: [action], env: { ...command.env, ...callVariables({ resource, operation }, hostname()) } };
}

/** Runs a command outside any node, with a scratch directory where it can disturb no resource's state. */
async function executeAlone(command: Command): Promise<Execution & { readonly scratch: string }> {
  const scratch = mkdtempSync(join(tmpdir(), "systole-agent-"));
  try {
    for (const name of NODE_DIRECTORIES) mkdirSync(join(scratch, name));
    const env = { ...command.env, ...Object.fromEntries(NODE_DIRECTORIES.map((name) => [name, join(scratch, name)])) };
    return { ...(await execute({ ...command, env }, new OutputPipes(join(scratch, "pipes"), command.env))), scratch };
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

function listProviders(env: Environment): string[] {
  const names = new Set([OWN_PROVIDER, ...providerRoots(env).flatMap(namesIn)]);
  return [...names].filter((name) => name !== "stonith" && listAgents("ocf", name, env).length > 0).sort();
}

function namesIn(dir: string): string[] {
  try {
    return readdirSync(dir).filter(isPlainName);
  } catch {
    return [];
  }
}
