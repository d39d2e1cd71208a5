// How each class of resource agent is asked for an action, and what its answer means.
import { join } from "node:path";
import { isSystemService, isUnitName } from "../cib/agent-classes.ts";
import type { Agent } from "../cib/configuration.ts";
import type { AgentCall } from "../cib/definition.ts";
import { OCF } from "../cib/ocf.ts";
import { agentName } from "../cib/resources.ts";
import type { AgentResult } from "../cib/status.ts";
import { callVariables, type Variables } from "./environment.ts";
import type { Command, Execution } from "./execute.ts";
import { packageRoot } from "./package-root.ts";
import { missing, resultOf } from "./result.ts";
import { type Environment, explainAbsence, locate } from "./search-path.ts";
import { unitOf } from "./units.ts";

export interface Invocation {
  readonly command: Command;
  readonly interpret: (command: Command, execution: Execution) => AgentResult;
}

/** What an init script's `status` exits with. 1 and 2 are a dead service that left its pid file or its lock. */
const LSB_STATUS = new Map<number, number>([
  [0, OCF.success],
  [1, OCF.notRunning],
  [2, OCF.notRunning],
  [3, OCF.notRunning],
  [150, OCF.notInstalled],
  [151, OCF.notPermitted],
]);

/** `service` stands for an init script if there is one, and else for a unit. */
export function isUnit(agent: Agent, env: Environment): boolean {
  return agent.class === "systemd" || (agent.class === "service" && isUnitName(agent.type) && !locate(agent, env));
}

export function unitAdapter(): string {
  return join(packageRoot(), "agents/lib/systemd-unit");
}

/** What to run for a call, or its result if there is nothing to run. Not for fence devices. */
export function invocationOf(call: AgentCall, node: string, base: Variables): Invocation | AgentResult {
  const { agent } = call.resource;
  const { action, timeoutMs } = call.operation;
  const isService = isSystemService(agent);
  if (isService && !["start", "stop", "monitor"].includes(action)) {
    if (action === "notify") return { ending: "exited", rc: OCF.success };
    return { ending: "exited", rc: OCF.unimplemented, exitReason: `${agentName(agent)} cannot ${action}` };
  }
  const env = { ...base, ...callVariables(isService ? withoutParameters(call) : call, node) };
  const commandOf = (file: string, ...args: string[]): Command => ({ file, args, env, timeoutMs, capture: "stderr" });
  if (isUnit(agent, base)) {
    if (!isUnitName(agent.type)) return missing(`${agentName(agent)} is not the name of a unit`);
    return { command: commandOf(unitAdapter(), action, unitOf(agent.type)), interpret: ocfResult };
  }
  const file = locate(agent, base)?.file;
  if (file === undefined) return missing(explainAbsence(agent, base));
  if (!isService) return { command: commandOf(file, action), interpret: ocfResult };
  return { command: commandOf(file, action === "monitor" ? "status" : action), interpret: lsbResult };
}

/** An init script would hand them on to its service, secrets included. */
function withoutParameters({ resource, operation }: AgentCall): AgentCall {
  return { resource: { ...resource, parameters: {} }, operation: { ...operation, parameters: {} } };
}

function ocfResult(command: Command, { exit, output }: Execution): AgentResult {
  return resultOf(command, exit, output.exitReason);
}

/** For every action but `status`, the codes up to 7 are OCF's. A higher one must not pass for "promoted". */
function lsbResult(command: Command, { exit, output }: Execution): AgentResult {
  const said = output.exitReason || (output.lastLines.findLast((line) => line.trim() !== "") ?? "");
  const result = resultOf(command, exit, said);
  if (exit.kind !== "exited" || result.ending !== "exited") return result;
  const own = command.args[0] === "status" ? LSB_STATUS.get(exit.code) : exit.code;
  if (own !== undefined && own <= OCF.notRunning) return { ...result, rc: own };
  return { ...result, rc: OCF.error, exitReason: said || `the init script exited with ${exit.code}` };
}
