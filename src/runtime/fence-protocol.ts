// How standard fence agents are spoken to: `name=value` lines on standard input, and an exit code of 0 for success.
import type { FenceCall } from "../cib/definition.ts";
import { OCF } from "../cib/ocf.ts";
import type { AgentResult } from "../cib/status.ts";
import type { Command, Execution } from "./execute.ts";
import { resultOf } from "./result.ts";

type Parameters = Readonly<Record<string, string>>;

/** Settings for the cluster rather than for the agent. A configured `action` must not turn a monitor into a fence. */
const NOT_FOR_AGENT = /^(pcmk_.*|provides|stonith-timeout|action)$/;
/** Stock agents end every error with this advice. */
const BOILERPLATE = /^\s*$|Please use '-h' for usage/;

/** The arguments of one action, under the name that `pcmk_ACTION_action` may give it. */
export function fenceArguments(parameters: Parameters, action: string): Map<string, string> {
  const own = Object.entries(parameters).filter(([name]) => !NOT_FOR_AGENT.test(name));
  return new Map([...own, ["action", parameters[`pcmk_${action}_action`] ?? action]]);
}

export function fenceArgumentsAgainst({ device, target, plug }: FenceCall, action: string): Map<string, string> {
  const args = fenceArguments(device.parameters, action).set("nodename", target);
  const hostArgument = device.parameters.pcmk_host_argument;
  // Older agents read `port` and newer ones `plug`; each ignores the name that it does not know.
  const names = hostArgument === undefined ? ["port", "plug"] : [hostArgument];
  const isFixed = names.some((name) => Object.hasOwn(device.parameters, name) && args.get(name) !== "dynamic");
  if (hostArgument !== "none" && !isFixed) for (const name of names) args.set(name, plug);
  return args;
}

/** The agent's input, or the refusal of an argument that it would read as two. */
export function fenceInput(args: ReadonlyMap<string, string>): { text: string } | AgentResult {
  let text = "";
  for (const [name, value] of args) {
    if (/[\r\n=]/.test(name) || /[\r\n]/.test(value)) {
      const exitReason = `the parameter ${JSON.stringify(name)} does not fit on one name=value line; remove the line break`;
      return { ending: "exited", rc: OCF.notConfigured, exitReason };
    }
    text += `${name}=${value}\n`;
  }
  return { text };
}

export function fenceResult(command: Command, { exit, output }: Execution): AgentResult {
  const said = output.exitReason || (output.lastLines.findLast((line) => !BOILERPLATE.test(line)) ?? "");
  const result = resultOf(command, exit, said);
  // A fence agent's exit codes are not OCF's: its 7 must not read as "cleanly stopped".
  return result.ending === "exited" && result.rc !== OCF.success ? { ...result, rc: OCF.error } : result;
}
